//! Eden's size and the promotion age.
//!
//! A small eden stays in the cache, and a large one gives objects time to die. So eden starts
//! small, and grows while collections cost more than a few percent of what it holds. Costs are
//! counted in bytes copied, not in time, so that a busy machine does not sway them.

use super::minor::{Promotion, Scavenged};
use super::pacer::Turnover;
use crate::heap::{Heap, SURVIVOR_RATIO, eden_within};
use crate::memory::{KIB, MIB};

/// Fits in the second-level cache of most cores.
const MIN_EDEN: usize = 512 * KIB;

/// What other work in a pause costs, in bytes copied.
const FRAME_COST: usize = 32;
const REMEMBERED_COST: usize = 64;
const THREAD_COST: usize = 128 * KIB;

/// Eden doubles if a collection costs more than this part of it, and halves below the other.
const GROW_ABOVE: usize = 12;
const SHRINK_BELOW: usize = 64;

/// Eden stops growing when a pause copies this much, and shrinks at twice as much: when most of
/// it survives, growth would only make pauses longer.
const PAUSE_GOAL: usize = 8 * MIB;

const INITIAL_PROMOTION_AGE: u8 = 2;
const MAX_PROMOTION_AGE: u8 = 4;

/// While ageing is futile, this part of the survivor space is still used, to see when that ends.
const SAMPLE: usize = 16;

pub struct Sizing {
    pub promotion_age: u8,
    /// Much survives, and nearly all of that survives again, so it is best copied only once.
    ageing_is_futile: bool,
    desired_eden: usize,
    /// Decaying averages: the cost that a smaller eden can lower, and the cost that it cannot.
    copying: usize,
    overhead: usize,
}

impl Sizing {
    pub fn new(heap: &Heap) -> Self {
        Self {
            promotion_age: INITIAL_PROMOTION_AGE,
            ageing_is_futile: false,
            desired_eden: smallest_eden(heap),
            copying: 0,
            overhead: 0,
        }
    }

    /// Learns from a collection that emptied a full eden, which so many threads had allocated in.
    pub fn adapt_eden(&mut self, heap: &Heap, done: &Scavenged, threads: usize, tenured: Turnover) {
        let average = |average: usize, sample: usize| (3 * average + sample) / 4;
        let copying = done.survived + done.promoted + done.remembered * REMEMBERED_COST;
        let overhead = done.roots.frames * FRAME_COST + threads.saturating_sub(1) * THREAD_COST;
        self.copying = average(self.copying, copying);
        self.overhead = average(self.overhead, overhead);

        let (eden, cost) = (heap.eden.size(), self.copying + self.overhead);
        // What is promoted soon dies, and all that lives would fit in eden, which bounds the pause.
        let eden_limit = heap.eden.space.len();
        let promotes_too_soon = tenured.freed > tenured.grown / 2 && tenured.alive < eden_limit;
        let goal = if promotes_too_soon { eden_limit } else { PAUSE_GOAL }.max(self.overhead);
        let pause_has_room = self.copying.max(copying) < goal;
        let pause_is_long = self.copying.min(copying) > 2 * goal;
        if cost.min(copying + overhead) > eden / GROW_ABOVE && pause_has_room {
            self.desired_eden = eden * 2;
        } else if cost < eden / SHRINK_BELOW || pause_is_long {
            self.desired_eden = eden / 2;
        }
    }

    /// Likewise.
    pub fn adapt_promotion(&mut self, done: &Scavenged, survivor_capacity: usize) {
        let first_time = done.survived + done.promoted - done.aged_alive;
        self.ageing_is_futile =
            first_time > survivor_capacity / 4 && done.aged_alive > done.aged / 8 * 7;
        if self.ageing_is_futile {
            self.promotion_age = 1;
        } else if done.survived > survivor_capacity / 2 {
            self.promotion_age = (self.promotion_age - 1).max(1);
        } else if done.survived < survivor_capacity / 4 {
            self.promotion_age = (self.promotion_age + 1).min(MAX_PROMOTION_AGE);
        }
    }

    pub fn promotion(&self, heap: &Heap) -> Promotion {
        let sample = heap.eden.size() / SURVIVOR_RATIO / SAMPLE;
        let beyond = if self.ageing_is_futile { sample } else { usize::MAX };
        Promotion { age: self.promotion_age, beyond }
    }

    /// Eden's next size, when the young spaces have `room` bytes and an object of `needed` bytes
    /// is waiting. Part of the room is left for what the next collection promotes.
    pub fn eden_size(&self, heap: &Heap, room: usize, needed: usize) -> usize {
        let budget = (room / 5 * 3).max(room.min(heap.settings.young_reserve()));
        let wanted = self.desired_eden.max(smallest_eden(heap)).max(4 * needed);
        eden_within(budget.min(heap.settings.young)).min(wanted.next_multiple_of(KIB))
    }
}

fn smallest_eden(heap: &Heap) -> usize {
    MIN_EDEN.max(4 * heap.settings.tlab_size.unwrap_or(0))
}
