//! Re-entrant locks on objects.
//!
//! The header says only that an object is locked, and whether a thread may be waiting. Who holds it
//! and how often is in that thread's own list, which it needs anyway to let go when it ends. So a
//! lock moves with its object, leaves room for the hash, and has no monitor to free.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use super::Running;
use crate::abi::TrapCode;
use crate::heap::{Header, Object, Slot};
use crate::nmt::{self, Category};
use crate::{Exit, Root};

/// How many acquisitions are searched in order. Beyond that they go into a hash table.
const MAX_RECENT: usize = 16;

/// How often a thread looks at a held lock before it parks. Each look takes the object's cache line
/// from the holder, so the wait between two looks doubles.
const LOOKS: u32 = 12;
const FIRST_SPINS: usize = 32;
const MAX_SPINS: usize = 512;

/// A thread's acquisitions, numbered in order. The objects are roots.
#[derive(Default)]
pub struct HeldLocks {
    recent: Vec<(Object, u64)>,
    older: FxHashMap<Object, Vec<u64>>,
    next_serial: u64,
}

impl HeldLocks {
    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    fn contains(&self, object: Object) -> bool {
        self.recent.iter().any(|&(held, _)| held == object) || self.older.contains_key(&object)
    }

    fn push(&mut self, object: Object) {
        if self.recent.len() == self.recent.capacity() {
            self.make_room();
        }
        self.recent.push((object, self.next_serial));
        self.next_serial += 1;
    }

    #[cold]
    fn make_room(&mut self) {
        let _scope = nmt::scope(Category::Synchronization);
        self.spill();
        self.recent.reserve_exact(MAX_RECENT);
    }

    fn spill(&mut self) {
        for (object, serial) in self.recent.drain(..) {
            self.older.entry(object).or_default().push(serial);
        }
    }

    /// Drops the latest acquisition of the object, if there is one.
    fn pop(&mut self, object: Object) -> Option<()> {
        if let Some(index) = self.recent.iter().rposition(|&(held, _)| held == object) {
            self.recent.remove(index);
        } else {
            let serials = self.older.get_mut(&object)?;
            serials.pop();
            if serials.is_empty() {
                self.older.remove(&object);
            }
        }
        Some(())
    }

    /// Drops the acquisitions from that serial on, and gives the objects that are no longer held.
    fn pop_since(&mut self, first: u64) -> Vec<Object> {
        self.spill();
        let emptied = self.older.extract_if(|_, serials| {
            serials.retain(|&serial| serial < first);
            serials.is_empty()
        });
        emptied.map(|(object, _)| object).collect()
    }

    pub fn for_each_slot(&mut self, mut visit: impl FnMut(Slot)) {
        for (object, _) in &mut self.recent {
            *object = Slot::visit_object(*object, &mut visit);
        }
        let _scope = nmt::scope(Category::Synchronization);
        let older = std::mem::take(&mut self.older).into_iter();
        let moved =
            older.map(|(object, serials)| (Slot::visit_object(object, &mut visit), serials));
        self.older = moved.collect();
    }
}

/// The threads that are parked on any lock, oldest first.
#[derive(Default)]
pub struct LockQueue(Mutex<Vec<Arc<Waiter>>>);

struct Waiter {
    object: Root,
    wake: Condvar,
}

impl LockQueue {
    /// So that they notice a halt.
    pub fn wake_all(&self) {
        self.0.lock().drain(..).for_each(|waiter| _ = waiter.wake.notify_one());
    }
}

/// Acquire, so that the new holder sees what the last one wrote.
fn try_lock(object: Object, flags: u64) -> bool {
    let take = |word| (!Header(word).has(Header::LOCKED)).then_some(word | flags);
    object.header_word().fetch_update(Acquire, Relaxed, take).is_ok()
}

impl Running<'_> {
    /// `Entry::Lock`.
    #[inline]
    pub fn lock(&mut self, mut object: Object) -> Result<(), Exit> {
        if !try_lock(object, Header::LOCKED) && !self.local().locks.contains(object) {
            object = self.lock_contended(object)?;
        }
        self.local().locks.push(object);
        Ok(())
    }

    /// Gives the object's address at the time that it got the lock.
    #[cold]
    fn lock_contended(&mut self, object: Object) -> Result<Object, Exit> {
        let vm = self.vm;
        for look in (0..LOOKS).take_while(|_| !vm.safepoint.is_requested()) {
            (0..MAX_SPINS.min(FIRST_SPINS << look)).for_each(|_| std::hint::spin_loop());
            if try_lock(object, Header::LOCKED) {
                return Ok(object);
            }
        }
        let _scope = nmt::scope(Category::Synchronization);
        let waiter = Arc::new(Waiter { object: vm.roots.add(object), wake: Condvar::new() });
        loop {
            let object = vm.roots.object(&waiter.object);
            let mut queue = vm.lock_queue.0.lock();
            vm.check_not_halting()?;
            // If this takes the lock, the flag stays for the sake of others who may be parked. If
            // not, the holder will see the flag, and then this thread in the queue.
            let before = object.header_word().fetch_or(Header::LOCKED | Header::CONTENDED, Acquire);
            if !Header(before).has(Header::LOCKED) {
                return Ok(object);
            }
            queue.push(waiter.clone());
            self.blocked(|| {
                // The queue is let go before the thread waits to run again.
                let mut queue = queue;
                waiter.wake.wait(&mut queue);
            });
        }
    }

    /// `Entry::Unlock`.
    #[inline]
    pub fn unlock(&mut self, object: Object) -> Result<(), Exit> {
        let locks = &mut self.local().locks;
        locks.pop(object).ok_or_else(|| Exit::trap(TrapCode::UnlockWithoutLock))?;
        if !locks.contains(object) {
            self.let_go(object);
        }
        Ok(())
    }

    /// Undoes the acquisitions from that serial on.
    pub fn release_locks(&mut self, first: u64) {
        let objects = self.local().locks.pop_since(first);
        // After a fault the addresses may be wrong, and no thread will run again.
        if self.vm.check_sound().is_ok() {
            objects.into_iter().for_each(|object| self.let_go(object));
        }
    }

    /// Release pairs with the acquire of the next holder.
    #[inline]
    fn let_go(&self, object: Object) {
        let flags = Header::LOCKED | Header::CONTENDED;
        if Header(object.header_word().fetch_and(!flags, Release)).has(Header::CONTENDED) {
            self.wake_waiter(object);
        }
    }

    #[cold]
    fn wake_waiter(&self, object: Object) {
        let mut queue = self.vm.lock_queue.0.lock();
        let is_for_object = |waiter: &Arc<Waiter>| self.vm.roots.object(&waiter.object) == object;
        if let Some(index) = queue.iter().position(is_for_object) {
            queue.remove(index).wake.notify_one();
        }
    }
}
