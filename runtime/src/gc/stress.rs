//! Collections at every Nth allocation, in a seeded mix.

use super::{Caller, Choices, Collector, Goal, Request};
use crate::Exit;
use crate::events::Cause;

/// One thread's schedule.
pub struct Stress {
    interval: u64,
    allocations: u64,
    random: fastrand::Rng,
}

impl Stress {
    pub fn new(interval: u64, thread: u64) -> Self {
        Self { interval, allocations: 0, random: fastrand::Rng::with_seed(interval ^ thread << 32) }
    }

    /// Counts an allocation. If a collection is due, gives the source of its choices.
    #[inline]
    pub fn count(&mut self) -> Option<fastrand::Rng> {
        self.allocations += 1;
        self.allocations.is_multiple_of(self.interval).then(|| self.random.fork())
    }

    /// Tosses a coin, for a choice that the program must not notice.
    pub fn toss(&mut self) -> bool {
        self.random.bool()
    }
}

impl Collector {
    /// Runs the collection that [`Stress::count`] found due. It leaves a cycle that the program
    /// holds as it is.
    #[cold]
    pub fn collect_at_random(
        &self,
        caller: &mut impl Caller,
        mut random: fastrand::Rng,
    ) -> Result<(), Exit> {
        let held = self.with_old(caller, |old| {
            // A cycle should take a few steps, however much there is to mark.
            old.advance(random.usize(1..=64 + old.space.used() / 4));
            old.is_held()
        });
        let goal = match random.u8(..64) {
            0 if !held => Goal::Full,
            1..=16 => Goal::StartMarking { held: false },
            _ => Goal::Minor,
        };
        let choices = Choices {
            promotion_age: random.u8(..3),
            pretenures: random.u8(..4) == 0,
            traces_whole: random.u8(..4) == 0,
        };
        caller.collect(Request { goal, cause: Cause::Stress, choices: Some(choices) })
    }
}
