//! What a mutator asks of the collectors, and what it does for them outside pauses.

use std::sync::atomic::Ordering::Relaxed;

use super::old::{Old, STEP};
use super::{Caller, Collector, Goal, Request};
use crate::Exit;
use crate::abi::TrapCode;
use crate::events::Cause;
use crate::heap::{Object, Unzeroed};
use crate::nmt::{self, Category};

/// While marking is behind, a mutator marks this many bytes for each that it allocates.
const HELP_RATIO: usize = 16;

/// How many objects `gc mark` scans before it lets a pause in.
const OBJECTS_PER_STEP: usize = 1024;

impl Collector {
    /// Works on tenured space as the background thread does, without holding up a pause.
    pub(super) fn with_old<T>(
        &self,
        caller: &mut impl Caller,
        work: impl FnOnce(&mut Old) -> T,
    ) -> T {
        let _scope = nmt::scope(Category::Gc);
        caller.blocked(|| work(&mut self.old.lock()))
    }

    /// Before allocating about so many bytes, helps to mark or sweep if that has fallen behind.
    #[inline]
    pub fn help_if_wanted(&self, caller: &mut impl Caller, bytes: usize) {
        if self.wants_help.load(Relaxed) {
            self.help(caller, bytes, 0);
        }
    }

    /// `tenured` says how many of the bytes are about to go to tenured space.
    #[cold]
    fn help(&self, caller: &mut impl Caller, bytes: usize, tenured: usize) {
        let is_pause_requested = caller.pause_watch();
        let mut debt = bytes * HELP_RATIO;
        while debt > 0 {
            debt = self.with_old(caller, |old| {
                let behind = old.is_behind(tenured);
                self.wants_help.store(behind, Relaxed);
                match behind {
                    // A pause that is waiting for the lock must not queue behind every helper's step.
                    true if is_pause_requested() => debt.saturating_sub(STEP),
                    true => debt.saturating_sub(old.step_with(old.spare_cores() + 1)),
                    false => 0,
                }
            });
        }
    }

    /// Gives memory in the large space, unless that has no room even after a collection. No pause
    /// falls between taking it and returning.
    pub fn allocate_large(
        &self,
        caller: &mut impl Caller,
        size: usize,
    ) -> Result<Option<Unzeroed>, Exit> {
        if size > self.heap.largest_young_object() {
            return Ok(None);
        }
        self.help_if_wanted(caller, size);
        let mut has_collected = false;
        loop {
            let mut old = self.old.lock();
            let is_due = !has_collected && old.large.is_full_for(size);
            let memory = if is_due { None } else { old.allocate_large(size) };
            if memory.is_some() || has_collected || old.large.used() == 0 {
                return Ok(memory);
            }
            drop(old);
            has_collected = caller.try_collect(Request::new(Goal::Minor, Cause::LargeObject))?;
        }
    }

    /// Gives memory in tenured space. No pause falls between taking it and returning.
    pub fn allocate_tenured(
        &self,
        caller: &mut impl Caller,
        size: usize,
    ) -> Result<Unzeroed, Exit> {
        // No heap of this size has room for it, so a record of what is alive would explain nothing.
        if size > self.heap.limit() {
            return Err(Exit::trap(TrapCode::OutOfMemory));
        }
        // A program that allocates only such objects has no minor collections to drive marking.
        self.help(caller, size, size);
        if self.with_old(caller, |old| old.should_start_marking() || old.should_end_marking()) {
            caller.try_collect(Request::new(Goal::Minor, Cause::LargeObject))?;
        }
        if let Some(span) = self.try_allocate_tenured(size) {
            return Ok(span);
        }
        self.finish_cycle(caller, Cause::LargeObject)?;
        loop {
            if let Some(span) = self.try_allocate_tenured(size) {
                return Ok(span);
            }
            caller.try_collect(Request::new(Goal::TenuredRoom(size), Cause::LargeObject))?;
        }
    }

    /// No pause may have fallen since the object was allocated.
    pub fn add_immortal(&self, object: Object) {
        let _scope = nmt::scope(Category::Gc);
        self.old.lock().marker.immortals.push(object);
    }

    fn try_allocate_tenured(&self, size: usize) -> Option<Unzeroed> {
        let mut old = self.old.lock();
        let span = old.allocate(size, false);
        old.hand_over();
        span
    }

    /// `gc mark`: starts a cycle unless one is marking, scans `count` objects, and holds it there.
    pub fn mark(&self, caller: &mut impl Caller, mut count: usize) -> Result<(), Exit> {
        loop {
            let (idle, done) = self.with_old(caller, |old| {
                if !old.is_marking() {
                    old.advance(STEP);
                    return (old.is_idle(), false);
                }
                let step = count.min(OBJECTS_PER_STEP);
                old.set_held(true);
                old.marker.trace(|tracer| tracer.scan_in_order(step));
                count -= step;
                (false, count == 0 || old.marker.is_drained())
            });
            if done {
                return Ok(());
            } else if idle {
                let goal = Goal::StartMarking { held: true };
                caller.try_collect(Request::new(goal, Cause::Requested))?;
            }
        }
    }

    /// `gc finish`: completes the cycle that is under way, if any, with its sweep.
    pub fn finish_cycle(&self, caller: &mut impl Caller, cause: Cause) -> Result<(), Exit> {
        let Some(cycle) = self.with_old(caller, |old| old.cycle()) else { return Ok(()) };
        let step = |old: &mut Old| {
            (old.cycle() == Some(cycle)).then(|| {
                old.set_held(false);
                old.step_with(old.spare_cores() + 1);
                old.should_end_marking()
            })
        };
        while let Some(needs_pause) = self.with_old(caller, step) {
            if needs_pause {
                caller.try_collect(Request::new(Goal::Minor, cause))?;
            }
        }
        Ok(())
    }
}
