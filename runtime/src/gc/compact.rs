//! The full collection: marks tenured space, and slides what is alive to its start.
//!
//! Each word of a live object has a mark bit, so an object's new address is the number of bits
//! before it, and no header is disturbed. Marking and the updating of references wait for memory at
//! random, and are shared by a crew. Moving is then a copy of each run of bits.

#![allow(unsafe_code)]

use super::old::Old;
use super::roots::{Roots, for_each_root};
use crate::crew::Worker;
use crate::heap::{Bitmap, Classes, Heap, Object, Slot};
use crate::memory::{Span, WORD};
use crate::sync::Access;

/// The young spaces and the remembered set must be empty, and no cycle under way.
pub fn compact(heap: &Heap, roots: &mut impl Roots, old: &mut Old) {
    old.host_data.lock().start_cycle();
    old.marker.seed(|marker| {
        marker.trace(|tracer| for_each_root(heap, roots, |slot| tracer.shade(slot)))
    });
    let (crew, mut samples) = (old.crew.clone(), Vec::new());
    let is_complete = old.complete_marks(|it| samples.extend(it.scan_with(&crew, usize::MAX)));
    assert!(is_complete, "marking with no budget leaves nothing grey");
    // Nothing is young and no cycle is marking, so these stores need no barrier.
    old.weaks.enqueue_cleared(|_, _, _| {});
    let extent = old.space.extent();
    let live = Span::sized(extent.start, old.marker.traced());

    let marks = &old.marker.marks;
    if marks.find(extent, false) < live.end {
        let forwarding = Forwarding::new(marks, extent);
        for_each_root(heap, roots, |slot| forwarding.update(slot));
        heap.classes.for_each_slot(heap.statics(), |slot| forwarding.update(slot));
        for object in &mut old.marker.immortals {
            *object = Slot::visit_object(*object, |slot| forwarding.update(slot));
        }
        old.weaks.forward(|slot| forwarding.update(slot));
        old.host_data.lock().forward(|slot| forwarding.update(slot));
        // The marks do not show where an object starts within a run, so the samples divide the work.
        let mut starts: Vec<_> = samples.into_iter().map(Object::address).collect();
        starts.sort_unstable();
        let updater = |range| Updater { classes: &heap.classes, forwarding: &forwarding, range };
        old.crew.run(&mut updater(ObjectRange { rest: extent, starts: &starts }), || {
            updater(ObjectRange::default())
        });
        slide(marks, forwarding.moving);
    }

    old.marker.reset();
    old.marker.marks.clear(extent, Access::Alone);
    let keep = old.pacer.plan(old.space.used(), live.len(), live.len());
    old.space.set_compacted(live);
    old.space.trim(keep);
    // SAFETY: all live objects now lie below this, and there are no holes.
    unsafe { old.space.poison(Span::new(live.end, extent.end)) };
}

/// Closes the gaps in `moving`, which starts with one.
fn slide(marks: &Bitmap, moving: Span) {
    let (mut to, mut rest) = (moving.start, moving);
    while !rest.is_empty() {
        rest.start = marks.find(rest, true);
        let run = Span::new(rest.start, marks.find(rest, false));
        // SAFETY: the target holds only what is dead or has moved, and this run.
        unsafe { (run.start as *const u8).copy_to(to as *mut u8, run.len()) };
        to += run.len();
        rest.start = run.end;
    }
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
        let targets = (0..extent.len().div_ceil(Bitmap::BLOCK)).map(|block| {
            let target = next;
            next += marks.block(block).count_ones() as usize * WORD;
            target
        });
        let moving = Span::new(marks.find(extent, false), extent.end);
        Self { marks, moving, block_targets: targets.collect() }
    }

    #[inline]
    fn update(&self, slot: Slot) {
        if let Some(object) = slot.load_within(self.moving) {
            let (block, bit) = self.marks.position(object.address());
            let live_before = (self.marks.block(block) & ((1 << bit) - 1)).count_ones();
            let target = self.block_targets[block] + live_before as usize * WORD;
            // SAFETY: the object will be there before anything follows the slot.
            slot.store(Some(unsafe { Object::at(target) }));
        }
    }
}

/// Memory that cuts through no live object.
#[derive(Default)]
struct ObjectRange<'a> {
    rest: Span,
    /// Where some of its objects start, in order.
    starts: &'a [usize],
}

/// Points the slots of one range at where their referents will be.
struct Updater<'a> {
    classes: &'a Classes,
    forwarding: &'a Forwarding<'a>,
    range: ObjectRange<'a>,
}

impl<'a> Worker for Updater<'a> {
    type Batch = ObjectRange<'a>;

    fn work(&mut self, objects: usize, _: Access) -> bool {
        let rest = &mut self.range.rest;
        for _ in 0..objects {
            rest.start = self.forwarding.marks.find(*rest, true);
            if rest.is_empty() {
                return false;
            }
            // SAFETY: the first mark after an object is the start of the next.
            let object = unsafe { Object::at(rest.start) };
            self.classes.for_each_slot(object, |slot| self.forwarding.update(slot));
            rest.start = self.classes.extent(object).end;
        }
        true
    }

    fn split(&mut self) -> Option<ObjectRange<'a>> {
        let ObjectRange { rest, starts } = &mut self.range;
        let ahead = &starts[starts.partition_point(|&start| start <= rest.start)..];
        let (kept, given) = ahead.split_at(ahead.len() / 2);
        let upper = Span::new(*given.first()?, rest.end);
        (rest.end, *starts) = (upper.start, kept);
        Some(ObjectRange { rest: upper, starts: given })
    }

    fn adopt(&mut self, batch: ObjectRange<'a>) {
        self.range = batch;
    }
}
