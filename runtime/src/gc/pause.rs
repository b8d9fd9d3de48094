//! One pause: all that happens while the threads are stopped.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::compact::compact;
use super::minor::{Minor, Promotion, Scavenged};
use super::old::Old;
use super::sizing::Sizing;
use super::verify::Verifier;
use super::{Collector, Goal, Request, Roots, World};
use crate::Exit;
use crate::events::{Cause, Collection, Event, EventLog, milliseconds};
use crate::exit::catch_panic;
use crate::heap::{Eden, Heap, Young};
use crate::memory::KIB;
use crate::stats::{GcStats, HeapStats, PauseHistogram};

/// How many bytes the last pause of marking may scan. If there is more, the marker carries on.
const LAST_PAUSE_BUDGET: usize = 256 * KIB;

/// The least time between two memory samples in the event log, while only minor collections run.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);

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
}

/// What a pause did. Sizes are in bytes.
struct Report {
    kind: Collection,
    eden_used: usize,
    tenured_before: usize,
    scavenged: Scavenged,
    out_of_memory: bool,
}

/// What the thread that asked for a pause needs to know of it.
pub struct Paused {
    /// There is no room for the object that the request was about.
    pub out_of_memory: bool,
}

impl Collector {
    /// `started` is when the threads were asked to stop. Any error is a fault.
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
        Ok(Paused { out_of_memory: report.out_of_memory })
    }
}

impl PauseState {
    pub fn new(heap: &Arc<Heap>, old: &mut Old) -> io::Result<Self> {
        let mut state = Self {
            counts: GcStats::default(),
            pauses: PauseHistogram::default(),
            heap: heap.clone(),
            young: Young::new(heap.clone()),
            minor: Minor::new(heap.clone()),
            sizing: Sizing::new(heap),
            verifier: heap.settings.verify.then(|| Verifier::new(heap)).transpose()?,
            last_sample: None,
        };
        state.reopen_eden(old, Collection::Full, heap.limit(), 0, 1);
        Ok(state)
    }

    fn run(
        &mut self,
        world: &mut impl World,
        events: &EventLog,
        old: &mut Old,
        request: Request,
    ) -> Result<Report, Exit> {
        if old.was_interrupted() {
            return Err(Exit::fault("the marker panicked"));
        }
        let (eden_used, tenured_before) = (self.heap.eden.claimed(), old.space.used());
        let (young_needed, tenured_needed) = match request.goal {
            Goal::YoungRoom(size) => (size, 0),
            Goal::TenuredRoom(size) => (0, size),
            _ => (0, 0),
        };
        let active_threads = self.retire_threads(world);
        self.verify(world, old, "before a collection")?;

        let (mut kind, mut scavenged) = (Collection::Full, Scavenged::default());
        if request.goal != Goal::Full {
            old.pacer.count_young(eden_used);
            (kind, scavenged) = self.collect_minor(world, old, request);
            if request.cause == Cause::EdenFull && eden_used > self.heap.eden.size() / 2 {
                self.sizing.adapt_eden(&self.heap, &scavenged, active_threads, old.pacer.turnover);
                self.sizing.adapt_promotion(&scavenged, self.young.survivor_capacity());
            }
        }
        let reserve = self.heap.settings.young_reserve();
        // A full collection would abandon the cycle that `gc mark` waits for, however often it asked.
        let is_short = old.space.room_beside(tenured_needed) < reserve
            && request.goal != Goal::StartMarking { held: true };
        if kind == Collection::Full || is_short {
            let promoted = scavenged.promoted;
            (kind, scavenged) = (Collection::Full, self.collect_full(world, old));
            scavenged.promoted += promoted;
            if old.space.room_beside(tenured_needed) < 4 * reserve {
                old.space.trim(0);
            }
        }

        let room = old.space.room_beside(tenured_needed);
        let out_of_memory = room < reserve && young_needed + tenured_needed != 0;
        let room = if out_of_memory { old.space.room_beside(0) } else { room };
        self.reopen_eden(old, kind, room, young_needed, active_threads);
        self.keep_remembered(&scavenged);
        self.prepare_threads(world, events, old, eden_used);
        self.verify(world, old, kind.phase_after())?;
        Ok(Report { kind, eden_used, tenured_before, scavenged, out_of_memory })
    }

    /// Takes the threads' TLABs and remembered objects. Gives how many had allocated, and
    /// numbers their lanes of eden.
    fn retire_threads(&mut self, world: &mut impl World) -> usize {
        let mut active = 0;
        self.minor.remembered.append(world.remembered_by_ended_threads());
        world.for_each_thread(|thread| {
            thread.tlab.lane = active;
            active += usize::from(thread.tlab.is_active());
            thread.tlab.retire(thread.context);
            self.minor.remembered.append(thread.remembered);
        });
        active
    }

