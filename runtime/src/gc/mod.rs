//! The collectors: a copying one for the young spaces, a concurrent marker and sweeper for tenured
//! space, and a compacting one as the last resort.
//!
//! Every pause starts as a minor collection. Marking begins and ends in such pauses. A *cycle* is
//! one marking with the sweep that follows it. A cycle that the program steps through with
//! `gc mark` is *held*.
//!
//! The collectors know no threads, frames or locks. A thread comes to them as a [`Caller`], and a
//! pause sees all threads as a [`World`], which has the [`Roots`].

mod buffers;
mod census;
mod compact;
mod ephemerons;
mod graph;
mod host_data;
mod marker;
mod minor;
mod old;
mod pacer;
mod pause;
mod requests;
mod roots;
mod scavenger;
mod sizing;
mod stress;
mod sweep;
mod tasks;
mod threads;
mod tracer;
mod verify;
mod walk;
mod weaks;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;

#[cfg(all(test, not(loom)))]
pub use ephemerons::{ResumableTrace, resolve};
pub use host_data::drop_host_value;
pub use roots::{Holder, Roots, for_each_root};
pub use stress::Stress;
pub use threads::{Caller, StoppedThread, World};

use crate::background::Background;
use crate::events::Cause;
use crate::findings::{Anchor, Depth, Survey};
use crate::heap::{Heap, Object};
use crate::stats::{GcStats, HeapStats, Pauses};
use host_data::HostData;
use old::Old;
use pause::PauseState;
use weaks::SharedWeaks;

/// Locks are taken in the order of these fields, after the registry of threads.
pub struct Collector {
    state: Mutex<PauseState>,
    old: Background<Old>,
    weaks: Arc<SharedWeaks>,
    host_data: Arc<Mutex<HostData>>,
    /// Marking or sweeping may need the mutators' help. It is a hint, so relaxed access will do.
    wants_help: AtomicBool,
    heap: Arc<Heap>,
}

impl Collector {
    pub fn new(heap: &Arc<Heap>) -> io::Result<Self> {
        let mut old = Old::new(heap.clone())?;
        Ok(Self {
            state: Mutex::new(PauseState::new(heap, &mut old)?),
            weaks: old.weaks.shared.clone(),
            host_data: old.host_data.clone(),
            old: Background::new(old),
            wants_help: AtomicBool::new(false),
            heap: heap.clone(),
        })
    }

    /// No pause can fall between the reading of the figures and `visit`. The threads need not be
    /// stopped.
    pub fn with_heap_stats<T>(&self, visit: impl FnOnce(HeapStats) -> T) -> T {
        let state = self.state.lock();
        visit(state.heap_stats(&self.old.lock()))
    }

    /// The threads must be stopped. `anchors` gives what holds the heap, once the fibers are frozen.
    pub fn survey<W: World>(
        &self,
        world: &mut W,
        depth: Depth,
        anchors: impl FnOnce(&mut W) -> Vec<(Anchor, Object)>,
    ) -> io::Result<Survey> {
        // The marker reads what freezing replaces.
        let _parked_marker = self.old.lock();
        world.freeze_fibers();
        let anchors = anchors(world);
        let graph = (depth == Depth::Graph).then(|| graph::graph(&self.heap, &anchors));
        Ok(Survey { census: census::census(&self.heap, &anchors)?, graph: graph.transpose()? })
    }

    pub fn stats(&self) -> (GcStats, Pauses, HeapStats) {
        let state = self.state.lock();
        (state.counts, state.pauses.summary(), state.heap_stats(&self.old.lock()))
    }
}

/// What a pause is asked to do, at least.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub goal: Goal,
    pub cause: Cause,
    /// These replace the choices that the pause would make by itself.
    pub choices: Option<Choices>,
}

/// What a pause is free to choose.
#[derive(Clone, Copy, Debug)]
pub struct Choices {
    pub promotion_age: u8,
    /// Whether the next eden is opened in tenured space, if there is room.
    pub pretenures: bool,
    /// Whether a cycle that starts does all its marking in this pause.
    pub traces_whole: bool,
}

impl Request {
    pub const MINOR: Self = Self::new(Goal::Minor, Cause::Requested);
    pub const FULL: Self = Self::new(Goal::Full, Cause::Requested);

    pub const fn new(goal: Goal, cause: Cause) -> Self {
        Self { goal, cause, choices: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Minor,
    /// Make room in eden for an object of this size, or trap.
    YoungRoom(usize),
    /// Make room in tenured space for an object of this size, or trap.
    TenuredRoom(usize),
    /// Start marking, unless a cycle is under way. A held cycle advances only when it is told to.
    StartMarking {
        held: bool,
    },
    Full,
}
