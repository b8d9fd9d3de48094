//! The command's allocator. It tracks if the command line says so, and a failure is a refusal.

use std::alloc::{GlobalAlloc, Layout};
use std::io::{self, Write};

use unbar::memory::TrackingAllocator;

use super::command_line;
use crate::outcome::REFUSED;

#[global_allocator]
static ALLOCATOR: OrExit =
    OrExit(TrackingAllocator::new(|| command_line::level_of("/proc/self/cmdline")));

/// Rust would abort, and stable Rust has no hook to change that.
struct OrExit(TrackingAllocator);

#[inline(always)]
fn or_exit(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() { exit_for_lack_of(size) } else { block }
}

#[cold]
fn exit_for_lack_of(size: usize) -> ! {
    // Unlike the coloured stream, this one allocates nothing.
    let _ = writeln!(io::stderr(), "error: out of memory: the system refused {size} more bytes");
    // SAFETY: it takes any status. Unlike `exit` it runs no handlers, which might allocate.
    unsafe { libc::_exit(REFUSED) }
}

// SAFETY: each block is the inner allocator's, and nothing here unwinds.
unsafe impl GlobalAlloc for OrExit {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        or_exit(unsafe { self.0.alloc(layout) }, layout.size())
    }

    #[inline(always)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        or_exit(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    #[inline(always)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        or_exit(unsafe { self.0.realloc(block, layout, size) }, size)
    }

    #[inline(always)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { self.0.dealloc(block, layout) }
    }
}
