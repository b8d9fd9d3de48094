//! The card table, which says where in a long remembered array to look.
//!
//! Cards only narrow the scan of an array that is in the remembered set, so a card that is dirty
//! for no reason is harmless. A card at either end of an array may be shared with a neighbour, so
//! it is never cleaned, and always scanned.

use std::io;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{CARD_DIRTY, CARD_SHIFT};
use crate::mapping::Mapping;
use crate::memory::Span;
use crate::nmt::Category;

const CARD: usize = 1 << CARD_SHIFT;
const CLEAN: u8 = 0;

pub struct Cards {
    space: Span,
    memory: Mapping,
}

impl Cards {
    pub fn new(space: Span) -> io::Result<Self> {
        Ok(Self {
            space,
            memory: Mapping::reserve(space.len() / CARD, Category::Gc, "the card table")?,
        })
    }

    /// The value of `ThreadContext::cards`.
    pub fn biased_address(&self) -> usize {
        self.memory.span().start.wrapping_sub(self.space.start / CARD)
    }

    /// Relaxed access is enough: only pauses read cards that other threads wrote.
    fn card(&self, address: usize) -> &AtomicU8 {
        assert!(self.space.contains(address));
        // SAFETY: the table has a byte for each card of the space.
        unsafe { AtomicU8::from_ptr(self.biased_address().wrapping_add(address / CARD) as _) }
    }

    pub fn is_dirty(&self, address: usize) -> bool {
        self.card(address).load(Relaxed) != CLEAN
    }

    #[inline]
    pub fn dirty(&self, span: Span) {
        for card in span.start / CARD..span.end.div_ceil(CARD) {
            self.card(card * CARD).store(CARD_DIRTY, Relaxed);
        }
    }

    /// In a pause, gives the parts of an array's elements that may have been written, and cleans
    /// their cards. The caller dirties again those that must stay dirty.
    pub fn take_dirty(&self, elements: Span) -> impl Iterator<Item = Span> {
        let mut whole = elements.aligned_within(CARD);
        let edges = [Span::new(elements.start, whole.start), Span::new(whole.end, elements.end)];
        edges.into_iter().chain(std::iter::from_fn(move || {
            let card = self.next_dirty(whole)?;
            self.card(card.start).store(CLEAN, Relaxed);
            whole.start = card.end;
            Some(card)
        }))
    }

    fn next_dirty(&self, span: Span) -> Option<Span> {
        const GROUP: usize = 32;
        if span.is_empty() {
            return None;
        }
        // SAFETY: the table has these bytes, and in a pause no other thread writes them.
        let cards = unsafe {
            std::slice::from_raw_parts(self.card(span.start).as_ptr(), span.len() / CARD)
        };
        if cards[0] != CLEAN {
            return Some(Span::sized(span.start, CARD));
        }
        let groups = cards.as_chunks::<GROUP>().0.iter();
        let skipped = GROUP * groups.take_while(|&group| *group == [CLEAN; GROUP]).count();
        let index = skipped + cards[skipped..].iter().position(|&card| card != CLEAN)?;
        Some(Span::sized(span.start + index * CARD, CARD))
    }
}
