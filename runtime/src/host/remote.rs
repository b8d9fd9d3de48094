//! Reaching a runtime from outside: to stop its threads, or to look at them and the heap.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;

use crate::findings::{Depth, Survey, ThreadState};
use crate::thread::{Unreached, Vm};

/// Any thread may use it. It keeps nothing of a runtime that has been dropped.
#[derive(Clone)]
pub(super) struct Remote(
    /// A `Weak` would not do: whoever upgraded it could be left to drop the heap, too late.
    Arc<RwLock<Option<Arc<Vm>>>>,
);

impl Remote {
    pub fn new(vm: Arc<Vm>) -> Self {
        Self(Arc::new(RwLock::new(Some(vm))))
    }

    /// Waits for those that are using it.
    pub fn disconnect(&self) {
        *self.0.write() = None;
    }

    fn with<T>(&self, work: impl FnOnce(&Vm) -> T) -> Option<T> {
        self.0.read().as_deref().map(work)
    }
}

#[derive(Clone)]
pub struct Interrupter(pub(super) Remote);

impl Interrupter {
    /// Ends the spawned threads, and the embedder's running call or else its next, with
    /// [`TrapCode::Interrupted`](crate::abi::TrapCode::Interrupted). Code with no polls may not notice.
    pub fn interrupt(&self) {
        self.0.with(Vm::interrupt);
    }
}

/// Each of its methods stops the threads, and waits at most `patience` for that.
#[derive(Clone)]
pub struct Inspector(pub(super) Remote);

impl Inspector {
    pub fn heap(&self, depth: Depth, patience: Duration) -> Result<Survey, Unreached> {
        self.0.with(|vm| vm.survey(depth, patience)).ok_or(Unreached::Gone)?
    }

    /// In order of id.
    pub fn threads(&self, patience: Duration) -> Result<Vec<ThreadState>, Unreached> {
        self.0.with(|vm| vm.thread_states(patience)).ok_or(Unreached::Gone)?
    }
}
