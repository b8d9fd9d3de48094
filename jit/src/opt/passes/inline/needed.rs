//! Which functions of a unit are worth inlining into.
//!
//! A part of a module has the targets of its dispatches only in case one of those becomes a direct call.
//! Most never do, and all the work on their targets would be thrown away.

use cranelift_entity::EntitySet;

use super::hierarchy::Hierarchy;
use crate::ir::{Callee, FuncId, Module};
use crate::opt::analysis::{CallGraph, CallSite};

/// The functions that the entries call now, or are likely to once their dispatches are bound.
pub fn functions(
    module: &Module,
    calls: &CallGraph,
    hierarchy: &mut Hierarchy,
) -> EntitySet<FuncId> {
    let is_whole = calls.world().is_none();
    let roots = calls.reachable().iter().copied().filter(|&id| is_whole || calls.is_entry(id));
    let (mut needed, mut pending) = (EntitySet::new(), Vec::from_iter(roots));
    while let Some(id) = pending.pop() {
        if !needed.insert(id) || is_whole {
            continue;
        }
        let function = &module.functions[id];
        for (point, call) in CallSite::all(function) {
            match call.callee {
                Callee::Function(callee) => pending.push(callee),
                Callee::Method(selector) if !point.catches_traps(function) => {
                    let Some(receiver) = function.ty(call.args[0]).as_class() else { continue };
                    let site = point.origin(function).site;
                    let all = hierarchy.targets(module, selector, receiver);
                    let likely = all
                        .unwrap_or_else(|| hierarchy.commonest(module, selector, receiver, site));
                    pending.extend(likely.into_iter().map(|target| target.function));
                }
                Callee::Method(_) | Callee::Extern(_) | Callee::Switch(_) => {}
            }
        }
    }
    needed
}
