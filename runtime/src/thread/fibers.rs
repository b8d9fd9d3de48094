//! Making and ending fibers, and showing their references to the collectors.
//!
//! A switch reads no frame. Instead a pause *freezes* each fiber that has run since the last one: it
//! copies the fiber's references to where they pass for slots of its `Fiber`. From then on it is an
//! object like any other, and costs a minor collection nothing once it is old. The next `resume`
//! *thaws* it. A `Fiber` owns its state as [host data](crate::gc) does, so a dead one is freed likewise.

#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicUsize, fence};

use parking_lot::Mutex;

use super::fiber_stacks::{FiberStack, FiberStacks};
use super::frames::{Activation, fiber_link};
use super::{Running, Thread, Vm, switch};
use crate::abi::fiber::{FINISHED, FROZEN, RUNNING, SLOTS, SWITCH, Switch, UNSTARTED};
use crate::abi::{BuiltIn, Image, ThreadContext, TrapCode};
use crate::config::Settings;
use crate::gc::{self, Caller, Holder, Request};
use crate::heap::{FiberSlots, Object, Slot};
use crate::memory::{KIB, Span, WORD};
use crate::nmt::{self, Category};
use crate::{Exit, Lease};

/// What a fiber counts for, both to bring collections forward and against the heap's limit.
const COUNTED_BYTES: usize = 4 * KIB;

/// So many fibers can be unfinished however small the heap is.
const ALWAYS_ALLOWED: usize = 1 << 17;

#[repr(C)]
struct Fiber {
    switch: Switch,
    slots: FiberSlots,
    /// The key of the thread that started it.
    owner: AtomicUsize,
    span: Span,
    /// Where its function leaves an `any`, if it gives one.
    result: Option<usize>,
    frames: Mutex<FiberFrames>,
}

#[derive(Default)]
struct FiberFrames {
    /// These two are kept until the fiber has finished.
    _stack: Option<FiberStack>,
    _code: Option<Lease>,
    /// Where each of the copied references came from.
    homes: Vec<Slot>,
    /// The slots that the promise Kept is about.
    kept: Vec<Slot>,
}

impl Fiber {
    /// # Safety
    ///
    /// The object must be a live `Fiber`.
    unsafe fn of<'a>(object: Object) -> &'a Self {
        // SAFETY: as the caller promises. The object owns what the word leads to.
        unsafe { &*(object.slot(SWITCH as usize).load_bits() as *const Self) }
    }
}

/// What the threads of a runtime share.
pub struct Fibers {
    pub stacks: Arc<FiberStacks>,
    /// How far below the top of a stack its `ThreadContext::deep_mark` is.
    depth: usize,
    /// The fibers that have run since the last pause, or were running in it. They are roots.
    thawed: Mutex<Vec<Object>>,
}

impl Fibers {
    pub fn new(image: &Image, settings: &Settings) -> Self {
        let extra = image.extra_stack.min(settings.fiber_stack);
        let most = (settings.heap / COUNTED_BYTES).max(ALWAYS_ALLOWED);
        let stacks = FiberStacks::new(settings.fiber_stack + extra, image.largest_frame, most);
        Self { stacks, depth: extra / 4, thawed: Mutex::default() }
    }

    /// After [`Fibers::freeze`], these are the running ones.
    pub fn for_each_slot(&self, mut visit: impl FnMut(Slot)) {
        for object in self.thawed.lock().iter_mut() {
            *object = Slot::visit_object(*object, &mut visit);
        }
    }

    /// The first step of a pause. It is a store into each `Fiber`, and `remembered` is for its barrier.
    pub fn freeze(&self, vm: &Vm, remembered: &mut Vec<Object>) {
        self.thawed.lock().retain(|&object| {
            // SAFETY: it was alive when it was listed, and nothing has been traced since.
            let fiber = unsafe { Fiber::of(object) };
            let (status, frames) = (fiber.switch.status.load(Relaxed), &mut *fiber.frames.lock());
            frames.homes.clear();
            if !matches!(status, RUNNING | FINISHED) {
                let mut stack =
                    SuspendedRoots(vm.call_sites.walk(fiber.switch.frame.load(Relaxed)));
                let found = |slot| frames.homes.push(slot);
                frames.kept = gc::for_each_root(&vm.heap, &mut stack, found).kept;
                fiber.switch.status.store(FROZEN, Relaxed);
                if vm.heap.old().contains(object.address()) && object.try_remember() {
                    remembered.push(object);
                }
            }
            // SAFETY: this is the start of a pause.
            unsafe { fiber.slots.replace(&frames.homes) };
            status == RUNNING
        });
    }
}

