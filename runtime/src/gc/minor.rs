//! The minor collection: copies what is alive out of eden and the occupied survivor space.
//!
//! Its cost follows the roots, the remembered set and the survivors. While marking runs it also
//! shades every tenured object that those refer to, and makes what it promotes black. That is the
//! rescan that the barrier asks for, and what lets the marker ignore young objects.

use std::sync::Arc;

use super::marker::Marker;
use super::old::Old;
use super::roots::{RootScan, Roots, for_each_root};
use crate::heap::{Cards, Classes, Header, Heap, Object, Slot, Tenured, Young};
use crate::memory::{Span, WORD, prefetch};

/// A larger object is promoted by itself, so that it does not end the buffer early.
const MAX_BUFFERED: usize = 256;

/// How far ahead in the remembered set objects are fetched.
const PREFETCH_DISTANCE: usize = 8;

/// How many dirty cards of an array are in hand at a time, and how many of them ahead their
/// referents are fetched.
const CARD_BATCH: usize = 64;
const CARD_PREFETCH_DISTANCE: usize = 3;

/// What is fetched around an object that has been copied, in bytes from it.
const NEIGHBOURHOOD: [isize; 4] = [128, -128, 256, -256];

/// Which survivors stay young.
#[derive(Clone, Copy)]
pub struct Promotion {
    /// An object that has survived this many collections is promoted.
    pub age: u8,
    /// So is whatever is found once this many bytes have been kept, or the survivor space is full.
    pub beyond: usize,
}

impl Promotion {
    pub fn at_age(age: u8) -> Self {
        Self { age, beyond: usize::MAX }
    }
}

/// What a minor collection did. Sizes are in bytes.
#[derive(Default)]
pub struct Scavenged {
    pub survived: usize,
    pub promoted: usize,
    /// What the collection before had kept young, and how much of that was still alive.
    pub aged: usize,
    pub aged_alive: usize,
    /// Objects and cards.
    pub remembered: usize,
    pub roots: RootScan,
}

/// Lists that are kept between collections.
pub struct Minor {
    heap: Arc<Heap>,
    /// The remembered set, apart from what threads have added since the last pause.
    pub remembered: Vec<Object>,
    rescan: Vec<Object>,
    pending: Vec<Object>,
}

impl Minor {
    pub fn new(heap: Arc<Heap>) -> Self {
        Self { heap, remembered: Vec::new(), rescan: Vec::new(), pending: Vec::new() }
    }

    /// `starts_marking` says that this is a cycle's first pause.
    pub fn collect(
        &mut self,
        roots: &mut impl Roots,
        young: &mut Young,
        old: &mut Old,
        promotion: Promotion,
        starts_marking: bool,
    ) -> Scavenged {
        let (marking, used_before) = (old.is_marking(), old.space.used());
        let mut run = |marker: &mut Marker| match marking {
            true => self.scavenge::<true>(roots, young, &mut old.space, marker, promotion),
            false => self.scavenge::<false>(roots, young, &mut old.space, marker, promotion),
        };
        let scavenged = if starts_marking { old.marker.seed(run) } else { run(&mut old.marker) };
        young.flip(scavenged.survived);
        Scavenged { promoted: old.space.used() - used_before, ..scavenged }
    }

