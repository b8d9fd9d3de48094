//! The young spaces as a minor collection sees them.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::{Heap, SURVIVOR_RATIO};
use crate::memory::{Span, page_size};

/// When eden shrinks, its memory is kept until this many times its old size has been allocated.
/// A program whose phases alternate would otherwise have the kernel clear it again for each.
const LINGER: usize = 64;

pub struct Young {
    heap: Arc<Heap>,
    /// Which survivor space holds the survivors.
    occupied: usize,
    survivors: Span,
    /// How many bytes of each survivor space, and of eden, may be committed.
    touched_survivor: [usize; 2],
    touched_eden: usize,
    /// The spaces keep memory for an eden of this size, which may be larger than the open one.
    backed_eden: usize,
    /// The bytes that have been allocated since eden last had that size.
    allocated_since: usize,
}

impl Young {
    pub fn new(heap: Arc<Heap>) -> Self {
        let survivors = Span::sized(heap.survivors[0].start, 0);
        Self {
            heap,
            occupied: 0,
            survivors,
            touched_survivor: [0; 2],
            touched_eden: 0,
            backed_eden: 0,
            allocated_since: 0,
        }
    }

    /// What the last minor collection kept young.
    pub fn survivors(&self) -> Span {
        self.survivors
    }

    /// A range that holds eden, the large space and the survivors, and not [`Young::to_space`].
    pub fn condemned(&self) -> Span {
        let (eden, from) = (self.heap.eden.space, self.heap.survivors[self.occupied]);
        Span::new(eden.start.min(from.start), self.heap.large.end.max(from.end))
    }

    /// Where the next survivors go.
    pub fn to_space(&self) -> Span {
        Span::sized(self.heap.survivors[1 - self.occupied].start, self.survivor_capacity())
    }

    fn survivor_capacity(&self) -> usize {
        self.heap.eden.size() / SURVIVOR_RATIO
    }

    /// The most that the young spaces commit until the next pause.
    pub fn footprint(&self) -> usize {
        self.backed_eden + 2 * (self.backed_eden / SURVIVOR_RATIO)
    }

    /// Ends a minor collection, which copied so many bytes to [`Young::to_space`].
    pub fn flip(&mut self, survived: usize) {
        let eden = &self.heap.eden;
        let used = if eden.is_tenured() { Span::sized(eden.space.start, 0) } else { eden.used() };
        if self.heap.settings.verify {
            // SAFETY: everything alive has been copied out of both, and the world is stopped.
            unsafe {
                used.poison();
                self.survivors.poison();
            }
        }
        self.survivors = Span::sized(self.to_space().start, survived);
        self.occupied = 1 - self.occupied;
        let touched = &mut self.touched_survivor[self.occupied];
        *touched = survived.max(*touched);
        let reached = used.end - eden.space.start;
        self.touched_eden = reached.max(self.touched_eden);
        self.allocated_since += eden.claimed();
        eden.reset(Span::sized(eden.space.start, eden.size()), reached, 1);
    }

    /// Opens the empty eden at a new size, and releases what the spaces no longer need. They keep
    /// the memory of an earlier size only if all of it fits in `spare_room`.
    pub fn reopen_eden(&mut self, size: usize, lanes: usize, spare_room: usize) {
        let has_lingered = self.allocated_since / LINGER >= self.backed_eden;
        if size >= self.backed_eden || has_lingered || self.footprint() > spare_room {
            (self.backed_eden, self.allocated_since) = (size, 0);
        }
        let heap = &self.heap;
        // Carrying on from where allocation stopped leaves the poison for stale references to hit.
        let reached = heap.eden.used().end - heap.eden.space.start;
        let keep_poison = heap.settings.verify && reached < size / 4;
        let skip = if keep_poison { reached } else { 0 };
        heap.eden.reset(Span::sized(heap.eden.space.start, size), skip, lanes);

        let trim = |space: Span, touched: &mut usize, keep: usize| {
            if keep >= *touched {
                return;
            }
            let [kept, end] = [keep, *touched].map(|size| size.next_multiple_of(page_size()));
            if kept < end {
                // SAFETY: these pages lie beyond all that the space holds or will hand out.
                unsafe { heap.memory.release(Span::new(space.start + kept, space.start + end)) };
                *touched = keep;
            }
        };
        trim(heap.eden.space, &mut self.touched_eden, self.backed_eden);
        for (index, touched) in self.touched_survivor.iter_mut().enumerate() {
            let held = if index == self.occupied { self.survivors.len() } else { 0 };
            trim(heap.survivors[index], touched, held.max(self.backed_eden / SURVIVOR_RATIO));
        }
    }
}