struct SuspendedRoots<'a>(Activation<'a>);

impl gc::Roots for SuspendedRoots<'_> {
    fn for_each_direct(&mut self, mut visit: impl FnMut(Slot, Holder)) -> usize {
        let slots = self.0.by_ref().flat_map(|frame| frame.slots());
        slots.for_each(|(slot, keep_remembered)| {
            visit(slot, Holder::Frame { thread: 0, return_address: 0, keep_remembered });
        });
        0
    }

    fn stacks(&self) -> Vec<Span> {
        Vec::new()
    }
}

/// The context's words that say which stack generated code is on.
type StackWords = [usize; 4];

impl Thread {
    /// The innermost fiber that is running, within the innermost call from the host.
    #[inline]
    fn fiber(&self) -> Option<&Fiber> {
        // SAFETY: a running fiber is a root, and its state starts with its `Switch`.
        unsafe { (self.context.fiber.load(Relaxed) as *const Fiber).as_ref() }
    }

    /// The stack of the innermost frames, if that is a fiber's.
    #[inline]
    pub fn fiber_stack(&self) -> Option<Span> {
        self.fiber().map(|fiber| fiber.span)
    }

    /// The number of the first acquisition that is the innermost fiber's own.
    pub fn locks_at_resume(&self) -> Option<u64> {
        self.fiber().map(|fiber| fiber.switch.locks_taken.load(Relaxed) as u64)
    }

    /// Prepares for a call from a host function that a fiber called, which runs on the thread's own
    /// stack.
    #[cold]
    pub fn leave_fibers(&self) -> StackWords {
        let deep_mark = self.stack.deep_mark(self.vm.extra_stack());
        self.swap_stack_words([self.stack.limit(), deep_mark, 0, 0])
    }

    pub fn swap_stack_words(&self, new: StackWords) -> StackWords {
        let ThreadContext { stack_limit, deep_mark, fiber, thread_stack, .. } = &*self.context;
        let fields = [stack_limit, deep_mark, fiber, thread_stack];
        let old = fields.map(|field| field.load(Relaxed));
        fields.into_iter().zip(new).for_each(|(field, word)| field.store(word, Relaxed));
        old
    }

    /// Does what is left of a switch back from the innermost fiber, for good. The caller must not be
    /// on its stack. Gives the resumer's frame pointer.
    fn end_fiber(&self, fiber: &Fiber) -> usize {
        let switch = &fiber.switch;
        let saved = [&switch.stack_limit, &switch.deep_mark, &switch.fiber, &switch.thread_stack];
        self.swap_stack_words(saved.map(|word| word.load(Relaxed)));
        *fiber.frames.lock() = FiberFrames::default();
        switch.status.store(FINISHED, Relaxed);
        switch.frame.load(Relaxed)
    }

    /// Ends the fibers that an exception or a trap leaves, on its way to the frame at that address.
    #[inline]
    pub fn end_fibers_within(&self, frame_pointer: usize) {
        while let Some(fiber) = self.fiber().filter(|it| !it.span.contains(frame_pointer)) {
            self.end_fiber(fiber);
        }
    }

    /// Ends the innermost fiber, whose function has returned. Gives the resumer's frame pointer.
    pub fn finish_fiber(&self) -> usize {
        let fiber = self.fiber().expect("only a fiber returns to here");
        // SAFETY: the adapter has just left the result there.
        let result = fiber.result.map_or(0, |words| unsafe { (words as *const usize).read() });
        self.context.result.store(result, Relaxed);
        self.end_fiber(fiber)
    }
}

