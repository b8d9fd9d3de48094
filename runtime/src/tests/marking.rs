//! Marking and sweeping.

use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::nmt::kernel::resident_bytes;

/// With the first object scanned and the second not, moves the last reference to a third from the
/// second to the first, and finishes the cycle.
fn hide(store: impl FnOnce(&mut Mutator, &Root, &Root)) -> Result<u64, Exit> {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (statics, scanned, unscanned) = (mutator.statics(), mutator.node(1), mutator.node(2));
    mutator.set(&statics, LEFT, Some(&scanned));
    mutator.set(&statics, RIGHT, Some(&unscanned));
    let hidden = mutator.node(3);
    mutator.set(&unscanned, LEFT, Some(&hidden));
    drop(hidden);
    mutator.collect().unwrap();

    mutator.mark(1);
    let hidden = mutator.get(&unscanned, LEFT).unwrap();
    store(mutator, &scanned, &hidden);
    mutator.set(&unscanned, LEFT, None);
    drop(hidden);
    mutator.finish()?;
    Ok(mutator.value(&mutator.get(&scanned, LEFT).unwrap()))
}

#[test]
fn the_barrier_has_a_scanned_object_scanned_again() {
    assert_eq!(hide(|mutator, target, value| mutator.set(target, LEFT, Some(value))).unwrap(), 3);
}

#[test]
fn without_the_barrier_the_hidden_object_is_missed() {
    let lost = hide(|mutator, target, value| mutator.set_without_barrier(target, LEFT, value));
    let Err(Exit::Fault { message, .. }) = lost else { panic!("{lost:?}") };
    assert_eq!(
        message,
        "heap verification failed at the end of marking: offset 8 of the tenured object of class \
         Node refers to a tenured object that marking missed"
    );
}

#[test]
fn a_cycle_frees_the_dead_and_promotion_fills_their_holes() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let mut nodes: Vec<_> = (0..1000).map(|value| mutator.node(value)).collect();
    mutator.collect().unwrap();
    let highest = nodes.iter().map(|node| mutator.object(node).address()).max().unwrap();
    nodes.retain(|node| mutator.value(node) % 2 == 1);
    mutator.mark(10);
    mutator.finish().unwrap();
    let stats = runtime.stats();
    assert_eq!((stats.gc.concurrent_cycles, stats.gc.full), (1, 1));
    assert_eq!(stats.heap.tenured_used, 500 * NODE_SIZE as u64);

    let mutator = runtime.mutator();
    let new: Vec<_> = (0..500).map(|value| mutator.node(value)).collect();
    while !mutator.is_tenured(&new[0]) {
        mutator.minor();
    }
    assert!(new.iter().all(|node| mutator.object(node).address() < highest));
    assert!(nodes.iter().map(|node| mutator.value(node)).eq((1..1000).step_by(2)));
}

#[test]
fn a_held_cycle_waits_until_it_is_told_to_finish() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let list = mutator.list(100);
    mutator.collect().unwrap();
    mutator.mark(1000);
    mutator.garbage(2 * MIB);
    assert_eq!(runtime.stats().gc.concurrent_cycles, 0);
    runtime.mutator().finish().unwrap();
    runtime.mutator().finish().unwrap();
    assert_eq!(runtime.stats().gc.concurrent_cycles, 1);
    runtime.mutator().assert_list(&list, 100);
}

#[test]
fn a_held_cycle_is_let_go_before_memory_runs_short() {
    let mut runtime = runtime(limited(2 * MIB));
    runtime.mutator().mark(0);
    (0..100).for_each(|_| drop(runtime.mutator().array(BYTES, 260 * KIB)));
    let gc = runtime.stats().gc;
    assert!(gc.concurrent_cycles > 0 && gc.full == 0, "{gc:?}");
}

#[test]
fn what_is_promoted_or_born_tenured_during_a_cycle_is_marked_and_scanned() {
    let mut runtime = runtime(limited(2 * MIB));
    let mutator = runtime.mutator();
    let holder = mutator.list(3);
    mutator.collect().unwrap();
    mutator.mark(0);
    let middle = mutator.get(&holder, LEFT).unwrap();
    let last = mutator.get(&middle, LEFT).unwrap();
    let (promoted, born) = (mutator.node(9), mutator.array(NODES, 40_000));
    assert!(mutator.is_tenured(&born));
    mutator.set_without_barrier(&promoted, LEFT, &middle);
    mutator.set_without_barrier(&born, element(20_000), &last);
    mutator.set(&holder, LEFT, None);
    mutator.set(&middle, LEFT, None);
    drop((middle, last));
    while !mutator.is_tenured(&promoted) {
        mutator.minor();
    }
    mutator.finish().unwrap();
    assert_eq!(mutator.value(&mutator.get(&promoted, LEFT).unwrap()), 1);
    assert_eq!(mutator.value(&mutator.get(&born, element(20_000)).unwrap()), 0);
}

