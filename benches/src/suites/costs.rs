//! What barriers cost in time, with the passes and without, and what sampling allocation costs.

use std::io::{self, sink};

use anyhow::{Result, ensure};
use unbar::{CompileOptions, Module, PassSet, Program, Vm};
use unbar_java::Importer;

use super::hotspot::geometric_mean;
use crate::harness::{Harness, Samples, timed};
use crate::table::{Cell, Table, Unit};
use crate::workloads;

const MAX_SAMPLING: f64 = 1.03;

/// A program with the words of its command line.
struct Subject {
    name: String,
    module: Module,
    words: Vec<String>,
}

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let mut subjects = Vec::new();
    for workload in &workloads::ALL {
        let words = vec![workload.size(harness).to_string()];
        subjects.push(Subject { name: workload.name.into(), module: workload.module()?, words });
    }
    if let Some(module) = harness.options.java_program().as_ref().map(Importer::import) {
        let module = module?.module;
        subjects.extend(harness.options.arguments.iter().map(|line| Subject {
            name: line.clone(),
            module: module.clone(),
            words: line.split_whitespace().map(String::from).collect(),
        }));
    }
    Ok(vec![barriers(harness, &subjects)?, sampling(harness, &subjects)?])
}

impl Subject {
    /// The milliseconds of `@main` and of `then`.
    fn time(&self, vm: &mut Vm, then: impl FnOnce(&Vm) -> io::Result<()>) -> Result<f64> {
        let (values, mut status) = (self.module.main_arguments(&self.words)?, 0);
        let time = timed(|| {
            status = vm.run_main(&values)?;
            then(vm).map_err(unbar::Error::Output)
        })?;
        ensure!(status == 0, "it ends with status {status}");
        Ok(time)
    }
}

fn barriers(harness: &Harness, subjects: &[Subject]) -> Result<Table> {
    let columns =
        ["program", "no passes, no barriers", "with them", "all passes, no barriers", "with them"];
    let mut table =
        Table::new("barrier-cost", "What barriers add to the program's own time", &columns);
    let mut ratios = [Vec::new(), Vec::new()];
    for subject in subjects {
        let mut cells = Vec::new();
        for (passes, ratios) in [PassSet::none(), PassSet::all()].into_iter().zip(&mut ratios) {
            let options = CompileOptions::default().passes(passes);
            let compile =
                |without| subject.module.compile(&options.clone().without_barriers(without));
            let mut programs = [compile(true)?, compile(false)?];
            let times =
                harness.alternate(&subject.name, 1, &mut programs, |program: &mut Program| {
                    let builder = Vm::builder(program).arguments(&subject.words).output(sink());
                    let mut vm = builder.trace_all(true).build()?;
                    Ok(subject.time(&mut vm, |_| Ok(()))? - vm.stats().gc.pause_total_ms)
                })?;
            cells.push(Cell::measured(&times[0], Unit::Milliseconds));
            cells.push(Cell::measured(ratios.push_mut(times[1].over(&times[0])), Unit::Ratio));
        }
        table.row(&subject.name, cells);
    }
    let means = ratios
        .iter()
        .flat_map(|ratios| [Cell::default(), Cell::measured(&mean(ratios), Unit::Ratio)]);
    table.row("**geometric mean**", means);
    table.note(harness.conditions());
    Ok(table)
}

fn sampling(harness: &Harness, subjects: &[Subject]) -> Result<Table> {
    let mut table =
        Table::new("sampling-cost", "What --alloc-profile adds", &["program", "plain", "sampled"]);
    let mut ratios = Vec::new();
    for subject in subjects {
        let program = subject.module.compile(&CompileOptions::default())?;
        let times = harness.alternate(&subject.name, 1, &mut [false, true], |&mut is_sampled| {
            let builder = Vm::builder(&program).arguments(&subject.words).output(sink());
            let write =
                |vm: &Vm| vm.allocation_profile().map_or(Ok(()), |it| it.write_folded(sink()));
            subject.time(&mut builder.sample_allocation(is_sampled).build()?, write)
        })?;
        let ratio = Cell::measured(ratios.push_mut(times[1].over(&times[0])), Unit::Ratio);
        table.row(&subject.name, [Cell::measured(&times[0], Unit::Milliseconds), ratio]);
    }
    let mean = mean(&ratios);
    table.row("**geometric mean**", [Cell::default(), Cell::measured(&mean, Unit::Ratio)]);
    table.goal(format_args!("a mean under {MAX_SAMPLING}×"), mean.summary().median < MAX_SAMPLING);
    table.note(harness.conditions());
    Ok(table)
}

fn mean(ratios: &[Samples]) -> Samples {
    geometric_mean(ratios).expect("there are workloads")
}
