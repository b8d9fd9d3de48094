//! The code before a fast copy: a run of instructions without effects, and of tests that may refuse.

use rustc_hash::FxHashSet;

use crate::ir::{
    BinaryOp, Block, Checks, CompareOp, Constant, Conversion, Edge, Exit, Function, Inst,
    Intrinsic, Op, Origin, Terminator, Type, Value,
};

/// A gate while it is being built. It leaves repeated and constant work to the clean-ups.
pub struct Gate<'f> {
    pub function: &'f mut Function,
    pub origin: Origin,
    pub first: Block,
    /// The block that is being filled. It still needs its terminator.
    pub last: Block,
    /// Where a test that fails leads.
    refused: Edge,
    not_null: FxHashSet<Value>,
}

impl<'f> Gate<'f> {
    pub fn new(function: &'f mut Function, origin: Origin, refused: Edge) -> Self {
        let first = function.add_block("gate", Exit::Return(None), origin);
        Self { function, origin, first, last: first, refused, not_null: FxHashSet::default() }
    }

    /// Moves here an instruction that the gate has made safe.
    pub fn push(&mut self, inst: Inst) {
        self.function.blocks[self.last].insts.push(Inst { checks: Checks::empty(), ..inst });
    }

    /// The operation must be safe without its checks.
    pub fn value(&mut self, name: &str, ty: Type, op: Op) -> Value {
        let result = self.function.add_variable(name, ty);
        self.push(Inst { result: Some(result), op, checks: Checks::empty(), origin: self.origin });
        result
    }

    pub fn word(&mut self, integer: i64) -> Value {
        self.function.add_constant(Constant::Integer(integer), Type::I64)
    }

    pub fn widen(&mut self, integer: Value) -> Value {
        self.value("wide", Type::I64, Op::Convert(Conversion::Convert, integer))
    }

    /// Both operands must be `i64`.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.value("limit", Type::I64, Op::Binary(op, left, right))
    }

    pub fn with_constant(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.word(right);
        self.binary(op, left, right)
    }

    pub fn compare(&mut self, op: CompareOp, left: Value, right: Value) -> Value {
        self.value("holds", Type::BOOL, Op::Compare(op, left, right))
    }

    /// The length of an array that may be null.
    pub fn length(&mut self, array: Value) -> Value {
        self.require_object(array);
        self.value("length", Type::I64, Op::Intrinsic(Intrinsic::Len { array }))
    }

    /// Goes on only if `condition` has that outcome.
    pub fn require(&mut self, condition: Value, outcome: bool) {
        let next = self.function.add_block("gate", Exit::Return(None), self.origin);
        let (mut yes, mut no) = (Edge::to(next), self.refused.clone());
        if !outcome {
            std::mem::swap(&mut yes, &mut no);
        }
        let block = std::mem::replace(&mut self.last, next);
        let exit = Exit::Branch { condition, yes, no };
        self.function.blocks[block].terminator = Terminator::new(exit, self.origin);
    }

    /// Goes on only if two integers or references compare so. It tests for failure, so that success
    /// is the side laid out first.
    pub fn require_that(&mut self, left: Value, op: CompareOp, right: Value) {
        let fails = self.compare(op.negated(), left, right);
        self.require(fails, false);
    }

    pub fn require_object(&mut self, object: Value) {
        if self.not_null.insert(object) {
            let null = self.function.add_constant(Constant::Null, self.function.ty(object));
            self.require_that(object, CompareOp::Ne, null);
        }
    }

    pub fn require_class(&mut self, object: Value, ty: Type) {
        self.require_object(object);
        let fits = self.value("fits", Type::BOOL, Op::Is(object, ty));
        self.require(fits, true);
    }

    pub fn require_kind(&mut self, value: Value, ty: Type) {
        let fits = self.value("fits", Type::BOOL, Op::Holds(value, ty));
        self.require(fits, true);
    }

    pub fn require_in_bounds(&mut self, array: Value, index: Value) {
        let (length, index) = (self.length(array), self.widen(index));
        self.require_that(index, CompareOp::Ult, length);
    }

    /// Gives an empty block at this point, for [`Self::in_gap`].
    pub fn leave_gap(&mut self) -> Block {
        let [gap, next] =
            [(); 2].map(|()| self.function.add_block("gate", Exit::Return(None), self.origin));
        for block in [gap, next] {
            self.open_on(Edge::to(block));
            self.last = block;
        }
        gap
    }

    /// What `fill` adds goes there, and must rely on nothing that comes later.
    pub fn in_gap(&mut self, gap: Block, fill: impl FnOnce(&mut Self)) {
        let onward = self.function.blocks[gap].terminator.clone();
        let last = std::mem::replace(&mut self.last, gap);
        fill(self);
        self.function.blocks[std::mem::replace(&mut self.last, last)].terminator = onward;
    }

    /// Ends the gate.
    pub fn open_on(&mut self, edge: Edge) {
        self.function.blocks[self.last].terminator = Terminator::new(Exit::Jump(edge), self.origin);
    }
}
