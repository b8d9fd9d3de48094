//! What compiling while running costs once a program is warm, and what it saves at the start.

use std::io;

use anyhow::{Result, ensure};
use unbar::{CompileMode, CompileOptions, Module, Vm};

use crate::generated;
use crate::harness::{Harness, Samples, geometric_mean, timed};
use crate::table::{Cell, Table, Unit};
use crate::workloads::{self, Invocation};

const MAX_MEAN: f64 = 1.0;
const MAX_OF_ANY: f64 = 1.15;
const MAX_OVER_READING: f64 = 1.5;

/// After so many rounds, the compiler's thread has nothing left to do.
const WARM_UP_ROUNDS: u32 = 5;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    Ok(vec![warm(harness)?, first_output(harness)?])
}

fn tiered() -> CompileOptions {
    CompileOptions::default().compile(CompileMode::Tiered)
}

fn warm(harness: &Harness) -> Result<Table> {
    let columns = ["program", "eager", "tiered", "ratio"];
    let mut table = Table::new("tiers-warm", "Warm time with tiers", &columns);
    let mut ratios = Vec::new();
    for Invocation { name, module, words } in workloads::invocations(harness)? {
        let times = warm_times(harness, &name, &module, &words)?;
        let ratio = Cell::measured(ratios.push_mut(times[1].over(&times[0])), Unit::Ratio);
        let times = times.iter().map(|time| Cell::measured(time, Unit::Milliseconds));
        table.row(name, times.chain([ratio]));
    }
    let mean = geometric_mean(&ratios).expect("there are workloads");
    let cells = [Cell::default(), Cell::default(), Cell::measured(&mean, Unit::Ratio)];
    table.row("**geometric mean**", cells);
    table.goal(format_args!("a mean of at most {MAX_MEAN}×"), mean.summary().median <= MAX_MEAN);
    let all_are_near = ratios.iter().all(|ratio| ratio.summary().median <= MAX_OF_ANY);
    table.goal(format_args!("none above {MAX_OF_ANY}×"), all_are_near);
    table.note(harness.conditions());
    Ok(table)
}

/// The times of `@main` when compiled eagerly, and with tiers. Each side keeps one VM.
fn warm_times(
    harness: &Harness,
    name: &str,
    module: &Module,
    words: &[String],
) -> Result<Vec<Samples>> {
    let vm = |options| {
        Vm::builder(&module.compile(&options)?).arguments(words).output(io::sink()).build()
    };
    let (mut vms, values) =
        ([vm(CompileOptions::default())?, vm(tiered())?], module.main_arguments(words)?);
    harness.alternate(name, WARM_UP_ROUNDS, &mut vms, |vm| {
        let mut status = 0;
        let time = timed(|| vm.run_main(&values).map(|ended| status = ended))?;
        ensure!(status == 0, "it ends with status {status}");
        Ok(time)
    })
}

fn first_output(harness: &Harness) -> Result<Table> {
    let source = generated::mostly_unrun(harness.scaled(2800, 3));
    let read = || Module::parse("generated.ir", &source);
    let times = harness.alternate("The first output", 1, &mut [false, true], |&mut runs| {
        timed(|| {
            let module = read()?;
            let program = runs.then(|| module.compile(&tiered())).transpose()?;
            let vm = program.map(|it| Vm::builder(&it).output(io::sink()).build());
            let mut vm = vm.transpose()?;
            vm.as_mut().map(|vm| vm.run_main(&[0_i64.into()])).transpose()?;
            Ok((module, vm))
        })
    })?;
    let columns = ["lines", "read and verify", "and run", "ratio"];
    let mut table =
        Table::new("tiers-first-output", "A large module of which little runs", &columns);
    let ratio = times[1].over(&times[0]);
    let cells = times.iter().map(|time| Cell::measured(time, Unit::Milliseconds));
    let lines = Cell::count(source.lines().count() as u64);
    table.row(lines, cells.chain([Cell::measured(&ratio, Unit::Ratio)]));
    table.goal(
        format_args!("at most {MAX_OVER_READING}×"),
        ratio.summary().median <= MAX_OVER_READING,
    );
    table.note(harness.conditions());
    Ok(table)
}
