//! A call from generated code to the host.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::Mutator;
use crate::abi::Extern;
use crate::nmt::{self, Category};
use crate::thread::Running;
use crate::{Exit, Word};

/// A call that has yet to let pauses in, so that its arguments can be read where they lie.
pub struct HostCall<'t> {
    thread: Running<'t>,
    index: usize,
    declared: &'t Extern,
    words: *const u64,
}

impl<'t> HostCall<'t> {
    /// # Safety
    ///
    /// `words` must hold the arguments of that host function, until the thread next blocks.
    #[inline]
    pub(super) unsafe fn new(thread: &'t mut Running, index: usize, words: *const u64) -> Self {
        let &mut Running { thread, vm } = thread;
        Self { thread: Running { thread, vm }, index, declared: &vm.image.externs[index], words }
    }

    /// Which of `Image::externs` is called.
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// Panics if there is no such argument.
    #[inline]
    pub fn argument(&self, position: usize) -> Word {
        let is_reference = self.declared.references[position];
        // SAFETY: the buffer has a word for each flag, and only `run` can let a pause in. What is
        // passed to the host is never a stack object.
        unsafe { self.thread.word_for_host(self.words.add(position).read(), is_reference) }
    }

    /// Runs the host's code, which holds up no pause, and gives its result as generated code holds it.
    ///
    /// [`Exit::Exception`] is thrown into the calling frames. Any other error ends the enclosing
    /// [`Mutator::call`], unless it is a trap that they catch.
    ///
    /// It is an [`Exit::Fault`] to return bits for a reference or the reverse, or to return or
    /// throw an object of another heap. The runtime knows no types, so the caller of
    /// [`Runtime::new`](super::Runtime::new) answers for the rest.
    #[inline]
    pub fn run(
        mut self,
        body: impl FnOnce(&mut Mutator) -> Result<Word, Box<Exit>>,
    ) -> Result<u64, Box<Exit>> {
        let (vm, returns_reference) = (self.thread.vm, self.declared.returns_reference);
        // SAFETY: every thread is in an `Arc`, and this copy of it is never dropped.
        let mut thread = ManuallyDrop::new(unsafe { Arc::from_raw(self.thread.thread) });
        let outcome = self.thread.blocked(|| {
            let mutator = Mutator::of(&mut thread);
            vm.output.flush().map_err(Exit::Output)?;
            // What the embedder allocates is not Unbar's.
            let mut result = nmt::within(Category::Unknown, || body(mutator))?;
            mutator.box_wide(&mut result).map(|()| result)
        });
        let object = match &outcome {
            Ok(Word::Ref(object)) => object.as_ref(),
            Err(exit) if let Exit::Exception { object, .. } = &**exit => Some(object),
            _ => None,
        };
        let flaw = match &outcome {
            Ok(Word::Bits(_)) if returns_reference => "returned bits for a reference",
            Ok(Word::Ref(_) | Word::Packed(_)) if !returns_reference => {
                "returned a reference for bits"
            }
            _ if object.is_some_and(|object| !vm.roots.owns(object)) => {
                "gave an object of another heap"
            }
            _ => return outcome.map(|result| self.thread.bits_of(&result)),
        };
        Err(fault(self.index, flaw))
    }
}

#[cold]
fn fault(index: usize, flaw: &str) -> Box<Exit> {
    Exit::fault(format!("host function {index} {flaw}")).into()
}
