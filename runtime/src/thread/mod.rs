//! Mutator threads, and the [`Vm`] that they share.
//!
//! A thread is either running, when it may touch the heap and no pause can start without it, or
//! blocked, when it does not and a pause may move anything. [`Running`] stands for the first
//! state. Its methods that can let a pause in take `&mut self`.

mod additions;
mod allocate;
mod backtrace;
mod barrier;
mod call;
mod collect;
mod context;
mod fiber_stacks;
mod fibers;
mod frames;
mod held_locks;
mod inspect;
mod locks;
mod registry;
mod safepoint;
mod sampling;
mod spawn;
mod stack;
pub mod switch;
mod vm;
mod weak;
mod words;

use std::cell::UnsafeCell;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

pub use backtrace::{SourceFrame, Symbols, Trace};
pub use call::{Externs, Unwind};
pub use inspect::Unreached;
#[cfg(all(test, loom))]
pub use safepoint::Safepoint;
pub use vm::Vm;

use crate::Exit;
use crate::abi::{ThreadContext, TrapCode, fiber};
use crate::gc::Stress;
use crate::heap::{Object, Tlab};
use crate::memory::Span;
use crate::nmt::{self, Category};
use crate::stats::OutsideSites;
use context::Context;
use held_locks::HeldLocks;
use sampling::Sampler;
use stack::Stack;

pub struct Thread {
    pub context: Context,
    pub id: u64,
    pub vm: Arc<Vm>,
    stack: Stack,
    /// Where the innermost call from the host carries on when it is abandoned.
    resume_point: AtomicUsize,
    counters: Box<[AtomicU64]>,
    local: UnsafeCell<Local>,
}

#[allow(unsafe_code)]
// SAFETY: `local` belongs to the thread while it is running, and to the thread that has stopped
// the world otherwise. The safepoint handshake orders the two.
unsafe impl Sync for Thread {}

/// The state that a thread uses without a lock.
pub struct Local {
    pub tlab: Tlab,
    /// What this thread has added to the remembered set since the last pause.
    pub remembered: Vec<Object>,
    pub locks: HeldLocks,
    pub stress: Option<Stress>,
    pub hashes: fastrand::Rng,
    /// This buffer is kept so that printing does not allocate.
    pub text: Vec<u8>,
    outside_sites: OutsideSites,
    sampler: Option<Sampler>,
    /// The thread whose end it is waiting for.
    joins: Option<u64>,
    /// Whether it is blocked in a call that has no stack maps.
    lacks_stack_maps: bool,
    /// The exit frame of each activation that is waiting for the host.
    outer_frames: Vec<usize>,
    /// Why the innermost call was abandoned.
    exit: Option<Box<Exit>>,
    /// A trap on its way to `Entry::TakeTrap`.
    caught: Option<Trace>,
}

impl Thread {
    /// Makes a blocked thread. No pause may fall between reading `marking` and this call's end.
    /// The caller must be a running thread, unless this is the first.
    pub fn attach(vm: &Arc<Vm>, marking: bool) -> io::Result<Arc<Self>> {
        let _scope = nmt::scope(Category::Thread);
        let settings = &vm.heap.settings;
        let stack = Stack::new(settings.stack + vm.extra_stack(), vm.image.largest_frame)?;
        let counters: Box<[_]> = nmt::within(Category::CompilerRuntime, || {
            (0..vm.image.counters).map(|_| AtomicU64::new(0)).collect()
        });
        let (cards, bundles) = vm.heap.cards.biased_addresses();
        let context = vm.contexts.place(ThreadContext {
            heap_start: vm.heap.span().start.into(),
            heap_end: vm.heap.span().end.into(),
            marking: usize::from(marking).into(),
            cards: cards.into(),
            bundles: bundles.into(),
            stack_limit: stack.limit().into(),
            poll_limit: stack.limit().into(),
            deep_mark: stack.deep_mark(vm.extra_stack()).into(),
            immortals: vm.heap.immortals().start.into(),
            rows: vm.heap.classes.rows().address().into(),
            tables: vm.image.tables.address().into(),
            counters: (counters.as_ptr() as usize).into(),
            leaves: (vm.externs.leaves().as_ptr() as usize).into(),
            ..ThreadContext::default()
        })?;
        let thread = vm.registry.lock().add(|id, threads| {
            let local = UnsafeCell::new(Local {
                tlab: Tlab::new(id, settings, vm.heap.eden.size(), threads)
                    .adding_to(vm.events.allocated()),
                // A block keeps its category as it grows, so the barrier needs no scope.
                remembered: nmt::within(Category::Gc, || Vec::with_capacity(1)),
                locks: HeldLocks::default(),
                stress: settings.stress.map(|interval| Stress::new(interval, id)),
                hashes: fastrand::Rng::with_seed(id),
                text: Vec::new(),
                outside_sites: OutsideSites::default(),
                sampler: vm.samples.as_ref().map(|samples| Sampler::new(id, &samples.lock())),
                joins: None,
                lacks_stack_maps: false,
                outer_frames: Vec::new(),
                exit: None,
                caught: None,
            });
            Self { context, id, vm: vm.clone(), stack, resume_point: 0.into(), counters, local }
        });
        thread.context.set_owner(&thread);
        thread.context.key.store(fiber::FIRST_KEY + thread.id as usize, Relaxed);
        if !thread.is_embedders() {
            vm.safepoint.share();
            vm.has_spawned.store(true, Relaxed);
        }
        Ok(thread)
    }

