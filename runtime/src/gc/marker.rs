//! Marking of tenured objects, in steps of any size.
//!
//! A grey object has the bit of its first word set, and is on the stack. A black one has the bit of
//! each of its words set, so that free memory is a run of clear bits. References to anything but
//! tenured space are passed over: the immortals are always marked, and young objects are roots.
//!
//! Mutators may store while the marker reads. Either value will do, since the barrier has the next
//! pause scan the object again.

use std::io;
use std::sync::Arc;

use crate::heap::{Bitmap, Classes, Heap, Object, References, Slot};
use crate::memory::{KIB, Span, prefetch};

/// A larger array is marked this much at a time.
const SLICE: usize = 16 * KIB;

/// How many objects are being fetched into the cache while one is scanned.
const PREFETCH_DEPTH: usize = 8;

/// What is left to mark of a large array.
struct Slice {
    rest: Span,
    has_references: bool,
}

pub struct Marker {
    pub marks: Bitmap,
    heap: Arc<Heap>,
    space: Span,
    grey: Vec<Object>,
    slices: Vec<Slice>,
    traced: usize,
}

impl Marker {
    pub fn new(heap: Arc<Heap>) -> io::Result<Self> {
        let (space, grey, slices) = (heap.tenured, Vec::new(), Vec::new());
        Ok(Self { marks: Bitmap::new(space)?, heap, space, grey, slices, traced: 0 })
    }

    /// Drops all work in hand. The bitmap is left as it is.
    pub fn reset(&mut self) {
        (self.grey, self.slices, self.traced) = (Vec::new(), Vec::new(), 0);
    }

    /// The bytes that have been scanned since the last reset.
    pub fn traced(&self) -> usize {
        self.traced
    }

    pub fn is_drained(&self) -> bool {
        self.grey.is_empty() && self.slices.is_empty()
    }

    /// For a tenured or immortal object.
    pub fn is_marked(&self, object: Object) -> bool {
        !self.space.contains(object.address()) || self.marks.get(object.address())
    }

    /// Makes a slot's referent grey if it is tenured and white.
    #[inline(always)]
    pub fn shade(&mut self, slot: Slot) {
        if let Some(object) = slot.load_within(self.space)
            && self.marks.insert(object.address())
        {
            self.grey.push(object);
        }
    }

    /// Starts to fetch what [`Marker::shade`] will read.
    #[inline(always)]
    pub fn prefetch_mark(&self, slot: Slot) {
        if let Some(object) = slot.load_within(self.space) {
            self.marks.prefetch(object.address());
        }
    }

    /// Shades what the statics refer to, and then whatever `shade_roots` does. The statics'
    /// referents end up on top, the first one uppermost.
    pub fn seed<T>(&mut self, shade_roots: impl FnOnce(&mut Self) -> T) -> T {
        let heap = self.heap.clone();
        self.shade_in_order(&heap.classes, heap.statics());
        let from_statics = self.grey.len();
        let result = shade_roots(self);
        self.grey.rotate_left(from_statics);
        result
    }

    fn shade_in_order(&mut self, classes: &Classes, object: Object) {
        let before = self.grey.len();
        classes.for_each_slot(object, |slot| self.shade(slot));
        self.grey[before..].reverse();
    }

    /// Scans exactly `count` whole objects if there are that many: depth first, and lower fields
    /// first. This is the order that `gc mark` promises.
    pub fn scan_in_order(&mut self, count: usize) {
        let heap = self.heap.clone();
        for _ in 0..count {
            if let Some(object) = self.grey.pop() {
                self.blacken(heap.classes.extent(object));
                self.shade_in_order(&heap.classes, object);
            } else if !self.scan_slice() {
                return;
            }
        }
    }

    /// Scans about `budget` bytes, in whatever order is fastest.
    pub fn scan(&mut self, budget: usize) {
        let heap = self.heap.clone();
        let goal = self.traced.saturating_add(budget);
        let mut fetching = [None; PREFETCH_DEPTH];
        let (mut oldest, mut count) = (0, 0);
        while self.traced < goal {
            while count < PREFETCH_DEPTH
                && let Some(object) = self.grey.pop()
            {
                prefetch(object.address());
                fetching[(oldest + count) % PREFETCH_DEPTH] = Some(object);
                count += 1;
            }
            if let Some(object) = fetching[oldest].take() {
                (oldest, count) = ((oldest + 1) % PREFETCH_DEPTH, count - 1);
                self.scan_object(&heap.classes, object);
            } else if !self.scan_slice() {
                break;
            }
        }
        self.grey.extend(fetching.into_iter().flatten());
    }

    #[inline(always)]
    fn scan_object(&mut self, classes: &Classes, object: Object) {
        let layout = classes.layout(object.class());
        let extent = Span::sized(object.address(), layout.size_of(object));
        if extent.len() > SLICE && layout.is_array() {
            let rest = Span::new(object.elements_start(), extent.end);
            self.blacken(Span::new(extent.start, rest.start));
            let has_references = layout.references == References::Elements;
            self.slices.push(Slice { rest, has_references });
        } else {
            self.blacken(extent);
            classes.for_each_slot(
                object,
                #[inline(always)]
                |slot| self.shade(slot),
            );
        }
    }

    /// Says whether there was a slice to scan.
    fn scan_slice(&mut self) -> bool {
        let Some(Slice { mut rest, has_references }) = self.slices.pop() else { return false };
        let part = match rest.take(SLICE) {
            Some(part) => {
                self.slices.push(Slice { rest, has_references });
                part
            }
            None => rest,
        };
        self.blacken(part);
        if has_references {
            // SAFETY: these are elements of a reference array, which stays put during a cycle.
            unsafe { Slot::all_in(part) }.for_each(|slot| self.shade(slot));
        }
        true
    }

    #[inline(always)]
    fn blacken(&mut self, span: Span) {
        self.marks.set(span);
        self.traced += span.len();
    }
}
