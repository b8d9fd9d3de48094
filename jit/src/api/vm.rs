//! One heap and its threads, running one program.

#![allow(unsafe_code)]

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use unbar_runtime::{Config, Exit, Runtime, SetupError, Word};

use super::exits::{HostFailure, without_object};
use super::host::{HostFunctions, Supplied};
use super::typed::{HostFunction, LeafFunction};
use super::{Backtrace, Context, HeapRecord, Inspector, Interrupter, Modules, Program, Value};
use crate::artifact::EntryPoint;
use crate::report::{HeapCensus, HeapSnapshot};
use crate::{Error, Grants};

/// A heap with a program's statics in it, and the threads that the program has spawned.
///
/// VMs share nothing but their program's code, and each can move between threads. Dropping one stops
/// its threads and returns its memory. If a host function or a writer drops it on one of those
/// threads, the drop does not wait: the memory goes soon after that code has returned.
pub struct Vm {
    runtime: Runtime,
    modules: Arc<Modules>,
    failure: Option<HostFailure>,
}

impl Vm {
    /// A VM with the default settings, for a program that declares no `extern`.
    pub fn new(program: &Program) -> Result<Self, Error> {
        Self::builder(program).build()
    }

    /// Starts to configure a VM.
    pub fn builder(program: &Program) -> VmBuilder {
        VmBuilder {
            program: program.clone(),
            config: Config::default(),
            host: Vec::new(),
            grants: Grants::default(),
        }
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.modules.program
    }

    /// Gives access to its objects.
    #[inline]
    pub fn context(&mut self) -> Context<'_> {
        let Self { runtime, modules, failure } = self;
        Context { modules, mutator: runtime.mutator(), failure }
    }

    /// Short for [`Context::call`].
    pub fn call(&mut self, function: &str, args: &[Value]) -> Result<Option<Value>, Error> {
        self.context().call(function, args)
    }

    /// Runs `@main` as a whole program: until every thread has ended, or one has trapped. Gives the
    /// exit status. The statics keep their values from one run to the next.
    ///
    /// On one of the VM's own threads, which would wait for itself, it gives [`Error::Usage`].
    pub fn run_main(&mut self, args: &[Value]) -> Result<i32, Error> {
        self.failure = None;
        let program = self.program().clone();
        // SAFETY: it is the program's own.
        unsafe { self.run_entry(program.main()?, args) }
    }

    /// # Safety
    ///
    /// The entry must be one of this VM, and its code must stay.
    pub(super) unsafe fn run_entry(
        &mut self,
        (entry, adapter): &(EntryPoint, usize),
        args: &[Value],
    ) -> Result<i32, Error> {
        self.failure = None;
        if self.runtime.owns_this_thread() {
            let refusal = "`run_main` waits for the VM's threads, so none of them can call it";
            return Err(Error::Usage(refusal.into()));
        }
        let mut args = self.context().arguments(entry, args)?;
        // SAFETY: the arguments were just checked against the signature of this adapter's function.
        let outcome = unsafe { self.runtime.run(*adapter, &mut args) }.map_err(|exit| *exit);
        let flushed = self.runtime.flush();
        let status = match (outcome, entry.signature.result) {
            (Ok(Word::Bits(status)), Some(_)) => Ok(status as i32),
            (Ok(_), _) => Ok(0),
            (Err(Exit::Status(status)), _) => Ok(status),
            (Err(exit), _) => Err(exit),
        };
        let status = status.and_then(|status| flushed.map(|()| status));
        status.map_err(|exit| without_object(self.context().fail(exit)))
    }

    /// As [`Context::error_backtrace`].
    pub fn error_backtrace(&self) -> Option<Backtrace> {
        self.failure.as_ref().map(|failure| Backtrace::of_failure(self.program(), failure))
    }

    /// Gives other threads a way to stop this VM's calls. Its program must have been compiled with
    /// [`interruptible`](field@crate::CompileOptions::interruptible).
    pub fn interrupter(&self) -> Result<Interrupter, Error> {
        let refusal =
            "the program cannot be interrupted: compile it with `CompileOptions::interruptible`";
        let has_polls = self.program().options().interruptible;
        has_polls
            .then(|| Interrupter(self.runtime.interrupter()))
            .ok_or_else(|| Error::Usage(refusal.into()))
    }

    /// Withdraws an interrupt that came while no call ran, so that the next call does not fail. Tells
    /// whether there was one. The threads that it stopped stay so, and this waits until they have ended.
    ///
    /// On one of the VM's own threads it does nothing.
    pub fn clear_interrupt(&mut self) -> bool {
        self.runtime.clear_interrupt()
    }

    /// Gives any thread a way to look at this VM's heap and threads. From then on, each call between
    /// the host and the program costs two atomic instructions more, as it does once a program has spawned.
    pub fn inspector(&self) -> Inspector {
        let (runtime, modules) = (self.runtime.inspector(), Arc::downgrade(&self.modules));
        Inspector { runtime, modules, patience: Duration::from_secs(5) }
    }

    /// What was alive when memory first ran out, if [`VmBuilder::on_exhaustion`] asked for that.
    pub fn census_at_exhaustion(&self) -> Option<HeapCensus> {
        Some(HeapCensus::new(&self.modules, &self.runtime.exhaustion()?.census))
    }

    /// As [`Self::census_at_exhaustion`], but the snapshot has every object.
    pub fn snapshot_at_exhaustion(&self) -> Option<HeapSnapshot> {
        HeapSnapshot::new(&self.modules, self.runtime.exhaustion()?)
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub(crate) fn modules(&self) -> &Modules {
        &self.modules
    }
}

