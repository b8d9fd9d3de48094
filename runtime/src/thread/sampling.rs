//! Estimates what each call stack allocates, and leaves the fast path as it is.
//!
//! A thread's allocated bytes are cut into *intervals*, and one word of each is chosen at random. The
//! TLAB's limit stops short of that word, so the allocation that takes it enters the runtime, and is
//! charged with the whole interval. Each stack's expected charge is therefore what it allocated.

use rustc_hash::FxHashMap;

use super::Running;
use super::allocate::Origin;
use crate::findings::Sampled;
use crate::memory::{KIB, MIB, WORD};
use crate::nmt::{self, Category};

const SHORTEST_INTERVAL: u64 = 4 * KIB as u64;
/// An interval is this fraction of all that has been allocated, so a short run has enough samples.
const EARLY_FRACTION: u64 = 512;
/// It stays at this length, at which sampling costs next to nothing, ...
const USUAL_INTERVAL: u64 = MIB as u64;
/// ... until that is less than this fraction. So the samples of any run take little memory.
const LATE_FRACTION: u64 = 16_384;

/// Of all threads.
#[derive(Default)]
pub struct Samples {
    by_stack: FxHashMap<(Vec<usize>, Origin), Sampled>,
    bytes: u64,
}

impl Samples {
    pub fn all(&self) -> Vec<Sampled> {
        self.by_stack.values().cloned().collect()
    }

    fn next_interval(&self) -> u64 {
        let early = (self.bytes / EARLY_FRACTION).clamp(SHORTEST_INTERVAL, USUAL_INTERVAL);
        early.max(self.bytes / LATE_FRACTION).next_multiple_of(WORD as u64)
    }
}

/// One thread's interval. Its positions count the bytes that the thread has allocated.
pub struct Sampler {
    start: u64,
    length: u64,
    chosen: u64,
    random: fastrand::Rng,
}

impl Sampler {
    pub fn new(thread: u64, samples: &Samples) -> Self {
        let random = fastrand::Rng::with_seed(thread);
        let mut sampler = Self { start: 0, length: 0, chosen: 0, random };
        sampler.advance(samples);
        sampler
    }

    fn advance(&mut self, samples: &Samples) {
        (self.start, self.length) = (self.start + self.length, samples.next_interval());
        self.chosen = self.start + self.random.u64(..self.length / WORD as u64) * WORD as u64;
    }
}

impl Running<'_> {
    /// After each allocation that has passed the TLAB's limit.
    #[inline]
    pub(super) fn sample(&mut self, origin: Origin) {
        if self.vm.samples.is_some() {
            self.sample_if_due(origin);
        }
    }

    #[inline(never)]
    fn sample_if_due(&mut self, origin: Origin) {
        let (thread, vm, local) = (self.thread, self.vm, self.local());
        let (Some(samples), Some(mut sampler)) = (&vm.samples, local.sampler.take()) else {
            return;
        };
        let end = local.tlab.allocated(&thread.context);
        if sampler.chosen < end {
            let _scope = nmt::scope(Category::Tracing);
            let calls = vm.calls(thread.all_frames(local).map(|it| it.site.return_address));
            let (samples, mut bytes) = (&mut *samples.lock(), 0);
            // Only the object's ends are left to chance: the intervals between lie within it.
            let (first_length, mut last_length) = (sampler.length, 0);
            while sampler.chosen < end {
                last_length = if bytes == 0 { 0 } else { sampler.length };
                bytes += sampler.length;
                samples.bytes += sampler.length;
                sampler.advance(samples);
            }
            let variance = (first_length as f64).powi(2) + (last_length as f64).powi(2);
            let (key, Origin { site, class }) = ((calls.return_addresses.clone(), origin), origin);
            let first = || Sampled { calls, site, class, bytes: 0, variance: 0.0 };
            let sum = samples.by_stack.entry(key).or_insert_with(first);
            sum.bytes += bytes;
            sum.variance += variance;
        }
        local.tlab.lower_limit(&thread.context, (sampler.chosen - end) as usize);
        local.sampler = Some(sampler);
    }
}
