//! Tenured space with the state of its collection: idle, marking or sweeping. The large space is
//! here too, because what it holds must fit beside tenured space, and later in it.

#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;

use super::host_data::HostData;
use super::marker::{Marker, MarkingTrace};
use super::pacer::{Pacer, Schedule};
use super::sweep::Sweep;
use super::weaks::WeakLists;
use crate::background::Work;
use crate::crew::Crew;
use crate::heap::{Heap, LargeSpace, Tenured, Unzeroed, YoungNeeds};
use crate::machine::CORES;
use crate::memory::{KIB, MIB, Span};
use crate::sync::Access;

/// How many bytes are marked under the lock at a time. A pause may have to wait for that long.
pub const STEP: usize = 32 * KIB;

/// When a crew marks, each of its threads does this much at a time, to be worth waking.
const SHARED_STEP: usize = 512 * KIB;

/// A smaller tenured space is marked by one thread.
const MIN_SHARED: usize = 32 * MIB;

/// Sweeping this many bytes costs about as much as marking one.
const SWEEP_SPEED: usize = 8;

/// Examining a `Weak` costs about as much as marking this many bytes.
const WEAK_COST: usize = 64;

enum Phase {
    Idle,
    Marking { schedule: Schedule, held: bool },
    Sweeping(Sweep),
}

pub struct Old {
    pub space: Tenured,
    pub large: LargeSpace,
    pub marker: Marker,
    pub weaks: WeakLists,
    pub host_data: Arc<Mutex<HostData>>,
    pub pacer: Pacer,
    /// What eden and the survivor spaces take of the heap's limit.
    pub young_footprint: usize,
    /// How many threads allocated before the last pause.
    pub active_threads: usize,
    pub crew: Crew,
    phase: Phase,
    /// How many cycles have started.
    cycles: u64,
    /// Stress collections must repeat exactly, so they get no background thread, and a crew of one
    /// unless they are told otherwise.
    concurrent: bool,
    /// Stays set if a step panics, after which the marks cannot be trusted.
    stepping: bool,
}

