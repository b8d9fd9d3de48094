//! Re-entrant locks on objects, and waiting for a notification under one.
//!
//! The header says only that an object is locked, and whether a thread may be waiting. Who holds it
//! and how often is in that thread's own list, which it needs anyway to let go when it ends. So a
//! lock moves with its object, leaves room for the hash, and has no monitor to free.
//!
//! Outside pauses only the program's threads write headers. So until a second one starts, the first
//! sets and clears the flag by plain stores, which cost a fraction of what atomic instructions do.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use super::{Running, Vm};
use crate::abi::TrapCode;
use crate::heap::{Header, Object};
use crate::nmt::{self, Category};
use crate::{Exit, Root};

/// How often a thread looks at a held lock before it parks. Each look takes the object's cache line
/// from the holder, so the wait between two looks doubles.
const LOOKS: u32 = 12;
const FIRST_SPINS: usize = 32;
const MAX_SPINS: usize = 512;

/// The threads that are parked on any object.
#[derive(Default)]
pub struct LockQueue(Mutex<Parked>);

/// Each list has the oldest first.
#[derive(Default)]
struct Parked {
    for_lock: Vec<Arc<Waiter>>,
    for_notification: Vec<Arc<Waiter>>,
}

struct Waiter {
    thread: u64,
    object: Root,
    wake: Condvar,
}

impl LockQueue {
    /// The objects that threads are parked on, by thread: for their locks, and for notifications.
    pub(super) fn parked(&self, vm: &Vm) -> [FxHashMap<u64, Object>; 2] {
        let Parked { for_lock, for_notification } = &*self.0.lock();
        [for_lock, for_notification].map(|waiters| {
            waiters.iter().map(|it| (it.thread, vm.roots.object(&it.object))).collect()
        })
    }

    /// Wakes all parked threads, so that they notice a halt.
    pub fn wake_all(&self) {
        let Parked { for_lock, for_notification } = &mut *self.0.lock();
        for waiter in for_lock.drain(..).chain(for_notification.drain(..)) {
            waiter.wake.notify_one();
        }
    }
}

impl Parked {
    /// Wakes the thread that has waited longest for the object's lock.
    fn wake_one(&mut self, vm: &Vm, object: Object) {
        if let Some(index) = self.for_lock.iter().position(|waiter| waiter.is_for(vm, object)) {
            self.for_lock.remove(index).wake.notify_one();
        }
    }

    fn remove(&mut self, waiter: &Arc<Waiter>) {
        self.for_lock.retain(|other| !Arc::ptr_eq(other, waiter));
        self.for_notification.retain(|other| !Arc::ptr_eq(other, waiter));
    }
}

impl Waiter {
    fn new(Running { thread, vm }: &Running, object: Object) -> Arc<Self> {
        Arc::new(Self { thread: thread.id, object: vm.roots.add(object), wake: Condvar::new() })
    }

    fn is_for(&self, vm: &Vm, object: Object) -> bool {
        vm.roots.object(&self.object) == object
    }
}

/// Frees the lock, and tells whether a thread may be parked on it. Release pairs with the acquire
/// of the next holder.
#[inline]
fn free(vm: &Vm, object: Object) -> bool {
    if !vm.has_spawned.load(Relaxed) {
        object.set_flag(Header::LOCKED | Header::CONTENDED, false);
        return false;
    }
    let flags = Header::LOCKED | Header::CONTENDED;
    Header(object.header_word().fetch_and(!flags, Release)).has(Header::CONTENDED)
}

/// Acquire, so that the new holder sees what the last one wrote.
#[inline]
fn try_lock(vm: &Vm, object: Object) -> bool {
    if !vm.has_spawned.load(Relaxed) {
        object.set_flag(Header::LOCKED, true);
        return true;
    }
    let take = |word| (!Header(word).has(Header::LOCKED)).then_some(word | Header::LOCKED);
    object.header_word().fetch_update(Acquire, Relaxed, take).is_ok()
}

