//! Which runtime an OS thread works for.
//!
//! The embedder's code runs on a runtime's threads: host functions, writers and destructors. If it
//! has the runtime wait for its threads there, that thread waits for itself.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

thread_local! {
    static CURRENT: Cell<Option<Owner>> = const { Cell::new(None) };
}

/// Stands for one runtime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Owner(u64);

impl Owner {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    /// A thread that the runtime will join calls this as it starts.
    pub fn adopt_this_thread(self) {
        CURRENT.set(Some(self));
    }

    pub fn owns_this_thread(self) -> bool {
        CURRENT.get() == Some(self)
    }
}
