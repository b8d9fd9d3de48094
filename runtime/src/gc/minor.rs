//! The minor collection: copies what is alive out of eden and the occupied survivor space.
//!
//! Its cost follows the roots, the remembered set and the survivors. While marking runs it also
//! shades every tenured object that those refer to, and makes what it promotes black. That is the
//! rescan that the barrier asks for, and what lets the marker ignore young objects.

use super::marker::Marker;
use super::old::Old;
use super::roots::{RootScan, for_each_root};
use crate::heap::{Cards, Classes, Header, Object, Slot, Tenured, Young};
use crate::memory::{Span, WORD, prefetch};
use crate::thread::World;

/// A larger object is promoted by itself, so that it does not end the buffer early.
const MAX_BUFFERED: usize = 256;

/// How far ahead in the remembered set objects are fetched.
const PREFETCH_DISTANCE: usize = 8;

/// What is fetched around an object that has been copied, in bytes from it.
const NEIGHBOURHOOD: [isize; 4] = [128, -128, 256, -256];

/// What a minor collection did. Sizes are in bytes.
#[derive(Default)]
pub struct Scavenged {
    pub survived: usize,
    pub promoted: usize,
    /// Objects and cards.
    pub remembered: usize,
    pub roots: RootScan,
}

/// Lists that are kept between collections.
#[derive(Default)]
pub struct Minor {
    /// The remembered set, apart from what threads have added since the last pause.
    pub remembered: Vec<Object>,
    rescan: Vec<Object>,
    pending: Vec<Object>,
}

impl Minor {
    /// Promotes the objects that have survived `promotion_age` collections, and those that do not
    /// fit in the survivor space. `starts_marking` says that this is a cycle's first pause.
    pub fn collect(
        &mut self,
        world: &mut World,
        young: &mut Young,
        old: &mut Old,
        promotion_age: u8,
        starts_marking: bool,
    ) -> Scavenged {
        let (marking, used_before) = (old.is_marking(), old.space.used());
        let mut run = |marker: &mut Marker| match marking {
            true => self.scavenge::<true>(world, young, &mut old.space, marker, promotion_age),
            false => self.scavenge::<false>(world, young, &mut old.space, marker, promotion_age),
        };
        let scavenged = if starts_marking { old.marker.seed(run) } else { run(&mut old.marker) };
        young.flip(scavenged.survived);
        Scavenged { promoted: old.space.used() - used_before, ..scavenged }
    }

    fn scavenge<const MARKING: bool>(
        &mut self,
        world: &mut World,
        young: &Young,
        tenured: &mut Tenured,
        marker: &mut Marker,
        promotion_age: u8,
    ) -> Scavenged {
        let heap = &world.vm.heap;
        std::mem::swap(&mut self.remembered, &mut self.rescan);
        let mut scavenger = Scavenger::<MARKING> {
            classes: &heap.classes,
            cards: &heap.cards,
            condemned: young.condemned(),
            young_start: heap.young().start,
            promotion_age,
            to_space: young.to_space(),
            buffer: Span::default(),
            pending: std::mem::take(&mut self.pending),
            remembered: &mut self.remembered,
            cards_scanned: 0,
            tenured,
            marker,
        };
        let roots = for_each_root(world, |slot| _ = scavenger.update(slot));
        scavenger.drain();
        for (index, &object) in self.rescan.iter().enumerate() {
            if let Some(later) = self.rescan.get(index + PREFETCH_DISTANCE) {
                prefetch(later.address());
            }
            scavenger.rescan(object);
        }
        scavenger.give_back_buffer();

        let survived = scavenger.to_space.start - young.to_space().start;
        let remembered = self.rescan.len() + scavenger.cards_scanned;
        self.pending = scavenger.pending;
        self.rescan.clear();
        Scavenged { survived, promoted: 0, remembered, roots }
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
    remembered: &'a mut Vec<Object>,
    cards_scanned: usize,
    tenured: &'a mut Tenured,
    marker: &'a mut Marker,
}

impl<const MARKING: bool> Scavenger<'_, MARKING> {
    fn rescan(&mut self, object: Object) {
        object.set_flag(Header::REMEMBERED, false);
        match self.classes.layout(object.class()).carded_elements(object) {
            Some(elements) => self.scan_cards(object, elements),
            None => self.pending.push(object),
        }
        self.drain();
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
                self.scan_cards(object, elements);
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

    #[inline(never)]
    fn scan_cards(&mut self, array: Object, elements: Span) {
        let refers_to_young = self.cards.scan_dirty(elements, |part| {
            self.cards_scanned += 1;
            // SAFETY: these are elements of a tenured reference array.
            let slots = || unsafe { Slot::all_in(part) };
            slots().for_each(|slot| slot.prefetch_within(self.condemned));
            slots().fold(false, |young, slot| young | self.update(slot))
        });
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
            // Waiting for headers is most of a collection's time, and what an object refers to was
            // usually allocated just before or after it.
            for distance in NEIGHBOURHOOD {
                prefetch(object.address().wrapping_add_signed(distance));
            }
        }
        copy
    }

    #[inline(always)]
    fn promote(&mut self, size: usize) -> Span {
        let place = self.buffer.take(size).unwrap_or_else(|| self.promote_beyond_buffer(size));
        if MARKING {
            self.marker.marks.set(place);
        }
        place
    }

    #[cold]
    fn promote_beyond_buffer(&mut self, size: usize) -> Span {
        if size > MAX_BUFFERED {
            return self.tenured.take_exactly(size);
        }
        self.give_back_buffer();
        self.buffer = self.tenured.take_buffer(size);
        self.buffer.take(size).expect("a new buffer is large enough")
    }

    fn give_back_buffer(&mut self) {
        // SAFETY: this is what promotion has not used of a buffer.
        unsafe { self.tenured.give_back(std::mem::take(&mut self.buffer)) };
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
