//! Which instructions and calls can let a collection happen, and which calls can throw.

use cranelift_entity::EntitySet;
use unbar_runtime::abi::Entry;

use super::{CallGraph, CallSite, Routine};
use crate::ir::{Callee, Exit, FuncId, Module, Op, SelectorId};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// What the calls of a unit may do. It answers for reachable code only.
#[derive(Clone, Debug, Default)]
pub struct CallEffects {
    threaded: bool,
    /// Whether all that needs stack maps counts as collecting.
    is_for_lowering: bool,
    collecting: Callees,
    throwing: Callees,
}

impl CallEffects {
    pub fn new(module: &Module, calls: &CallGraph) -> Self {
        Self { threaded: calls.is_threaded(), ..Self::default() }.of(module, calls)
    }

    /// The effects as the lowering must see them, to know where stack maps go.
    pub fn for_lowering(module: &Module, calls: &CallGraph) -> Self {
        Self::unknown(calls.is_threaded()).of(module, calls)
    }

    fn of(self, module: &Module, calls: &CallGraph) -> Self {
        let collects_itself =
            |op: &Op| op.effects().entries.iter().any(|&it| self.entry_can_collect(it));
        let (mut collecting, mut throwing) = (Vec::new(), Vec::new());
        for &id in calls.reachable() {
            let function = &module.functions[id];
            // What is outside the unit may have any effect.
            let leaves = CallSite::all(function).any(|(_, call)| calls.leaves_unit(call.callee));
            let mut exits = function.blocks.values().map(|data| &data.terminator.exit);
            let catches_traps = exits.clone().any(Exit::catches_traps);
            if leaves || catches_traps || function.insts().any(|inst| collects_itself(&inst.op)) {
                collecting.push(id.into());
            }
            if leaves || exits.any(|exit| matches!(exit, Exit::Throw(_))) {
                throwing.push(id.into());
            }
        }
        Self {
            collecting: Callees::leading_to(collecting, calls),
            throwing: Callees::leading_to(throwing, calls),
            ..self
        }
    }

    /// The effects for lowering code that knows none of its callees.
    pub fn unknown(threaded: bool) -> Self {
        Self { threaded, is_for_lowering: true, ..Self::default() }
    }

    /// Whether the program can spawn a thread.
    pub fn threaded(&self) -> bool {
        self.threaded
    }

    /// Whether `op` is a safepoint: objects may move in it, and remembered ones be forgotten.
    pub fn can_collect(&self, op: &Op) -> bool {
        let effects = op.effects();
        effects.entries.iter().any(|&entry| self.entry_can_collect(entry))
            || effects.calls.is_some_and(|call| self.call_can_collect(call.callee))
    }

    pub fn entry_can_collect(&self, entry: Entry) -> bool {
        match self.is_for_lowering {
            true => entry.needs_stack_maps(self.threaded),
            false => entry.can_collect(self.threaded),
        }
    }

    /// A caught trap is allocated, whatever the callee does.
    pub fn exit_can_collect(&self, exit: &Exit) -> bool {
        #[cfg(test)]
        if planted::is_active(Flaw::TrapsNeverCollect) {
            return exit.call().is_some_and(|call| self.call_can_collect(call.callee));
        }
        exit.catches_traps() || exit.call().is_some_and(|call| self.call_can_collect(call.callee))
    }

    pub fn call_can_collect(&self, callee: Callee) -> bool {
        self.collecting.contains(callee)
    }

    pub fn call_can_throw(&self, callee: Callee) -> bool {
        self.throwing.contains(callee)
    }
}

/// The callees that may have some effect: all but those that are known not to.
#[derive(Clone, Debug, Default)]
struct Callees {
    functions_without: EntitySet<FuncId>,
    /// `None` if dispatches leave the unit.
    methods_with: Option<EntitySet<SelectorId>>,
}

impl Callees {
    /// The callees that can reach one of `sources`, which have the effect themselves.
    fn leading_to(sources: Vec<Routine>, calls: &CallGraph) -> Self {
        let mut pending = sources;
        let (mut seen, mut methods) = (EntitySet::new(), EntitySet::new());
        seen.extend(pending.iter().copied());
        methods.extend(calls.open_selectors());
        while let Some(routine) = pending.pop() {
            methods.extend(calls.selector(routine));
            pending.extend(calls.callers(routine).iter().filter(|&&caller| seen.insert(caller)));
        }
        let mut functions_without = EntitySet::new();
        functions_without
            .extend(calls.reachable().iter().copied().filter(|&id| !seen.contains(id.into())));
        Self { functions_without, methods_with: calls.world().is_none().then_some(methods) }
    }

    fn contains(&self, callee: Callee) -> bool {
        match callee {
            Callee::Function(function) => !self.functions_without.contains(function),
            Callee::Method(selector) => {
                self.methods_with.as_ref().is_none_or(|it| it.contains(selector))
            }
            Callee::Extern(_) | Callee::Switch(_) => true,
        }
    }
}
