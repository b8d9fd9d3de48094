//! A JIT for garbage-collected languages that removes needless write barriers and allocations.
//!
//! A [`Module`] is verified IR. Compiling it gives a [`Program`], and a [`Vm`] is a heap that runs
//! one. Safe code cannot corrupt that heap, and nothing here is global: no signal handlers, and no
//! limit on the number of VMs.
//!
//! ```
//! use unbar::{CompileOptions, Error, Module, TrapKind, Vm};
//!
//! let source = "
//!     export func @ratio(%a: i64, %b: i64): i64 {
//!       %q = div %a, %b
//!       ret %q
//!     }";
//! let program = Module::parse("ratio.ir", source)?.compile(&CompileOptions::default())?;
//! let mut vm = Vm::new(&program)?;
//!
//! // A trap is an error, and the VM stays usable.
//! let Err(Error::Trap(trap)) = vm.call("ratio", &[1_i64.into(), 0_i64.into()]) else { panic!() };
//! assert_eq!((trap.kind, trap.backtrace[0].line), (TrapKind::DivisionByZero, 3));
//!
//! let result = vm.call("ratio", &[42_i64.into(), 6_i64.into()])?;
//! assert_eq!(result.map(i64::try_from).transpose()?, Some(7));
//! # Ok::<(), Error>(())
//! ```

#![warn(missing_docs)]

mod api;
mod artifact;
mod codegen;
mod error;
mod front;
mod handle;
mod interp;
mod ir;
mod linking;
mod load;
pub mod memory;
mod opt;
mod options;
mod parallel;
mod profile;
pub mod report;
mod system;
mod tiers;
mod trap;

#[doc(hidden)]
pub use api::executable;
pub use api::{
    Backtrace, Capture, Context, HeapRecord, Inspector, Interrupter, LoadedModule, Module,
    Optimization, Program, Source, Stage, TypedField, TypedFunction, Value, Vm, VmBuilder, typed,
};
pub use artifact::Target;
pub use error::Error;
pub use front::builder;
pub use front::syntax::{Diagnostic, Diagnostics};
pub use handle::Handle;
pub use interp::Limits;
pub use ir::Position;
pub use opt::passes::{Pass, PassSet};
pub use options::{CompileMode, CompileOptions, FastPath};
pub use profile::Profile;
pub use system::Grants;
pub use trap::{Location, Trap, TrapKind};
pub use unbar_runtime::Blocking;
