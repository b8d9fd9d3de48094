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
    // SAFETY: the bits come from a slot, and no pause falls in between.
    let copy = |(from, to): (Slot, Slot)| unsafe { to.store_bits(from.load_bits()) };
    if source.contains(target.start) {
        from.rev().zip(to.rev()).for_each(copy);
    } else {
        from.zip(to).for_each(copy);
    }
}

/// Copies from one array and index to another for as long as the target's class accepts the
/// elements, and gives how many that were. An immediate passes, as null does.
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
    // Neighbours are mostly of one class, which is then tested once.
    let mut accepted = None;
    for (index, (from, to)) in pairs.enumerate() {
        // One load serves the test and the store, in case another thread is writing the source.
        let bits = from.load_bits();
        // SAFETY: the bits come from a slot, and no pause falls in between.
        let value = unsafe { Object::or_null(bits as usize) };
        if let Some(class) = value.map(|value| value.class()).filter(|&it| accepted != Some(it)) {
            if !classes.accepts(target.class(), class) {
                return index;
            }
            accepted = Some(class);
        }
        // SAFETY: as above.
        unsafe { to.store_bits(bits) };
    }
    count
}
