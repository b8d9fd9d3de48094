//! The words of a `Weak` and of a `WeakQueue`.
//!
//! A queue is a list through its `Weak`s' ordinary fields, so the collectors trace it as any other.
//! Only the key and the value are missing from the class's references.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Object, Slot};
use crate::abi::weak;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Weak(Object);

impl Weak {
    /// # Safety
    ///
    /// The object must be of the class `Weak`.
    pub unsafe fn of(object: Object) -> Self {
        Self(object)
    }

    pub fn object(self) -> Object {
        self.0
    }

    fn slot(self, offset: u32) -> Slot {
        // SAFETY: each caller names a word of a `Weak` that holds what a slot does.
        unsafe { self.0.slot(offset as usize) }
    }

    pub fn key(self) -> Slot {
        self.slot(weak::KEY)
    }

    pub fn value(self) -> Slot {
        self.slot(weak::VALUE)
    }

    fn serial_word<'a>(self) -> &'a AtomicU64 {
        // SAFETY: a `Weak` has an aligned word there.
        unsafe { AtomicU64::from_ptr((self.0.address() + weak::SERIAL as usize) as *mut u64) }
    }

    pub fn serial(self) -> u64 {
        self.serial_word().load(Relaxed)
    }

    pub fn set_serial(self, serial: u64) {
        self.serial_word().store(serial, Relaxed);
    }

    pub fn queue(self) -> Option<WeakQueue> {
        self.slot(weak::QUEUE).load().map(WeakQueue)
    }

    /// The store has no barrier, so the `Weak` must be new, under the promise Fresh.
    pub fn set_queue(self, queue: Option<WeakQueue>) {
        self.slot(weak::QUEUE).store(queue.map(|queue| queue.0));
    }
}

/// Its methods call `barrier` with the target, the slot and the value of each store of a reference.
/// Only one thread at a time may change a queue.
#[derive(Clone, Copy)]
pub struct WeakQueue(Object);

impl WeakQueue {
    /// # Safety
    ///
    /// The object must be of the class `WeakQueue`.
    pub unsafe fn of(object: Object) -> Self {
        Self(object)
    }

    /// The slots of its first `Weak` and of its last.
    fn ends(self) -> [Slot; 2] {
        // SAFETY: a queue has references there.
        [weak::FIRST, weak::LAST].map(|offset| unsafe { self.0.slot(offset as usize) })
    }

    pub fn is_empty(self) -> bool {
        self.ends()[0].load().is_none()
    }

    pub fn push(self, new: Weak, mut barrier: impl FnMut(Object, Slot, Object)) {
        let [first, last] = self.ends();
        let link = last.load().map_or((self.0, first), |last| (last, Weak(last).slot(weak::NEXT)));
        for (target, slot) in [link, (self.0, last)] {
            slot.store(Some(new.0));
            barrier(target, slot, new.0);
        }
    }

    pub fn pop(self, barrier: impl FnOnce(Object, Slot, Object)) -> Option<Weak> {
        let [first, last] = self.ends();
        let taken = Weak(first.load()?);
        let next = taken.slot(weak::NEXT).load();
        // A `Weak` that the program keeps must not keep those behind it.
        taken.slot(weak::NEXT).store(None);
        first.store(next);
        match next {
            Some(next) => barrier(self.0, first, next),
            None => last.store(None),
        }
        Some(taken)
    }
}
