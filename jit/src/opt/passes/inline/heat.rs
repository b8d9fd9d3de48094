//! Which functions matter to a program's speed, as far as its shape and its profile tell.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::surroundings::Surroundings;
use crate::ir::{FuncId, Module};
use crate::opt::analysis::{CallGraph, CallSite, Routine};

/// The routines that have run, that run without any failure, or that a loop or a recursion calls. The others, such
/// as those that build error messages, are not worth making larger.
pub fn warm_routines(module: &Module, calls: &CallGraph) -> EntitySet<Routine> {
    let mut pending: Vec<Routine> = Vec::new();
    let mut usual_callees = SecondaryMap::<FuncId, Vec<Routine>>::new();
    for &id in calls.reachable() {
        let function = &module.functions[id];
        let ran = module.profile.runs(function.origin.site).is_some();
        if ran || calls.is_entry(id) || calls.is_spawned(id) || calls.is_recursive(id) {
            pending.push(id.into());
        }
        let mut around = None;
        for (point, call) in CallSite::all(function) {
            let around = around.get_or_insert_with(|| Surroundings::new(module, function));
            let callee =
                calls.possible_routine(function, call).filter(|_| !around.is_rare(point.block));
            match around.repeats(point.block) {
                true => pending.extend(callee),
                false => usual_callees[id].extend(callee),
            }
        }
    }
    let mut warm = EntitySet::new();
    while let Some(routine) = pending.pop() {
        if warm.insert(routine) {
            pending.extend(
                calls.function(routine).map_or(calls.callees(routine), |id| &usual_callees[id]),
            );
        }
    }
    warm
}
