//! Arithmetic, comparisons and conversions.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use unbar_runtime::abi::TrapCode;

use super::Body;
use crate::artifact::{Math, MathFunction};
use crate::codegen::Symbol;
use crate::codegen::clif::{Extension, machine_type};
use crate::ir::{BinaryOp, CompareOp, Conversion, Type, UnaryOp, Value};

impl Body<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> clif::Value {
        let (ty, x) = (self.function.ty(operand), self.get(operand));
        match op {
            UnaryOp::Not if ty == Type::BOOL => self.clif.is_zero(x),
            UnaryOp::Sin => self.math(MathFunction::Sin, ty, &[x]),
            UnaryOp::Cos => self.math(MathFunction::Cos, ty, &[x]),
            UnaryOp::Exp => self.math(MathFunction::Exp, ty, &[x]),
            UnaryOp::Log => self.math(MathFunction::Log, ty, &[x]),
            _ => self.lanewise_unary(op, x),
        }
    }

    /// Applies `op` to a number or a vector. The operation must need no library.
    pub(super) fn lanewise_unary(&mut self, op: UnaryOp, x: clif::Value) -> clif::Value {
        let is_float = self.clif.type_of(x).lane_type().is_float();
        let ins = self.clif.ins();
        match op {
            UnaryOp::Neg if is_float => ins.fneg(x),
            UnaryOp::Neg => ins.ineg(x),
            UnaryOp::Not => ins.bnot(x),
            UnaryOp::Abs if is_float => ins.fabs(x),
            UnaryOp::Abs => ins.iabs(x),
            UnaryOp::Sqrt => ins.sqrt(x),
            UnaryOp::Floor => ins.floor(x),
            UnaryOp::Ceil => ins.ceil(x),
            UnaryOp::Trunc => ins.trunc(x),
            UnaryOp::Nearest => ins.nearest(x),
            UnaryOp::Clz => ins.clz(x),
            UnaryOp::Ctz => ins.ctz(x),
            UnaryOp::Popcount => ins.popcnt(x),
            UnaryOp::Sin | UnaryOp::Cos | UnaryOp::Exp | UnaryOp::Log => {
                unreachable!("{op:?} is a call")
            }
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> clif::Value {
        let (ty, x, y) = (self.function.ty(left), self.get(left), self.get(right));
        match (op, ty.is_float()) {
            (BinaryOp::Rem, true) => self.math(MathFunction::Rem, ty, &[x, y]),
            (BinaryOp::Pow, _) => self.math(MathFunction::Pow, ty, &[x, y]),
            (BinaryOp::Div | BinaryOp::Rem | BinaryOp::Udiv | BinaryOp::Urem, false) => {
                self.divide(op, x, y, self.function.integer(right))
            }
            _ => self.arithmetic(op, x, y),
        }
    }

    /// Applies `op` to numbers or vectors. The operation must need no library, and be unable to trap.
    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        let is_float = self.clif.type_of(x).lane_type().is_float();
        let ins = self.clif.ins();
        match (op, is_float) {
            (BinaryOp::Add, true) => ins.fadd(x, y),
            (BinaryOp::Sub, true) => ins.fsub(x, y),
            (BinaryOp::Mul, true) => ins.fmul(x, y),
            (BinaryOp::Div, true) => ins.fdiv(x, y),
            (BinaryOp::Min, true) => ins.fmin(x, y),
            (BinaryOp::Max, true) => ins.fmax(x, y),
            (BinaryOp::Add, false) => ins.iadd(x, y),
            (BinaryOp::Sub, false) => ins.isub(x, y),
            (BinaryOp::Mul, false) => ins.imul(x, y),
            (BinaryOp::Min, false) => ins.smin(x, y),
            (BinaryOp::Max, false) => ins.smax(x, y),
            (BinaryOp::And, _) => ins.band(x, y),
            (BinaryOp::Or, _) => ins.bor(x, y),
            (BinaryOp::Xor, _) => ins.bxor(x, y),
            // Cranelift's shift counts wrap at the width, as ours do.
            (BinaryOp::Shl, _) => ins.ishl(x, y),
            (BinaryOp::Shr, _) => ins.sshr(x, y),
            (BinaryOp::Ushr, _) => ins.ushr(x, y),
            (BinaryOp::Rotl, _) => ins.rotl(x, y),
            (BinaryOp::Rotr, _) => ins.rotr(x, y),
            (BinaryOp::Mulhi, _) => ins.smulhi(x, y),
            (BinaryOp::Umulhi, _) => ins.umulhi(x, y),
            (BinaryOp::Copysign, _) => ins.fcopysign(x, y),
            (
                BinaryOp::Div | BinaryOp::Rem | BinaryOp::Udiv | BinaryOp::Urem | BinaryOp::Pow,
                _,
            ) => {
                unreachable!("{op:?} is a call, or can trap")
            }
        }
    }

    /// Cranelift's division faults on a zero divisor and on `MIN / -1`, so it never sees either.
    fn divide(
        &mut self,
        op: BinaryOp,
        x: clif::Value,
        y: clif::Value,
        known: Option<i64>,
    ) -> clif::Value {
        if known.is_none_or(|divisor| divisor == 0) {
            self.trap_if_zero(y, TrapCode::DivisionByZero);
        }
        match op {
            BinaryOp::Udiv => self.clif.ins().udiv(x, y),
            BinaryOp::Urem => self.clif.ins().urem(x, y),
            BinaryOp::Rem => self.clif.ins().srem(x, y),
            _ if known.is_some_and(|divisor| divisor != -1) => self.clif.ins().sdiv(x, y),
            _ => {
                // x / -1 is -x / 1.
                let minus_one = self.clif.ins().icmp_imm_s(IntCC::Equal, y, -1);
                let [x, y] = [x, y].map(|operand| {
                    let negated = self.clif.ins().ineg(operand);
                    self.clif.ins().select(minus_one, negated, operand)
                });
                self.clif.ins().sdiv(x, y)
            }
        }
    }

    fn math(&mut self, function: MathFunction, ty: Type, args: &[clif::Value]) -> clif::Value {
        let callee = self.clif.callee(Symbol::Math(Math { function, ty }));
        let call = self.clif.ins().call(callee, args);
        self.clif.inst_results(call)[0]
    }

    pub(super) fn compare(&mut self, op: CompareOp, left: Value, right: Value) -> clif::Value {
        let [x, y] = [left, right].map(|operand| {
            let (value, sum) = (self.get(operand), self.lifetimes.sum_with_constant(operand));
            let is_invariant =
                sum.is_some_and(|block| self.branches.loop_depth(block) < self.loop_depth);
            if is_invariant { self.clif.opaque(value) } else { value }
        });
        self.comparison(op, x, y)
    }

    /// Compares numbers, references or vectors.
    pub(super) fn comparison(
        &mut self,
        op: CompareOp,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        let (integer, float) = match op {
            CompareOp::Eq => (IntCC::Equal, FloatCC::Equal),
            CompareOp::Ne => (IntCC::NotEqual, FloatCC::NotEqual),
            CompareOp::Lt => (IntCC::SignedLessThan, FloatCC::LessThan),
            CompareOp::Le => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            CompareOp::Gt => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            CompareOp::Ge => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
            CompareOp::Ult => return self.clif.ins().icmp(IntCC::UnsignedLessThan, x, y),
            CompareOp::Ule => return self.clif.ins().icmp(IntCC::UnsignedLessThanOrEqual, x, y),
            CompareOp::Ugt => return self.clif.ins().icmp(IntCC::UnsignedGreaterThan, x, y),
            CompareOp::Uge => return self.clif.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, x, y),
        };
        if self.clif.type_of(x).lane_type().is_float() {
            self.clif.ins().fcmp(float, x, y)
        } else {
            self.clif.ins().icmp(integer, x, y)
        }
    }

    pub(super) fn convert(&mut self, how: Conversion, operand: Value, to: Type) -> clif::Value {
        let x = self.get(operand);
        let (from, to) = (self.clif.type_of(x), machine_type(to));
        match (how, from.is_float(), to.is_float()) {
            _ if from == to => x,
            (Conversion::Bitcast, ..) => self.clif.ins().bitcast(to, MemFlagsData::new(), x),
            (Conversion::Zext, ..) => self.clif.resize(x, to, Extension::Zero),
            (Conversion::Convert, false, false) => self.clif.resize(x, to, Extension::Sign),
            (Conversion::Convert, false, true) => {
                let word = self.clif.resize(x, types::I64, Extension::Sign);
                self.clif.ins().fcvt_from_sint(to, word)
            }
            (Conversion::Convert, true, false) => self.saturate(x, to),
            (Conversion::Convert, true, true) if to == types::F64 => {
                self.clif.ins().fpromote(to, x)
            }
            (Conversion::Convert, true, true) => self.clif.ins().fdemote(to, x),
        }
    }

    /// On x86-64 Cranelift converts floats only to 32 and 64 bits.
    fn saturate(&mut self, float: clif::Value, to: clif::Type) -> clif::Value {
        if to.bits() >= types::I32.bits() {
            return self.clif.ins().fcvt_to_sint_sat(to, float);
        }
        let wide = self.clif.ins().fcvt_to_sint_sat(types::I32, float);
        let highest = (1_i64 << (to.bits() - 1)) - 1;
        let [lowest, highest] =
            [!highest, highest].map(|bound| self.clif.ins().iconst(types::I32, bound));
        let clamped = self.clif.ins().smax(wide, lowest);
        let clamped = self.clif.ins().smin(clamped, highest);
        self.clif.ins().ireduce(to, clamped)
    }
}
