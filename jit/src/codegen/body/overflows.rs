//! The tests for overflow. A test and the plain operation on its operands share one instruction,
//! which stands where the first of the two does.

use cranelift_codegen::ir::{self as clif, InstBuilder};
use rustc_hash::FxHashMap;

use super::Body;
use crate::ir::{BinaryOp, Block, Constant, Function, Op, OverflowOp, Value};
use crate::opt::analysis::{ControlFlow, Dominators};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    Variable(Value),
    /// Without the clean-ups, equal constants are different values.
    Constant(Constant, u32),
}

type Operation = (BinaryOp, [Operand; 2]);

/// The result, and whether it overflowed.
type Computed = (clif::Value, clif::Value);

/// The operations of one function that have a test.
#[derive(Default)]
pub struct Overflows {
    /// Each with the latest block that computed it.
    tested: FxHashMap<Operation, (OverflowOp, Option<(Block, Computed)>)>,
    dominators: Option<Dominators>,
}

impl Overflows {
    pub fn new(function: &Function, flow: &ControlFlow) -> Self {
        let tests = function.insts().filter_map(|inst| match inst.op {
            Op::Overflows(op, x, y) => Some((operation(function, op.plain(), [x, y]), (op, None))),
            _ => None,
        });
        let tested: FxHashMap<_, _> = tests.collect();
        Self { dominators: (!tested.is_empty()).then(|| Dominators::new(function, flow)), tested }
    }
}

fn operation(function: &Function, op: BinaryOp, mut operands: [Value; 2]) -> Operation {
    if op != BinaryOp::Sub {
        operands.sort_unstable_by_key(|&value| (function.integer(value), value));
    }
    let operand = |value| match function.constant(value) {
        Some(constant) => Operand::Constant(constant, function.ty(value).size()),
        None => Operand::Variable(value),
    };
    (op, operands.map(operand))
}

impl Body<'_, '_> {
    /// `None` if the function never tests this operation.
    pub(super) fn with_overflow(&mut self, op: BinaryOp, operands: [Value; 2]) -> Option<Computed> {
        let dominators = self.overflows.dominators.as_ref()?;
        let key = operation(self.function, op, operands);
        let &(op, earlier) = self.overflows.tested.get(&key)?;
        if let Some((block, outcome)) = earlier
            && dominators.dominates(block, self.current)
        {
            return Some(outcome);
        }
        let [x, y] = operands.map(|value| self.get(value));
        let outcome = match op {
            OverflowOp::Add => self.clif.ins().sadd_overflow(x, y),
            OverflowOp::Sub => self.clif.ins().ssub_overflow(x, y),
            OverflowOp::Mul => self.clif.ins().smul_overflow(x, y),
        };
        self.overflows.tested.insert(key, (op, Some((self.current, outcome))));
        Some(outcome)
    }
}
