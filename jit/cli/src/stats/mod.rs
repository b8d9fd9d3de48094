//! The report of `--stats`.

mod blame;
mod compiler;
mod diagnosis;

use comfy_table::Cell;
use unbar::report::{AllocationProfile, OutsideReason, Stats, ThreadStats, TlabStats};

use crate::sites::{self, Language};
use crate::text::{self, Table, amount, bytes, figure, heading, printable};
use crate::timing::Milliseconds;

/// No table has more lines than this. `--stats-json` has the rest.
const MAX_LINES: usize = 16;

pub fn render(stats: &Stats, was_imported: bool) -> String {
    let language = if was_imported { Language::Java } else { blame::language_of(&stats.tlab) };
    let culprits = blame::culprits(&stats.tlab, language);
    let mut sections = compiler::sections(&stats.compilations, language);
    sections.extend([collector(stats), threads(&stats.tlab)]);
    sections.extend((!stats.tlab.outside_sites.is_empty()).then(|| outside_sites(&culprits)));
    sections.extend(diagnosis::diagnose(stats, &culprits));
    sections.extend(stats.allocation_profile.as_ref().map(allocators));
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
    if gc.pauses != 0 {
        table.push(["program", &format!("{} without the pauses", Milliseconds(stats.program_ms))]);
        let (mean, most) = (gc.remembered_total as f64 / gc.pauses as f64, gc.remembered_max);
        table.push(["remembered", &format!("{mean:.1} objects at the mean pause, {most} at most")]);
    }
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

fn outside_sites(culprits: &[blame::Culprit]) -> String {
    let words = ["site", "type", "reason"].map(Cell::new);
    let mut table =
        Table::new(words.into_iter().chain(["objects", "bytes", "largest"].map(figure)));
    for it in culprits.iter().take(MAX_LINES) {
        let words = [it.place(), printable(&it.site.ty), reason(it.site.reason).into()];
        let sizes = [text::count(it.allocations), bytes(it.bytes), bytes(it.largest_request)];
        table.push(words.map(Cell::new).into_iter().chain(sizes.map(figure)));
    }
    heading("Allocated outside TLABs") + &table.render() + &omitted(culprits.len(), "more site")
}

fn allocators(profile: &AllocationProfile) -> String {
    let mut table = Table::new(
        ["bytes", "error"].map(figure).into_iter().chain(["type", "made by"].map(Cell::new)),
    );
    for stack in profile.stacks.iter().take(MAX_LINES) {
        let innermost = stack
            .functions
            .iter()
            .rev()
            .take(3)
            .map(|name| format!("@{}", sites::without_descriptor(name)));
        let words =
            [printable(&stack.ty), printable(&innermost.collect::<Vec<_>>().join(" from "))];
        let sizes = [bytes(stack.bytes), format!("±{}", bytes(stack.error_bytes))];
        table.push(sizes.map(figure).into_iter().chain(words.map(Cell::new)));
    }
    heading("Allocation by call stack")
        + &table.render()
        + &omitted(profile.stacks.len(), "more stack")
}

fn omitted(lines: usize, noun: &str) -> String {
    match lines.saturating_sub(MAX_LINES) {
        0 => String::new(),
        rest => format!("and {}, which --stats-json lists\n", amount(rest as u64, noun)),
    }
}

fn reason(reason: OutsideReason) -> &'static str {
    match reason {
        OutsideReason::TlabKept => "tlab_kept",
        OutsideReason::NoTlab => "no_tlab",
        _ => "too_large",
    }
}
