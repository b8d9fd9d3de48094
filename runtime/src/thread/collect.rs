//! The threads' side of collection: what [`gc`] asks of them.

use std::sync::Arc;
use std::time::Instant;

use super::Running;
use super::registry::Stopped;
use crate::Exit;
use crate::abi::TrapCode;
use crate::gc::{self, Holder, Request, StoppedThread};
use crate::heap::{Object, Slot};
use crate::memory::Span;
use crate::nmt::{self, Category};

impl<'t> gc::Caller for Running<'t> {
    fn blocked<T>(&mut self, body: impl FnOnce() -> T) -> T {
        Running::blocked(self, body)
    }

    fn pause_watch(&self) -> impl Fn() -> bool + use<'t> {
        let safepoint = &self.vm.safepoint;
        || safepoint.is_requested()
    }

    fn out_of_memory(&mut self) -> Exit {
        let vm = self.vm;
        while let Some(depth) = vm.heap.settings.survey_on_exhaustion
            && vm.exhaustion.get().is_none()
        {
            if let Some(mut world) = self.stop_world() {
                // A record that cannot be made must not hide the trap.
                vm.exhaustion.get_or_init(|| world.survey(depth).ok().map(Arc::new));
            }
        }
        Exit::trap(TrapCode::OutOfMemory)
    }

    fn try_collect(&mut self, request: Request) -> Result<bool, Exit> {
        let vm = self.vm;
        let _scope = nmt::scope(Category::Gc);
        let started = Instant::now();
        let Some(mut world) = self.stop_world() else { return vm.check_sound().map(|()| false) };
        vm.check_sound()?;
        // The other threads must know of a fault before they run again.
        let paused = vm.collector.pause(&mut world, &vm.events, request, started);
        let paused = paused.inspect_err(|exit| vm.record_fault(exit))?;
        let unused_code = world.take_unused_code();
        drop(world);
        drop(unused_code);

        if vm.events.is_on() {
            self.blocked(|| vm.events.write());
        }
        if paused.has_dead_host_data {
            self.blocked(|| vm.collector.drop_dead_host_data());
        } else if paused.out_of_memory {
            return Err(self.out_of_memory());
        }
        // The handles in that data were roots until now, so another try may find room.
        Ok(!paused.out_of_memory)
    }
}

impl gc::World for Stopped<'_> {
    fn freeze_fibers(&mut self) {
        self.vm.fibers.freeze(self.vm, &mut self.registry.remembered);
    }

    fn for_each_thread(&mut self, mut visit: impl FnMut(StoppedThread)) {
        self.for_each(|thread, local| {
            let (tlab, remembered) = (&mut local.tlab, &mut local.remembered);
            visit(StoppedThread { id: thread.id, context: &thread.context, tlab, remembered });
        });
    }

    fn remembered_by_ended_threads(&mut self) -> &mut Vec<Object> {
        &mut self.registry.remembered
    }
}

impl gc::Roots for Stopped<'_> {
    #[inline]
    fn for_each_direct(&mut self, mut visit: impl FnMut(Slot, Holder)) -> usize {
        self.vm.roots.for_each_slot(|slot| visit(slot, Holder::Handle));
        self.vm.fibers.for_each_slot(|slot| visit(slot, Holder::RunningFiber));
        let mut frames = 0;
        self.for_each(|owner, local| {
            let thread = owner.id;
            local.locks.for_each_slot(|slot| visit(slot, Holder::Lock { thread }));
            for frame in owner.all_frames(local) {
                frames += 1;
                let return_address = frame.site.return_address;
                for (slot, keep_remembered) in frame.slots() {
                    visit(slot, Holder::Frame { thread, return_address, keep_remembered });
                }
            }
        });
        frames
    }

    fn stacks(&self) -> Vec<Span> {
        let threads = self.registry.threads().map(|thread| thread.own_stack_in_use());
        threads.chain(self.vm.fibers.stacks.spans()).collect()
    }
}
