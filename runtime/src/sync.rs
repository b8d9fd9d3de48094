//! What the safepoint handshake and the background thread are built from: the real primitives, or
//! loom's when they are model-checked.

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
            guard.held = None;
            guard.held = guard.mutex.lock().held;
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

        pub fn notify_all(&self) {
            self.0.notify_all();
        }
    }
}
