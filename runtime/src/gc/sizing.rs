//! Eden's size, the promotion age, and whether new objects go straight to tenured space.
//!
//! A small eden stays in the cache, and a large one gives objects time to die. So eden starts
//! small, and grows while collections cost more than a few percent of what it holds. Costs are
//! counted in bytes copied, not in time, so that one late pause on a busy machine does not sway
//! them. Time only says, slowly, how many bytes the pause goal is worth.

use std::time::Duration;

use super::buffers::Promotion;
use super::minor::Scavenged;
use super::old::Old;
use super::pacer::Turnover;
use crate::heap::{Heap, SURVIVOR_RATIO, eden_within};
use crate::memory::{KIB, MIB};

/// An eden of this size fits in the second-level cache of most cores.
const MIN_EDEN: usize = 512 * KIB;

/// What other work in a pause costs, in bytes copied.
const FRAME_COST: usize = 32;
const REMEMBERED_COST: usize = 64;
const THREAD_COST: usize = 128 * KIB;

/// Eden doubles if a collection costs more than this part of it, and halves below the other.
const GROW_ABOVE: usize = 12;
const SHRINK_BELOW: usize = 64;

/// Eden stops growing when a pause copies this much that goes on to live long, and shrinks at twice
/// as much: growth would only make pauses longer.
const ENOUGH_COPYING: usize = 8 * MIB;

/// A byte of cost is taken to need so many nanoseconds, until a large enough collection has been
/// timed.
const INITIAL_PACE: f64 = 0.5;
const MIN_TIMED_COST: usize = 256 * KIB;

const INITIAL_PROMOTION_AGE: u8 = 2;
const MAX_PROMOTION_AGE: u8 = 4;

/// While ageing is futile, this part of the survivor space is still used, to see when that ends.
const SAMPLE: usize = 16;

/// The most edens in a row that are tenured, before a young one shows whether all still survives.
const MAX_PRETENURED_RUN: usize = 16;

pub struct Sizing {
    pub promotion_age: u8,
    /// Much survives, and nearly all of that survives again, so it is best copied only once.
    ageing_is_futile: bool,
    desired_eden: usize,
    /// Decaying averages: the cost that a smaller eden can lower, and the cost that it cannot.
    copying: usize,
    overhead: usize,
    /// A decaying average of the nanoseconds for each byte of cost.
    pace: f64,
    latest: Latest,
    /// The length of the latest run of tenured edens, and how many of them are yet to come.
    run: usize,
    run_left: usize,
}

/// The latest collection of a young eden.
#[derive(Default)]
struct Latest {
    cost: usize,
    is_much_remembered: bool,
}

impl Sizing {
    pub fn new(heap: &Heap) -> Self {
        Self {
            promotion_age: INITIAL_PROMOTION_AGE,
            ageing_is_futile: false,
            desired_eden: smallest_eden(heap),
            copying: 0,
            overhead: 0,
            pace: INITIAL_PACE,
            latest: Latest::default(),
            run: 0,
            run_left: 0,
        }
    }

    /// Reading the clock would be a good part of a small collection.
    pub fn is_worth_timing(&self) -> bool {
        self.copying + self.overhead >= MIN_TIMED_COST / 2
    }

    /// Learns how fast this machine collects this program's objects.
    pub fn time(&mut self, done: &Scavenged, elapsed: Duration) {
        let cost = done.copying_cost() + done.roots.frames * FRAME_COST;
        if cost >= MIN_TIMED_COST {
            let pace = (elapsed.as_nanos() as f64 / cost as f64).min(2.0 * self.pace);
            self.pace += (pace - self.pace) / 4.0;
        }
    }

    /// Learns from a collection that emptied a full young eden, which so many threads had allocated in.
    pub fn adapt(&mut self, heap: &Heap, done: &Scavenged, threads: usize, tenured: Turnover) {
        let cost = done.copying_cost();
        self.latest =
            Latest { cost, is_much_remembered: done.remembered * REMEMBERED_COST > cost / 8 };
        self.adapt_eden(heap, done, threads, tenured);
        self.adapt_promotion(done, heap.eden.size() / SURVIVOR_RATIO);

        let eden = heap.eden.size();
        let can_grow = self.desired_eden > eden && eden < heap.eden.space.len() / 8 * 7;
        let all_survives = self.ageing_is_futile && done.first_survivors() > eden / 4 * 3;
        self.run =
            if all_survives && !can_grow { (2 * self.run).clamp(1, MAX_PRETENURED_RUN) } else { 0 };
        // One such eden may be chance.
        self.run_left = if self.run > 1 { self.run } else { 0 };
    }

