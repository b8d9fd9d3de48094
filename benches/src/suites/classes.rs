//! What the passes remove from Java programs that the user supplies.

use std::io;

use anyhow::{Result, ensure};
use indicatif::HumanBytes;
use unbar_java::Importer;

use crate::harness::{Harness, progress};
use crate::ladder::{Ladder, Savings, by_pass};
use crate::table::{Cell, Table};

/// A run with fewer reference stores says little about barriers, and is left out of the mean.
const MIN_STORES: u64 = 100_000;
const MIN_BARRIERS_REMOVED: f64 = 82.0;
/// A run that allocates no more than this is left out of the mean of bytes saved.
const MIN_HEAP_BYTES: u64 = 10 << 20;
const MIN_BYTES_SAVED: f64 = 35.0;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let options = harness.options;
    let Some(importer) = options.java_program() else {
        eprintln!("skipping the suite `classes`: it needs --classes");
        return Ok(Vec::new());
    };
    let bar = progress("Counting the Java programs", options.arguments.len() as u64);
    let ladders = bar.wrap_iter(options.arguments.iter()).map(|line| climb(&importer, line));
    let ladders = ladders.collect::<Result<Vec<_>>>()?;
    Ok(vec![totals(&ladders), by_pass("classes-by-pass", &ladders)])
}

/// Such programs print their own times, so it is their exit status that must stay right.
fn climb(importer: &Importer, arguments: &str) -> Result<Ladder> {
    let import = importer.clone().arguments(arguments.split_whitespace()).import()?;
    Ladder::climb(arguments, &import.module, |builder| {
        let mut vm = builder.output(io::sink()).build()?;
        let status = vm.run_main(&[])?;
        ensure!(status == 0, "it ends with status {status}");
        Ok(vm)
    })
}

fn totals(ladders: &[Ladder]) -> Table {
    let columns = [&["arguments", "stores"][..], &Savings::COLUMNS].concat();
    let mut table = Table::new(
        "classes",
        "What all passes remove from Java programs, with a profile",
        &columns,
    );
    let (mut counted, mut allocating) = (Vec::new(), Vec::new());
    for ladder in ladders {
        let (stores, savings) = (ladder.with_no_passes().stores, ladder.final_savings());
        table.row(&ladder.name, [Cell::count(stores)].into_iter().chain(savings.cells()));
        counted.extend((stores >= MIN_STORES).then_some(savings));
        allocating.extend(
            (ladder.with_no_passes().heap_bytes > MIN_HEAP_BYTES).then(|| ladder.final_savings()),
        );
    }
    if !counted.is_empty() {
        let (mean, least) = (Savings::mean(&counted), Cell::count(MIN_STORES));
        table.row("**mean**", [Cell::default()].into_iter().chain(mean.cells()));
        table.note(format_args!(
            "The mean is over the {} with at least {least} stores.",
            counted.len()
        ));
        let goal = format!("a mean of {MIN_BARRIERS_REMOVED}% of barriers removed");
        table.goal(goal, mean.barriers >= MIN_BARRIERS_REMOVED);
    }
    if !allocating.is_empty() {
        let (mean, least) = (Savings::mean(&allocating).bytes, HumanBytes(MIN_HEAP_BYTES));
        let goal = format!(
            "a mean of {MIN_BYTES_SAVED}% of heap bytes saved by the {} that allocate over {least}, which is {mean:.1}%",
            allocating.len()
        );
        table.goal(goal, mean >= MIN_BYTES_SAVED);
    }
    table
}
