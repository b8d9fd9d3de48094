//! A *crew* runs one job of a collector on several threads, if that turns out to be large.
//!
//! The calling thread starts alone, so a small job pays for no thread, lock or atomic instruction.
//! Each [`Worker`] keeps its work to itself and does it in slices. Between slices it gives part of
//! it to the [`Pool`] if a thread is idle or yet to be started. Only a busy worker can give, so one
//! that finds all the others idle has the heap to itself until it does, and is told so by
//! [`Access::Alone`]. A structure that cannot be divided, such as one list, is therefore traced as
//! fast as by one thread.

mod helpers;
mod pool;
mod split;

use std::sync::Arc;

pub use helpers::Helpers;
pub use pool::Pool;
pub use split::{Splitter, take_half};

use crate::machine::CORES;
use crate::sync::Access;

/// More threads would mostly wait for memory.
const MOST_BY_DEFAULT: usize = 16;

pub trait Worker: Send {
    type Batch: Send;

    /// Does about so many objects' worth of work, and says whether it may have more.
    fn work(&mut self, objects: usize, access: Access) -> bool;

    /// Gives up about half of its work, if that is worth another thread's while.
    fn split(&mut self) -> Option<Self::Batch>;

    /// Takes on what another has given up. It has run out of its own.
    fn adopt(&mut self, batch: Self::Batch);
}

/// The threads that may share a job. Clones of a crew have the same threads, and so must take
/// turns.
#[derive(Clone)]
pub struct Crew {
    /// This counts the calling thread. `None` means one for each core. Counting cores takes system
    /// calls, so it is left until a job is large.
    threads: Option<usize>,
    /// How many objects the calling thread does before it calls another.
    patience: usize,
    /// How many objects a worker does before it looks for idle threads.
    slice: usize,
    helpers: Arc<Helpers>,
}

impl Crew {
    /// Its patience lasts several times as long as waking a thread does.
    pub fn new(threads: Option<usize>) -> Self {
        Self { threads, patience: 16_384, slice: 512, helpers: Arc::default() }
    }

    /// Shares even the smallest job, to test the sharing.
    pub fn stressed(threads: usize) -> Self {
        Self { patience: 1, slice: 1, ..Self::new(Some(threads)) }
    }

    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(|| MOST_BY_DEFAULT.min(*CORES))
    }

    /// Gives a crew of at most so many of these threads, which shares its job at once.
    pub fn eager(&self, most: usize) -> Self {
        Self { threads: Some(self.threads().min(most)), patience: self.slice, ..self.clone() }
    }

    /// Does all of the leader's work, and gives the workers that `recruit` made to help with it. If
    /// the system refuses a thread, the others do its part.
    #[inline]
    pub fn run<W: Worker>(&self, leader: &mut W, recruit: impl Fn() -> W + Sync) -> Vec<W> {
        match leader.work(self.patience, Access::Alone) {
            true => self.share(leader, &recruit),
            false => Vec::new(),
        }
    }

    #[inline(never)]
    fn share<W: Worker>(&self, leader: &mut W, recruit: &(dyn Fn() -> W + Sync)) -> Vec<W> {
        let pool = Pool::new(self.threads(), self.slice);
        let recruits = parking_lot::Mutex::new(Vec::new());
        let call = || self.helpers.call();
        let help = || {
            let mut worker = recruit();
            pool.help(&mut worker, call);
            recruits.lock().push(worker);
        };
        self.helpers.lend(&help, || pool.lead(leader, call));
        recruits.into_inner()
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    /// Counts the nodes of full binary trees of these heights.
    #[derive(Default)]
    struct Counter {
        heights: Vec<u32>,
        nodes: usize,
        panics_when_shared: bool,
    }

    impl Worker for Counter {
        type Batch = Vec<u32>;

        fn work(&mut self, objects: usize, access: Access) -> bool {
            assert!(!(self.panics_when_shared && access == Access::Shared));
            for _ in 0..objects {
                let Some(height) = self.heights.pop() else { return false };
                self.heights.extend(height.checked_sub(1).map(|lower| [lower; 2]).iter().flatten());
                self.nodes += 1;
            }
            true
        }

        fn split(&mut self) -> Option<Vec<u32>> {
            take_half(&mut self.heights)
        }

        fn adopt(&mut self, batch: Vec<u32>) {
            self.heights = batch;
        }
    }

    fn count(threads: usize, height: u32, panics_when_shared: bool) -> Vec<usize> {
        let mut leader = Counter { heights: vec![height], nodes: 0, panics_when_shared };
        let helpers = Crew::new(Some(threads)).run(&mut leader, Counter::default);
        [leader].iter().chain(&helpers).map(|worker| worker.nodes).collect()
    }

    #[test]
    fn each_object_is_done_once_and_a_small_job_by_its_caller() {
        assert_eq!(count(4, 10, false), [2047]);
        assert_eq!(count(1, 19, false), [(1 << 20) - 1]);
        let shares = count(4, 19, false);
        assert!(shares.len() <= 4, "{shares:?}");
        assert_eq!(shares.iter().sum::<usize>(), (1 << 20) - 1);
    }

    #[test]
    #[should_panic(expected = "panics_when_shared")]
    fn a_panic_ends_the_job() {
        count(4, 19, true);
    }
}
