//! How the workers of one job pass work to each other, and learn that all is done.

use std::sync::atomic::Ordering::Relaxed;

use super::Worker;
use crate::sync::atomic::AtomicBool;
use crate::sync::{Access, Condvar, Mutex};

/// The work that has been given up and not yet adopted. Its lock orders all that a worker did
/// before giving a batch or becoming idle, before all that another does on learning of it.
pub struct Pool<B> {
    state: Mutex<PoolState<B>>,
    changed: Condvar,
    /// Whether a thread could take a batch. It is a hint, so relaxed access will do.
    is_hungry: AtomicBool,
    threads: usize,
    slice: usize,
}

struct PoolState<B> {
    batches: Vec<B>,
    busy: usize,
    started: usize,
}

impl<B> Pool<B> {
    pub fn new(threads: usize, slice: usize) -> Self {
        let state = Mutex::new(PoolState { batches: Vec::new(), busy: 1, started: 1 });
        let is_hungry = AtomicBool::new(threads > 1);
        Self { state, changed: Condvar::default(), is_hungry, threads, slice }
    }

    /// The thread that has all the work at first calls this. It returns when all is done.
    pub fn lead(&self, worker: &mut impl Worker<Batch = B>, start_helper: impl Fn()) {
        self.work_off(worker, Access::Alone, &start_helper);
        self.help(worker, start_helper);
    }

    /// Each thread that `start_helper` brings calls this.
    pub fn help(&self, worker: &mut impl Worker<Batch = B>, start_helper: impl Fn()) {
        while let Some(batch) = self.wait_for_batch() {
            worker.adopt(batch);
            self.work_off(worker, Access::Shared, &start_helper);
        }
    }

    fn work_off(&self, worker: &mut impl Worker<Batch = B>, mut access: Access, start: &impl Fn()) {
        let _busy = Busy(self);
        // Each gift is followed by a longer rest, lest a trickle of work be handed over drop by drop.
        let mut gifts = 0;
        let mut rest = 0;
        while worker.work(self.slice * (1 + std::mem::take(&mut rest)), access) {
            if self.is_hungry.load(Relaxed) {
                let batch = worker.split();
                if batch.is_some() {
                    (rest, gifts) = (gifts, gifts + 1);
                }
                access = self.offer(batch, start);
            }
        }
    }

    fn offer(&self, batch: Option<B>, start_helper: impl Fn()) -> Access {
        let mut state = self.state.lock();
        let Some(batch) = batch else {
            return if state.demand() == 1 { Access::Alone } else { Access::Shared };
        };
        state.batches.push(batch);
        let needs_thread = state.demand() > state.started && state.started < self.threads;
        state.started += usize::from(needs_thread);
        self.update_hint(&state);
        drop(state);
        if needs_thread {
            start_helper();
        } else {
            self.changed.notify_all();
        }
        Access::Shared
    }

    fn wait_for_batch(&self) -> Option<B> {
        let mut state = self.state.lock();
        while state.demand() != 0 {
            if let Some(batch) = state.batches.pop() {
                state.busy += 1;
                return Some(batch);
            }
            self.changed.wait(&mut state);
        }
        None
    }

    fn update_hint(&self, state: &PoolState<B>) {
        self.is_hungry.store(state.demand() < self.threads, Relaxed);
    }
}

impl<B> PoolState<B> {
    /// How many threads there is work for.
    fn demand(&self) -> usize {
        self.busy + self.batches.len()
    }
}

/// Makes a worker idle even if it panics, so that the others do not wait for it for ever.
struct Busy<'a, B>(&'a Pool<B>);

impl<B> Drop for Busy<'_, B> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.busy -= 1;
        self.0.update_hint(&state);
        if state.demand() == 0 {
            self.0.changed.notify_all();
        }
    }
}
