//! The `malloc` family for `LD_PRELOAD`, on top of glibc's own.
//!
//! Every block is counted under Other. An executable with Unbar's tracking allocator finds the
//! ledger here and keeps its own blocks in it, without passing through these functions, so nothing
//! is counted twice. In any other process the blocks are only guarded.

#![allow(unsafe_code)]
// A test harness must keep the C library's `malloc`.
#![cfg(not(test))]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use unbar_ledger::{Category, Ledger, MIN_ALIGN, Malloc};

// These names, unlike `dlsym`, reach glibc's allocator without allocating.
unsafe extern "C" {
    fn __libc_malloc(size: usize) -> *mut c_void;
    fn __libc_calloc(count: usize, size: usize) -> *mut c_void;
    fn __libc_memalign(align: usize, size: usize) -> *mut c_void;
    fn __libc_realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn __libc_free(block: *mut c_void);
}

/// Exported as [`unbar_ledger::LEDGER_SYMBOL`].
#[unsafe(export_name = "UNBAR_LEDGER_2")]
// SAFETY: these are C's functions.
static LEDGER: Ledger = unsafe {
    Ledger::new(Malloc {
        malloc: __libc_malloc,
        calloc: __libc_calloc,
        memalign: __libc_memalign,
        realloc: __libc_realloc,
        free: __libc_free,
    })
};

fn fail(error: c_int) -> *mut c_void {
    // SAFETY: each thread has its own `errno`.
    unsafe { *libc::__errno_location() = error };
    null_mut()
}

fn or_out_of_memory(block: *mut u8) -> *mut c_void {
    if block.is_null() { fail(libc::ENOMEM) } else { block.cast() }
}

fn allocate(size: usize, align: usize, zeroed: bool) -> *mut c_void {
    or_out_of_memory(LEDGER.allocate(size, align, zeroed, Category::Other))
}

fn page_size() -> usize {
    // SAFETY: it only reads a value.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

#[unsafe(no_mangle)]
extern "C" fn malloc(size: usize) -> *mut c_void {
    allocate(size, MIN_ALIGN, false)
}

#[unsafe(no_mangle)]
extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    allocate(count.saturating_mul(size), MIN_ALIGN, true)
}

/// As glibc's does, it rounds the alignment up to a power of two.
#[unsafe(no_mangle)]
extern "C" fn memalign(align: usize, size: usize) -> *mut c_void {
    let align = align.checked_next_power_of_two();
    align.map_or_else(|| fail(libc::EINVAL), |align| allocate(size, align, false))
}

#[unsafe(no_mangle)]
extern "C" fn aligned_alloc(align: usize, size: usize) -> *mut c_void {
    if align.is_power_of_two() { allocate(size, align, false) } else { fail(libc::EINVAL) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn posix_memalign(result: *mut *mut c_void, align: usize, size: usize) -> c_int {
    if !align.is_power_of_two() || align < size_of::<usize>() {
        return libc::EINVAL;
    }
    let block = allocate(size, align, false);
    if block.is_null() {
        return libc::ENOMEM;
    }
    // SAFETY: the caller gives a place for the result.
    unsafe { result.write(block) };
    0
}

#[unsafe(no_mangle)]
extern "C" fn valloc(size: usize) -> *mut c_void {
    allocate(size, page_size(), false)
}

#[unsafe(no_mangle)]
extern "C" fn pvalloc(size: usize) -> *mut c_void {
    let page = page_size();
    allocate(size.checked_next_multiple_of(page).unwrap_or(usize::MAX), page, false)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    if block.is_null() {
        return allocate(size, MIN_ALIGN, false);
    }
    // SAFETY: the caller got the block from one of these functions.
    unsafe {
        if size == 0 {
            LEDGER.free(block.cast());
            return null_mut();
        }
        or_out_of_memory(LEDGER.resize(block.cast(), size))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn reallocarray(block: *mut c_void, count: usize, size: usize) -> *mut c_void {
    // SAFETY: as for `realloc`.
    unsafe { realloc(block, count.saturating_mul(size)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: *mut c_void) {
    if !block.is_null() {
        // SAFETY: as for `realloc`.
        unsafe { LEDGER.free(block.cast()) }
    }
}

/// Gives exactly the size that was asked for, since the canary comes next.
#[unsafe(no_mangle)]
unsafe extern "C" fn malloc_usable_size(block: *mut c_void) -> usize {
    // SAFETY: as for `realloc`.
    if block.is_null() { 0 } else { unsafe { LEDGER.size_of(block.cast()) } }
}
