//! Simplifies the instructions on an `any` whose kind is known: from its `pack`, its type or a test.

use super::knowledge::Expression;
use super::simplify::{Simplified, Simplifier};
use crate::ir::{CompareOp, Inst, Op, Type, Value};

/// What an `any` is known to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    /// One of [`Type::PACKED`].
    Number(Type),
    NullOrObject,
}

impl Simplifier<'_> {
    pub(super) fn holds(&mut self, value: Value, ty: Type) -> Option<bool> {
        self.held(value).map(|held| held == Held::Number(ty))
    }

    pub(super) fn holds_number(&mut self, value: Value) -> bool {
        matches!(self.held(value), Some(Held::Number(_)))
    }

    pub(super) fn unpack(&mut self, value: Value, ty: Type, checked: &mut bool) -> Simplified {
        if self.held(value) != Some(Held::Number(ty)) {
            return Simplified::Needed;
        }
        *checked = false;
        self.packed(value).map_or(Simplified::Needed, |(number, _)| Simplified::Value(number))
    }

    /// Makes `inst` a plain comparison where it can.
    pub(super) fn compare_any(
        &mut self,
        inst: &mut Inst,
        op: CompareOp,
        operands: [Value; 2],
    ) -> Simplified {
        let (held, packed) = (operands.map(|it| self.held(it)), operands.map(|it| self.packed(it)));
        let has_one_word = |side: usize| match held[side] {
            Some(Held::NullOrObject | Held::Number(Type::BOOL)) => true,
            Some(Held::Number(Type::I64)) => packed[side].is_some_and(|(_, may_box)| !may_box),
            _ => false,
        };
        inst.op = match (held, packed) {
            ([Some(one), Some(other)], _) if one != other => return (op == CompareOp::Ne).into(),
            (_, [Some((left, _)), Some((right, _))]) => Op::Compare(op, left, right),
            _ if has_one_word(0) || has_one_word(1) => Op::Compare(op, operands[0], operands[1]),
            _ => return Simplified::Needed,
        };
        self.value(inst, Type::BOOL)
    }

    /// The number that `value` was packed from, and whether that may have boxed it.
    fn packed(&self, value: Value) -> Option<(Value, bool)> {
        match self.known.expressions[self.known.original(value)]? {
            Expression::Pack(number, may_box) => Some((number, may_box)),
            _ => None,
        }
    }

    fn held(&mut self, value: Value) -> Option<Held> {
        if let Some((number, _)) = self.packed(value) {
            return Some(Held::Number(self.function.ty(number)));
        }
        let types = self.known.types(self.function, value);
        if self.known.is_null(self.function, value) || types.into_iter().any(Type::is_object) {
            return Some(Held::NullOrObject);
        }
        types.into_iter().find(|ty| !ty.is_reference()).map(Held::Number)
    }
}
