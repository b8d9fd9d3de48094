//! One thread's part in a minor collection.
//!
//! Objects are laid out as programs walk them. An object's referents lie side by side, first field
//! or element first, and then comes all that the first of them leads to.
//!
//! A thread takes a place for an object, claims the object by writing that address into its header,
//! and only then copies it. Other threads need no more than the address, and whoever scans the copy
//! gets it through the crew's lock, so the claim can be relaxed.

#![allow(unsafe_code)]

use std::ops::{AddAssign, Range};

use super::buffers::{Buffers, Destinations, MAX_BUFFERED};
use super::tasks::{Backlog, REMEMBERED_STEP, Task, Unscanned};
use super::tracer::{Grey, Tracer};
use crate::crew::{Splitter, Worker};
use crate::heap::{Cards, Classes, Header, Heap, Layout, Mask, Object, Slot};
use crate::memory::{Span, WORD, prefetch};
use crate::sync::Access;

/// How many cards ahead the referents of elements are fetched.
const CARD_PREFETCH_DISTANCE: usize = 3;

/// What is fetched around an object that has been copied, in bytes from it.
const NEIGHBOURHOOD: [isize; 4] = [128, -128, 256, -256];

/// In a slice of work, these count as one object: so many bytes copied in bulk, or passed over.
const BYTES_COPIED: usize = 256;
const BYTES_SKIPPED: usize = 1024;
/// A card counts as this many objects.
const CARD_WORK: isize = 4;

/// What all threads of a collection share.
pub struct ScavengeContext<'a> {
    pub heap: &'a Heap,
    pub condemned: Span,
    pub remembered: &'a [Object],
    pub destinations: Destinations<'a>,
    /// Whether grey objects are scanned here, and not left to the marker.
    pub traces_tenured: bool,
}

/// What a thread allocates, which the leader keeps for the next collection.
#[derive(Default)]
pub struct Lists {
    /// Its part of the next remembered set.
    pub remembered: Vec<Object>,
    backlog: Backlog,
    buffers: Buffers,
}

/// One thread's share of the figures in [`Scavenged`](super::minor::Scavenged).
#[derive(Default)]
pub struct Counts {
    pub promoted: usize,
    pub promoted_large: usize,
    pub aged_alive: usize,
    pub cards: usize,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.promoted += other.promoted;
        self.promoted_large += other.promoted_large;
        self.aged_alive += other.aged_alive;
        self.cards += other.cards;
    }
}

/// A survivor in its new place.
#[derive(Clone, Copy)]
struct Reached {
    object: Object,
    /// What this thread must scan of it, which is nothing unless it was the first to reach it.
    mask: Mask,
}

impl Reached {
    fn again(object: Object) -> Self {
        Self { object, mask: Mask::EMPTY }
    }
}

pub struct Scavenger<'a, 'h, const MARKING: bool> {
    context: &'a ScavengeContext<'h>,
    classes: &'a Classes,
    condemned: Span,
    young_start: usize,
    /// It falls to 0 when the survivor space is full.
    promotion_age: Header,
    /// How many more objects this slice of work has.
    fuel: isize,
    lists: Lists,
    counts: Counts,
    tracer: Tracer<'a>,
    splitter: Splitter<Unscanned>,
}

impl<const MARKING: bool> Worker for Scavenger<'_, '_, MARKING> {
    type Batch = Backlog;

    fn work(&mut self, objects: usize, access: Access) -> bool {
        (self.fuel, self.tracer.access) = (objects as isize, access);
        while self.fuel > 0 {
            if !self.lists.backlog.objects.is_empty() {
                self.scan_objects();
            } else if let Some(card) = self.lists.backlog.cards.pop() {
                self.scan_card(card);
            } else if let Some(task) = self.lists.backlog.next_task() {
                self.advance(task);
            } else if !(MARKING && self.context.traces_tenured && self.take_up_grey()) {
                return false;
            }
        }
        true
    }

    fn split(&mut self) -> Option<Backlog> {
        self.lists.backlog.split(&mut self.splitter)
    }

    fn adopt(&mut self, batch: Backlog) {
        self.lists.backlog = batch;
    }
}