    fn scavenge<const MARKING: bool>(
        &mut self,
        roots: &mut impl Roots,
        young: &Young,
        tenured: &mut Tenured,
        marker: &mut Marker,
        promotion: Promotion,
    ) -> Scavenged {
        let heap = &*self.heap;
        std::mem::swap(&mut self.remembered, &mut self.rescan);
        let to_space = young.to_space();
        let mut scavenger = Scavenger::<MARKING> {
            classes: &heap.classes,
            cards: &heap.cards,
            condemned: young.condemned(),
            young_start: heap.young().start,
            promotion_age: promotion.age,
            to_space: Span::sized(to_space.start, to_space.len().min(promotion.beyond)),
            buffer: Span::default(),
            pending: std::mem::take(&mut self.pending),
            long_arrays: Vec::new(),
            remembered: &mut self.remembered,
            aged_alive: 0,
            cards_scanned: 0,
            tenured,
            marker,
        };
        let roots = for_each_root(heap, roots, |slot| _ = scavenger.update(slot));
        scavenger.finish();
        for (index, &object) in self.rescan.iter().enumerate() {
            if let Some(later) = self.rescan.get(index + PREFETCH_DISTANCE) {
                prefetch(later.address());
            }
            scavenger.rescan(object);
        }
        scavenger.give_back_buffer();

        let survived = scavenger.to_space.start - to_space.start;
        let remembered = self.rescan.len() + scavenger.cards_scanned;
        let (aged, aged_alive) = (young.survivors().len(), scavenger.aged_alive);
        self.pending = scavenger.pending;
        self.rescan.clear();
        Scavenged { survived, promoted: 0, aged, aged_alive, remembered, roots }
    }
}

struct Scavenger<'a, const MARKING: bool> {
    classes: &'a Classes,
    cards: &'a Cards,
    condemned: Span,
    young_start: usize,
    promotion_age: u8,
    /// What is still free of the survivor space, and of the promotion buffer.
    to_space: Span,
    buffer: Span,
    /// Objects whose slots are yet to be updated. As a stack, it keeps children near their parents.
    pending: Vec<Object>,
    /// Likewise, for tenured arrays that have cards, with their elements.
    long_arrays: Vec<(Object, Span)>,
    remembered: &'a mut Vec<Object>,
    aged_alive: usize,
    cards_scanned: usize,
    tenured: &'a mut Tenured,
    marker: &'a mut Marker,
}

