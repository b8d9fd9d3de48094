//! Whether pauses grow with the live data, under steady churn in tenured space.

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use unbar::report::GcStats;
use unbar::{CompileOptions, Module, Program, Vm};

use crate::events::PauseLog;
use crate::harness::{GIB, Harness, KIB, MIB, call, percentile_99, progress};
use crate::table::{Cell, Table, Unit};

const SOURCE: &str = include_str!("../../micro/churn.ir");

pub const CHAIN_BYTES: u64 = KIB;
pub const HEAP_OVER_LIVE: u64 = 3;
const MAX_GROWTH: f64 = 2.0;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let program = Module::parse("churn.ir", SOURCE)?.compile(&CompileOptions::default())?;
    let sizes = harness.scaled([100 * MIB, GIB], [MIB, 4 * MIB]);
    // Both heaps replace as many bytes, so that their percentiles rest on as many pauses.
    let replaced = 2 * sizes[1];
    let filling = progress("Filling the heaps", sizes.len() as u64);
    let heaps = filling.wrap_iter(sizes.iter()).map(|&live| Heap::new(&program, live, replaced));
    let mut heaps = heaps.collect::<Result<Vec<_>>>()?;
    drop(filling);
    let title = "Pauses under steady churn";
    let p99 = harness.alternate(title, 0, &mut heaps, Heap::churn)?;

    let columns = ["live data", "full", "cycles", "pauses", "99th percentile", "longest"];
    let mut table = Table::new("pauses", title, &columns);
    let mut full = 0;
    for (heap, p99) in heaps.iter_mut().zip(&p99) {
        call(&mut heap.vm, "check", &[])?;
        let (before, after) = (&heap.before, heap.vm.stats().gc);
        full += after.full - before.full;
        let cells = [
            Cell::count(after.full - before.full),
            Cell::count(after.concurrent_cycles - before.concurrent_cycles),
            Cell::count(after.pauses - before.pauses),
            Cell::measured(p99, Unit::Milliseconds),
            Cell::single(heap.longest_ms, Unit::Milliseconds),
        ];
        table.row(HumanBytes(heap.live), cells);
    }
    let growth = p99[1].over(&p99[0]);
    let shown = Cell::measured(&growth, Unit::Ratio);
    table.note(format_args!("The larger heap's 99th percentile is {shown} the smaller's."));
    table.goal(format_args!("at most {MAX_GROWTH}×"), growth.summary().median <= MAX_GROWTH);
    table.goal("no full collection", full == 0);
    table.note(harness.conditions());
    Ok(vec![table])
}

struct Heap {
    vm: Vm,
    log: PauseLog,
    live: u64,
    /// The bytes that one repeat replaces.
    replaced: u64,
    /// The collector's figures when the steady phase began.
    before: GcStats,
    longest_ms: f64,
}

impl Heap {
    /// Fills the heap, and churns it until the collector has settled.
    fn new(program: &Program, live: u64, replaced: u64) -> Result<Self> {
        let mut log = PauseLog::default();
        let mut vm = log.attach(Vm::builder(program)).heap(HEAP_OVER_LIVE * live).build()?;
        call(&mut vm, "fill", &[live / CHAIN_BYTES])?;
        let allocated = vm.stats().tlab.inside_bytes + vm.stats().tlab.outside_bytes;
        ensure!(allocated >= live, "the table holds {allocated} bytes, not {live}");
        call(&mut vm, "replace", &[replaced / CHAIN_BYTES])?;
        log.take()?;
        let before = vm.stats().gc;
        Ok(Self { vm, log, live, replaced, before, longest_ms: 0.0 })
    }

    /// Gives the 99th percentile of this repeat's pauses.
    fn churn(&mut self) -> Result<f64> {
        call(&mut self.vm, "replace", &[self.replaced / CHAIN_BYTES])?;
        let pauses: Vec<_> = self.log.take()?.iter().map(|pause| pause.pause_ms).collect();
        self.longest_ms = pauses.iter().copied().fold(self.longest_ms, f64::max);
        percentile_99(pauses).context("the event log shows no pause")
    }
}
