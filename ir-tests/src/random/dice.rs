//! Seeded choices.

use std::cell::RefCell;
use std::ops::RangeInclusive;

/// It rolls through a shared reference, so that a choice can borrow what it chooses from.
pub struct Dice(RefCell<fastrand::Rng>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        // Neighbouring seeds must not give related sequences.
        Self(RefCell::new(fastrand::Rng::with_seed(seed).fork()))
    }

    pub fn chance(&self, percent: u64) -> bool {
        self.between(0..=99) < percent
    }

    pub fn between(&self, range: RangeInclusive<u64>) -> u64 {
        self.0.borrow_mut().u64(range)
    }

    pub fn pick<T>(&self, items: impl IntoIterator<Item = T>) -> Option<T> {
        // The iterator may roll too, so it runs before the generator is borrowed.
        let items = Vec::from_iter(items);
        self.0.borrow_mut().choice(items)
    }

    pub fn one_of<T, const N: usize>(&self, items: [T; N]) -> T {
        const { assert!(N > 0) };
        self.pick(items).expect("there is one")
    }

    /// An index, each as likely as its weight.
    pub fn weighted(&self, weights: &[u64]) -> usize {
        let mut roll = self.between(1..=weights.iter().sum());
        let reached = |&weight: &u64| {
            roll = roll.saturating_sub(weight);
            roll == 0
        };
        weights.iter().position(reached).expect("the roll is at most the sum")
    }
}
