//! One thread's share of [marking](super::marker): its grey objects, and the loop that scans them.

#![allow(unsafe_code)]

use crate::crew::Splitter;
use crate::heap::{Bitmap, Classes, Heap, Object, References, Slot};
use crate::memory::{KIB, Span, prefetch};
use crate::sync::Access;

/// A larger array is marked this much at a time.
const SLICE: usize = 16 * KIB;

/// How many objects are being fetched into the cache while one is scanned.
const PREFETCH_DEPTH: usize = 8;

/// What is left to mark of a large array.
struct Slice {
    rest: Span,
    has_references: bool,
}

#[derive(Default)]
pub struct Grey {
    pub objects: Vec<Object>,
    slices: Vec<Slice>,
    /// The bytes that have been scanned.
    pub traced: usize,
}

impl Grey {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.slices.is_empty()
    }

    pub fn merge(&mut self, mut other: Self) {
        self.objects.append(&mut other.objects);
        self.slices.append(&mut other.slices);
        self.traced += other.traced;
    }

    /// Takes half of the oldest array that can be halved, or else of the objects.
    pub fn split(&mut self, splitter: &mut Splitter<Object>) -> Option<Self> {
        let halve = |Slice { rest, has_references }: &mut Slice| {
            Some(Slice { rest: rest.take_upper_half(SLICE)?, has_references: *has_references })
        };
        match self.slices.iter_mut().find_map(halve) {
            Some(half) => Some(Self { slices: vec![half], ..Self::default() }),
            None => Some(Self { objects: splitter.split(&mut self.objects)?, ..Self::default() }),
        }
    }
}

pub struct Tracer<'a> {
    pub grey: Grey,
    pub access: Access,
    pub marks: &'a Bitmap,
    classes: &'a Classes,
    space: Span,
}

impl<'a> Tracer<'a> {
    pub fn new(heap: &'a Heap, marks: &'a Bitmap, grey: Grey) -> Self {
        Self { grey, access: Access::Alone, marks, classes: &heap.classes, space: heap.tenured }
    }

    /// Makes a slot's referent grey if it is tenured and white.
    #[inline(always)]
    pub fn shade(&mut self, slot: Slot) {
        if let Some(object) = slot.load_within(self.space)
            && self.marks.insert(object.address(), self.access)
        {
            self.grey.objects.push(object);
        }
    }

    /// Starts to fetch what [`Tracer::shade`] will read.
    #[inline(always)]
    pub fn prefetch_mark(&self, slot: Slot) {
        if let Some(object) = slot.load_within(self.space) {
            self.marks.prefetch(object.address());
        }
    }

    pub fn shade_in_order(&mut self, object: Object) {
        let before = self.grey.objects.len();
        self.classes.for_each_slot(object, |slot| self.shade(slot));
        self.grey.objects[before..].reverse();
    }

    /// Scans exactly `count` whole objects if there are that many: depth first, and lower fields
    /// first. This is the order that `gc mark` promises.
    pub fn scan_in_order(&mut self, count: usize) {
        for _ in 0..count {
            if let Some(object) = self.grey.objects.pop() {
                self.blacken(self.classes.extent(object));
                self.shade_in_order(object);
            } else if !self.scan_slice() {
                return;
            }
        }
    }

    /// Scans about `budget` bytes, in whatever order is fastest.
    pub fn scan(&mut self, budget: usize) {
        let goal = self.grey.traced.saturating_add(budget);
        let mut fetching = [None; PREFETCH_DEPTH];
        let (mut oldest, mut count) = (0, 0);
        while self.grey.traced < goal {
            while count < PREFETCH_DEPTH
                && let Some(object) = self.grey.objects.pop()
            {
                prefetch(object.address());
                fetching[(oldest + count) % PREFETCH_DEPTH] = Some(object);
                count += 1;
            }
            if let Some(object) = fetching[oldest].take() {
                (oldest, count) = ((oldest + 1) % PREFETCH_DEPTH, count - 1);
                self.scan_object(object);
            } else if !self.scan_slice() {
                break;
            }
        }
        self.grey.objects.extend(fetching.into_iter().flatten());
    }

    #[inline(always)]
    fn scan_object(&mut self, object: Object) {
        let classes = self.classes;
        let layout = classes.layout(object.class());
        let extent = Span::sized(object.address(), layout.size_of(object));
        if extent.len() > SLICE && layout.is_array() {
            let rest = Span::new(object.elements_start(), extent.end);
            self.blacken(Span::new(extent.start, rest.start));
            let has_references = layout.references == References::Elements;
            self.grey.slices.push(Slice { rest, has_references });
        } else {
            self.blacken(extent);
            classes.for_each_slot_of(
                object,
                layout.mask,
                #[inline(always)]
                |slot| self.shade(slot),
            );
        }
    }

    /// Says whether there was a slice to scan.
    fn scan_slice(&mut self) -> bool {
        let Some(Slice { mut rest, has_references }) = self.grey.slices.pop() else { return false };
        let part = rest.take_to_multiple(SLICE);
        if !rest.is_empty() {
            self.grey.slices.push(Slice { rest, has_references });
        }
        self.blacken(part);
        if has_references {
            // SAFETY: these are elements of a reference array, which stays put during a cycle.
            unsafe { Slot::all_in(part) }.for_each(|slot| self.shade(slot));
        }
        true
    }

    #[inline(always)]
    pub fn blacken(&mut self, span: Span) {
        self.marks.set(span, self.access);
        self.grey.traced += span.len();
    }
}