    fn is_embedders(&self) -> bool {
        self.id == 0
    }

    /// Waits out any pause, and runs `body` as this thread.
    ///
    /// # Safety
    ///
    /// The thread must be blocked, and the caller the only one that plays it.
    #[inline]
    #[allow(unsafe_code)]
    pub unsafe fn run<T>(&self, body: impl FnOnce(&mut Running) -> T) -> T {
        let _scope = nmt::scope(Category::Internal);
        self.vm.safepoint.resume();
        let _blocks_again = OnDrop(|| self.vm.safepoint.suspend());
        body(&mut Running { thread: self, vm: &self.vm })
    }

    /// Makes the thread call `Entry::Poll` soon. Release, so that the poll sees the reason. A swap,
    /// so that it sees the reasons of earlier requests too.
    pub fn arm_poll(&self) {
        self.context.poll_limit.swap(usize::MAX, Release);
    }

    /// Whether generated code is waiting for the runtime or the host on this thread.
    #[inline]
    pub fn has_frames(&self) -> bool {
        self.exit_frame() != 0
    }

    #[inline]
    fn exit_frame(&self) -> usize {
        self.context.exit_frame.load(Relaxed)
    }

    /// Where the objects of the innermost frames can be, while the thread is in the runtime.
    pub fn stack_in_use(&self) -> Span {
        let of_fiber = self.fiber_stack().map(|stack| Span::new(self.exit_frame(), stack.end));
        of_fiber.unwrap_or_else(|| self.own_stack_in_use())
    }

    /// The part of the thread's own stack that is in use, while the thread is in the runtime.
    pub fn own_stack_in_use(&self) -> Span {
        let top = self.stack.top();
        let ends = [self.context.thread_stack.load(Relaxed), self.exit_frame()];
        Span::new(ends.into_iter().find(|&end| end != 0).unwrap_or(top), top)
    }
}

/// A thread in the running state.
pub struct Running<'t> {
    pub thread: &'t Thread,
    pub vm: &'t Vm,
}

impl Running<'_> {
    /// # Safety
    ///
    /// The context must be that of a [`Thread`] which is running generated code, and which has
    /// called the runtime.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub unsafe fn from_context(context: *const ThreadContext) -> Self {
        // SAFETY: as the caller promises. A thread outlives its generated frames.
        let thread = unsafe { Context::owner(context) };
        Self { thread, vm: &thread.vm }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn local(&mut self) -> &mut Local {
        // SAFETY: the thread is running, and cannot stop doing so while `self` is borrowed.
        unsafe { &mut *self.thread.local.get() }
    }

    /// Runs `body` with the thread blocked. Afterwards any [`Object`] may be stale.
    #[inline]
    pub fn blocked<T>(&mut self, body: impl FnOnce() -> T) -> T {
        self.vm.safepoint.suspend();
        let _runs_again = OnDrop(|| self.vm.safepoint.resume());
        body()
    }

    /// As [`Running::blocked`], for an entry that has stack maps only in a threaded program. In any
    /// other, only an inspector can stop the world, and that moves nothing.
    pub fn blocked_unmapped<T>(&mut self, body: impl FnOnce() -> T) -> T {
        self.local().lacks_stack_maps = !self.vm.image.is_threaded;
        let result = self.blocked(body);
        self.local().lacks_stack_maps = false;
        result
    }

    /// `Entry::Poll`.
    pub fn poll(&mut self) -> Result<(), Exit> {
        if self.thread.exit_frame() < self.thread.context.stack_limit.load(Relaxed) {
            return Err(Exit::trap(TrapCode::StackOverflow));
        }
        // Disarming comes first, and acquires: a request whose arming it overwrites is seen below.
        self.thread.context.poll_limit.swap(self.thread.stack.limit(), Acquire);
        self.vm.safepoint.yield_if_requested();
        Ok(())
    }
}

/// Restores a thread's state even if a panic passes.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    #[inline]
    fn drop(&mut self) {
        (self.0)();
    }
}