impl<'a, 'h, const MARKING: bool> Scavenger<'a, 'h, MARKING> {
    #[inline(always)]
    pub fn new(context: &'a ScavengeContext<'h>, lists: Lists, tracer: Tracer<'a>) -> Self {
        Self {
            context,
            classes: &context.heap.classes,
            condemned: context.condemned,
            young_start: context.heap.young().start,
            promotion_age: Header::of_age(context.destinations.promotion_age),
            fuel: 0,
            lists,
            counts: Counts::default(),
            tracer,
            splitter: Splitter::default(),
        }
    }

    /// Queues the remembered set and the pretenured objects. The roots must have been updated.
    pub fn begin(&mut self, pretenured: Vec<Span>) {
        let backlog = &mut self.lists.backlog;
        backlog.objects.reverse();
        pretenured.into_iter().for_each(|objects| backlog.add(Task::Pretenured(objects)));
        if !self.context.remembered.is_empty() {
            backlog.add(Task::Remembered(0..self.context.remembered.len()));
        }
    }

    /// All threads must have run out of work.
    #[inline(always)]
    pub fn finish(mut self) -> (Lists, Counts, Grey) {
        let tracer = MARKING.then_some(&self.tracer);
        self.counts.promoted += self.lists.buffers.finish(&self.context.destinations, tracer);
        (self.lists, self.counts, self.tracer.grey)
    }

    /// Finishes a helper, and takes over what it has found.
    pub fn absorb(&mut self, helper: Self) {
        let (mut lists, counts, grey) = helper.finish();
        self.lists.remembered.append(&mut lists.remembered);
        self.counts += counts;
        self.tracer.grey.merge(grey);
    }

    fn advance(&mut self, task: Task) {
        match task {
            Task::Remembered(entries) => self.take_up_remembered(entries),
            Task::Pretenured(objects) => self.scan_pretenured(objects),
            Task::Elements { array, rest, only_dirty } => {
                self.take_up_cards(array, rest, only_dirty)
            }
        }
    }

    fn take_up_remembered(&mut self, entries: Range<usize>) {
        let all = &self.context.remembered[entries.clone()];
        let (now, later) = all.split_at(all.len().min(REMEMBERED_STEP));
        later.iter().take(REMEMBERED_STEP).for_each(|object| prefetch(object.address()));
        let backlog = &mut self.lists.backlog;
        if !later.is_empty() {
            backlog.resume_later(Task::Remembered(entries.start + now.len()..entries.end));
        }
        for &object in now {
            object.set_flag(Header::REMEMBERED, false);
            let layout = self.classes.layout(object.class());
            match layout.carded_elements(object) {
                Some(rest) => backlog.add(Task::Elements { array: object, rest, only_dirty: true }),
                None => backlog.objects.push(Unscanned { object, mask: layout.mask }),
            }
        }
        backlog.objects.reverse();
    }

    #[inline(never)]
    fn scan_pretenured(&mut self, mut objects: Span) {
        while !objects.is_empty() && self.fuel > 0 {
            // SAFETY: a TLAB has objects from end to end, and zeroed words pass for objects too.
            let object = unsafe { Object::at(objects.start) };
            let layout = self.classes.layout(object.class());
            objects.start += layout.size_of(object);
            let first = self.scan(Unscanned { object, mask: layout.mask });
            self.lists.backlog.objects.extend(first);
        }
        if !objects.is_empty() {
            self.lists.backlog.resume_later(Task::Pretenured(objects));
        }
    }

    /// Takes up the next bundle of an array that has anything to scan.
    #[inline(never)]
    fn take_up_cards(&mut self, array: Object, mut rest: Span, only_dirty: bool) {
        let backlog = &mut self.lists.backlog;
        let cards = &mut backlog.cards;
        if only_dirty {
            self.context.heap.cards.take_dirty(&mut rest, cards);
            self.counts.cards += cards.len();
            cards.iter().flat_map(|card| [card.start, card.end - WORD]).for_each(prefetch);
        } else {
            let mut bundle = rest.take_to_multiple(Cards::BUNDLE);
            self.fuel -= (bundle.len() / BYTES_SKIPPED) as isize;
            // SAFETY: these are elements, which only this thread writes.
            cards
                .extend(std::iter::from_fn(|| unsafe { bundle.take_nonzero::<{ Cards::CARD }>() }));
        }
        cards.reverse();
        backlog.array = Some(array);
        if !rest.is_empty() {
            backlog.resume_later(Task::Elements { array, rest, only_dirty });
        }
    }

