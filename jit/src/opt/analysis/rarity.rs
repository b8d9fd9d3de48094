//! Which blocks seldom run. There is no profile, so this takes failure to be rare.
//!
//! It steers only inlining and the layout of code, so a wrong guess costs time and nothing else.

use cranelift_entity::EntitySet;

use super::ControlFlow;
use crate::ir::{Block, Exit, Function};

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

/// The failing blocks, and those that only a caught exception leads to.
pub fn rare_blocks(function: &Function, flow: &ControlFlow) -> EntitySet<Block> {
    let mut rare = failing_blocks(function, flow);
    for &block in &flow.order()[1..] {
        let is_rare = |from: Block| {
            let exit = &function.blocks[from].terminator.exit;
            rare.contains(from) || matches!(*exit, Exit::TryCall { thrown, .. } if thrown == block)
        };
        if flow.predecessors(block).filter(|&from| !flow.retreats(from, block)).all(is_rare) {
            rare.insert(block);
        }
    }
    rare
}
