//! What barriers cost in time, with the passes and without, and what sampling allocation costs.

use std::io::{self, sink};

use anyhow::{Result, ensure};
use unbar::{CompileOptions, PassSet, Program, Vm};

use crate::harness::{Harness, Samples, geometric_mean, timed};
use crate::table::{Cell, Table, Unit};
use crate::workloads::{self, Invocation};

const MAX_SAMPLING: f64 = 1.03;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let invocations = workloads::invocations(harness)?;
    Ok(vec![barriers(harness, &invocations)?, sampling(harness, &invocations)?])
}

impl Invocation {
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

fn barriers(harness: &Harness, invocations: &[Invocation]) -> Result<Table> {
    let columns =
        ["program", "no passes, no barriers", "with them", "all passes, no barriers", "with them"];
    let mut table =
        Table::new("barrier-cost", "What barriers add to the program's own time", &columns);
    let mut ratios = [Vec::new(), Vec::new()];
    for invocation in invocations {
        let mut cells = Vec::new();
        for (passes, ratios) in [PassSet::none(), PassSet::all()].into_iter().zip(&mut ratios) {
            let options = CompileOptions::default().passes(passes);
            let compile =
                |without| invocation.module.compile(&options.clone().without_barriers(without));
            let mut programs = [compile(true)?, compile(false)?];
            let times = harness.alternate(
                &invocation.name,
                1,
                &mut programs,
                |program: &mut Program| {
                    let builder = Vm::builder(program).arguments(&invocation.words).output(sink());
                    let mut vm = builder.trace_all(true).build()?;
                    Ok(invocation.time(&mut vm, |_| Ok(()))? - vm.stats().gc.pause_total_ms)
                },
            )?;
            cells.push(Cell::measured(&times[0], Unit::Milliseconds));
            cells.push(Cell::measured(ratios.push_mut(times[1].over(&times[0])), Unit::Ratio));
        }
        table.row(&invocation.name, cells);
    }
    let means = ratios
        .iter()
        .flat_map(|ratios| [Cell::default(), Cell::measured(&mean(ratios), Unit::Ratio)]);
    table.row("**geometric mean**", means);
    table.note(harness.conditions());
    Ok(table)
}

fn sampling(harness: &Harness, invocations: &[Invocation]) -> Result<Table> {
    let mut table =
        Table::new("sampling-cost", "What --alloc-profile adds", &["program", "plain", "sampled"]);
    let mut ratios = Vec::new();
    for invocation in invocations {
        let program = invocation.module.compile(&CompileOptions::default())?;
        let times =
            harness.alternate(&invocation.name, 1, &mut [false, true], |&mut is_sampled| {
                let builder = Vm::builder(&program).arguments(&invocation.words).output(sink());
                let write =
                    |vm: &Vm| vm.allocation_profile().map_or(Ok(()), |it| it.write_folded(sink()));
                invocation.time(&mut builder.sample_allocation(is_sampled).build()?, write)
            })?;
        let ratio = Cell::measured(ratios.push_mut(times[1].over(&times[0])), Unit::Ratio);
        table.row(&invocation.name, [Cell::measured(&times[0], Unit::Milliseconds), ratio]);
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
