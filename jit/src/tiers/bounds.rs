//! Upper bounds on code that has not been compiled yet. Its space and the stacks are made first.

use crate::Target;
use crate::ir::{Function, Module};

/// The bytes allowed for each instruction, operand and edge. Baseline code keeps within half of them.
const CODE_PER_ITEM: usize = 512;
const LEAST_CODE: usize = 4 << 20;

/// A frame holds a few words for each value, and for each operand of one call.
const FRAME_PER_VALUE: usize = 32;
/// Every frame is allowed this much more, for what inlining and stack objects add.
const LEAST_FRAME: usize = 64 << 10;

/// The most bytes that all the code, and any one frame, may take.
pub struct Bounds {
    pub code: usize,
    pub frame: usize,
}

impl Bounds {
    pub fn of(module: &Module) -> Self {
        let (mut items, mut most_values) = (0, 0);
        for function in module.functions.values() {
            let mut most_operands = 0;
            for operands in operand_counts(function) {
                items += 1 + operands;
                most_operands = operands.max(most_operands);
            }
            most_values = most_values.max(function.values.len() + most_operands);
        }
        Self {
            code: (LEAST_CODE + CODE_PER_ITEM * items).min(Target::host().reach()),
            frame: LEAST_FRAME + FRAME_PER_VALUE * most_values,
        }
    }
}

/// The bytes of the reserved space that the baseline code of `function`, as it was written, may take.
pub fn baseline_share(function: &Function) -> usize {
    CODE_PER_ITEM / 2 * operand_counts(function).map(|operands| 1 + operands).sum::<usize>()
}

/// Counts the operands of each instruction and terminator. A successor counts as one.
fn operand_counts(function: &Function) -> impl Iterator<Item = usize> {
    let exits = function.blocks.values().map(|data| &data.terminator.exit);
    let insts = function.insts().map(|inst| inst.op.operands().count());
    insts.chain(exits.map(|exit| exit.operands().count() + exit.successor_count()))
}