    /// Moves the grey objects to the backlog, and says whether that has any object to scan.
    fn take_up_grey(&mut self) -> bool {
        while let Some(object) = self.tracer.grey.objects.pop() {
            self.tracer.blacken(self.classes.extent(object));
            let mask = self.classes.layout(object.class()).mask;
            self.lists.backlog.objects.push(Unscanned { object, mask });
        }
        !self.lists.backlog.objects.is_empty()
    }

    #[inline(never)]
    fn scan_card(&mut self, card: Span) {
        // SAFETY: each card in hand is elements of a reference array.
        let slots = |card: Span| unsafe { Slot::all_in(card) };
        if let Some(&later) = self.lists.backlog.cards.iter().nth_back(CARD_PREFETCH_DISTANCE - 1) {
            slots(later).for_each(|slot| slot.prefetch_within(self.condemned));
            if MARKING {
                slots(later).for_each(|slot| self.tracer.prefetch_mark(slot));
            }
        }
        self.fuel -= CARD_WORK;
        let refers_to_young = slots(card).fold(false, |young, slot| young | self.update(slot));
        self.lists.backlog.objects.reverse();
        if refers_to_young && card.start < self.young_start {
            self.context.heap.cards.dirty(card);
            // Other threads may have other parts of the array.
            self.lists.remembered.extend(self.lists.backlog.array.filter(|it| it.try_remember()));
        }
    }

    #[inline(never)]
    fn scan_objects(&mut self) {
        let mut next = None;
        while let Some(object) = next.or_else(|| self.lists.backlog.objects.pop()) {
            next = self.scan(object);
            if self.fuel <= 0 {
                return self.lists.backlog.objects.extend(next);
            }
        }
    }

    /// Gives the first referent that is yet to be scanned, and leaves the others in the backlog.
    #[inline(always)]
    fn scan(&mut self, Unscanned { object, mask }: Unscanned) -> Option<Unscanned> {
        self.fuel -= 1;
        let classes = self.classes;
        if mask == Mask::UNKNOWN
            && let Some(rest) = classes.layout(object.class()).carded_elements(object)
        {
            self.lists.backlog.add(Task::Elements { array: object, rest, only_dirty: false });
            return None;
        }
        // Young addresses are the highest.
        let (mut first, mut others, mut highest) = (None, 0, 0);
        classes.for_each_slot_of(
            object,
            mask,
            #[inline(always)]
            |slot| {
                let found = |this: &mut Self, object| match first {
                    None => first = Some(object),
                    Some(_) => {
                        others += 1;
                        this.lists.backlog.objects.push(object);
                    }
                };
                highest = highest.max(self.reach(slot, found));
            },
        );
        if others > 1 {
            let objects = &mut self.lists.backlog.objects;
            let before = objects.len() - others;
            objects[before..].reverse();
        }
        if object.address() < self.young_start && highest >= self.young_start {
            object.set_flag(Header::REMEMBERED, true);
            self.lists.remembered.push(object);
        }
        first
    }

    /// Points the slot at its referent's new place, and says whether that is young.
    #[inline(always)]
    pub fn update(&mut self, slot: Slot) -> bool {
        self.reach(slot, |this, object| this.lists.backlog.objects.push(object)) >= self.young_start
    }

    /// Points the slot at its referent's new place, and gives that address, or 0 if the referent
    /// was not condemned. `found` gets the referent if this thread is to scan it.
    #[inline(always)]
    fn reach(&mut self, slot: Slot, found: impl FnOnce(&mut Self, Unscanned)) -> usize {
        let Some(object) = slot.load_within(self.condemned) else {
            if MARKING {
                self.tracer.shade(slot);
            }
            return 0;
        };
        let header = object.header();
        let Reached { object: moved, mask } = match object.destination(header) {
            Some(object) => Reached::again(object),
            None => self.evacuate(object, header),
        };
        slot.store(Some(moved));
        if mask != Mask::EMPTY {
            // Waiting for headers is most of a collection's time, and what an object refers to was
            // usually allocated just before or after it.
            for distance in NEIGHBOURHOOD {
                prefetch(object.address().wrapping_add_signed(distance));
            }
            found(self, Unscanned { object: moved, mask });
        }
        moved.address()
    }

