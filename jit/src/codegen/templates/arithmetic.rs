//! The templates for what computes a value from others.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Inst, Opcode, Type, Value, types};

use super::assembler::{Condition, FAULT, RAX, RCX, RDX, Register, XMM0, XMM1, emit};
use super::homes::Home;
use super::{Declined, Emitted, Emitter};

impl Emitter<'_> {
    pub(super) fn compute(&mut self, inst: Inst) -> Emitted {
        use Opcode::*;
        let (dfg, opcode) = (&self.function.dfg, self.opcode(inst));
        let Some(&result) = dfg.inst_results(inst).first() else { return Err(Declined) };
        match (opcode, dfg.inst_args(inst)) {
            (Bitcast | Sextend, &[x]) => {
                self.code.copy(self.home(result), self.home(x));
                return Ok(());
            }
            (Icmp, _) => {
                let condition = self.compare(inst);
                self.code.set_if(condition, RAX);
            }
            (Fcmp, &[x, y]) => self.compare_floats(dfg.insts[inst].fp_cond_code(), x, y)?,
            (Select, &[condition, yes, no]) => {
                self.code.load(RAX, self.home(no));
                let yes = self.code.operand(self.home(yes), RCX);
                self.test(condition);
                self.code.move_if(IntCC::NotEqual, RAX, yes);
            }
            (SaddOverflow | SsubOverflow | SmulOverflow, &[x, y]) => {
                self.binary(opcode, x, y)?;
                if self.ty(x) == types::I64 {
                    self.code.set_if(Condition::OVERFLOW, RDX);
                } else {
                    self.code.sign_extend(RDX, RAX.into(), self.ty(x));
                    emit!(self.code; cmpq_rm RDX, RAX);
                    self.code.set_if(IntCC::NotEqual, RDX);
                }
                self.define(dfg.inst_results(inst)[1], RDX);
            }
            (Ishl | Sshr | Ushr | Rotl | Rotr, &[x, count]) => self.shift(opcode, x, count)?,
            (Sdiv | Srem | Udiv | Urem, &[x, y]) => self.divide(opcode, x, y),
            (Fneg | Fabs, &[x]) => self.change_sign(opcode, x),
            (FcvtToSintSat, &[x]) => self.saturate(x, self.ty(result)),
            (_, &[x, ..]) if self.ty(x).is_float() || self.ty(result).is_float() => {
                self.float_operation(opcode, dfg.inst_args(inst), self.ty(result))?;
            }
            (_, &[x]) => self.unary(opcode, x)?,
            (_, &[x, y]) => self.binary(opcode, x, y)?,
            _ => return Err(Declined),
        }
        self.define(result, RAX);
        Ok(())
    }

    /// Sets the flags for an `icmp`, and gives what they have if it holds.
    pub(super) fn compare(&mut self, inst: Inst) -> Condition {
        let dfg = &self.function.dfg;
        let [x, y] = [0, 1].map(|index| self.home(dfg.inst_args(inst)[index]));
        if let Some(y) = y.immediate() {
            let x = self.code.operand(x, RAX);
            emit!(self.code; cmpq_mi x, y);
        } else {
            let (x, y) = (self.code.in_register(x, RAX), self.code.operand(y, RCX));
            emit!(self.code; cmpq_rm x, y);
        }
        dfg.insts[inst].cond_code().expect("it is a comparison").into()
    }

    /// This and the functions below leave their result in `RAX`.
    fn unary(&mut self, opcode: Opcode, x: Value) -> Emitted {
        self.code.load(RAX, self.home(x));
        match opcode {
            Opcode::Ireduce => {}
            Opcode::Uextend => self.code.zero_extend(RAX, RAX.into(), self.ty(x)),
            Opcode::Ineg => emit!(self.code; negq_m RAX),
            Opcode::Bnot => emit!(self.code; notq_m RAX),
            _ => return Err(Declined),
        }
        Ok(())
    }

    fn binary(&mut self, opcode: Opcode, x: Value, y: Value) -> Emitted {
        self.code.load(RAX, self.home(x));
        if let (Opcode::Iadd, Some(y)) = (opcode, self.home(y).immediate()) {
            emit!(self.code; addq_mi_sxl RAX, y);
            return Ok(());
        }
        let y = self.code.operand(self.home(y), RCX);
        match opcode {
            Opcode::Iadd | Opcode::SaddOverflow => emit!(self.code; addq_rm RAX, y),
            Opcode::Isub | Opcode::SsubOverflow => emit!(self.code; subq_rm RAX, y),
            Opcode::Imul | Opcode::SmulOverflow => emit!(self.code; imulq_rm RAX, y),
            Opcode::Band => emit!(self.code; andq_rm RAX, y),
            Opcode::Bor => emit!(self.code; orq_rm RAX, y),
            Opcode::Bxor => emit!(self.code; xorq_rm RAX, y),
            _ => {
                let prefers_second = match opcode {
                    Opcode::Smin => IntCC::SignedGreaterThan,
                    Opcode::Smax => IntCC::SignedLessThan,
                    Opcode::Umin => IntCC::UnsignedGreaterThan,
                    Opcode::Umax => IntCC::UnsignedLessThan,
                    _ => return Err(Declined),
                };
                emit!(self.code; cmpq_rm RAX, y);
                self.code.move_if(prefers_second, RAX, y);
            }
        }
        Ok(())
    }

    fn shift(&mut self, opcode: Opcode, x: Value, count: Value) -> Emitted {
        let (ty, mask) = (self.ty(x), self.ty(x).bits() as i32 - 1);
        self.code.load(RAX, self.home(x));
        if let Home::Constant(count) = self.home(count) {
            self.code.load(RCX, Home::Constant(count & i64::from(mask)));
        } else {
            self.code.load(RCX, self.home(count));
            emit!(self.code; andq_mi_sxl RCX, mask);
        }
        match (opcode, ty) {
            (Opcode::Ishl, _) => emit!(self.code; shlq_mc RAX, RCX),
            (Opcode::Sshr, _) => emit!(self.code; sarq_mc RAX, RCX),
            (Opcode::Ushr, _) => {
                self.code.zero_extend(RAX, RAX.into(), ty);
                emit!(self.code; shrq_mc RAX, RCX);
            }
            (Opcode::Rotl, types::I32) => emit!(self.code; roll_mc RAX, RCX),
            (Opcode::Rotr, types::I32) => emit!(self.code; rorl_mc RAX, RCX),
            (Opcode::Rotl, types::I64) => emit!(self.code; rolq_mc RAX, RCX),
            (Opcode::Rotr, types::I64) => emit!(self.code; rorq_mc RAX, RCX),
            _ => return Err(Declined),
        }
        Ok(())
    }

    /// The lowering has ruled out a zero divisor, and a quotient that overflows.
    fn divide(&mut self, opcode: Opcode, x: Value, y: Value) {
        self.code.load(RAX, self.home(x));
        self.code.load(RCX, self.home(y));
        if opcode == Opcode::Srem {
            // The least integer over -1 would fault, and over 1 it leaves the same remainder.
            emit!(self.code; movq_mi_sxl RDX, 1; cmpq_mi RCX, -1);
            self.code.move_if(IntCC::Equal, RCX, RDX.into());
        }
        if matches!(opcode, Opcode::Sdiv | Opcode::Srem) {
            emit!(self.code; cqto_zo RDX, RAX; idivq_m RAX, RDX, RCX, FAULT);
        } else {
            self.code.zero_extend(RAX, RAX.into(), self.ty(x));
            self.code.zero_extend(RCX, RCX.into(), self.ty(y));
            emit!(self.code; xorl_rm RDX, RDX; divq_m RAX, RDX, RCX, FAULT);
        }
        if matches!(opcode, Opcode::Srem | Opcode::Urem) {
            emit!(self.code; movq_rm RAX, RDX);
        }
    }

    /// It may change `RAX`.
    pub(super) fn load_float(&mut self, to: Register, value: Value) {
        let bits = self.code.operand(self.home(value), RAX);
        emit!(self.code; movq_a to, bits);
    }

    fn change_sign(&mut self, opcode: Opcode, x: Value) {
        let sign = (self.ty(x).bits() - 1) as u8;
        self.code.load(RAX, self.home(x));
        self.code.load(RCX, Home::Constant(1 << sign));
        if opcode == Opcode::Fabs {
            emit!(self.code; orq_rm RAX, RCX);
        }
        emit!(self.code; xorq_rm RAX, RCX);
    }

    fn float_operation(&mut self, opcode: Opcode, args: &[Value], ty: Type) -> Emitted {
        args.iter().zip([XMM0, XMM1]).for_each(|(&arg, register)| self.load_float(register, arg));
        match (opcode, ty) {
            (Opcode::Fadd, types::F32) => emit!(self.code; addss_a XMM0, XMM1),
            (Opcode::Fadd, types::F64) => emit!(self.code; addsd_a XMM0, XMM1),
            (Opcode::Fsub, types::F32) => emit!(self.code; subss_a XMM0, XMM1),
            (Opcode::Fsub, types::F64) => emit!(self.code; subsd_a XMM0, XMM1),
            (Opcode::Fmul, types::F32) => emit!(self.code; mulss_a XMM0, XMM1),
            (Opcode::Fmul, types::F64) => emit!(self.code; mulsd_a XMM0, XMM1),
            (Opcode::Fdiv, types::F32) => emit!(self.code; divss_a XMM0, XMM1),
            (Opcode::Fdiv, types::F64) => emit!(self.code; divsd_a XMM0, XMM1),
            (Opcode::Sqrt, types::F32) => emit!(self.code; sqrtss_a XMM0, XMM0),
            (Opcode::Sqrt, types::F64) => emit!(self.code; sqrtsd_a XMM0, XMM0),
            (Opcode::Fdemote, types::F32) => emit!(self.code; cvtsd2ss_a XMM0, XMM0),
            (Opcode::Fpromote, types::F64) => emit!(self.code; cvtss2sd_a XMM0, XMM0),
            (Opcode::FcvtFromSint, types::F32) => {
                emit!(self.code; movq_b RAX, XMM0; cvtsi2ssq_a XMM0, RAX);
            }
            (Opcode::FcvtFromSint, types::F64) => {
                emit!(self.code; movq_b RAX, XMM0; cvtsi2sdq_a XMM0, RAX);
            }
            _ => return Err(Declined),
        }
        emit!(self.code; movq_b RAX, XMM0);
        Ok(())
    }

    /// Each `f32` is an `f64` too.
    fn load_double(&mut self, to: Register, value: Value) {
        self.load_float(to, value);
        if self.ty(value) == types::F32 {
            emit!(self.code; cvtss2sd_a to, to);
        }
    }

    /// With a NaN the flags say "below", "equal" and "parity", so each order is tested as "above".
    fn compare_floats(&mut self, comparison: Option<FloatCC>, x: Value, y: Value) -> Emitted {
        let is_less = matches!(comparison, Some(FloatCC::LessThan | FloatCC::LessThanOrEqual));
        let [x, y] = if is_less { [y, x] } else { [x, y] };
        self.load_double(XMM0, x);
        self.load_double(XMM1, y);
        emit!(self.code; ucomisd_a XMM0, XMM1);
        match comparison.ok_or(Declined)? {
            FloatCC::LessThan | FloatCC::GreaterThan => {
                self.code.set_if(IntCC::UnsignedGreaterThan, RAX);
            }
            FloatCC::LessThanOrEqual | FloatCC::GreaterThanOrEqual => {
                self.code.set_if(IntCC::UnsignedGreaterThanOrEqual, RAX);
            }
            FloatCC::Unordered => self.code.set_if(Condition::PARITY, RAX),
            equality @ (FloatCC::Equal | FloatCC::NotEqual) => {
                self.code.set_if(IntCC::NotEqual, RAX);
                self.code.set_if(Condition::PARITY, RCX);
                emit!(self.code; orq_rm RAX, RCX; xorq_mi_sxl RAX, i32::from(equality == FloatCC::Equal));
            }
            _ => return Err(Declined),
        }
        Ok(())
    }

    /// The processor gives the least `i64` for a NaN, and for all that is out of range.
    fn saturate(&mut self, x: Value, ty: Type) {
        let highest = i64::MAX >> (i64::BITS - ty.bits());
        self.load_double(XMM0, x);
        emit!(self.code; cvttsd2si_aq RAX, XMM0);
        let bounds =
            [(highest, IntCC::UnsignedGreaterThanOrEqual), (!highest, IntCC::UnsignedLessThan)];
        for (bound, is_beyond) in bounds {
            self.code.load(RCX, Home::Constant(bound));
            emit!(self.code; cvtsi2sdq_a XMM1, RCX; ucomisd_a XMM0, XMM1);
            self.code.move_if(is_beyond, RAX, RCX.into());
        }
        self.code.load(RCX, Home::Constant(0));
        self.code.move_if(Condition::PARITY, RAX, RCX.into());
    }
}
