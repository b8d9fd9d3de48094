//! Memory from the operating system.

#![allow(unsafe_code)]

use std::io;

use memmap2::{Advice, MmapMut, MmapOptions, MmapRaw, UncheckedAdvice};

use crate::abi::any::ADDRESS_BITS;
use crate::machine::HUGE_PAGE;
use crate::memory::{MIB, Span, page_size, show_size};
use crate::nmt::{Category, Region};

const SMALL_PAGE_PREFIX: usize = 2 * MIB;

/// Some aarch64 kernels have huge pages of 32 or 512 MiB, which would cost far more memory than
/// they save time.
pub const MAX_HUGE_PAGE: usize = 2 * MIB;

/// Zeroed address space, whose pages are committed when they are first written.
pub struct Mapping {
    /// This field comes first, so that it is dropped while the pages are still there.
    region: Region,
    map: MmapRaw,
}

impl Mapping {
    /// `purpose` names the mapping in an error, and in a memory report.
    pub fn reserve(len: usize, category: Category, purpose: &'static str) -> io::Result<Self> {
        let len = len.max(1).next_multiple_of(page_size());
        match MmapOptions::new().len(len).no_reserve_swap().map_anon().and_then(below_immediates) {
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
    pub fn prefer_huge_pages(&self, span: Span) {
        let rest = Span::new(span.start + SMALL_PAGE_PREFIX, span.end).within(span);
        self.advise_huge_pages(Span::new(span.start, rest.start), false);
        self.advise_huge_pages(rest, true);
    }

    /// It suits memory of which little is touched.
    pub fn avoid_huge_pages(&self) {
        self.advise_huge_pages(self.span(), false);
    }

    /// A kernel without huge pages refuses, which costs only speed.
    pub fn advise_huge_pages(&self, pages: Span, wanted: bool) {
        let wanted = wanted && HUGE_PAGE.is_some_and(|size| size <= MAX_HUGE_PAGE);
        drop(self.advise(pages, if wanted { Advice::HugePage } else { Advice::NoHugePage }));
    }

    /// Commits pages without changing them, so other threads may be using them. A kernel before
    /// 5.14 refuses, and then they are committed at their first use.
    pub fn populate(&self, pages: Span) {
        drop(self.advise(pages, Advice::PopulateWrite));
    }

    fn advise(&self, pages: Span, advice: Advice) -> io::Result<()> {
        if pages.is_empty() {
            return Ok(());
        }
        self.map.advise_range(advice, pages.start - self.span().start, pages.len())
    }

    /// Moves the contents of whole pages, which read as zero afterwards. The kernel does so by
    /// changing its tables. If it is older than 5.7, or is short of mappings, they are copied.
    ///
    /// # Safety
    ///
    /// Both places must be part of this mapping, and nothing may be using either. All the pages
    /// must have the same advice.
    pub unsafe fn move_pages(&self, pages: Span, to: usize) {
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED | libc::MREMAP_DONTUNMAP;
        let (from, len) = (pages.start as *mut libc::c_void, pages.len());
        let mut moved = libc::MAP_FAILED;
        // SAFETY: as the caller promises. Both places stay mapped.
        self.region.release(pages, || moved = unsafe { libc::mremap(from, len, len, flags, to) });
        if moved == libc::MAP_FAILED {
            // The kernel unmaps the target first, and can run out of memory of its own after that.
            let is_mapped = self.advise(Span::sized(to, len), Advice::Normal).is_ok();
            assert!(is_mapped, "the system took away a part of the heap");
            // SAFETY: as the caller promises.
            unsafe {
                (to as *mut u8).copy_from_nonoverlapping(from.cast(), len);
                self.release(pages);
            }
        }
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

/// An object at a higher address would pass for an immediate. Linux goes there only when it is
/// asked to, unless it was built to test wide addresses.
fn below_immediates(map: MmapMut) -> io::Result<MmapMut> {
    match map.as_ptr() as usize + map.len() < 1 << ADDRESS_BITS {
        true => Ok(map),
        false => Err(io::Error::other(format!("its addresses need over {ADDRESS_BITS} bits"))),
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
