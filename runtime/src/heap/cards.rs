//! The card table, which says where in a long remembered array to look.
//!
//! Cards only narrow the scan of an array that is in the remembered set, so a card that is dirty
//! for no reason is harmless. A second table has a byte for each bundle of cards, which is dirty if
//! any of them is, so that a clean megabyte costs 32 bytes to pass over. A card or bundle at either
//! end of an array may be shared with a neighbour, so it is never cleaned.

#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{BUNDLE_DIRTY, BUNDLE_SHIFT, CARD_DIRTY, CARD_SHIFT};
use crate::mapping::Mapping;
use crate::memory::Span;
use crate::nmt::Category;

const CLEAN: u8 = 0;

pub struct Cards {
    cards: DirtyTable<{ Cards::CARD }, CARD_DIRTY>,
    bundles: DirtyTable<{ Cards::BUNDLE }, BUNDLE_DIRTY>,
}

impl Cards {
    pub const CARD: usize = 1 << CARD_SHIFT;
    pub const BUNDLE: usize = 1 << BUNDLE_SHIFT;

    pub fn new(space: Span) -> io::Result<Self> {
        let cards = DirtyTable::new(space, "the card table")?;
        Ok(Self { cards, bundles: DirtyTable::new(space, "the table of card bundles")? })
    }

    /// The values of `ThreadContext::cards` and `ThreadContext::bundles`.
    pub fn biased_addresses(&self) -> (usize, usize) {
        (self.cards.biased_address(), self.bundles.biased_address())
    }

    pub fn is_dirty(&self, address: usize) -> bool {
        self.cards.is_dirty(address) && self.bundles.is_dirty(address)
    }

    #[inline]
    pub fn dirty(&self, span: Span) {
        self.cards.dirty(span);
        self.bundles.dirty(span);
    }

    /// In a pause, takes everything up to the end of the first dirty bundle off the front of some
    /// elements, and adds the parts of it that may have been written. It cleans their cards, and the
    /// caller dirties again those that must stay dirty. No other thread may have these elements.
    pub fn take_dirty(&self, elements: &mut Span, parts: &mut Vec<Span>) {
        if let Some(mut bundle) = self.bundles.take_dirty(elements) {
            parts.extend(std::iter::from_fn(|| self.cards.take_dirty(&mut bundle)));
        }
    }
}

/// Has one byte for each `UNIT` bytes of a space.
struct DirtyTable<const UNIT: usize, const DIRTY: u8> {
    space: Span,
    memory: Mapping,
}

impl<const UNIT: usize, const DIRTY: u8> DirtyTable<UNIT, DIRTY> {
    fn new(space: Span, purpose: &'static str) -> io::Result<Self> {
        let len = space.end.div_ceil(UNIT) - space.start / UNIT;
        Ok(Self { space, memory: Mapping::reserve(len, Category::Gc, purpose)? })
    }

    fn biased_address(&self) -> usize {
        self.memory.span().start.wrapping_sub(self.space.start / UNIT)
    }

    /// Relaxed access is enough: only pauses rely on what other threads wrote.
    #[inline]
    fn byte(&self, address: usize) -> &AtomicU8 {
        assert!(self.space.contains(address));
        // SAFETY: the table has a byte for each unit that the space touches.
        unsafe { AtomicU8::from_ptr(self.biased_address().wrapping_add(address / UNIT) as _) }
    }

    fn is_dirty(&self, address: usize) -> bool {
        self.byte(address).load(Relaxed) != CLEAN
    }

    #[inline]
    fn dirty(&self, span: Span) {
        let mut address = span.start;
        while address < span.end {
            // The test keeps threads from taking the line from each other.
            if !self.is_dirty(address) {
                self.byte(address).store(DIRTY, Relaxed);
            }
            address = (address / UNIT + 1) * UNIT;
        }
    }

    /// Takes everything up to the end of the first dirty unit off the front of `rest`, and gives
    /// what it had of that unit. If that is all of the unit, it is cleaned.
    #[inline]
    fn take_dirty(&self, rest: &mut Span) -> Option<Span> {
        while !rest.is_empty() {
            let part = rest.take_to_multiple(UNIT);
            if self.is_dirty(part.start) {
                if part.len() == UNIT {
                    self.byte(part.start).store(CLEAN, Relaxed);
                }
                return Some(part);
            }
            rest.start += UNIT * self.count_clean(*rest);
        }
        None
    }

    /// How many whole units at the start of the span are clean. It must start with a unit.
    #[inline]
    fn count_clean(&self, span: Span) -> usize {
        const GROUP: usize = size_of::<u128>();
        if span.len() < UNIT {
            return 0;
        }
        // SAFETY: the table has these bytes, and they stand for memory that only this thread has.
        let bytes = unsafe {
            std::slice::from_raw_parts(self.byte(span.start).as_ptr(), span.len() / UNIT)
        };
        let (groups, tail) = bytes.as_chunks::<GROUP>();
        match groups.iter().position(|&group| group != [CLEAN; GROUP]) {
            Some(at) => GROUP * at + u128::from_le_bytes(groups[at]).trailing_zeros() as usize / 8,
            None => GROUP * groups.len() + tail.iter().take_while(|&&byte| byte == CLEAN).count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{MIB, WORD};

    fn take_all(cards: &Cards, mut elements: Span) -> Vec<Span> {
        let mut parts = Vec::new();
        while !elements.is_empty() {
            cards.take_dirty(&mut elements, &mut parts);
        }
        parts
    }

    #[test]
    fn an_array_finds_its_own_stores_whatever_its_neighbours_have_cleaned() {
        let space = Span::sized(MIB + 4096, 2 * MIB);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let cards = Cards::new(space).unwrap();
            let mut word = |span: Span| span.start + random.usize(..span.len() / WORD) * WORD;
            let border = word(space);
            let arrays = [Span::new(space.start, border), Span::new(border, space.end)];
            let near = Span::new(border - 256, border + 256).within(space);
            let stores = [space, space, space, near, near].map(word);
            stores.iter().for_each(|&slot| cards.dirty(Span::sized(slot, WORD)));

            let parts = arrays.map(|array| take_all(&cards, array)).concat();
            assert!(stores.iter().all(|&slot| parts.iter().any(|part| part.contains(slot))));
            assert!(parts.is_sorted_by(|first, second| first.end <= second.start));
            assert!(parts.len() <= stores.len() + 1);
            let again = arrays.map(|array| take_all(&cards, array)).concat();
            assert!(again.iter().all(|part| part.len() < Cards::CARD));
        }
    }
}
