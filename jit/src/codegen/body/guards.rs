//! Traps, and the run-time tests of what the passes claim.
//!
//! A trap is a branch to a cold call, never a fault of the processor, so no signal handler is needed.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use unbar_runtime::abi::{Claim, Entry, TrapCode, header};

use super::Body;
use crate::codegen::clif::{Region, context_field};
use crate::ir::Value;

impl Body<'_, '_> {
    /// Ends the block.
    pub(super) fn trap(&mut self, code: TrapCode) {
        let code = self.clif.word(code.encode() as i64);
        self.leave_through(Entry::Trap, code);
    }

    pub(super) fn trap_if(&mut self, condition: clif::Value, code: TrapCode) {
        self.cold_exit_if(condition, |body, _| body.trap(code));
    }

    /// When claims are checked, faults if the condition that `broken` computes holds.
    pub(super) fn claim(&mut self, claim: Claim, broken: impl FnOnce(&mut Self) -> clif::Value) {
        if self.checks_claims() {
            let broken = broken(self);
            self.cold_exit_if(broken, |body, _| {
                let claim = body.clif.word(claim as i64);
                body.leave_through(Entry::BrokenClaim, claim);
            });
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

    /// Branches to a cold block, which `end` fills and terminates. It is given the block that follows.
    pub(super) fn cold_exit_if(
        &mut self,
        condition: clif::Value,
        end: impl FnOnce(&mut Self, clif::Block),
    ) {
        let (failed, next) = (self.clif.create_block(), self.clif.create_block());
        let cold = self.clif.is_cold();
        self.clif.ins().brif(condition, failed, &[], next, &[]);
        self.clif.enter(failed, true);
        end(self, next);
        self.clif.enter(next, cold);
    }

    pub(super) fn check_not_null(&mut self, object: clif::Value, kept: bool) {
        let outcome = (TrapCode::NullReference, Claim::TargetNotNull);
        self.guard(kept, outcome, |body| body.clif.is_zero(object));
        self.claim(Claim::TargetAlive, |body| {
            let word = body.clif.load(types::I64, Region::Headers, object, 0);
            body.clif.ins().icmp_imm_s(IntCC::Equal, word, header::DEAD_STACK_OBJECT as i64)
        });
    }

    /// True of null too.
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
