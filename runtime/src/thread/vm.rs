//! What the threads of one runtime share, and how they are all brought to an end.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;

use super::Externs;
use super::context::Contexts;
use super::frames::SiteCache;
use super::locks::LockQueue;
use super::registry::Registry;
use super::safepoint::Safepoint;
use super::spawn::Spawned;
use crate::abi::Image;
use crate::config::{Settings, default_heaps};
use crate::events::{Event, EventLog};
use crate::gc::Collector;
use crate::heap::{Heap, SPARE_ADDRESSES};
use crate::mapping::check_room;
use crate::nmt::{self, Category};
use crate::output::Output;
use crate::owner::Owner;
use crate::root::RootTable;
use crate::{Compiler, Config, Exit, Root, SetupError};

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
    pub lock_queue: LockQueue,
    pub arguments: Vec<String>,
    pub output: Output,
    pub events: EventLog,
    pub started: Instant,
    pub owner: Owner,
    /// Relaxed throughout: whoever sets it then arms each poll with release ordering and takes
    /// each lock that a blocked thread tests it under, so no thread can miss it.
    halting: AtomicBool,
    fault: OnceLock<String>,
}

impl Vm {
    pub fn new(
        image: Arc<Image>,
        config: Config,
        externs: Box<dyn Externs>,
        compiler: Option<Arc<dyn Compiler>>,
    ) -> Result<Self, SetupError> {
        let (heap, collector) = reserve_heap(&image, &config)?;
        let (started, owner) = (Instant::now(), Owner::unique());
        Ok(Self {
            call_sites: SiteCache::new(image.clone()),
            compiler,
            logged_compilations: Mutex::new(0),
            externs,
            collector,
            // SAFETY: the heap keeps the gap for this, and each thread holds on to the heap.
            contexts: unsafe { Contexts::new(heap.contexts) },
            heap,
            roots: RootTable::default(),
            reserved_trap: OnceLock::new(),
            safepoint: Safepoint::default(),
            registry: Mutex::new(Registry::new(image.counters)),
            spawned: Spawned::default(),
            lock_queue: LockQueue::default(),
            arguments: config.arguments,
            output: Output::new(config.output, owner),
            events: EventLog::new(config.event_log.map(|log| Output::new(log, owner)), started),
            started,
            owner,
            halting: AtomicBool::new(false),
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
        self.halting.store(true, Relaxed);
        self.registry.lock().threads().for_each(|thread| thread.arm_poll());
        self.lock_queue.wake_all();
        self.spawned.wake_joiners();
    }

    pub fn is_halting(&self) -> bool {
        self.halting.load(Relaxed)
    }

    #[inline]
    pub fn check_not_halting(&self) -> Result<(), Exit> {
        if self.is_halting() { Err(Exit::Halted) } else { Ok(()) }
    }

    /// Waits for the spawned threads, gives the failure that halted them, and makes the runtime
    /// usable again. Only the embedder does this, while it has no frames.
    pub fn settle(&self) -> Result<(), Exit> {
        let failure = self.spawned.wait_for_all();
        self.halting.store(self.fault.get().is_some(), Relaxed);
        failure.map_or_else(|| self.check_sound(), Err)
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
            self.halting.store(true, Relaxed);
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