impl Running<'_> {
    /// `Entry::NewFiber`.
    ///
    /// # Safety
    ///
    /// `words` must hold the arguments of that adapter.
    pub unsafe fn new_fiber(&mut self, adapter: usize, words: *const u64) -> Result<Object, Exit> {
        let vm = self.vm;
        let adapter = vm.adapter(adapter);
        // SAFETY: as the caller promises. What is passed to a fiber is never a stack object.
        let args = unsafe { self.words_of(words, &adapter.references) };
        vm.collector.pace_host_data(self, COUNTED_BYTES)?;
        let stack = self.take_fiber_stack()?;
        let object = self.allocate(vm.image.class(BuiltIn::Fiber), 0, None)?;

        // From here on there is no safepoint, and the promise Fresh covers the arguments.
        let _scope = nmt::scope(Category::Thread);
        let span = stack.span();
        let words = span.end - (args.len().max(1) * WORD).next_multiple_of(2 * WORD);
        let fiber = Arc::new(Fiber {
            switch: Switch {
                status: UNSTARTED.into(),
                stack_limit: stack.limit().into(),
                deep_mark: (span.end - vm.fibers.depth).into(),
                ..Switch::default()
            },
            slots: FiberSlots::default(),
            owner: 0.into(),
            span,
            result: adapter.returns_reference.then_some(words),
            frames: Mutex::new(FiberFrames {
                _stack: Some(stack),
                _code: adapter.lease(),
                ..FiberFrames::default()
            }),
        });
        fiber.switch.fiber.store(Arc::as_ptr(&fiber) as usize, Relaxed);
        let homes = &mut fiber.frames.lock().homes;
        // SAFETY: the stack is this fiber's, and has room for the arguments of any function. The
        // object is a new `Fiber`.
        unsafe {
            for (index, arg) in args.iter().enumerate() {
                (words as *mut u64).add(index).write(self.bits_of(arg));
                homes.extend(adapter.references[index].then(|| Slot::at(words + index * WORD)));
            }
            fiber.slots.replace(homes);
            let frame = switch::first_frame(words, adapter.address, fiber_link(&fiber.switch));
            fiber.switch.frame.store(frame, Relaxed);
            object.slot(SWITCH as usize).store_bits(Arc::as_ptr(&fiber) as u64);
            object.slot(SLOTS as usize).store_bits(&raw const fiber.slots as u64);
        }
        vm.collector.add_host_data(object, fiber.clone(), COUNTED_BYTES);
        // A thread that gets the object through a race must see its state.
        fence(Release);
        Ok(object)
    }

    /// Fibers that nothing refers to may hold all the stacks, so it collects before it gives up.
    fn take_fiber_stack(&mut self) -> Result<FiberStack, Exit> {
        let stacks = &self.vm.fibers.stacks;
        if let Some(stack) = stacks.take() {
            return Ok(stack);
        }
        self.collect(Request::FULL)?;
        stacks.take().ok_or_else(|| self.out_of_memory())
    }

    /// A `resume` calls this if the fiber's status is not this thread's key. It lets no pause in.
    ///
    /// # Safety
    ///
    /// The object must be a `Fiber`.
    pub unsafe fn thaw(&mut self, object: Object) -> Result<(), Exit> {
        // SAFETY: as the caller promises.
        let (fiber, key) = (unsafe { Fiber::of(object) }, self.thread.context.key.load(Relaxed));
        let status = &fiber.switch.status;
        if status.compare_exchange(UNSTARTED, RUNNING, Acquire, Relaxed).is_ok() {
            fiber.owner.store(key, Relaxed);
        } else if fiber.owner.load(Relaxed) != key || status.load(Relaxed) != FROZEN {
            return Err(Exit::trap(TrapCode::BadResume));
        }
        let (frames, old) = (fiber.frames.lock(), self.vm.heap.old());
        // SAFETY: the fiber has not run since they were copied.
        unsafe { fiber.slots.restore(&frames.homes) };
        frames
            .kept
            .iter()
            .filter_map(|slot| slot.load_within(old))
            .for_each(|it| self.remember(it));
        let _scope = nmt::scope(Category::Thread);
        self.vm.fibers.thawed.lock().push(object);
        Ok(())
    }

    /// A `suspend` calls this if it finds no fiber, or if a lock has been taken since the `resume`.
    pub fn check_suspend(&mut self) -> Result<(), Exit> {
        let first = self.thread.locks_at_resume();
        match first.is_some_and(|first| !self.local().locks.holds_any_since(first)) {
            true => Ok(()),
            false => Err(Exit::trap(TrapCode::BadSuspend)),
        }
    }
}
