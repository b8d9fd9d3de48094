//! A JIT for garbage-collected languages that removes needless write barriers and allocations.

mod error;
mod interp;
mod ir;
mod layout;
mod probes;
mod trap;

pub use error::Error;
pub use ir::Position;
pub use trap::{Location, Trap, TrapKind};
