//! Frame slots, stack objects and the checks of claims, on frames that are laid out by the test.

use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::abi::header::DEAD_STACK_OBJECT;
use crate::abi::{CallSite, LiveSlots};
use crate::entries::claims::{check_stack_slot, check_store};
use crate::heap::{Header, Slot};

const RETURN_ADDRESS: usize = 0x1000;
const FRAME_SIZE: usize = 128;

pub fn call_site() -> CallSite {
    CallSite {
        return_address: RETURN_ADDRESS,
        slot_offsets: [-8, -16].into(),
        slots: LiveSlots { live: (0..2).collect(), keep_remembered: (1..2).collect() },
        handler: None,
        catches_traps: false,
        frame_size: FRAME_SIZE as u32,
    }
}

#[derive(Clone, Copy)]
struct Frame {
    plain: Slot,
    kept: Slot,
    nodes: [Object; 2],
}

/// Makes the thread look as if an adapter had called an outer function, that an inner one, and
/// that the runtime. Gives the outer frame and the inner.
fn push_frames(mutator: &Mutator) -> [Frame; 2] {
    mutator.run(|running| {
        let top = running.thread.stack_in_use().end;
        let [adapter, outer, inner, stub] = [1, 2, 3, 4].map(|depth| top - depth * FRAME_SIZE);
        let records = [
            (outer, [adapter, 0]),
            (inner, [outer, RETURN_ADDRESS]),
            (stub, [inner, RETURN_ADDRESS]),
        ];
        running.thread.context.exit_frame.store(stub, Relaxed);
        // SAFETY: all this is on the thread's stack, which is zeroed and otherwise unused.
        unsafe {
            records.into_iter().for_each(|(at, record)| (at as *mut [usize; 2]).write(record));
            [outer, inner].map(|pointer| Frame {
                plain: Slot::at(pointer - 8),
                kept: Slot::at(pointer - 16),
                nodes: [64, 96].map(|below| Object::create(pointer - below, NODE, None)),
            })
        }
    })
}

fn field(node: Object, offset: usize) -> Slot {
    // SAFETY: the tests pass the offsets of a node's references.
    unsafe { node.slot(offset) }
}

fn fault_of(result: Result<(), Exit>) -> String {
    let Err(Exit::Fault { message, .. }) = result else { panic!("{result:?}") };
    message
}

#[test]
fn stack_objects_are_traced_through_cycles_and_only_from_live_references() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let [outer, inner] = push_frames(mutator);
    let (reached, unreached) = (mutator.node(1), mutator.node(2));
    inner.plain.store(Some(inner.nodes[0]));
    inner.kept.store(Some(inner.nodes[0]));
    field(inner.nodes[0], LEFT).store(Some(inner.nodes[0]));
    field(inner.nodes[0], RIGHT).store(Some(outer.nodes[0]));
    field(outer.nodes[0], LEFT).store(Some(mutator.object(&reached)));
    field(outer.nodes[1], LEFT).store(Some(mutator.object(&unreached)));
    drop((reached, unreached));
    mutator.minor();
    mutator.collect().unwrap();
    let moved = mutator.vm().roots.add(field(outer.nodes[0], LEFT).load().unwrap());
    assert_eq!(mutator.value(&moved), 1);
    assert_eq!(runtime.stats().heap.tenured_used, NODE_SIZE as u64);
}

#[test]
fn an_immediate_in_a_frame_is_neither_followed_nor_changed() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let [outer, inner] = push_frames(mutator);
    inner.plain.store(Some(inner.nodes[0]));
    let slots = [outer.plain, outer.kept, field(inner.nodes[0], LEFT)];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..8 {
        let bits = immediate_like(outer.nodes[0].address(), &mut random);
        // SAFETY: it is an immediate.
        slots.iter().for_each(|slot| unsafe { slot.store_bits(bits) });
        mutator.run(|thread| check_stack_slot(thread, inner.nodes[1].address())).unwrap();
        mutator.mark(1);
        mutator.finish().unwrap();
        mutator.collect().unwrap();
        assert_eq!(slots.map(Slot::load_bits), [bits; 3]);
    }
}

