//! A JIT for garbage-collected languages that removes needless write barriers and allocations.

mod analysis;
mod error;
mod interp;
mod ir;
mod layout;
mod passes;
mod probes;
mod resolve;
mod syntax;
mod text;
mod trap;
mod verify;

pub use error::Error;
pub use ir::Position;
pub use passes::{Pass, PassSet};
pub use syntax::{Diagnostic, Diagnostics};
pub use trap::{Location, Trap, TrapKind};
