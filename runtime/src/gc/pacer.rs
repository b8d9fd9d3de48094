//! When a marking cycle starts, and how fast it must go to end before tenured space is full.
//!
//! The *headroom* is how far tenured space may grow before the next cycle starts. That cycle's
//! *allowance* is how far it may grow while marking runs.

use crate::memory::MIB;

/// Tenured space may always grow this much between cycles, if the heap's limit allows.
const MIN_HEADROOM: usize = 8 * MIB;

/// It may always grow this much during a cycle, if the heap's limit allows.
const MIN_ALLOWANCE: usize = 32 * MIB;

/// Up to this size, tenured space may peak at twice what is alive. Beyond it memory counts for more
/// than time, and the program helps to mark sooner.
const ROOMY: usize = 256 * MIB;

/// Less growth than this is never worth a cycle.
const MIN_GROWTH: usize = MIB / 4;

/// A program that promotes nothing may still drop tenured data. Its heap is marked again once it
/// has allocated this many times its size, which makes the cost slight.
const IDLE_CYCLE_RATIO: usize = 256;

/// What recent cycles found in tenured space, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Turnover {
    /// These two are decaying sums over the cycles.
    grown: usize,
    freed: usize,
    /// What the last cycle traced.
    pub alive: usize,
    /// Whether what is promoted soon dies, and all that lives would fit in eden.
    pub promotes_too_soon: bool,
}

pub struct Pacer {
    pub turnover: Turnover,
    /// What the last cycle left in use.
    left: usize,
    /// The most that tenured space can hold.
    ceiling: usize,
    eden_limit: usize,
    trigger: usize,
    allocated_young: usize,
}

impl Pacer {
    pub fn new(ceiling: usize, eden_limit: usize) -> Self {
        let mut pacer = Self {
            turnover: Turnover::default(),
            left: 0,
            ceiling,
            eden_limit,
            trigger: 0,
            allocated_young: 0,
        };
        pacer.plan(0, 0, 0);
        pacer
    }

    /// Sets the start of the next cycle, after one that left `used` bytes of `before`, and traced
    /// `traced` of them. Gives how much will probably be allocated until that next cycle has freed any.
    pub fn plan(&mut self, before: usize, used: usize, traced: usize) -> usize {
        let grown = self.turnover.grown / 4 * 3 + before.saturating_sub(self.left);
        let freed = self.turnover.freed / 4 * 3 + before.saturating_sub(used);
        let promotes_too_soon = freed > grown / 2 && traced < self.eden_limit;
        self.turnover = Turnover { grown, freed, alive: traced, promotes_too_soon };
        self.left = used;
        // What was allocated during this cycle has survived it, and as much will be during the
        // next. The aim is that all of this together stays within the slack.
        let during = used - traced;
        let slack = traced.min(ROOMY).max(traced / 3 * 2);
        let headroom = slack.saturating_sub(2 * during).clamp(slack / 4, slack - slack / 4);
        let headroom = headroom.max(MIN_HEADROOM).min(self.room(used) / 2);
        self.trigger = used + headroom;
        self.allocated_young = 0;
        (headroom + (headroom / 2).max(during + during / 2)).min(self.room(used))
    }

    pub fn count_young(&mut self, bytes: usize) {
        self.allocated_young += bytes;
    }

    /// Whether a good part of tenured space has come since the last cycle.
    pub fn has_grown(&self, used: usize) -> bool {
        used.saturating_sub(self.left) >= MIN_GROWTH.max(used / 4)
    }

    pub fn is_due(&self, used: usize) -> bool {
        used >= self.trigger
            || (used >= MIN_HEADROOM && self.allocated_young / IDLE_CYCLE_RATIO >= used)
    }

    pub fn schedule(&self, used: usize) -> Schedule {
        let allowance = used.clamp(MIN_ALLOWANCE, ROOMY).max(used / 5);
        Schedule { start: used, allowance: allowance.min(self.room(used) / 4 * 3) }
    }

    fn room(&self, used: usize) -> usize {
        self.ceiling.saturating_sub(used)
    }
}

/// One cycle's promise: to trace all that was there at its start, should that all be alive, before
/// `allowance` more bytes are in use.
pub struct Schedule {
    start: usize,
    allowance: usize,
}

impl Schedule {
    /// What has been promoted or born tenured during the cycle.
    pub fn allocated(&self, used: usize) -> usize {
        used - self.start
    }

    /// The first quarter of the allowance is free, so a marker that keeps up is never helped.
    pub fn is_behind(&self, used: usize, traced: usize) -> bool {
        let grace = self.allowance / 4;
        let Some(late) = self.allocated(used).checked_sub(grace) else { return false };
        let due = late as u128 * self.start as u128;
        traced as u128 * (self.allowance - grace) as u128 <= due
    }

    /// Whether a held cycle must be let go, lest it cause a full collection.
    pub fn is_pressed(&self, used: usize) -> bool {
        self.allocated(used) > self.allowance / 2
    }
}
