//! What the passes left, added up by reason and by line.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Explanation, Reason};
use crate::Location;

/// The barriers and heap allocations that remain. Each list has the costliest first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The sum of all that remains.
    #[serde(flatten)]
    pub total: Remainder,
    /// What remains, grouped by its first cause.
    pub by_reason: Vec<ReasonCost>,
    /// What remains, grouped by position, or for want of one by line of IR.
    pub by_line: Vec<LineCost>,
}

/// Some barriers and heap allocations. They count as executed if there was a run, and else as
/// places in the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remainder {
    /// How many explanations were added up.
    pub sites: u64,
    /// As [`Counts::barriers`](super::Counts::barriers).
    pub barriers: u64,
    /// The barriers that had real work. It is 0 with no run.
    pub barrier_work: u64,
    /// As [`Counts::heap_allocations`](super::Counts::heap_allocations).
    pub heap_allocations: u64,
    /// The size of the heap allocations. It is 0 with no run.
    pub heap_bytes: u64,
}

/// What remains for one reason.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReasonCost {
    /// Why it remains.
    pub reason: Reason,
    /// How much remains.
    #[serde(flatten)]
    pub left: Remainder,
}

/// What remains of one line, in all its copies.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineCost {
    /// Its first instruction that costs anything.
    #[serde(flatten)]
    pub location: Location,
    /// How much remains.
    #[serde(flatten)]
    pub left: Remainder,
}

impl Remainder {
    /// What the passes try to be rid of: barriers and heap allocations, each counting as one.
    pub fn cost(&self) -> u64 {
        self.barriers + self.heap_allocations
    }

    fn add(&mut self, site: &Explanation) {
        let counts = site.executed.unwrap_or(site.in_code);
        self.sites += 1;
        self.barriers += counts.barriers;
        self.barrier_work += site.barrier_work.unwrap_or(0);
        self.heap_allocations += counts.heap_allocations;
        self.heap_bytes += counts.heap_bytes;
    }
}

impl Summary {
    /// Adds up those of `sites` that cost anything. After a run, that leaves out what never ran.
    pub fn of<'a>(sites: impl IntoIterator<Item = &'a Explanation>) -> Self {
        let (mut total, mut reasons, mut lines) =
            (Remainder::default(), IndexMap::new(), IndexMap::new());
        for site in sites {
            let counts = site.executed.unwrap_or(site.in_code);
            let Some(reason) =
                site.reason.filter(|_| counts.barriers + counts.heap_allocations > 0)
            else {
                continue;
            };
            let Location { function, line, position, .. } = &site.location;
            let key = (function, position.as_ref().ok_or(line));
            let left = Remainder::default();
            total.add(site);
            reasons.entry(reason).or_insert(ReasonCost { reason, left }).left.add(site);
            lines
                .entry(key)
                .or_insert_with(|| LineCost { location: site.location.clone(), left })
                .left
                .add(site);
        }
        let (mut by_reason, mut by_line): (Vec<_>, Vec<_>) =
            (reasons.into_values().collect(), lines.into_values().collect());
        by_reason.sort_by_key(|it| Reverse(it.left.cost()));
        by_line.sort_by_key(|it| Reverse(it.left.cost()));
        Self { total, by_reason, by_line }
    }
}
