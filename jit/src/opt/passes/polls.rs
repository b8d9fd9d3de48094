//! Polls, so that no thread can run for long without letting another one collect.
//!
//! Code runs for long only by going round a loop or a cycle of calls, so each of those gets a poll.
//! A program that cannot spawn gets none, since only mutators start pauses. One that shares its VM
//! can, and its cycles may pass through other modules.

use crate::ir::{Function, Inst, Op};
use crate::opt::Unit;
use crate::opt::analysis::{ControlFlow, Point};

pub fn run(unit: &mut Unit) {
    let calls = unit.calls();
    if !calls.is_threaded() {
        return;
    }
    for &id in calls.reachable() {
        insert(unit.function_mut(id), calls.is_recursive(id));
    }
}

pub fn insert(function: &mut Function, may_recurse: bool) {
    let flow = ControlFlow::new(function);
    for &block in flow.order() {
        let origin = if block == Function::ENTRY && may_recurse {
            function.origin
        } else if flow.latches(block).next().is_some() {
            Point::start(block).origin(function)
        } else {
            continue;
        };
        let poll = Inst::new(None, Op::Poll, origin, function);
        function.blocks[block].insts.insert(0, poll);
    }
}
