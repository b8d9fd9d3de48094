//! What the collector and the TLABs did. Sizes are in bytes.

use std::time::Duration;

use serde::Serialize;
use unbar_runtime as runtime;

use super::outside::{self, OutsideSite};
use super::{AllocationProfile, Compilation, HeapCensus};
use crate::Vm;

/// A VM's figures since it was built.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// The VM's age.
    pub elapsed_ms: f64,
    /// The VM's age less its pauses.
    pub program_ms: f64,
    /// Collections and pauses.
    pub gc: GcStats,
    /// The spaces as they are now.
    pub heap: HeapStats,
    /// Allocation inside and outside TLABs.
    pub tlab: TlabStats,
    /// What was compiled as the program ran, in the order in which that ended.
    pub compilations: Vec<Compilation>,
    /// Who allocated how much, if the VM [samples its allocation](crate::VmBuilder::sample_allocation).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocation_profile: Option<AllocationProfile>,
    /// As [`Vm::census_at_exhaustion`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of_memory: Option<HeapCensus>,
}

/// Collections, and how long they stopped the program.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GcStats {
    /// Minor collections, with those that begin and end a marking cycle.
    pub minor: u64,
    /// Marking cycles that were completed.
    pub concurrent_cycles: u64,
    /// Compacting collections of the whole heap.
    pub full: u64,
    /// How often the program was stopped.
    pub pauses: u64,
    /// The median pause, at most 1% too high.
    pub pause_p50_ms: f64,
    /// The 90th percentile of the pauses, at most 1% too high.
    pub pause_p90_ms: f64,
    /// The 99th percentile of the pauses, at most 1% too high.
    pub pause_p99_ms: f64,
    /// The longest pause.
    pub pause_max_ms: f64,
    /// All pauses together.
    pub pause_total_ms: f64,
    /// What was copied into tenured space.
    pub promoted_bytes: u64,
    /// What was allocated straight in tenured space, because nearly everything was surviving.
    pub pretenured_bytes: u64,
    /// The objects in the remembered set at the start of each pause, summed over the pauses.
    pub remembered_total: u64,
    /// The most that one pause found there.
    pub remembered_max: u64,
}

/// The sizes of the spaces.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HeapStats {
    /// The limit for all spaces together.
    pub limit: u64,
    /// Eden's present size.
    pub eden_size: u64,
    /// The most that eden can grow to.
    pub eden_limit: u64,
    /// What the last minor collection kept young.
    pub survivor_used: u64,
    /// Young objects that are too large for eden, and are not yet known to be dead.
    pub large_used: u64,
    /// The memory that their space holds.
    pub large_committed: u64,
    /// Tenured objects that are not yet known to be dead.
    pub tenured_used: u64,
    /// The memory that tenured space holds.
    pub tenured_committed: u64,
    /// What tenured space has given back to the operating system so far.
    pub released_bytes: u64,
    /// How many collections an object survives before the next one promotes it.
    pub promotion_age: u8,
}

/// Heap allocation over all threads.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TlabStats {
    /// How many TLABs were taken from eden.
    pub refills: u64,
    /// The bytes that were allocated in TLABs.
    pub inside_bytes: u64,
    /// The bytes that were allocated in shared eden or the large space, or born tenured.
    pub outside_bytes: u64,
    /// The objects among `outside_bytes`.
    pub outside_allocations: u64,
    /// The bytes that were left unused in retired TLABs.
    pub waste_bytes: u64,
    /// By id: the living threads, and the last 1,024 to end.
    pub threads: Vec<ThreadStats>,
    /// The threads that ended before those.
    pub folded_threads: FoldedThreads,
    /// The sites that allocated outside TLABs, most bytes first.
    pub outside_sites: Vec<OutsideSite>,
}

/// One thread's part of [`TlabStats`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ThreadStats {
    /// 0 for the embedder's thread; the others count up as they are spawned.
    pub id: u64,
    /// The size of its next TLAB, or 0 without TLABs.
    pub size: u64,
    /// How many TLABs it took.
    pub refills: u64,
    /// The bytes that were allocated in those TLABs.
    pub inside_bytes: u64,
    /// The bytes that were allocated outside TLABs.
    pub outside_bytes: u64,
    /// The bytes that were left unused in its retired TLABs.
    pub waste_bytes: u64,
}

