//! Address ranges, and memory from the operating system.

use std::io;

use memmap2::{Advice, MmapOptions, MmapRaw, UncheckedAdvice};

use crate::abi;
use crate::config::show_size;
use crate::nmt::{Category, Region};

pub const WORD: usize = abi::WORD as usize;
pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;

/// What freed memory holds under `verify`. It is neither a valid header nor a mapped address.
const POISON: u8 = 0xdb;

const SMALL_PAGE_PREFIX: usize = 2 * MIB;

/// The addresses from `start` up to `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn sized(start: usize, len: usize) -> Self {
        Self { start, end: start + len }
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline(always)]
    pub fn contains(self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.len()
    }

    /// Splits `len` bytes off the front, if there are that many.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Option<Span> {
        let taken = Self::sized(self.start, len);
        (taken.end <= self.end).then(|| {
            self.start = taken.end;
            taken
        })
    }

    /// The largest span inside this one whose ends are multiples of `unit`.
    pub fn aligned_within(self, unit: usize) -> Self {
        let start = self.start.next_multiple_of(unit);
        Self::new(start, (self.end - self.end % unit).max(start))
    }

    /// # Safety
    ///
    /// The span must be mapped, and nothing may be using it.
    pub unsafe fn zero(self) {
        // SAFETY: as the caller promises.
        unsafe { (self.start as *mut u8).write_bytes(0, self.len()) }
    }

    /// # Safety
    ///
    /// As for [`Span::zero`].
    pub unsafe fn poison(self) {
        // SAFETY: as the caller promises.
        unsafe { (self.start as *mut u8).write_bytes(POISON, self.len()) }
    }
}

/// Zeroed address space, whose pages are committed when they are first written.
pub struct Mapping {
    /// First, so that it is dropped while the pages are still there.
    region: Region,
    map: MmapRaw,
}

impl Mapping {
    /// `purpose` names the mapping in an error, and in a memory report.
    pub fn reserve(len: usize, category: Category, purpose: &'static str) -> io::Result<Self> {
        let len = len.max(1).next_multiple_of(page_size());
        match MmapOptions::new().len(len).no_reserve_swap().map_anon() {
            Ok(map) => {
                let region = Region::new(map.as_ptr() as usize, len, category, purpose);
                Ok(Self { region, map: map.into() })
            }
            Err(error) => {
                let message = format!("cannot reserve {} for {purpose}: {error}", show_size(len));
                Err(io::Error::new(error.kind(), message))
            }
        }
    }

    pub fn span(&self) -> Span {
        Span::sized(self.map.as_mut_ptr() as usize, self.map.len())
    }

    /// Asks for huge pages in all but the start of the span, so that a small program stays small.
    /// A kernel without them refuses, which costs only speed.
    pub fn prefer_huge_pages(&self, span: Span) {
        let span = Span::new(span.start + SMALL_PAGE_PREFIX, span.end);
        if !span.is_empty() {
            let offset = span.start - self.span().start;
            drop(self.map.advise_range(Advice::HugePage, offset, span.len()));
        }
    }

    /// For memory of which little is touched. A refusal means that there are no huge pages.
    pub fn avoid_huge_pages(&self) {
        drop(self.map.advise(Advice::NoHugePage));
    }

    /// Gives whole pages back to the operating system. They read as zero afterwards.
    ///
    /// # Safety
    ///
    /// The pages must be part of this mapping, and nothing may be using them.
    pub unsafe fn release(&self, pages: Span) {
        let offset = pages.start - self.span().start;
        // SAFETY: as the caller promises. Locked memory cannot be released, and is zeroed instead.
        self.region.release(pages, || unsafe {
            if self
                .map
                .unchecked_advise_range(UncheckedAdvice::DontNeed, offset, pages.len())
                .is_err()
            {
                pages.zero();
            }
        });
    }
}

/// Whether the process could reserve so many more addresses just now.
pub fn check_room(len: usize) -> io::Result<()> {
    MmapOptions::new().len(len).no_reserve_swap().map_anon().map(drop)
}

/// A new thread maps and allocates before it runs any code of ours, and a failure there aborts the
/// process. So none is started on the last of the addresses that a process may have.
pub fn check_room_for_thread() -> io::Result<()> {
    check_room(32 * MIB)
}

pub fn page_size() -> usize {
    region::page::size()
}

/// Starts to load a cache line. Any address will do.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and changes nothing that a program can see.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address as *const i8);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
