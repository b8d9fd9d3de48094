//! Repeated measurements, and what they say together.

use std::fmt;

use serde::Serialize;

/// The middle and the spread of some samples, in the samples' own unit.
///
/// A disturbed run moves a mean and a standard deviation a long way, so this uses medians.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The middle sample, or the mean of the two middle ones.
    pub median: f64,
    /// The median distance of a sample from `median`.
    pub spread: f64,
    /// The smallest sample.
    pub min: f64,
    /// The largest sample.
    pub max: f64,
}

impl Summary {
    /// `None` if there are no samples.
    pub fn of(samples: &[f64]) -> Option<Self> {
        let min = samples.iter().copied().reduce(f64::min)?;
        let max = samples.iter().copied().reduce(f64::max)?;
        let middle = median(samples.to_vec());
        let spread = median(samples.iter().map(|sample| (sample - middle).abs()).collect());
        Some(Self { median: middle, spread, min, max })
    }

    /// The spread as a percentage of the median.
    pub fn spread_percent(&self) -> f64 {
        if self.median == 0.0 { 0.0 } else { 100.0 * self.spread / self.median.abs() }
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) / 2].midpoint(samples[samples.len() / 2])
}

/// How often to measure.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// Rounds whose samples are thrown away.
    pub warmup: u32,
    /// Rounds whose samples are kept.
    pub runs: u32,
}

impl Schedule {
    /// How many times [`Self::alternate`] measures.
    pub fn measurements(self, contenders: usize) -> u64 {
        (u64::from(self.warmup) + u64::from(self.runs)) * contenders as u64
    }

    /// Gives each contender's samples. `measure` is told which contender to run.
    ///
    /// They take turns, and a different one leads each round, so that a machine whose speed drifts
    /// favours none of them.
    pub fn alternate<E>(
        self,
        contenders: usize,
        mut measure: impl FnMut(usize) -> Result<f64, E>,
    ) -> Result<Vec<Vec<f64>>, E> {
        let mut samples = vec![Vec::new(); contenders];
        let warmup = self.warmup as usize;
        for round in 0..warmup + self.runs as usize {
            for contender in (0..contenders).map(|turn| (turn + round) % contenders) {
                let sample = measure(contender)?;
                samples[contender].extend((round >= warmup).then_some(sample));
            }
        }
        Ok(samples)
    }
}

/// A time that prints in the unit that suits it.
#[derive(Clone, Copy, Debug)]
pub struct Milliseconds(pub f64);

impl fmt::Display for Milliseconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            time if time >= 1e3 => write!(f, "{:.2} s", time / 1e3),
            time if time >= 1.0 || time == 0.0 => write!(f, "{time:.2} ms"),
            time if time >= 1e-3 => write!(f, "{:.2} µs", time * 1e3),
            time => write!(f, "{:.2} ns", time * 1e6),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_disturbed_run_moves_neither_median_nor_spread() {
        let summary = Summary::of(&[11.0, 9.0, 500.0, 10.0, 8.0]);
        assert_eq!(summary, Some(Summary { median: 10.0, spread: 1.0, min: 8.0, max: 500.0 }));
    }

    #[test]
    fn an_even_number_of_samples_has_its_median_between_two() {
        assert_eq!(Summary::of(&[4.0, 1.0, 2.0, 9.0]).map(|summary| summary.median), Some(3.0));
        assert_eq!(Summary::of(&[]), None);
    }

    #[test]
    fn contenders_take_turns_to_lead_and_the_warm_up_is_dropped() {
        let mut clock = 0.0;
        let samples = Schedule { warmup: 1, runs: 2 }.alternate(2, |_| {
            clock += 1.0;
            Ok::<_, ()>(clock)
        });
        assert_eq!(samples, Ok(vec![vec![4.0, 5.0], vec![3.0, 6.0]]));
    }

    #[test]
    fn times_print_in_a_fitting_unit() {
        let printed = [2500.0, 12.345, 0.5, 0.000_004].map(|time| Milliseconds(time).to_string());
        assert_eq!(printed, ["2.50 s", "12.35 ms", "500.00 µs", "4.00 ns"]);
    }
}
