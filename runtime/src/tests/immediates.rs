//! Immediates in the entries that generated code hands whole words to.

use super::*;
use crate::abi::{Entry, ThreadContext};

type Copy = unsafe extern "C" fn(*const ThreadContext, usize, usize, usize, usize, usize);
type Barrier = unsafe extern "C" fn(*const ThreadContext, usize, usize, usize);

#[test]
fn a_copy_keeps_them() {
    const OTHER_NODES: ClassId = ClassId(THREAD.0 + BuiltIn::ALL.len() as u32);
    let mut image = image();
    let other = [image.classes[NODES.0 as usize].clone()];
    image.classes = image.classes.iter().cloned().chain(other).collect();
    // SAFETY: the image has no code.
    let mut runtime = unsafe { Runtime::new(Arc::new(image), verified(), NoHost, None) }.unwrap();
    let mutator = runtime.mutator();
    let mut random = fastrand::Rng::with_seed(1);
    for (entry, class) in [
        (Entry::CopyReferences, None),
        (Entry::CopyReferences, Some(NODES)),
        (Entry::CopyReferencesChecked, Some(OTHER_NODES)),
    ] {
        let source = mutator.array(NODES, 9);
        let target = class.map_or(source.clone(), |class| mutator.array(class, 9));
        let words = [(); 8].map(|()| immediate_like(mutator.address(&source), &mut random));
        (0..8).for_each(|index| mutator.set_bits(&source, element(index), words[index]));
        let (from, to) = (mutator.address(&source), mutator.address(&target));
        // SAFETY: both entries have that signature, and both ranges are in bounds.
        mutator.run(|thread| unsafe {
            let copy = std::mem::transmute::<*const u8, Copy>(entry.address());
            copy(thread.thread.context.as_ptr(), from, 0, to, 1, 8);
        });
        assert_eq!(std::array::from_fn(|index| mutator.bits(&target, element(index + 1))), words);
    }
}

#[test]
fn the_barrier_takes_none_for_young() {
    let mut runtime = runtime(verified());
    let mutator = runtime.mutator();
    let old = mutator.node(1);
    mutator.collect().unwrap();
    mutator.mark(0);
    let young = mutator.node(2);
    let young = mutator.address(&young);
    let mut remembers = |value: usize| {
        // SAFETY: the entry has that signature, and a node has that slot.
        mutator.on(&old, |thread, old| unsafe {
            let barrier = std::mem::transmute::<*const u8, Barrier>(Entry::Barrier.address());
            barrier(thread.thread.context.as_ptr(), old.address(), old.address() + LEFT, value);
            old.is_remembered()
        })
    };
    let mut random = fastrand::Rng::with_seed(1);
    assert!((0..20).all(|_| !remembers(immediate_like(young, &mut random) as usize)));
    assert!(remembers(young));
}
