//! A thread's allocation buffer: when to replace it, and how large the next should be.
//!
//! Generated code bumps `ThreadContext::top` up to `limit`. That limit is not the buffer's end but
//! the end of what has been zeroed, which moves on in small steps. So the zeroing brings each line
//! into the cache just before it is used.

#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Eden;
use crate::abi::{ThreadContext, ZEROING_STEP};
use crate::config::Settings;
use crate::memory::{KIB, Span, WORD};
use crate::stats::{Allocated, OutsideReason, ThreadStats};

/// On average half of each buffer is unused at a collection, so this many waste 1% of eden.
const TARGET_REFILLS: usize = 50;
/// A buffer is retired only if at most this fraction of it is left.
pub const TLAB_WASTE_FRACTION: usize = 64;
/// How much each allocation outside raises that limit.
const WASTE_INCREMENT: usize = 4 * WORD;
/// The weight of the newest sample in a thread's average share of eden.
const SAMPLE_WEIGHT: f64 = 0.35;
const MIN_SIZE: usize = 2 * KIB;
/// Sizes are multiples of this, so that a steady thread's size settles.
const SIZE_STEP: usize = 256;
/// How much generated code may allocate before it calls the runtime again.
const STRIDE: usize = 16 * KIB;
/// A larger buffer belongs to an eden that has outgrown the cache. Generated code then zeroes each
/// stride itself, in steps that hide the wait for memory. Within the cache they would only upset
/// the prediction of its branches.
const MAX_CACHED_SIZE: usize = 32 * KIB;

/// What to do about an object that does not fit in the rest of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    Refill,
    Outside(OutsideReason),
}

/// The context's addresses need only relaxed access: other threads touch them in pauses.
pub struct Tlab {
    buffer: Span,
    /// The size of the next buffer, or 0 without TLABs.
    size: usize,
    waste_limit: usize,
    /// The lane of eden that it tries first.
    pub lane: usize,
    /// Under stress it is 0, which sends every allocation to the runtime.
    stride: usize,
    /// The decaying average of this thread's share of eden.
    share: f64,
    /// What this thread has taken from eden since the last collection.
    claimed: usize,
    stats: ThreadStats,
    /// The totals of all threads, if the event log wants them.
    totals: Option<Arc<Allocated>>,
}

impl Tlab {
    /// Makes the TLAB of thread `id`, which is one of so many `threads`.
    pub fn new(id: u64, settings: &Settings, eden_size: usize, threads: usize) -> Self {
        let size = settings.tlab_size.unwrap_or_else(|| size_for(1.0 / threads as f64, eden_size));
        Self {
            buffer: Span::default(),
            size: if settings.tlab { size } else { 0 },
            waste_limit: size / TLAB_WASTE_FRACTION,
            lane: 0,
            stride: if settings.stress.is_some() { 0 } else { STRIDE },
            share: (size * TARGET_REFILLS) as f64 / eden_size.max(size) as f64,
            claimed: 0,
            stats: ThreadStats { id, ..ThreadStats::default() },
            totals: None,
        }
    }