impl Old {
    pub fn new(heap: Arc<Heap>) -> io::Result<Self> {
        Ok(Self {
            pacer: Pacer::new(heap.limit() - heap.settings.young_reserve(), heap.eden.space.len()),
            concurrent: heap.settings.stress.is_none(),
            marker: Marker::new(heap.clone())?,
            weaks: WeakLists::new(heap.clone()),
            host_data: Arc::default(),
            active_threads: 1,
            crew: match (heap.settings.stress, heap.settings.gc_threads) {
                (None, threads) => Crew::new(threads),
                (Some(_), None | Some(1)) => Crew::new(Some(1)),
                (Some(_), Some(threads)) => Crew::stressed(threads),
            },
            large: LargeSpace::new(heap.clone()),
            space: Tenured::new(heap),
            young_footprint: 0,
            phase: Phase::Idle,
            cycles: 0,
            stepping: false,
        })
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.phase, Phase::Idle)
    }

    pub fn is_marking(&self) -> bool {
        matches!(self.phase, Phase::Marking { .. })
    }

    pub fn is_held(&self) -> bool {
        matches!(self.phase, Phase::Marking { held: true, .. })
    }

    pub fn was_interrupted(&self) -> bool {
        self.stepping
    }

    /// The number of the cycle that is under way.
    pub fn cycle(&self) -> Option<u64> {
        (!self.is_idle()).then_some(self.cycles)
    }

    /// Where the marks still tell the living from the dead.
    pub fn unswept(&self) -> Span {
        match &self.phase {
            Phase::Sweeping(sweep) => sweep.unswept(),
            _ => Span::default(),
        }
    }

    pub fn should_start_marking(&self) -> bool {
        self.is_idle()
            && (self.pacer.is_due(self.space.used()) || self.host_data.lock().wants_cycle())
    }

    pub fn should_end_marking(&self) -> bool {
        self.is_marking() && !self.is_held() && self.has_run_dry()
    }

    /// Whether marking has done all that it can outside a pause.
    fn has_run_dry(&self) -> bool {
        self.marker.is_drained() && self.weaks.are_examined()
    }

    /// Whether there is marking or sweeping to do outside a pause.
    fn can_advance(&self) -> bool {
        match self.phase {
            Phase::Idle => false,
            Phase::Marking { held, .. } => !held && !self.has_run_dry(),
            Phase::Sweeping(_) => true,
        }
    }

    /// Whether a mutator that is about to allocate so many bytes should help first.
    pub fn is_behind(&self, bytes: usize) -> bool {
        let used = self.space.used() + bytes;
        self.can_advance()
            && match &self.phase {
                Phase::Marking { schedule, .. } => schedule.is_behind(used, self.marker.traced()),
                _ => {
                    self.space.bytes_in_holes() < self.young_footprint + bytes
                        || self.pacer.is_due(used)
                }
            }
    }

    /// Does about as much work as marking `budget` bytes.
    pub fn advance(&mut self, budget: usize) {
        let interrupted = std::mem::replace(&mut self.stepping, true);
        match &mut self.phase {
            Phase::Marking { held: false, .. } => {
                self.marker.trace(|tracer| tracer.scan(budget));
                if self.marker.is_drained() {
                    self.weaks.examine(&mut self.marker, budget.div_ceil(WEAK_COST));
                }
            }
            Phase::Sweeping(sweep) => {
                if sweep.step(budget * SWEEP_SPEED, &mut self.space, &self.marker.marks) {
                    self.phase = Phase::Idle;
                }
            }
            Phase::Idle | Phase::Marking { held: true, .. } => {}
        }
        self.stepping = interrupted;
    }

    /// How many cores the program leaves idle. It is 0 unless there is much to mark.
    pub fn spare_cores(&self) -> usize {
        let is_large = self.concurrent && self.space.used() >= MIN_SHARED;
        if is_large { CORES.saturating_sub(self.active_threads.max(1)) } else { 0 }
    }

    /// Does one step on at most so many cores, and says how many bytes of marking it was worth.
    pub fn step_with(&mut self, cores: usize) -> usize {
        let threads = if cores > 1 { cores.min(self.crew.threads()) } else { 1 };
        let is_marking = matches!(self.phase, Phase::Marking { held: false, .. });
        if threads == 1 || !is_marking || self.marker.is_drained() {
            self.advance(STEP);
            return STEP;
        }
        let interrupted = std::mem::replace(&mut self.stepping, true);
        self.marker.scan_with(&self.crew.eager(threads), threads * SHARED_STEP);
        self.stepping = interrupted;
        threads * SHARED_STEP
    }

    fn young_needs(&self) -> YoungNeeds {
        YoungNeeds {
            memory: self.young_footprint + self.large.committed(),
            large: self.large.used(),
        }
    }

    /// What the heap's limit leaves for eden and the survivor spaces, once an object of `size` bytes,
    /// if not 0, has been born tenured.
    pub fn room_beside(&self, size: usize) -> usize {
        let large = YoungNeeds { memory: self.large.committed(), ..self.young_needs() };
        self.space.room_beside(size, large).unwrap_or(0)
    }

    /// Memory in the large space. It takes at most half of the room that is left, since a survivor
    /// may have to be copied, and dead tenured objects are freed only while there is room to wait.
    pub fn allocate_large(&mut self, size: usize) -> Option<Unzeroed> {
        let needs = YoungNeeds { large: self.large.used() + size, ..self.young_needs() };
        self.large.allocate(size, self.space.room_beside(0, needs)? / 2)
    }

    /// Memory for an eden in tenured space, unless that would leave many smaller holes unused, or
    /// little room.
    pub fn allocate_eden(&mut self, size: usize) -> Option<Span> {
        self.space.room_beside(4 * size, self.young_needs())?;
        Some(self.allocate(size, self.space.bytes_in_holes() > 4 * size)?.span)
    }

    /// Takes back what the threads did not claim of such an eden.
    ///
    /// # Safety
    ///
    /// The span must be that, and be given once.
    pub unsafe fn give_back(&mut self, unclaimed: Span) {
        if self.is_marking() {
            self.marker.marks.clear(unclaimed, Access::Alone);
        }
        // SAFETY: as the caller promises.
        unsafe { self.space.give_back(unclaimed) };
    }

    /// Has the background thread fault in what the next pause will promote, and any tenured eden.
    pub fn plan_prefault(&mut self, eden: Option<Span>, bytes: usize) {
        let frontier = self.space.extent().end;
        let start = eden.filter(|eden| eden.end == frontier).map_or(frontier, |eden| eden.start);
        let has_room =
            bytes != 0 && self.space.room_beside(4 * bytes, self.young_needs()).is_some();
        self.space.plan_prefault(start, if has_room { bytes } else { 0 });
    }

    /// Memory for what is born tenured. During marking it is born black, and the caller sees to it
    /// that the next pause scans it.
    pub fn allocate(&mut self, size: usize, reuse_only: bool) -> Option<Unzeroed> {
        let memory = self.space.allocate(size, self.young_needs(), reuse_only)?;
        if self.is_marking() {
            self.marker.marks.set(memory.span, Access::Alone);
        }
        self.release_hold_if_pressed();
        Some(memory)
    }

    pub fn set_held(&mut self, hold: bool) {
        if let Phase::Marking { held, .. } = &mut self.phase {
            *held = hold;
        }
    }

    pub fn release_hold_if_pressed(&mut self) {
        if let Phase::Marking { schedule, held } = &mut self.phase {
            *held &= !schedule.is_pressed(self.space.used());
        }
    }

    /// It must be called in a pause, while no cycle is under way.
    pub fn start_marking(&mut self, held: bool) {
        self.cycles += 1;
        self.host_data.lock().start_cycle();
        self.weaks.start_cycle();
        self.phase = Phase::Marking { schedule: self.pacer.schedule(self.space.used()), held };
    }

    /// The pause must have shaded all that the program holds. This has `scan` work off what is
    /// grey, and then what `Weak`s keep alive. If that leaves nothing grey, all that is reachable
    /// is black: it forgets what is not, and gives `true`.
    pub fn complete_marks(&mut self, mut scan: impl FnMut(&mut Marker)) -> bool {
        scan(&mut self.marker);
        let is_complete = self.marker.is_drained()
            && self.weaks.mark_values(&mut MarkingTrace { marker: &mut self.marker, scan });
        if is_complete {
            self.marker.forget_dead_immortals();
            self.weaks.sift_marked(&self.marker);
            self.host_data.lock().sift_old(self.marker.traced(), |it| self.marker.is_marked(it));
        }
        is_complete
    }

    /// Starts the sweep. It follows [`Old::complete_marks`] in the same pause.
    pub fn end_marking(&mut self) {
        let Phase::Marking { schedule, .. } = &self.phase else { return };
        let traced = self.marker.traced();
        let live = traced + schedule.allocated(self.space.used());
        self.marker.reset();
        let keep = self.pacer.plan(self.space.used(), live, traced);
        self.space.start_over(live);
        self.phase = Phase::Sweeping(Sweep::new(self.space.extent(), keep));
    }

    /// The pause must go on to compact, which makes up for an unfinished sweep.
    pub fn abandon_cycle(&mut self) {
        self.weaks.start_cycle();
        if !self.is_idle() {
            self.marker.reset();
            self.marker.marks.clear(self.space.extent(), Access::Alone);
            self.phase = Phase::Idle;
        }
    }
}

impl Work for Old {
    fn is_ready(&self) -> bool {
        self.concurrent && (self.space.wants_prefault() || self.can_advance())
    }

    fn step(&mut self) {
        self.step_with(self.spare_cores());
    }

    fn errand(&mut self) -> Option<impl FnOnce() + use<>> {
        self.space.wants_prefault().then(|| self.space.prefault())
    }
}
