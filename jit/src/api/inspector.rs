//! Looking at a VM's heap and threads, from any thread.

use std::fmt;
use std::sync::{Arc, Weak};
use std::time::Duration;

use unbar_runtime::Unreached;
use unbar_runtime::findings::Depth;

use super::Modules;
use crate::Error;
use crate::report::{HeapCensus, HeapSnapshot, ThreadDump};

/// Looks into one VM, while it runs or between its calls. [`Vm::inspector`](crate::Vm::inspector) makes one.
///
/// Each look stops the VM's threads. A program that can neither spawn nor be interrupted has no polls,
/// so it stops only when it allocates, waits, writes or calls the host. For [`threads`](Self::threads) it
/// also stops when it reads the clock. An inspector does not keep its VM alive.
#[derive(Clone)]
pub struct Inspector {
    pub(super) runtime: unbar_runtime::Inspector,
    pub(super) modules: Weak<Modules>,
    pub(super) patience: Duration,
}

impl Inspector {
    /// Sets how long it waits for the threads to stop, before it gives [`Error::NotStopped`]. The default is 5 s.
    #[must_use]
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// The reachable objects by type. The threads stay stopped while it counts them.
    pub fn census(&self) -> Result<HeapCensus, Error> {
        let (survey, modules) = self.found(self.runtime.heap(Depth::Census, self.patience))?;
        Ok(HeapCensus::new(&modules, &survey.census))
    }

    /// A copy of the shape of all that is reachable.
    pub fn snapshot(&self) -> Result<HeapSnapshot, Error> {
        let (survey, modules) = self.found(self.runtime.heap(Depth::Graph, self.patience))?;
        Ok(HeapSnapshot::new(&modules, Arc::new(survey)).expect("the graph was asked for"))
    }

    /// Each thread's state, locks and backtrace.
    pub fn threads(&self) -> Result<ThreadDump, Error> {
        let (states, modules) = self.found(self.runtime.threads(self.patience))?;
        Ok(ThreadDump::new(&modules, &states))
    }

    fn found<T>(&self, outcome: Result<T, Unreached>) -> Result<(T, Arc<Modules>), Error> {
        let named = outcome.and_then(|it| Ok((it, self.modules.upgrade().ok_or(Unreached::Gone)?)));
        named.map_err(|cause| match cause {
            Unreached::Gone => Error::Usage("the VM has been dropped".into()),
            Unreached::Unsound => Error::Fault("the VM has had a fault".into()),
            Unreached::System(cause) => Error::System(format!("cannot look at the heap: {cause}")),
            Unreached::Busy => Error::NotStopped(self.patience),
        })
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Inspector").field("patience", &self.patience).finish_non_exhaustive()
    }
}

/// What a VM records of its heap when memory first runs out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeapRecord {
    /// The trap comes at once.
    #[default]
    Nothing,
    /// For [`Vm::census_at_exhaustion`](crate::Vm::census_at_exhaustion).
    Census,
    /// For that and for [`Vm::snapshot_at_exhaustion`](crate::Vm::snapshot_at_exhaustion).
    Snapshot,
}

impl HeapRecord {
    pub(super) fn depth(self) -> Option<Depth> {
        match self {
            Self::Nothing => None,
            Self::Census => Some(Depth::Census),
            Self::Snapshot => Some(Depth::Graph),
        }
    }
}
