//! What the passes remove from the workloads, and how much faster that makes them.

use std::io;

use anyhow::{Result, ensure};
use unbar::{Capture, CompileOptions, PassSet, Program, Vm};

use crate::harness::{Harness, progress, timed};
use crate::ladder::{Ladder, Savings, by_pass};
use crate::table::{Cell, Table, Unit};
use crate::workloads::{self, RAY_TRACER, Workload};

const MIN_BARRIERS_REMOVED: f64 = 82.0;
const MIN_RAY_TRACER_BYTES_SAVED: f64 = 90.0;
const MAX_SLOWDOWN: f64 = 1.05;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let bar = progress("Counting the workloads", workloads::ALL.len() as u64);
    let count = |workload: &Workload| climb(harness, workload);
    let ladders = bar.wrap_iter(workloads::ALL.iter()).map(count).collect::<Result<Vec<_>>>()?;
    drop(bar);
    Ok(vec![totals(&ladders), speed_ups(harness)?, by_pass("by-pass", &ladders)])
}

fn climb(harness: &Harness, workload: &Workload) -> Result<Ladder> {
    let mut expected = None;
    Ladder::climb(workload.name, &workload.module()?, |builder| {
        let output = Capture::default();
        let mut vm = builder.output(output.clone()).build()?;
        vm.run_main(&workload.arguments(harness))?;
        ensure!(
            *expected.get_or_insert_with(|| output.bytes()) == output.bytes(),
            "the output changes"
        );
        Ok(vm)
    })
}

fn totals(ladders: &[Ladder]) -> Table {
    let columns = [&["workload"][..], &Savings::COLUMNS].concat();
    let mut table = Table::new("removed", "What all passes remove, with a profile", &columns);
    let savings: Vec<_> = ladders.iter().map(Ladder::final_savings).collect();
    for (ladder, savings) in ladders.iter().zip(&savings) {
        table.row(&ladder.name, savings.cells());
        if ladder.name == RAY_TRACER.name {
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
