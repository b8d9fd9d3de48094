//! One heap with its threads, as the embedder owns it.

use std::sync::Arc;

use crate::abi::Image;
use crate::nmt::{self, Category};
use crate::sampler::Sampler;
use crate::thread::Thread;
use crate::vm::Vm;
use crate::{Config, Exit, Host, Mutator, SetupError, Stats, Word};

/// A heap, its collectors, and the threads that run one program on it.
///
/// Dropping it halts and joins those threads, and returns all its memory.
pub struct Runtime {
    mutator: Mutator,
    _sampler: Option<Sampler>,
}

// SAFETY: a `Mutator` is tied to an OS thread only while generated frames are on its stack. This
// one has such frames only inside a call that borrows the runtime, which then cannot move.
unsafe impl Send for Runtime {}

impl Runtime {
    /// Reserves a heap and makes the statics and strings in it. No thread starts until needed,
    /// but for an event log's sampler.
    ///
    /// # Safety
    ///
    /// The image must be true to its code, which must keep the contract of [`abi`](crate::abi)
    /// and stay mapped until the runtime has been dropped.
    pub unsafe fn new(
        image: Arc<Image>,
        config: Config,
        host: Box<dyn Host>,
    ) -> Result<Self, SetupError> {
        let _scope = nmt::scope(Category::Internal);
        let vm = Arc::new(Vm::new(image, config, host)?);
        let sampler = vm.events.is_on().then(|| Sampler::start(&vm)).transpose()?;
        Ok(Self { mutator: Mutator::new(Thread::attach(&vm, false)?), _sampler: sampler })
    }

    /// The embedder's thread. Any OS thread may play it.
    pub fn mutator(&mut self) -> &mut Mutator {
        &mut self.mutator
    }

    /// Runs a whole program: calls its main function, and then waits for its threads. If the call
    /// fails they are halted instead, before any of them can get a lock that it held.
    ///
    /// # Safety
    ///
    /// As for [`Mutator::call`].
    pub unsafe fn run(&mut self, adapter: usize, args: &[Word]) -> Result<Word, Exit> {
        // SAFETY: the caller vouches for the arguments.
        let result = self.mutator.run(|thread| unsafe { thread.call_as_thread(adapter, args) });
        let waited = self.wait_for_threads();
        match result {
            Ok(_) | Err(Exit::Halted) => waited.and(result),
            Err(exit) => Err(exit),
        }
    }

    /// Ends the embedder's part in a program: releases its locks, and waits until every spawned
    /// thread has ended. Gives the failure that halted them, if there was one.
    fn wait_for_threads(&mut self) -> Result<(), Exit> {
        self.mutator.run(|thread| thread.release_locks(0));
        self.mutator.vm().settle()
    }

    /// Stops every spawned thread at its next poll, and waits for that.
    fn halt_threads(&mut self) {
        let vm = self.mutator.vm();
        vm.halt();
        // The caller already has a reason to stop, which a thread's own failure does not replace.
        drop(vm.settle());
    }

    /// Writes out what the program has printed, and the event log.
    pub fn flush(&self) -> Result<(), Exit> {
        let vm = self.mutator.vm();
        let unlogged = |cause| Exit::System(format!("cannot write the event log: {cause}"));
        vm.output.flush().map_err(Exit::Output).and(vm.events.flush().map_err(unlogged))
    }

    /// The figures so far. Spawned threads are stopped while they are read.
    pub fn stats(&self) -> Stats {
        self.mutator.run(|thread| thread.stats())
    }

    /// The generated code's counters, summed over all threads.
    pub fn counters(&self) -> Vec<u64> {
        self.mutator.vm().registry.lock().counters()
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.halt_threads();
        self.mutator.run(|thread| thread.detach());
    }
}
