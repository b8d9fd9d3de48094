//! The safe way in: module, program, VM.

mod arguments;
mod arrays;
mod backtrace;
mod capture;
mod context;
mod convert;
pub mod executable;
mod exits;
mod fields;
mod function;
mod host;
mod host_data;
mod interrupter;
mod leaf;
mod loading;
mod module;
mod modules;
mod objects;
mod program;
mod symbols;
pub mod typed;
mod value;
mod vm;

pub use backtrace::Backtrace;
pub use capture::Capture;
pub use context::Context;
pub use fields::TypedField;
pub use function::TypedFunction;
pub use interrupter::Interrupter;
pub use loading::{LoadedModule, Source};
pub use module::{Module, Optimization, Stage};
pub(crate) use modules::Modules;
pub use program::Program;
pub use value::Value;
pub use vm::{Vm, VmBuilder};
