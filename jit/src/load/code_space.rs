//! Memory for generated code. No page is ever both writable and executable.
//!
//! Code is added while other threads run what is there. So it is written to scratch pages, after a
//! copy of the last page's contents, and the kernel then swaps those in at once. Small functions
//! share a page that way, and no thread ever finds its page missing or writable.

#![allow(unsafe_code)]

use std::io;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use memmap2::MmapMut;
use unbar_runtime::nmt::{Category, Region};

use crate::Error;

/// All the code lies in one range of addresses, so that every call is a near one.
pub struct CodeSpace {
    /// This field comes before the memory, so that it is dropped while the pages are still there.
    _region: Region,
    memory: Reservation,
}

/// Each swap makes a mapping, and a process may have only so many. So a stretch of this size is
/// swapped in once more when it is full, as one.
const STRETCH: usize = 256 << 10;

/// Zeros that cannot be written, and so count against no limit but that on addresses.
struct Reservation {
    start: usize,
    length: usize,
}

impl Reservation {
    fn new(length: usize, protection: libc::c_int) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping disturbs nothing.
        match unsafe { libc::mmap(std::ptr::null_mut(), length, protection, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self { start: start as usize, length }),
        }
    }
}

impl Deref for Reservation {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: it is readable, and its bytes change only while the space is borrowed mutably.
        unsafe { std::slice::from_raw_parts(self.start as *const u8, self.length) }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: the range is this value's alone.
        unsafe { libc::munmap(self.start as _, self.length) };
    }
}

fn unmapped(cause: io::Error) -> Error {
    Error::System(format!("cannot map memory for generated code: {cause}"))
}

fn page_size() -> usize {
    // SAFETY: it takes any name.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl CodeSpace {
    /// It takes memory only as it is filled.
    pub fn new(capacity: usize, has_perf_map: bool) -> Result<Self, Error> {
        // `perf` looks up only addresses that it saw mapped as code, and is not told when pages move.
        let protection = libc::PROT_READ | if has_perf_map { libc::PROT_EXEC } else { 0 };
        let length = capacity.max(1).next_multiple_of(page_size());
        let memory = Reservation::new(length, protection).map_err(unmapped)?;
        let start = memory.as_ptr() as usize;
        Ok(Self { _region: Region::new(start, length, Category::Code, "generated code"), memory })
    }

    pub fn start(&self) -> usize {
        self.memory.as_ptr() as usize
    }

    /// Copies `length` bytes from `offset` on.
    pub fn read(&self, offset: usize, length: usize) -> Vec<u8> {
        self.memory[offset..][..length].to_vec()
    }

    /// Makes `code` ready for any thread to run. Nothing may have been put at `offset` or beyond.
    pub fn append(&mut self, offset: usize, code: &[u8]) -> Result<(), Error> {
        if offset + code.len() > self.memory.len() {
            let limit = self.memory.len() >> 20;
            return Err(Error::Unsupported(format!("the machine code exceeds {limit} MiB")));
        }
        let fills_stretch = offset % STRETCH + code.len() >= STRETCH;
        let first_page = offset - offset % if fills_stretch { STRETCH } else { page_size() };
        let earlier = &self.memory[first_page..offset];
        let length = (earlier.len() + code.len()).max(1).next_multiple_of(page_size());
        let mut pages = MmapMut::map_anon(length).map_err(unmapped)?;
        pages[..earlier.len()].copy_from_slice(earlier);
        pages[earlier.len()..][..code.len()].copy_from_slice(code);
        self.swap_in(pages, first_page).map_err(|cause| {
            let advice = match cause.kind() {
                io::ErrorKind::PermissionDenied => {
                    "\nthis process is forbidden to, as by systemd's MemoryDenyWriteExecute, \
                     seccomp or SELinux; only the interpreter runs without that"
                }
                _ => "",
            };
            Error::System(format!("cannot make generated code executable: {cause}{advice}"))
        })
    }

    fn swap_in(&mut self, pages: MmapMut, offset: usize) -> io::Result<()> {
        let (length, destination) = (pages.len(), self.memory[offset..].as_ptr());
        let pages = pages.make_exec()?;
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: both ranges are ours. The bytes that any thread may be running stay the same.
        let moved =
            unsafe { libc::mremap(pages.as_ptr() as _, length, length, flags, destination) };
        if moved == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let _part_of_the_space = ManuallyDrop::new(pages);
        // SAFETY: the range is mapped.
        unsafe { icache::clear_cache(destination.cast(), length) }?;
        // Other cores may have fetched what was there before.
        icache::pipeline_flush_mt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_mapping_is_the_systems_doing() {
        let Err(Error::System(message)) = CodeSpace::new(1 << 62, false) else { panic!() };
        assert!(message.starts_with("cannot map memory for generated code: "), "{message}");
    }

    #[test]
    fn empty_space_is_mapped_as_code_only_for_perf() {
        for (has_perf_map, expected) in [(false, "r--p"), (true, "r-xp")] {
            let space = CodeSpace::new(STRETCH, has_perf_map).unwrap();
            let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
            let permissions = maps.lines().find_map(|line| {
                let (range, rest) = line.split_once(' ')?;
                let end = usize::from_str_radix(range.split_once('-')?.1, 16).ok()?;
                (space.start() < end).then(|| &rest[..4])
            });
            assert_eq!(permissions, Some(expected));
        }
    }

    #[test]
    fn pieces_share_pages_until_the_space_is_full() {
        let (capacity, piece) = (2 * STRETCH, 2 * STRETCH / 250);
        let mut space = CodeSpace::new(capacity, false).unwrap();
        let expected: Vec<_> = (0..250 * piece).map(|offset| (offset / piece) as u8).collect();
        for (index, code) in expected.chunks(piece).enumerate() {
            space.append(index * piece, code).unwrap();
        }
        assert_eq!(space.read(0, expected.len()), expected);
        assert!(matches!(space.append(capacity - 1, &[0; 2]), Err(Error::Unsupported(_))));
    }
}
