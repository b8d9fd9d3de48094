//! Free memory between tenured objects, in lists by size.
//!
//! The lists run through the holes themselves, so even the smallest costs nothing to keep. Small
//! holes are handed out a [`Chain`] at a time, so that collecting threads seldom need the lock.

use super::Header;
use crate::memory::{KIB, Span, WORD, prefetch};

/// One for each number of words, up to [`Holes::MAX_SMALL`].
const SMALL_LISTS: usize = Holes::MAX_SMALL / WORD + 1;
/// One for each power of two.
const LARGE_LISTS: usize = usize::BITS as usize;

/// How many holes are tried in a list whose holes may be too small.
const MAX_PROBES: usize = 8;

/// A chain that has this many bytes gets no more holes.
const FULL_CHAIN: usize = 16 * KIB;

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
        let link = Link { next: self.first + Link::TAG, len: hole.len() };
        // SAFETY: as the caller promises.
        unsafe { (hole.start as *mut Link).write(link) };
        self.first = hole.start;
        self.bytes += hole.len();
    }

    /// Removes one of the first few holes, if it has at least `len` bytes.
    #[inline]
    fn take(&mut self, len: usize) -> Option<Span> {
        let mut previous: Option<&mut Link> = None;
        let mut address = self.first;
        for _ in 0..MAX_PROBES {
            // SAFETY: `push` wrote a link at the start of each listed hole, and 0 ends a list.
            let link = unsafe { (address as *mut Link).as_mut() }?;
            let next = link.next - Link::TAG;
            if link.len >= len {
                match previous {
                    Some(previous) => previous.next = link.next,
                    None => self.first = next,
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
    pub const MIN: usize = size_of::<Link>();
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

    /// Fills a hand that has no hole of `len` bytes with the smallest small ones that do, if any.
    pub fn deal(&mut self, hand: &mut Hand, len: usize) {
        if let Some(list) = self.has_small.first_from(len.min(Self::MAX_SMALL + WORD) / WORD)
            && let Some(chain) = self.small[list].pop()
        {
            self.has_small.set(list, !self.small[list].is_empty());
            self.bytes -= chain.bytes;
            hand.occupied.set(list, true);
            hand.chains[list] = chain;
        }
    }

    /// Takes back all that is left in a hand.
    pub fn gather(&mut self, hand: &mut Hand) {
        while let Some(list) = hand.occupied.first_from(0) {
            hand.occupied.set(list, false);
            self.has_small.set(list, true);
            self.bytes += hand.chains[list].bytes;
            self.small[list].push(std::mem::take(&mut hand.chains[list]));
        }
    }
}

/// The small holes that one collecting thread has to itself.
pub struct Hand {
    chains: [Chain; SMALL_LISTS],
    occupied: Occupied,
}

impl Default for Hand {
    fn default() -> Self {
        Self { chains: std::array::from_fn(|_| Chain::default()), occupied: Occupied::default() }
    }
}

impl Hand {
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
