//! The suites, each of which gives some tables.

mod classes;
pub mod compile;
mod costs;
mod dynamic;
mod fibers;
pub mod hotspot;
mod instructions;
mod loading;
mod micro;
mod passes;
mod pauses;
mod survivors;
mod threads;
mod tiers;
mod tracking;

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;

use crate::harness::{Harness, Samples};
use crate::table::{Cell, Table, Unit};

#[derive(Clone, Copy, ValueEnum)]
pub enum Suite {
    /// The time of one operation
    Micro,
    /// `any`, checked arithmetic and calls to and from the host, beside their plain forms
    Dynamic,
    /// A switch of fibers beside LuaJIT's, and what suspended ones cost
    Fibers,
    /// One line of a REPL, in a full VM beside an empty one
    Loading,
    /// The instructions of each fast path, for both architectures
    Instructions,
    /// Two allocating threads against one, with and without TLABs
    Threads,
    /// Pauses under steady churn. It needs about 4 GiB of memory
    Pauses,
    /// What each pass removes from the workloads, and the speed-up
    Workloads,
    /// What barriers and the sampling of allocation cost in time
    Costs,
    /// How compile time grows with the code
    Compile,
    /// Warm time with tiers over that without, and how soon a large module starts
    Tiers,
    /// What native memory tracking costs. It needs valgrind
    Tracking,
    /// Time, memory and pauses against HotSpot. It needs a JDK, and about 20 minutes
    Hotspot,
    /// What each pass removes from the Java program in `--classes`
    Classes,
}

impl Suite {
    pub fn run(self, harness: &Harness) -> Result<Vec<Table>> {
        match self {
            Self::Micro => micro::run(harness),
            Self::Dynamic => dynamic::run(harness),
            Self::Fibers => fibers::run(harness),
            Self::Loading => loading::run(harness),
            Self::Instructions => instructions::run(harness),
            Self::Threads => threads::run(harness),
            Self::Pauses => pauses::run(harness),
            Self::Workloads => passes::run(harness),
            Self::Costs => costs::run(harness),
            Self::Compile => compile::run(harness),
            Self::Tiers => tiers::run(harness),
            Self::Tracking => tracking::run(harness),
            Self::Hotspot => hotspot::run(harness),
            Self::Classes => classes::run(harness),
        }
    }
}

/// Adds a row of two times in nanoseconds, and of the first over the second. Gives that ratio's median.
fn add_pair(table: &mut Table, name: &str, times: &[Samples]) -> f64 {
    let ratio = times[0].over(&times[1]);
    let cells = times.iter().map(|time| Cell::measured(time, Unit::Nanoseconds));
    table.row(name, cells.chain([Cell::measured(&ratio, Unit::Ratio)]));
    ratio.summary().median
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no suite is skipped").get_name())
    }
}
