//! Calls from the host into generated code and back, and the ways out that skip frames.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::frames::GeneratedFrame;
use super::{Running, Symbols, Thread, Trace, stack};
use crate::abi::{Leaf, TrapCode};
use crate::exit::catch_panic;
use crate::heap::Object;
use crate::{Calls, Exit, Word};

/// A call with fewer arguments than this needs no allocation.
const INLINE_WORDS: usize = 12;

/// The host's functions, as a thread calls them.
pub trait Externs: Send + Sync {
    /// `Entry::CallHost`.
    ///
    /// # Safety
    ///
    /// `words` must hold the arguments of that host function.
    unsafe fn call(
        &self,
        thread: &mut Running,
        index: usize,
        words: *const u64,
    ) -> Result<u64, Box<Exit>>;

    /// Gives the table that `ThreadContext::leaves` points to.
    fn leaves(&self) -> &[Leaf];

    fn symbols(&self) -> Option<&dyn Symbols>;
}

/// Why an entry does not return to its caller.
pub enum Unwind {
    Throw(Object),
    Exit(Exit),
}

impl From<Exit> for Unwind {
    fn from(exit: Exit) -> Self {
        Self::Exit(exit)
    }
}

impl From<Box<Exit>> for Unwind {
    fn from(exit: Box<Exit>) -> Self {
        Self::Exit(*exit)
    }
}

/// Where an entry that does not return goes instead.
#[derive(Clone, Copy)]
pub enum Landing {
    Handler { address: usize, frame_pointer: usize, stack_pointer: usize },
    Host,
}

impl Landing {
    fn at_handler(GeneratedFrame { pointer, site }: GeneratedFrame) -> Option<Self> {
        let stack_pointer = pointer - site.frame_size as usize;
        Some(Self::Handler { address: site.handler?, frame_pointer: pointer, stack_pointer })
    }

    /// # Safety
    ///
    /// The landing must be this thread's latest, and no Rust frame between here and generated code
    /// may have anything to drop.
    pub unsafe fn jump(self, thread: &Thread) -> ! {
        // SAFETY: as the caller promises.
        unsafe {
            match self {
                Self::Handler { address, frame_pointer, stack_pointer } => {
                    thread.end_fibers_within(frame_pointer);
                    let context = thread.context.as_ptr();
                    stack::jump_to_handler(context, address, frame_pointer, stack_pointer)
                }
                Self::Host => stack::leave(thread.resume_point.load(Relaxed)),
            }
        }
    }
}

