//! Eden's size and place, and the promotion age.

use std::collections::VecDeque;

use super::*;
use crate::nmt::kernel::resident_bytes;

#[test]
fn eden_grows_while_much_survives_and_shrinks_afterwards() {
    let mut runtime = runtime(Config { young: Some(3 * MIB as u64), ..Config::default() });
    let start = runtime.stats().heap;
    runtime.mutator().garbage(2 * MIB);
    let idle = runtime.stats().heap;
    assert_eq!(idle.eden_size, start.eden_size);
    assert!(idle.promotion_age > start.promotion_age);

    let list = runtime.mutator().list(6 * MIB / NODE_SIZE);
    let busy = runtime.stats().heap;
    assert_eq!((busy.eden_size, busy.promotion_age), (busy.eden_limit, 1));

    drop(list);
    (0..100 * MIB / (4 * KIB)).for_each(|_| drop(runtime.mutator().array(BYTES, 4 * KIB)));
    assert_eq!(runtime.stats().heap.eden_size, start.eden_size);
}

#[test]
fn a_shrunken_eden_gives_its_memory_back_later_or_on_a_full_collection() {
    let garbage = |runtime: &mut Runtime, bytes: usize| {
        (0..bytes / (4 * KIB)).for_each(|_| drop(runtime.mutator().array(BYTES, 4 * KIB)));
    };
    for full in [false, true] {
        let mut runtime = runtime(Config { young: Some(3 * MIB as u64), ..Config::default() });
        let eden = runtime.mutator().vm().heap.eden.space;
        drop(runtime.mutator().list(6 * MIB / NODE_SIZE));
        garbage(&mut runtime, 60 * MIB);
        assert_eq!(runtime.stats().heap.eden_size, 512 * KIB as u64);
        assert!(resident_bytes(eden) > MIB);
        if full {
            runtime.mutator().collect().unwrap()
        } else {
            garbage(&mut runtime, 200 * MIB)
        }
        assert!(resident_bytes(eden) <= 512 * KIB);
    }
}

#[test]
fn ageing_stops_while_everything_survives_it_and_then_resumes() {
    let mut runtime = runtime(Config { young: Some(3 * MIB as u64), ..Config::default() });
    let list = runtime.mutator().list(12 * MIB / NODE_SIZE);
    let heap = runtime.stats().heap;
    assert_eq!(heap.eden_size, heap.eden_limit);
    assert!((1..=heap.eden_size / 64).contains(&heap.survivor_used), "{heap:?}");

    drop(list);
    let short_list = |runtime: &mut Runtime| runtime.mutator().list(200 * KIB / NODE_SIZE);
    (0..120).for_each(|_| drop(short_list(&mut runtime)));
    let (_kept, before) = (short_list(&mut runtime), runtime.stats().gc.promoted_bytes);
    runtime.mutator().minor();
    assert!(runtime.stats().gc.promoted_bytes - before < 100 * KIB as u64);
    assert!(runtime.stats().heap.survivor_used > 100 * KIB as u64);
}

#[test]
fn eden_grows_to_its_limit_only_if_what_is_promoted_dies() {
    let eden_after = |keep: usize| {
        let mut runtime = runtime(Config::default());
        let mut kept = VecDeque::new();
        for _ in 0..12 {
            kept.extend((0..4096).map(|_| runtime.mutator().array(BYTES, 4 * KIB)));
            kept.drain(..kept.len().saturating_sub(keep));
            runtime.mutator().finish().unwrap();
        }
        runtime.stats().heap.eden_size as usize
    };
    assert!(eden_after(usize::MAX) <= 16 * MIB);
    assert!(eden_after(4096) >= 32 * MIB);
}

