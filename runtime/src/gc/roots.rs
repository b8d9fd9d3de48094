//! The references into the heap from outside it. The statics are not among them: they are fields
//! of a tenured object, and go through the barrier.

use crate::heap::{Header, Heap, Object, Slot};
use crate::memory::Span;

/// Whatever holds those references, while nothing runs.
pub trait Roots {
    /// Visits handles, held locks and frame slots, and gives the number of frames. A frame slot
    /// may refer to a stack object.
    fn for_each_direct(&mut self, visit: impl FnMut(Slot, Holder)) -> usize;

    /// Where stack objects can be.
    fn stacks(&self) -> Vec<Span>;
}

/// What holds a root.
#[derive(Clone, Copy)]
pub enum Holder {
    Handle,
    RunningFiber,
    Lock { thread: u64 },
    Frame { thread: u64, return_address: usize, keep_remembered: bool },
}

/// What a walk over the roots came across.
#[derive(Default)]
pub struct RootScan {
    pub frames: usize,
    /// The frame slots that the promise Kept is about.
    pub kept: Vec<Slot>,
}

/// Visits, once each, the slots outside the heap that refer into it. That includes the fields of
/// stack objects, which are found by tracing (the promise Traced).
pub fn for_each_root(heap: &Heap, roots: &mut impl Roots, mut visit: impl FnMut(Slot)) -> RootScan {
    let span = heap.span();
    let mut kept = Vec::new();
    let mut stack_objects: Vec<Object> = Vec::new();
    let mut follow = |slot: Slot, stack_objects: &mut Vec<Object>| match slot.load() {
        Some(object) if span.contains(object.address()) => visit(slot),
        Some(object) if !object.header().has(Header::VISITED) => {
            object.set_flag(Header::VISITED, true);
            stack_objects.push(object);
        }
        _ => {}
    };
    let frames = roots.for_each_direct(|slot, holder| {
        if let Holder::Frame { keep_remembered: true, .. } = holder {
            kept.push(slot);
        }
        follow(slot, &mut stack_objects);
    });
    let mut scanned = 0;
    while let Some(&object) = stack_objects.get(scanned) {
        heap.classes.for_each_slot(object, |slot| follow(slot, &mut stack_objects));
        scanned += 1;
    }
    stack_objects.iter().for_each(|object| object.set_flag(Header::VISITED, false));
    RootScan { frames, kept }
}
