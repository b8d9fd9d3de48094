//! What the threads of one runtime share, and how they are all brought to an end.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;

use super::Externs;
use super::context::Contexts;
use super::fibers::Fibers;
use super::frames::SiteCache;
use super::locks::LockQueue;
use super::registry::Registry;
use super::safepoint::Safepoint;
use super::sampling::Samples;
use super::spawn::Spawned;
use crate::abi::{Image, TrapCode};
use crate::config::{Settings, default_heaps};
use crate::events::{Event, EventLog};
use crate::findings::Survey;
use crate::gc::Collector;
use crate::heap::{Heap, SPARE_ADDRESSES};
use crate::mapping::check_room;
use crate::nmt::{self, Category};
use crate::output::{ErrorOutput, Output};
use crate::owner::Owner;
use crate::root::RootTable;
use crate::{Compiler, Config, Exit, Root, SetupError};

/// What the threads are to do. The last two differ only in the exit that they give.
const RUN: u8 = 0;
const HALT: u8 = 1;
const INTERRUPT: u8 = 2;

pub struct Vm {
    pub image: Arc<Image>,
    pub call_sites: SiteCache,
    compiler: Option<Arc<dyn Compiler>>,
    /// How many of its compilations the event log has.
    logged_compilations: Mutex<usize>,
    pub externs: Box<dyn Externs>,
    pub heap: Arc<Heap>,
    pub collector: Collector,
    pub roots: RootTable,
    /// What a handler gets if there is no room for its `Trap`.
    pub reserved_trap: OnceLock<Root>,
    pub safepoint: Safepoint,
    pub contexts: Contexts,
    pub registry: Mutex<Registry>,
    pub spawned: Spawned,
    /// Relaxed access is enough: the one thread sets it for good, before it starts another.
    pub(super) has_spawned: AtomicBool,
    pub fibers: Fibers,
    pub lock_queue: LockQueue,
    pub arguments: Vec<String>,
    pub output: Output,
    pub error_output: ErrorOutput,
    pub events: EventLog,
    /// `None` unless allocation is sampled.
    pub samples: Option<Mutex<Samples>>,
    /// The heap when memory first ran out, unless it could not be recorded.
    pub exhaustion: OnceLock<Option<Arc<Survey>>>,
    /// How many inspectors want only backtraces. It is a hint, so relaxed access will do.
    pub(super) backtrace_requests: AtomicUsize,
    pub started: Instant,
    pub owner: Owner,
    /// All access is relaxed: whoever sets it then arms each poll with release ordering and takes
    /// each lock that a blocked thread tests it under, so no thread can miss it.
    order: AtomicU8,
    /// This lock is held throughout an interrupt, whose waking must not reach into the call after
    /// the one it ended.
    interrupting: Mutex<()>,
    fault: OnceLock<String>,
}

impl Vm {
    pub fn new(
        image: Arc<Image>,
        mut config: Config,
        externs: Box<dyn Externs>,
        compiler: Option<Arc<dyn Compiler>>,
    ) -> Result<Self, SetupError> {
        config.trace_all |= !image.has_barriers;
        let (heap, collector) = reserve_heap(&image, &config)?;
        let (started, owner) = (Instant::now(), Owner::unique());
        Ok(Self {
            call_sites: SiteCache::new(image.clone()),
            fibers: Fibers::new(&image, &heap.settings),
            compiler,
            logged_compilations: Mutex::new(0),
            externs,
            collector,
            // SAFETY: the heap keeps the gap for this, and each thread holds on to the heap.
            contexts: unsafe { Contexts::new(heap.contexts) },
            heap,
            roots: RootTable::new(owner),
            reserved_trap: OnceLock::new(),
            safepoint: Safepoint::alone(),
            registry: Mutex::new(Registry::new(image.counters)),
            spawned: Spawned::default(),
            has_spawned: false.into(),
            lock_queue: LockQueue::default(),
            arguments: config.arguments,
            output: Output::new(config.output, owner),
            error_output: ErrorOutput::new(config.error_output),
            events: EventLog::new(config.event_log.map(|log| Output::new(log, owner)), started),
            samples: config.sample_allocation.then(Mutex::default),
            exhaustion: OnceLock::new(),
            backtrace_requests: 0.into(),
            started,
            owner,
            order: RUN.into(),
            interrupting: Mutex::default(),
            fault: OnceLock::new(),
            image,
        })
    }

    /// A small stack is at most doubled, so that it is still a limit.
    pub fn extra_stack(&self) -> usize {
        self.image.extra_stack.min(self.heap.settings.stack)
    }

