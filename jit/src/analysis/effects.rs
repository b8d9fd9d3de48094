//! Which instructions and calls can let a collection happen, and which calls can throw.

use cranelift_entity::EntitySet;
use unbar_runtime::abi::Entry;

use super::{CallGraph, CallSite, Routine};
use crate::ir::{Callee, Exit, FuncId, GcRequest, Module, Op, Placement, PrintStyle, SelectorId};

/// Answers for reachable code only.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    threaded: bool,
    collecting: Callees,
    throwing: Callees,
}

impl Effects {
    pub fn new(module: &Module, calls: &CallGraph) -> Self {
        // While no function is known to collect, `can_collect` finds those that do so themselves.
        let local = Self { threaded: calls.is_threaded(), ..Self::default() };
        let (mut collecting, mut throwing) = (Vec::new(), Vec::new());
        for &id in calls.reachable() {
            let function = &module.functions[id];
            // The host may have any effect.
            let calls_host =
                CallSite::all(function).any(|(_, call)| matches!(call.callee, Callee::Extern(_)));
            if calls_host || function.insts().any(|inst| local.can_collect(&inst.op)) {
                collecting.push(id.into());
            }
            let mut exits = function.blocks.values().map(|data| &data.terminator.exit);
            if calls_host || exits.any(|exit| matches!(exit, Exit::Throw(_))) {
                throwing.push(id.into());
            }
        }
        Self {
            threaded: local.threaded,
            collecting: Callees::leading_to(collecting, calls),
            throwing: Callees::leading_to(throwing, calls),
        }
    }

    /// Whether the program can spawn a thread.
    pub fn threaded(&self) -> bool {
        self.threaded
    }

    /// Whether `op` is a safepoint: objects may move in it, and remembered ones be forgotten.
    pub fn can_collect(&self, op: &Op) -> bool {
        let entry = match op {
            Op::Call(call) => return self.call_can_collect(call.callee),
            Op::New { placement: Placement::Heap, .. } => Entry::Allocate,
            Op::Poll => Entry::Poll,
            Op::Gc(GcRequest::Minor) => Entry::CollectMinor,
            Op::Gc(GcRequest::Full) => Entry::CollectFull,
            Op::Gc(GcRequest::Mark(_)) => Entry::Mark,
            Op::Gc(GcRequest::Finish) => Entry::FinishMarking,
            Op::Spawn { .. } => Entry::Spawn,
            Op::Join(_) => Entry::Join,
            Op::Lock(_) => Entry::Lock,
            Op::Unlock(_) => Entry::Unlock,
            Op::HoldsLock(_) => Entry::HoldsLock,
            Op::Wait { limit: None, .. } => Entry::Wait,
            Op::Wait { limit: Some(_), .. } => Entry::WaitFor,
            Op::Notify(_) => Entry::Notify,
            Op::NotifyAll(_) => Entry::NotifyAll,
            Op::Yield => Entry::Yield,
            Op::Print { style: PrintStyle::Error, .. } => Entry::PrintError,
            Op::Print { .. } => Entry::Print,
            Op::Hash(_) => Entry::Hash,
            Op::Clock => Entry::Clock,
            Op::Query(_) => Entry::Query,
            Op::Quit(_) => Entry::Exit,
            Op::Store { .. } | Op::Cas { .. } | Op::Remember(_) => Entry::Remember,
            Op::ArrayCopy { .. } => Entry::CopyReferences,
            Op::New { placement: Placement::Stack | Placement::Folded, .. }
            | Op::Copy(_)
            | Op::Unary(..)
            | Op::Binary(..)
            | Op::Compare(..)
            | Op::Select { .. }
            | Op::Convert(..)
            | Op::Load { .. }
            | Op::Len(_)
            | Op::Is(..)
            | Op::Cast { .. }
            | Op::Fence(_)
            | Op::Blackhole(_)
            | Op::Assert(_)
            | Op::NullCheck(_) => return false,
        };
        entry.can_collect(self.threaded)
    }

    pub fn call_can_collect(&self, callee: Callee) -> bool {
        self.collecting.contains(callee)
    }

    pub fn call_can_throw(&self, callee: Callee) -> bool {
        self.throwing.contains(callee)
    }
}

/// The callees that may have some effect. The host may have any.
#[derive(Clone, Debug, Default)]
struct Callees {
    functions: EntitySet<FuncId>,
    methods: EntitySet<SelectorId>,
}

impl Callees {
    /// Those that can reach one of `sources`, which have the effect themselves.
    fn leading_to(sources: Vec<Routine>, calls: &CallGraph) -> Self {
        let mut pending = sources;
        let mut seen = EntitySet::new();
        seen.extend(pending.iter().copied());
        let mut found = Self::default();
        while let Some(routine) = pending.pop() {
            found.functions.extend(calls.function(routine));
            found.methods.extend(calls.selector(routine));
            pending.extend(calls.callers(routine).iter().filter(|&&caller| seen.insert(caller)));
        }
        found
    }

    fn contains(&self, callee: Callee) -> bool {
        match callee {
            Callee::Function(function) => self.functions.contains(function),
            Callee::Method(selector) => self.methods.contains(selector),
            Callee::Extern(_) => true,
        }
    }
}