impl std::fmt::Debug for Vm {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Vm").field("program", self.program()).finish_non_exhaustive()
    }
}

/// The settings of a VM that is yet to be made. Sizes are in bytes.
#[must_use]
pub struct VmBuilder {
    program: Program,
    config: Config,
    grants: Grants,
    host: Vec<(String, Supplied)>,
}

impl VmBuilder {
    /// The limit for the whole heap, which is committed only as needed. The default is 4 GiB,
    /// or less if the machine, a cgroup or a limit on addresses allows less.
    pub fn heap(mut self, bytes: u64) -> Self {
        self.config.heap = Some(bytes);
        self
    }

    /// The limit for eden and the survivor spaces, out of the heap's.
    pub fn young(mut self, bytes: u64) -> Self {
        self.config.young = Some(bytes);
        self
    }

    /// Each thread's stack. The default is 64 MiB, reserved and not committed. Host functions run
    /// on it too, with at least 1 MiB to spare.
    pub fn stack(mut self, bytes: u64) -> Self {
        self.config.stack = bytes;
        self
    }

    /// Each fiber's stack. The default is 1 MiB, reserved and not committed. Host functions do not
    /// run on it.
    pub fn fiber_stack(mut self, bytes: u64) -> Self {
        self.config.fiber_stack = bytes;
        self
    }

    /// The size that each thread's TLAB starts with.
    pub fn tlab_size(mut self, bytes: u64) -> Self {
        self.config.tlab_size = Some(bytes);
        self
    }

    /// Whether a TLAB's size follows its thread's allocation rate. By default it does.
    pub fn tlab_resize(mut self, enabled: bool) -> Self {
        self.config.tlab_resize = enabled;
        self
    }

    /// Whether threads have TLABs, as by default, or allocate everything in shared eden.
    pub fn tlab(mut self, enabled: bool) -> Self {
        self.config.tlab = enabled;
        self
    }

    /// How many threads may share a large collection. The default is one for each core, at most 16.
    pub fn gc_threads(mut self, threads: usize) -> Self {
        self.config.gc_threads = Some(threads);
        self
    }

    /// How long a minor collection should take at most. Eden is sized to that. The default is 10 ms.
    pub fn pause_goal(mut self, goal: Duration) -> Self {
        self.config.pause_goal = Some(goal);
        self
    }

    /// Collects at every so many allocations, mixing the kinds of collection repeatably.
    pub fn gc_stress(mut self, allocations: u64) -> Self {
        self.config.gc_stress = Some(allocations);
        self
    }

    /// Checks the heap around each collection, and poisons freed memory.
    pub fn verify_heap(mut self, enabled: bool) -> Self {
        self.config.verify = enabled;
        self
    }

    /// Makes each pause first trace all that is reachable, to find what the barriers remember. Code
    /// [with no barriers](field@crate::CompileOptions::without_barriers) implies it, and other code
    /// needs it to be compared fairly with that.
    pub fn trace_all(mut self, enabled: bool) -> Self {
        self.config.trace_all = enabled;
        self
    }

    /// Samples allocation by call stack, for [`Vm::allocation_profile`]. The code is the same.
    pub fn sample_allocation(mut self, enabled: bool) -> Self {
        self.config.sample_allocation = enabled;
        self
    }

    /// What to record of the heap when memory first runs out, before the trap.
    pub fn on_exhaustion(mut self, record: HeapRecord) -> Self {
        self.config.survey_on_exhaustion = record.depth();
        self
    }

