//! The host's values that heap objects own, and the memory that they stand for.
//!
//! A pause only moves the values of dead objects to a queue. Destructors are the host's code, so they
//! run afterwards, on a blocked thread that holds no lock.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Caller, Collector, Goal, Request};
use crate::Exit;
use crate::events::Cause;
use crate::heap::{Object, Slot};
use crate::memory::{MIB, Span};
use crate::nmt::{self, Category};

/// The values may grow by this much between two pauses, or by eden's size if that is more.
const YOUNG_BUDGET: usize = 8 * MIB;

/// The values of tenured objects may always grow by this much between two cycles.
const MIN_HEADROOM: u128 = 16 * MIB as u128;

pub type HostValue = Arc<dyn Any + Send + Sync>;

struct SizedValue {
    value: HostValue,
    /// The host may claim any size, so sums are wider than a `usize`.
    bytes: u128,
    is_old: bool,
}

/// No thread reaches a safepoint or runs the host's code while it holds the lock on this.
#[derive(Default)]
pub struct HostData {
    /// An owner's second word says which of these is its own.
    entries: Vec<Option<SizedValue>>,
    vacant: Vec<usize>,
    /// The owners, each with its entry, since a dead one may be unreadable. New ones count as young.
    young: Vec<(Object, usize)>,
    old: Vec<(Object, usize)>,
    dead: VecDeque<HostValue>,
    bytes: Bytes,
}

#[derive(Default)]
struct Bytes {
    all: u128,
    /// The least that `all` has been since the last pause.
    floor: u128,
    old: u128,
    /// The part of `old` that the present cycle can free. What is promoted during one survives it.
    judged: u128,
    /// What the last cycle found alive, and what it traced of the heap.
    alive: u128,
    traced: u128,
}

impl Bytes {
    fn change(&mut self, entry: &SizedValue, to: u128) {
        self.all = self.all - entry.bytes + to;
        self.floor = self.floor.min(self.all);
        if entry.is_old {
            self.old = self.old - entry.bytes + to;
            self.alive = self.alive.min(self.old);
        }
    }

    /// How many times `old` has grown by its headroom. The headroom grows with the heap too, which
    /// a cycle must mark however few values there are.
    fn headrooms_used(&self) -> u128 {
        (self.old - self.alive) / MIN_HEADROOM.max(self.alive).max(self.traced / 2)
    }
}

impl HostData {
    fn entry(&mut self, index: usize) -> (&mut SizedValue, &mut Bytes) {
        (self.entries[index].as_mut().expect("a living owner has an entry"), &mut self.bytes)
    }

    fn resize(&mut self, index: usize, to: usize) {
        let (entry, bytes) = self.entry(index);
        bytes.change(entry, to as u128);
        entry.bytes = to as u128;
    }

    fn bury(&mut self, index: usize) {
        self.resize(index, 0);
        self.dead.extend(self.entries[index].take().map(|entry| entry.value));
        self.vacant.push(index);
    }

    /// Ends a minor collection. `place` says where an object is now, unless it has died.
    pub fn sift_young(&mut self, young: Span, place: impl Fn(Object) -> Option<Object>) {
        let mut owners = std::mem::take(&mut self.young);
        owners.retain_mut(|(owner, index)| {
            let Some(moved) = place(*owner) else {
                self.bury(*index);
                return false;
            };
            *owner = moved;
            let (entry, bytes) = self.entry(*index);
            entry.is_old = !young.contains(moved.address());
            if entry.is_old {
                bytes.old += entry.bytes;
                self.old.push((moved, *index));
            }
            young.contains(moved.address())
        });
        self.young = owners;
        self.bytes.floor = self.bytes.all;
    }

    pub fn wants_cycle(&self) -> bool {
        self.bytes.headrooms_used() > 0
    }

    pub fn start_cycle(&mut self) {
        self.bytes.judged = self.bytes.old;
    }