    fn collect_minor(
        &mut self,
        roots: &mut impl Roots,
        old: &mut Old,
        request: Request,
    ) -> (Collection, Scavenged) {
        let may_end = old.should_end_marking();
        let starts = match request.goal {
            Goal::StartMarking { .. } => old.is_idle(),
            _ => old.should_start_marking(),
        };
        if starts {
            old.start_marking(request.goal == Goal::StartMarking { held: true });
        }
        let adaptive = self.sizing.promotion(&self.heap);
        let promotion = request.promotion_age.map_or(adaptive, Promotion::at_age);
        let scavenged = self.minor.collect(roots, &mut self.young, old, promotion, starts);
        old.release_hold_if_pressed();

        // The roots, the young objects and the remembered set have all just been shaded, so once
        // nothing is grey, all that is reachable is black.
        if may_end {
            old.marker.scan(LAST_PAUSE_BUDGET);
            if old.marker.is_drained() {
                self.minor.remembered.retain(|&object| old.marker.is_marked(object));
                old.end_marking();
                return (Collection::MarkEnd, scavenged);
            }
        }
        (if starts { Collection::MarkStart } else { Collection::Minor }, scavenged)
    }

    fn collect_full(&mut self, roots: &mut impl Roots, old: &mut Old) -> Scavenged {
        old.abandon_cycle();
        let scavenged =
            self.minor.collect(roots, &mut self.young, old, Promotion::at_age(0), false);
        compact(&self.heap, roots, old);
        scavenged
    }

    /// The promise Kept. It comes last, when the slots hold their final addresses.
    fn keep_remembered(&mut self, scavenged: &Scavenged) {
        let old = self.heap.old();
        let kept = scavenged.roots.kept.iter().filter_map(|slot| slot.load_within(old));
        self.minor.remembered.extend(kept.filter(|object| object.try_remember()));
    }

    fn reopen_eden(
        &mut self,
        old: &mut Old,
        after: Collection,
        room: usize,
        needed: usize,
        threads: usize,
    ) {
        let size = self.sizing.eden_size(&self.heap, room, needed);
        let spare_room = if after == Collection::Full { 0 } else { room / 2 };
        self.young.reopen_eden(size, Eden::lanes_for(threads, size, needed), spare_room);
        old.young_footprint = self.young.footprint();
    }

    fn prepare_threads(
        &self,
        world: &mut impl World,
        events: &EventLog,
        old: &Old,
        eden_used: usize,
    ) {
        world.for_each_thread(|thread| {
            thread.context.marking.store(old.is_marking().into(), Relaxed);
            let from = thread.tlab.size();
            thread.tlab.adapt(&self.heap.settings, eden_used, self.heap.eden.size());
            if thread.tlab.size() != from {
                events.record(Event::TlabResize {
                    thread: thread.id,
                    from,
                    to: thread.tlab.size(),
                });
            }
        });
    }

    fn verify(&mut self, roots: &mut impl Roots, old: &Old, phase: &str) -> Result<(), Exit> {
        let Some(verifier) = &mut self.verifier else { return Ok(()) };
        let checked = verifier.check(&self.heap, roots, &self.young, old);
        checked.map_err(|flaw| Exit::fault(format!("heap verification failed {phase}: {flaw}")))
    }

    fn record(
        &mut self,
        events: &EventLog,
        old: &Old,
        report: &Report,
        cause: Cause,
        pause: Duration,
    ) {
        self.pauses.record(pause);
        self.counts.promoted_bytes += report.scavenged.promoted as u64;
        self.counts.concurrent_cycles += u64::from(report.kind == Collection::MarkEnd);
        match report.kind {
            Collection::Full => self.counts.full += 1,
            _ => self.counts.minor += 1,
        }

        if !events.is_on() {
            return;
        }
        events.record(Event::Collection {
            kind: report.kind,
            cause,
            pause_ms: milliseconds(pause),
            eden_bytes: report.eden_used,
            survived_bytes: report.scavenged.survived,
            promoted_bytes: report.scavenged.promoted,
            tenured_before: report.tenured_before,
            tenured_after: old.space.used(),
        });
        let is_stale = self.last_sample.is_none_or(|last| last.elapsed() >= SAMPLE_INTERVAL);
        if is_stale || report.kind != Collection::Minor {
            self.last_sample = Some(Instant::now());
            events.record_memory(self.heap_stats(old));
        }
    }

    pub fn heap_stats(&self, old: &Old) -> HeapStats {
        HeapStats {
            limit: self.heap.settings.heap as u64,
            young_limit: self.heap.settings.young as u64,
            eden_size: self.heap.eden.size() as u64,
            eden_used: self.heap.eden.claimed() as u64,
            eden_limit: self.heap.eden.space.len() as u64,
            largest_young_object: self.heap.largest_young_object() as u64,
            survivor_used: self.young.survivors().len() as u64,
            tenured_used: old.space.used() as u64,
            tenured_committed: old.space.committed() as u64,
            released_bytes: old.space.released() as u64,
            promotion_age: self.sizing.promotion_age,
        }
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