/// The part of [`TlabStats`] that belongs to threads which are no longer listed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FoldedThreads {
    /// How many threads these sums are over.
    pub count: u64,
    /// How many TLABs they took.
    pub refills: u64,
    /// The bytes that were allocated in those TLABs.
    pub inside_bytes: u64,
    /// The bytes that were allocated outside TLABs.
    pub outside_bytes: u64,
    /// The bytes that were left unused in their TLABs.
    pub waste_bytes: u64,
}

pub(super) fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

impl GcStats {
    fn new(gc: runtime::GcStats, pauses: runtime::Pauses) -> Self {
        Self {
            minor: gc.minor,
            concurrent_cycles: gc.concurrent_cycles,
            full: gc.full,
            pauses: pauses.count,
            pause_p50_ms: milliseconds(pauses.p50),
            pause_p90_ms: milliseconds(pauses.p90),
            pause_p99_ms: milliseconds(pauses.p99),
            pause_max_ms: milliseconds(pauses.max),
            pause_total_ms: milliseconds(pauses.total),
            promoted_bytes: gc.promoted_bytes,
            pretenured_bytes: gc.pretenured_bytes,
            remembered_total: gc.remembered_total,
            remembered_max: gc.remembered_max,
        }
    }
}

impl HeapStats {
    fn new(heap: runtime::HeapStats) -> Self {
        Self {
            limit: heap.limit,
            eden_size: heap.eden_size,
            eden_limit: heap.eden_limit,
            survivor_used: heap.survivor_used,
            large_used: heap.large_used,
            large_committed: heap.large_committed,
            tenured_used: heap.tenured_used,
            tenured_committed: heap.tenured_committed,
            released_bytes: heap.released_bytes,
            promotion_age: heap.promotion_age,
        }
    }
}

impl TlabStats {
    /// A TLAB with at most its size over this left is replaced, so a request no larger than that
    /// never goes outside.
    pub const WASTE_FRACTION: u64 = runtime::TLAB_WASTE_FRACTION as u64;

    fn new(
        threads: Vec<ThreadStats>,
        folded: runtime::FoldedThreads,
        outside_sites: Vec<OutsideSite>,
    ) -> Self {
        let sum = |figure: fn(&ThreadStats) -> u64| threads.iter().map(figure).sum::<u64>();
        let runtime::FoldedThreads {
            count, refills, inside_bytes, outside_bytes, waste_bytes, ..
        } = folded;
        Self {
            refills: refills + sum(|thread| thread.refills),
            inside_bytes: inside_bytes + sum(|thread| thread.inside_bytes),
            outside_bytes: outside_bytes + sum(|thread| thread.outside_bytes),
            outside_allocations: outside_sites.iter().map(|site| site.allocations).sum(),
            waste_bytes: waste_bytes + sum(|thread| thread.waste_bytes),
            threads,
            folded_threads: FoldedThreads {
                count,
                refills,
                inside_bytes,
                outside_bytes,
                waste_bytes,
            },
            outside_sites,
        }
    }
}

impl ThreadStats {
    fn new(thread: &runtime::ThreadStats) -> Self {
        Self {
            id: thread.id,
            size: thread.size,
            refills: thread.refills,
            inside_bytes: thread.inside_bytes,
            outside_bytes: thread.outside_bytes,
            waste_bytes: thread.waste_bytes,
        }
    }
}

impl Vm {
    /// What the collector and the TLABs have done so far. Every program keeps these figures.
    pub fn stats(&self) -> Stats {
        let stats = self.runtime().stats();
        let threads = stats.threads.iter().map(ThreadStats::new).collect();
        let sites = outside::resolve(self, &stats.outside_sites);
        let compilations = self.program().tiers().into_iter().flat_map(|it| it.compilations(0));
        Stats {
            elapsed_ms: milliseconds(stats.elapsed),
            program_ms: milliseconds(stats.elapsed.saturating_sub(stats.pauses.total)),
            gc: GcStats::new(stats.gc, stats.pauses),
            heap: HeapStats::new(stats.heap),
            tlab: TlabStats::new(threads, stats.folded, sites),
            compilations: compilations
                .map(|it| Compilation::new(it, self.runtime().started()))
                .collect(),
            allocation_profile: self.allocation_profile(),
            out_of_memory: self.census_at_exhaustion(),
        }
    }
}
