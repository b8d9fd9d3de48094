//! The out-of-line parts of the write barrier.

use std::sync::atomic::Ordering::Relaxed;

use super::Running;
use crate::heap::{Header, Object, Slot};
use crate::memory::{Span, WORD};

impl Running<'_> {
    /// `Entry::Remember`. A thread that loses the race for the flag can rely on the winner, which
    /// lists the object before its own next safepoint.
    #[inline]
    pub fn remember(&mut self, target: Object) {
        if target.try_remember() {
            self.local().remembered.push(target);
        }
    }

    /// The barrier rule: whether a store of that value into that target must be remembered.
    #[inline]
    pub fn needs_remembering(&self, target: Object, value: Object) -> bool {
        let heap = &self.vm.heap;
        let is_marking = || self.thread.context.marking.load(Relaxed) != 0;
        heap.old().contains(target.address())
            && (heap.young().contains(value.address())
                || (is_marking()
                    && heap.tenured.contains(value.address())
                    && !value.header().has(Header::IMMORTAL)))
    }

    /// `Entry::Barrier`.
    #[inline]
    pub fn barrier(&mut self, target: Object, slot: Slot, value: Option<Object>) {
        if value.is_some_and(|value| self.needs_remembering(target, value)) {
            self.remember_slots(target, Span::sized(slot.address(), WORD));
        }
    }

    /// `Entry::RememberRange`.
    pub fn remember_range(&mut self, target: Object, from: usize, count: usize) {
        if count != 0 && self.vm.heap.old().contains(target.address()) {
            self.remember_slots(target, target.element_range(from, count));
        }
    }

    fn remember_slots(&mut self, target: Object, slots: Span) {
        let heap = &self.vm.heap;
        if heap.classes.layout(target.class()).carded_elements(target).is_some() {
            heap.cards.dirty(slots);
        }
        self.remember(target);
    }
}
