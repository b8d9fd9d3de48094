//! The command's allocator. It tracks if the options say so, and a failure is a refusal.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use mimalloc::{MiMalloc, sys};
use unbar::Blocking;
use unbar::memory::{self, Level, TrackingAllocator};

use super::command_line;
use crate::outcome::REFUSED;
use crate::runner::OPTIONS_VARIABLE;

/// Rust would abort when memory runs out, and stable Rust has no hook to change that.
pub struct Allocator<Untracked = System>(TrackingAllocator<Untracked>);

impl Allocator<MiMalloc> {
    /// Importing and compiling make many small blocks, for which the C library's allocator is slow.
    pub const fn for_command() -> Self {
        let prepare = || {
            configure_mimalloc();
            command_line::level_of("/proc/self/cmdline")
        };
        Self(TrackingAllocator::or_else(prepare, MiMalloc))
    }
}

/// Filling in a huge page can cost a short run more than it saves, above all in a virtual machine. The
/// crate's feature for this would deny them to the heap too. And under `ulimit -v` the heap needs the addresses.
fn configure_mimalloc() {
    const FIRST_ARENA_KIB: std::ffi::c_long = 64 << 10;
    // SAFETY: this precedes the first allocation, so no other thread reads the options.
    unsafe {
        sys::mi_option_set_default(sys::mi_option_allow_thp, 0);
        sys::mi_option_set_default(sys::mi_option_arena_reserve, FIRST_ARENA_KIB);
        // It then leaves its pages to the kernel at exit.
        sys::mi_option_set_default(sys::mi_option_destroy_on_exit, 2);
    }
}

impl Allocator {
    pub const fn for_runner() -> Self {
        Self(TrackingAllocator::new(|| command_line::level_in_variable(OPTIONS_VARIABLE)))
    }
}

/// Returns the pages that reading and compiling have freed, if they took long enough for that to be
/// a small part. A short run would spend more on fetching them again than they are worth.
pub fn give_back_since(started: Instant) {
    const LONG: Duration = Duration::from_millis(150);
    if memory::level() != Level::Off {
        memory::give_back();
    } else if started.elapsed() >= LONG {
        // SAFETY: it touches no live block.
        unsafe { sys::mi_collect(true) };
    }
}

thread_local! {
    /// Whether the code that is allocating deals with a failure itself.
    static MAY_FAIL: Cell<bool> = const { Cell::new(false) };
}

/// Whether there is room for so many more bytes. The command lives on if there is not.
pub fn try_reserve(bytes: &mut Vec<u8>, more: usize) -> bool {
    MAY_FAIL.set(true);
    let reserved = bytes.try_reserve_exact(more);
    MAY_FAIL.set(false);
    reserved.is_ok()
}

#[inline(always)]
fn or_exit(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() && !MAY_FAIL.get() { exit_for_lack_of(size) } else { block }
}

#[cold]
fn exit_for_lack_of(size: usize) -> ! {
    // Unlike `messages`, this allocates nothing.
    let mut stderr = Blocking::new(io::stderr().lock());
    let _ = writeln!(stderr, "error: out of memory: the system refused {size} more bytes");
    // SAFETY: it takes any status. Unlike `exit` it runs no handlers, which might allocate.
    unsafe { libc::_exit(REFUSED) }
}

// SAFETY: each block is the inner allocator's, and nothing here unwinds.
unsafe impl<Untracked: GlobalAlloc> GlobalAlloc for Allocator<Untracked> {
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
