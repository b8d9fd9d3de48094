//! Objects that are too large for eden.

use super::*;
use crate::Stats;
use crate::memory::Span;
use crate::nmt::kernel::resident_bytes;

#[test]
fn arrays_that_die_young_are_freed_by_minor_collections_whatever_their_size() {
    for bytes in [3 * MIB, 5 * MIB, 40 * MIB] {
        let mut runtime = runtime(Config::default());
        let mutator = runtime.mutator();
        // As in a loop, each is still held while the next is made.
        drop((0..12).fold(None, |_, _| Some(mutator.array(NODES, bytes / 8))));
        let Stats { gc, heap, .. } = runtime.stats();
        assert!(gc.minor > 0 && gc.full + gc.concurrent_cycles + gc.promoted_bytes == 0, "{gc:?}");
        assert!(heap.large_committed as usize <= 5 * bytes, "{heap:?}");
    }
}

#[test]
fn a_dead_array_keeps_nothing_alive_and_its_memory_comes_back_zeroed() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (array, node) = (mutator.array(NODES, MIB), mutator.node(1));
    mutator.set(&array, element(MIB / 2), Some(&node));
    let address = mutator.address(&array);
    drop((array, node));
    mutator.minor();
    assert_eq!(runtime.stats().heap.survivor_used, 0);
    let mutator = runtime.mutator();
    let array = mutator.array(NODES, MIB);
    assert_eq!(mutator.address(&array), address);
    assert!((0..MIB).step_by(512).all(|index| mutator.get(&array, element(index)).is_none()));
}

#[test]
fn a_survivor_stays_in_place_and_is_then_promoted_whole() {
    for (length, marks) in [(MIB / 2 + 1, false), (MIB + 7, true), (3 * MIB, false)] {
        let mut runtime = runtime(verified());
        let mutator = runtime.mutator();
        let holder = mutator.node(0);
        mutator.collect().unwrap();
        if marks {
            mutator.mark(0);
        }
        let array = mutator.array(NODES, length);
        mutator.set(&holder, LEFT, Some(&array));
        let indexes = || (0..length).step_by(1001).chain([length - 1]);
        for index in indexes() {
            let node = mutator.node(index as u64);
            mutator.set(&array, element(index), Some(&node));
        }
        let address = mutator.address(&array);
        drop(array);
        for is_tenured in [false, true, true] {
            mutator.minor();
            let array = mutator.get(&holder, LEFT).unwrap();
            assert_eq!(mutator.is_tenured(&array), is_tenured);
            assert_eq!(mutator.address(&array) == address, !is_tenured);
            let value = |index| mutator.value(&mutator.get(&array, element(index)).unwrap());
            assert!(indexes().all(|index| value(index) == index as u64));
        }
        mutator.finish().unwrap();
        assert!(resident_bytes(Span::sized(address, length * 8)) <= 128 * KIB);
    }
}

#[test]
fn the_large_space_gives_its_memory_back_when_it_is_idle() {
    let mut runtime = runtime(Config::default());
    drop(runtime.mutator().array(BYTES, 5 * MIB));
    runtime.mutator().minor();
    assert!(runtime.stats().heap.large_committed > 5 * MIB as u64);
    (0..100 * MIB / (4 * KIB)).for_each(|_| drop(runtime.mutator().array(BYTES, 4 * KIB)));
    assert_eq!(runtime.stats().heap.large_committed, 0);
}

#[test]
fn the_large_space_holds_few_objects_however_small_eden_is() {
    let mut runtime = runtime(Config { young: Some(4 * KIB as u64), ..verified() });
    let arrays: Vec<_> = (0..1000).map(|_| runtime.mutator().array(BYTES, 2 * KIB)).collect();
    assert!((1..600 * KIB as u64).contains(&runtime.stats().heap.large_used));
    drop(arrays);
}

#[test]
fn threads_that_race_for_an_array_take_room_for_it_once() {
    for _ in 0..20 {
        let stressed = Config { gc_stress: Some(u64::MAX), gc_threads: Some(8), ..verified() };
        let mut runtime = runtime(stressed);
        let mutator = runtime.mutator();
        let (array, holders) = (mutator.array(BYTES, 3 * MIB), mutator.array(NODES, 64));
        for index in 0..64 {
            let holder = mutator.node(0);
            mutator.set(&holder, LEFT, Some(&array));
            mutator.set(&holders, element(index), Some(&holder));
        }
        drop(array);
        mutator.minor_with(0, false).unwrap();
        assert!((3 * MIB..4 * MIB).contains(&(runtime.stats().heap.tenured_committed as usize)));
    }
}
