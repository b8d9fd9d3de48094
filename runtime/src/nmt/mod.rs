//! Native memory tracking: what the process's memory is for.
//!
//! The [`TrackingAllocator`] charges each block to the category of its thread's innermost
//! [`scope()`]. Each mapping is a [`Region`], and the kernel says how much of that is committed.
//! A [`Snapshot`] puts the two together. With tracking off, each of these is one branch.

mod allocator;
mod class_count;
mod diff;
pub(crate) mod kernel;
mod malloc;
mod regions;
mod scope;
mod sites;
mod snapshot;
mod symbols;

pub use allocator::{Level, TrackingAllocator, is_preloaded, level};
pub use class_count::ClassCount;
pub use diff::{Diff, RangeChange};
pub use malloc::give_back;
pub use regions::{OwnThread, Region};
pub use scope::{Scope, scope, within};
pub use snapshot::{
    Account, CommittedRange, Detail, Frame, MappedRange, Process, Site, Snapshot, Usage,
};
pub use unbar_ledger::Category;
