//! Minor and full collections, and the heap's limit.

use super::*;
use crate::abi::TrapCode;

fn trap_of<T: std::fmt::Debug>(result: Result<T, Exit>) -> TrapCode {
    match result {
        Err(Exit::Trap { code, .. }) => code,
        other => panic!("expected a trap, got {other:?}"),
    }
}

#[test]
fn a_survivor_ages_and_is_then_promoted() {
    let mut runtime = runtime(verified());
    let age = runtime.stats().heap.promotion_age;
    let mutator = runtime.mutator();
    let node = mutator.node(7);
    for _ in 0..age {
        mutator.minor();
        assert!(!mutator.is_tenured(&node));
    }
    mutator.minor();
    assert!(mutator.is_tenured(&node));
    assert_eq!(mutator.value(&node), 7);
    assert_eq!(runtime.stats().gc.promoted_bytes, NODE_SIZE as u64);
}

#[test]
fn every_size_of_object_is_copied_whole() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let pattern: Vec<u8> = (1..=255).cycle().take(300).collect();
    let arrays: Vec<_> = (0..pattern.len()).map(|length| mutator.array(BYTES, length)).collect();
    for (length, array) in arrays.iter().enumerate() {
        // SAFETY: the array is that long.
        unsafe { mutator.write_bytes(array, element(0), &pattern[..length]) };
    }
    mutator.minor();
    mutator.collect().unwrap();
    for (length, array) in arrays.iter().enumerate() {
        let mut found = vec![0; mutator.length(array) as usize];
        // SAFETY: as above.
        unsafe { mutator.read_bytes(array, element(0), &mut found) };
        assert_eq!(found, pattern[..length]);
    }
}

#[test]
fn a_tenured_object_stays_remembered_only_while_it_refers_to_the_young() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let old = mutator.array(WIDE, 0);
    mutator.collect().unwrap();
    let young = mutator.node(5);
    mutator.set(&old, FAR, Some(&young));
    while !mutator.is_tenured(&young) {
        assert!(mutator.object(&old).is_remembered());
        mutator.minor();
    }
    assert!(!mutator.object(&old).is_remembered());
    assert!(mutator.same(&mutator.get(&old, FAR).unwrap(), &young));
}

#[test]
fn only_the_dirty_cards_of_a_long_array_are_scanned() {
    let mut runtime = runtime(Config::default());
    let mutator = runtime.mutator();
    let array = mutator.array(NODES, 10_000);
    mutator.collect().unwrap();
    let (seen, unseen) = (mutator.node(1), mutator.node(2));
    let before = mutator.object(&unseen);
    for index in [0, 5000, 9999] {
        mutator.set(&array, element(index), Some(&seen));
    }
    mutator.set_without_barrier(&array, element(2500), &unseen);
    mutator.minor();
    for index in [0, 5000, 9999] {
        assert!(mutator.same(&mutator.get(&array, element(index)).unwrap(), &seen));
    }
    // SAFETY: the array is that long. The stale reference is only compared.
    assert_eq!(unsafe { mutator.object(&array).slot(element(2500)) }.load(), Some(before));
}

#[test]
fn an_array_that_is_born_tenured_needs_no_barrier_until_the_next_pause() {
    let mut runtime = runtime(limited(MIB));
    let mutator = runtime.mutator();
    let young = mutator.node(3);
    let array = mutator.array(NODES, 20_000);
    assert!(mutator.is_tenured(&array) && !mutator.is_tenured(&young));
    mutator.set_without_barrier(&array, element(12_345), &young);
    drop(young);
    mutator.minor();
    assert_eq!(mutator.value(&mutator.get(&array, element(12_345)).unwrap()), 3);
}

#[test]
fn a_full_collection_leaves_exactly_the_living_and_all_tenured() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let dead = mutator.list(1000);
    mutator.collect().unwrap();
    let old = mutator.list(500);
    mutator.collect().unwrap();
    let young = mutator.list(100);
    drop(dead);
    mutator.collect().unwrap();
    assert!(mutator.is_tenured(&young));
    mutator.assert_list(&old, 500);
    mutator.assert_list(&young, 100);
    assert_eq!(runtime.stats().heap.tenured_used, 600 * NODE_SIZE as u64);
}

