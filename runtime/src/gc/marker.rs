//! Marking of tenured objects, in steps of any size.
//!
//! A grey object has the bit of its first word set, and is on a stack. A black one has the bit of
//! each of its words set, so that free memory is a run of clear bits. References to anything but
//! tenured space are passed over: the immortals are always marked, and young objects are roots.
//!
//! Mutators may store while the marker reads. Either value will do, since the barrier has the next
//! pause scan the object again.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::ephemerons::ResumableTrace;
use super::tracer::{Grey, Tracer};
use crate::crew::{Crew, Splitter, Worker};
use crate::heap::{Bitmap, Heap, Object, Slot};
use crate::memory::WORD;
use crate::sync::Access;

/// What a [`Crew`] counts as one object.
const TYPICAL_OBJECT: usize = 4 * WORD;

pub struct Marker {
    pub marks: Bitmap,
    pub grey: Grey,
    /// The tenured objects whose stores go without barriers, so that a cycle must start from them.
    pub immortals: Vec<Object>,
    heap: Arc<Heap>,
}

impl Marker {
    pub fn new(heap: Arc<Heap>) -> io::Result<Self> {
        Ok(Self {
            marks: Bitmap::new(heap.tenured)?,
            grey: Grey::default(),
            immortals: Vec::new(),
            heap,
        })
    }

    /// Drops all work in hand. The bitmap is left as it is.
    pub fn reset(&mut self) {
        self.grey = Grey::default();
    }

    /// The bytes that have been scanned since the last reset.
    pub fn traced(&self) -> usize {
        self.grey.traced
    }

    pub fn is_drained(&self) -> bool {
        self.grey.is_empty()
    }

    /// Whatever is not in tenured space counts as marked.
    pub fn is_marked(&self, object: Object) -> bool {
        !self.heap.tenured.contains(object.address()) || self.marks.get(object.address())
    }

    /// Lends the grey objects to a tracer on this thread.
    pub fn trace<T>(&mut self, body: impl FnOnce(&mut Tracer) -> T) -> T {
        let mut tracer = Tracer::new(&self.heap, &self.marks, std::mem::take(&mut self.grey));
        let result = body(&mut tracer);
        self.grey = tracer.grey;
        result
    }

    /// Shades what the statics refer to, and then whatever `shade_roots` does. The statics'
    /// referents end up on top, the first one uppermost.
    pub fn seed<T>(&mut self, shade_roots: impl FnOnce(&mut Self) -> T) -> T {
        let statics = self.heap.statics();
        self.trace(|tracer| tracer.shade_in_order(statics));
        let from_statics = self.grey.objects.len();
        let result = shade_roots(self);
        self.grey.objects.rotate_left(from_statics);
        result
    }

    pub fn shade_immortals(&mut self) {
        let immortals = std::mem::take(&mut self.immortals);
        self.shade_all(&immortals);
        self.immortals = immortals;
    }

    fn shade_all(&mut self, objects: &[Object]) {
        self.trace(|tracer| {
            objects.iter().for_each(|it| _ = Slot::visit_object(*it, |slot| tracer.shade(slot)))
        });
    }

    /// This follows the end of marking. Only a trace of the whole heap within one pause can have
    /// left any of them white.
    pub fn forget_dead_immortals(&mut self) {
        self.immortals.retain(|object| self.marks.get(object.address()));
    }

    /// Scans about `budget` bytes with a crew. Gives some of the objects that were marked, in no
    /// order, about one for each slice of work.
    pub fn scan_with(&mut self, crew: &Crew, budget: usize) -> Vec<Object> {
        let spent = AtomicUsize::new(0);
        let worker = |grey| MarkWorker {
            tracer: Tracer::new(&self.heap, &self.marks, grey),
            budget,
            spent: &spent,
            splitter: Splitter::default(),
            samples: Vec::new(),
        };
        let mut leader = worker(std::mem::take(&mut self.grey));
        for helper in crew.run(&mut leader, || worker(Grey::default())) {
            leader.tracer.grey.merge(helper.tracer.grey);
            leader.samples.extend(helper.samples);
        }
        self.grey = leader.tracer.grey;
        leader.samples
    }
}

/// Lets the values of `Weak`s extend marking. `scan` works off some or all of what is grey.
pub struct MarkingTrace<'a, F> {
    pub marker: &'a mut Marker,
    pub scan: F,
}

impl<F: FnMut(&mut Marker)> ResumableTrace for MarkingTrace<'_, F> {
    fn has_reached(&self, object: Object) -> bool {
        self.marker.is_marked(object)
    }

    fn trace_from(&mut self, objects: &[Object]) -> bool {
        self.marker.shade_all(objects);
        (self.scan)(self.marker);
        self.marker.is_drained()
    }
}

/// One thread's part in [`Marker::scan_with`].
struct MarkWorker<'a> {
    tracer: Tracer<'a>,
    budget: usize,
    /// The bytes that all threads together have scanned. It only ends the step, so relaxed access
    /// will do.
    spent: &'a AtomicUsize,
    splitter: Splitter<Object>,
    samples: Vec<Object>,
}

impl Worker for MarkWorker<'_> {
    type Batch = Grey;

    fn work(&mut self, objects: usize, access: Access) -> bool {
        let before = self.tracer.grey.traced;
        self.tracer.access = access;
        self.tracer.scan(objects * TYPICAL_OBJECT);
        self.samples.extend(self.tracer.grey.objects.last());
        let traced = self.tracer.grey.traced - before;
        self.spent.fetch_add(traced, Relaxed) + traced < self.budget && !self.tracer.grey.is_empty()
    }

    fn split(&mut self) -> Option<Grey> {
        self.tracer.grey.split(&mut self.splitter)
    }

    fn adopt(&mut self, batch: Grey) {
        self.tracer.grey.merge(batch);
    }
}
