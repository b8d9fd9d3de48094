//! One heap with its threads, as the embedder owns it.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::thread::Builder;

use super::memory_sampler::MemorySampler;
use super::remote::Remote;
use super::{Host, Inspector, Interrupter, Mutator};
use crate::abi::Image;
use crate::exit::Gravity;
use crate::findings::{Sampled, Survey};
use crate::mapping::check_room_for_thread;
use crate::nmt::{self, Category};
use crate::thread::{Running, Thread, Vm};
use crate::{Callers, Calls, Compiler, Config, Exit, SetupError, Stats, Word};

/// A heap, its collectors, and the threads that run one program on it.
///
/// Dropping it halts and joins those threads, and returns all its memory. If that happens on
/// [one of them](Self::owns_this_thread), it only halts them, and a new thread does the rest.
pub struct Runtime {
    parts: ManuallyDrop<Parts>,
    remote: Remote,
    /// Not `Sync`, since [`Runtime::stats`] plays the embedder's thread. It is `Send`: that thread
    /// is tied to a stack only during a call, which borrows the runtime.
    one_user: PhantomData<Cell<()>>,
}

struct Parts {
    /// The embedder's thread.
    thread: Arc<Thread>,
    _sampler: Option<MemorySampler>,
}

impl Runtime {
    /// Reserves a heap and makes the statics and strings in it. No thread starts until needed,
    /// but for an event log's sampler.
    ///
    /// # Safety
    ///
    /// - The image must be true to its code, which must keep the contract of [`abi`](crate::abi).
    /// - So must the code that `compiler` gives.
    /// - The code must stay mapped until the host has been dropped, which may be later than the
    ///   runtime. A host that owns the code ensures that.
    /// - Each result of a host function must be a value of the type that the code expects, and each
    ///   object that the host returns or throws of a class that the code allows for. The runtime
    ///   checks only what [`HostCall::run`](super::HostCall::run) says, and [`Host::serve`] must give
    ///   no result but that one's.
    /// - Each of [`Host::leaves`] that the code calls must have the signature that the code expects.
    pub unsafe fn new(
        image: Arc<Image>,
        config: Config,
        host: impl Host + 'static,
        compiler: Option<Arc<dyn Compiler>>,
    ) -> Result<Self, SetupError> {
        let _scope = nmt::scope(Category::Internal);
        let vm = Arc::new(Vm::new(image, config, Box::new(host), compiler)?);
        let sampler = vm.events.is_on().then(|| MemorySampler::start(&vm)).transpose()?;
        let parts = Parts { thread: Thread::attach(&vm, false)?, _sampler: sampler };
        if vm.image.catches_traps && parts.run(|thread| thread.reserve_trap()).is_err() {
            return Err(SetupError::BadOption("the heap is too small for the program".into()));
        }
        Ok(Self { parts: ManuallyDrop::new(parts), remote: Remote::new(vm), one_user: PhantomData })
    }

    /// The embedder's thread. Any OS thread may play it.
    #[inline]
    pub fn mutator(&mut self) -> &mut Mutator {
        Mutator::of(&mut self.parts.thread)
    }

    /// Whether the caller is on a thread that this runtime started: in a host function, a writer or
    /// a destructor.
    pub fn owns_this_thread(&self) -> bool {
        self.vm().owner.owns_this_thread()
    }

    /// Runs a whole program: calls its main function, and then waits for its threads. If the call
    /// fails they are halted instead, before any of them can get a lock that it held. On
    /// [one of them](Self::owns_this_thread) it would wait for ever.
    ///
    /// # Safety
    ///
    /// As for [`Mutator::call`].
    pub unsafe fn run(&mut self, adapter: usize, args: &mut [Word]) -> Result<Word, Box<Exit>> {
        args.iter_mut().try_for_each(|arg| self.mutator().box_wide(arg))?;
        // SAFETY: the caller vouches for the arguments.
        let result = self.parts.run(|thread| unsafe { thread.call_as_thread(adapter, args) });
        self.parts.run(|thread| thread.release_locks(0));
        Exit::gravest(result, self.vm().settle())
    }

    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.remote.clone())
    }

    /// From here on, calls to and from the host cost what they do in a program that has spawned.
    pub fn inspector(&self) -> Inspector {
        self.parts.run(|thread| thread.vm.safepoint.share());
        Inspector(self.remote.clone())
    }

    /// The heap when memory first ran out, if the configuration asked for that.
    pub fn exhaustion(&self) -> Option<Arc<Survey>> {
        self.vm().exhaustion.get()?.clone()
    }

    /// The samples are in no order. It gives `None` unless the configuration asked for them.
    pub fn allocation_samples(&self) -> Option<Vec<Sampled>> {
        self.vm().samples.as_ref().map(|samples| samples.lock().all())
    }

    /// Gives those calls with the leases that make them readable.
    pub fn calls(&self, callers: Callers) -> Calls {
        self.vm().calls(callers.return_addresses())
    }

    /// Withdraws an interrupt that no call has reported, once the threads that it stopped have ended.
    /// Tells whether there was one. Any other failure of theirs stays for the next call. On
    /// [one of them](Self::owns_this_thread) it does nothing.
    pub fn clear_interrupt(&mut self) -> bool {
        let is_pending = self.vm().is_interrupted() && !self.owns_this_thread();
        if is_pending
            && let Err(failure) = self.vm().settle()
            && failure.gravity() == Gravity::Failure
        {
            self.vm().spawned.report(failure);
            self.vm().halt();
        }
        is_pending
    }

    /// Writes out what the program has printed, and the event log.
    pub fn flush(&self) -> Result<(), Exit> {
        let vm = self.vm();
        vm.record_compilations();
        vm.events.write();
        let unlogged = |cause| Exit::System(format!("cannot write the event log: {cause}"));
        vm.output.flush().map_err(Exit::Output).and(vm.events.flush().map_err(unlogged))
    }

    /// The figures so far. Spawned threads are stopped while they are read.
    pub fn stats(&self) -> Stats {
        self.parts.run(|thread| thread.stats())
    }

    /// When the runtime was set up.
    pub fn started(&self) -> std::time::Instant {
        self.vm().started
    }

    /// The generated code's counters, summed over all threads.
    pub fn counters(&self) -> Vec<u64> {
        self.vm().registry.lock().counters()
    }

    fn vm(&self) -> &Vm {
        &self.parts.thread.vm
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.remote.disconnect();
        self.vm().halt();
        let is_own_thread = self.owns_this_thread();
        // SAFETY: the field is not used again.
        let parts = unsafe { ManuallyDrop::take(&mut self.parts) };
        if !is_own_thread {
            return drop(parts);
        }
        // If no thread can start, the memory is lost, which is better than waiting for ever.
        let parts = ManuallyDrop::new(parts);
        let finish = move || drop(ManuallyDrop::into_inner(parts));
        let builder = Builder::new().name("unbar-drop".into());
        drop(check_room_for_thread().and_then(|()| builder.spawn(finish)));
    }
}

impl Parts {
    fn run<T>(&self, body: impl FnOnce(&mut Running) -> T) -> T {
        // SAFETY: while the runtime is not lent out as a mutator, its thread is blocked, and only
        // one OS thread at a time has the runtime.
        unsafe { self.thread.run(body) }
    }
}

impl Drop for Parts {
    fn drop(&mut self) {
        // Nobody is left to hear of a thread's failure.
        drop(self.thread.vm.settle());
        self.run(|thread| thread.detach());
    }
}