    fn adapt_eden(&mut self, heap: &Heap, done: &Scavenged, threads: usize, tenured: Turnover) {
        let average = |average: usize, sample: usize| (3 * average + sample) / 4;
        let copying = done.copying_cost();
        let overhead = done.roots.frames * FRAME_COST + threads.saturating_sub(1) * THREAD_COST;
        self.copying = average(self.copying, copying);
        self.overhead = average(self.overhead, overhead);

        let (eden, cost) = (heap.eden.size(), self.copying + self.overhead);
        let allowed = (heap.settings.pause_goal.as_nanos() as f64 / self.pace) as usize;
        let useful = if tenured.promotes_too_soon { usize::MAX / 2 } else { ENOUGH_COPYING };
        let goal = useful.min(allowed / 2).max(self.overhead);
        let pause_has_room = self.copying.max(copying) < goal;
        let pause_is_long =
            self.copying.min(copying) > 2 * goal || copying > allowed.max(2 * self.overhead);
        if cost.min(copying + overhead) > eden / GROW_ABOVE && pause_has_room {
            self.desired_eden = eden * 2;
        } else if cost < eden / SHRINK_BELOW || pause_is_long {
            self.desired_eden = eden / 2;
        }
    }

    fn adapt_promotion(&mut self, done: &Scavenged, survivor_capacity: usize) {
        let survives_again = match done.aged {
            0 => self.ageing_is_futile,
            aged => done.aged_alive > aged / 8 * 7,
        };
        self.ageing_is_futile = done.first_survivors() > survivor_capacity / 4 && survives_again;
        if self.ageing_is_futile {
            self.promotion_age = 1;
        } else if done.survived > survivor_capacity / 2 {
            self.promotion_age = (self.promotion_age - 1).max(1);
        } else if done.survived < survivor_capacity / 4 {
            self.promotion_age = (self.promotion_age + 1).min(MAX_PROMOTION_AGE);
        }
    }

    /// Whether the eden that is about to open should be tenured.
    pub fn take_pretenuring_turn(&mut self) -> bool {
        let is_due = self.run_left > 0;
        self.run_left -= usize::from(is_due);
        is_due
    }

    /// Whether dead tenured objects may be keeping young ones alive, and it costs less to mark all of
    /// tenured space within the pause than to go on copying those.
    pub fn prefers_whole_trace(&self, old: &Old) -> bool {
        let (tenured, used) = (old.pacer.turnover, old.space.used());
        let alive = if tenured.promotes_too_soon { tenured.alive } else { used };
        let is_suspect = tenured.promotes_too_soon || self.latest.is_much_remembered;
        let is_slight = self.latest.cost > MIB.max(4 * used);
        // During a run of tenured edens growth is certain, and the next chance may be a whole run away.
        let grows = self.run > 1 || old.pacer.has_grown(used);
        is_suspect && (is_slight || (alive < self.latest.cost && grows))
    }

    pub fn promotion(&self, heap: &Heap) -> Promotion {
        // Once nothing is young, tenured edens need no scan.
        if heap.eden.is_tenured() {
            return Promotion::at_age(0);
        }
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

impl Scavenged {
    /// Large objects are not copied.
    pub fn copied_to_tenured(&self) -> usize {
        self.promoted - self.promoted_large
    }

    fn copying_cost(&self) -> usize {
        self.survived + self.copied_to_tenured() + self.remembered * REMEMBERED_COST
    }

    /// The bytes that came out of eden.
    fn first_survivors(&self) -> usize {
        (self.survived + self.copied_to_tenured()).saturating_sub(self.aged_alive)
    }
}

fn smallest_eden(heap: &Heap) -> usize {
    MIN_EDEN.max(4 * heap.settings.tlab_size.unwrap_or(0))
}
