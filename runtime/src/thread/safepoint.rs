//! The handshake that stops all running threads for one of them.
//!
//! One word holds the number of running threads and the request to stop, so that no thread can
//! start to run unseen. It is a readers-writer lock whose readers are told when to let go.
//!
//! While a thread is *alone*, nobody can want a pause when it is blocked. So it counts as running
//! throughout, and saves the two atomic instructions that would be most of a call to or from the host.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::sync::atomic::AtomicUsize;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::{Condvar, Mutex};

const REQUESTED: usize = 1;
const ONE_RUNNING: usize = 2;

/// Most pauses take less time than it takes to park a thread and wake it, so a thread first looks
/// this many times. For the model checks, one look covers both outcomes.
const SPINS: usize = if cfg!(loom) { 1 } else { 1000 };

/// How often a stop with a deadline looks at the others.
const LOOK_INTERVAL: Duration = Duration::from_micros(200);

#[derive(Default)]
pub struct Safepoint {
    state: AtomicUsize,
    /// Relaxed access is enough: the one thread clears it for good, before it starts another or
    /// makes an inspector.
    is_alone: AtomicBool,
    queue: Mutex<Queue>,
    all_stopped: Condvar,
    restarted: Condvar,
}

#[derive(Default)]
struct Queue {
    /// The threads that will run when this pause ends.
    waiting: usize,
    /// How many pauses have ended.
    pauses: u64,
}

impl Safepoint {
    /// Serves a single thread, until that calls [`Safepoint::share`].
    pub fn alone() -> Self {
        Self { state: AtomicUsize::new(ONE_RUNNING), is_alone: true.into(), ..Self::default() }
    }

    /// A running thread must call this before any other first resumes.
    pub fn share(&self) {
        self.is_alone.store(false, Relaxed);
    }

    /// The answer is only a hint, unless the caller has synchronised with the request through its
    /// poll.
    pub fn is_requested(&self) -> bool {
        self.state.load(Relaxed) & REQUESTED != 0
    }

    /// Takes the thread from blocked to running, after any pause that has been requested.
    #[inline]
    pub fn resume(&self) {
        if !self.is_alone.load(Relaxed) && !self.try_resume() {
            self.resume_after_pause();
        }
    }

    /// Acquire, so that the thread sees where the last pause moved things.
    #[inline]
    fn try_resume(&self) -> bool {
        let enter = |state| (state & REQUESTED == 0).then_some(state + ONE_RUNNING);
        self.state.fetch_update(Acquire, Relaxed, enter).is_ok()
    }

    #[cold]
    fn resume_after_pause(&self) {
        // It spins only once all have stopped: until then, another thread may need this core to get
        // there.
        self.spin_while(|state| state == REQUESTED);
        let mut queue = self.queue.lock();
        if !self.try_resume() {
            queue.waiting += 1;
            let pause = queue.pauses;
            while queue.pauses == pause {
                self.restarted.wait(&mut queue);
            }
        }
    }

    /// Spinning only saves time, so the loads are relaxed: the caller goes on to test the state
    /// properly.
    fn spin_while(&self, keep_on: impl Fn(usize) -> bool) {
        (0..SPINS)
            .take_while(|_| keep_on(self.state.load(Relaxed)))
            .for_each(|_| std::hint::spin_loop());
    }

    /// Takes the thread from running to blocked. Release, so that the next pause sees all that the
    /// thread wrote.
    #[inline]
    pub fn suspend(&self) {
        if !self.is_alone.load(Relaxed)
            && self.state.fetch_sub(ONE_RUNNING, Release) == REQUESTED + ONE_RUNNING
        {
            self.announce_all_stopped();
        }
    }

    #[cold]
    fn announce_all_stopped(&self) {
        // The lock is taken, or this could fall between the other thread's test and its wait.
        let _queue = self.queue.lock();
        self.all_stopped.notify_all();
    }

    /// Has a running thread take part in the pause that has been requested, if any.
    pub fn yield_if_requested(&self) {
        if self.is_requested() {
            self.suspend();
            self.resume();
        }
    }

    /// Has a running thread wait until it is the only one, and gives `true`. If another thread
    /// asked first, it takes part in that pause instead. `arm_polls` must make each running thread
    /// call [`Safepoint::yield_if_requested`].
    pub fn stop(&self, arm_polls: impl FnOnce()) -> bool {
        if !self.request(arm_polls) {
            return false;
        }
        self.spin_while(|state| state != REQUESTED);
        let mut queue = self.queue.lock();
        // Acquire pairs with the release of every thread that has suspended.
        while self.state.load(Acquire) != REQUESTED {
            self.all_stopped.wait(&mut queue);
        }
        true
    }

    /// As [`Safepoint::stop`], where a thread may never poll. At the deadline it lets the others go on,
    /// and gives `false`.
    pub fn stop_before(&self, deadline: Instant, arm_polls: impl FnOnce()) -> bool {
        if !self.request(arm_polls) {
            return false;
        }
        // Acquire, as in `stop`.
        while self.state.load(Acquire) != REQUESTED {
            if Instant::now() >= deadline {
                self.restart();
                return false;
            }
            std::thread::sleep(LOOK_INTERVAL);
        }
        true
    }

    fn request(&self, arm_polls: impl FnOnce()) -> bool {
        if self.state.fetch_or(REQUESTED, Relaxed) & REQUESTED != 0 {
            self.yield_if_requested();
            return false;
        }
        arm_polls();
        self.state.fetch_sub(ONE_RUNNING, Relaxed);
        true
    }

    /// Ends the caller's pause, or withdraws its request. The waiting threads count as running from
    /// here on, so that a thread that collects again and again cannot starve them.
    pub fn restart(&self) {
        let mut queue = self.queue.lock();
        let running = std::mem::take(&mut queue.waiting) + 1;
        // Release pairs with `try_resume`. The waiting threads synchronise through the lock.
        self.state.fetch_add(running * ONE_RUNNING - REQUESTED, Release);
        queue.pauses += 1;
        self.restarted.notify_all();
    }
}
