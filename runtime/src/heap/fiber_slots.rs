//! The references of a suspended fiber, which the collectors take for slots of its `Fiber`.
//!
//! They are copies. So the marker can read them while the fiber runs again and overwrites its stack.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Object, Slot};
use crate::abi::fiber::SLOTS;
use crate::memory::{Span, WORD};

#[derive(Default)]
pub struct FiberSlots(UnsafeCell<Box<[AtomicUsize]>>);

// SAFETY: see `replace`. The words themselves are atomic.
unsafe impl Sync for FiberSlots {}

impl FiberSlots {
    /// # Safety
    ///
    /// The object must be a `Fiber`, and must not have been found dead.
    pub unsafe fn of<'a>(fiber: Object) -> &'a Self {
        // SAFETY: as the caller promises. The word is set before any pause can see the object.
        unsafe { &*(fiber.slot(SLOTS as usize).load_bits() as *const Self) }
    }

    pub fn words(&self) -> Span {
        // SAFETY: see `replace`.
        let words = unsafe { &*self.0.get() };
        Span::sized(words.as_ptr() as usize, words.len() * WORD)
    }

    /// Copies what these slots hold.
    ///
    /// # Safety
    ///
    /// It must be in a pause, before anything is traced, or else the `Fiber` must be new.
    pub unsafe fn replace(&self, homes: &[Slot]) {
        let copies = homes.iter().map(|home| AtomicUsize::new(home.load_bits() as usize));
        // SAFETY: as the caller promises, nothing else is reading.
        unsafe { *self.0.get() = copies.collect() };
    }

    /// Puts the copies back, with the addresses that their objects have now.
    ///
    /// # Safety
    ///
    /// The slots must be those that [`FiberSlots::replace`] was last given.
    pub unsafe fn restore(&self, homes: &[Slot]) {
        // SAFETY: see `replace`.
        for (copy, home) in unsafe { &*self.0.get() }.iter().zip(homes) {
            // SAFETY: the word is a reference to the object that the slot had.
            unsafe { home.store_bits(copy.load(Relaxed) as u64) };
        }
    }
}
