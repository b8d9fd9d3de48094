//! Figures about collections and allocation.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::abi::{ClassId, SiteId};
use crate::nmt::{self, Category};

/// What a runtime has done so far. Sizes are in bytes.
#[derive(Clone, Debug)]
pub struct Stats {
    /// The time since the runtime was made.
    pub elapsed: Duration,
    pub gc: GcStats,
    pub pauses: Pauses,
    pub heap: HeapStats,
    /// The living threads and those that ended last, in order of id. The embedder's thread is 0.
    pub threads: Vec<ThreadStats>,
    /// The sums for all other threads.
    pub folded: FoldedThreads,
    /// The site with the most bytes comes first.
    pub outside_sites: Vec<OutsideSite>,
}

/// Counts of collections.
#[derive(Clone, Copy, Debug, Default)]
pub struct GcStats {
    /// The first and last pauses of marking are among these.
    pub minor: u64,
    /// Marking cycles that were completed.
    pub concurrent_cycles: u64,
    pub full: u64,
    pub promoted_bytes: u64,
    /// What was allocated while eden was in tenured space.
    pub pretenured_bytes: u64,
    /// The objects in the remembered set at the start of each pause: their sum, and the most.
    pub remembered_total: u64,
    pub remembered_max: u64,
}

/// How long the program was stopped, from each request to stop until the threads were let go.
/// A percentile may be up to 1% too high.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pauses {
    pub count: u64,
    pub total: Duration,
    pub max: Duration,
    pub p50: Duration,
    pub p90: Duration,
    pub p99: Duration,
}

/// The spaces at one moment.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct HeapStats {
    /// The limit for all spaces together.
    pub limit: u64,
    /// The limit for eden and the survivor spaces. No TLAB size may exceed it.
    pub young_limit: u64,
    pub eden_size: u64,
    /// What threads have claimed of it since the last collection.
    pub eden_used: u64,
    /// The most that eden can grow to.
    pub eden_limit: u64,
    /// Anything larger is born tenured.
    pub largest_young_object: u64,
    pub survivor_used: u64,
    /// The young objects that are too large for eden, and the memory that their space holds.
    pub large_used: u64,
    pub large_committed: u64,
    /// What the last cycle found alive, and all that was promoted or born tenured since.
    pub tenured_used: u64,
    pub tenured_committed: u64,
    /// Memory that tenured space has given back to the operating system so far.
    pub released_bytes: u64,
    /// An object that has survived this many collections is promoted by the next.
    pub promotion_age: u8,
}

/// One thread's allocation.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreadStats {
    pub id: u64,
    /// The size of the next TLAB, or 0 without TLABs.
    pub size: u64,
    pub refills: u64,
    pub inside_bytes: u64,
    pub outside_bytes: u64,
    pub outside_allocations: u64,
    /// What was left in TLABs when they were retired, at a refill or for a collection.
    pub waste_bytes: u64,
}

/// The sums for the threads that ended too long ago to be listed.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FoldedThreads {
    pub count: u64,
    pub refills: u64,
    pub inside_bytes: u64,
    pub outside_bytes: u64,
    pub waste_bytes: u64,
}

/// Ended threads' figures in bounded space: a server can start a thread for each request.
#[derive(Clone, Default)]
pub(crate) struct EndedThreads {
    pub latest: VecDeque<ThreadStats>,
    pub folded: FoldedThreads,
}

impl EndedThreads {
    const MAX_LISTED: usize = 1024;

    pub fn add(&mut self, thread: ThreadStats) {
        if self.latest.len() == Self::MAX_LISTED
            && let Some(oldest) = self.latest.pop_front()
        {
            self.folded.count += 1;
            self.folded.refills += oldest.refills;
            self.folded.inside_bytes += oldest.inside_bytes;
            self.folded.outside_bytes += oldest.outside_bytes;
            self.folded.waste_bytes += oldest.waste_bytes;
        }
        self.latest.push_back(thread);
    }
}

/// What all threads have allocated inside and outside TLABs. A TLAB counts once it is retired.
#[derive(Default)]
pub struct Allocated {
    pub inside_bytes: AtomicU64,
    pub outside_bytes: AtomicU64,
}

/// Why an object was not allocated in a TLAB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OutsideReason {
    /// It did not fit, and the TLAB had too much left to be retired.
    TlabKept,
    /// It is larger than a whole TLAB of its thread, or too large for eden.
    TooLarge,
    /// TLABs are off.
    NoTlab,
}

/// The innermost return addresses of a stack, as far as their code is never freed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Callers([usize; Self::MOST]);

impl Callers {
    /// So many calls get out of most library code.
    const MOST: usize = 12;

    #[inline]
    pub(crate) fn fill(&mut self, return_addresses: impl Iterator<Item = usize>) {
        self.0.iter_mut().zip(return_addresses).for_each(|(slot, address)| *slot = address);
    }

