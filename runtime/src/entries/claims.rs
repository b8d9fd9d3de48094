//! Run-time tests of what the passes took for true.

use rustc_hash::FxHashSet;

use crate::Exit;
use crate::abi::Claim;
use crate::abi::header::DEAD_STACK_OBJECT;
use crate::heap::{Object, Slot, Unremembered};
use crate::thread::Running;

const CLAIMS: [(Claim, &str); 10] = [
    (Claim::TargetNotNull, "a target is not null"),
    (Claim::ValueNotNull, "a stored value is not null"),
    (Claim::TargetInHeap, "a target is in the heap"),
    (Claim::IndexInBounds, "an index is in bounds"),
    (Claim::ClassMatches, "an object has the expected class"),
    (Claim::StaysInFrame, "a stack object stays in its frame"),
    (Claim::TargetAlive, "a stack object is not used after its death"),
    (Claim::FitsSlot, "a stack array fits its slot"),
    (Claim::IntegerIsNarrow, "a packed integer is narrow"),
    (Claim::TypeIsSealed, "no later module extends a type"),
];

/// `Entry::BrokenClaim`.
pub fn broken(claim: usize) -> Exit {
    let known = CLAIMS.into_iter().find(|&(known, _)| known as usize == claim);
    let text = known.map_or("something unknown holds", |(_, text)| text);
    Exit::fault(format!("a pass wrongly claimed that {text}"))
}

/// `Entry::CheckStore`. A store that was elided under the promise Fresh or Kept passes, because
/// its target is young or remembered already.
pub fn check_store(
    thread: &Running,
    target: Object,
    slot: Slot,
    value: Option<Object>,
) -> Result<(), Exit> {
    if !is_alive(thread, target) {
        return Err(Exit::fault("a store's target is a stack object that has died"));
    }
    match value.and_then(|value| store_flaw(thread, target, slot, value)) {
        Some(flaw) => {
            Err(Exit::fault(format!("a store to {} {flaw}", thread.vm.heap.describe(target, slot))))
        }
        None => Ok(()),
    }
}

fn store_flaw(thread: &Running, target: Object, slot: Slot, value: Object) -> Option<&'static str> {
    let heap = &thread.vm.heap;
    if thread.needs_remembering(target, value) {
        heap.check_remembered(target, slot).err().map(|missing| match missing {
            Unremembered::Object => "needed a barrier, but the object is not remembered",
            Unremembered::Card => "needed a barrier, but the card is clean",
        })
    } else if heap.span().contains(value.address()) {
        None
    } else if !is_alive(thread, value) {
        Some("stored a stack object that has died")
    } else if heap.span().contains(target.address()) {
        Some("put a stack object in the heap")
    } else {
        dies_first(thread, value, target).then_some("stored a stack object of a younger frame")
    }
}

fn is_alive(thread: &Running, object: Object) -> bool {
    thread.vm.heap.span().contains(object.address())
        || (thread.thread.stack_in_use().contains(object.address())
            && object.header().0 != DEAD_STACK_OBJECT)
}

/// Whether the first stack object belongs to a younger frame than the second. A frame's objects
/// lie below its frame pointer.
fn dies_first(thread: &Running, first: Object, second: Object) -> bool {
    first.address() < second.address()
        && (thread.thread.frames().find(|frame| frame.pointer > first.address()))
            .is_some_and(|frame| frame.pointer <= second.address())
}

/// `Entry::CheckStackSlot`. Only the innermost frame can lead to its own objects, since
/// [`check_store`] keeps them out of older frames.
pub fn check_stack_slot(thread: &Running, address: usize) -> Result<(), Exit> {
    let Some(frame) = thread.thread.frames().next() else { return Ok(()) };
    let mut own = thread.thread.stack_in_use();
    own.end = frame.pointer;
    let mut pending: Vec<Slot> = frame.slots().map(|(slot, _)| slot).collect();
    let mut seen = FxHashSet::default();
    while let Some(slot) = pending.pop() {
        let Some(object) = slot.load_within(own) else { continue };
        if object.address() == address {
            return Err(Exit::fault("a frame slot was reused while its stack object was alive"));
        } else if !is_alive(thread, object) {
            return Err(Exit::fault("a live reference leads to a stack object that has died"));
        } else if seen.insert(object) {
            thread.vm.heap.classes.for_each_slot(object, |slot| pending.push(slot));
        }
    }
    Ok(())
}
