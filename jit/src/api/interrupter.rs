//! Stopping a running call from another thread.

use std::fmt;

/// Stops the calls of one VM, from any thread. [`Vm::interrupter`](crate::Vm::interrupter) makes one.
///
/// It does not keep its VM alive, and does nothing once that is gone.
#[derive(Clone)]
pub struct Interrupter(pub(super) unbar_runtime::Interrupter);

impl Interrupter {
    /// Stops the spawned threads, and makes the running call fail with
    /// [`TrapKind::Interrupted`](crate::TrapKind::Interrupted). It does not wait for that.
    ///
    /// An interrupt is never lost: if no call is running, the next one fails at once, unless
    /// [`Vm::clear_interrupt`](crate::Vm::clear_interrupt) comes first. Several before one failure count
    /// as one. A host function or a writer that is running is not stopped, but waited for.
    pub fn interrupt(&self) {
        self.0.interrupt();
    }
}

impl fmt::Debug for Interrupter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Interrupter").finish_non_exhaustive()
    }
}
