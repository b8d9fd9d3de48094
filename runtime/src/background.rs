//! Work that a background thread does in short steps, and that any thread can take over.
//!
//! One lock guards the work. Holding it is how a pause parks the marker, and how a mutator helps.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::mapping::check_room_for_thread;
use crate::nmt::{Category, OwnThread};
use crate::sync::thread::{Builder, JoinHandle};
use crate::sync::{Condvar, Mutex, MutexGuard};

pub trait Work: Send + 'static {
    /// Whether the background thread has anything to do.
    fn is_ready(&self) -> bool;

    /// Does a little, so that the lock is never held for long.
    fn step(&mut self);

    /// Gives a task that the background thread does before its next step, without the lock.
    fn errand(&mut self) -> Option<impl FnOnce() + use<Self>> {
        None::<fn()>
    }
}

pub struct Background<W>(Arc<SharedWork<W>>);

struct SharedWork<W> {
    state: Mutex<WorkState<W>>,
    ready: Condvar,
}

struct WorkState<W> {
    work: W,
    thread: Option<JoinHandle<()>>,
    closed: bool,
}

pub struct Guard<'a, W> {
    shared: &'a Arc<SharedWork<W>>,
    state: MutexGuard<'a, WorkState<W>>,
}

impl<W: Work> Background<W> {
    pub fn new(work: W) -> Self {
        let state = Mutex::new(WorkState { work, thread: None, closed: false });
        Self(Arc::new(SharedWork { state, ready: Condvar::default() }))
    }

    /// Waits for the end of the present step, and keeps the background thread out.
    pub fn lock(&self) -> Guard<'_, W> {
        Guard { shared: &self.0, state: self.0.state.lock() }
    }
}

impl<W: Work> Guard<'_, W> {
    /// Hands the work over, if there is any. If no thread can be started for it, it is left to
    /// those who help.
    pub fn hand_over(mut self) {
        if !self.state.work.is_ready() {
            return;
        }
        if self.state.thread.is_none() && check_room_for_thread().is_ok() {
            let shared = self.shared.clone();
            let builder = Builder::new().name("unbar-marker".into());
            self.state.thread = builder.spawn(move || shared.work_until_closed()).ok();
        }
        self.shared.ready.notify_all();
    }
}

impl<W: Work> SharedWork<W> {
    fn work_until_closed(&self) {
        let _thread = OwnThread::new(Category::Gc, "the marker's stack");
        let mut state = self.state.lock();
        while !state.closed {
            if let Some(errand) = state.work.errand() {
                MutexGuard::unlocked(&mut state, errand);
            } else if state.work.is_ready() {
                state.work.step();
                MutexGuard::bump(&mut state);
            } else {
                self.ready.wait(&mut state);
            }
        }
    }
}

impl<W> Drop for Background<W> {
    fn drop(&mut self) {
        let thread = {
            let mut state = self.0.state.lock();
            state.closed = true;
            state.thread.take()
        };
        self.0.ready.notify_all();
        drop(thread.map(JoinHandle::join));
    }
}

impl<W> Deref for Guard<'_, W> {
    type Target = W;

    fn deref(&self) -> &W {
        &self.state.work
    }
}

impl<W> DerefMut for Guard<'_, W> {
    fn deref_mut(&mut self) -> &mut W {
        &mut self.state.work
    }
}
