//! Bulk copies of references. Each moves as one word, so that a racing thread or the marker never
//! sees half of one, which `memmove` does not promise.

use crate::heap::{Classes, Object, Slot};
use crate::memory::Span;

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

/// Copies from one array and index to another for as long as the target's class accepts the
/// elements, and gives how many that were.
///
/// # Safety
///
/// As for [`references`].
pub unsafe fn checked_references(
    classes: &Classes,
    (source, from): (Object, usize),
    (target, to): (Object, usize),
    count: usize,
) -> usize {
    let (read, written) = (source.element_range(from, count), target.element_range(to, count));
    // Nothing can be refused then. This also takes in every copy that overlaps.
    if source.class() == target.class() {
        // SAFETY: as the caller promises.
        unsafe { references(read, written) };
        return count;
    }
    // SAFETY: as the caller promises.
    let pairs = unsafe { Slot::all_in(read).zip(Slot::all_in(written)) };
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