impl Running<'_> {
    /// Makes a call that releases the locks it took if it fails. An exception releases none while
    /// there are outer frames that may catch it.
    ///
    /// # Safety
    ///
    /// As for [`Mutator::call`](crate::Mutator::call).
    #[inline]
    pub unsafe fn call_from_host(
        &mut self,
        adapter: usize,
        args: &[Word],
    ) -> Result<Word, Box<Exit>> {
        let first_lock = self.local().locks.next_serial();
        // SAFETY: as the caller promises.
        let result = unsafe { self.call(adapter, args) };
        if let Err(exit) = &result
            && !(matches!(**exit, Exit::Exception { .. }) && self.thread.has_frames())
        {
            self.release_locks(first_lock);
        }
        result
    }

    /// Makes a call whose failure halts all threads.
    ///
    /// # Safety
    ///
    /// As for [`Mutator::call`](crate::Mutator::call).
    pub unsafe fn call_as_thread(
        &mut self,
        adapter: usize,
        args: impl AsRef<[Word]>,
    ) -> Result<Word, Box<Exit>> {
        // SAFETY: as the caller promises.
        let result = unsafe { self.call(adapter, args) };
        // If each halted thread halted all the others again, that would take quadratic time.
        if result.is_err() && !self.vm.is_halting() {
            self.vm.halt();
        }
        result
    }

    /// Arguments that it is given to own are dropped before the function starts, so that they keep
    /// nothing alive that the function has finished with.
    ///
    /// # Safety
    ///
    /// As for [`Mutator::call`](crate::Mutator::call).
    #[inline]
    unsafe fn call(&mut self, adapter: usize, args: impl AsRef<[Word]>) -> Result<Word, Box<Exit>> {
        let (thread, adapter) = (self.thread, self.vm.adapter(adapter));
        // A fault halts the threads for good.
        self.vm.check_not_halting().map_err(|exit| self.vm.check_sound().err().unwrap_or(exit))?;
        let stack = self.stack_for_call()?;
        let (mut inline, mut allocated) = ([0; INLINE_WORDS], Vec::new());
        let words: &mut [u64] = match args.as_ref().len() {
            ..INLINE_WORDS => &mut inline,
            count => {
                allocated.resize(count, 0);
                &mut allocated
            }
        };
        for (index, arg) in args.as_ref().iter().enumerate() {
            words[index] = self.bits_of(arg);
        }
        drop(args);

        let (outer_frame, outer_resume) = (thread.exit_frame(), thread.resume_point.load(Relaxed));
        self.local().outer_frames.push(outer_frame);
        let outer_fiber = thread.fiber_stack().map(|_| thread.leave_fibers());
        let (context, resume_point) = (thread.context.as_ptr(), thread.resume_point.as_ptr());
        // SAFETY: the caller vouches for the arguments, which no pause has moved since they were
        // read, and the image for the code.
        unsafe { stack::enter(context, adapter.address, words.as_mut_ptr(), stack, resume_point) };
        thread.end_fibers_within(0);
        outer_fiber.into_iter().for_each(|words| _ = thread.swap_stack_words(words));
        self.local().outer_frames.pop();
        thread.context.exit_frame.store(outer_frame, Relaxed);
        thread.resume_point.store(outer_resume, Relaxed);

        match self.local().exit.take() {
            Some(exit) => Err(exit),
            // SAFETY: the adapter left the result there, and a result is never a stack object.
            None => Ok(unsafe { self.word_for_host(words[0], adapter.returns_reference) }),
        }
    }

    /// The top of the thread's stack, or 0 for a nested call, which is on that stack already.
    #[inline]
    fn stack_for_call(&self) -> Result<usize, Exit> {
        let stack = &self.thread.stack;
        let marker = 0u8;
        let here = &raw const marker as usize;
        if !self.thread.has_frames() {
            Ok(stack.top())
        } else if !stack.span().contains(here) {
            Err(Exit::System("a host function called back from another stack".into()))
        } else if here < stack.limit() {
            Err(Exit::trap(TrapCode::StackOverflow))
        } else {
            Ok(0)
        }
    }

    /// Ends the innermost call from the host. It reads no frame, so it needs no stub.
    pub fn abandon_call(&mut self, exit: Exit) -> Landing {
        self.vm.note_fault(&exit);
        self.local().exit = Some(Box::new(exit));
        Landing::Host
    }

    /// Finds where to go, and leaves there what the handler or the host will need.
    #[cold]
    pub fn prepare_landing(&mut self, unwind: Unwind) -> Landing {
        catch_panic(|| self.find_handler(unwind)).unwrap_or_else(|exit| self.abandon_call(exit))
    }

    /// Without a handler, gives the exit with this activation's frames in its backtrace.
    fn find_handler(&mut self, unwind: Unwind) -> Result<Landing, Exit> {
        let found = match &unwind {
            Unwind::Throw(object) => self.catch_exception(*object),
            Unwind::Exit(Exit::Exception { object, .. }) => {
                self.catch_exception(self.vm.roots.object(object))
            }
            Unwind::Exit(exit) => self.catch_trap(exit),
        };
        let mut exit = match (found, unwind) {
            (Ok(Some(landing)), _) => return Ok(landing),
            (Err(exit), _) | (Ok(None), Unwind::Exit(exit)) => exit,
            (Ok(None), Unwind::Throw(object)) => {
                let object = self.vm.roots.add(object);
                Exit::Exception { object, carried: None, backtrace: Calls::default() }
            }
        };
        if let Some(calls) = exit.backtrace_mut() {
            self.vm.extend_calls(calls, self.thread.frames().map(|it| it.site.return_address));
        }
        Err(exit)
    }

    fn catch_exception(&self, exception: Object) -> Result<Option<Landing>, Exit> {
        self.vm.check_not_halting()?;
        self.thread.context.result.store(exception.address(), Relaxed);
        Ok(self.thread.frames().find_map(Landing::at_handler))
    }

    /// The frames that trapped have no stack maps, so the handler has the `Trap` made.
    fn catch_trap(&mut self, exit: &Exit) -> Result<Option<Landing>, Exit> {
        if !self.vm.image.catches_traps || !matches!(exit, Exit::Trap { .. } | Exit::Host { .. }) {
            return Ok(None);
        }
        let catching = self.thread.frames().find(|frame| frame.site.catches_traps);
        let Some(landing) = catching.and_then(Landing::at_handler) else { return Ok(None) };
        let Some(trace) = Trace::of_trap(exit, self.vm) else { return Ok(None) };
        // A trap that would have been caught is not why the thread ends.
        self.vm.check_not_halting()?;
        self.local().caught = Some(Trace { calls: self.trace().calls, ..trace });
        self.thread.context.result.store(0, Relaxed);
        Ok(Some(landing))
    }
}
