//! Traps, and the run-time tests of what the passes claim.
//!
//! A failed check ends in [a call](crate::codegen::exits), never in a fault of the processor.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_frontend::FuncInstBuilder;
use unbar_runtime::abi::{Claim, Entry, TrapCode, header};

use super::Body;
use crate::codegen::clif::{Region, context_field};
use crate::codegen::exits::CHECK_FAILED;
use crate::codegen::symbol::{CheckFailure, Symbol};
use crate::ir::Value;

impl Body<'_, '_> {
    /// Ends the block.
    pub(super) fn trap(&mut self, code: TrapCode) {
        let code = self.clif.word(code.encode() as i64);
        self.leave_through(Entry::Trap, code);
    }

    pub(super) fn trap_if(&mut self, condition: clif::Value, code: TrapCode) {
        self.fail(CheckFailure::Trap(code), |ins| ins.trapnz(condition, CHECK_FAILED));
    }

    pub(super) fn trap_if_zero(&mut self, value: clif::Value, code: TrapCode) {
        self.fail(CheckFailure::Trap(code), |ins| ins.trapz(value, CHECK_FAILED));
    }

    fn fail(&mut self, failure: CheckFailure, check: impl FnOnce(FuncInstBuilder) -> clif::Inst) {
        self.assert_named(failure.entry().0);
        let location = self.marks.check(self.origin, Symbol::Failure(failure));
        let inst = check(self.clif.ins());
        self.clif.func.set_srcloc(inst, location);
    }

    /// When claims are checked, faults if the condition that `broken` computes holds.
    pub(super) fn claim(&mut self, claim: Claim, broken: impl FnOnce(&mut Self) -> clif::Value) {
        if self.checks_claims() {
            let broken = broken(self);
            self.fail(CheckFailure::Claim(claim), |ins| ins.trapnz(broken, CHECK_FAILED));
        }
    }

    /// A check that is either `kept`, or has been replaced by a claim that it cannot fail.
    pub(super) fn guard(
        &mut self,
        kept: bool,
        (code, claim): (TrapCode, Claim),
        fails: impl FnOnce(&mut Self) -> clif::Value,
    ) {
        if kept {
            let fails = fails(self);
            self.trap_if(fails, code);
        } else {
            self.claim(claim, fails);
        }
    }

    pub(super) fn check_not_null(&mut self, object: clif::Value, kept: bool) {
        if kept {
            self.trap_if_zero(object, TrapCode::NullReference);
        } else {
            self.claim(Claim::TargetNotNull, |body| body.clif.is_zero(object));
        }
        self.claim(Claim::TargetAlive, |body| {
            let word = body.clif.load(types::I64, Region::Headers, object, 0);
            body.clif.ins().icmp_imm_s(IntCC::Equal, word, header::DEAD_STACK_OBJECT as i64)
        });
    }

    /// Whether the object is outside the heap, as null is too.
    pub(super) fn is_outside_heap(&mut self, object: clif::Value) -> clif::Value {
        let context = self.clif.context();
        let start = self.clif.read(context, context_field!(heap_start));
        let end = self.clif.read(context, context_field!(heap_end));
        let inside = self.is_between(object, start, end);
        self.clif.is_zero(inside)
    }

    /// `start <= address < end`.
    pub(super) fn is_between(
        &mut self,
        address: clif::Value,
        start: clif::Value,
        end: clif::Value,
    ) -> clif::Value {
        let (offset, size) =
            (self.clif.ins().isub(address, start), self.clif.ins().isub(end, start));
        self.clif.ins().icmp(IntCC::UnsignedLessThan, offset, size)
    }

    /// When claims are checked: none of the `survivors` is in this frame, and its objects are dead.
    pub(super) fn leave_frame(&mut self, survivors: &[Value]) {
        if !self.checks_claims() || self.stack_objects.is_empty() {
            return;
        }
        for &survivor in survivors.iter().filter(|&&value| self.function.ty(value).is_reference()) {
            self.claim(Claim::StaysInFrame, |body| {
                let object = body.get(survivor);
                let bottom = body.clif.ins().get_stack_pointer(types::I64);
                let top = body.clif.ins().get_frame_pointer(types::I64);
                body.is_between(object, bottom, top)
            });
        }
        let mut slots: Vec<_> = self.stack_objects.values().copied().collect();
        slots.sort_unstable();
        let dead = self.clif.word(header::DEAD_STACK_OBJECT as i64);
        for slot in slots {
            let address = self.clif.ins().stack_addr(types::I64, slot, 0);
            self.clif.store(Region::Headers, dead, address, 0);
        }
    }
}
