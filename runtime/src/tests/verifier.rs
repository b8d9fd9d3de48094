//! Faults planted for the heap verifier to find.

use super::*;
use crate::abi::any;
use crate::abi::weak::{KEY, VALUE};
use crate::heap::Header;

/// Gives the fault that the next collection reports, with a tenured node and a young one at hand.
fn fault_after(plant: impl FnOnce(&mut Mutator, &Root, &Root)) -> String {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let old = mutator.node(1);
    mutator.collect().unwrap();
    let young = mutator.node(2);
    plant(mutator, &old, &young);
    let result = mutator.try_minor();
    let Err(Exit::Fault { message, .. }) = result else { panic!("{result:?}") };
    assert!(matches!(mutator.allocate(NODE, 0), Err(Exit::Fault { .. })), "it must refuse now");
    message.strip_prefix("heap verification failed before a collection: ").unwrap().into()
}

fn plant_address(mutator: &Mutator, node: &Root, address: usize) {
    // SAFETY: a node has that slot, and only the verifier will follow what is in it.
    unsafe { mutator.object(node).slot(LEFT).store(Some(Object::at(address))) }
}

#[test]
fn a_missing_barrier() {
    assert_eq!(
        fault_after(|mutator, old, young| mutator.set_without_barrier(old, RIGHT, young)),
        "offset 16 of the tenured object of class Node refers to a young object, but is not \
         remembered"
    );
}

#[test]
fn a_missing_card() {
    let fault = fault_after(|mutator, old, _| {
        let array = mutator.array(NODES, 1000);
        mutator.set(old, LEFT, Some(&array));
        mutator.collect().unwrap();
        let young = mutator.node(3);
        mutator.set(&array, element(100), Some(&young));
        mutator.set_without_barrier(&array, element(500), &young);
    });
    assert!(fault.ends_with("class Node[] refers to a young object, but its card is clean"));
}

#[test]
fn a_reference_that_a_collection_did_not_update() {
    let fault = fault_after(|mutator, _, young| {
        let stale = mutator.object(young);
        mutator.minor();
        assert_eq!(stale.header(), Header(0x0005_dbdb_dbdb_dbdb), "it must be poisoned");
        plant_address(mutator, young, stale.address());
    });
    assert!(fault.ends_with("refers to freed memory, or to none of the runtime's"), "{fault}");
}

#[test]
fn a_reference_to_a_swept_object() {
    let fault = fault_after(|mutator, _, young| {
        let (dead, above) = (mutator.node(3), mutator.node(4));
        mutator.collect().unwrap();
        let stale = mutator.object(&dead).address();
        drop(dead);
        mutator.mark(10);
        mutator.finish().unwrap();
        plant_address(mutator, young, stale);
        drop(above);
    });
    assert!(fault.ends_with("refers to memory with no valid header"), "{fault}");
}

#[test]
fn a_reference_into_an_object() {
    for (offset, flaw) in [(4, "holds a misaligned address"), (8, "overlaps another")] {
        let fault = fault_after(|mutator, old, young| {
            plant_address(mutator, young, mutator.object(old).address() + offset);
        });
        assert!(fault.ends_with(flaw), "{fault}");
    }
}

#[test]
fn a_word_that_is_no_immediate() {
    for bits in [any::FALSE + 2, (2 << 48) - 1, 4 << 48, any::LOWEST_FLOAT - 1] {
        let fault = fault_after(|mutator, old, _| mutator.set_bits(old, LEFT, bits));
        assert!(fault.ends_with("class Node holds an invalid immediate"), "{fault}");
    }
}

#[test]
fn a_damaged_header_or_length() {
    let fault = fault_after(|mutator, _, young| mutator.object(young).set_header(Header(99 << 8)));
    assert_eq!(fault, "a handle refers to memory with no valid header");
    let fault = fault_after(|mutator, _, young| {
        let array = mutator.array(BYTES, 8);
        mutator.set(young, LEFT, Some(&array));
        mutator.object(&array).second_word().store(1 << 60, std::sync::atomic::Ordering::Relaxed);
    });
    assert!(fault.ends_with("runs past the end of its space"), "{fault}");
}

#[test]
fn a_remembered_object_that_is_not_listed() {
    let fault =
        fault_after(|mutator, old, _| mutator.object(old).set_flag(Header::REMEMBERED, true));
    assert!(fault.ends_with("whose header and the remembered set disagree"), "{fault}");
}

#[test]
fn an_object_that_is_listed_twice() {
    let fault = fault_after(|mutator, old, young| {
        mutator.set(old, LEFT, Some(young));
        mutator.object(old).set_flag(Header::REMEMBERED, false);
        mutator.set(old, RIGHT, Some(young));
    });
    assert_eq!(fault, "the remembered set lists an object twice");
}

#[test]
fn an_object_that_a_tenured_eden_has_no_record_of() {
    let fault = fault_after(|mutator, old, _| {
        mutator.minor_with(0, true).unwrap();
        let last = mutator.node(3);
        let beyond = mutator.address(&last) + KIB;
        // SAFETY: the TLAB has that memory, and nothing more is allocated.
        let stray = unsafe { Object::create(beyond, NODE, None) };
        plant_address(mutator, old, stray.address());
    });
    assert!(fault.ends_with("of a tenured eden that will not be scanned"), "{fault}");
}

#[test]
fn a_damaged_weak_reference() {
    type Plant = fn(&mut Mutator, &Root, &Root);
    let plants: [(Plant, &str); 6] = [
        (|it, weak, young| it.set_without_barrier(weak, KEY as usize, young), "is on the old list"),
        (
            |it, weak, young| it.set_without_barrier(weak, VALUE as usize, young),
            "is on the old list",
        ),
        (|it, weak, _| it.set_bits(weak, KEY as usize, any::ZERO), "holds an immediate for a key"),
        (|it, weak, _| it.set_bits(weak, KEY as usize, 0), "has outlived its key"),
        (|it, weak, _| it.set_bits(weak, VALUE as usize, 4 << 48), "holds an invalid immediate"),
        (|it, weak, _| it.set_bits(weak, VALUE as usize, 4096), "or to none of the runtime's"),
    ];
    for (plant, flaw) in plants {
        let fault = fault_after(|mutator, old, young| {
            let weak = mutator.weak(old, Some(old), None);
            mutator.set(young, LEFT, Some(&weak));
            mutator.collect().unwrap();
            let newer = mutator.node(3);
            plant(mutator, &weak, &newer);
        });
        assert!(fault.contains("of class Weak ") && fault.ends_with(flaw), "{fault}");
    }
}

#[test]
fn a_weak_reference_on_no_list() {
    let fault = fault_after(|mutator, old, young| {
        let weak = mutator.allocate(mutator.vm().image.class(BuiltIn::Weak), 0).unwrap();
        mutator.set(young, LEFT, Some(&weak));
        mutator.set_without_barrier(&weak, KEY as usize, old);
    });
    assert!(fault.ends_with("holds a key, but is on no list"), "{fault}");
}
