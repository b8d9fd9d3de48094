//! Allocation in tenured space: from holes first, and then beyond the frontier.
//!
//! Nothing walks this space object by object, so free memory needs no filler.

use std::sync::Arc;

use super::holes::Holes;
use super::pages::Pages;
use super::{Heap, promotion_slack};
use crate::memory::{KIB, Span, page_size};

/// How much promotion takes at a time to bump through.
const BUFFER: usize = 16 * KIB;

pub struct Tenured {
    heap: Arc<Heap>,
    /// Everything from here up is free.
    frontier: usize,
    holes: Holes,
    pages: Pages,
    used: usize,
    released: usize,
}

impl Tenured {
    pub fn new(heap: Arc<Heap>) -> Self {
        let start = heap.tenured.start;
        let (holes, pages) = (Holes::new(), Pages::new(start));
        Self { heap, frontier: start, holes, pages, used: 0, released: 0 }
    }

    /// All objects lie in here.
    pub fn extent(&self) -> Span {
        Span::new(self.heap.tenured.start, self.frontier)
    }

    /// What the last marking found alive, and all that has been allocated since.
    pub fn used(&self) -> usize {
        self.used
    }

    pub fn committed(&self) -> usize {
        self.pages.committed_bytes()
    }

    pub fn released(&self) -> usize {
        self.released
    }

    pub fn bytes_in_holes(&self) -> usize {
        self.holes.bytes()
    }

    /// What the heap's limit leaves for the young spaces once an object of `size` bytes, if not 0,
    /// has been put beyond the frontier.
    pub fn room_beside(&self, size: usize) -> usize {
        if self.frontier + size > self.heap.tenured.end - promotion_slack(&self.heap.settings) {
            return 0;
        }
        self.heap.limit().saturating_sub(self.committed() + size.next_multiple_of(page_size()))
    }

    /// Memory for promoted objects, at least `size` bytes of it. This ignores the heap's limit,
    /// which the pause checks afterwards.
    pub fn take_buffer(&mut self, size: usize) -> Span {
        self.take(size, size.max(BUFFER))
    }

    /// Memory for one promoted object, likewise.
    pub fn take_exactly(&mut self, size: usize) -> Span {
        self.take(size, size)
    }

    /// Takes back the unused end of a buffer.
    ///
    /// # Safety
    ///
    /// The span must come from this space, and hold no object.
    pub unsafe fn give_back(&mut self, rest: Span) {
        self.used -= rest.len();
        // SAFETY: as the caller promises.
        unsafe { self.add_hole(rest) };
    }

    fn take(&mut self, needed: usize, wanted: usize) -> Span {
        let span = self.find(needed, wanted);
        self.occupy(span);
        span
    }

    fn occupy(&mut self, span: Span) {
        self.pages.set(span, true);
        self.used += span.len();
    }

    fn find(&mut self, needed: usize, wanted: usize) -> Span {
        match self.holes.take(needed) {
            Some(hole) => self.split(hole, wanted),
            None => self.advance_frontier(wanted),
        }
    }

    fn split(&mut self, mut hole: Span, wanted: usize) -> Span {
        let Some(front) = hole.take(wanted) else { return hole };
        // SAFETY: this is the rest of a hole.
        unsafe { self.add_hole(hole) };
        front
    }

    fn advance_frontier(&mut self, size: usize) -> Span {
        let span = Span::sized(self.frontier, size);
        assert!(span.end <= self.heap.tenured.end, "tenured space has run out of addresses");
        self.frontier = span.end;
        span
    }

    /// Zeroed memory for an object that is born tenured, if the heap's limit allows it beside
    /// young spaces of `young` bytes.
    pub fn allocate(&mut self, size: usize, young: usize) -> Option<Span> {
        let span = match self.holes.take(size) {
            Some(hole) => {
                let parts = self.pages.committed_parts(Span::sized(hole.start, size));
                let to_commit = size - parts.map(Span::len).sum::<usize>();
                if to_commit > self.room_beside(0).saturating_sub(young) {
                    // SAFETY: it was a hole a moment ago.
                    unsafe { self.add_hole(hole) };
                    return None;
                }
                self.split(hole, size)
            }
            None if self.room_beside(size) >= young.max(1) => self.advance_frontier(size),
            None => return None,
        };
        // SAFETY: the span was free, and is not yet anybody's.
        self.pages.committed_parts(span).for_each(|part| unsafe { part.zero() });
        self.occupy(span);
        Some(span)
    }

    /// Makes free memory available again.
    ///
    /// # Safety
    ///
    /// The span must lie below the frontier, hold no live object, and be in no other hole.
    pub unsafe fn add_hole(&mut self, hole: Span) {
        if hole.end == self.frontier {
            self.frontier = hole.start;
        } else if hole.len() >= Holes::MIN {
            self.pages.set(Span::sized(hole.start, Holes::MIN), true);
            // SAFETY: as the caller promises.
            unsafe { self.holes.add(hole) };
        }
    }

    /// Forgets all holes, for a sweep to find again or a compaction to close.
    pub fn start_over(&mut self, live: usize) {
        self.holes = Holes::new();
        self.used = live;
    }

    /// After a compaction, which left the live objects in one piece at the start of the space.
    pub fn set_compacted(&mut self, live: Span) {
        self.start_over(live.len());
        self.frontier = live.end;
        self.pages.set(live, true);
    }

    /// Poisons dead memory, if the heap is being verified.
    ///
    /// # Safety
    ///
    /// The span must hold no live object and no listed hole.
    pub unsafe fn poison(&self, dead: Span) {
        if self.heap.settings.verify {
            // SAFETY: as the caller promises.
            self.pages.committed_parts(dead).for_each(|part| unsafe { part.poison() });
        }
    }

    /// Gives the whole pages in dead memory back to the operating system.
    ///
    /// # Safety
    ///
    /// As for [`Tenured::poison`].
    pub unsafe fn release(&mut self, dead: Span) {
        let parts: Vec<_> = self.pages.committed_parts(dead.aligned_within(page_size())).collect();
        for pages in parts {
            // SAFETY: as the caller promises.
            unsafe { self.heap.memory.release(pages) };
            self.pages.set(pages, false);
            self.released += pages.len();
        }
    }

    /// Releases what lies more than `keep` bytes beyond the frontier.
    pub fn trim(&mut self, keep: usize) {
        let end = self.heap.tenured.end;
        // SAFETY: nothing lies beyond the frontier.
        unsafe { self.release(Span::new(end.min(self.frontier + keep), end)) };
    }
}
