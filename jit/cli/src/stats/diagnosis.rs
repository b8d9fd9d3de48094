//! Says which lines allocate much outside TLABs, and what would end it.
//!
//! A request goes outside when it does not fit and the TLAB has more than its waste limit left. So
//! a request that is no larger than that limit never does, and the advice rests on this alone.

use unbar::report::{OutsideReason, OutsideSite, Stats, ThreadStats, TlabStats};

use super::place;
use crate::text::{self, Table, amount, bytes, heading, printable};

const MIB: u64 = 1 << 20;
/// Less than this share of all bytes is not worth anybody's time.
const NOTABLE_PERCENT: u64 = 10;
/// Lines are named until they make up this share of what went outside.
const EXPLAINED_PERCENT: u64 = 90;
const MAX_NAMED: usize = 5;
/// Objects that need a larger TLAB than this are too large for eden under any options.
const LARGEST_USEFUL_TLAB: u64 = 256 * MIB;
/// With fewer TLABs for each thread in eden, threads would collect just to get one.
const TLABS_IN_EDEN: u64 = 2;

pub fn diagnose(stats: &Stats) -> Option<String> {
    let tlab = &stats.tlab;
    let allocated = tlab.inside_bytes + tlab.outside_bytes;
    if tlab.outside_bytes == 0 || tlab.outside_bytes * 100 < allocated * NOTABLE_PERCENT {
        return None;
    }
    let culprits = culprits(tlab);
    let mut table = Table::headless();
    let mut say = |label: &str, words: String| table.push([label, &words]);
    culprits.iter().take(MAX_NAMED).for_each(|site| say("cause", cause(site, tlab)));
    remedies(culprits, stats).into_iter().for_each(|remedy| say("remedy", remedy));
    let share = text::percent(tlab.outside_bytes, allocated);
    let title = format!("Diagnosis: {share} of the bytes took the slow path outside TLABs");
    Some(heading(&title) + &table.render())
}

fn culprits(tlab: &TlabStats) -> &[OutsideSite] {
    let mut explained = 0;
    let needed = tlab.outside_sites.iter().take_while(|site| {
        let more = explained * 100 < tlab.outside_bytes * EXPLAINED_PERCENT;
        explained += site.bytes;
        more
    });
    &tlab.outside_sites[..needed.count()]
}

fn cause(site: &OutsideSite, tlab: &TlabStats) -> String {
    let (largest, size) = (bytes(site.largest_request), bytes(site.tlab_size));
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
        place(site),
        amount(site.allocations, "object"),
        printable(&site.ty),
        text::percent(site.bytes, tlab.outside_bytes),
    )
}

fn remedies(culprits: &[OutsideSite], stats: &Stats) -> Vec<String> {
    if culprits.iter().any(|site| site.reason == OutsideReason::NoTlab) {
        return vec!["run without --no-tlab".into()];
    }
    let sizes = culprits.iter().map(|site| site.tlab_size);
    let smallest = sizes.chain(allocating(stats).map(|thread| thread.size)).min().unwrap_or(0);
    let [safe, tlab] = [smallest / TlabStats::WASTE_FRACTION, smallest].map(bytes);
    let smaller = format!(
        "reuse those objects, or keep them within {safe}, which a TLAB of {tlab} always takes"
    );
    let needed = |site: &OutsideSite| site.largest_request * TlabStats::WASTE_FRACTION;
    let helpful = culprits.iter().map(needed).filter(|&size| size <= LARGEST_USEFUL_TLAB).max();
    let mut remedies = vec![smaller];
    remedies.extend(helpful.map(|size| format!("or run with {}", options_for(size, stats))));
    if culprits.iter().any(|site| needed(site) > LARGEST_USEFUL_TLAB) {
        let limit = bytes(LARGEST_USEFUL_TLAB / TlabStats::WASTE_FRACTION);
        remedies.push(format!("no --tlab-size helps objects over {limit}: eden never takes them"));
    }
    remedies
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
