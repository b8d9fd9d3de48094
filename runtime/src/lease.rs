//! Keeps added code, and what describes it, for as long as something may still need it.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::abi::{Adapter, AddedCode};

/// Where each code starts that has lost its last lease.
pub(crate) type Ended = Mutex<Vec<usize>>;

/// A claim on some added code. The first pause after the last one has gone frees that code.
#[derive(Clone)]
pub struct Lease(pub(crate) Arc<LeasedCode>);

pub(crate) struct LeasedCode {
    pub code: Arc<AddedCode>,
    /// A lease may outlive its heap.
    pub ended: Weak<Ended>,
}

impl Drop for LeasedCode {
    fn drop(&mut self) {
        if let Some(ended) = self.ended.upgrade() {
            ended.lock().push(self.code.addresses.start);
        }
    }
}

impl Lease {
    pub(crate) fn adapter(&self, number: usize) -> &Adapter {
        &self.adapters[number - self.first_adapter]
    }
}

impl Deref for Lease {
    type Target = AddedCode;

    fn deref(&self) -> &AddedCode {
        &self.0.code
    }
}

impl fmt::Debug for Lease {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Lease").finish_non_exhaustive()
    }
}

/// The calls of a backtrace.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// The innermost comes first, and there are at most
    /// [`Exit::MAX_BACKTRACE`](crate::Exit::MAX_BACKTRACE).
    pub return_addresses: Vec<usize>,
    /// These lease the added code that any of the calls is in, so that each address keeps its
    /// meaning.
    pub leases: Vec<Lease>,
}

impl Calls {
    /// The added code that an address of these is in.
    pub fn code_at(&self, address: usize) -> Option<&Lease> {
        // A call may be the last instruction.
        self.leases.iter().find(|lease| lease.addresses.contains(&(address - 1)))
    }
}
