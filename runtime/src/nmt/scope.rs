//! Which category a thread is allocating for.

use std::cell::Cell;
use std::marker::PhantomData;

use super::Category;
use super::allocator::ledger;

// These have no destructors and need no initialising, so the allocator can always use them.
thread_local! {
    static CURRENT: Cell<Category> = const { Cell::new(Category::Unknown) };
    static IN_BOOKKEEPING: Cell<bool> = const { Cell::new(false) };
}

/// The guard that [`scope()`] gives.
#[derive(Debug)]
#[must_use = "the scope ends when this is dropped"]
pub struct Scope {
    outer: Option<Category>,
    _on_this_thread: PhantomData<*const ()>,
}

/// Charges what this thread allocates to `category`, until the guard is dropped.
///
/// Scopes nest. A block keeps its category when it grows, and whichever thread frees it.
#[inline]
pub fn scope(category: Category) -> Scope {
    Scope { outer: ledger().map(|_| CURRENT.replace(category)), _on_this_thread: PhantomData }
}

/// Does `work` in a [`scope()`].
#[inline]
pub fn within<T>(category: Category, work: impl FnOnce() -> T) -> T {
    let _scope = scope(category);
    work()
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        if let Some(outer) = self.outer {
            CURRENT.set(outer);
        }
    }
}

#[inline]
pub(super) fn current() -> Category {
    CURRENT.get()
}

/// Work for the allocator that must not be entered again by an allocation of its own.
pub(super) struct Bookkeeping(());

/// `None` if the thread is already doing such work.
pub(super) fn bookkeeping() -> Option<Bookkeeping> {
    (!IN_BOOKKEEPING.replace(true)).then(|| Bookkeeping(()))
}

impl Drop for Bookkeeping {
    fn drop(&mut self) {
        IN_BOOKKEEPING.set(false);
    }
}
