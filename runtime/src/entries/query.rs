//! Answers what a program asks about its surroundings.

use std::thread::available_parallelism;
use std::time::UNIX_EPOCH;

use crate::abi::Query;
use crate::thread::Running;

pub fn answer(thread: &mut Running, query: Query) -> u64 {
    let vm = thread.vm;
    // A pause holds the collector's lock, and would wait for a running thread.
    let mut stats = || thread.blocked_unmapped(|| vm.collector.with_heap_stats(|heap| heap));
    match query {
        Query::WallClock => UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as u64),
        Query::HeapUsed => {
            let heap = stats();
            vm.heap.eden.claimed() as u64 + heap.survivor_used + heap.large_used + heap.tenured_used
        }
        Query::HeapSize => {
            let heap = stats();
            heap.eden_size
                + heap.survivor_used
                + heap.large_committed
                + heap.tenured_committed.max(heap.tenured_used)
        }
        Query::HeapLimit => vm.heap.settings.heap as u64,
        Query::Processors => available_parallelism().map_or(1, |count| count.get() as u64),
        Query::ThreadId => thread.thread.id,
    }
}
