//! One pause: all that happens while the threads are stopped.

mod eden;
mod record;
mod trace_all;

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::buffers::Promotion;
use super::compact::compact;
use super::minor::{Marking, Minor, Scavenged};
use super::old::Old;
use super::sizing::Sizing;
use super::verify::Verifier;
use super::{Collector, Goal, Request, Roots, World};
use crate::Exit;
use crate::events::{Cause, Collection, EventLog};
use crate::exit::catch_panic;
use crate::heap::{Heap, Young};
use crate::memory::KIB;
use crate::stats::{GcStats, PauseHistogram};
use record::PauseReport;

/// How many bytes the last pause of marking may scan. If there is more, the marker carries on.
const LAST_PAUSE_BUDGET: usize = 256 * KIB;

/// What only pauses use.
pub struct PauseState {
    pub counts: GcStats,
    pub pauses: PauseHistogram,
    heap: Arc<Heap>,
    young: Young,
    minor: Minor,
    sizing: Sizing,
    verifier: Option<Verifier>,
    last_sample: Option<Instant>,
    /// The bytes that the last pause found, if each traces everything.
    traced: usize,
}

/// What the thread that asked for a pause needs to know of it.
pub struct Paused {
    /// There is no room for the object that the request was about.
    pub out_of_memory: bool,
    /// It must call [`Collector::drop_dead_host_data`].
    pub has_dead_host_data: bool,
}

impl Collector {
    /// `started` is when the threads were asked to stop. An error is a fault, unless the pause has
    /// not begun.
    pub fn pause(
        &self,
        world: &mut impl World,
        events: &EventLog,
        request: Request,
        started: Instant,
    ) -> Result<Paused, Exit> {
        let mut state = self.state.lock();
        let mut old = self.old.lock();
        let report = catch_panic(|| state.run(world, events, &mut old, request))?;
        state.record(events, &old, &report, request.cause, started.elapsed());
        self.wants_help.store(old.is_behind(0), Relaxed);
        old.hand_over();
        let has_dead_host_data = self.host_data.lock().has_dead();
        Ok(Paused { out_of_memory: report.out_of_memory, has_dead_host_data })
    }
}

impl PauseState {
    pub fn new(heap: &Arc<Heap>, old: &mut Old) -> io::Result<Self> {
        let mut state = Self {
            counts: GcStats::default(),
            pauses: PauseHistogram::default(),
            heap: heap.clone(),
            young: Young::new(heap.clone()),
            minor: Minor::new(heap.clone(), old.crew.clone()),
            sizing: Sizing::new(heap),
            verifier: heap.settings.verify.then(|| Verifier::new(heap)).transpose()?,
            last_sample: None,
            traced: 0,
        };
        state.reopen_eden(old, Collection::Full, heap.limit(), 0);
        Ok(state)
    }

    fn run(
        &mut self,
        world: &mut impl World,
        events: &EventLog,
        old: &mut Old,
        request: Request,
    ) -> Result<PauseReport, Exit> {
        if old.was_interrupted() {
            return Err(Exit::fault("the marker panicked"));
        }
        let eden_used = self.heap.eden.claimed();
        let pretenured = if self.heap.eden.is_tenured() { eden_used } else { 0 };
        let (young_needed, tenured_needed) = match request.goal {
            Goal::YoungRoom(size) => (size, 0),
            Goal::TenuredRoom(size) => (0, size),
            _ => (0, 0),
        };
        world.freeze_fibers();
        old.active_threads = self.retire_threads(world);
        old.weaks.adopt_born();
        if self.heap.settings.trace_all {
            let refused = |cause| Exit::System(format!("cannot trace the heap: {cause}"));
            self.remember_by_tracing(world, old).map_err(refused)?;
        }
        let remembered_objects = self.minor.remembered.len();
        self.verify(world, old, "before a collection")?;
        self.close_tenured_eden(old);
        let (large_before, tenured_before) = (old.large.used(), old.space.used() - pretenured);

        let (mut kind, mut scavenged) = (Collection::Full, Scavenged::default());
        if request.goal != Goal::Full {
            old.pacer.count_young(eden_used);
            let is_sample = self.is_sample(request);
            (kind, scavenged) = self.collect_minor(world, old, request);
            self.enqueue_cleared(old);
            if is_sample {
                self.sizing.adapt(&self.heap, &scavenged, old.active_threads, old.pacer.turnover);
            }
        }
        let reserve = self.heap.settings.young_reserve();
        if old.large.committed() != 0 && old.room_beside(tenured_needed) < 4 * reserve {
            old.large.trim();
        }
        // A full collection would abandon the cycle that `gc mark` waits for, however often it asked.
        let is_short = old.room_beside(tenured_needed) < reserve
            && request.goal != Goal::StartMarking { held: true };
        if kind == Collection::Full || is_short {
            let promoted = scavenged.promoted;
            (kind, scavenged) = (Collection::Full, self.collect_full(world, old));
            scavenged.promoted += promoted;
            if old.room_beside(tenured_needed) < 4 * reserve {
                old.space.trim(0);
            }
        }

        let room = old.room_beside(tenured_needed);
        let out_of_memory = room < reserve && young_needed + tenured_needed != 0;
        let room = if out_of_memory { old.room_beside(0) } else { room };
        let lanes = self.reopen_eden(old, kind, room, young_needed);
        if kind != Collection::Full && tenured_needed == 0 {
            self.plan_tenured(old, request, &scavenged, lanes);
        }
        self.keep_remembered(&scavenged);
        self.prepare_threads(world, events, old, eden_used);
        self.verify(world, old, kind.phase_after())?;
        Ok(PauseReport {
            kind,
            eden_used,
            pretenured,
            large_before,
            tenured_before,
            remembered_objects,
            scavenged,
            out_of_memory,
        })
    }

