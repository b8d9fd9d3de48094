//! Which sites and loops `explain` shows.

use std::cmp::Reverse;
use std::collections::HashSet;

use clap::{Args, ValueEnum};
use unbar::Location;
use unbar::report::{self, Explanation, LoopExplanation, Subject};

use crate::sites::cost;

#[derive(Args)]
#[command(next_help_heading = "What to show (repeat a filter to allow more)")]
pub struct Choice {
    /// Only the N sites that cost most, or all [default: 20 in the text after a run, else all]
    #[arg(long, value_name = "N", value_parser = top)]
    pub top: Option<usize>,
    /// Only what is written in, or inlined into, a function whose name has this text
    #[arg(long, value_name = "TEXT")]
    function: Vec<String>,
    /// Only sites of this kind
    #[arg(long, value_delimiter = ',')]
    kind: Vec<KindFilter>,
    /// Only sites with this outcome
    #[arg(long, value_delimiter = ',')]
    outcome: Vec<OutcomeFilter>,
}

fn top(text: &str) -> Result<usize, &'static str> {
    if text == "all" {
        Ok(usize::MAX)
    } else {
        text.parse().map_err(|_| "expected a number, or `all`")
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum KindFilter {
    Allocation,
    Store,
    Barrier,
    Loop,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OutcomeFilter {
    Heap,
    Folded,
    Stack,
    Barrier,
    Elided,
    Removed,
}

impl KindFilter {
    fn of(site: &Explanation) -> Self {
        match site.subject {
            Subject::Allocation { .. } => Self::Allocation,
            Subject::Store => Self::Store,
            _ => Self::Barrier,
        }
    }
}

impl OutcomeFilter {
    fn of(site: &Explanation) -> Self {
        match site.outcome {
            report::Outcome::Heap => Self::Heap,
            report::Outcome::Folded => Self::Folded,
            report::Outcome::Stack => Self::Stack,
            report::Outcome::Barrier => Self::Barrier,
            report::Outcome::Elided => Self::Elided,
            _ => Self::Removed,
        }
    }
}

fn allows<T: PartialEq>(chosen: &[T], found: T) -> bool {
    chosen.is_empty() || chosen.contains(&found)
}

/// The functions that some code was written in and inlined into.
fn functions<'a>(own: &'a Location, callers: &'a [Location]) -> impl Iterator<Item = &'a str> {
    callers.iter().chain([own]).map(|at| &*at.function)
}

impl Choice {
    pub fn filter(&self, sites: &mut Vec<Explanation>, loops: &mut Vec<LoopExplanation>) {
        let is_chosen =
            |name: &str| self.function.iter().any(|text| format!("@{name}").contains(text));
        let is_within = |own: &_, callers: &_| {
            self.function.is_empty() || functions(own, callers).any(is_chosen)
        };
        sites.retain(|site| {
            allows(&self.kind, KindFilter::of(site))
                && allows(&self.outcome, OutcomeFilter::of(site))
                && is_within(&site.location, &site.inlined_at)
        });
        let wants_loops = allows(&self.kind, KindFilter::Loop) && self.outcome.is_empty();
        loops.retain(|it| wants_loops && is_within(&it.location, &it.inlined_at));
    }
}

/// The costliest first. Of those that cost nothing, the passes saved most where most ran.
pub fn rank(sites: &mut [Explanation]) {
    sites.sort_by_key(|site| {
        let runs = site.executed.map(|counts| counts.stores + counts.stack_allocations);
        let spent = site.executed.as_ref().map(cost);
        Reverse((
            spent,
            cost(&site.in_code) > 0,
            runs.filter(|_| spent == Some(0)),
            spent.is_none().then(|| cost(&site.in_code)),
        ))
    });
}

/// Keeps the first sites, and as many of the loops in their functions. Gives how many of each it dropped.
pub fn keep_top(
    top: Option<usize>,
    sites: &mut Vec<Explanation>,
    loops: &mut Vec<LoopExplanation>,
) -> (usize, usize) {
    let (top, all) = (top.unwrap_or(usize::MAX), (sites.len(), loops.len()));
    if sites.len() > top {
        sites.truncate(top);
        let shown: HashSet<_> = sites.iter().map(|site| &site.location.function).collect();
        loops.retain(|it| shown.contains(&it.location.function));
    }
    loops.truncate(top);
    (all.0 - sites.len(), all.1 - loops.len())
}
