//! Free memory between tenured objects, in lists by size.
//!
//! The lists run through the holes themselves, so even the smallest costs nothing to keep. Small
//! holes are handed out a [`Chain`] at a time, so that collecting threads seldom need the lock.

#![allow(unsafe_code)]

use super::Header;
use crate::memory::{KIB, Span, WORD, prefetch};

/// There is one small list for each number of words, up to [`Holes::MAX_SMALL`].
const SMALL_LISTS: usize = Holes::MAX_SMALL / WORD + 1;
/// There is one large list for each power of two.
const LARGE_LISTS: usize = usize::BITS as usize;

/// How many holes are tried in a list whose holes may be too small.
const MAX_PROBES: usize = 8;

/// A chain that has this many bytes gets no more holes.
const FULL_CHAIN: usize = 16 * KIB;

/// The start of a hole.
#[repr(C)]
struct HoleHeader {
    /// The next hole or 0, plus [`HoleHeader::TAG`].
    next: usize,
    len: usize,
}

impl HoleHeader {
    /// Keeps a hole from passing for an object when a stale reference is checked.
    const TAG: usize = Header::FORWARDED as usize;
}

/// A list of holes.
#[derive(Default)]
pub struct Chain {
    first: usize,
    bytes: usize,
}

impl Chain {
    /// # Safety
    ///
    /// As for [`Holes::add`].
    #[inline]
    unsafe fn push(&mut self, hole: Span) {
        let header = HoleHeader { next: self.first + HoleHeader::TAG, len: hole.len() };
        // SAFETY: as the caller promises.
        unsafe { (hole.start as *mut HoleHeader).write(header) };
        self.first = hole.start;
        self.bytes += hole.len();
    }

    /// Removes one of the first few holes, if it has at least `len` bytes.
    #[inline]
    fn take(&mut self, len: usize) -> Option<Span> {
        let mut previous: Option<&mut HoleHeader> = None;
        let mut address = self.first;
        for _ in 0..MAX_PROBES {
            // SAFETY: `push` wrote a header at the start of each listed hole, and 0 ends a list.
            let header = unsafe { (address as *mut HoleHeader).as_mut() }?;
            let next = header.next - HoleHeader::TAG;
            if header.len >= len {
                match previous {
                    Some(previous) => previous.next = header.next,
                    None => self.first = next,
                }
                self.bytes -= header.len;
                prefetch(next);
                return Some(Span::sized(address, header.len));
            }
            (previous, address) = (Some(header), next);
        }
        None
    }
}

/// Which lists have a hole, a bit for each.
#[derive(Clone, Copy, Default)]
struct Occupied(u64);

impl Occupied {
    fn set(&mut self, list: usize, has_hole: bool) {
        self.0 = self.0 & !(1 << list) | u64::from(has_hole) << list;
    }

    fn first_from(self, list: usize) -> Option<usize> {
        let rest = self.0 >> list;
        (rest != 0).then(|| list + rest.trailing_zeros() as usize)
    }
}

pub struct Holes {
    small: [Vec<Chain>; SMALL_LISTS],
    large: [Chain; LARGE_LISTS],
    has_small: Occupied,
    has_large: Occupied,
    bytes: usize,
}

impl Holes {
    /// A smaller gap stays unused until a neighbour dies.
    pub const MIN: usize = size_of::<HoleHeader>();
    pub const MAX_SMALL: usize = 256;

    pub fn new() -> Self {
        let small = std::array::from_fn(|_| Vec::new());
        let (large, none) = (std::array::from_fn(|_| Chain::default()), Occupied::default());
        Self { small, large, has_small: none, has_large: none, bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// # Safety
    ///
    /// The span must be mapped, at least [`Holes::MIN`] long, and unused until it is taken again.
    pub unsafe fn add(&mut self, hole: Span) {
        self.bytes += hole.len();
        let chain = if hole.len() > Self::MAX_SMALL {
            let list = hole.len().ilog2() as usize;
            self.has_large.set(list, true);
            &mut self.large[list]
        } else {
            let chains = &mut self.small[hole.len() / WORD];
            if chains.last().is_none_or(|last| last.bytes >= FULL_CHAIN) {
                chains.push(Chain::default());
                self.has_small.set(hole.len() / WORD, true);
            }
            chains.last_mut().expect("there is one now")
        };
        // SAFETY: as the caller promises.
        unsafe { chain.push(hole) };
    }

    /// Removes a large hole of at least `len` bytes, as small a one as it can find in constant time.
    pub fn take_large(&mut self, len: usize) -> Option<Span> {
        let own = len.ilog2() as usize;
        self.take_from(own, len)
            .or_else(|| self.take_from(self.has_large.first_from(own + 1)?, len))
    }

    fn take_from(&mut self, list: usize, len: usize) -> Option<Span> {
        let hole = self.large[list].take(len)?;
        self.has_large.set(list, self.large[list].bytes != 0);
        self.bytes -= hole.len();
        Some(hole)
    }

    /// Gives a thread that has no hole of `len` bytes a chain of the smallest that fit, if any do.
    pub fn lend(&mut self, local: &mut LocalHoles, len: usize) {
        if let Some(list) = self.has_small.first_from(len.min(Self::MAX_SMALL + WORD) / WORD)
            && let Some(chain) = self.small[list].pop()
        {
            self.has_small.set(list, !self.small[list].is_empty());
            self.bytes -= chain.bytes;
            local.occupied.set(list, true);
            local.chains[list] = chain;
        }
    }

    /// Takes back all the holes that a thread has left.
    pub fn take_back(&mut self, local: &mut LocalHoles) {
        while let Some(list) = local.occupied.first_from(0) {
            local.occupied.set(list, false);
            self.has_small.set(list, true);
            self.bytes += local.chains[list].bytes;
            self.small[list].push(std::mem::take(&mut local.chains[list]));
        }
    }
}

/// The small holes that one collecting thread has to itself.
pub struct LocalHoles {
    chains: [Chain; SMALL_LISTS],
    occupied: Occupied,
}

impl Default for LocalHoles {
    fn default() -> Self {
        Self { chains: std::array::from_fn(|_| Chain::default()), occupied: Occupied::default() }
    }
}

impl LocalHoles {
    /// # Safety
    ///
    /// As for [`Holes::add`], except that it may be shorter, and must be small.
    #[inline]
    pub unsafe fn add(&mut self, hole: Span) {
        if hole.len() >= Holes::MIN {
            self.occupied.set(hole.len() / WORD, true);
            // SAFETY: as the caller promises.
            unsafe { self.chains[hole.len() / WORD].push(hole) };
        }
    }

    /// Removes the smallest hole of at least `len` bytes.
    #[inline]
    pub fn take(&mut self, len: usize) -> Option<Span> {
        let list = self.occupied.first_from(len.min(Holes::MAX_SMALL + WORD) / WORD)?;
        let hole = self.chains[list].take(len);
        self.occupied.set(list, self.chains[list].bytes != 0);
        hole
    }
}