impl<const MARKING: bool> Scavenger<'_, MARKING> {
    fn rescan(&mut self, object: Object) {
        object.set_flag(Header::REMEMBERED, false);
        match self.classes.layout(object.class()).carded_elements(object) {
            Some(elements) => self.long_arrays.push((object, elements)),
            None => self.pending.push(object),
        }
        self.finish();
    }

    /// Copies all that the objects in hand lead to.
    #[inline]
    fn finish(&mut self) {
        self.drain();
        while let Some((array, elements)) = self.long_arrays.pop() {
            self.scan_cards(array, elements);
        }
    }

    #[inline(never)]
    fn drain(&mut self) {
        let classes = self.classes;
        while let Some(object) = self.pending.pop() {
            let is_tenured = object.address() < self.young_start;
            if is_tenured
                && let Some(elements) = classes.layout(object.class()).carded_elements(object)
            {
                // It has just been promoted, so its cards say nothing yet.
                self.cards.dirty(elements);
                self.long_arrays.push((object, elements));
                continue;
            }
            let mut refers_to_young = false;
            classes.for_each_slot(
                object,
                #[inline(always)]
                |slot| refers_to_young |= self.update(slot),
            );
            if is_tenured && refers_to_young {
                self.remember(object);
            }
        }
    }

    /// What one card leads to is copied before the next card, so that it stays together.
    #[inline(never)]
    fn scan_cards(&mut self, array: Object, elements: Span) {
        // SAFETY: each part is elements of a tenured reference array.
        let slots = |part: Span| unsafe { Slot::all_in(part) };
        let mut dirty = self.cards.take_dirty(elements);
        let mut batch = Vec::with_capacity(CARD_BATCH);
        let mut refers_to_young = false;
        loop {
            batch.extend(dirty.by_ref().take(CARD_BATCH));
            if batch.is_empty() {
                break;
            }
            for part in &batch {
                prefetch(part.start);
                prefetch(part.end - WORD);
            }
            for (index, &part) in batch.iter().enumerate() {
                if let Some(&later) = batch.get(index + CARD_PREFETCH_DISTANCE) {
                    slots(later).for_each(|slot| slot.prefetch_within(self.condemned));
                    if MARKING {
                        slots(later).for_each(|slot| self.marker.prefetch_mark(slot));
                    }
                }
                if slots(part).fold(false, |young, slot| young | self.update(slot)) {
                    self.cards.dirty(part);
                    refers_to_young = true;
                }
                self.drain();
            }
            self.cards_scanned += batch.len();
            batch.clear();
        }
        if refers_to_young {
            self.remember(array);
        }
    }

    fn remember(&mut self, object: Object) {
        object.set_flag(Header::REMEMBERED, true);
        self.remembered.push(object);
    }

    /// Points the slot at its referent's new place, and says whether that is young.
    #[inline(always)]
    fn update(&mut self, slot: Slot) -> bool {
        let Some(object) = slot.load_within(self.condemned) else {
            if MARKING {
                self.marker.shade(slot);
            }
            return false;
        };
        let header = object.header();
        let moved = if header.has(Header::FORWARDED) {
            // SAFETY: `evacuate` left the address of the copy there.
            unsafe { Object::at((header.0 - Header::FORWARDED) as usize) }
        } else {
            self.evacuate(object, header)
        };
        slot.store(Some(moved));
        moved.address() >= self.young_start
    }

    #[inline(always)]
    fn evacuate(&mut self, object: Object, header: Header) -> Object {
        let layout = self.classes.layout(header.class());
        let size = layout.size_of(object);
        self.aged_alive += if header.age() == 0 { 0 } else { size };
        let (place, header) = if header.age() < self.promotion_age
            && let Some(place) = self.to_space.take(size)
        {
            (place, header.older())
        } else {
            (self.promote(size), header)
        };
        // SAFETY: `place` is free memory of the object's size, in another space.
        let copy = unsafe {
            copy_object(object.address() as _, place.start as _, size);
            Object::at(place.start)
        };
        copy.set_header(header);
        object.set_header(Header(place.start as u64 + Header::FORWARDED));
        if layout.has_references() {
            self.pending.push(copy);
            prefetch_around(object);
        }
        copy
    }

    #[inline(always)]
    fn promote(&mut self, size: usize) -> Span {
        self.buffer.take(size).unwrap_or_else(|| self.promote_beyond_buffer(size))
    }

    #[cold]
    fn promote_beyond_buffer(&mut self, size: usize) -> Span {
        if size > MAX_BUFFERED {
            let place = self.tenured.take_exactly(size);
            return self.blacken(place);
        }
        self.give_back_buffer();
        let buffer = self.tenured.take_buffer(size);
        self.buffer = self.blacken(buffer);
        self.buffer.take(size).expect("a new buffer is large enough")
    }

    /// A buffer is made black whole, which spares a visit to the bitmap for each object.
    fn blacken(&mut self, span: Span) -> Span {
        if MARKING {
            self.marker.marks.set(span);
        }
        span
    }

    fn give_back_buffer(&mut self) {
        let rest = std::mem::take(&mut self.buffer);
        if MARKING {
            self.marker.marks.clear(rest);
        }
        // SAFETY: this is what promotion has not used of a buffer.
        unsafe { self.tenured.give_back(rest) };
    }
}

/// Waiting for headers is most of a collection's time, and what an object refers to was usually
/// allocated just before or after it.
#[inline(always)]
fn prefetch_around(object: Object) {
    for distance in NEIGHBOURHOOD {
        prefetch(object.address().wrapping_add_signed(distance));
    }
}

/// Copies all but the header, at least. Most objects are a few words, which two overlapping moves
/// copy faster than a call would.
///
/// # Safety
///
/// As for [`std::ptr::copy_nonoverlapping`]. The size must be a whole number of words.
#[inline(always)]
unsafe fn copy_object(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: each part lies within the `size` bytes that the caller vouches for.
    let copy = |offset: usize, len: usize| unsafe {
        from.add(offset).copy_to_nonoverlapping(to.add(offset), len);
    };
    let copy_both_ends = |len: usize| {
        copy(WORD, len);
        copy(size - len, len);
    };
    match size / WORD {
        3..=5 => copy_both_ends(2 * WORD),
        2 => copy(WORD, WORD),
        6..=9 => copy_both_ends(4 * WORD),
        _ => copy(0, size),
    }
}
