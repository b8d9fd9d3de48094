//! Shared eden, which TLABs and single objects are cut from.
//!
//! When several threads allocate, eden is split into lanes, and each thread empties its own before
//! it takes from the others. So after a collection it gets the same addresses again, which are
//! still in its own core's cache and not in another's.
//!
//! While all that a program allocates survives, eden is opened in tenured space instead, so that
//! nothing is copied. The next pause scans what was allocated there, which keeps the promise Fresh.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Mutex, MutexGuard};

use crate::memory::{KIB, Span, WORD};

const MAX_LANES: usize = 16;

/// Below this size a lane would hold too few TLABs to be worth having.
const MIN_LANE: usize = 256 * KIB;

/// Relaxed access is enough: the compare-and-swap alone keeps two threads' claims apart, and the
/// bounds change only in a pause.
pub struct Eden {
    /// The young addresses that eden has at its largest.
    pub space: Span,
    lanes: [Lane; MAX_LANES],
    open_lanes: AtomicUsize,
    start: AtomicUsize,
    /// The runs of objects that threads have left in a tenured eden.
    filled: Mutex<Vec<Span>>,
}

/// Aligned so that no two lanes' tops share a cache line, or a pair that is fetched together.
#[repr(align(128))]
struct Lane {
    bottom: AtomicUsize,
    top: AtomicUsize,
    end: AtomicUsize,
}

impl Lane {
    fn claim(&self, needed: usize, wanted: usize) -> Option<Span> {
        let end = self.end.load(Relaxed);
        let new_top = |top: usize| end.min(top + wanted);
        let claim = |top| (top + needed <= end).then(|| new_top(top));
        let start = self.top.fetch_update(Relaxed, Relaxed, claim).ok()?;
        Some(Span::new(start, new_top(start)))
    }

    fn used(&self) -> Span {
        Span::new(self.bottom.load(Relaxed), self.top.load(Relaxed))
    }
}

impl Eden {
    pub fn new(space: Span) -> Self {
        let lanes = std::array::from_fn(|_| {
            let [bottom, top, end] = [space.start; 3].map(AtomicUsize::new);
            Lane { bottom, top, end }
        });
        Self {
            space,
            lanes,
            open_lanes: 1.into(),
            start: space.start.into(),
            filled: Mutex::default(),
        }
    }

    /// How many lanes so many threads get in `size` bytes, if one must take `needed` bytes at once.
    pub fn lanes_for(threads: usize, size: usize, needed: usize) -> usize {
        threads.min(size / MIN_LANE.max(4 * needed)).clamp(1, MAX_LANES)
    }

    fn lanes(&self) -> &[Lane] {
        &self.lanes[..self.open_lanes.load(Relaxed)]
    }

    fn last_lane(&self) -> &Lane {
        &self.lanes[self.open_lanes.load(Relaxed) - 1]
    }

    /// Takes `wanted` bytes, or what is left of a lane if that is at least `needed`. They are not
    /// zeroed. Any number will do for the lane to try first.
    pub fn claim(&self, lane: usize, needed: usize, wanted: usize) -> Option<Span> {
        let lanes = self.lanes();
        let (earlier, from_own) = lanes.split_at(lane % lanes.len());
        from_own.iter().chain(earlier).find_map(|lane| lane.claim(needed, wanted))
    }

    pub fn size(&self) -> usize {
        self.area().len()
    }

    /// Where it is open now.
    pub fn area(&self) -> Span {
        Span::new(self.start.load(Relaxed), self.last_lane().end.load(Relaxed))
    }

    pub fn is_tenured(&self) -> bool {
        self.start.load(Relaxed) != self.space.start
    }

    /// Each thread reports here what it has filled with objects, before the next pause ends.
    #[inline]
    pub fn note_filled(&self, objects: Span) {
        if self.is_tenured() && !objects.is_empty() {
            let mut filled = self.filled.lock();
            match filled.last_mut() {
                Some(last) if last.end == objects.start && last.len() < MIN_LANE => {
                    last.end = objects.end
                }
                _ => filled.push(objects),
            }
        }
    }

    /// The runs that [`Eden::note_filled`] was given. Only a pause may use them.
    pub fn filled(&self) -> MutexGuard<'_, Vec<Span>> {
        self.filled.lock()
    }

    /// What no thread has claimed.
    pub fn unclaimed(&self) -> impl Iterator<Item = Span> {
        self.lanes().iter().map(|lane| Span::new(lane.used().end, lane.end.load(Relaxed)))
    }

    /// How many bytes have been claimed since the last collection.
    pub fn claimed(&self) -> usize {
        self.lanes().iter().map(|lane| lane.used().len()).sum()
    }

    /// A range that holds all that has been claimed, and may hold the unclaimed ends of lanes too.
    pub fn used(&self) -> Span {
        Span::new(self.lanes[0].used().start, self.last_lane().used().end)
    }

    /// In a pause, opens an empty eden. Allocation starts `skip` bytes in.
    pub fn reset(&self, area: Span, skip: usize, lanes: usize) {
        let width = (area.len() - skip) / lanes / WORD * WORD;
        self.start.store(area.start, Relaxed);
        self.open_lanes.store(lanes, Relaxed);
        for (index, lane) in self.lanes().iter().enumerate() {
            let start = area.start + skip + index * width;
            lane.bottom.store(start, Relaxed);
            lane.top.store(start, Relaxed);
            lane.end.store(start + width, Relaxed);
        }
        self.last_lane().end.store(area.end, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::MIB;

    #[test]
    fn a_thread_empties_its_own_lane_and_then_the_others() {
        let eden = Eden::new(Span::sized(MIB, 4 * MIB));
        eden.reset(Span::sized(MIB, 3 * MIB), 0, 3);
        let claims = std::iter::from_fn(|| eden.claim(4, WORD, 3 * MIB / 4));
        let starts: Vec<_> = claims.map(|span| span.start / (MIB / 4)).collect();
        assert_eq!(starts, [8, 11, 12, 15, 4, 7]);
        assert_eq!((eden.claimed(), eden.used().len(), eden.size()), (3 * MIB, 3 * MIB, 3 * MIB));
    }

    #[test]
    fn a_waiting_object_fits_a_lane() {
        assert_eq!(Eden::lanes_for(8, 8 * MIB, 0), 8);
        assert_eq!(Eden::lanes_for(8, 8 * MIB, MIB), 2);
        assert_eq!(Eden::lanes_for(8, 8 * MIB, 4 * MIB), 1);
    }
}
