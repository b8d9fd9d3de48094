//! The report of `--stats`.

mod compiler;
mod diagnosis;

use crate::timing::Milliseconds;
use comfy_table::Cell;
use unbar::report::{OutsideReason, OutsideSite, Stats, ThreadStats, TlabStats};

use crate::text::{self, Table, amount, bytes, figure, heading, printable};

/// `--stats-json` has the rest.
const MAX_LINES: usize = 16;

pub fn render(stats: &Stats) -> String {
    let mut sections = compiler::sections(&stats.compilations);
    sections.extend([collector(stats), threads(&stats.tlab)]);
    sections.extend((!stats.tlab.outside_sites.is_empty()).then(|| outside_sites(&stats.tlab)));
    sections.extend(diagnosis::diagnose(stats));
    sections.join("\n")
}

fn collector(stats: &Stats) -> String {
    let Stats { gc, heap, .. } = stats;
    let [total, median, p99, longest, elapsed] =
        [gc.pause_total_ms, gc.pause_p50_ms, gc.pause_p99_ms, gc.pause_max_ms, stats.elapsed_ms]
            .map(Milliseconds);
    let [eden, eden_limit, tenured, limit] =
        [heap.eden_size, heap.eden_limit, heap.tenured_used, heap.limit].map(bytes);
    let cycles = amount(gc.concurrent_cycles, "concurrent cycle");
    let pauses = match gc.pauses {
        0 => format!("none in {elapsed}"),
        _ => format!("{total} of {elapsed}; median {median}, 99% within {p99}, longest {longest}"),
    };
    let mut table = Table::headless();
    table.push(["collections", &format!("{} minor, {cycles}, {} full", gc.minor, gc.full)]);
    table.push(["pauses", &pauses]);
    table.push(["promoted", &bytes(gc.promoted_bytes)]);
    if gc.pretenured_bytes != 0 {
        table.push(["pretenured", &bytes(gc.pretenured_bytes)]);
    }
    table.push(["heap", &format!("eden {eden} of {eden_limit}, tenured {tenured}, limit {limit}")]);
    heading("Collector") + &table.render()
}

fn threads(tlab: &TlabStats) -> String {
    let names = ["TLAB size", "refills", "inside", "outside", "outside share", "waste"];
    let mut table = Table::new([Cell::new("thread")].into_iter().chain(names.map(figure)));
    let mut push = |name: String, size: String, [refills, inside, outside, waste]: [u64; 4]| {
        let share = text::percent(outside, inside + outside);
        let cells = [size, refills.to_string(), bytes(inside), bytes(outside), share, bytes(waste)];
        table.push([Cell::new(name)].into_iter().chain(cells.map(figure)));
    };
    let mut busiest: Vec<&ThreadStats> = tlab.threads.iter().collect();
    busiest.sort_by_key(|thread| std::cmp::Reverse(thread.inside_bytes + thread.outside_bytes));
    for thread in busiest.into_iter().take(MAX_LINES) {
        let ThreadStats { id, size, refills, inside_bytes, outside_bytes, waste_bytes, .. } =
            *thread;
        push(id.to_string(), bytes(size), [refills, inside_bytes, outside_bytes, waste_bytes]);
    }
    let folded = &tlab.folded_threads;
    if folded.count > 0 {
        let sums = [folded.refills, folded.inside_bytes, folded.outside_bytes, folded.waste_bytes];
        push(format!("{} earlier", text::count(folded.count)), String::new(), sums);
    }
    if tlab.threads.len() > 1 {
        let totals = [tlab.refills, tlab.inside_bytes, tlab.outside_bytes, tlab.waste_bytes];
        push("all".into(), String::new(), totals);
    }
    heading("TLABs") + &table.render() + &omitted(tlab.threads.len(), "more thread")
}

fn outside_sites(tlab: &TlabStats) -> String {
    let words = ["site", "type", "reason"].map(Cell::new);
    let mut table =
        Table::new(words.into_iter().chain(["objects", "bytes", "largest"].map(figure)));
    for site in tlab.outside_sites.iter().take(MAX_LINES) {
        let words = [place(site), printable(&site.ty), reason(site.reason).into()];
        let sizes = [text::count(site.allocations), bytes(site.bytes), bytes(site.largest_request)];
        table.push(words.map(Cell::new).into_iter().chain(sizes.map(figure)));
    }
    heading("Allocated outside TLABs")
        + &table.render()
        + &omitted(tlab.outside_sites.len(), "more site")
}

fn omitted(lines: usize, noun: &str) -> String {
    match lines.saturating_sub(MAX_LINES) {
        0 => String::new(),
        rest => format!("and {}, which --stats-json lists\n", amount(rest as u64, noun)),
    }
}

fn place(site: &OutsideSite) -> String {
    site.location().map_or("the runtime".into(), |location| printable(&location.to_string()))
}

fn reason(reason: OutsideReason) -> &'static str {
    match reason {
        OutsideReason::TlabKept => "tlab_kept",
        OutsideReason::NoTlab => "no_tlab",
        _ => "too_large",
    }
}
