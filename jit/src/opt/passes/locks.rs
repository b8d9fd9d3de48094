//! Removes `lock` and `unlock` from a program in which they can make no difference.
//!
//! With one thread no lock is ever waited for. A lock then shows only if the program asks about it, or
//! releases one that it does not hold. Neither happens if nothing observes locks, and each function
//! releases only what it has itself taken. What is left of both instructions is the null check.
//! A module that shares its VM keeps them, since another may spawn.

use cranelift_entity::SecondaryMap;

use super::ssa;
use crate::ir::{Block, Few, Function, Intrinsic, Module, Op, Value};
use crate::opt::Unit;
use crate::opt::analysis::{CallGraph, ControlFlow, Definitions};

/// A function that holds more at once is taken for one that releases others.
const MAX_HELD: usize = 16;

pub fn run(unit: &mut Unit) {
    let calls = unit.calls();
    if !calls.world().map_or_else(|| are_idle(unit.module(), &calls), |it| it.has_idle_locks) {
        return;
    }
    for &id in calls.reachable() {
        // A function that starts at a loop may have to release what baseline code took.
        let function = &unit.module().functions[id];
        if !function.insts().any(|inst| locked(&inst.op).is_some()) || !is_balanced(function) {
            continue;
        }
        for inst in unit.function_mut(id).blocks.values_mut().flat_map(|data| &mut data.insts) {
            if let Some(object) = locked(&inst.op) {
                inst.op = Op::Intrinsic(Intrinsic::NonNull { object });
            }
        }
    }
}

/// Whether no lock can make a difference. `module` must be whole, but need not be in SSA form.
pub fn are_idle(module: &Module, calls: &CallGraph) -> bool {
    let is_harmless = |function: &Function| {
        let unlocks = |op: &Op| matches!(op, Op::Intrinsic(Intrinsic::Unlock { .. }));
        let exits = function.blocks.values().map(|data| data.terminator.exit.effects());
        if function.insts().map(|inst| inst.op.effects()).chain(exits).any(|it| it.observes_locks) {
            return false;
        } else if !function.insts().any(|inst| unlocks(&inst.op)) {
            return true;
        }
        let mut function = function.clone();
        ssa::construct(&mut function);
        is_balanced(&function)
    };
    !calls.is_threaded() && calls.reachable().iter().all(|&id| is_harmless(&module.functions[id]))
}

fn locked(op: &Op) -> Option<Value> {
    match *op {
        Op::Intrinsic(Intrinsic::Lock { object } | Intrinsic::Unlock { object }) => Some(object),
        _ => None,
    }
}

/// Whether on every path each `unlock` has a `lock` of its own before it.
fn is_balanced(function: &Function) -> bool {
    #[cfg(test)]
    if super::planted::is_active(super::planted::Flaw::EveryUnlockIsHeld) {
        return true;
    }
    let flow = ControlFlow::new(function);
    let definitions = Definitions::new(function, &flow);
    // What is sure to be held at the start of each block.
    let mut entering = SecondaryMap::<Block, Option<Few<Value>>>::new();
    for &block in flow.order() {
        let mut held = entering[block].clone().unwrap_or_default();
        for op in function.blocks[block].insts.iter().map(|inst| &inst.op) {
            let Some(object) = locked(op).map(|object| definitions.original(object)) else {
                continue;
            };
            if matches!(op, Op::Intrinsic(Intrinsic::Lock { .. })) {
                held.extend((held.len() < MAX_HELD).then_some(object));
            } else if !release(&mut held, object) {
                return false;
            }
        }
        for next in function.blocks[block].terminator.exit.successors() {
            let (known, mut spare) =
                (entering[next].get_or_insert_with(|| held.clone()), held.clone());
            let before = known.len();
            known.retain(|object| release(&mut spare, *object));
            if known.len() < before && flow.retreats(block, next) {
                return false;
            }
        }
    }
    true
}

fn release(held: &mut Few<Value>, object: Value) -> bool {
    held.iter().position(|&it| it == object).map(|index| held.remove(index)).is_some()
}
