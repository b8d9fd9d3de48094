//! Which counted loops can do several turns at once, each in one lane of a vector.
//!
//! Such a loop steps by one through primitive arrays with elements of one width, and has no check left.
//! It fills, copies or computes elements, sums integers, or searches. The lowering runs the vector form
//! first, and the loop itself then does the turns that are left.
//!
//! A search stores and sums nothing, and leaves only by comparing elements. So its vector form only
//! skips turns in which it would have stayed, and what it reads is in bounds up to the stop.

use rustc_hash::FxHashSet;

use super::{CountedLoop, Definitions};
use crate::ir::{
    BinaryOp, CompareOp, Exit, Few, Function, Inst, Op, Place, Traps, Type, UnaryOp, Value,
};

/// Each pair of accesses may need a test for overlap.
const MAX_ACCESSES: usize = 8;
/// A sum ends by taking each lane out of its vector, so narrower ones would gain little.
const LEAST_SUMMED_SIZE: u32 = 4;

pub struct Lanes {
    /// The bytes of each lane.
    pub size: u32,
    /// The steps follow the order of the loop's instructions. An operand that none of them gives is
    /// invariant.
    pub steps: Vec<LaneOp>,
    /// The header's parameters that rise by one in each turn, by their indexes.
    pub counters: Vec<usize>,
    /// All the header's other parameters are sums.
    pub sums: Vec<Sum>,
}

pub enum LaneOp {
    Load(Value, Access),
    Store(Access, Value),
    Unary(Value, UnaryOp, Value),
    Binary(Value, BinaryOp, Value, Value),
    /// The loop ends if the comparison has this outcome.
    Leave(CompareOp, [Value; 2], bool),
}

/// The element at a counter plus some invariants.
#[derive(Clone)]
pub struct Access {
    pub array: Value,
    pub counter: usize,
    pub addends: Few<Value>,
}

/// A parameter that each turn combines with one value, in an order that does not matter.
pub struct Sum {
    pub param: usize,
    pub op: BinaryOp,
    pub addend: Value,
}

impl LaneOp {
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load(_, access) | Self::Store(access, _) => Some(access),
            _ => None,
        }
    }
}

impl Lanes {
    pub fn of(
        function: &Function,
        definitions: &Definitions,
        counted: &CountedLoop,
    ) -> Option<Self> {
        if counted.goes_on != CompareOp::Lt || function.integer(counted.step) != Some(1) {
            return None;
        }
        let size = counted
            .insts(function)
            .find_map(|inst| Some(function.ty(inst.op.effects().element()?.0).element()?.size()))?;
        let lanes = Self { size, steps: Vec::new(), counters: Vec::new(), sums: Vec::new() };
        let mut finder =
            LaneFinder { function, definitions, counted, lanes, vectors: <_>::default() };
        finder.find()?;
        Some(finder.lanes)
    }
}

struct LaneFinder<'a> {
    function: &'a Function,
    definitions: &'a Definitions,
    counted: &'a CountedLoop,
    lanes: Lanes,
    /// The values that the steps give.
    vectors: FxHashSet<Value>,
}

