//! What the passes achieved and what a run did, as data.
//!
//! [`Counts`] and [`Explanation`]s come from an [`Optimization`](crate::Optimization) or, with the
//! figures of a run, from a [`Vm`](crate::Vm), which also gives [`Stats`]. All of them serialise
//! with the keys that the `unbar` command prints.

mod compilations;
mod counts;
mod explanation;
mod outside;
mod stats;

pub use compilations::{Compilation, Tier};
pub use counts::Counts;
pub use explanation::{Decision, Explanation, LoopExplanation, Outcome, Step, Subject};
pub use outside::{OutsideReason, OutsideSite};
pub use stats::{FoldedThreads, GcStats, HeapStats, Stats, ThreadStats, TlabStats};

impl crate::Optimization {
    /// How long each pass took, and each step that runs whatever the passes, in their order.
    pub fn timings(&self) -> impl Iterator<Item = (&'static str, std::time::Duration)> {
        self.optimized().timings.iter().copied()
    }
}
