//! The templates for entering, calling and leaving functions.
//!
//! Cranelift's conventions `tail` and `preserve_all` pass arguments as System V does. Under `tail` it is
//! the callee that pops those on the stack.

use cranelift_assembler_x64::inst;
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::instructions::CallInfo;
use cranelift_codegen::ir::{ExceptionTableItem, ExternalName, FuncRef, Inst, Signature, Value};
use cranelift_codegen::isa::CallConv;
use unbar_runtime::abi::WORD;

use super::assembler::{
    R8, R9, R10, R11, R12, R13, R14, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, Register, XMM0,
    address, emit,
};
use super::homes::Home;
use super::{Declined, Emitted, EmittedCall, Emitter};
use crate::codegen::Symbol;
use crate::codegen::code::{Relocation, RelocationTarget};

pub const STACK_ALIGNMENT: u32 = 16;
pub const CALLEE_SAVED: [Register; 4] = [RBX, R12, R13, R14];

const FOR_ARGUMENTS: [Register; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const FLOAT_ARGUMENTS: Register = 8;

/// This register holds the address of an indirect call's callee.
const CODE: Register = R10;

/// The caller's frame pointer and the return address.
const FRAME_RECORD: i32 = 2 * WORD as i32;

#[derive(Clone, Copy)]
enum PassedIn {
    Integer(Register),
    Float(Register),
    /// The argument is at this offset from the caller's stack pointer.
    OnStack(i32),
}

fn passing(signature: &Signature) -> impl Iterator<Item = PassedIn> {
    let (mut integers, mut floats) = (FOR_ARGUMENTS.into_iter(), 0..FLOAT_ARGUMENTS);
    let mut offsets = (0..).step_by(WORD as usize).map(PassedIn::OnStack);
    signature.params.iter().filter_map(move |param| {
        let in_register = match param.value_type.is_float() {
            true => floats.next().map(PassedIn::Float),
            false => integers.next().map(PassedIn::Integer),
        };
        in_register.or_else(|| offsets.next())
    })
}

pub fn bytes_on_stack(signature: &Signature) -> u32 {
    let words = passing(signature).filter(|it| matches!(it, PassedIn::OnStack(_))).count();
    (words as u32 * WORD).next_multiple_of(STACK_ALIGNMENT)
}

impl Emitter<'_> {
    pub(super) fn prologue(&mut self) {
        let frame_size = self.homes.frame_size as i32;
        emit!(self.code; pushq_o RBP; movq_rm RBP, RSP; subq_mi_sxl RSP, frame_size);
        for (register, slot) in self.saved_registers() {
            self.code.copy(slot, Home::Register(register));
        }
        let params = self.function.dfg.block_params(self.homes.blocks[0]);
        let params = || params.iter().copied().zip(passing(&self.function.signature));
        let mut copies = Vec::new();
        for (param, passed) in params() {
            if let PassedIn::Integer(register) = passed {
                self.code.sign_extend(register, register.into(), self.ty(param));
                copies.push((self.home(param), Home::Register(register)));
            }
        }
        self.code.copy_all(copies);
        for (param, passed) in params() {
            match passed {
                PassedIn::Integer(_) => continue,
                PassedIn::Float(register) => emit!(self.code; movq_b RAX, register),
                PassedIn::OnStack(offset) => self.code.load(RAX, Home::Slot(FRAME_RECORD + offset)),
            }
            self.define(param, RAX);
        }
    }

    fn saved_registers(&self) -> impl Iterator<Item = (Register, Home)> + use<> {
        let slots = (1..).map(|words| Home::Slot(-words * WORD as i32));
        CALLEE_SAVED.into_iter().zip(slots).take(if self.homes.catches { usize::MAX } else { 0 })
    }

    fn restore_registers(&mut self) {
        self.saved_registers().for_each(|(register, slot)| self.code.load(register, slot));
    }

    pub(super) fn leave(&mut self, inst: Inst) -> Emitted {
        match *self.function.dfg.inst_args(inst) {
            [] => {}
            [result] if self.ty(result).is_float() => self.load_float(XMM0, result),
            [result] => self.code.load(RAX, self.home(result)),
            _ => return Err(Declined),
        }
        self.restore_registers();
        let popped = u16::try_from(bytes_on_stack(&self.function.signature)).or(Err(Declined))?;
        emit!(self.code; movq_rm RSP, RBP; popq_o RBP);
        match popped {
            0 => inst::retq_zo::new().encode(&mut self.code.bytes),
            _ => inst::retq_i::new(popped).encode(&mut self.code.bytes),
        }
        Ok(())
    }

    pub(super) fn call(&mut self, inst: Inst) -> Emitted {
        let dfg = &self.function.dfg;
        let signature = &dfg.signatures[dfg.call_signature(inst).ok_or(Declined)?];
        let is_tail_call = self.opcode(inst).is_return();
        match dfg.insts[inst].analyze_call(&dfg.value_lists, &dfg.exception_tables) {
            CallInfo::Indirect(_, args) => {
                self.pass(signature, args, Some(dfg.inst_args(inst)[0]));
                if is_tail_call {
                    self.replace_frame(bytes_on_stack(signature) as i32);
                    return Ok(());
                }
                emit!(self.code; callq_m CODE);
            }
            CallInfo::Direct(callee, args) | CallInfo::DirectWithSig(callee, _, args)
                if !is_tail_call =>
            {
                self.pass(signature, args, None);
                self.call_symbol(callee)?;
            }
            _ => return Err(Declined),
        }
        self.after_call(inst, signature)
    }

    fn pass(&mut self, signature: &Signature, args: &[Value], code: Option<Value>) {
        let mut copies = Vec::from_iter(code.map(|it| (Home::Register(CODE), self.home(it))));
        for (&arg, passed) in args.iter().zip(passing(signature)) {
            match passed {
                PassedIn::Integer(register) => {
                    copies.push((Home::Register(register), self.home(arg)))
                }
                PassedIn::Float(register) => self.load_float(register, arg),
                PassedIn::OnStack(offset) => self.code.store(address(RSP, offset), self.home(arg)),
            }
        }
        self.code.copy_all(copies);
    }

    fn call_symbol(&mut self, callee: FuncRef) -> Emitted {
        let callee = &self.function.dfg.ext_funcs[callee];
        let ExternalName::User(name) = callee.name else { return Err(Declined) };
        let symbol = self.imports[self.function.params.user_named_funcs()[name].index as usize];
        if callee.colocated {
            self.call_near(symbol);
        } else {
            emit!(self.code; movabsq_oi CODE, 0_u64);
            self.relocate(WORD, Reloc::Abs8, 0, symbol);
            emit!(self.code; callq_m CODE);
        }
        Ok(())
    }

    pub(super) fn call_near(&mut self, symbol: Symbol) {
        inst::callq_d::new(0).encode(&mut self.code.bytes);
        self.relocate(4, Reloc::X86CallPCRel4, -4, symbol);
    }

    /// Adds a relocation for the last `bytes` of the code.
    fn relocate(&mut self, bytes: u32, kind: Reloc, addend: i64, symbol: Symbol) {
        let (offset, target) = (self.code.offset() - bytes, RelocationTarget::Symbol(symbol));
        self.relocations.push(Relocation { offset, kind, addend, target });
    }

    fn after_call(&mut self, inst: Inst, signature: &Signature) -> Emitted {
        let dfg = &self.function.dfg;
        let table = dfg.insts[inst].exception_table().map(|table| &dfg.exception_tables[table]);
        let handler = table.map(|table| match table.items().collect::<Vec<_>>()[..] {
            [ExceptionTableItem::Default(edge)] if !self.has_arguments(edge) => {
                Ok(self.target(edge))
            }
            _ => Err(Declined),
        });
        let (location, return_address) = (self.function.srcloc(inst), self.code.offset());
        self.calls.push(EmittedCall { location, return_address, handler: handler.transpose()? });

        let popped = bytes_on_stack(signature) as i32;
        if signature.call_conv == CallConv::Tail && popped > 0 {
            emit!(self.code; subq_mi_sxl RSP, popped);
        }
        let result = match signature.returns[..] {
            [] => None,
            [result] => Some(result.value_type),
            _ => return Err(Declined),
        };
        if result.is_some_and(|ty| ty.is_float()) {
            emit!(self.code; movq_b RAX, XMM0);
        }
        let Some(table) = table else {
            dfg.inst_results(inst).iter().for_each(|&result| self.define(result, RAX));
            return Ok(());
        };
        result.inspect(|&ty| self.code.sign_extend(RDX, RAX.into(), ty));
        self.take(*table.normal_return(), self.next)
    }

    /// Ends a tail call. Its `outgoing` bytes of arguments move up, to end where this function's own do.
    fn replace_frame(&mut self, outgoing: i32) {
        let own = bytes_on_stack(&self.function.signature) as i32;
        let distance = self.homes.frame_size as i32 + FRAME_RECORD + own - outgoing;
        self.restore_registers();
        emit!(self.code; movq_rm R11, address(RBP, WORD as i32); movq_rm RBP, address(RBP, 0));
        for offset in (0..outgoing).step_by(WORD as usize).rev() {
            let [from, to] = [offset, distance + offset].map(|it| address(RSP, it));
            emit!(self.code; movq_rm RAX, from; movq_mr to, RAX);
        }
        emit!(self.code; addq_mi_sxl RSP, distance; pushq_o R11; jmpq_m CODE);
    }
}
