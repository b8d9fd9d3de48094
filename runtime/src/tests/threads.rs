//! Several threads on one heap, and locks.

use super::*;
use crate::abi::TrapCode;
use crate::heap::Header;

fn on_threads(runtime: &mut Runtime, count: u64, body: impl Fn(&mut Mutator, u64) + Sync) {
    let threads: Vec<_> = (0..count).map(|_| runtime.mutator().other_thread()).collect();
    std::thread::scope(|scope| {
        for (mut thread, index) in threads.into_iter().zip(0..) {
            let body = &body;
            scope.spawn(move || thread.play(|mutator| body(mutator, index)));
        }
    });
}

fn lock(mutator: &mut Mutator, root: &Root) {
    mutator.on(root, |thread, object| thread.lock(object)).unwrap();
}

fn unlock(mutator: &mut Mutator, root: &Root) -> Result<(), Exit> {
    mutator.on(root, |thread, object| thread.unlock(object))
}

fn is_locked(mutator: &Mutator, root: &Root) -> bool {
    mutator.object(root).header().has(Header::LOCKED)
}

#[test]
fn threads_mutate_their_graphs_beside_each_others_collections() {
    let mut runtime = runtime(Config { young: Some(64 * KIB as u64), ..limited(4 * MIB) });
    on_threads(&mut runtime, 4, |mutator, seed| random_graph::exercise(mutator, seed, 10_000));
    let stats = runtime.stats();
    assert_eq!(stats.threads.len(), 5);
    assert!(stats.threads[1..].iter().all(|thread| thread.inside_bytes > 0));
}

#[test]
fn a_lock_excludes_others_while_its_object_moves() {
    let mut runtime = runtime(Config { gc_stress: Some(5), ..verified() });
    let counter = runtime.mutator().node(0);
    on_threads(&mut runtime, 4, |mutator, _| {
        for _ in 0..500 {
            lock(mutator, &counter);
            let seen = mutator.value(&counter);
            mutator.node(0);
            std::thread::yield_now();
            mutator.set_value(&counter, seen + 1);
            unlock(mutator, &counter).unwrap();
        }
    });
    assert_eq!(runtime.mutator().value(&counter), 2000);
}

#[test]
fn many_locks_are_reentrant_and_released_in_any_order() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let nodes: Vec<_> = (0..100).map(|value| mutator.node(value)).collect();
    nodes.iter().chain(&nodes).for_each(|node| lock(mutator, node));
    mutator.collect().unwrap();
    for still_locked in [true, false] {
        for node in &nodes {
            unlock(mutator, node).unwrap();
            assert_eq!(is_locked(mutator, node), still_locked);
        }
    }
    let extra = unlock(mutator, &nodes[0]);
    assert!(matches!(extra, Err(Exit::Trap { code: TrapCode::UnlockWithoutLock, .. })));
}

#[test]
fn a_failed_call_releases_only_its_own_acquisitions() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let (outer, inner) = (mutator.node(0), mutator.node(1));
    lock(mutator, &outer);
    let first = mutator.run(|thread| thread.local().locks.next_serial());
    lock(mutator, &outer);
    lock(mutator, &inner);
    mutator.run(|thread| thread.release_locks(first));
    assert!(is_locked(mutator, &outer) && !is_locked(mutator, &inner));
    unlock(mutator, &outer).unwrap();
    assert!(!is_locked(mutator, &outer));
}

#[test]
fn an_ended_thread_leaves_its_remembered_objects_but_not_its_locks() {
    let mut runtime = runtime(verified());
    let old = runtime.mutator().node(1);
    runtime.mutator().collect().unwrap();
    on_threads(&mut runtime, 1, |mutator, _| {
        let young = mutator.node(2);
        mutator.set(&old, LEFT, Some(&young));
        lock(mutator, &old);
    });
    let mutator = runtime.mutator();
    mutator.minor();
    assert_eq!(mutator.value(&mutator.get(&old, LEFT).unwrap()), 2);
    assert!(!is_locked(mutator, &old));
}

#[test]
fn a_halt_wakes_a_thread_that_waits_for_a_lock() {
    let mut runtime = runtime(verified());
    let node = runtime.mutator().node(0);
    lock(runtime.mutator(), &node);
    let mut other = runtime.mutator().other_thread();
    std::thread::scope(|scope| {
        let wait = |mutator: &mut Mutator| mutator.on(&node, |thread, node| thread.lock(node));
        let waiter = scope.spawn(move || other.play(wait));
        let mutator = runtime.mutator();
        while !mutator.object(&node).header().has(Header::CONTENDED) {
            std::thread::yield_now();
        }
        mutator.vm().halt();
        assert!(matches!(waiter.join().unwrap(), Err(Exit::Halted)));
    });
}
