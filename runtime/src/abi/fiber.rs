//! What generated code knows of fibers.
//!
//! It switches by calling [`resume`](crate::resume) or [`suspend`](crate::suspend) as it would one of
//! its own functions, and the value goes both ways in `ThreadContext::result`. Either call is a
//! safepoint, and may throw.

use std::sync::atomic::AtomicUsize;

/// The offset, in a `Fiber`, of the address of its [`Switch`]. That never changes.
pub const SWITCH: u32 = 16;
/// The offset, in a `Fiber`, of the address of the slots that the collectors scan for it.
pub(crate) const SLOTS: u32 = 24;

/// The values of [`Switch::status`].
pub(crate) const RUNNING: usize = 0;
pub const FINISHED: usize = 1;
pub(crate) const UNSTARTED: usize = 2;
/// The fiber is suspended, and a pause has come since.
pub(crate) const FROZEN: usize = 3;
/// Each thread has a key from here on, which is the status of the other fibers that it has suspended.
pub(crate) const FIRST_KEY: usize = 4;

/// The words that a switch reads and writes. Once a fiber has started, only its thread and pauses
/// change them.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Switch {
    pub status: AtomicUsize,
    /// The frame pointer of the side that waits: the fiber's own, or its resumer's while it runs.
    pub(crate) frame: AtomicUsize,
    /// These three hold the waiting side's values of the thread context's fields of the same names.
    pub(crate) stack_limit: AtomicUsize,
    pub(crate) deep_mark: AtomicUsize,
    pub(crate) fiber: AtomicUsize,
    /// These two are as the context had them at the last `resume`.
    pub(crate) thread_stack: AtomicUsize,
    pub(crate) locks_taken: AtomicUsize,
}
