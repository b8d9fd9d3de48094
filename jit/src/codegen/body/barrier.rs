//! The write barrier: each check that the passes left, commonest exit first.
//!
//! ```text
//! if target >= context: done                  every barrier, but that of a static
//! if target < heap_start: done                heap
//! if value == null: done                      null_value
//! if value is an immediate: done              every barrier of an `any`
//! if value >= context: remember               generational
//! if marking: remember                        concurrent
//! done
//! remember: dirty the card of an element; unless the header and the card's bundle both say so
//!           already, dirty the bundle and call the runtime
//! ```
//!
//! The thread context lies between tenured and young addresses, so the first test loads nothing. A
//! stack above the heap leaves by that test too, and one below it by the second.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use unbar_runtime::abi::{
    BUNDLE_DIRTY, BUNDLE_SHIFT, CARD_DIRTY, CARD_SHIFT, Claim, Entry, header,
};

use super::Body;
use super::counters::Covered;
use super::memory::{Holder, Slot};
use crate::FastPath;
use crate::codegen::clif::{ContextPointer, Region, context_field};
use crate::codegen::probes::Counter;
use crate::ir::{Checks, Value};

/// What a store has written.
#[derive(Clone, Copy)]
pub struct Stored {
    pub word: clif::Value,
    pub is_any: bool,
}

impl Body<'_, '_> {
    /// Follows the store of a reference into `slot`.
    pub(super) fn barrier(&mut self, slot: Slot, stored: Stored, checks: Checks) {
        if self.lowering.options.without_barriers {
            return;
        }
        let value = stored.word;
        if checks.has_barrier() {
            let work = self.count_barrier(slot.object, Covered::Value(value), checks);
            self.claim_in_heap(slot.object, checks);
            if !checks.contains(Checks::NULL_VALUE) {
                self.claim(Claim::ValueNotNull, |body| body.clif.is_zero(value));
            }
            match self.fast_path(self.lowering.options.barriers) {
                FastPath::Inline => self.inline_barrier(slot, stored, checks),
                FastPath::Call => {
                    work.into_iter().for_each(|work| self.count(Counter::SlowPath, |_| work));
                    self.call_with_store(Entry::Barrier, slot, value);
                }
            }
        }
        if self.checks_claims() {
            self.call_with_store(Entry::CheckStore, slot, value);
        }
    }

    fn call_with_store(&mut self, entry: Entry, slot: Slot, value: clif::Value) {
        let address = self.address(slot);
        self.call_runtime(entry, &[slot.object, address, value]);
    }

    fn inline_barrier(&mut self, slot: Slot, stored: Stored, checks: Checks) {
        let (value, known_old) = (stored.word, slot.holder == Holder::Statics);
        self.if_tenured(slot.object, known_old, checks, |body, context, done| {
            let cold = body.clif.is_cold();
            let remember = body.clif.create_block();
            let is_no_object = match (checks.contains(Checks::NULL_VALUE), stored.is_any) {
                (true, true) => Some(body.is_no_address(value)),
                (true, false) => Some(body.clif.is_zero(value)),
                (false, is_any) => is_any.then(|| body.is_immediate(value)),
            };
            is_no_object.into_iter().for_each(|it| body.clif.leave_if(it, done));
            if checks.contains(Checks::GENERATIONAL) {
                let young = body.is_young(context, value);
                body.clif.leave_if(young, remember);
            }
            if checks.contains(Checks::CONCURRENT) {
                let marking = body.clif.read(context, context_field!(marking));
                body.clif.leave_if(marking, remember);
            }
            body.clif.ins().jump(done, &[]);

            body.clif.enter(remember, cold);
            let bundle = (slot.holder == Holder::Array).then(|| body.dirty_card(context, slot));
            body.add_to_remembered_set(slot.object, bundle, done);
        });
    }

    /// A barrier with no store, which covers later ones.
    pub(super) fn remember(&mut self, object: Value, checks: Checks) {
        self.count_execution();
        if self.lowering.options.without_barriers {
            return;
        }
        let object = self.get(object);
        self.count_barrier(object, Covered::LaterStores, checks);
        self.if_tenured(object, false, checks, |body, _, done| {
            // Null is below the heap, so the `heap` check skips it too.
            if !checks.contains(Checks::HEAP) {
                let null = body.clif.is_zero(object);
                body.clif.leave_if(null, done);
                body.claim_in_heap(object, checks);
            }
            body.add_to_remembered_set(object, None, done);
        });
    }

