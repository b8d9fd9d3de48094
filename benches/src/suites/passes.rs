//! What the passes remove from the workloads, and how much faster that makes them.

use std::io;

use anyhow::{Context, Result, ensure};
use unbar::report::Counts;
use unbar::{Capture, CompileOptions, Pass, PassSet, Program, Vm};

use crate::harness::{Harness, progress, timed};
use crate::table::{Cell, Table, Unit};
use crate::workloads::{self, RAY_TRACER, Workload};

const MIN_BARRIERS_REMOVED: f64 = 70.0;
const MIN_RAY_TRACER_BYTES_SAVED: f64 = 90.0;
const MAX_SLOWDOWN: f64 = 1.05;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let bar = progress("Counting the workloads", workloads::ALL.len() as u64);
    let count = |workload: &Workload| Ladder::climb(harness, workload).context(workload.name);
    let ladders = bar.wrap_iter(workloads::ALL.iter()).map(count).collect::<Result<Vec<_>>>()?;
    drop(bar);
    Ok(vec![totals(&ladders), speed_ups(harness)?, by_pass(&ladders)])
}

/// A workload's executed counts with no passes, and as each pass joins those before it.
struct Ladder {
    workload: &'static str,
    rungs: Vec<(&'static str, Counts)>,
}

impl Ladder {
    fn climb(harness: &Harness, workload: &Workload) -> Result<Self> {
        let module = workload.module()?;
        let count = |passes| -> Result<_> {
            let program = module.compile(&CompileOptions::default().passes(passes).count(true))?;
            let output = Capture::default();
            let mut vm = Vm::builder(&program).output(output.clone()).build()?;
            vm.run_main(&workload.arguments(harness))?;
            Ok((vm.counts(), output.bytes()))
        };
        let mut passes = PassSet::none();
        let (counts, expected) = count(passes)?;
        let mut rungs = vec![("none", counts)];
        for &pass in Pass::ALL {
            passes = passes.with(pass);
            let (counts, output) = count(passes)?;
            ensure!(output == expected, "the output changes with the passes {passes}");
            rungs.push((pass.name(), counts));
        }
        Ok(Self { workload: workload.name, rungs })
    }

    fn savings(&self, after: &Counts) -> Savings {
        let before = &self.rungs[0].1;
        let fall = |before: u64, after: u64| before as f64 - after as f64;
        let of_barriers = |count: f64| 100.0 * count / before.barriers as f64;
        let barriers = of_barriers(fall(before.barriers, after.barriers));
        let stores = of_barriers(fall(before.stores, after.stores));
        let bytes = 100.0 * fall(before.heap_bytes, after.heap_bytes) / before.heap_bytes as f64;
        Savings { stores, elided: barriers - stores, barriers, bytes }
    }

    fn final_savings(&self) -> Savings {
        self.savings(&self.rungs[self.rungs.len() - 1].1)
    }
}

/// Percentages of what runs with no passes.
struct Savings {
    /// Barriers that went with their stores.
    stores: f64,
    /// Barriers that went from stores that remain, less those that a pass added.
    elided: f64,
    /// Both together.
    barriers: f64,
    bytes: f64,
}

impl Savings {
    const COLUMNS: [&str; 4] =
        ["stores removed", "barriers elided", "together", "heap bytes saved"];

    fn cells(&self) -> [Cell; 4] {
        let shares = [self.stores, self.elided, self.barriers, self.bytes];
        shares.map(|share| Cell::single(share, Unit::Percent))
    }

    fn mean(all: &[Self]) -> Self {
        let mean = |share: fn(&Self) -> f64| all.iter().map(share).sum::<f64>() / all.len() as f64;
        Self {
            stores: mean(|savings| savings.stores),
            elided: mean(|savings| savings.elided),
            barriers: mean(|savings| savings.barriers),
            bytes: mean(|savings| savings.bytes),
        }
    }
}

fn totals(ladders: &[Ladder]) -> Table {
    let columns = [&["workload"][..], &Savings::COLUMNS].concat();
    let mut table = Table::new("removed", "What all passes remove", &columns);
    let savings: Vec<_> = ladders.iter().map(Ladder::final_savings).collect();
    for (ladder, savings) in ladders.iter().zip(&savings) {
        table.row(ladder.workload, savings.cells());
        if ladder.workload == RAY_TRACER.name {
            let goal = format!("the ray tracer saves {MIN_RAY_TRACER_BYTES_SAVED}% of its bytes");
            table.goal(goal, savings.bytes >= MIN_RAY_TRACER_BYTES_SAVED);
        }
    }
    let mean = Savings::mean(&savings);
    table.row("**mean**", mean.cells());
    let goal = format!("a mean of {MIN_BARRIERS_REMOVED}% of barriers removed");
    table.goal(goal, mean.barriers >= MIN_BARRIERS_REMOVED);
    table
}

fn by_pass(ladders: &[Ladder]) -> Table {
    let counted = ["workload", "pass", "stores", "barriers", "heap bytes"];
    let columns = [&counted[..], &Savings::COLUMNS[..2]].concat();
    let mut table = Table::new("by-pass", "Executed counts after each pass", &columns);
    for ladder in ladders {
        for (pass, counts) in &ladder.rungs {
            let [stores, elided, ..] = ladder.savings(counts).cells();
            let counts = [counts.stores, counts.barriers, counts.heap_bytes].map(Cell::count);
            let cells = [Cell::text(pass)].into_iter().chain(counts).chain([stores, elided]);
            table.row(ladder.workload, cells);
        }
    }
    table
}

fn speed_ups(harness: &Harness) -> Result<Table> {
    let columns = ["workload", "size", "no passes", "all passes", "speed-up"];
    let mut table = Table::new("speed-up", "All passes against none", &columns);
    let mut none_slower = true;
    for workload in &workloads::ALL {
        let module = workload.module()?;
        let compile = |passes| module.compile(&CompileOptions::default().passes(passes));
        let mut programs = [compile(PassSet::none())?, compile(PassSet::all())?];
        let times =
            harness.alternate(workload.name, 1, &mut programs, |program: &mut Program| {
                let mut vm = Vm::builder(program).output(io::sink()).build()?;
                timed(|| vm.run_main(&workload.arguments(harness)))
            })?;
        let speed_up = times[0].over(&times[1]);
        none_slower &= speed_up.summary().median * MAX_SLOWDOWN >= 1.0;
        let cells = [
            Cell::count(workload.size(harness) as u64),
            Cell::measured(&times[0], Unit::Milliseconds),
            Cell::measured(&times[1], Unit::Milliseconds),
            Cell::measured(&speed_up, Unit::Ratio),
        ];
        table.row(workload.name, cells);
    }
    table.goal(
        format_args!("none takes over {MAX_SLOWDOWN} times as long with passes"),
        none_slower,
    );
    table.note(harness.conditions());
    Ok(table)
}
