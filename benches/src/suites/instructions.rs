//! The instructions of each fast path. These figures depend on no clock.

use anyhow::{Context, Result};
use unbar::Target;

use crate::harness::Harness;
use crate::operations::{self, Operation, Route};
use crate::table::{Cell, Table};

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let columns = ["table", "operation", "x86_64", "aarch64"];
    let mut table = Table::new("instructions", "Instructions on the fast paths", &columns);
    for grid in operations::grids() {
        for (name, operation) in grid.operations() {
            let Some(route) = operation.route else { continue };
            let counts = count(harness, &name, operation, route).with_context(|| name.clone())?;
            table.row(grid.id, [Cell::text(name)].into_iter().chain(counts));
        }
    }
    Ok(vec![table])
}

fn count(harness: &Harness, name: &str, operation: &Operation, route: Route) -> Result<Vec<Cell>> {
    operation.check()?;
    let count_for = |target| {
        let code = operation.code(target)?;
        let path = code.path(route).with_context(|| format!("for {target}"))?;
        if harness.options.listing {
            eprintln!("{name} ({target})");
            path.iter().for_each(|instruction| eprintln!("{instruction}"));
        }
        Ok(Cell::count(path.len() as u64))
    };
    [Target::X86_64, Target::Aarch64].into_iter().map(count_for).collect()
}