impl LaneFinder<'_> {
    fn find(&mut self) -> Option<()> {
        let Self { function, counted, .. } = *self;
        let params = &function.blocks[counted.header()].params;
        let (counters, others): (Vec<_>, Vec<_>) = (0..params.len()).partition(|&index| {
            matches!(self.update(index), Some((BinaryOp::Add, step))
                if function.integer(step) == Some(1) && function.ty(step) == Type::I64)
        });
        self.lanes.counters = counters;
        for (index, &block) in counted.blocks.iter().enumerate() {
            let data = &function.blocks[block];
            data.insts.iter().try_for_each(|inst| self.inst(inst))?;
            if let Some(&next) = counted.blocks.get(index + 1) {
                let Exit::Branch { condition, ref yes, .. } = data.terminator.exit else {
                    return None;
                };
                self.side_exit(condition, yes.block != next)?;
            }
        }
        self.lanes.sums = others.into_iter().map(|index| self.sum(index)).collect::<Option<_>>()?;

        let Lanes { steps, sums, .. } = &self.lanes;
        let has_effect = !sums.is_empty() || steps.iter().any(|it| matches!(it, LaneOp::Store(..)));
        let searches = counted.blocks.len() > 1;
        let is_small = steps.iter().filter_map(LaneOp::access).count() <= MAX_ACCESSES;
        (has_effect != searches && is_small).then_some(())
    }

    /// How a turn changes that parameter of the header: by which operation, with which other operand.
    fn update(&self, index: usize) -> Option<(BinaryOp, Value)> {
        let param = self.function.blocks[self.counted.header()].params[index];
        match *self.op(self.counted.back.args(self.function)[index])? {
            Op::Binary(op, left, other) if left == param => Some((op, other)),
            Op::Binary(op, other, right) if right == param => Some((op, other)),
            _ => None,
        }
    }

    /// A sum so far is no vector, so no step depends on one.
    fn sum(&self, param: usize) -> Option<Sum> {
        use BinaryOp::{Add, And, Max, Min, Or, Xor};
        let (op, addend) = self.update(param)?;
        let is_sum = matches!(op, Add | And | Or | Xor | Min | Max)
            && self.vectors.contains(&addend)
            && self.function.ty(addend).is_integer()
            && self.lanes.size >= LEAST_SUMMED_SIZE;
        is_sum.then_some(Sum { param, op, addend })
    }

    /// `None` if the instruction is neither a step nor safe to leave out.
    fn inst(&mut self, inst: &Inst) -> Option<()> {
        if !inst.checks.is_empty() {
            return None;
        }
        let step = match (&inst.op, inst.result) {
            (&Op::Load { place: Place::Element { array, index }, atomic: false }, Some(result)) => {
                LaneOp::Load(result, self.access(array, index)?)
            }
            (&Op::Store { place: Place::Element { array, index }, value, atomic: false }, _) => {
                LaneOp::Store(self.access(array, index).filter(|_| self.fits_lane(value))?, value)
            }
            (&Op::Unary(op, x), Some(result))
                if self.vectors.contains(&x) && has_unary(op, self.function.ty(x)) =>
            {
                LaneOp::Unary(result, op, x)
            }
            (&Op::Binary(op, x, y), Some(result)) if self.has_binary(op, x, y) => {
                LaneOp::Binary(result, op, x, y)
            }
            (op, _) => {
                let effects = op.effects();
                return (effects.is_removable && effects.traps == Traps::Never).then_some(());
            }
        };
        self.vectors.extend(inst.result);
        self.lanes.steps.push(step);
        Some(())
    }

    fn side_exit(&mut self, condition: Value, outcome: bool) -> Option<()> {
        let &Op::Compare(op, x, y) = self.op(condition)? else { return None };
        self.are_operands(x, y).then(|| self.lanes.steps.push(LaneOp::Leave(op, [x, y], outcome)))
    }

    fn access(&self, array: Value, mut index: Value) -> Option<Access> {
        let element = self.function.ty(array).element()?;
        if element.is_reference() || element.size() != self.lanes.size || !self.is_invariant(array)
        {
            return None;
        }
        let params = &self.function.blocks[self.counted.header()].params;
        let mut addends = Few::new();
        loop {
            if let Some(&counter) = self.lanes.counters.iter().find(|&&it| params[it] == index) {
                return Some(Access { array, counter, addends });
            }
            let &Op::Binary(BinaryOp::Add, rest, addend) = self.op(index)? else { return None };
            addends.push(self.is_invariant(addend).then_some(addend)?);
            index = rest;
        }
    }

    /// Whether both processors have vector instructions for it that beat the scalar ones.
    fn has_binary(&self, op: BinaryOp, x: Value, y: Value) -> bool {
        use BinaryOp::*;
        let ty = self.function.ty(x);
        match op {
            Shl | Shr | Ushr => ty.size() > 1 && self.vectors.contains(&x) && self.is_invariant(y),
            _ if !self.are_operands(x, y) => false,
            Add | Sub | And | Or | Xor => true,
            Mul => ty.is_float() || matches!(ty, Type::I16 | Type::I32),
            Div => ty.is_float(),
            Min | Max => ty.is_integer(),
            Rem | Udiv | Urem | Pow | Mulhi | Umulhi | Rotl | Rotr | Copysign => false,
        }
    }

    fn are_operands(&self, x: Value, y: Value) -> bool {
        self.fits_lane(x) && self.fits_lane(y) && [x, y].iter().any(|it| self.vectors.contains(it))
    }

    fn fits_lane(&self, value: Value) -> bool {
        self.vectors.contains(&value) || self.is_invariant(value)
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.counted.is_invariant(self.definitions, value)
    }

    /// The operation of the loop that gives `value`.
    fn op(&self, value: Value) -> Option<&Op> {
        self.definitions.op(self.function, value).filter(|_| !self.is_invariant(value))
    }
}

fn has_unary(op: UnaryOp, ty: Type) -> bool {
    match op {
        UnaryOp::Neg | UnaryOp::Abs | UnaryOp::Sqrt => true,
        UnaryOp::Not => ty.is_integer(),
        _ => false,
    }
}
