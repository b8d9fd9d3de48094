//! A JIT for garbage-collected languages that removes needless write barriers and allocations.

mod analysis;
mod error;
mod interp;
mod ir;
mod layout;
mod passes;
mod probes;
mod trap;

pub use error::Error;
pub use ir::Position;
pub use passes::{Pass, PassSet};
pub use trap::{Location, Trap, TrapKind};
