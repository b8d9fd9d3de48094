//! The heap, collectors and threads that code compiled by Unbar runs on.
//!
//! This crate knows no IR and no code generator. [`abi`] is the whole contract with generated code.
//! A [`Runtime`] is one heap with its threads, and a [`Mutator`] is one thread's way into it.
//!
//! It is a part of `unbar`, which needs this exact version. Any release may change its interface.

pub mod abi;
pub mod findings;
pub mod nmt;

mod background;
mod compiler;
mod config;
mod crew;
mod entries;
mod events;
mod exit;
mod gc;
mod heap;
mod host;
mod lease;
mod machine;
mod mapping;
mod memory;
#[cfg(all(test, loom))]
mod models;
mod output;
mod owner;
mod root;
mod stats;
mod sync;
#[cfg(all(test, not(loom)))]
mod tests;
mod thread;

pub use compiler::{Compilation, Compiler, Tier};
pub use config::{Config, SetupError};
pub use entries::{first_call, leave_leaf, off_fiber, resume, suspend};
pub use exit::Exit;
pub use heap::TLAB_WASTE_FRACTION;
pub use host::{Host, HostCall, Inspector, Interrupter, Mutator, Runtime, Unreached, Width};
pub use lease::{Calls, Lease};
pub use mapping::check_room_for_thread;
pub use root::{Packed, Root, Word};
pub use stats::{
    Callers, FoldedThreads, GcStats, HeapStats, OutsideReason, OutsideSite, Pauses, Stats,
    ThreadStats,
};
pub use thread::{SourceFrame, Symbols, Trace};
pub use unbar_ledger::{Blocking, standard_error};
