//! Says which lines allocate much outside TLABs, and what would end it.
//!
//! A request goes outside when it does not fit and the TLAB has more than its waste limit left. So
//! a request that is no larger than that limit never does, and the advice rests on this. A larger TLAB
//! saves only the call of the runtime, and needs a larger eden, which falls out of the cache.

use unbar::report::{OutsideReason, Stats, ThreadStats, TlabStats};

use super::blame::Culprit;
use crate::text::{self, Table, amount, bytes, heading, printable};

const MIB: u64 = 1 << 20;
/// Less than this share of all bytes is not worth anybody's time.
const NOTABLE_PERCENT: u64 = 10;
/// Lines are named until they make up this share of what went outside.
const EXPLAINED_PERCENT: u64 = 90;
const MAX_NAMED: usize = 5;
/// Filling a larger object with zeros takes longer than its slow path does.
const LARGEST_WORTH_A_TLAB: u64 = 8 << 10;
/// With fewer TLABs for each thread in eden, threads would collect just to get one.
const TLABS_IN_EDEN: u64 = 2;

pub fn diagnose(stats: &Stats, culprits: &[Culprit]) -> Option<String> {
    let tlab = &stats.tlab;
    let allocated = tlab.inside_bytes + tlab.outside_bytes;
    let start_up: u64 = culprits.iter().filter(|it| it.is_start_up()).map(|it| it.bytes).sum();
    let avoidable = tlab.outside_bytes.saturating_sub(start_up);
    if avoidable == 0 || avoidable * 100 < allocated * NOTABLE_PERCENT {
        return None;
    }
    let culprits = main_culprits(culprits, tlab);
    let mut table = Table::headless();
    let mut say = |label: &str, words: String| table.push([label, &words]);
    culprits.iter().take(MAX_NAMED).for_each(|site| say("cause", cause(site, tlab)));
    remedies(culprits, stats).into_iter().for_each(|remedy| say("remedy", remedy));
    let share = text::percent(tlab.outside_bytes, allocated);
    let title = format!("Diagnosis: {share} of the bytes took the slow path outside TLABs");
    Some(heading(&title) + &table.render())
}

fn main_culprits<'c>(all: &'c [Culprit<'c>], tlab: &TlabStats) -> &'c [Culprit<'c>] {
    let mut explained = 0;
    let is_needed = |culprit: &&Culprit| {
        let more = explained * 100 < tlab.outside_bytes * EXPLAINED_PERCENT;
        explained += culprit.bytes;
        more
    };
    &all[..all.iter().take_while(is_needed).count()]
}

fn cause(culprit: &Culprit, tlab: &TlabStats) -> String {
    let site = culprit.site;
    let (largest, size) = (bytes(culprit.largest_request), bytes(site.tlab_size));
    let why = match site.reason {
        OutsideReason::NoTlab => "TLABs are off".into(),
        OutsideReason::TlabKept => {
            format!("up to {largest} did not fit in what was left of a TLAB of {size}")
        }
        _ if site.born_tenured > 0 => format!("up to {largest} is too large for the young spaces"),
        _ => format!("up to {largest} is more than a whole TLAB of {size}"),
    };
    format!(
        "{} made {} of type {}, {} of the bytes outside: {why}",
        culprit.place(),
        amount(culprit.allocations, "object"),
        printable(&site.ty),
        text::percent(culprit.bytes, tlab.outside_bytes),
    )
}

fn remedies(culprits: &[Culprit], stats: &Stats) -> Vec<String> {
    if culprits.iter().any(|it| it.site.reason == OutsideReason::NoTlab) {
        return vec!["run without --no-tlab".into()];
    }
    let largest = culprits.iter().map(|it| it.largest_request).max().unwrap_or(0);
    if largest > LARGEST_WORTH_A_TLAB {
        let advice = "reuse those objects, or make them smaller; no option helps, since zeroing \
            them costs more than the slow path does";
        return vec![advice.into()];
    }
    let sizes = culprits.iter().map(|it| it.site.tlab_size);
    let smallest = sizes.chain(allocating(stats).map(|thread| thread.size)).min().unwrap_or(0);
    let [safe, tlab] = [smallest / TlabStats::WASTE_FRACTION, smallest].map(bytes);
    vec![
        format!(
            "reuse those objects, or keep them within {safe}, which a TLAB of {tlab} always takes"
        ),
        format!("or run with {}", options_for(largest * TlabStats::WASTE_FRACTION, stats)),
    ]
}

fn allocating(stats: &Stats) -> impl Iterator<Item = &ThreadStats> {
    stats.tlab.threads.iter().filter(|thread| thread.inside_bytes + thread.outside_bytes > 0)
}

/// The options that give every thread a TLAB of at least `size`.
fn options_for(size: u64, stats: &Stats) -> String {
    let size = size.next_power_of_two();
    let mut options = format!("--tlab-size {} --no-tlab-resize", size_option(size));
    let eden = size * TLABS_IN_EDEN * allocating(stats).count() as u64;
    if eden > stats.heap.eden_limit {
        // The survivor spaces take less than half of the young generation.
        let young = 2 * eden;
        options += &format!(" --young {}", size_option(young));
        if 2 * young > stats.heap.limit {
            options += &format!(" --heap {}", size_option(young + stats.heap.limit));
        }
    }
    options
}

/// A size as an option takes it, rounded up to whole KiB.
fn size_option(size: u64) -> String {
    if size.is_multiple_of(MIB) {
        format!("{}m", size / MIB)
    } else {
        format!("{}k", size.div_ceil(1024))
    }
}
