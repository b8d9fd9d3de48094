//! Arithmetic and comparisons. The IR's wrapping, shift counts, division and conversions are Java's.

use unbar::builder::{self as ir, BinaryOp, CompareOp, Conversion, Operand, UnaryOp, Variable};

use super::{Form, Translator, Value};
use crate::bytecode::{Test, Type};
use crate::program::{Guards, Support};

impl Translator<'_, '_> {
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Form {
        let divides =
            matches!((op, &left.ty), (BinaryOp::Div | BinaryOp::Rem, Type::Int | Type::Long));
        let may_be_zero = !matches!(right.form, Form::Int(divisor) if divisor != 0);
        if divides && may_be_zero && self.guards.contains(Guards::DIVISION) {
            let divisor = self.variable(right);
            let is_fine = self.f.compare(CompareOp::Ne, divisor, 0);
            self.require(is_fine, Support::DIVISION_BY_ZERO, []);
        }
        let (left, right) = (self.variable(left), self.own_operand(right));
        self.f.binary(op, left, right).into()
    }

    pub fn negate(&mut self, value: &Value) -> Form {
        let value = self.variable(value);
        self.f.unary(UnaryOp::Neg, value).into()
    }

    pub fn convert(&mut self, value: &Value, to: &Type) -> Form {
        let value = self.variable(value);
        let converted = self.f.convert(Conversion::Convert, value, self.emitter.stored_type(to));
        self.widened(converted, to)
    }

    pub fn order(&mut self, left: &Value, right: &Value, unordered: i32) -> Form {
        let (left, right) = (self.variable(left), self.variable(right));
        let mut order = self.f.copy(ir::Type::I32, unordered);
        for (op, result) in [(CompareOp::Lt, -1), (CompareOp::Eq, 0), (CompareOp::Gt, 1)] {
            let holds = self.f.compare(op, left, right);
            order = self.f.select(ir::Type::I32, holds, result, order);
        }
        order.into()
    }

    /// A `bool`, and whether it is the opposite of `test`.
    pub fn condition(&mut self, test: Test, operands: &[Value]) -> (Variable, bool) {
        let (op, right) = match (test, &operands[0]) {
            (
                Test::Zero(op @ (CompareOp::Eq | CompareOp::Ne)),
                Value { form: Form::Truth(truth), .. },
            ) => {
                return (*truth, op == CompareOp::Eq);
            }
            (Test::Zero(op), value) if value.ty.is_reference() => (op, Operand::NULL),
            (Test::Zero(op), _) => (op, 0.into()),
            (Test::Pair(op), _) => (op, self.own_operand(&operands[1])),
        };
        let left = self.variable(&operands[0]);
        (self.f.compare(op, left, right), false)
    }
}