#[test]
fn a_short_pause_goal_keeps_eden_small() {
    let eden_with = |goal| {
        let mut runtime = runtime(Config { pause_goal: Some(goal), ..Config::default() });
        drop(runtime.mutator().list(8 * MIB / NODE_SIZE));
        runtime.stats().heap.eden_size as usize
    };
    assert_eq!(eden_with(Duration::from_micros(1)), 512 * KIB);
    assert!(eden_with(Duration::from_secs(1000)) >= 4 * MIB);
}

#[test]
fn what_only_builds_is_mostly_not_copied_and_garbage_is_young_again() {
    const BYTES_BUILT: usize = 24 * MIB;
    let mut runtime = runtime(Config { young: Some(3 * MIB as u64 / 2), ..Config::default() });
    let list = runtime.mutator().list(BYTES_BUILT / NODE_SIZE);
    let gc = runtime.stats().gc;
    assert!(gc.pretenured_bytes as usize > BYTES_BUILT / 3 * 2, "{gc:?}");

    runtime.mutator().garbage(18 * MIB);
    let before = runtime.stats().gc.pretenured_bytes;
    runtime.mutator().garbage(4 * MIB);
    assert_eq!(runtime.stats().gc.pretenured_bytes, before);
    runtime.mutator().assert_list(&list, BYTES_BUILT / NODE_SIZE);
}

#[test]
fn an_object_of_a_tenured_eden_needs_no_barrier_until_the_next_pause() {
    for length in [3, 1000] {
        let mut runtime = runtime(verified());
        let mutator = runtime.mutator();
        let young = mutator.node(3);
        mutator.minor_with(2, true).unwrap();
        let array = mutator.array(NODES, length);
        assert!(mutator.is_tenured(&array) && !mutator.is_tenured(&young));
        mutator.set_without_barrier(&array, element(length - 2), &young);
        drop(young);
        mutator.minor_with(2, true).unwrap();
        let young = mutator.get(&array, element(length - 2)).unwrap();
        assert!(mutator.value(&young) == 3 && !mutator.is_tenured(&young));

        mutator.minor_with(0, false).unwrap();
        let later = mutator.node(4);
        mutator.set_without_barrier(&array, element(0), &later);
        assert!(matches!(mutator.try_minor(), Err(Exit::Fault { .. })));
    }
}

#[test]
fn a_tenured_eden_hides_nothing_from_the_marker() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let holder = mutator.list(2);
    mutator.collect().unwrap();
    mutator.mark(0);
    mutator.minor_with(0, true).unwrap();
    let (born, white) = (mutator.node(9), mutator.get(&holder, LEFT).unwrap());
    assert!(mutator.is_tenured(&born));
    mutator.set_without_barrier(&born, LEFT, &white);
    mutator.set(&holder, LEFT, None);
    drop(white);
    mutator.finish().unwrap();
    assert_eq!(mutator.value(&mutator.get(&born, LEFT).unwrap()), 0);
    assert_eq!(runtime.stats().gc.concurrent_cycles, 1);
}

/// Each node of a queue refers to the next, so one dead tenured node holds all that come after it.
#[test]
fn dead_tenured_objects_soon_stop_keeping_young_ones_alive() {
    let mut runtime = runtime(Config { young: Some(3 * MIB as u64), ..Config::default() });
    let mut tail = runtime.mutator().node(0);
    runtime.mutator().collect().unwrap();
    let mut promoted_by = |bytes: usize| {
        let before = runtime.stats().gc.promoted_bytes;
        for _ in 0..bytes / (4 * KIB) {
            let (next, load) = (runtime.mutator().node(0), runtime.mutator().array(BYTES, 4 * KIB));
            runtime.mutator().set(&next, RIGHT, Some(&load));
            runtime.mutator().set(&tail, LEFT, Some(&next));
            tail = next;
        }
        runtime.mutator().finish().unwrap();
        (runtime.stats().gc.promoted_bytes - before) as usize
    };
    assert!(promoted_by(4 * MIB) > MIB);
    (0..30).for_each(|_| _ = promoted_by(4 * MIB));
    assert!(promoted_by(40 * MIB) < MIB);
}
