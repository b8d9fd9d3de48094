//! Looks at the heap and the threads, for any OS thread.
//!
//! An inspector stops the world as a thread with no frames would. Code that cannot spawn has no polls,
//! so it stops only where it enters the runtime: between two strides of its TLAB, or to block.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::registry::Stopped;
use super::{OnDrop, Running, Thread, Vm};
use crate::Calls;
use crate::findings::{Activity, Anchor, Depth, LockName, Survey, ThreadState};
use crate::gc::{Holder, Roots};
use crate::heap::Object;
use crate::nmt::{self, Category};

/// How long a thread that stopped with no stack maps gets to move on.
const REST: Duration = Duration::from_micros(500);

/// Why an inspection gave nothing.
#[derive(Debug)]
pub enum Unreached {
    /// The runtime has been dropped.
    Gone,
    /// A thread did not stop in time.
    Busy,
    /// After a fault, nothing can be trusted.
    Unsound,
    System(io::Error),
}

impl Vm {
    pub fn survey(&self, depth: Depth, patience: Duration) -> Result<Survey, Unreached> {
        self.inspect(patience, |world| {
            let mut has_maps = true;
            world.for_each(|_, local| has_maps &= !local.lacks_stack_maps);
            has_maps.then(|| world.survey(depth))
        })?
    }

    pub fn thread_states(&self, patience: Duration) -> Result<Vec<ThreadState>, Unreached> {
        self.backtrace_requests.fetch_add(1, Relaxed);
        let _answered = OnDrop(|| _ = self.backtrace_requests.fetch_sub(1, Relaxed));
        self.inspect(patience, |world| Some(world.thread_states()))
    }

    /// Stops the world until `look` gives something.
    fn inspect<T>(
        &self,
        patience: Duration,
        mut look: impl FnMut(&mut Stopped) -> Option<T>,
    ) -> Result<T, Unreached> {
        let _scope = nmt::scope(Category::Tracing);
        let arm_polls = || {
            // In other code a poll is only the check of the stack, and has no stack maps.
            if self.image.is_threaded {
                self.registry.lock().threads().for_each(Thread::arm_poll);
            }
        };
        // So long a wait is for ever, and adding more could overflow.
        let deadline = Instant::now() + patience.min(Duration::from_secs(u32::MAX.into()));
        loop {
            self.safepoint.resume();
            let leaves = OnDrop(|| self.safepoint.suspend());
            if self.safepoint.stop_before(deadline, arm_polls) {
                let mut world = Stopped { vm: self, registry: self.registry.lock() };
                self.check_sound().map_err(|_| Unreached::Unsound)?;
                if let Some(found) = look(&mut world) {
                    return Ok(found);
                }
            }
            drop(leaves);
            if Instant::now() >= deadline {
                return Err(Unreached::Busy);
            }
            std::thread::sleep(REST);
        }
    }
}

impl Running<'_> {
    /// For an entry that is no safepoint, and that a program with no polls may spin on.
    #[inline]
    pub fn offer_backtrace(&mut self) {
        let vm = self.vm;
        if vm.backtrace_requests.load(Relaxed) != 0 && !vm.image.is_threaded {
            self.blocked_unmapped(|| ());
        }
    }
}

impl Stopped<'_> {
    /// Every thread must be at a safepoint.
    pub(super) fn survey(&mut self, depth: Depth) -> Result<Survey, Unreached> {
        let (vm, _scope) = (self.vm, nmt::scope(Category::Tracing));
        vm.check_sound().map_err(|_| Unreached::Unsound)?;
        vm.collector.survey(self, depth, Self::anchors).map_err(Unreached::System)
    }

    /// Those that last longest come first, since they are the ones that explain a leak.
    fn anchors(&mut self) -> Vec<(Anchor, Object)> {
        let (vm, mut held) = (self.vm, Vec::new());
        self.for_each_direct(|slot, holder| held.extend(slot.load().map(|it| (holder, it))));
        held.reverse();
        held.sort_by_key(|&(holder, _)| match holder {
            Holder::Frame { thread, .. } => (0, thread),
            Holder::Lock { thread } => (1, thread),
            Holder::Handle => (2, 0),
            Holder::RunningFiber => (3, 0),
        });
        let anchor = |holder| match holder {
            Holder::Handle => Anchor::Handle,
            Holder::RunningFiber => Anchor::RunningFiber,
            Holder::Lock { thread } => Anchor::Lock { thread },
            Holder::Frame { thread, return_address, .. } => {
                Anchor::Frame { thread, call: vm.calls([return_address]) }
            }
        };
        let reserved = vm.reserved_trap.get().map(|trap| vm.roots.object(trap));
        let held = held.into_iter().filter(|&(_, object)| Some(object) != reserved);
        let held = held.map(|(holder, object)| (anchor(holder), object));
        [(Anchor::Statics, vm.heap.statics())].into_iter().chain(held).collect()
    }

    fn thread_states(&mut self) -> Vec<ThreadState> {
        let (vm, mut numbers, mut states) = (self.vm, FxHashMap::default(), Vec::new());
        let mut name = |object: Object| {
            let next = numbers.len() + 1;
            LockName { number: *numbers.entry(object).or_insert(next), class: object.class() }
        };
        let [locking, waiting] = vm.lock_queue.parked(vm);
        self.for_each(|thread, local| {
            let calls: Calls = vm.calls(thread.all_frames(local).map(|it| it.site.return_address));
            let (wanted, awaited) = (locking.get(&thread.id), waiting.get(&thread.id));
            // The list of a thread that waits still has the lock that it let go of.
            let held =
                local.locks.objects().into_iter().filter(|it| Some(it) != wanted.or(awaited));
            let held = held.map(&mut name).collect();
            let activity = match (wanted, awaited, local.joins) {
                (Some(&object), ..) => Activity::Locking(name(object)),
                (_, Some(&object), _) => Activity::Waiting(name(object)),
                (.., Some(other)) => Activity::Joining(other),
                _ if thread.has_frames() => Activity::Running,
                _ => Activity::Idle,
            };
            states.push(ThreadState { id: thread.id, activity, calls, held });
        });
        states
    }
}
