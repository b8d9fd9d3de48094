//! Compile time, and how it grows with the code.

use anyhow::Result;
use unbar::{CompileOptions, Module, PassSet};

use crate::harness::{Harness, timed};
use crate::table::{Cell, Table, Unit};
use crate::{generated, workloads};

const GROWTH: usize = 10;
const MAX_RATIO: f64 = 15.0;

#[derive(Clone, Copy)]
enum Work {
    Read,
    Passes,
    Compile(PassSet),
}

impl Work {
    const ALL: [(&str, Self); 4] = [
        ("read and verify", Self::Read),
        ("the passes alone", Self::Passes),
        ("compile, no passes", Self::Compile(PassSet::none())),
        ("compile, all passes", Self::Compile(PassSet::all())),
    ];

    fn milliseconds(self, module: &Module) -> Result<f64> {
        match self {
            Self::Read => timed(|| Module::parse(module.file_name(), module.source())),
            Self::Passes => timed(|| module.optimize(PassSet::all())),
            Self::Compile(passes) => {
                timed(|| module.compile(&CompileOptions::default().passes(passes)))
            }
        }
    }
}

pub fn of_workloads(harness: &Harness) -> Result<Table> {
    let columns = [&["workload", "lines"][..], &Work::ALL.map(|(name, _)| name)].concat();
    let mut table = Table::new("compile-time", "Compile time", &columns);
    for workload in &workloads::ALL {
        let module = workload.module()?;
        let what = format!("Compiling {}", workload.name);
        let mut work = Work::ALL;
        let times =
            harness.alternate(&what, 1, &mut work, |(_, work)| work.milliseconds(&module))?;
        let times = times.iter().map(|time| Cell::measured(time, Unit::Milliseconds));
        table.row(workload.name, [Cell::count(lines(&module))].into_iter().chain(times));
    }
    Ok(table)
}

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let (functions, steps) = harness.scaled((50, 200), (1, 2));
    let shapes = [
        ("more functions", [(functions, 8), (GROWTH * functions, 8)]),
        ("a longer function", [(1, steps), (1, GROWTH * steps)]),
    ];
    let columns = ["growth", "work", "small", "ten times as large", "ratio"];
    let mut table = Table::new("compile-growth", "How compile time grows", &columns);
    let (mut whole_is_linear, mut parts_are_linear) = (true, true);
    for (shape, sizes) in shapes {
        let [small, large] = sizes.map(|(functions, steps)| {
            Module::parse("generated.ir", &generated::program(functions, steps))
        });
        let mut modules = [small?, large?];
        for (name, work) in Work::ALL {
            let what = format!("Compile time with {shape}: {name}");
            let times =
                harness.alternate(&what, 1, &mut modules, |module| work.milliseconds(module))?;
            let ratio = times[1].over(&times[0]);
            let is_whole = matches!(work, Work::Compile(_));
            let linear = if is_whole { &mut whole_is_linear } else { &mut parts_are_linear };
            *linear &= ratio.summary().median <= MAX_RATIO;
            let times = times.iter().map(|time| Cell::measured(time, Unit::Milliseconds));
            let ratio = Cell::measured(&ratio, Unit::Ratio);
            table.row(shape, [Cell::text(name)].into_iter().chain(times).chain([ratio]));
        }
        let [small, large] = modules.each_ref().map(|module| Cell::count(lines(module)));
        table.note(format_args!("With {shape}, the module grows from {small} lines to {large}."));
    }
    table.goal(format_args!("compiling takes at most {MAX_RATIO} times as long"), whole_is_linear);
    table.goal("so do reading and the passes alone", parts_are_linear);
    table.note(harness.conditions());
    Ok(vec![table])
}

fn lines(module: &Module) -> u64 {
    module.source().lines().count() as u64
}
