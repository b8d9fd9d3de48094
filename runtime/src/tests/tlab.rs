//! Each decision of the TLAB policy.

use super::*;
use crate::{OutsideReason, ThreadStats};

const SIZE: usize = 64 * KIB;
const WASTE_LIMIT: usize = SIZE / crate::TLAB_WASTE_FRACTION;

fn fixed() -> Runtime {
    runtime(Config { tlab_size: Some(SIZE as u64), tlab_resize: false, ..verified() })
}

/// Allocates an object of exactly that size.
fn take(runtime: &mut Runtime, size: usize) -> ThreadStats {
    runtime.mutator().array(BYTES, size - element(0));
    runtime.stats().threads[0]
}

fn reasons(runtime: &Runtime) -> Vec<(OutsideReason, u64, u64)> {
    let sites = runtime.stats().outside_sites;
    sites.iter().map(|site| (site.reason, site.allocations, site.bytes)).collect()
}

#[test]
fn zeroing_more_of_a_buffer_is_no_refill() {
    let mut runtime = fixed();
    runtime.mutator().garbage(SIZE);
    let thread = runtime.stats().threads[0];
    assert_eq!((thread.refills, thread.inside_bytes, thread.waste_bytes), (1, SIZE as u64, 0));
}

#[test]
fn a_buffer_with_little_left_is_retired() {
    let mut runtime = fixed();
    take(&mut runtime, SIZE - WASTE_LIMIT);
    let thread = take(&mut runtime, 2 * WASTE_LIMIT);
    assert_eq!((thread.refills, thread.waste_bytes), (2, WASTE_LIMIT as u64));
    assert_eq!(thread.outside_allocations, 0);
}

#[test]
fn a_buffer_with_more_left_is_kept_until_the_rising_limit_passes_that() {
    let mut runtime = fixed();
    take(&mut runtime, SIZE - WASTE_LIMIT - 3 * 32);
    for outside in 1..=3 {
        let thread = take(&mut runtime, 2 * KIB);
        assert_eq!((thread.refills, thread.outside_allocations), (1, outside));
    }
    let thread = take(&mut runtime, 2 * KIB);
    assert_eq!((thread.refills, thread.outside_bytes), (2, 6 * KIB as u64));
    assert_eq!(reasons(&runtime), [(OutsideReason::TlabKept, 3, 6 * KIB as u64)]);
}

#[test]
fn what_no_buffer_could_hold_goes_to_shared_eden_or_the_large_space_or_is_born_tenured() {
    let mut runtime = fixed();
    take(&mut runtime, SIZE + 8);
    take(&mut runtime, 8 * MIB);
    take(&mut runtime, 600 * MIB);
    let stats = runtime.stats();
    let [site] = stats.outside_sites[..] else { panic!("{stats:?}") };
    assert_eq!((site.reason, site.class), (OutsideReason::TooLarge, Some(BYTES)));
    assert_eq!((site.min_size, site.max_size), (SIZE as u64 + 8, 600 * MIB as u64));
    assert_eq!((site.allocations, site.born_tenured, stats.threads[0].refills), (3, 1, 0));
}

#[test]
fn eden_grows_for_an_object_that_may_be_young() {
    let mut runtime = fixed();
    let array = runtime.mutator().array(BYTES, 2 * MIB);
    assert!(!runtime.mutator().is_tenured(&array));
}

#[test]
fn without_tlabs_everything_is_outside() {
    let mut runtime = runtime(Config { tlab: false, ..verified() });
    runtime.mutator().garbage(MIB);
    let thread = runtime.stats().threads[0];
    assert_eq!((thread.size, thread.refills, thread.inside_bytes), (0, 0, 0));
    assert_eq!(reasons(&runtime), [(OutsideReason::NoTlab, (MIB / NODE_SIZE) as u64, MIB as u64)]);
}

#[test]
fn a_collection_wastes_the_rest_of_a_buffer_and_keeps_a_fixed_size() {
    let mut runtime = fixed();
    take(&mut runtime, KIB);
    runtime.mutator().minor();
    let thread = runtime.stats().threads[0];
    assert_eq!((thread.size, thread.waste_bytes), (SIZE as u64, (SIZE - KIB) as u64));
}

#[test]
fn a_busy_threads_buffer_grows_while_an_idle_ones_shrinks() {
    let mut runtime = runtime(Config { tlab_size: Some(4 * KIB as u64), ..verified() });
    let mut busy = runtime.mutator().other_thread();
    runtime.mutator().node(0);
    busy.play(|mutator| mutator.garbage(6 * MIB));
    let stats = runtime.stats();
    let [idle, busy] = stats.threads[..] else { panic!("{stats:?}") };
    assert_eq!(idle.size, 2 * KIB as u64);
    let target = stats.heap.eden_size / 50;
    assert!((target * 9 / 10..=target).contains(&busy.size), "{stats:?}");
}
