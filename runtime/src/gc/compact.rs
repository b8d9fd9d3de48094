//! The full collection: marks tenured space, and slides what is alive to its start.
//!
//! Each word of a live object has a mark bit, so an object's new address is the number of bits
//! before it. No header is disturbed, and one pass both updates and moves.

use super::old::Old;
use super::roots::{Roots, for_each_root};
use crate::heap::{Bitmap, Heap, Object, Slot};
use crate::memory::{Span, WORD};

/// The young spaces and the remembered set must be empty, and no cycle under way.
pub fn compact(heap: &Heap, roots: &mut impl Roots, old: &mut Old) {
    old.marker.seed(|marker| for_each_root(heap, roots, |slot| marker.shade(slot)));
    old.marker.scan(usize::MAX);
    let extent = old.space.extent();
    let live = Span::sized(extent.start, old.marker.traced());

    let marks = &old.marker.marks;
    if marks.find(extent, false) < live.end {
        let forwarding = Forwarding::new(marks, extent);
        for_each_root(heap, roots, |slot| forwarding.update(slot));
        heap.classes.for_each_slot(heap.statics(), |slot| forwarding.update(slot));
        let (mut from, mut to) = (marks.find(extent, true), extent.start);
        while from < extent.end {
            // SAFETY: the first mark after an object is the start of the next. It has not been
            // overwritten, since objects only move down.
            let object = unsafe { Object::at(from) };
            let source = heap.classes.extent(object);
            heap.classes.for_each_slot(object, |slot| forwarding.update(slot));
            if from != to {
                // SAFETY: the target holds only what is dead or has moved, and this object.
                unsafe { (from as *const u8).copy_to(to as *mut u8, source.len()) };
            }
            to += source.len();
            from = marks.find(Span::new(source.end, extent.end), true);
        }
    }

    old.marker.reset();
    old.marker.marks.clear(extent);
    let keep = old.pacer.plan(old.space.used(), live.len(), live.len());
    old.space.set_compacted(live);
    old.space.trim(keep);
    // SAFETY: all live objects now lie below this, and there are no holes.
    unsafe { old.space.poison(Span::new(live.end, extent.end)) };
}

struct Forwarding<'a> {
    marks: &'a Bitmap,
    /// From the first dead word on. What lies before it stays where it is.
    moving: Span,
    /// For each block of the bitmap, where its first live word goes.
    block_targets: Vec<usize>,
}

impl<'a> Forwarding<'a> {
    fn new(marks: &'a Bitmap, extent: Span) -> Self {
        let mut next = extent.start;
        let blocks = &marks.blocks()[..extent.len().div_ceil(Bitmap::BLOCK)];
        let targets = blocks.iter().map(|block| {
            let target = next;
            next += block.count_ones() as usize * WORD;
            target
        });
        let moving = Span::new(marks.find(extent, false), extent.end);
        Self { marks, moving, block_targets: targets.collect() }
    }

    #[inline]
    fn update(&self, slot: Slot) {
        if let Some(object) = slot.load_within(self.moving) {
            let (block, bit) = self.marks.position(object.address());
            let live_before = (self.marks.blocks()[block] & ((1 << bit) - 1)).count_ones();
            let target = self.block_targets[block] + live_before as usize * WORD;
            // SAFETY: the object will be there before anything follows the slot.
            slot.store(Some(unsafe { Object::at(target) }));
        }
    }
}
