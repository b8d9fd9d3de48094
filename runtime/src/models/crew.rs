//! Models of the threads that share a collection.

use std::sync::Arc;

use loom::cell::UnsafeCell;

use super::model;
use crate::crew::{Helpers, Pool, Worker};
use crate::sync::atomic::AtomicU64;
use crate::sync::{Access, AtomicWord, thread};

/// Object 0 refers to 1 and 2, and both of those to 3.
const EDGES: [&[usize]; 4] = [&[1, 2], &[3], &[3], &[]];

#[derive(Default)]
struct Graph {
    headers: [AtomicU64; EDGES.len()],
    /// Each copy is written by the thread that claims it, and again by the one that scans it.
    copies: [UnsafeCell<u32>; EDGES.len()],
    /// It stands for all that a thread changes with plain stores when it is told that it is alone.
    heap: UnsafeCell<()>,
}

// SAFETY: that the pool keeps accesses to the cells apart is what loom checks.
unsafe impl Sync for Graph {}

struct Copier {
    graph: Arc<Graph>,
    pending: Vec<usize>,
    /// A planted fault.
    is_always_alone: bool,
}

impl Copier {
    fn write_copy(&self, object: usize) {
        // SAFETY: loom panics before giving out a pointer that would race.
        self.graph.copies[object].with_mut(|writes| unsafe { *writes += 1 });
    }
}

impl Worker for Copier {
    type Batch = usize;

    fn work(&mut self, _: usize, access: Access) -> bool {
        let Some(object) = self.pending.pop() else { return false };
        let access = if self.is_always_alone { Access::Alone } else { access };
        match access {
            Access::Alone => self.graph.heap.with_mut(|_| {}),
            Access::Shared => self.graph.heap.with(|_| {}),
        }
        self.write_copy(object);
        for &referent in EDGES[object] {
            let header = &self.graph.headers[referent];
            if header.get() == 0 && access.replace(header, 0, 1).is_ok() {
                self.write_copy(referent);
                self.pending.push(referent);
            }
        }
        true
    }

    fn split(&mut self) -> Option<usize> {
        (self.pending.len() > 1).then(|| self.pending.remove(0))
    }

    fn adopt(&mut self, batch: usize) {
        self.pending.push(batch);
    }
}

fn copy_graph(helpers: usize, is_always_alone: bool) {
    let (graph, pool) = (Arc::new(Graph::default()), Arc::new(Pool::new(helpers + 1, 1)));
    let copier = |pending| Copier { graph: graph.clone(), pending, is_always_alone };
    let start = |_| {
        let (pool, mut copier) = (pool.clone(), copier(Vec::new()));
        thread::spawn(move || pool.help(&mut copier, || {}))
    };
    let started: Vec<_> = (0..helpers).map(start).collect();
    pool.lead(&mut copier(vec![0]), || {});
    // SAFETY: as above. All must be done when the leader returns, before any thread is joined.
    let writes = graph.copies.each_ref().map(|copy| copy.with(|writes| unsafe { *writes }));
    assert_eq!(writes, [1, 2, 2, 2]);
    started.into_iter().for_each(|helper| helper.join().unwrap());
}

#[test]
fn each_object_is_copied_and_scanned_once() {
    model(4, || copy_graph(1, false));
    model(2, || copy_graph(2, false));
}

#[test]
#[should_panic(expected = "Causality violation")]
fn the_model_notices_a_worker_that_wrongly_takes_itself_to_be_alone() {
    model(2, || copy_graph(1, true));
}

#[test]
fn threads_that_mark_in_one_block_lose_no_bit_and_win_each_once() {
    model(3, || {
        let block = Arc::new(AtomicU64::new(0));
        let mark = |own: u64| {
            let block = block.clone();
            thread::spawn(move || [own, 4].map(|bit| Access::Shared.update(&*block, |it| it | bit)))
        };
        let [first, second] = [mark(1), mark(2)].map(|marker| marker.join().unwrap());
        assert!(first[0] && second[0] && first[1] != second[1]);
        assert_eq!(block.get(), 7);
    });
}

#[test]
fn no_helper_is_in_a_job_that_has_ended() {
    struct Borrowed(UnsafeCell<()>);
    // SAFETY: that the accesses are apart is what loom checks.
    unsafe impl Sync for Borrowed {}

    model(3, || {
        let helpers = Helpers::default();
        for _ in 0..2 {
            let borrowed = &Borrowed(UnsafeCell::new(()));
            helpers.lend(&move || Borrowed::read(borrowed), || helpers.call());
            borrowed.0.with_mut(|_| {});
        }
    });

    impl Borrowed {
        fn read(&self) {
            self.0.with(|_| {});
        }
    }
}
