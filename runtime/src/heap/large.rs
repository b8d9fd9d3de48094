//! The young space for objects that are too large to copy.
//!
//! Its addresses are young, so the barrier records who refers to them, and a minor collection frees
//! a dead one without reading it. A survivor stays where it is until it is promoted, and then its
//! pages move.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::pages::{Pages, Unzeroed};
use super::{Header, Heap, Object};
use crate::memory::{MIB, Span};

/// Beside two objects of the size that is asked for, this much may be allocated between two
/// collections. It is little enough that the memory stays in the last-level cache.
const BUDGET: usize = 8 * MIB;

/// Finding room takes a walk of the objects, and beside a tiny eden they can be small and many.
const MAX_OBJECTS: usize = 256;

/// Free memory is kept until eden has handed out this many times as much, with no large object.
const LINGER: usize = 16;

pub struct LargeSpace {
    heap: Arc<Heap>,
    /// They are in order of address.
    objects: Vec<Span>,
    pages: Pages,
    /// The bytes that the last collection left, and those that have been allocated since.
    survived: usize,
    allocated: usize,
    /// What eden has handed out since the last large object.
    idle: usize,
}

impl LargeSpace {
    pub fn new(heap: Arc<Heap>) -> Self {
        let pages = Pages::new(heap.clone(), heap.large);
        Self { heap, objects: Vec::new(), pages, survived: 0, allocated: 0, idle: 0 }
    }

    pub fn objects(&self) -> &[Span] {
        &self.objects
    }

    pub fn used(&self) -> usize {
        self.survived + self.allocated
    }

    pub fn committed(&self) -> usize {
        self.pages.committed_bytes()
    }

    /// Whether a collection is due before an object of that size is allocated.
    pub fn is_full_for(&self, size: usize) -> bool {
        let budget = (2 * size + BUDGET).max(self.heap.eden.size()).max(2 * self.survived);
        self.allocated + size > budget
    }

    /// Takes the lowest free addresses, unless the space is full, or that would commit more than
    /// `room` bytes.
    pub fn allocate(&mut self, size: usize, room: usize) -> Option<Unzeroed> {
        if self.objects.len() == MAX_OBJECTS {
            return None;
        }
        let (index, gap) = self.gaps().enumerate().find(|(_, gap)| gap.len() >= size)?;
        let span = Span::sized(gap.start, size);
        (self.pages.missing_bytes(span) <= room).then(|| {
            self.objects.insert(index, span);
            self.allocated += size;
            self.pages.claim(span)
        })
    }

    /// The free memory before each object, and after the last.
    fn gaps(&self) -> impl Iterator<Item = Span> {
        let starts =
            [self.heap.large.start].into_iter().chain(self.objects.iter().map(|it| it.end));
        let ends = self.objects.iter().map(|it| it.start).chain([self.heap.large.end]);
        starts.zip(ends).map(|(start, end)| Span::new(start, end))
    }

    /// Ends a minor collection, which has flagged the objects that stay, and found `eden_used`.
    pub fn sweep(&mut self, eden_used: usize) {
        if self.committed() == 0 {
            return;
        }
        let reached = self.objects.last().map_or(self.heap.large.start, |last| last.end);
        self.objects.retain(|&span| {
            // SAFETY: an object starts there. If it is not flagged, nothing refers to it any more.
            unsafe {
                let object = Object::at(span.start);
                let header = object.header();
                if header.has(Header::VISITED) {
                    object.set_flag(Header::VISITED, false);
                    return true;
                } else if header.has(Header::FORWARDED) {
                    self.pages.release(span);
                }
                self.pages.poison(span);
                false
            }
        });
        self.survived = self.objects.iter().map(|span| span.len()).sum();
        if std::mem::take(&mut self.allocated) == 0 {
            self.idle += eden_used;
        } else {
            self.idle = 0;
            // Sizes vary, so the next objects may reach further than these did.
            let kept = reached + (reached - self.heap.large.start);
            // SAFETY: no object lies there.
            unsafe { self.pages.release(Span::new(kept, usize::MAX).within(self.heap.large)) };
        }
        if self.idle / LINGER >= self.committed() {
            self.trim();
        }
    }

    /// Releases all free memory.
    pub fn trim(&mut self) {
        for gap in self.gaps().collect::<Vec<_>>() {
            // SAFETY: no object lies in a gap.
            unsafe { self.pages.release(gap) };
        }
    }
}
