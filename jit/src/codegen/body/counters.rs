//! The counters behind executed counts. A normal run has none of this code.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use unbar_runtime::abi::WORD;

use super::Body;
use crate::codegen::clif::{Extension, Region, context_field};
use crate::codegen::probes::Counter;
use crate::ir::Checks;

/// What a barrier is for.
#[derive(Clone, Copy)]
pub enum Covered {
    Value(clif::Value),
    /// The barrier covers this many elements, whatever they hold.
    Elements(clif::Value),
    LaterStores,
}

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

    /// Counts what a barrier finds, and gives whether it has work.
    pub(super) fn count_barrier(
        &mut self,
        target: clif::Value,
        covered: Covered,
        checks: Checks,
    ) -> Option<clif::Value> {
        if !self.lowering.options.count {
            return None;
        }
        if checks.contains(Checks::HEAP) {
            self.count(Counter::StackHits, |body| {
                let outside = body.is_outside_heap(target);
                body.and_not_null(outside, target)
            });
        }
        let context = self.clif.context();
        let (heap, young) = (self.clif.read(context, context_field!(heap_start)), context.0);
        let tenured = self.is_between(target, heap, young);
        let (has_value, work) = match covered {
            Covered::LaterStores => (tenured, tenured),
            Covered::Elements(_) if !checks.contains(Checks::NULL_VALUE) => (tenured, tenured),
            Covered::Elements(count) => [self.and_not_null(tenured, count); 2].into(),
            Covered::Value(value) => {
                let (is_immediate, null) = (self.is_immediate(value), self.clif.word(0));
                let value = self.clif.ins().select(is_immediate, null, value);
                let has_value = self.and_not_null(tenured, value);
                let is_young =
                    self.clif.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, value, young);
                let marking = self.clif.read(context, context_field!(marking));
                let marking = self.clif.ins().icmp_imm_s(IntCC::NotEqual, marking, 0);
                let needed = self.clif.ins().bor(is_young, marking);
                (has_value, self.clif.ins().band(has_value, needed))
            }
        };
        self.count(Counter::TenuredTarget, |_| tenured);
        self.count(Counter::HasValue, |_| has_value);
        self.count(Counter::Work, |_| work);
        Some(work)
    }

    fn and_not_null(&mut self, condition: clif::Value, object: clif::Value) -> clif::Value {
        let not_null = self.clif.ins().icmp_imm_s(IntCC::NotEqual, object, 0);
        self.clif.ins().band(condition, not_null)
    }
}
