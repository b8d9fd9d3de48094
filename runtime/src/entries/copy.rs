//! Bulk copies of references. Each moves as one word, so that a racing thread or the marker never
//! sees half of one, which `memmove` does not promise.

use crate::heap::{Classes, Object, Slot};
use crate::memory::{Span, WORD};

/// # Safety
///
/// Both spans must be elements of reference arrays, and equally long. They may overlap.
pub unsafe fn references(source: Span, target: Span) {
    // SAFETY: as the caller promises.
    let (from, to) = unsafe { (Slot::all_in(source), Slot::all_in(target)) };
    let copy = |(from, to): (Slot, Slot)| to.store(from.load());
    if source.contains(target.start) {
        from.rev().zip(to.rev()).for_each(copy);
    } else {
        from.zip(to).for_each(copy);
    }
}

/// Copies to the target's elements from index `to` on, for as long as its class accepts them, and
/// gives how many that were.
///
/// # Safety
///
/// As for [`references`].
pub unsafe fn checked_references(
    classes: &Classes,
    source: Span,
    target: Object,
    to: usize,
) -> usize {
    let count = source.len() / WORD;
    let elements = target.element_range(to, count);
    if source.contains(elements.start) {
        // SAFETY: as the caller promises. An array accepts its own elements.
        unsafe { references(source, elements) };
        return count;
    }
    // SAFETY: as the caller promises.
    let pairs = unsafe { Slot::all_in(source).zip(Slot::all_in(elements)) };
    for (index, (from, to)) in pairs.enumerate() {
        // One load serves the test and the store, in case another thread is writing the source.
        let value = from.load();
        if value.is_some_and(|value| !classes.accepts(target.class(), value.class())) {
            return index;
        }
        to.store(value);
    }
    count
}
