//! Memory from the operating system.

use std::io;

use memmap2::{Advice, MmapOptions, MmapRaw, UncheckedAdvice};

use crate::memory::{MIB, Span, page_size, show_size};
use crate::nmt::{Category, Region};

const SMALL_PAGE_PREFIX: usize = 2 * MIB;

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
