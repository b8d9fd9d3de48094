//! Each thread's [`ThreadContext`], in the gap between tenured space and the young spaces. There its
//! address is itself the boundary that the barrier compares with.

#![allow(unsafe_code)]

use std::io;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::Thread;
use crate::abi::ThreadContext;
use crate::heap::CONTEXTS_SIZE;
use crate::memory::Span;

/// A program may have so many threads besides the embedder's. Linux allows a process 65,530
/// mappings by default, and each takes six.
const MAX_THREADS: usize = 10_000;

const _: () = assert!((MAX_THREADS + 1) * size_of::<ContextCell>() <= CONTEXTS_SIZE);

/// Aligned so that no two threads write to one pair of cache lines.
#[repr(C, align(128))]
struct ContextCell {
    context: ThreadContext,
    /// Relaxed access is enough: it is set before the thread starts, and only that thread reads it.
    owner: AtomicPtr<Thread>,
}

struct FreeCells {
    never_used: Span,
    returned: Vec<usize>,
}

pub struct Contexts(Arc<Mutex<FreeCells>>);

impl Contexts {
    /// # Safety
    ///
    /// The gap must be [`CONTEXTS_SIZE`] bytes of whole pages that nothing else uses, and stay
    /// mapped for as long as any context is read.
    pub unsafe fn new(gap: Span) -> Self {
        let never_used = Span::sized(gap.start, (MAX_THREADS + 1) * size_of::<ContextCell>());
        Self(Arc::new(Mutex::new(FreeCells { never_used, returned: Vec::new() })))
    }

    pub fn place(&self, context: ThreadContext) -> io::Result<Context> {
        let mut free = self.0.lock();
        let address = free
            .returned
            .pop()
            .or_else(|| Some(free.never_used.take(size_of::<ContextCell>())?.start));
        let address = address.ok_or_else(|| {
            io::Error::other(format!("a program may have at most {MAX_THREADS} threads at a time"))
        })?;
        // SAFETY: the cell is mapped, aligned and free.
        unsafe {
            (address as *mut ContextCell)
                .write(ContextCell { context, owner: AtomicPtr::default() })
        };
        Ok(Context { address, free: self.0.clone() })
    }
}

/// Owns one cell in the gap.
pub struct Context {
    address: usize,
    free: Arc<Mutex<FreeCells>>,
}

impl Context {
    /// The value of the pinned register.
    pub fn as_ptr(&self) -> *const ThreadContext {
        self.address as _
    }

    #[inline(always)]
    fn cell(&self) -> &ContextCell {
        // SAFETY: `Contexts::place` wrote one there, which is this context's until it is dropped.
        unsafe { &*(self.address as *const ContextCell) }
    }

    pub fn set_owner(&self, thread: &Arc<Thread>) {
        self.cell().owner.store(Arc::as_ptr(thread).cast_mut(), Relaxed);
    }

    /// # Safety
    ///
    /// The pointer must be [`Context::as_ptr`] of a thread that outlives the result.
    #[inline(always)]
    pub unsafe fn owner<'t>(context: *const ThreadContext) -> &'t Thread {
        // SAFETY: as the caller promises. A cell starts with its context.
        unsafe { &*(*context.cast::<ContextCell>()).owner.load(Relaxed) }
    }
}

impl Deref for Context {
    type Target = ThreadContext;

    #[inline(always)]
    fn deref(&self) -> &ThreadContext {
        &self.cell().context
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.free.lock().returned.push(self.address);
    }
}
