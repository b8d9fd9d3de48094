//! What the passes achieved and what a run did, as data.
//!
//! [`Counts`] and [`Explanation`]s come from an [`Optimization`](crate::Optimization) or, with the
//! figures of a run, from a [`Vm`](crate::Vm), which also gives [`Stats`]. An
//! [`Inspector`](crate::Inspector) gives a [`HeapCensus`] and a [`ThreadDump`]. All of them serialise
//! with the keys that the `unbar` command prints.

mod allocation;
mod census;
mod compilations;
mod counts;
mod exits;
mod explanation;
mod names;
mod outside;
mod reason;
mod snapshot;
mod stats;
mod summary;
mod threads;

pub use allocation::{AllocatingStack, AllocationProfile};
pub use census::{CensusDiff, HeapCensus, HeapRoot, LiveType, PathStep, RootPath, TypeChange};
pub use compilations::{Compilation, Tier};
pub use counts::Counts;
pub use exits::BarrierExits;
pub use explanation::{Decision, Explanation, LoopExplanation, Outcome, Step, Subject};
pub use outside::{OutsideCaller, OutsideReason, OutsideSite};
pub use reason::Reason;
pub use snapshot::HeapSnapshot;
pub use stats::{FoldedThreads, GcStats, HeapStats, Stats, ThreadStats, TlabStats};
pub use summary::{LineCost, ReasonCost, Remainder, Summary};
pub use threads::{Lock, ThreadDump, ThreadReport, ThreadState};

impl crate::Optimization {
    /// How long each pass took, and each step that runs whatever the passes, in their order.
    pub fn timings(&self) -> impl Iterator<Item = (&'static str, std::time::Duration)> {
        self.optimized().timings.iter().copied()
    }
}
