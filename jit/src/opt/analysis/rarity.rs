//! Which blocks seldom run. Without a profile, this takes failure to be rare, and what a front end
//! calls cold.
//!
//! It steers only choices between correct versions of the code, so a wrong guess costs time and
//! nothing else.

use cranelift_entity::EntitySet;

use super::{ControlFlow, Point};
use crate::ir::{Block, Call, Callee, Exit, Function, Heat, Hint, Module};

/// The blocks from which every path ends in a `trap` or a `throw`, without going round a loop.
pub fn failing_blocks(function: &Function, flow: &ControlFlow) -> EntitySet<Block> {
    let mut failing = EntitySet::new();
    for &block in flow.order().iter().rev() {
        let fails = match &function.blocks[block].terminator.exit {
            Exit::Trap(_) | Exit::Throw(_) => true,
            Exit::Return(_) | Exit::TailCall(_) => false,
            &Exit::TryCall { returned, .. } => failing.contains(returned),
            exit => exit.edges().iter().all(|edge| failing.contains(edge.block)),
        };
        if fails {
            failing.insert(block);
        }
    }
    failing
}

/// The blocks that call a `cold` function, and those that the profile says never ran.
pub fn cold_blocks(module: &Module, function: &Function, flow: &ControlFlow) -> EntitySet<Block> {
    let mut cold = if module.profile.is_empty() {
        EntitySet::new()
    } else {
        unrun_blocks(module, function, flow)
    };
    let is_cold = |call: &Call| matches!(call.callee, Callee::Function(id) if module.functions[id].hint == Some(Hint::Cold));
    for (block, data) in function.blocks.iter().skip(1) {
        let calls = data.insts.iter().filter_map(|inst| inst.op.effects().calls);
        if calls.chain(data.terminator.exit.call()).any(is_cold) {
            cold.insert(block);
        }
    }
    cold
}

/// The blocks that never ran, less the loops among them and the ways to those. Optimised code is
/// never replaced, and a loop that has not begun may be the program's next phase.
fn unrun_blocks(module: &Module, function: &Function, flow: &ControlFlow) -> EntitySet<Block> {
    let never_ran = |&block: &Block| {
        let ends = [Point::start(block), Point::terminator(function, block)];
        ends.iter().any(|point| module.heat(point.origin(function)) == Heat::Never)
    };
    let mut unrun = EntitySet::new();
    unrun.extend(flow.order()[1..].iter().copied().filter(never_ran));
    let mut pending: Vec<_> =
        unrun.iter().filter(|&it| flow.latches(it).next().is_some()).collect();
    while let Some(block) = pending.pop() {
        if unrun.contains(block) {
            unrun.remove(block);
            pending.extend(flow.predecessors(block));
        }
    }
    unrun
}

/// The failing blocks, the `cold` ones, and those that only these or a caught exception lead to.
pub fn rare_blocks(
    function: &Function,
    flow: &ControlFlow,
    cold: &EntitySet<Block>,
) -> EntitySet<Block> {
    let mut rare = failing_blocks(function, flow);
    rare.extend(cold.iter());
    for &block in &flow.order()[1..] {
        let is_rare = |from: Block| {
            let exit = &function.blocks[from].terminator.exit;
            rare.contains(from) || matches!(*exit, Exit::TryCall { thrown, .. } if thrown == block)
        };
        if flow.forward_edges(block).map(|edge| edge.from).all(is_rare) {
            rare.insert(block);
        }
    }
    rare
}