    /// The words of the command line, which `argument` reads, and a Java program gets as `args`.
    pub fn arguments(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.config.arguments = words.into_iter().map(Into::into).collect();
        self
    }

    /// Where the program prints. The default is standard output. If the writer fails or panics,
    /// the call ends with [`Error::Output`]. One that may be in non-blocking mode belongs in a
    /// [`Blocking`](crate::Blocking), as the default is.
    pub fn output(mut self, output: impl Write + Send + 'static) -> Self {
        self.config.output = Box::new(output);
        self
    }

    /// Where `write_error` writes. The default is standard error. It is flushed after each piece, and
    /// fails as [`output`](Self::output) does.
    pub fn error_output(mut self, output: impl Write + Send + 'static) -> Self {
        self.config.error_output = Some(Box::new(output));
        self
    }

    /// Logs collections, TLAB resizes, compilations and memory samples there, as JSON Lines. A failure to write
    /// stops nothing; [`Vm::run_main`] reports it at the end.
    pub fn event_log(mut self, log: impl Write + Send + 'static) -> Self {
        self.config.event_log = Some(Box::new(log));
        self
    }

    /// The files, environment and input that the program can reach. The default is none.
    ///
    /// It reaches them through `extern func @unbar.system(i32, i64, i64, i8[]): i64`, which needs no
    /// [`function`](Self::function). Java programs use that.
    pub fn grants(mut self, grants: Grants) -> Self {
        self.grants = grants;
        self
    }

    /// Supplies `extern func @name`. Any of the program's threads may call it.
    ///
    /// ```
    /// # use unbar::{CompileOptions, Context, Error, Handle, Module, Vm};
    /// let source = "
    ///     extern func @half(i64): f64
    ///     extern func @size(i8[]): i64";
    /// let program = Module::parse("host.ir", source)?.compile(&CompileOptions::default())?;
    /// let vm = Vm::builder(&program)
    ///     .function("half", |n: i64| n as f64 / 2.0)
    ///     .function("size", |cx: &mut Context, text: Handle| Ok(cx.length(&text)? as i64))
    ///     .build()?;
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// [`build`](Self::build) checks [its types](crate::typed) against the declaration. Null for a
    /// [`Handle`](crate::Handle) is a `null reference` trap. It throws and fails as with
    /// [`host`](Self::host).
    pub fn function<Shape>(mut self, name: &str, function: impl HostFunction<Shape>) -> Self {
        self.host.push((name.to_owned(), function.supply()));
        self
    }

    /// Supplies `extern leaf func @name`, as in `.leaf("sin", |x: f64| x.sin())`.
    ///
    /// Generated code calls it directly. So collections and interrupts wait for it, and what the
    /// program has printed may not have been written yet. A panic goes on from the enclosing call.
    pub fn leaf<Shape>(mut self, name: &str, function: impl LeafFunction<Shape>) -> Self {
        self.host.push((name.to_owned(), function.supply()));
        self
    }

    /// As [`function`](Self::function), for a signature that is known only at run time.
    ///
    /// It gets arguments of the declared types, and must return the declared result, or `None` if
    /// there is none. It throws by returning [`Error::throw`], or the [`Error::Exception`] of a call
    /// that it made. An [`Error::Trap`] can be caught by `catch_all`. Any other error ends the host's
    /// enclosing call, which returns it. So does a panic, which goes on from that call.
    pub fn host(
        mut self,
        name: &str,
        function: impl Fn(&mut Context, &[Value]) -> Result<Option<Value>, Error>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.host.push((name.to_owned(), Supplied::untyped(function)));
        self
    }

    /// Reserves the heap. Fails if a setting makes no sense, or if an `extern` has no function
    /// of its sort and signature.
    pub fn build(self) -> Result<Vm, Error> {
        let modules = Arc::new(Modules::new(self.program.clone()));
        let host = HostFunctions::new(modules.clone(), self.host, self.grants)?;
        let compiler = self.program.tiers().map(|tiers| tiers.clone() as _);
        // SAFETY: the image was made from this program's code, which the host holds. The host
        // checks each result against its declared type, and makes only what the passes allow for.
        // It has checked the signature of each leaf.
        let runtime = unsafe {
            Runtime::new(self.program.loaded().image.clone(), self.config, host, compiler)
        };
        let runtime = runtime.map_err(|error| match error {
            SetupError::BadOption(problem) => Error::Usage(problem),
            SetupError::System(cause) => Error::System(format!("cannot set up the VM: {cause}")),
        })?;
        Ok(Vm { runtime, modules, failure: None })
    }
}
