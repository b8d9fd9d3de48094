//! Allocation in tenured space: from holes first, and then beyond the frontier.
//!
//! Nothing walks this space object by object, so free memory needs no filler.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::holes::{Holes, LocalHoles};
use super::pages::{Pages, Unzeroed};
use super::{Heap, promotion_slack};
use crate::memory::{KIB, MIB, Span, page_size};

/// How much is faulted in at a time.
const PREFAULT_STEP: usize = 2 * MIB;

pub struct Tenured {
    heap: Arc<Heap>,
    /// Everything from here up is free.
    frontier: usize,
    holes: Holes,
    pages: Pages,
    /// What will soon be written, and is yet to be faulted in.
    expected: Span,
    used: usize,
    released: usize,
}

/// What the young spaces need of the heap's limit, and of tenured space's addresses.
#[derive(Clone, Copy)]
pub struct YoungNeeds {
    pub memory: usize,
    /// The large objects, which promotion must be able to place.
    pub large: usize,
}

impl Tenured {
    /// How much promotion takes at a time to bump through.
    pub const BUFFER: usize = 32 * KIB;

    pub fn new(heap: Arc<Heap>) -> Self {
        let (frontier, expected) = (heap.tenured.start, Span::default());
        let (holes, pages) = (Holes::new(), Pages::new(heap.clone(), heap.tenured));
        Self { heap, frontier, holes, pages, expected, used: 0, released: 0 }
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

    /// What the heap's limit leaves beside the young spaces' needs, once an object of `size` bytes,
    /// if not 0, has been put beyond the frontier.
    pub fn room_beside(&self, size: usize, young: YoungNeeds) -> Option<usize> {
        // Placing a large object can waste nearly its size.
        let slack = promotion_slack(&self.heap.settings) + 2 * young.large;
        let memory = self.committed() + self.pages.round_up(size) + young.memory;
        let has_addresses = self.frontier + size + slack <= self.heap.tenured.end;
        self.heap.limit().checked_sub(memory).filter(|_| has_addresses)
    }

    /// Memory for promoted objects, at least `size` bytes of it, for a thread that has none so large.
    /// Promotion ignores the heap's limit, which the pause checks afterwards, and reports what it
    /// has used through [`Tenured::end_promotion`].
    pub fn take_buffer(&mut self, local: &mut LocalHoles, size: usize) -> Span {
        self.holes.lend(local, size);
        local.take(size).unwrap_or_else(|| self.take(size, size.max(Self::BUFFER)))
    }

    /// Memory for one promoted object. If its pages can move, it is placed so that they do.
    pub fn take_for(&mut self, object: Span) -> Span {
        if self.heap.movable_blocks(object).is_empty() {
            return self.take(object.len(), object.len());
        }
        let block = self.heap.block_size;
        let room = self.find(object.len() + block, object.len() + block);
        let offset = object.start.wrapping_sub(room.start) % block;
        let place = Span::sized(room.start + offset, object.len());
        self.pages.commit(place);
        // SAFETY: both ends were free a moment ago.
        unsafe {
            self.add_hole(Span::new(place.end, room.end));
            self.add_hole(Span::new(room.start, place.start));
        }
        place
    }

    /// Takes back a collecting thread's holes, and counts what it promoted.
    pub fn end_promotion(&mut self, local: &mut LocalHoles, promoted: usize) {
        self.holes.take_back(local);
        self.used += promoted;
    }

    fn take(&mut self, needed: usize, wanted: usize) -> Span {
        let span = self.find(needed, wanted);
        self.pages.commit(span);
        span
    }

    fn find(&mut self, needed: usize, wanted: usize) -> Span {
        match self.holes.take_large(needed) {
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

    /// Memory for what is born tenured, if the heap's limit allows it. With `reuse_only`, the space
    /// does not grow for it.
    pub fn allocate(
        &mut self,
        size: usize,
        young: YoungNeeds,
        reuse_only: bool,
    ) -> Option<Unzeroed> {
        let span = match self.holes.take_large(size) {
            Some(hole) => {
                let to_commit = self.pages.missing_bytes(Span::sized(hole.start, size));
                if to_commit > self.room_beside(0, young).unwrap_or(0) {
                    // SAFETY: it was a hole a moment ago.
                    unsafe { self.add_hole(hole) };
                    return None;
                }
                self.split(hole, size)
            }
            None if reuse_only => return None,
            None => self.room_beside(size, young).map(|_| self.advance_frontier(size))?,
        };
        self.used += size;
        Some(self.pages.claim(span))
    }

    /// Takes back what was not needed of [`Tenured::allocate`].
    ///
    /// # Safety
    ///
    /// As for [`Tenured::add_hole`].
    pub unsafe fn give_back(&mut self, rest: Span) {
        self.used -= rest.len();
        // SAFETY: as the caller promises.
        unsafe { self.add_hole(rest) };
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
            // A thread uses a small hole without telling this space, so it is committed now.
            self.pages.commit(Span::sized(hole.start, hole.len().min(Holes::MAX_SMALL)));
            // SAFETY: as the caller promises.
            unsafe { self.holes.add(hole) };
        }
    }

    /// Forgets all holes, for a sweep to find again or a compaction to close.
    pub fn start_over(&mut self, live: usize) {
        self.holes = Holes::new();
        self.used = live;
    }

    /// Records that a compaction has left the live objects in one piece at the start of the space.
    pub fn set_compacted(&mut self, live: Span) {
        self.start_over(live.len());
        self.frontier = live.end;
        self.pages.commit(live);
    }

    /// Says that the space is about to be written from `start` on, and to need `bytes` more.
    pub fn plan_prefault(&mut self, start: usize, bytes: usize) {
        let end = self.frontier + bytes.saturating_sub(self.holes.bytes());
        let is_worthwhile = end - start >= PREFAULT_STEP;
        self.expected = Span::new(start, if is_worthwhile { end } else { start });
    }

    pub fn wants_prefault(&self) -> bool {
        !self.expected.is_empty()
    }

    /// Gives the task of faulting in some of what is expected, so that the program and its pauses need
    /// not. It can take milliseconds, and may run beside anything.
    pub fn prefault(&mut self) -> impl FnOnce() + use<> {
        let end = (self.expected.start + 1).next_multiple_of(PREFAULT_STEP);
        let step = Span::new(self.expected.start, end).within(self.heap.tenured);
        self.expected.start = end;
        self.pages.commit(step);
        let heap = self.heap.clone();
        move || heap.memory.populate(step.aligned_within(page_size()))
    }

    /// Poisons dead memory, if the heap is being verified.
    ///
    /// # Safety
    ///
    /// The span must hold no live object and no listed hole.
    pub unsafe fn poison(&self, dead: Span) {
        // SAFETY: as the caller promises.
        unsafe { self.pages.poison(dead) };
    }

    /// Gives the whole pages in dead memory back to the operating system.
    ///
    /// # Safety
    ///
    /// As for [`Tenured::poison`].
    pub unsafe fn release(&mut self, dead: Span) {
        // SAFETY: as the caller promises.
        self.released += unsafe { self.pages.release(dead) };
    }

    /// Releases what lies more than `keep` bytes beyond the frontier.
    pub fn trim(&mut self, keep: usize) {
        let beyond = Span::new(self.frontier + keep, usize::MAX).within(self.heap.tenured);
        self.expected = Span::default();
        // SAFETY: nothing lies beyond the frontier.
        unsafe { self.release(beyond) };
    }
}
