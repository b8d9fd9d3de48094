//! The safe way in: module, program, VM.

mod arguments;
mod capture;
mod context;
pub mod executable;
mod exits;
mod host;
mod module;
mod objects;
mod program;
mod symbols;
mod value;
mod vm;

pub use capture::Capture;
pub use context::Context;
pub use module::{Module, Optimization, Stage};
pub use program::Program;
pub use value::Value;
pub use vm::{Vm, VmBuilder};
