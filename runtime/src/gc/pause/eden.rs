//! The start and the end of a pause: closing eden and the TLABs, and opening them anew.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::PauseState;
use crate::events::{Cause, Collection, Event, EventLog};
use crate::gc::minor::Scavenged;
use crate::gc::old::Old;
use crate::gc::{Request, World};
use crate::heap::Eden;
use crate::memory::Span;

impl PauseState {
    /// Takes the threads' TLABs and remembered objects. Gives how many had allocated, and
    /// numbers their lanes of eden.
    pub(super) fn retire_threads(&mut self, world: &mut impl World) -> usize {
        let mut active = 0;
        self.minor.remembered.append(world.remembered_by_ended_threads());
        world.for_each_thread(|thread| {
            thread.tlab.lane = active;
            active += usize::from(thread.tlab.is_active());
            thread.tlab.retire(thread.context, &self.heap.eden);
            self.minor.remembered.append(thread.remembered);
        });
        active
    }

    pub(super) fn close_tenured_eden(&mut self, old: &mut Old) {
        let eden = &self.heap.eden;
        if eden.is_tenured() {
            self.minor.pretenured = std::mem::take(&mut eden.filled());
            // SAFETY: this is the end of that eden, which the collection opens anew.
            eden.unclaimed().for_each(|rest| unsafe { old.give_back(rest) });
        }
    }

    /// Moves the open eden to tenured space if that is due, and says what tenured space will need next.
    pub(super) fn plan_tenured(
        &mut self,
        old: &mut Old,
        request: Request,
        done: &Scavenged,
        lanes: usize,
    ) {
        let eden = &self.heap.eden;
        let is_due = match request.choices {
            Some(choices) => choices.pretenures,
            None => request.cause == Cause::EdenFull && self.sizing.take_pretenuring_turn(),
        };
        let is_due = is_due && !self.heap.settings.trace_all;
        let area = is_due.then(|| old.allocate_eden(eden.size())).flatten();
        if let Some(area) = area {
            eden.reset(area, 0, lanes);
        }
        let promoted = done.copied_to_tenured();
        old.plan_prefault(area, 2 * area.map_or(promoted, Span::len));
    }

    /// Opens the next eden, and gives the number of its lanes.
    pub(super) fn reopen_eden(
        &mut self,
        old: &mut Old,
        after: Collection,
        room: usize,
        needed: usize,
    ) -> usize {
        // Where each pause traces everything, pauses must be rarer as more is alive.
        let size = self.sizing.eden_size(&self.heap, room, needed.max(self.traced / 2));
        let spare_room = if after == Collection::Full { 0 } else { room / 2 };
        let lanes = Eden::lanes_for(old.active_threads, size, needed);
        self.young.reopen_eden(size, lanes, spare_room);
        old.young_footprint = self.young.footprint();
        lanes
    }

    pub(super) fn prepare_threads(
        &self,
        world: &mut impl World,
        events: &EventLog,
        old: &Old,
        eden_used: usize,
    ) {
        world.for_each_thread(|thread| {
            thread.context.marking.store(old.is_marking().into(), Relaxed);
            let from = thread.tlab.size();
            thread.tlab.adapt(&self.heap.settings, eden_used, self.heap.eden.size());
            if thread.tlab.size() != from {
                events.record(Event::TlabResize {
                    thread: thread.id,
                    from,
                    to: thread.tlab.size(),
                });
            }
        });
    }
}