    fn collect_minor(
        &mut self,
        roots: &mut impl Roots,
        old: &mut Old,
        request: Request,
    ) -> (Collection, Scavenged) {
        let may_end = old.should_end_marking();
        let marking = self.choose_marking(old, request);
        if marking != Marking::GoesOn {
            old.start_marking(request.goal == Goal::StartMarking { held: true });
        }
        let chosen = request.choices.map(|choices| Promotion::at_age(choices.promotion_age));
        let promotion = chosen.unwrap_or_else(|| self.sizing.promotion(&self.heap));
        let is_timed = self.is_sample(request) && self.heap.settings.stress.is_none();
        let started = (is_timed && self.sizing.is_worth_timing()).then(Instant::now);
        let scavenged = self.minor.collect(roots, &mut self.young, old, promotion, marking);
        if let Some(started) = started {
            self.sizing.time(&scavenged, started.elapsed());
        }
        old.release_hold_if_pressed();

        // The roots, the young objects and the remembered set have all just been shaded, so once
        // nothing is grey, all that is reachable is black.
        if (may_end || marking == Marking::Whole)
            && old.complete_marks(|marker| marker.trace(|tracer| tracer.scan(LAST_PAUSE_BUDGET)))
        {
            self.minor.remembered.retain(|&object| old.marker.is_marked(object));
            old.end_marking();
            return (Collection::MarkEnd, scavenged);
        }
        match marking {
            Marking::Starts => (Collection::MarkStart, scavenged),
            Marking::GoesOn | Marking::Follows => (Collection::Minor, scavenged),
            // It did not shade the immortal objects, so it could not go on as a cycle.
            Marking::Whole => unreachable!("a whole trace leaves nothing grey"),
        }
    }

    /// Whether this collection finds a young eden that has filled, and so shows what survives one.
    fn is_sample(&self, request: Request) -> bool {
        let eden = &self.heap.eden;
        request.cause == Cause::EdenFull && !eden.is_tenured() && eden.claimed() > eden.size() / 2
    }

    fn choose_marking(&self, old: &Old, request: Request) -> Marking {
        let is_due =
            matches!(request.goal, Goal::StartMarking { .. }) || old.should_start_marking();
        let traces_whole = match request.choices {
            Some(choices) => is_due && choices.traces_whole,
            None => self.is_sample(request) && self.sizing.prefers_whole_trace(old),
        };
        match old.is_idle() {
            true if traces_whole => Marking::Whole,
            true if is_due => Marking::Starts,
            _ => Marking::GoesOn,
        }
    }

    fn collect_full(&mut self, roots: &mut impl Roots, old: &mut Old) -> Scavenged {
        old.abandon_cycle();
        let scavenged =
            self.minor.collect(roots, &mut self.young, old, Promotion::at_age(0), Marking::Follows);
        old.large.trim();
        compact(&self.heap, roots, old);
        scavenged
    }

    /// It follows any end of marking, so that it revives no `Weak`, and goes through the barrier as a
    /// thread's stores would.
    fn enqueue_cleared(&mut self, old: &mut Old) {
        let (heap, is_marking) = (&self.heap, old.is_marking());
        old.weaks.enqueue_cleared(|target, _, weak| {
            let is_needed = is_marking || heap.young().contains(weak.address());
            if is_needed && heap.old().contains(target.address()) && target.try_remember() {
                self.minor.remembered.push(target);
            }
        });
    }

    /// Keeps the promise Kept. It comes last, when the slots hold their final addresses.
    fn keep_remembered(&mut self, scavenged: &Scavenged) {
        let old = self.heap.old();
        let kept = scavenged.roots.kept.iter().filter_map(|slot| slot.load_within(old));
        self.minor.remembered.extend(kept.filter(|object| object.try_remember()));
    }

    fn verify(&mut self, roots: &mut impl Roots, old: &Old, phase: &str) -> Result<(), Exit> {
        let Some(verifier) = &mut self.verifier else { return Ok(()) };
        let checked = verifier.check(&self.heap, roots, &self.young, old, &self.minor.remembered);
        checked.map_err(|flaw| Exit::fault(format!("heap verification failed {phase}: {flaw}")))
    }
}

impl Collection {
    fn phase_after(self) -> &'static str {
        match self {
            Self::Minor => "after a minor collection",
            Self::MarkStart => "at the start of marking",
            Self::MarkEnd => "at the end of marking",
            Self::Full => "after a full collection",
        }
    }
}
