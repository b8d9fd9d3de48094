//! How allocation scales with threads, with and without TLABs.

use anyhow::{Result, ensure};
use unbar::{CompileOptions, Module, Program, Vm};

use crate::harness::{Harness, nanoseconds};
use crate::table::{Cell, Table, Unit};

const SOURCE: &str = include_str!("../../micro/threads.ir");

const MIN_SCALING: f64 = 1.6;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let module = Module::parse("threads.ir", SOURCE)?;
    let options = CompileOptions::default();
    let (program, counting) = (module.compile(&options)?, module.compile(&options.count(true))?);
    let mut teams = Vec::new();
    for (tlab, cells) in [(true, 100_000_000), (false, 5_000_000)] {
        for threads in [1, 2] {
            Team::new(&counting, tlab, threads, 1000)?.check(tlab)?;
            teams.push(Team::new(&program, tlab, threads, harness.scaled(cells, 1000))?);
        }
    }
    let title = "Allocation on one thread and on two";
    let rates = harness.alternate(title, 1, &mut teams, Team::millions_a_second)?;
    let (with, without) = rates.split_at(2);

    let columns = ["objects a second", "one thread", "two threads", "two over one"];
    let mut table = Table::new("threads", title, &columns);
    for (name, rates) in [("TLABs", with), ("no TLABs", without)] {
        let cells = rates.iter().map(|rate| Cell::measured(rate, Unit::MillionsPerSecond));
        table.row(name, cells.chain([Cell::measured(&rates[1].over(&rates[0]), Unit::Ratio)]));
    }
    let gains = with.iter().zip(without).map(|(with, without)| with.over(without));
    let gains = gains.map(|gain| Cell::measured(&gain, Unit::Ratio));
    table.row("TLABs over none", gains.chain([Cell::default()]));
    let scales = with[1].over(&with[0]).summary().median >= MIN_SCALING;
    table.goal(format_args!("with TLABs, two threads reach {MIN_SCALING} times one"), scales);
    table.note(harness.conditions());
    Ok(vec![table])
}

struct Team {
    vm: Vm,
    threads: u64,
    cells_each: u64,
}

impl Team {
    fn new(program: &Program, tlab: bool, threads: u64, cells_each: u64) -> Result<Self> {
        Ok(Self { vm: Vm::builder(program).tlab(tlab).build()?, threads, cells_each })
    }

    fn cells(&self) -> u64 {
        self.threads * self.cells_each
    }

    fn millions_a_second(&mut self) -> Result<f64> {
        let elapsed = nanoseconds(&mut self.vm, &[self.threads, self.cells_each])?;
        Ok(self.cells() as f64 * 1e3 / elapsed)
    }

    /// Needs a program that counts.
    fn check(mut self, tlab: bool) -> Result<()> {
        self.millions_a_second()?;
        let (made, stats) = (self.vm.counts().heap_allocations, self.vm.stats().tlab);
        ensure!(made == self.cells(), "{made} of {} cells were made in the heap", self.cells());
        let threads = stats.threads.len() as u64;
        ensure!(threads == self.threads, "{threads} of {} threads ran", self.threads);
        ensure!((stats.inside_bytes > 0) == tlab, "TLABs gave {} bytes", stats.inside_bytes);
        Ok(())
    }
}
