//! What the safepoint handshake, the background thread and the crew are built from: the real
//! primitives, or loom's when they are model-checked.

use std::sync::atomic::Ordering::Relaxed;

#[cfg(not(all(loom, test)))]
pub use {
    parking_lot::{Condvar, Mutex, MutexGuard},
    std::sync::atomic,
    std::thread,
};

#[cfg(all(loom, test))]
pub use {
    loom::sync::atomic,
    loom::thread,
    modelled::{Condvar, Mutex, MutexGuard},
};

/// Whether other collecting threads are at work. If not, a word is changed by a plain store, which
/// costs far less than an atomic instruction. Either way it is relaxed, and publishes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Alone,
    Shared,
}

impl Access {
    /// Replaces the value that was `seen`, or else gives what another thread has replaced it with.
    #[inline(always)]
    pub fn replace(self, word: &impl AtomicWord, seen: u64, new: u64) -> Result<(), u64> {
        if self == Self::Shared {
            return word.exchange(seen, new);
        }
        word.set(new);
        Ok(())
    }

    /// Changes a word, unless `change` leaves it as it is. Says whether this thread changed it.
    #[inline(always)]
    pub fn update(self, word: &impl AtomicWord, change: impl Fn(u64) -> u64) -> bool {
        let mut seen = word.get();
        while change(seen) != seen {
            match self.replace(word, seen, change(seen)) {
                Ok(()) => return true,
                Err(newer) => seen = newer,
            }
        }
        false
    }
}

/// Lets loom check [`Access`] on words of its own, since it cannot stand in for those of the heap.
pub trait AtomicWord {
    fn get(&self) -> u64;
    fn set(&self, value: u64);
    fn exchange(&self, seen: u64, new: u64) -> Result<(), u64>;
}

macro_rules! atomic_word {
    ($type:ty) => {
        impl AtomicWord for $type {
            #[inline(always)]
            fn get(&self) -> u64 {
                self.load(Relaxed)
            }

            #[inline(always)]
            fn set(&self, value: u64) {
                self.store(value, Relaxed);
            }

            #[inline(always)]
            fn exchange(&self, seen: u64, new: u64) -> Result<(), u64> {
                self.compare_exchange(seen, new, Relaxed, Relaxed).map(drop)
            }
        }
    };
}

atomic_word!(std::sync::atomic::AtomicU64);
#[cfg(all(loom, test))]
atomic_word!(atomic::AtomicU64);

/// loom's locks behind parking_lot's interface.
#[cfg(all(loom, test))]
mod modelled {
    use std::ops::{Deref, DerefMut};

    #[derive(Default)]
    pub struct Mutex<T>(loom::sync::Mutex<T>);

    pub struct MutexGuard<'a, T> {
        mutex: &'a Mutex<T>,
        held: Option<loom::sync::MutexGuard<'a, T>>,
    }

    #[derive(Default)]
    pub struct Condvar(loom::sync::Condvar);

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub fn lock(&self) -> MutexGuard<'_, T> {
            MutexGuard { mutex: self, held: Some(self.0.lock().unwrap()) }
        }
    }

    impl<T> MutexGuard<'_, T> {
        pub fn bump(guard: &mut Self) {
            Self::unlocked(guard, || {});
        }

        pub fn unlocked<U>(guard: &mut Self, body: impl FnOnce() -> U) -> U {
            guard.held = None;
            let result = body();
            guard.held = guard.mutex.lock().held;
            result
        }
    }

    impl<T> Deref for MutexGuard<'_, T> {
        type Target = T;

        fn deref(&self) -> &T {
            self.held.as_ref().unwrap()
        }
    }

    impl<T> DerefMut for MutexGuard<'_, T> {
        fn deref_mut(&mut self) -> &mut T {
            self.held.as_mut().unwrap()
        }
    }

    impl Condvar {
        pub fn wait<T>(&self, guard: &mut MutexGuard<T>) {
            guard.held = Some(self.0.wait(guard.held.take().unwrap()).unwrap());
        }

        pub fn notify_one(&self) {
            self.0.notify_one();
        }

        pub fn notify_all(&self) {
            self.0.notify_all();
        }
    }
}
