//! The templates for jumps, branches and checks.

use cranelift_assembler_x64::{Amode, DeferredTarget, inst};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, BlockArg, BlockCall, Inst, InstructionData, JumpTable, Opcode, Value, types,
};

use super::assembler::{Condition, FAULT, RAX, RCX, RDX, emit};
use super::homes::Home;
use super::{Declined, Emitted, EmittedCall, Emitter};

/// The length of a `jmp`, and so of an entry of a table of them.
const JUMP_BYTES: i32 = 5;

impl Emitter<'_> {
    /// Whether `inst` is a comparison whose result is needed only as the flags that `user` tests.
    pub(super) fn only_decides(&self, inst: Inst, user: Inst) -> bool {
        let dfg = &self.function.dfg;
        self.opcode(inst) == Opcode::Icmp
            && matches!(self.opcode(user), Opcode::Brif | Opcode::Trapz | Opcode::Trapnz)
            && dfg.inst_args(user) == dfg.inst_results(inst)
            && self.homes.is_used_once(dfg.first_result(inst))
    }

    pub(super) fn control(&mut self, inst: Inst) -> Emitted {
        match self.function.dfg.insts[inst] {
            InstructionData::Jump { destination, .. } => self.take(destination, self.next),
            InstructionData::Brif { arg, .. } | InstructionData::CondTrap { arg, .. } => {
                self.test(arg);
                self.decide(inst, IntCC::NotEqual.into())
            }
            InstructionData::BranchTable { arg, table, .. } => self.branch_table(arg, table),
            InstructionData::Trap { .. } => {
                inst::ud2_zo::new(FAULT).encode(&mut self.code.bytes);
                Ok(())
            }
            _ => Err(Declined),
        }
    }

    /// Compares it with zero. It may change `RDX`.
    pub(super) fn test(&mut self, value: Value) {
        let operand = self.code.operand(self.home(value), RDX);
        emit!(self.code; cmpq_mi_sxb operand, 0_i8);
    }

    /// A branch or a check, when the flags have `is_set` if its operand is not zero.
    pub(super) fn decide(&mut self, inst: Inst, is_set: Condition) -> Emitted {
        let InstructionData::Brif { blocks: [yes, no], .. } = self.function.dfg.insts[inst] else {
            let fails = if self.opcode(inst) == Opcode::Trapz { is_set.negated() } else { is_set };
            self.checks.push((self.code.jump_if(fails), self.function.srcloc(inst)));
            return Ok(());
        };
        let (condition, first, last) = match Some(self.target(yes)) == self.next {
            true => (is_set.negated(), no, yes),
            false => (is_set, yes, no),
        };
        if self.has_arguments(first) {
            let other = self.code.jump_if(condition.negated());
            self.take(first, None)?;
            self.code.land(other);
        } else {
            self.jumps.push((self.code.jump_if(condition), self.target(first)));
        }
        self.take(last, self.next)
    }

    pub(super) fn target(&self, edge: BlockCall) -> Block {
        edge.block(&self.function.dfg.value_lists)
    }

    pub(super) fn has_arguments(&self, edge: BlockCall) -> bool {
        edge.len(&self.function.dfg.value_lists) > 0
    }

    /// Goes along `edge`, with no jump if it leads to the block that `follows`. A call's result is in `RDX`.
    pub(super) fn take(&mut self, edge: BlockCall, follows: Option<Block>) -> Emitted {
        let (dfg, target) = (&self.function.dfg, self.target(edge));
        let copies = dfg.block_params(target).iter().zip(edge.args(&dfg.value_lists));
        let copies = copies.map(|(&param, arg)| match arg {
            BlockArg::Value(value) => Ok((self.home(param), self.home(value))),
            BlockArg::TryCallRet(0) => Ok((self.home(param), Home::Register(RDX))),
            _ => Err(Declined),
        });
        let copies = copies.collect::<Emitted<_>>()?;
        self.code.copy_all(copies);
        if follows != Some(target) {
            self.jumps.push((self.code.jump(), target));
        }
        Ok(())
    }

    fn branch_table(&mut self, index: Value, table: JumpTable) -> Emitted {
        let table = &self.function.dfg.jump_tables[table];
        if table.all_branches().iter().any(|&edge| self.has_arguments(edge)) {
            return Err(Declined);
        }
        let index = self.code.operand(self.home(index), RAX);
        self.code.zero_extend(RAX, index, types::I32);
        emit!(self.code; cmpq_mi RAX, table.as_slice().len() as i32);
        let beyond = self.code.jump_if(IntCC::UnsignedGreaterThanOrEqual);
        self.jumps.push((beyond, self.target(table.default_block())));

        let first = Amode::RipRelative { target: DeferredTarget::None };
        emit!(self.code; imulq_rmi_sxl RAX, RAX, JUMP_BYTES; leaq_rm RCX, first);
        let first = self.code.last_displacement();
        emit!(self.code; addq_rm RAX, RCX; jmpq_m RAX);
        self.code.land(first);
        for &edge in table.as_slice() {
            self.jumps.push((self.code.jump(), self.target(edge)));
        }
        Ok(())
    }

    /// Each check has a call of its own, whose return address gives the backtrace.
    pub(super) fn failed_checks(&mut self) -> Emitted {
        for (jump, location) in std::mem::take(&mut self.checks) {
            self.code.land(jump);
            self.call_near(self.marks.stub(location).ok_or(Declined)?);
            self.calls.push(EmittedCall {
                location,
                return_address: self.code.offset(),
                handler: None,
            });
        }
        Ok(())
    }
}