#[test]
fn every_kind_of_pause_leaves_a_flagged_object_remembered() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let [outer, _] = push_frames(mutator);
    let (flagged, plain) = (mutator.node(1), mutator.node(2));
    outer.kept.store(Some(mutator.object(&flagged)));
    outer.plain.store(Some(mutator.object(&plain)));
    let pauses: [fn(&mut Mutator); 4] = [
        |mutator| mutator.collect().unwrap(),
        Mutator::minor,
        |mutator| mutator.mark(5),
        |mutator| mutator.finish().unwrap(),
    ];
    for pause in pauses {
        pause(mutator);
        assert!(mutator.object(&flagged).is_remembered());
        assert!(!mutator.object(&plain).is_remembered());
        let young = mutator.node(3);
        mutator.set_without_barrier(&flagged, LEFT, &young);
    }
    mutator.minor();
    assert_eq!(mutator.value(&mutator.get(&flagged, LEFT).unwrap()), 3);
}

#[test]
fn the_verifier_finds_a_stack_object_that_has_died_or_escaped() {
    let fault_after = |plant: fn(Frame, Object)| {
        let mut runtime = runtime(verified());
        let mutator = runtime.mutator();
        let node = mutator.node(1);
        plant(push_frames(mutator)[0], mutator.object(&node));
        fault_of(mutator.try_minor())
    };
    let escaped = fault_after(|frame, node| field(node, LEFT).store(Some(frame.nodes[0])));
    assert!(escaped.ends_with("young object of class Node refers to a stack object"), "{escaped}");
    let died = fault_after(|frame, _| {
        frame.plain.store(Some(frame.nodes[0]));
        frame.nodes[0].set_header(Header(DEAD_STACK_OBJECT));
    });
    assert!(died.ends_with("frame slot of thread 0 refers to a stack object that has died"));
}

#[test]
fn a_checked_store_must_keep_the_barrier_rule_and_the_order_of_lifetimes() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let [outer, inner] = push_frames(mutator);
    let old = mutator.node(1);
    mutator.collect().unwrap();
    let young = mutator.node(2);
    let check = |mutator: &Mutator, target: Object, value: Object| {
        mutator.run(|thread| check_store(thread, target, field(target, LEFT), Some(value)))
    };
    let (tenured, fresh) = (mutator.object(&old), mutator.object(&young));
    let dead = outer.nodes[1];
    dead.set_header(Header(DEAD_STACK_OBJECT));

    let [a, b] = inner.nodes;
    for (target, value) in [(fresh, tenured), (tenured, tenured), (a, b), (b, a), (a, fresh)] {
        check(mutator, target, value).unwrap();
    }
    check(mutator, a, outer.nodes[0]).unwrap();
    for (target, value, flaw) in [
        (tenured, fresh, "needed a barrier, but the object is not remembered"),
        (fresh, a, "put a stack object in the heap"),
        (outer.nodes[0], a, "stored a stack object of a younger frame"),
        (a, dead, "stored a stack object that has died"),
        (dead, fresh, "target is a stack object that has died"),
    ] {
        let fault = fault_of(check(mutator, target, value));
        assert!(fault.ends_with(flaw), "{fault}");
    }
    mutator.mark(0);
    assert!(fault_of(check(mutator, tenured, tenured)).contains("needed a barrier"));
}

#[test]
fn a_frame_slot_may_be_reused_only_when_nothing_leads_to_it() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let [_, Frame { plain, nodes: [first, second], .. }] = push_frames(mutator);
    let reuse = || mutator.run(|thread| check_stack_slot(thread, second.address()));
    plain.store(Some(first));
    field(first, LEFT).store(Some(first));
    reuse().unwrap();
    field(first, RIGHT).store(Some(second));
    assert_eq!(fault_of(reuse()), "a frame slot was reused while its stack object was alive");
}
