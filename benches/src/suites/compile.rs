//! Compile time, and how it grows with the code.

use std::{env, thread};

use anyhow::{Context, Result, ensure};
use unbar::{CompileOptions, Module, PassSet};

use crate::harness::{Harness, progress, timed};
use crate::table::{Cell, Table, Unit};
use crate::{generated, valgrind, workloads};

const GROWTH: usize = 10;
const MAX_RATIO: f64 = 13.0;

/// As the first argument, it makes the runner do one piece of work, for valgrind to count. The
/// index of a shape, a size and the index of the work follow.
const FLAG: &str = "--compile-once";

/// A way for a program to grow.
struct Shape {
    name: &'static str,
    /// The smaller size: in earnest, and for a smoke test.
    sizes: (usize, usize),
    program: fn(usize) -> String,
}

const SHAPES: [Shape; 3] = [
    Shape { name: "more functions", sizes: (50, 1), program: |size| generated::program(size, 8) },
    Shape {
        name: "a longer function",
        sizes: (200, 2),
        program: |size| generated::program(1, size),
    },
    Shape { name: "more live references", sizes: (300, 1), program: generated::live_references },
];

impl Shape {
    fn module(&self, size: usize) -> Result<Module> {
        Ok(Module::parse("generated.ir", &(self.program)(size))?)
    }
}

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
    let columns = ["growth", "work", "small", "ten times as large", "ratio", "in instructions"];
    let mut table = Table::new("compile-growth", "How compile time grows", &columns);
    let mut worst = None;
    for (index, shape) in SHAPES.iter().enumerate() {
        let small = harness.scaled(shape.sizes.0, shape.sizes.1);
        let sizes = [small, GROWTH * small];
        let growths = valgrind::is_installed().then(|| growths(index, sizes)).transpose()?;
        let mut modules = [shape.module(sizes[0])?, shape.module(sizes[1])?];
        for (row, (name, work)) in Work::ALL.into_iter().enumerate() {
            let what = format!("Compile time with {}: {name}", shape.name);
            let times =
                harness.alternate(&what, 1, &mut modules, |module| work.milliseconds(module))?;
            let growth = growths.as_ref().map(|growths| growths[row]);
            worst = worst.into_iter().chain(growth).reduce(f64::max);
            let ratios = [
                Cell::measured(&times[1].over(&times[0]), Unit::Ratio),
                growth.map_or_else(Cell::default, |growth| Cell::single(growth, Unit::Ratio)),
            ];
            let times = times.iter().map(|time| Cell::measured(time, Unit::Milliseconds));
            table.row(shape.name, [Cell::text(name)].into_iter().chain(times).chain(ratios));
        }
        let [small, large] = modules.each_ref().map(|module| Cell::count(lines(module)));
        let name = shape.name;
        table.note(format_args!("With {name}, the module grows from {small} lines to {large}."));
    }
    match worst {
        Some(worst) => table
            .goal(format_args!("at most {MAX_RATIO} times the instructions"), worst <= MAX_RATIO),
        None => table.note("Instructions were not counted: no `valgrind` is on the PATH."),
    }
    table.note(harness.conditions());
    Ok(vec![table])
}

/// For each work, its instructions at the larger size over those at the smaller.
fn growths(shape: usize, sizes: [usize; 2]) -> Result<Vec<f64>> {
    let _bar = progress(&format!("Counting with {}", SHAPES[shape].name), 1);
    let [small, large] = thread::scope(|scope| {
        let counting = sizes.map(|size| scope.spawn(move || instructions(shape, size)));
        counting.map(|thread| thread.join().expect("counting does not panic"))
    });
    Ok(small?.into_iter().zip(large?).map(|(small, large)| large / small).collect())
}

/// The instructions of each work: those of a process that does it, less those of one that stops just before.
fn instructions(shape: usize, size: usize) -> Result<Vec<f64>> {
    let count = |work: usize| {
        let mut command = valgrind::counting(&env::current_exe()?);
        let output =
            command.arg(FLAG).args([shape, size, work].map(|it| it.to_string())).output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{command:?} failed: {messages}");
        Ok(valgrind::count_in(&messages)? as f64)
    };
    let before = count(Work::ALL.len())?;
    (0..Work::ALL.len()).map(|work| Ok(count(work)? - before)).collect()
}

/// `None` unless this process was started to be counted.
pub fn serve() -> Option<Result<()>> {
    let work_once = || {
        let numbers = env::args().skip(2).map(|word| word.parse::<usize>());
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
        let [shape, size, work] = *numbers.as_array().context("it takes three numbers")?;
        let module = SHAPES.get(shape).context("there is no such shape")?.module(size)?;
        Work::ALL.get(work).map(|(_, work)| work.milliseconds(&module)).transpose()?;
        Ok(())
    };
    (env::args_os().nth(1)? == FLAG).then(work_once)
}

fn lines(module: &Module) -> u64 {
    module.source().lines().count() as u64
}
