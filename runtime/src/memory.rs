//! Sizes and address ranges.

#![allow(unsafe_code)]

use crate::abi;

pub const WORD: usize = abi::WORD as usize;
pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;

/// What freed memory holds under `verify`. It is no valid header, mapped address or immediate.
const POISON: u64 = 0x0005_dbdb_dbdb_dbdb;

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

    /// Splits off the front, up to the next multiple of `unit`.
    #[inline(always)]
    pub fn take_to_multiple(&mut self, unit: usize) -> Span {
        let taken = Self::new(self.start, self.end.min((self.start / unit + 1) * unit));
        self.start = taken.end;
        taken
    }

    /// Splits off about the upper half, at a multiple of `unit`, if there are two units.
    pub fn take_upper_half(&mut self, unit: usize) -> Option<Span> {
        let middle = self.start.midpoint(self.end) / unit * unit;
        (self.len() >= 2 * unit)
            .then(|| Self::new(middle, std::mem::replace(&mut self.end, middle)))
    }

    /// Splits off the front, up to the end of the first `UNIT` that is not all zero, and gives what
    /// it had of that unit. A part of a unit at either end is given unread.
    ///
    /// # Safety
    ///
    /// The span must be mapped, and no other thread may be writing it.
    #[inline]
    pub unsafe fn take_nonzero<const UNIT: usize>(&mut self) -> Option<Span> {
        while !self.is_empty() {
            let part = self.take_to_multiple(UNIT);
            // SAFETY: as the caller promises.
            let words =
                || unsafe { std::slice::from_raw_parts(part.start as *const usize, UNIT / WORD) };
            if part.len() < UNIT || words().iter().fold(0, |all, word| all | word) != 0 {
                return Some(part);
            }
        }
        None
    }

    /// What it has in common with `bounds`, or else an empty span within those.
    pub fn within(self, bounds: Span) -> Self {
        let start = self.start.clamp(bounds.start, bounds.end);
        Self::new(start, self.end.clamp(start, bounds.end))
    }

    pub fn offset_by(self, bytes: usize) -> Self {
        Self::new(self.start + bytes, self.end + bytes)
    }

    /// # Safety
    ///
    /// As for [`Self::zero`].
    #[inline]
    pub unsafe fn zero_except(self, spared: Span) {
        let spared = spared.within(self);
        // SAFETY: as the caller promises.
        unsafe {
            if spared.is_empty() {
                return self.zero();
            }
            Self::new(self.start, spared.start).zero();
            Self::new(spared.end, self.end).zero();
        }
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
    /// As for [`Span::zero`]. The span must be whole words.
    pub unsafe fn poison(self) {
        // SAFETY: as the caller promises.
        unsafe {
            std::slice::from_raw_parts_mut(self.start as *mut u64, self.len() / WORD).fill(POISON)
        }
    }
}

/// A size in the largest unit that shows it exactly.
pub fn show_size(size: usize) -> String {
    let units = [(GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")];
    let exact = units.into_iter().find(|&(unit, _)| size != 0 && size.is_multiple_of(unit));
    let (unit, name) = exact.unwrap_or((1, "bytes"));
    format!("{} {name}", size / unit)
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
