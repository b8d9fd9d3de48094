//! What glibc's allocator holds beside the live blocks, and giving that back.
//!
//! It says how much of its arenas is in use, but not how much of the rest is resident. So the arenas
//! are found among the process's mappings, and measured as any other range is.

#![allow(unsafe_code)]

use std::fs;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::kernel;
use crate::memory::{MIB, Span, WORD};

/// Each heap of an arena but the first is a reservation of this size and alignment, whose start is
/// writable.
const HEAP_SIZE: usize = 64 * MIB;

static PEAK: AtomicU64 = AtomicU64::new(0);

/// Returns the pages of freed blocks to the operating system, if the C library is glibc. That takes
/// time, and so does touching them again, so it is for after a long compile.
pub fn give_back() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it takes any size, and touches no live block.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The resident bytes that are in no block, with a header for each of so many blocks. It also gives
/// the most that it has found so far.
pub(super) fn retained(blocks: u64) -> (u64, u64) {
    let Some(in_use) = bytes_in_use() else { return (0, 0) };
    let mut resident = 0;
    for heap in heaps(&fs::read_to_string("/proc/self/maps").unwrap_or_default()) {
        kernel::for_each_resident(heap, |pages| resident += pages.len());
    }
    let retained = resident.saturating_sub(in_use) as u64 + blocks * WORD as u64;
    (retained, PEAK.fetch_max(retained, Relaxed).max(retained))
}

/// How many bytes of the arenas are in use. It is `None` before glibc 2.33, which an executable
/// should not need.
fn bytes_in_use() -> Option<usize> {
    /// `struct mallinfo2`, of which the eighth field is `uordblks`.
    #[repr(C)]
    struct Figures([usize; 10]);
    type GetFigures = unsafe extern "C" fn() -> Figures;
    // SAFETY: a function of that name has that type, and takes nothing.
    unsafe {
        let found = libc::dlsym(libc::RTLD_DEFAULT, c"mallinfo2".as_ptr());
        std::mem::transmute::<*mut libc::c_void, Option<GetFigures>>(found)
            .map(|query| query().0[7])
    }
}

/// Finds the allocator's heaps in the text of `/proc/self/maps`.
fn heaps(maps: &str) -> Vec<Span> {
    let parse = |line| {
        let mut words = str::split_whitespace(line);
        let (start, end) = words.next()?.split_once('-')?;
        let [start, end] = [start, end].map(|text| usize::from_str_radix(text, 16).ok());
        Some((Span::new(start?, end?), words.next()?, words.nth(3)))
    };
    let mut mappings = maps.lines().filter_map(parse).peekable();
    let mut heaps = Vec::new();
    while let Some((span, access, name)) = mappings.next() {
        let is_rest = |&(rest, access, _): &(Span, &str, _)| {
            access == "---p" && rest.start == span.end && rest.end.is_multiple_of(HEAP_SIZE)
        };
        let is_later_heap = (access, name) == ("rw-p", None)
            && span.start.is_multiple_of(HEAP_SIZE)
            && mappings.peek().is_some_and(is_rest);
        heaps.extend((is_later_heap || name == Some("[heap]")).then_some(span));
    }
    heaps
}

#[test]
fn only_the_allocators_mappings_are_heaps() {
    let maps = "\
        5000-9000 rw-p 00000000 00:00 0    [heap]
        4000000-4021000 rw-p 00000000 00:00 0
        4021000-8000000 ---p 00000000 00:00 0
        8000000-8021000 rw-p 00000000 00:00 0
        8021000-8022000 ---p 00000000 00:00 0
        c000000-c021000 rw-p 00000000 08:01 7    /lib/a.so
        c021000-10000000 ---p 00000000 00:00 0";
    assert_eq!(heaps(maps), [Span::new(0x5000, 0x9000), Span::new(0x400_0000, 0x402_1000)]);
}
