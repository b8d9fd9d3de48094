//! The running totals of one category.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// All access is relaxed, since the figures publish nothing. Each account has its own cache line.
#[repr(C, align(64))]
pub struct Account {
    committed: AtomicUsize,
    peak: AtomicUsize,
    blocks: AtomicUsize,
}

impl Account {
    pub(crate) const fn new() -> Self {
        Self {
            committed: AtomicUsize::new(0),
            peak: AtomicUsize::new(0),
            blocks: AtomicUsize::new(0),
        }
    }

    /// The bytes in blocks, and whatever else has been charged.
    pub fn committed(&self) -> usize {
        self.committed.load(Relaxed)
    }

    #[inline]
    pub fn peak(&self) -> usize {
        self.peak.load(Relaxed)
    }

    pub fn blocks(&self) -> usize {
        self.blocks.load(Relaxed)
    }

    #[inline]
    pub fn charge(&self, bytes: usize) {
        let committed = self.committed.fetch_add(bytes, Relaxed).wrapping_add(bytes);
        if committed > self.peak() {
            self.peak.fetch_max(committed, Relaxed);
        }
    }

    #[inline]
    pub fn refund(&self, bytes: usize) {
        self.committed.fetch_sub(bytes, Relaxed);
    }

    #[inline]
    pub(crate) fn add_block(&self, bytes: usize) {
        self.blocks.fetch_add(1, Relaxed);
        self.charge(bytes);
    }

    #[inline]
    pub(crate) fn remove_block(&self, bytes: usize) {
        self.blocks.fetch_sub(1, Relaxed);
        self.refund(bytes);
    }
}