#[test]
fn a_dead_object_leaves_the_remembered_set() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (dead, above) = (mutator.node(1), mutator.node(2));
    mutator.collect().unwrap();
    let young = mutator.node(3);
    mutator.set(&dead, LEFT, Some(&young));
    drop((dead, young));
    mutator.mark(10);
    mutator.finish().unwrap();
    let promoted = runtime.stats().gc.promoted_bytes;
    runtime.mutator().minor();
    let stats = runtime.stats();
    assert_eq!((stats.heap.survivor_used, stats.gc.promoted_bytes), (0, promoted));
    assert_eq!(runtime.mutator().value(&above), 2);
}

#[test]
fn steady_churn_in_three_times_the_live_data_needs_no_full_collection() {
    const SLOTS: usize = 2 * MIB / (NODE_SIZE + 8);
    let mut runtime = runtime(Config { heap: Some(6 * MIB as u64), ..Config::default() });
    let mutator = runtime.mutator();
    let table = mutator.array(NODES, SLOTS);
    let mut random = fastrand::Rng::with_seed(1);
    for index in (0..SLOTS).chain((0..12 * SLOTS).map(|_| random.usize(..SLOTS))) {
        let node = mutator.node(index as u64);
        mutator.set(&table, element(index), Some(&node));
    }
    for index in 0..SLOTS {
        assert_eq!(mutator.value(&mutator.get(&table, element(index)).unwrap()), index as u64);
    }
    let gc = runtime.stats().gc;
    assert!(gc.concurrent_cycles >= 3 && gc.full == 0, "{gc:?}");
}

#[test]
fn freed_memory_goes_back_to_the_operating_system() {
    for full in [false, true] {
        let mut runtime = runtime(Config::default());
        let mutator = runtime.mutator();
        let dead = mutator.array(BYTES, 64 * MIB);
        let above = mutator.node(4);
        mutator.collect().unwrap();
        assert!(runtime.stats().heap.tenured_committed > 64 * MIB as u64);
        let mutator = runtime.mutator();
        drop(dead);
        if full {
            mutator.collect().unwrap();
        } else {
            mutator.mark(0);
            mutator.finish().unwrap();
        }
        assert_eq!(mutator.value(&above), 4);
        let heap = runtime.stats().heap;
        assert!(heap.tenured_committed < 16 * MIB as u64, "{heap:?}");
        assert!(heap.released_bytes > 48 * MIB as u64, "{heap:?}");
    }
}

#[test]
fn a_cycle_can_be_held_in_a_heap_that_is_full() {
    let mut runtime = runtime(limited(128 * KIB));
    let mutator = runtime.mutator();
    let nodes: Vec<_> = std::iter::from_fn(|| mutator.allocate(NODE, 0).ok()).collect();
    mutator.mark(1);
    assert_eq!(mutator.run(|thread| thread.thread.context.marking.load(Relaxed)), 1);
    mutator.finish().unwrap();
    drop(nodes);
    let list = mutator.list(1000);
    mutator.assert_list(&list, 1000);
}

/// The test asks for huge pages at once, which the kernel would make by itself in time.
#[test]
fn released_memory_is_not_filled_in_with_huge_pages() {
    const MADV_COLLAPSE: libc::c_int = 25;
    let mut runtime = runtime(Config::default());
    let mutator = runtime.mutator();
    let mut arrays: Vec<_> = (0..160).map(|_| mutator.array(BYTES, 256 * KIB)).collect();
    mutator.collect().unwrap();
    arrays.sort_by_key(|array| mutator.address(array));
    let kept: Vec<_> = arrays.into_iter().step_by(8).collect();
    mutator.mark(0);
    mutator.finish().unwrap();

    let released = runtime.stats().heap.released_bytes as usize;
    let tenured = runtime.mutator().vm().heap.tenured;
    let before = resident_bytes(tenured);
    for block in (tenured.start.next_multiple_of(2 * MIB)..).step_by(2 * MIB).take(20) {
        // SAFETY: it changes no contents.
        unsafe { libc::madvise(block as _, 2 * MIB, MADV_COLLAPSE) };
    }
    assert!(released > 8 * MIB && kept.len() == 20);
    assert!(resident_bytes(tenured) < before + 3 * MIB);
}
