//! The stacks of fibers: of one size, side by side, and committed as they are touched.
//!
//! They have no guard pages, of which Linux would allow only 32,000. Generated code tests its own
//! limit, and the runtime and the host run on the thread's stack.

#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::mapping::Mapping;
use crate::memory::{GIB, KIB, Span, page_size};
use crate::nmt::{self, Category};

/// Room beneath the limit for a stub, a function of `libm`, or a signal's handler.
const RESERVE: usize = 64 * KIB;

/// So many free stacks keep their pages, which is more than die between two collections.
const MAX_WARM: usize = 2048;

const FIRST_CHUNK_STACKS: usize = 4;
const MAX_CHUNK_BYTES: usize = GIB;

pub struct FiberStacks {
    /// How many bytes of each stack generated code may use.
    size: usize,
    stride: usize,
    most: usize,
    pool: Mutex<StackPool>,
}

#[derive(Default)]
struct StackPool {
    chunks: Vec<Mapping>,
    never_used: Span,
    warm: Vec<StackExtent>,
    released: Vec<StackExtent>,
    in_use: usize,
}

#[derive(Clone, Copy)]
struct StackExtent {
    chunk: usize,
    span: Span,
}

/// It goes back to the pool when it is dropped.
pub struct FiberStack {
    extent: StackExtent,
    stacks: Arc<FiberStacks>,
}

impl FiberStacks {
    /// At `most` so many can be in use.
    pub fn new(size: usize, largest_frame: usize, most: usize) -> Arc<Self> {
        let stride = (RESERVE + 2 * largest_frame + size).next_multiple_of(page_size());
        Arc::new(Self { size, stride, most, pool: Mutex::default() })
    }

    /// `None` if too many are in use, or the system refuses more.
    pub fn take(self: &Arc<Self>) -> Option<FiberStack> {
        let pool = &mut *self.pool.lock();
        if pool.in_use >= self.most {
            return None;
        }
        let used_before = pool.warm.pop().or_else(|| pool.released.pop());
        let extent = used_before.or_else(|| self.carve(pool).ok())?;
        pool.in_use += 1;
        Some(FiberStack { extent, stacks: self.clone() })
    }

    fn carve(&self, pool: &mut StackPool) -> io::Result<StackExtent> {
        if pool.never_used.len() < self.stride {
            let _scope = nmt::scope(Category::Thread);
            let count = pool.in_use.max(FIRST_CHUNK_STACKS).min(MAX_CHUNK_BYTES / self.stride);
            let bytes = count.max(1) * self.stride;
            let chunk = Mapping::reserve(bytes, Category::Thread, "fibers' stacks")?;
            chunk.avoid_huge_pages();
            pool.never_used = chunk.span();
            pool.chunks.push(chunk);
        }
        let span = pool.never_used.take(self.stride).expect("a chunk has room for one");
        Ok(StackExtent { chunk: pool.chunks.len() - 1, span })
    }

    pub fn spans(&self) -> Vec<Span> {
        self.pool.lock().chunks.iter().map(Mapping::span).collect()
    }
}

impl FiberStack {
    pub fn span(&self) -> Span {
        self.extent.span
    }

    pub fn limit(&self) -> usize {
        self.extent.span.end - self.stacks.size
    }
}

impl Drop for FiberStack {
    fn drop(&mut self) {
        let _scope = nmt::scope(Category::Thread);
        let pool = &mut *self.stacks.pool.lock();
        pool.in_use -= 1;
        if pool.warm.len() < MAX_WARM {
            pool.warm.push(self.extent);
        } else {
            // SAFETY: these are whole pages of that chunk, and their fiber will never run again.
            unsafe { pool.chunks[self.extent.chunk].release(self.extent.span) };
            pool.released.push(self.extent);
        }
    }
}