    pub fn compiler(&self) -> Result<&dyn Compiler, Exit> {
        self.compiler.as_deref().ok_or_else(|| Exit::fault("the program has no compiler"))
    }

    /// Records what has been compiled since the last call. The compiler serves many heaps, and so
    /// writes to no log itself.
    pub fn record_compilations(&self) {
        let mut logged = self.logged_compilations.lock();
        for compilation in
            self.compiler.iter().flat_map(|it| it.compilations(*logged)).collect::<Vec<_>>()
        {
            self.events.record(Event::compilation(compilation, self.started));
            *logged += 1;
        }
    }

    /// Makes every thread leave generated code at its next poll, and wakes those that wait.
    pub fn halt(&self) {
        self.stop_threads(HALT);
    }

    /// As [`Vm::halt`], for any OS thread. Each thread ends with a trap, and so with its backtrace.
    pub fn interrupt(&self) {
        let _interrupting = self.interrupting.lock();
        self.stop_threads(INTERRUPT);
    }

    fn stop_threads(&self, order: u8) {
        // The first cause stands.
        _ = self.order.compare_exchange(RUN, order, Relaxed, Relaxed);
        self.registry.lock().threads().for_each(|thread| thread.arm_poll());
        self.lock_queue.wake_all();
        self.spawned.wake_joiners();
    }

    #[inline]
    pub fn is_halting(&self) -> bool {
        self.order.load(Relaxed) != RUN
    }

    pub fn is_interrupted(&self) -> bool {
        self.order.load(Relaxed) == INTERRUPT
    }

    #[inline]
    pub fn check_not_halting(&self) -> Result<(), Exit> {
        if self.is_halting() { Err(self.cause_of_halt()) } else { Ok(()) }
    }

    #[cold]
    fn cause_of_halt(&self) -> Exit {
        if self.is_interrupted() { Exit::trap(TrapCode::Interrupted) } else { Exit::Halted }
    }

    /// Waits for the spawned threads, gives the failure or the interrupt that halted them, and makes
    /// the runtime usable again. Only the embedder does this, while it has no frames.
    pub fn settle(&self) -> Result<(), Exit> {
        let failure = self.spawned.wait_for_all();
        let interrupting = self.interrupting.lock();
        let was = self.order.swap(if self.fault.get().is_some() { HALT } else { RUN }, Relaxed);
        drop(interrupting);
        let interrupt = || (was == INTERRUPT).then(|| Exit::trap(TrapCode::Interrupted));
        failure.or_else(interrupt).map_or_else(|| self.check_sound(), Err)
    }

    /// If the exit is a fault, the heap cannot be trusted any more, and everything halts for good.
    pub fn note_fault(&self, exit: &Exit) {
        if let Exit::Fault { .. } = exit {
            self.record_fault(exit);
            self.halt();
        }
    }

    /// The part of [`Vm::note_fault`] that takes no lock, and so can be done in a pause.
    pub fn record_fault(&self, exit: &Exit) {
        if let Exit::Fault { message, .. } = exit {
            self.fault.get_or_init(|| message.clone());
            self.order.store(HALT, Relaxed);
        }
    }

    pub fn check_sound(&self) -> Result<(), Exit> {
        self.fault.get().map_or(Ok(()), |message| Err(Exit::fault(message)))
    }
}

fn reserve_heap(image: &Arc<Image>, config: &Config) -> Result<(Arc<Heap>, Collector), SetupError> {
    let reserve = |default_heap| {
        let heap = Arc::new(Heap::new(image, Settings::new(config, default_heap)?)?);
        let collector = nmt::within(Category::Gc, || Collector::new(&heap))?;
        Ok((heap, collector))
    };
    if let Some(size) = config.heap {
        return reserve(size as usize);
    }
    // The addresses beside the first stack are for further threads, and for the host.
    let room = |size: usize| (config.stack as usize).saturating_add(SPARE_ADDRESSES.min(size / 2));
    let leaves_room = |size| reserve(size).ok().filter(|_| check_room(room(size)).is_ok());
    if let Some(reserved) = default_heaps().find_map(leaves_room) {
        return Ok(reserved);
    }
    // The smallest that suits the other settings has the best chance, or else the aptest error.
    let heaps: Vec<_> = default_heaps().collect();
    let mut attempts = heaps.iter().rev().copied().map(reserve);
    let suitable = attempts.find(|attempt| !matches!(attempt, Err(SetupError::BadOption(_))));
    suitable.unwrap_or_else(|| reserve(heaps[0]))
}