    #[inline(always)]
    fn evacuate(&mut self, object: Object, header: Header) -> Reached {
        let layout = self.classes.layout(header.class());
        let size = layout.size_of(object);
        let buffers = &mut self.lists.buffers;
        let (place, new_header) = match header.is_younger_than(self.promotion_age) {
            true => (buffers.survivor.take(size), header.older()),
            false => (buffers.tenured.take(size), header),
        };
        let Some(place) = place else { return self.evacuate_beyond_buffer(object, header) };
        // SAFETY: `place` is free memory of the object's size, in another space.
        let copy = || unsafe { object.copy_contents(place) };
        self.relocate(object, layout, place, [header, new_header], copy)
    }

    /// Claims an object for a place that this thread has just taken, and moves it there.
    #[inline(always)]
    fn relocate(
        &mut self,
        object: Object,
        layout: &Layout,
        place: Span,
        [header, new_header]: [Header; 2],
        copy: impl FnOnce(),
    ) -> Reached {
        let forwarded = Header(place.start as u64 + Header::FORWARDED);
        if let Err(theirs) = object.claim(header, forwarded, self.tracer.access) {
            self.lists.buffers.undo(
                &self.context.destinations,
                place,
                MARKING.then_some(&self.tracer),
            );
            return Reached::again(theirs);
        }
        copy();
        // SAFETY: all but the header has just been copied there.
        let moved = unsafe { Object::at(place.start) };
        moved.set_header(new_header);
        if header.age() != 0 {
            self.counts.aged_alive += place.len();
        }
        Reached { object: moved, mask: layout.mask }
    }

    #[inline(never)]
    fn evacuate_beyond_buffer(&mut self, object: Object, header: Header) -> Reached {
        let ScavengeContext { heap, destinations, .. } = self.context;
        let layout = self.classes.layout(header.class());
        let extent = Span::sized(object.address(), layout.size_of(object));
        let is_large = heap.large.contains(extent.start);
        // To keep a large object young costs only a scan of its references at each collection.
        let is_young_enough = header.age() < destinations.promotion_age;
        if is_large && is_young_enough && (header.age() == 0 || !layout.has_references()) {
            return self.keep_in_place(object, header, layout);
        }

        let buffers = &mut self.lists.buffers;
        let tracer = MARKING.then_some(&self.tracer);
        let mut placing = None;
        let may_stay = !is_large && header.is_younger_than(self.promotion_age);
        let (place, new_header) = if may_stay && buffers.refill_survivor(destinations, extent.len())
        {
            self.fuel -= (buffers.survivor.len() / BYTES_COPIED) as isize;
            (buffers.survivor.take(extent.len()), header.older())
        } else if extent.len() > MAX_BUFFERED {
            placing = Some(destinations.placing.lock());
            if let Some(theirs) = object.destination(object.header()) {
                return Reached::again(theirs);
            }
            self.fuel -= (extent.len() / BYTES_COPIED) as isize;
            (Some(buffers.place_alone(destinations, extent, tracer)), header)
        } else {
            if may_stay {
                self.promotion_age = Header::of_age(0);
            }
            if buffers.tenured.len() < extent.len() {
                buffers.refill_tenured(destinations, extent.len(), tracer);
                self.fuel -= (buffers.tenured.len() / BYTES_COPIED) as isize;
            }
            (buffers.tenured.take(extent.len()), header)
        };
        let place = place.expect("a new buffer is large enough");
        let copy = || {
            drop(placing);
            // SAFETY: `place` is free memory of the object's size, in another space.
            unsafe {
                if is_large {
                    heap.move_contents(extent, place)
                } else {
                    object.copy_contents(place)
                }
            }
        };
        let moved = self.relocate(object, layout, place, [header, new_header], copy);
        if is_large && moved.object.address() == place.start {
            self.counts.promoted_large += place.len();
            self.counts.aged_alive -= if header.age() == 0 { 0 } else { place.len() };
        }
        moved
    }

    fn keep_in_place(&mut self, object: Object, header: Header, layout: &Layout) -> Reached {
        let flagged = Header(header.older().0 | Header::VISITED);
        match object.claim(header, flagged, self.tracer.access) {
            Ok(()) => Reached { object, mask: layout.mask },
            Err(theirs) => Reached::again(theirs),
        }
    }
}