#[test]
fn live_data_may_fill_most_of_the_heap() {
    const LENGTH: usize = MIB / 10 * 9 / NODE_SIZE;
    let mut runtime = runtime(limited(MIB));
    let mutator = runtime.mutator();
    let list = mutator.list(LENGTH);
    mutator.garbage(MIB / 2);
    mutator.collect().unwrap();
    mutator.assert_list(&list, LENGTH);
}

#[test]
fn a_full_heap_traps_within_its_limit_and_recovers() {
    let mut runtime = runtime(limited(MIB));
    let mut kept = Vec::new();
    for _ in 0..20 {
        let mutator = runtime.mutator();
        let filled: Result<(), _> = (0..).try_for_each(|_| {
            kept.push(mutator.allocate(WIDE, 0)?);
            Ok(())
        });
        assert_eq!(trap_of(filled), TrapCode::OutOfMemory);
        let heap = runtime.stats().heap;
        assert!(heap.tenured_committed + heap.eden_size <= heap.limit + 4096, "{heap:?}");
    }
    assert!(kept.len() * 800 > MIB / 10 * 9);
    kept.clear();
    runtime.mutator().garbage(2 * MIB);
}

#[test]
fn one_array_may_take_most_of_the_heap_again_and_again() {
    let mut runtime = runtime(limited(4 * MIB));
    let mutator = runtime.mutator();
    for _ in 0..5 {
        let array = mutator.array(BYTES, 3 * MIB + MIB / 2);
        let mut ends = [1; 8];
        // SAFETY: the array is longer than that.
        unsafe {
            mutator.read_bytes(&array, 3 * MIB, &mut ends);
            mutator.write_bytes(&array, 3 * MIB, &[9; 8]);
        }
        assert_eq!(ends, [0; 8]);
        assert_eq!(trap_of(mutator.allocate(BYTES, MIB as i64)), TrapCode::OutOfMemory);
    }
}

#[test]
fn lengths_at_the_edges() {
    let mut runtime = runtime(limited(MIB));
    let mutator = runtime.mutator();
    for length in [-1, i64::MIN] {
        assert_eq!(trap_of(mutator.allocate(NODES, length)), TrapCode::NegativeArrayLength);
    }
    for length in [MIB as i64, 1 << 61, i64::MAX] {
        assert_eq!(trap_of(mutator.allocate(NODES, length)), TrapCode::OutOfMemory);
    }
    let empty = mutator.array(NODES, 0);
    mutator.minor();
    assert_eq!(mutator.length(&empty), 0);
}

#[test]
fn a_hash_survives_moves() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (dead, a, b) = (mutator.node(0), mutator.node(0), mutator.node(0));
    let hash = |mutator: &mut Mutator, root| {
        mutator.on(root, |thread, object| object.hash(&mut thread.local().hashes))
    };
    let before = hash(mutator, &a);
    mutator.minor();
    mutator.collect().unwrap();
    drop(dead);
    mutator.collect().unwrap();
    assert_eq!(hash(mutator, &a), before);
    assert_ne!(hash(mutator, &b), before);
}

#[test]
fn several_threads_collect_what_one_would() {
    const HEIGHT: u32 = 15;
    for (threads, marks) in [(2, false), (4, true), (7, true)] {
        let mut runtime = runtime(Config { gc_threads: Some(threads), ..verified() });
        let mutator = runtime.mutator();
        let (dead, table) = (mutator.tree(HEIGHT, 0), mutator.array(NODES, 100_000));
        mutator.collect().unwrap();
        if marks {
            mutator.mark(0);
        }
        // The threads race for what many elements share.
        let trees: Vec<_> = (0..64).map(|first| mutator.tree(9, first)).collect();
        (0..100_000).for_each(|at| mutator.set(&table, element(at), Some(&trees[at % 64])));
        let large = mutator.tree(HEIGHT, 0);
        drop((dead, trees));
        (0..3).for_each(|_| mutator.minor());
        mutator.finish().unwrap();
        mutator.collect().unwrap();

        mutator.assert_tree(&large, HEIGHT);
        let tree = |at| mutator.get(&table, element(at)).unwrap();
        (0..64).for_each(|at| mutator.assert_tree(&tree(at), 9));
        assert!((0..100_000).all(|at| mutator.same(&tree(at), &tree(at % 64))));
        let nodes = (2 << HEIGHT) - 1 + 64 * 1023;
        assert_eq!(
            runtime.stats().heap.tenured_used as usize,
            nodes * NODE_SIZE + element(100_000)
        );
    }
}
