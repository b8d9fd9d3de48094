//! Switches that each make one rule unsound, so that tests can show that the checkers notice.

use std::cell::Cell;

use crate::ir::{Checks, Module};
use crate::opt::analysis::{Fact, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// `inline` calls the first target of a dispatch without testing the class.
    FirstTargetOnly,
    /// `inline` lets a callee's calls throw past the handler.
    NoHandlers,
    /// The clean-ups take every call for one that writes nothing.
    CallsWriteNothing,
    /// `scalar` copies the fields of an object that two variables share, and lets one store.
    NoSharing,
    /// `nullness` takes a reference for not null on both sides of a test.
    NullTest,
    /// `locks` takes every `unlock` for one that cannot fail.
    EveryUnlockIsHeld,
    /// `loops` takes every place for one that the loop does not write.
    HoistsEveryLoad,
    /// `loops` lets a stretch run past the end of an array.
    IgnoresLengths,
    /// `loops` lets a narrow value go on beyond its type.
    NeverWraps,
    /// `loops` gives one barrier to a stretch that can collect.
    RangeAcrossSafepoints,
    /// `loops` takes a copy into the middle of a new array for one that starts at 0.
    CopiesCoverAll,
    /// The vector form of a loop runs whatever its accesses have in common.
    NeverOverlaps,
    /// `generational` takes every object for immortal once some object is.
    OneImmortalMakesAll,
    /// `stack` puts an array of unknown length in the frame, however long it is.
    EveryArrayIsShort,
    /// `stack` reuses a slot whose object is still reachable.
    SlotReuse,
    /// `stack` lets an object be stored into one of a caller's.
    StoreIntoCaller,
    /// `heap-check` forgets that stack objects can hold each other.
    LoadsAreInHeap,
    /// `generational` takes a loaded object for a new one.
    LoadsAreFresh,
    /// `fold` moves an allocation up across a collection.
    FoldsAcrossSafepoints,
    /// `remembered` flags no slot.
    NoFlags,
    /// `remembered` takes every array for short.
    NoCards,
    /// `generational` takes every packed integer for narrow.
    NoBoxes,
    /// No loop's variable ever grows beyond the narrow integers.
    LoopsStayNarrow,
    /// The clean-ups take each test of an `any` to succeed, as they look for what to unpack.
    KindTestsHold,
    /// A call that catches traps is a safepoint only if its callee is.
    TrapsNeverCollect,
    /// The passes and the lowering take every class for sealed.
    NothingIsOpen,
    /// `element-class` forgets that later modules make arrays.
    NoLaterArrays,
    /// Every instruction loses these checks at the end of the pipeline.
    Without(Checks),
    /// Every instruction gains these, whether or not the table of effects lets it trap.
    With(Checks),
}

thread_local! {
    static ACTIVE: Cell<Option<Flaw>> = const { Cell::new(None) };
}

/// Runs `compile` on this thread with the flaw in place.
pub fn with<T>(flaw: Flaw, compile: impl FnOnce() -> T) -> T {
    ACTIVE.set(Some(flaw));
    let result = crate::parallel::with_threads(1, compile);
    ACTIVE.set(None);
    result
}

pub fn is_active(flaw: Flaw) -> bool {
    ACTIVE.get() == Some(flaw)
}

/// Whether `stack` is to ignore this reason for the heap.
pub fn excuses(reason: &[Step]) -> bool {
    reason.iter().any(|step| match step.fact {
        Fact::StillReachable(_) => is_active(Flaw::SlotReuse),
        Fact::FromCaller => is_active(Flaw::StoreIntoCaller),
        _ => false,
    })
}

pub fn change_checks(module: &mut Module) {
    let blocks = module.functions.values_mut().flat_map(|function| function.blocks.values_mut());
    let insts = blocks.flat_map(|block| &mut block.insts);
    match ACTIVE.get() {
        Some(Flaw::Without(checks)) => insts.for_each(|inst| inst.checks.elide(checks)),
        Some(Flaw::With(checks)) => insts.for_each(|inst| inst.checks.insert(checks)),
        _ => {}
    }
}