    /// The barrier for `count` elements of `array`, whatever is stored in them.
    pub(super) fn range_barrier(&mut self, range: [clif::Value; 3], checks: Checks) {
        let [array, _, count] = range;
        if checks.has_barrier() && !self.lowering.options.without_barriers {
            self.count_barrier(array, Covered::Elements(count), checks);
            self.claim_in_heap(array, checks);
            self.if_tenured(array, false, checks, |body, _, done| {
                if checks.contains(Checks::NULL_VALUE) {
                    let empty = body.clif.is_zero(count);
                    body.clif.leave_if(empty, done);
                }
                body.count(Counter::SlowPath, |body| body.clif.word(1));
                body.call_runtime(Entry::RememberRange, &range);
            });
        }
    }

    fn claim_in_heap(&mut self, target: clif::Value, checks: Checks) {
        if !checks.contains(Checks::HEAP) {
            self.claim(Claim::TargetInHeap, |body| body.is_outside_heap(target));
        }
    }

    /// Runs `then` if the target is tenured. It may leave early for the block that it is given.
    fn if_tenured(
        &mut self,
        target: clif::Value,
        known_old: bool,
        checks: Checks,
        then: impl FnOnce(&mut Self, ContextPointer, clif::Block),
    ) {
        let (done, cold) = (self.clif.create_block(), self.clif.is_cold());
        let context = self.clif.context();
        if !known_old {
            let young = self.is_young(context, target);
            self.clif.leave_if(young, done);
        }
        if checks.contains(Checks::HEAP) {
            let heap_start = self.clif.read(context, context_field!(heap_start));
            let on_stack = self.clif.ins().icmp(IntCC::UnsignedLessThan, target, heap_start);
            self.clif.leave_if(on_stack, done);
        }
        then(self, context, done);
        self.clif.fall_into(done, cold);
    }

    fn is_young(&mut self, context: ContextPointer, object: clif::Value) -> clif::Value {
        self.clif.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, object, context.0)
    }

    /// Gives the address of the card's bundle.
    fn dirty_card(&mut self, context: ContextPointer, slot: Slot) -> clif::Value {
        let address = self.address(slot);
        let index = self.clif.ins().ushr_imm_u(address, i64::from(CARD_SHIFT));
        let cards = self.clif.read(context, context_field!(cards));
        let card = self.clif.ins().iadd(cards, index);
        let dirty = self.clif.ins().iconst(types::I8, i64::from(CARD_DIRTY));
        self.clif.store(Region::Tables, dirty, card, 0);
        let index = self.clif.ins().ushr_imm_u(address, i64::from(BUNDLE_SHIFT));
        let bundles = self.clif.read(context, context_field!(bundles));
        self.clif.ins().iadd(bundles, index)
    }

    /// Leaves the cold block open, for the caller to end. A bundle is only read while it is dirty, so
    /// that threads which store into one array do not take its line from each other.
    fn add_to_remembered_set(
        &mut self,
        target: clif::Value,
        bundle: Option<clif::Value>,
        done: clif::Block,
    ) {
        let flags = self.clif.load(types::I8, Region::Headers, target, 0);
        let remembered = match bundle {
            Some(bundle) => {
                let dirty = self.clif.load(types::I8, Region::Tables, bundle, 0);
                self.clif.ins().band(flags, dirty)
            }
            None => self.clif.ins().band_imm_u(flags, i64::from(header::REMEMBERED)),
        };
        let slow = self.clif.create_block();
        self.clif.ins().brif(remembered, done, &[], slow, &[]);
        self.clif.enter(slow, true);
        if let Some(bundle) = bundle {
            let dirty = self.clif.ins().iconst(types::I8, i64::from(BUNDLE_DIRTY));
            self.clif.store(Region::Tables, dirty, bundle, 0);
        }
        self.count(Counter::SlowPath, |body| body.clif.word(1));
        self.call_slow_path(Entry::Remember, &[target]);
    }
}
