//! All that the collectors know of threads. The module `thread` implements it.

use super::{Request, Roots};
use crate::Exit;
use crate::abi::ThreadContext;
use crate::heap::{Object, Tlab};

/// The running thread that has come to the collectors, outside a pause.
pub trait Caller {
    /// Runs `body` without holding up a pause. Afterwards any [`Object`] may be stale.
    fn blocked<T>(&mut self, body: impl FnOnce() -> T) -> T;

    /// Gives a test of whether another thread seems to be waiting to start a pause. It can be used
    /// while this one is blocked.
    fn pause_watch(&self) -> impl Fn() -> bool + use<Self>;

    /// Gives the trap for a failed allocation. It may first stop the other threads, to record what
    /// fills the heap.
    fn out_of_memory(&mut self) -> Exit;

    /// Stops the other threads and runs [`Collector::pause`](super::Collector::pause), or takes
    /// part in another thread's pause and gives `false`.
    fn try_collect(&mut self, request: Request) -> Result<bool, Exit>;

    /// Runs a pause of its own, even if it has to wait for other threads' first.
    fn collect(&mut self, request: Request) -> Result<(), Exit> {
        while !self.try_collect(request)? {}
        Ok(())
    }
}

/// All threads, stopped for a pause.
pub trait World: Roots {
    /// Brings the slots of each `Fiber` up to date, before anything else. That may remember some.
    fn freeze_fibers(&mut self);

    /// Visits the threads in order of id.
    fn for_each_thread(&mut self, visit: impl FnMut(StoppedThread));

    fn remembered_by_ended_threads(&mut self) -> &mut Vec<Object>;
}

/// What a pause takes from a thread, and renews for it.
pub struct StoppedThread<'a> {
    pub id: u64,
    pub context: &'a ThreadContext,
    pub tlab: &'a mut Tlab,
    /// What the thread has added to the remembered set since the last pause.
    pub remembered: &'a mut Vec<Object>,
}
