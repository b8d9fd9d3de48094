//! Stopping a runtime's threads from outside.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::thread::Vm;

/// Any thread may use it. It keeps nothing of a runtime that has been dropped.
#[derive(Clone)]
pub struct Interrupter(
    /// A `Weak` would not do: whoever upgraded it could be left to drop the heap, too late.
    Arc<Mutex<Option<Arc<Vm>>>>,
);

impl Interrupter {
    pub(super) fn new(vm: Arc<Vm>) -> Self {
        Self(Arc::new(Mutex::new(Some(vm))))
    }

    /// Ends the spawned threads, and the embedder's running call or else its next, with
    /// [`TrapCode::Interrupted`](crate::abi::TrapCode::Interrupted). Code with no polls may not notice.
    pub fn interrupt(&self) {
        self.0.lock().iter().for_each(|vm| vm.interrupt());
    }

    pub(super) fn disconnect(&self) {
        *self.0.lock() = None;
    }
}
