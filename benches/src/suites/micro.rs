//! The time of one operation.

use anyhow::{Context, Result};
use unbar::{Target, Vm};

use super::{compile, survivors};
use crate::emulation;
use crate::harness::{Harness, nanoseconds};
use crate::operations::{self, Grid, Operation};
use crate::table::{Cell, Table, Unit};

/// Long enough to hold several collections, and short enough to fall between disturbances.
const SAMPLE_NANOSECONDS: f64 = 30e6;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for &target in &harness.options.target {
        let is_host = target == Target::host();
        tables.extend(if is_host { native(harness) } else { emulation::micro(harness, target) }?);
    }
    Ok(tables)
}

fn native(harness: &Harness) -> Result<Vec<Table>> {
    let grids = operations::grids();
    let mut tables = grids.iter().map(|grid| time(harness, grid)).collect::<Result<Vec<_>>>()?;
    tables.extend([survivors::table(harness)?, compile::of_workloads(harness)?]);
    for table in &mut tables {
        table.id += &format!("-{}", Target::host());
        table.title += &format!(" ({})", Target::host());
        table.note(harness.conditions());
    }
    Ok(tables)
}

fn time(harness: &Harness, grid: &Grid) -> Result<Table> {
    let empty = ("the empty loop".to_owned(), &Operation { copies: 1, ..Operation::empty() });
    let prepare = |(name, operation)| Loop::new(harness, operation).context(name);
    let mut loops: Vec<_> = grid.operations().chain([empty]).map(prepare).collect::<Result<_>>()?;
    let samples = harness.alternate(grid.title, 1, &mut loops, Loop::nanoseconds_each)?;
    let mut times = samples.iter().map(|samples| Cell::measured(samples, Unit::Nanoseconds));
    let mut next_time = || times.next().expect("each loop has samples");

    let mut table = Table::new(grid.id, grid.title, grid.columns);
    for row in &grid.rows {
        let cells = row.cells.iter().map(|cell| cell.as_ref().map(|_| next_time()));
        table.row(row.name, cells.map(Option::unwrap_or_default));
    }
    table.note(format_args!("A turn of the empty loop takes {}.", next_time()));
    Ok(table)
}

/// An operation that is ready to be timed.
struct Loop {
    vm: Vm,
    turns: u64,
    copies: u64,
}

impl Loop {
    fn new(harness: &Harness, operation: &Operation) -> Result<Self> {
        operation.check()?;
        let (mut vm, mut turns) = (operation.timed_vm()?, 100);
        let wanted = harness.scaled(SAMPLE_NANOSECONDS, 0.0);
        // The first run pays for touching the heap, and under emulation for translating the code.
        nanoseconds(&mut vm, &[turns])?;
        loop {
            let elapsed = nanoseconds(&mut vm, &[turns])?;
            if elapsed >= wanted / 2.0 {
                return Ok(Self { vm, turns, copies: operation.copies });
            }
            turns = (turns as f64 * (wanted / elapsed).min(20.0)) as u64;
        }
    }

    fn nanoseconds_each(&mut self) -> Result<f64> {
        let setup = nanoseconds(&mut self.vm, &[1])?;
        let whole = nanoseconds(&mut self.vm, &[1 + self.turns])?;
        Ok((whole - setup) / (self.turns * self.copies) as f64)
    }
}
