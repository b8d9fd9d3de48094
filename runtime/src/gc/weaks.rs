//! The lists of all `Weak`s that have a key, and the clearing of those whose key has died.
//!
//! The lists take the place of the barrier: a key and a value never change but in a pause, so a minor
//! collection need look only at the young list. Nor is there a read barrier. What a thread reads from a
//! `Weak` while marking runs is found in its frames, or through the barrier of the store that kept it, and
//! marking clears nothing until its last pause has shaded both.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Collector;
use super::ephemerons::{ResumableTrace, resolve};
use super::marker::Marker;
use crate::heap::{Heap, Object, Slot, Weak, WeakQueue};
use crate::nmt::{self, Category};

/// What running threads share. They reach no safepoint with either lock, so neither waits for a pause.
#[derive(Default)]
pub struct SharedWeaks {
    born: Mutex<Born>,
    /// Held to take from any queue. Only pauses add to one.
    taking: Mutex<()>,
}

#[derive(Default)]
struct Born {
    since_pause: Vec<Weak>,
    ever: u64,
}

impl Collector {
    /// No pause may have fallen since the object was allocated.
    pub fn add_weak(&self, weak: Weak) {
        let _scope = nmt::scope(Category::Gc);
        let mut born = self.weaks.born.lock();
        weak.set_serial(born.ever);
        born.ever += 1;
        born.since_pause.push(weak);
    }

    /// The caller must be a running thread. See [`WeakQueue::pop`].
    pub fn take_cleared(
        &self,
        queue: WeakQueue,
        barrier: impl FnOnce(Object, Slot, Object),
    ) -> Option<Weak> {
        // An empty queue stays so until the next pause, and most polls find one.
        if queue.is_empty() {
            return None;
        }
        let _taking = self.weaks.taking.lock();
        queue.pop(barrier)
    }
}

pub struct WeakLists {
    pub shared: Arc<SharedWeaks>,
    /// The `Weak`s that are new or young, or whose key or value is young.
    pub young: Vec<Weak>,
    pub old: Vec<Weak>,
    /// While marking runs, so many at the front of `old` are known to survive it, with shaded values.
    settled: usize,
    /// The part of `old` that the marker is yet to try to settle, which shortens the last pause.
    unexamined: Range<usize>,
    /// How many rounds [`resolve`] has taken in this cycle.
    rounds: usize,
    /// What this pause has cleared, and is yet to put on queues.
    cleared: Vec<Weak>,
    heap: Arc<Heap>,
}

impl WeakLists {
    pub fn new(heap: Arc<Heap>) -> Self {
        let (shared, young, old, cleared) = Default::default();
        Self { shared, young, old, settled: 0, unexamined: 0..0, rounds: 0, cleared, heap }
    }

    /// Lists the `Weak`s that are new since the last pause. Each pause starts with this.
    pub fn adopt_born(&mut self) {
        self.young.append(&mut self.shared.born.lock().since_pause);
    }

    /// Prepares for a minor collection that traces tenured space too.
    pub fn treat_all_as_young(&mut self) {
        self.young.append(&mut self.old);
        self.start_cycle();
    }

    /// Ends a minor collection. `place` says where an object is now, unless it has died.
    pub fn sift_young(&mut self, place: impl Fn(Object) -> Option<Object>) {
        let young = self.heap.young();
        self.young.retain_mut(|weak| {
            if !sift(weak, &place, &mut self.cleared) {
                return false;
            }
            let is_young = young.contains(weak.object().address())
                || [weak.key(), weak.value()].iter().any(|slot| slot.load_within(young).is_some());
            if !is_young {
                self.old.push(*weak);
            }
            is_young
        });
    }

    pub fn start_cycle(&mut self) {
        (self.settled, self.unexamined, self.rounds) = (0, 0..self.old.len(), 0);
    }

    pub fn are_examined(&self) -> bool {
        self.unexamined.is_empty()
    }

    /// Outside a pause, shades the values of up to `count` more, if they and their keys are marked.
    pub fn examine(&mut self, marker: &mut Marker, count: usize) {
        for index in self.unexamined.by_ref().take(count) {
            let weak = self.old[index];
            if marker.is_marked(weak.object())
                && weak.key().load().is_some_and(|it| marker.is_marked(it))
            {
                marker.trace(|tracer| tracer.shade(weak.value()));
                self.old.swap(self.settled, index);
                self.settled += 1;
            }
        }
    }

    /// Marks the values that are due, and says whether it finished. The pause must have marked all
    /// that is strongly reachable.
    pub fn mark_values(&mut self, trace: &mut impl ResumableTrace) -> bool {
        let weaks = self.old[self.settled..].iter().chain(&self.young).copied();
        resolve(&self.heap.classes, trace, weaks, &mut self.rounds)
    }

    /// Ends marking, after [`WeakLists::mark_values`].
    pub fn sift_marked(&mut self, marker: &Marker) {
        let place = |object| marker.is_marked(object).then_some(object);
        // This pause's minor collection took all tenured ones for alive.
        self.cleared.retain(|weak| marker.is_marked(weak.object()));
        let mut is_gone = |weak: &mut Weak| !sift(weak, &place, &mut self.cleared);
        self.old.extract_if(self.settled.., &mut is_gone).for_each(drop);
        self.young.extract_if(.., is_gone).for_each(drop);
    }

    /// Puts the cleared on their queues, oldest first, so that the order does not depend on the
    /// marker's timing. See [`WeakQueue::push`].
    pub fn enqueue_cleared(&mut self, mut barrier: impl FnMut(Object, Slot, Object)) {
        self.cleared.sort_unstable_by_key(|weak| weak.serial());
        for weak in self.cleared.drain(..) {
            weak.queue().expect("only those with a queue are listed").push(weak, &mut barrier);
        }
    }

    /// A compaction calls this before anything has moved. `update` points a slot at its referent's
    /// next place.
    pub fn forward(&mut self, update: impl Fn(Slot)) {
        for weak in &mut self.old {
            [weak.key(), weak.value()].into_iter().for_each(&update);
            // SAFETY: the same object will be there before the list is next used.
            *weak = unsafe { Weak::of(Slot::visit_object(weak.object(), &update)) };
        }
    }
}

/// Brings a `Weak` and its entry up to date with a finished trace, and says whether it stays listed.
fn sift(
    weak: &mut Weak,
    place: &impl Fn(Object) -> Option<Object>,
    cleared: &mut Vec<Weak>,
) -> bool {
    let Some(moved) = place(weak.object()) else { return false };
    // SAFETY: it is the same object.
    *weak = unsafe { Weak::of(moved) };
    let key = weak.key().load().and_then(place);
    weak.key().store(key);
    if key.is_none() {
        weak.value().store(None);
        cleared.extend(weak.queue().map(|_| *weak));
    } else if let Some(value) = weak.value().load() {
        weak.value().store(Some(place(value).expect("a value lives if its key and its `Weak` do")));
    }
    key.is_some()
}
