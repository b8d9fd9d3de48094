//! Which instructions and calls can let a collection happen, and which calls can throw.

use cranelift_entity::EntitySet;

use super::{CallGraph, CallSite, Routine};
use crate::ir::{Callee, Exit, FuncId, Module, Op, SelectorId};

/// Answers for reachable code only.
#[derive(Clone, Debug, Default)]
pub struct CallEffects {
    threaded: bool,
    collecting: Callees,
    throwing: Callees,
}

impl CallEffects {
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
        let effects = op.effects();
        effects.entries.iter().any(|entry| entry.can_collect(self.threaded))
            || effects.calls.is_some_and(|call| self.call_can_collect(call.callee))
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