    pub fn adding_to(self, totals: Option<Arc<Allocated>>) -> Self {
        Self { totals, ..self }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The most that generated code allocates between two calls of the runtime.
    pub fn stride(&self) -> usize {
        self.stride.min(self.size)
    }

    /// Allocates as generated code does inline.
    #[inline]
    pub fn bump(context: &ThreadContext, size: usize) -> Option<usize> {
        let top = context.top.load(Relaxed);
        (top + size <= context.limit.load(Relaxed)).then(|| {
            context.top.store(top + size, Relaxed);
            top
        })
    }

    /// Allocates in the present buffer if it has room, zeroing more of it as needed. The object
    /// needs no zeroes at the offsets that are `overwritten`.
    pub fn allocate(
        &mut self,
        context: &ThreadContext,
        size: usize,
        overwritten: Span,
    ) -> Option<usize> {
        let (top, limit) = (context.top.load(Relaxed), context.limit.load(Relaxed));
        if (limit + 1..=self.buffer.end).contains(&(top + size)) {
            let stride_end = self.buffer.end.min(top + size + self.stride);
            let step = if self.buffer.len() > MAX_CACHED_SIZE { ZEROING_STEP } else { STRIDE };
            let zeroed = Span::new(limit, stride_end.min(top + size + step));
            // SAFETY: this part of the thread's own buffer has not been handed out.
            unsafe { zeroed.zero_except(overwritten.offset_by(top)) };
            context.limit.store(zeroed.end, Relaxed);
            context.zeroing_end.store(stride_end, Relaxed);
        }
        Self::bump(context, size)
    }

    /// Makes the allocation that passes so many more bytes call the runtime. What was zeroed beyond
    /// them is zeroed again.
    pub fn lower_limit(&self, context: &ThreadContext, bytes: usize) {
        let end = context.top.load(Relaxed) + bytes;
        for bound in [&context.limit, &context.zeroing_end] {
            bound.store(bound.load(Relaxed).min(end), Relaxed);
        }
    }

    /// All that the thread has allocated, inside TLABs and outside.
    pub fn allocated(&self, context: &ThreadContext) -> u64 {
        let stats = self.stats(context);
        stats.inside_bytes + stats.outside_bytes
    }

    pub fn on_miss(&self, context: &ThreadContext, size: usize) -> Miss {
        use OutsideReason::*;
        if self.size == 0 {
            Miss::Outside(NoTlab)
        } else if size > self.size {
            Miss::Outside(TooLarge)
        } else if self.buffer.end - context.top.load(Relaxed) > self.waste_limit {
            Miss::Outside(TlabKept)
        } else {
            Miss::Refill
        }
    }

    /// Replaces the buffer with one of at least `needed` bytes, unless eden is full.
    pub fn refill(&mut self, context: &ThreadContext, eden: &Eden, needed: usize) -> Option<()> {
        let buffer = eden.claim(self.lane, needed, self.size)?;
        self.retire(context, eden);
        self.install(context, buffer);
        self.waste_limit = self.size / TLAB_WASTE_FRACTION;
        self.claimed += buffer.len();
        self.stats.refills += 1;
        Some(())
    }

    /// Takes zeroed memory for one object straight from eden, unless that is full.
    pub fn allocate_outside(
        &mut self,
        eden: &Eden,
        size: usize,
        overwritten: Span,
    ) -> Option<usize> {
        let span = eden.claim(self.lane, size, size)?;
        // SAFETY: the thread has just claimed it.
        unsafe { span.zero_except(overwritten.offset_by(span.start)) };
        eden.note_filled(span);
        self.claimed += size;
        Some(span.start)
    }

    pub fn count_outside(&mut self, size: usize, reason: OutsideReason) {
        self.stats.outside_allocations += 1;
        self.stats.outside_bytes += size as u64;
        if let Some(totals) = &self.totals {
            totals.outside_bytes.fetch_add(size as u64, Relaxed);
        }
        if reason == OutsideReason::TlabKept {
            self.waste_limit += WASTE_INCREMENT;
        }
    }

    pub fn retire(&mut self, context: &ThreadContext, eden: &Eden) {
        let top = context.top.load(Relaxed);
        eden.note_filled(Span::new(self.buffer.start, top));
        let used = (top - self.buffer.start) as u64;
        self.stats.inside_bytes += used;
        if let Some(totals) = &self.totals {
            totals.inside_bytes.fetch_add(used, Relaxed);
        }
        self.stats.waste_bytes += (self.buffer.end - top) as u64;
        self.install(context, Span::default());
    }

    fn install(&mut self, context: &ThreadContext, buffer: Span) {
        self.buffer = buffer;
        context.top.store(buffer.start, Relaxed);
        context.limit.store(buffer.start, Relaxed);
        context.zeroing_end.store(buffer.start, Relaxed);
    }

    /// Whether the thread has allocated in eden since the last collection.
    pub fn is_active(&self) -> bool {
        self.claimed != 0
    }

    /// Resizes after a collection, before which all threads together had claimed `eden_used` bytes.
    pub fn adapt(&mut self, settings: &Settings, eden_used: usize, eden_size: usize) {
        let claimed = std::mem::take(&mut self.claimed);
        if settings.tlab && settings.tlab_resize && eden_used != 0 {
            self.share += SAMPLE_WEIGHT * (claimed as f64 / eden_used as f64 - self.share);
            self.size = size_for(self.share, eden_size);
        }
    }

    pub fn stats(&self, context: &ThreadContext) -> ThreadStats {
        let in_buffer = (context.top.load(Relaxed) - self.buffer.start) as u64;
        let inside_bytes = self.stats.inside_bytes + in_buffer;
        ThreadStats { size: self.size as u64, inside_bytes, ..self.stats }
    }
}

fn size_for(share: f64, eden_size: usize) -> usize {
    let size = (share * eden_size as f64) as usize / TARGET_REFILLS;
    (size.min(eden_size / 2) / SIZE_STEP * SIZE_STEP).max(MIN_SIZE)
}
