//! Where a minor collection puts its copies. Each thread bumps through a buffer of its own in the
//! survivor space, and one in tenured space.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::tracer::Tracer;
use crate::heap::{Holes, LocalHoles, Tenured};
use crate::memory::Span;

/// A larger object is placed by itself, so that it does not end a buffer early.
pub const MAX_BUFFERED: usize = Tenured::BUFFER / 8;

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

/// What the threads take their buffers from.
pub struct Destinations<'a> {
    pub promotion_age: u8,
    survivor_space: Span,
    /// Relaxed access is enough: the compare-and-swap alone keeps two threads' buffers apart.
    survivor_top: AtomicUsize,
    tenured: Mutex<&'a mut Tenured>,
    /// A thread holds this from before it places an object by itself until it has claimed that.
    /// Otherwise each thread that raced for a huge object would take room for it.
    pub placing: Mutex<()>,
}

impl<'a> Destinations<'a> {
    pub fn new(to_space: Span, tenured: &'a mut Tenured, promotion: Promotion) -> Self {
        Self {
            promotion_age: promotion.age,
            survivor_space: Span::sized(to_space.start, to_space.len().min(promotion.beyond)),
            survivor_top: to_space.start.into(),
            tenured: Mutex::new(tenured),
            placing: Mutex::new(()),
        }
    }

    /// How much of the survivor space is taken. With several threads that includes a few gaps.
    pub fn survived(&self) -> usize {
        self.survivor_top.load(Relaxed) - self.survivor_space.start
    }
}

/// While marking runs, a tenured buffer is made black whole, which spares a visit to the bitmap for
/// each object. The methods get the thread's tracer then.
#[derive(Default)]
pub struct Buffers {
    /// These two are what is still free of each buffer.
    pub survivor: Span,
    pub tenured: Span,
    /// It is made when it is first needed, which spares a collection that promotes nothing.
    holes: Option<Box<LocalHoles>>,
    /// What has been taken of tenured space and not given back.
    taken: usize,
}

impl Buffers {
    /// Makes the survivor buffer hold at least `size` bytes, unless that space is full.
    pub fn refill_survivor(&mut self, from: &Destinations, size: usize) -> bool {
        let end = from.survivor_space.end;
        // A buffer that lies at the top grows, so one thread leaves no gaps.
        let start = |top: usize| if top == self.survivor.end { self.survivor.start } else { top };
        let new_top = |top: usize| end.min(start(top) + size.max(Tenured::BUFFER));
        let claim = |top| (start(top) + size <= end).then(|| new_top(top));
        let Ok(top) = from.survivor_top.fetch_update(Relaxed, Relaxed, claim) else { return false };
        self.survivor = Span::new(start(top), new_top(top));
        true
    }

    /// Replaces the tenured buffer with one of at least `size` bytes.
    #[inline]
    pub fn refill_tenured(&mut self, from: &Destinations, size: usize, tracer: Option<&Tracer>) {
        let rest = std::mem::take(&mut self.tenured);
        self.give_back(from, rest, tracer);
        let holes = self.holes.get_or_insert_default();
        self.tenured =
            holes.take(size).unwrap_or_else(|| from.tenured.lock().take_buffer(holes, size));
        self.count(self.tenured, tracer);
    }

    /// Takes a place in tenured space for one object, outside the buffer.
    pub fn place_alone(
        &mut self,
        from: &Destinations,
        object: Span,
        tracer: Option<&Tracer>,
    ) -> Span {
        let place = from.tenured.lock().take_for(object);
        self.count(place, tracer);
        place
    }

    #[inline]
    fn count(&mut self, taken: Span, tracer: Option<&Tracer>) {
        self.taken += taken.len();
        if let Some(tracer) = tracer {
            tracer.marks.set(taken, tracer.access);
        }
    }

    /// Takes back the last place that was taken, because another thread was first to copy its object.
    #[cold]
    pub fn undo(&mut self, from: &Destinations, place: Span, tracer: Option<&Tracer>) {
        if place.end == self.survivor.start {
            self.survivor.start = place.start;
        } else if place.end == self.tenured.start {
            self.tenured.start = place.start;
        } else {
            self.give_back(from, place, tracer);
        }
    }

    #[inline]
    fn give_back(&mut self, from: &Destinations, rest: Span, tracer: Option<&Tracer>) {
        self.taken -= rest.len();
        if let Some(tracer) = tracer {
            tracer.marks.clear(rest, tracer.access);
        }
        // SAFETY: this thread took the memory from tenured space, and has put nothing in it.
        unsafe {
            match rest.len() {
                ..=Holes::MAX_SMALL => self.holes.get_or_insert_default().add(rest),
                _ => from.tenured.lock().add_hole(rest),
            }
        }
    }

    /// Gives back all that is unused, and says how many bytes were promoted.
    pub fn finish(&mut self, from: &Destinations, tracer: Option<&Tracer>) -> usize {
        let survivor = std::mem::take(&mut self.survivor);
        if !survivor.is_empty() {
            _ = from.survivor_top.compare_exchange(survivor.end, survivor.start, Relaxed, Relaxed);
        }
        if self.tenured == Span::default() && self.taken == 0 {
            return 0;
        }
        let rest = std::mem::take(&mut self.tenured);
        self.give_back(from, rest, tracer);
        from.tenured.lock().end_promotion(self.holes.get_or_insert_default(), self.taken);
        std::mem::take(&mut self.taken)
    }
}
