//! The templates for loads and stores. On x86-64 a plain load is an atomic one too.

use cranelift_assembler_x64::Amode;
use cranelift_codegen::ir::{AtomicRmwOp, Inst, Opcode, Value, types};

use super::assembler::{RAX, RBP, RCX, RDX, Register, address, emit};
use super::homes::Home;
use super::{Declined, Emitted, Emitter};

impl Emitter<'_> {
    pub(super) fn access(&mut self, inst: Inst) -> Emitted {
        let (dfg, data) = (&self.function.dfg, self.function.dfg.insts[inst]);
        let offset = data.load_store_offset().unwrap_or(0);
        match (data.opcode(), dfg.inst_args(inst), dfg.inst_results(inst)) {
            (Opcode::Fence, ..) => self.code.fence(),
            (Opcode::Store, &[value, base], _) => self.store(value, base, offset),
            (opcode, &[base], &[result]) => {
                let (from, to) = (self.address(base, offset).into(), self.register_for(result));
                match opcode {
                    Opcode::Load | Opcode::AtomicLoad => {
                        self.code.sign_extend(to, from, self.ty(result))
                    }
                    Opcode::Uload16 => self.code.zero_extend(to, from, types::I16),
                    Opcode::Uload32 => self.code.zero_extend(to, from, types::I32),
                    _ => return Err(Declined),
                }
                self.code.copy(self.home(result), Home::Register(to));
            }
            (Opcode::AtomicRmw, &[base, value], &[old])
                if data.atomic_rmw_op() == Some(AtomicRmwOp::Xchg) =>
            {
                let at = self.address(base, offset);
                self.code.load(RAX, self.home(value));
                match self.ty(value) {
                    types::I32 => emit!(self.code; xchgl_rm RAX, at),
                    types::I64 => emit!(self.code; xchgq_rm RAX, at),
                    _ => return Err(Declined),
                }
                self.define(old, RAX);
            }
            (Opcode::AtomicCas, &[base, expected, new], &[old]) => {
                let (at, new) =
                    (self.address(base, offset), self.code.in_register(self.home(new), RCX));
                self.code.load(RAX, self.home(expected));
                match self.ty(old) {
                    types::I32 => emit!(self.code; lock_cmpxchgl_mr at, new, RAX),
                    types::I64 => emit!(self.code; lock_cmpxchgq_mr at, new, RAX),
                    _ => return Err(Declined),
                }
                self.define(old, RAX);
            }
            _ => return Err(Declined),
        }
        Ok(())
    }

    /// It may need `RDX`.
    fn address(&mut self, base: Value, offset: i32) -> Amode<Register> {
        match self.home(base) {
            Home::Address(start) => address(RBP, start + offset),
            home => address(self.code.in_register(home, RDX), offset),
        }
    }

    fn store(&mut self, value: Value, base: Value, offset: i32) {
        let (to, from, bits) =
            (self.address(base, offset), self.home(value), self.ty(value).bits());
        if bits == 64 {
            return self.code.store(to, from);
        }
        let from = self.code.in_register(from, RAX);
        match bits {
            8 => emit!(self.code; movb_mr to, from),
            16 => emit!(self.code; movw_mr to, from),
            _ => emit!(self.code; movl_mr to, from),
        }
    }
}
