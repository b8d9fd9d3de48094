//! The `unbar` command, the runner of the executables that it builds, and the timing and the
//! baseline that the benchmarks share with it.

mod bench;
mod build;
pub mod command;
mod compare;
mod emit;
mod explain;
mod html;
mod import;
mod input;
mod inspect;
mod linking;
mod memory;
mod messages;
mod options;
mod outcome;
mod output;
mod plot;
mod progress;
mod reading;
mod reports;
mod run;
pub mod runner;
mod sites;
mod source;
mod stats;
mod text;
mod timeout;
pub mod timing;

pub use compare::baseline;
pub use memory::Allocator;
