//! Free memory between tenured objects, in lists by size.
//!
//! The lists run through the holes themselves, so even the smallest costs nothing to keep.

use super::Header;
use crate::memory::{Span, WORD, prefetch};

/// Each size up to this many words has a list of its own. Above it, each power of two has one.
const EXACT_WORDS: usize = 32;
const LISTS: usize = u128::BITS as usize;

/// How many holes are tried in a list whose holes may be too small.
const MAX_PROBES: usize = 8;

/// The start of a hole.
#[repr(C)]
struct Link {
    /// The next hole or 0, plus [`Link::TAG`].
    next: usize,
    len: usize,
}

impl Link {
    /// Keeps a hole from passing for an object when a stale reference is checked.
    const TAG: usize = Header::FORWARDED as usize;
}

pub struct Holes {
    first: [usize; LISTS],
    /// Bit `n` is set if list `n` has a hole.
    occupied: u128,
    bytes: usize,
}

impl Holes {
    /// A smaller gap stays unused until a neighbour dies.
    pub const MIN: usize = size_of::<Link>();

    pub fn new() -> Self {
        Self { first: [0; LISTS], occupied: 0, bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// # Safety
    ///
    /// The span must be mapped, at least [`Holes::MIN`] long, and unused until it is taken again.
    pub unsafe fn add(&mut self, hole: Span) {
        let list = list_of(hole.len());
        let link = Link { next: self.first[list] + Link::TAG, len: hole.len() };
        // SAFETY: as the caller promises.
        unsafe { (hole.start as *mut Link).write(link) };
        self.first[list] = hole.start;
        self.occupied |= 1 << list;
        self.bytes += hole.len();
    }

    /// Removes a hole of at least `len` bytes, as small a one as it can find in constant time.
    pub fn take(&mut self, len: usize) -> Option<Span> {
        let own = list_of(len);
        self.take_from(own, len).or_else(|| {
            let larger = self.occupied >> (own + 1);
            let list = (larger != 0).then(|| own + 1 + larger.trailing_zeros() as usize)?;
            self.take_from(list, len)
        })
    }

    fn take_from(&mut self, list: usize, len: usize) -> Option<Span> {
        let mut previous: Option<&mut Link> = None;
        let mut address = self.first[list];
        for _ in 0..MAX_PROBES {
            // SAFETY: `add` wrote a link at the start of each listed hole, and 0 ends a list.
            let link = unsafe { (address as *mut Link).as_mut() }?;
            let next = link.next - Link::TAG;
            if link.len >= len {
                match previous {
                    Some(previous) => previous.next = link.next,
                    None => self.first[list] = next,
                }
                if self.first[list] == 0 {
                    self.occupied &= !(1 << list);
                }
                self.bytes -= link.len;
                prefetch(next);
                return Some(Span::sized(address, link.len));
            }
            (previous, address) = (Some(link), next);
        }
        None
    }
}

fn list_of(len: usize) -> usize {
    match len / WORD {
        words @ ..=EXACT_WORDS => words,
        words => EXACT_WORDS + 1 + (words / EXACT_WORDS).ilog2() as usize,
    }
}
