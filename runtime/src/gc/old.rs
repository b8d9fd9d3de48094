//! Tenured space with the state of its collection: idle, marking or sweeping.

use std::io;
use std::sync::Arc;

use super::marker::Marker;
use super::pacer::{Pacer, Schedule};
use super::sweep::Sweep;
use crate::background::Work;
use crate::heap::{Heap, Tenured};
use crate::memory::{KIB, Span};

/// How many bytes are marked under the lock at a time. A pause may have to wait for that long.
pub const STEP: usize = 32 * KIB;

/// Sweeping this many bytes costs about as much as marking one.
const SWEEP_SPEED: usize = 8;

enum Phase {
    Idle,
    Marking { schedule: Schedule, held: bool },
    Sweeping(Sweep),
}

pub struct Old {
    pub space: Tenured,
    pub marker: Marker,
    pub pacer: Pacer,
    /// What the young spaces take of the heap's limit.
    pub young_footprint: usize,
    phase: Phase,
    /// How many cycles have started.
    cycles: u64,
    /// Stress collections must repeat exactly, so they get no background thread.
    concurrent: bool,
    /// Stays set if a step panics, after which the marks cannot be trusted.
    stepping: bool,
}

impl Old {
    pub fn new(heap: Arc<Heap>) -> io::Result<Self> {
        Ok(Self {
            pacer: Pacer::new(heap.limit() - heap.settings.young_reserve()),
            concurrent: heap.settings.stress.is_none(),
            marker: Marker::new(heap.clone())?,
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
        self.is_idle() && self.pacer.is_due(self.space.used())
    }

    pub fn should_end_marking(&self) -> bool {
        self.is_marking() && !self.is_held() && self.marker.is_drained()
    }

    /// Whether there is marking or sweeping to do outside a pause.
    fn can_advance(&self) -> bool {
        match self.phase {
            Phase::Idle => false,
            Phase::Marking { held, .. } => !held && !self.marker.is_drained(),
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
            Phase::Marking { held: false, .. } => self.marker.scan(budget),
            Phase::Sweeping(sweep) => {
                if sweep.step(budget * SWEEP_SPEED, &mut self.space, &mut self.marker.marks) {
                    self.phase = Phase::Idle;
                }
            }
            Phase::Idle | Phase::Marking { held: true, .. } => {}
        }
        self.stepping = interrupted;
    }

    /// Zeroed memory for an object that is born tenured. During marking it is born black: the
    /// caller remembers it, so the next pause scans it.
    pub fn allocate(&mut self, size: usize) -> Option<Span> {
        let span = self.space.allocate(size, self.young_footprint)?;
        if self.is_marking() {
            self.marker.marks.set(span);
        }
        self.release_hold_if_pressed();
        Some(span)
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

    /// In a pause, when idle.
    pub fn start_marking(&mut self, held: bool) {
        self.cycles += 1;
        self.phase = Phase::Marking { schedule: self.pacer.schedule(self.space.used()), held };
    }

    /// In a pause, when all that is reachable is black.
    pub fn end_marking(&mut self) {
        let Phase::Marking { schedule, .. } = &self.phase else { return };
        let traced = self.marker.traced();
        let live = traced + schedule.allocated(self.space.used());
        self.marker.reset();
        let keep = self.pacer.plan(self.space.used(), live, traced);
        self.space.start_over(live);
        self.phase = Phase::Sweeping(Sweep::new(self.space.extent(), keep));
    }

    /// In a pause that goes on to compact, which makes up for an unfinished sweep.
    pub fn abandon_cycle(&mut self) {
        if !self.is_idle() {
            self.marker.reset();
            self.marker.marks.clear(self.space.extent());
            self.phase = Phase::Idle;
        }
    }
}

impl Work for Old {
    fn is_ready(&self) -> bool {
        self.concurrent && self.can_advance()
    }

    fn step(&mut self) {
        self.advance(STEP);
    }
}
