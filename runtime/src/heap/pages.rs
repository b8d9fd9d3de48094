//! Which pages of a space are committed. The others read as zero.
//!
//! The kernel fills in the gaps of a huge page that is partly there, which would undo a release. So
//! a block that is partly released is limited to small pages until it is full or empty again.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use super::Heap;
use crate::memory::{Span, page_size};

pub struct Pages {
    heap: Arc<Heap>,
    space: Span,
    shift: u32,
    /// Pages beyond its end have never been used.
    committed: Vec<bool>,
    count: usize,
    /// The blocks that are limited to small pages, from the one that the space starts in.
    small_paged: FixedBitSet,
}

impl Pages {
    pub fn new(heap: Arc<Heap>, space: Span) -> Self {
        let (shift, small_paged) = (page_size().ilog2(), FixedBitSet::new());
        Self { heap, space, shift, committed: Vec::new(), count: 0, small_paged }
    }

    pub fn committed_bytes(&self) -> usize {
        self.count << self.shift
    }

    pub fn round_up(&self, size: usize) -> usize {
        size.next_multiple_of(1 << self.shift)
    }

    /// How much of the span is not committed.
    pub fn missing_bytes(&self, span: Span) -> usize {
        span.len() - self.committed_parts(span).map(Span::len).sum::<usize>()
    }

    fn touched_by(&self, span: Span) -> Range<usize> {
        let index = |address: usize| (address - self.space.start) >> self.shift;
        if span.is_empty() { 0..0 } else { index(span.start)..index(span.end - 1) + 1 }
    }

    /// Records that every page that the span touches is about to be written.
    #[inline]
    pub fn commit(&mut self, span: Span) {
        if self.committed.get(self.touched_by(span)).is_none_or(|pages| pages.contains(&false)) {
            self.set(span, true);
            self.advise(span, false);
        }
    }

    fn set(&mut self, span: Span, committed: bool) {
        let pages = self.touched_by(span);
        if pages.end > self.committed.len() {
            self.committed.resize(pages.end, false);
        }
        for page in &mut self.committed[pages] {
            self.count = self.count + usize::from(committed) - usize::from(*page);
            *page = committed;
        }
    }

    /// Gives the whole pages in dead memory back to the operating system, and says how many bytes
    /// that was.
    ///
    /// # Safety
    ///
    /// Nothing may be using the span.
    pub unsafe fn release(&mut self, dead: Span) -> usize {
        let parts: Vec<_> = self.committed_parts(dead.aligned_within(page_size())).collect();
        for &pages in &parts {
            self.set(pages, false);
            self.advise(pages, true);
            // SAFETY: as the caller promises.
            unsafe { self.heap.memory.release(pages) };
        }
        parts.into_iter().map(Span::len).sum()
    }

    /// Brings the advice for the blocks that have changed up to date.
    fn advise(&mut self, changed: Span, was_released: bool) {
        let size = self.heap.block_size;
        for number in changed.start / size..changed.end.div_ceil(size) {
            let index = number - self.space.start / size;
            let block = Span::sized(number * size, size).within(self.space);
            let was_small_paged = self.small_paged.contains(index);
            if !was_small_paged && !was_released {
                continue;
            }
            let is_partial = (1..block.len()).contains(&self.missing_bytes(block));
            if is_partial != was_small_paged {
                self.small_paged.grow(index + 1);
                self.small_paged.set(index, is_partial);
                self.heap.memory.advise_huge_pages(block, !is_partial);
                if was_released && !is_partial {
                    // Only a release of all of a block frees its page table, which bars a huge page.
                    // SAFETY: none of its pages is committed, so nothing uses it.
                    unsafe { self.heap.memory.release(block.aligned_within(page_size())) };
                }
            }
        }
    }

    /// Poisons dead memory, if the heap is being verified.
    ///
    /// # Safety
    ///
    /// Nothing may be using the span.
    pub unsafe fn poison(&self, dead: Span) {
        if self.heap.settings.verify {
            // SAFETY: as the caller promises.
            self.committed_parts(dead).for_each(|part| unsafe { part.poison() });
        }
    }

    /// Commits free memory for one object.
    pub fn claim(&mut self, span: Span) -> Unzeroed {
        let stale = self.committed_parts(span).collect();
        self.commit(span);
        Unzeroed { span, stale }
    }

    /// The parts of the span that lie in committed pages.
    fn committed_parts(&self, span: Span) -> impl Iterator<Item = Span> {
        let known = self.committed.len();
        let pages = self.touched_by(span);
        let runs = self.committed[pages.start.min(known)..pages.end.min(known)].chunk_by(bool::eq);
        let mut start = self.space.start + (pages.start << self.shift);
        runs.filter_map(move |run| {
            let part = Span::sized(start, run.len() << self.shift);
            start = part.end;
            run[0].then(|| part.within(span))
        })
    }
}

/// Memory for one large object. Zeroing it takes long, so that is left until no lock is held.
pub struct Unzeroed {
    pub span: Span,
    stale: Vec<Span>,
}

impl Unzeroed {
    /// Zeroes the memory, apart from the offsets that are `overwritten`.
    pub fn zero_except(self, overwritten: Span) -> Span {
        let overwritten = overwritten.offset_by(self.span.start);
        // SAFETY: `Pages::claim` is given only free memory, which then belongs to this value.
        self.stale.into_iter().for_each(|part| unsafe { part.zero_except(overwritten) });
        self.span
    }
}
