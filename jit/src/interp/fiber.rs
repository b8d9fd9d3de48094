//! Fibers. The frames of a running one lie on its thread's stack, so that an exception, a trap and a
//! backtrace pass through a `resume` as through a call.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Word;
use super::heap::ObjectId;
use super::machine::Machine;
use super::memory::dereference;
use super::scheduler::ThreadId;
use super::stack::Stack;
use crate::TrapKind;
use crate::ir::{FuncId, Type, Value};

/// As in native code, one fiber may be unfinished for each so many bytes of the heap's limit.
const COUNTED_BYTES: u64 = 4 << 10;
const ALWAYS_ALLOWED: u64 = 1 << 17;

pub struct Fiber<'m> {
    pub object: ObjectId,
    /// The thread that started it.
    owner: Cell<Option<ThreadId>>,
    /// `None` while it runs, and when it has finished.
    frames: RefCell<Option<Stack<'m>>>,
    /// A share in [`Machine::unfinished`], until it has finished.
    share: RefCell<Option<Rc<()>>>,
}

impl Fiber<'_> {
    pub fn finish(&self) {
        self.share.take();
    }

    pub fn is_finished(&self) -> bool {
        self.share.borrow().is_none()
    }

    pub fn roots(&self) -> Vec<Word> {
        match (&*self.frames.borrow(), self.owner.get()) {
            (None, _) => Vec::new(),
            (Some(unstarted), None) => unstarted.arguments(),
            (Some(suspended), Some(_)) => suspended.roots_when_suspended(),
        }
    }
}

impl<'m> Machine<'m> {
    pub fn new_fiber(
        &mut self,
        stack: &Stack,
        function: FuncId,
        args: &[Value],
    ) -> Result<ObjectId, TrapKind> {
        if !self.has_room_for_fiber() {
            self.collect(stack);
            self.has_room_for_fiber().then_some(()).ok_or(TrapKind::OutOfMemory)?;
        }
        let object = self.allocate(stack, Type::FIBER, None)?;
        let (template, args) = (&self.templates[function], stack.get_all(args));
        let frames = Some(Stack::new(template, &args, self.limits.fiber_stack)).into();
        let share = Some(self.unfinished.clone()).into();
        self.heap
            .fibers
            .insert(object, Rc::new(Fiber { object, owner: None.into(), frames, share }));
        Ok(object)
    }

    fn has_room_for_fiber(&self) -> bool {
        let unfinished = Rc::strong_count(&self.unfinished) as u64 - 1;
        unfinished < (self.limits.heap / COUNTED_BYTES).max(ALWAYS_ALLOWED)
    }

    pub fn resume(
        &mut self,
        stack: &mut Stack<'m>,
        thread: ThreadId,
        args: &[Value],
    ) -> Result<(), TrapKind> {
        let (fiber, value) = (&self.heap.fibers[&dereference(stack, args[0])?], stack.get(args[1]));
        if fiber.owner.get().is_some_and(|owner| owner != thread) {
            return Err(TrapKind::BadResume);
        }
        let frames = fiber.frames.take().ok_or(TrapKind::BadResume)?;
        stack.enter_fiber(fiber.clone(), frames, self.scheduler.next_acquisition());
        if fiber.owner.replace(Some(thread)).is_some() {
            stack.receive(value);
        }
        Ok(())
    }

    pub fn suspend(
        &mut self,
        stack: &mut Stack<'m>,
        thread: ThreadId,
        value: Value,
    ) -> Result<(), TrapKind> {
        let first_lock = stack.innermost_fiber().ok_or(TrapKind::BadSuspend)?.first_lock;
        if self.scheduler.holds_any_since(thread, first_lock) {
            return Err(TrapKind::BadSuspend);
        }
        let value = stack.get(value);
        let (fiber, frames) = stack.leave_fiber().expect("a fiber is running");
        fiber.frames.replace(Some(frames));
        stack.receive(value);
        Ok(())
    }
}
