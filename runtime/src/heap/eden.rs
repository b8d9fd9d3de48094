//! Shared eden, which TLABs and single objects are cut from.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::memory::Span;

/// Relaxed access is enough: the compare-and-swap alone keeps two threads' claims apart, and the
/// bounds change only in a pause.
pub struct Eden {
    /// The addresses that eden has at its largest.
    pub space: Span,
    bottom: AtomicUsize,
    top: AtomicUsize,
    end: AtomicUsize,
}

impl Eden {
    pub fn new(space: Span) -> Self {
        let [bottom, top, end] = [space.start; 3].map(AtomicUsize::new);
        Self { space, bottom, top, end }
    }

    /// Takes `wanted` bytes, or what is left if that is at least `needed`. They are not zeroed.
    pub fn claim(&self, needed: usize, wanted: usize) -> Option<Span> {
        let end = self.end.load(Relaxed);
        let new_top = |top: usize| end.min(top + wanted);
        let claim = |top| (top + needed <= end).then(|| new_top(top));
        let start = self.top.fetch_update(Relaxed, Relaxed, claim).ok()?;
        Some(Span::new(start, new_top(start)))
    }

    pub fn size(&self) -> usize {
        self.end.load(Relaxed) - self.space.start
    }

    /// What has been claimed since the last collection.
    pub fn used(&self) -> Span {
        Span::new(self.bottom.load(Relaxed), self.top.load(Relaxed))
    }

    /// In a pause, makes eden empty and `size` bytes large. Allocation starts `skip` bytes in.
    pub fn reset(&self, size: usize, skip: usize) {
        self.bottom.store(self.space.start + skip, Relaxed);
        self.top.store(self.space.start + skip, Relaxed);
        self.end.store(self.space.start + size, Relaxed);
    }
}