    pub fn return_addresses(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().take_while(|&address| address != 0)
    }
}

/// What one site allocated outside TLABs for one reason, on behalf of some callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutsideSite {
    /// `None` for what the host allocated, and for `Thread` objects.
    pub site: Option<SiteId>,
    /// `None` for a folded group, which counts as one allocation.
    pub class: Option<ClassId>,
    pub reason: OutsideReason,
    pub callers: Callers,
    pub allocations: u64,
    pub bytes: u64,
    pub min_size: u64,
    pub max_size: u64,
    /// The largest size that the allocating thread's TLAB had at the time.
    pub tlab_size: u64,
    /// How many of the allocations were too large for the young spaces.
    pub born_tenured: u64,
}

/// Outside allocations, summed by site, class, reason and callers.
#[derive(Clone, Default)]
pub(crate) struct OutsideSites {
    sums: Vec<OutsideSite>,
    indexes: FxHashMap<SiteKey, usize>,
    /// The next allocation is mostly like the last.
    latest: usize,
}

type SiteKey = (Option<SiteId>, Option<ClassId>, OutsideReason, Callers);

impl OutsideSite {
    fn key(&self) -> SiteKey {
        (self.site, self.class, self.reason, self.callers)
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.site, self.class, self.reason) == (other.site, other.class, other.reason)
            && self.callers == other.callers
    }
}

impl OutsideSites {
    /// A recursion can have any number of stacks. Once there are so many, new ones lose their callers.
    const MOST: usize = 4096;

    #[inline]
    pub fn add(&mut self, new: &OutsideSite) {
        if !self.sums.get(self.latest).is_some_and(|sum| sum.is_like(new)) {
            self.latest = self.index_for(*new);
        }
        let sum = &mut self.sums[self.latest];
        sum.allocations += new.allocations;
        sum.bytes += new.bytes;
        sum.min_size = sum.min_size.min(new.min_size);
        sum.max_size = sum.max_size.max(new.max_size);
        sum.tlab_size = sum.tlab_size.max(new.tlab_size);
        sum.born_tenured += new.born_tenured;
    }

    fn index_for(&mut self, mut new: OutsideSite) -> usize {
        let _scope = nmt::scope(Category::Tracing);
        if self.sums.len() >= Self::MOST && !self.indexes.contains_key(&new.key()) {
            new.callers = Callers::default();
        }
        *self.indexes.entry(new.key()).or_insert_with(|| {
            self.sums.push(OutsideSite { allocations: 0, bytes: 0, born_tenured: 0, ..new });
            self.sums.len() - 1
        })
    }

    pub fn add_all(&mut self, other: &Self) {
        other.sums.iter().for_each(|site| self.add(site));
    }

    pub fn most_bytes_first(mut self) -> Vec<OutsideSite> {
        self.sums.sort_by_key(|site| (std::cmp::Reverse(site.bytes), site.key()));
        self.sums
    }
}

/// Pause times in bounded space: a program can pause thousands of times a second for days.
#[derive(Default)]
pub(crate) struct PauseHistogram {
    /// How many pauses rounded up to each number of nanoseconds.
    buckets: BTreeMap<u64, u64>,
    total: Duration,
    max: Duration,
}

impl PauseHistogram {
    const SIGNIFICANT_BITS: u32 = 8;

    pub fn record(&mut self, pause: Duration) {
        let nanos = pause.as_nanos() as u64;
        let dropped = (u64::BITS - nanos.leading_zeros()).saturating_sub(Self::SIGNIFICANT_BITS);
        *self.buckets.entry(nanos.next_multiple_of(1 << dropped)).or_default() += 1;
        self.total += pause;
        self.max = self.max.max(pause);
    }

    pub fn summary(&self) -> Pauses {
        let count: u64 = self.buckets.values().sum();
        let percentile = |percent: u64| {
            let mut seen = 0;
            let bucket = self.buckets.iter().find(|&(_, pauses)| {
                seen += pauses;
                seen * 100 >= count * percent
            });
            Duration::from_nanos(bucket.map_or(0, |(&nanos, _)| nanos)).min(self.max)
        };
        let (p50, p90, p99) = (percentile(50), percentile(90), percentile(99));
        Pauses { count, total: self.total, max: self.max, p50, p90, p99 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_at_most_one_percent_high() {
        let mut histogram = PauseHistogram::default();
        (1..=1000).for_each(|micros| histogram.record(Duration::from_micros(micros)));
        let pauses = histogram.summary();
        assert_eq!((pauses.count, pauses.max), (1000, Duration::from_millis(1)));
        assert_eq!(pauses.total, Duration::from_micros(500_500));
        for (found, exact) in [(pauses.p50, 500), (pauses.p90, 900), (pauses.p99, 990)] {
            assert!((exact * 1000..=exact * 1010).contains(&found.as_nanos()), "{found:?}");
        }
    }
}