impl Running<'_> {
    /// `Entry::Lock`.
    #[inline]
    pub fn lock(&mut self, mut object: Object) -> Result<(), Exit> {
        if !try_lock(self.vm, object) && !self.local().locks.contains(object) {
            object = self.lock_contended(object)?;
        }
        self.local().locks.push(object);
        self.thread.context.locks_taken.store(self.local().locks.next_serial() as usize, Relaxed);
        Ok(())
    }

    /// Gives the object's address at the time that it got the lock.
    #[cold]
    fn lock_contended(&mut self, object: Object) -> Result<Object, Exit> {
        let vm = self.vm;
        for look in (0..LOOKS).take_while(|_| !vm.safepoint.is_requested()) {
            (0..MAX_SPINS.min(FIRST_SPINS << look)).for_each(|_| std::hint::spin_loop());
            if try_lock(vm, object) {
                return Ok(object);
            }
        }
        let _scope = nmt::scope(Category::Synchronization);
        self.park_until_locked(&Waiter::new(self, object))
    }

    /// Gives the object's address at the time that it got the lock.
    fn park_until_locked(&mut self, waiter: &Arc<Waiter>) -> Result<Object, Exit> {
        let vm = self.vm;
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
            queue.for_lock.push(waiter.clone());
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

    #[inline]
    fn let_go(&self, object: Object) {
        if free(self.vm, object) {
            self.wake_waiter(object);
        }
    }

    #[cold]
    fn wake_waiter(&self, object: Object) {
        self.vm.lock_queue.0.lock().wake_one(self.vm, object);
    }

    /// `Entry::HoldsLock`.
    pub fn holds_lock(&mut self, object: Object) -> bool {
        self.local().locks.contains(object)
    }

    fn require_lock(&mut self, object: Object) -> Result<(), Exit> {
        self.holds_lock(object).then_some(()).ok_or_else(|| Exit::trap(TrapCode::LockNotHeld))
    }

    /// `Entry::Wait` and `Entry::WaitFor`. Only the header lets go: the thread's own list keeps
    /// its acquisitions, in their order, for when it has the lock again.
    pub fn wait(&mut self, object: Object, limit: Option<Duration>) -> Result<(), Exit> {
        self.require_lock(object)?;
        let _scope = nmt::scope(Category::Synchronization);
        let vm = self.vm;
        let waiter = Waiter::new(self, object);
        // The queue stays locked until the thread is parked, so no notification can be lost.
        let mut queue = vm.lock_queue.0.lock();
        vm.check_not_halting()?;
        if free(vm, object) {
            queue.wake_one(vm, object);
        }
        queue.for_notification.push(waiter.clone());
        self.blocked(|| {
            // The queue is let go before the thread waits to run again.
            let mut queue = queue;
            match limit {
                None => waiter.wake.wait(&mut queue),
                Some(limit) if waiter.wake.wait_for(&mut queue, limit).timed_out() => {
                    queue.remove(&waiter);
                }
                Some(_) => {}
            }
        });
        self.park_until_locked(&waiter).map(drop).inspect_err(|_| {
            // A halted thread releases what its list holds, and this lock may be another's by now.
            let object = vm.roots.object(&waiter.object);
            while self.local().locks.pop(object).is_some() {}
        })
    }

    /// `Entry::Notify` and `Entry::NotifyAll`. The notified threads could not run before this one
    /// unlocks, so they stay parked, and now wait for the lock.
    pub fn notify(&mut self, object: Object, most: usize) -> Result<(), Exit> {
        self.require_lock(object)?;
        let _scope = nmt::scope(Category::Synchronization);
        let Parked { for_lock, for_notification } = &mut *self.vm.lock_queue.0.lock();
        let before = for_lock.len();
        let waiting = for_notification.extract_if(.., |waiter| waiter.is_for(self.vm, object));
        for_lock.extend(waiting.take(most));
        if for_lock.len() > before {
            // Relaxed, since it is this thread that will clear the flag and act on it.
            object.header_word().fetch_or(Header::CONTENDED, Relaxed);
        }
        Ok(())
    }
}
