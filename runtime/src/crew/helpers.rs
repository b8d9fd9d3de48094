//! The threads that join in a job. Each is started when it is first wanted, and sleeps between jobs.

#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::mapping::check_room_for_thread;
use crate::nmt::{Category, OwnThread};
use crate::sync::thread::{Builder, JoinHandle};
use crate::sync::{Condvar, Mutex, MutexGuard};

type Job<'a> = &'a (dyn Fn() + Sync);

#[derive(Default)]
pub struct Helpers(Arc<SharedJob>);

#[derive(Default)]
struct SharedJob {
    state: Mutex<JobState>,
    called: Condvar,
    left: Condvar,
}

#[derive(Default)]
struct JobState {
    job: Option<Job<'static>>,
    /// How many more threads are wanted for it, and how many are running it.
    calls: usize,
    inside: usize,
    has_panicked: bool,
    threads: Vec<JoinHandle<()>>,
    closed: bool,
}

impl Helpers {
    /// Runs `lead`, during which each [`Helpers::call`] has a thread run `job`. Then it waits for the
    /// threads that have begun, but not for those that the system has yet to give a core.
    pub fn lend(&self, job: Job, lead: impl FnOnce()) {
        let mut state = self.0.state.lock();
        assert!(state.job.is_none(), "the helpers take one job at a time");
        // SAFETY: below, even after a panic, the job is withdrawn and each thread has left it.
        state.job = Some(unsafe { std::mem::transmute::<Job, Job<'static>>(job) });
        drop(state);
        let led = catch_unwind(AssertUnwindSafe(lead));

        let mut state = self.0.state.lock();
        state.job = None;
        while state.inside != 0 {
            self.0.left.wait(&mut state);
        }
        state.calls = 0;
        let has_panicked = std::mem::take(&mut state.has_panicked);
        drop(state);
        led.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        assert!(!has_panicked, "a collecting thread panicked");
    }

    /// Has one more thread run the job, unless the system refuses to start it.
    pub fn call(&self) {
        let mut state = self.0.state.lock();
        state.calls += 1;
        if state.calls + state.inside <= state.threads.len() {
            self.0.called.notify_one();
        } else if check_room_for_thread().is_ok() {
            let (shared, builder) = (self.0.clone(), Builder::new().name("unbar-gc".into()));
            state.threads.extend(builder.spawn(move || shared.serve()));
        }
    }
}

impl SharedJob {
    fn serve(&self) {
        let _thread = OwnThread::new(Category::Gc, "a collecting thread's stack");
        let mut state = self.state.lock();
        while !state.closed {
            let Some(job) = state.job.filter(|_| state.calls != 0) else {
                self.called.wait(&mut state);
                continue;
            };
            state.calls -= 1;
            state.inside += 1;
            let ran = MutexGuard::unlocked(&mut state, || catch_unwind(AssertUnwindSafe(job)));
            state.has_panicked |= ran.is_err();
            state.inside -= 1;
            self.left.notify_all();
        }
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        let threads = {
            let mut state = self.0.state.lock();
            state.closed = true;
            std::mem::take(&mut state.threads)
        };
        self.0.called.notify_all();
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}