    /// Ends marking, which has traced so many bytes.
    pub fn sift_old(&mut self, traced: usize, is_marked: impl Fn(Object) -> bool) {
        let (mut owners, before) = (std::mem::take(&mut self.old), self.bytes.old);
        owners.extract_if(.., |(owner, _)| !is_marked(*owner)).for_each(|(_, it)| self.bury(it));
        self.old = owners;
        let Bytes { old, judged, .. } = self.bytes;
        self.bytes.alive = judged.saturating_sub(before - old).min(old);
        self.bytes.traced = traced as u128;
    }

    /// A compaction calls this. `update` points a slot at its referent's next place.
    pub fn forward(&mut self, update: impl Fn(Slot)) {
        self.old.iter_mut().for_each(|(owner, _)| *owner = Slot::visit_object(*owner, &update));
    }

    pub fn has_dead(&self) -> bool {
        !self.dead.is_empty()
    }
}

impl Drop for HostData {
    fn drop(&mut self) {
        let living = self.entries.drain(..).flatten().map(|entry| entry.value);
        self.dead.drain(..).chain(living).for_each(drop_host_value);
    }
}

/// A destructor's panic ends here, after the panic hook has reported it.
pub fn drop_host_value(value: HostValue) {
    let _scope = nmt::scope(Category::Unknown);
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| drop(value))) {
        // What was thrown has a destructor too.
        catch_unwind(AssertUnwindSafe(|| drop(panic))).unwrap_or_else(std::mem::forget);
    }
}

/// Each `owner` must be of the class `HostData` or `Fiber`, and come from a running thread.
impl Collector {
    /// No pause may have fallen since the object was allocated.
    pub fn add_host_data(&self, owner: Object, value: HostValue, bytes: usize) {
        let _scope = nmt::scope(Category::Gc);
        let mut data = self.host_data.lock();
        let index = data.vacant.pop().unwrap_or_else(|| {
            data.entries.push(None);
            data.entries.len() - 1
        });
        data.entries[index] = Some(SizedValue { value, bytes: 0, is_old: false });
        data.resize(index, bytes);
        data.young.push((owner, index));
        owner.second_word().store(index + 1, Relaxed);
    }

    /// `None` for an object that [`Collector::add_host_data`] was never given.
    pub fn host_value(&self, owner: Object) -> Option<HostValue> {
        let mut data = self.host_data.lock();
        index_of(owner).map(|index| data.entry(index).0.value.clone())
    }

    pub fn resize_host_data(&self, owner: Object, bytes: usize) {
        let mut data = self.host_data.lock();
        index_of(owner).into_iter().for_each(|index| data.resize(index, bytes));
    }

    /// Collects if the values, with `more` bytes, have grown enough. The pause starts a cycle after one
    /// headroom, and after two this thread completes it, so that it cannot outrun the marker.
    pub fn pace_host_data(&self, caller: &mut impl Caller, more: usize) -> Result<(), Exit> {
        let (growth, is_overdue) = {
            let bytes = &self.host_data.lock().bytes;
            (bytes.all - bytes.floor + more as u128, bytes.headrooms_used() > 1)
        };
        if is_overdue {
            self.finish_cycle(caller, Cause::HostData)?;
        }
        if is_overdue || growth > YOUNG_BUDGET.max(self.heap.eden.size()) as u128 {
            caller.try_collect(Request::new(Goal::Minor, Cause::HostData))?;
        }
        Ok(())
    }

    /// The caller must be blocked, and hold no lock. It takes one value at a time, so that one
    /// whose destructor blocks keeps no other from the next thread that collects.
    pub fn drop_dead_host_data(&self) {
        let next = || self.host_data.lock().dead.pop_front();
        std::iter::from_fn(next).for_each(drop_host_value);
    }
}

/// The word is one more than the index, so that a zeroed object has no entry.
fn index_of(owner: Object) -> Option<usize> {
    owner.second_word().load(Relaxed).checked_sub(1)
}
