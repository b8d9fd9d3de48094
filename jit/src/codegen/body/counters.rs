//! The counters behind executed counts. A normal run has none of this code.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use unbar_runtime::abi::WORD;

use super::Body;
use crate::codegen::clif::{Extension, Region, context_field};
use crate::codegen::probes::Counter;
use crate::ir::Checks;

impl Body<'_, '_> {
    /// Adds to a counter of the current instruction. Each thread has its own, so none is lost.
    pub(super) fn count(
        &mut self,
        counter: Counter,
        amount: impl FnOnce(&mut Self) -> clif::Value,
    ) {
        if !self.lowering.options.count {
            return;
        }
        let amount = amount(self);
        let amount = self.clif.resize(amount, types::I64, Extension::Zero);
        let counters = self.clif.read_once(context_field!(counters));
        let offset = counter.index(self.probe) as i64 * i64::from(WORD);
        let address = self.clif.ins().iadd_imm_s(counters, offset);
        let old = self.clif.load(types::I64, Region::Tables, address, 0);
        let new = self.clif.ins().iadd(old, amount);
        self.clif.store(Region::Tables, new, address, 0);
    }

    pub(super) fn count_execution(&mut self) {
        self.count(Counter::Executed, |body| body.clif.word(1));
    }

    /// Counts what a barrier finds. With no `value`, it remembers every tenured target.
    pub(super) fn count_barrier(
        &mut self,
        target: clif::Value,
        value: Option<clif::Value>,
        checks: Checks,
    ) {
        if checks.contains(Checks::HEAP) {
            self.count(Counter::StackHits, |body| {
                let outside = body.is_outside_heap(target);
                body.and_not_null(outside, target)
            });
        }
        self.count(Counter::Work, |body| {
            let context = body.clif.context();
            let heap = body.clif.read(context, context_field!(heap_start));
            let young = context.0;
            let tenured = body.is_between(target, heap, young);
            let Some(value) = value else { return tenured };
            let (is_immediate, null) = (body.is_immediate(value), body.clif.word(0));
            let value = body.clif.ins().select(is_immediate, null, value);
            let is_young = body.clif.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, value, young);
            let marking = body.clif.read(context, context_field!(marking));
            let marking = body.clif.ins().icmp_imm_s(IntCC::NotEqual, marking, 0);
            let hidden = body.and_not_null(marking, value);
            let needed = body.clif.ins().bor(is_young, hidden);
            body.clif.ins().band(tenured, needed)
        });
    }

    fn and_not_null(&mut self, condition: clif::Value, object: clif::Value) -> clif::Value {
        let not_null = self.clif.ins().icmp_imm_s(IntCC::NotEqual, object, 0);
        self.clif.ins().band(condition, not_null)
    }
}
