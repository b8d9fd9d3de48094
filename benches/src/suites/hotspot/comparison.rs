//! One measure of one program, on both sides. Less is always better.

use super::jdk::Collector;
use crate::harness::Samples;
use crate::table::Unit;

#[derive(Clone)]
pub struct Comparison {
    pub unit: Unit,
    pub unbar: Samples,
    pub hotspot: Samples,
    pub collector: Collector,
    pub trials: Trials,
}

impl Comparison {
    /// Picks the comparison in which HotSpot does best.
    pub fn hardest(all: impl IntoIterator<Item = Self>) -> Self {
        let median = |it: &Self| it.hotspot.summary().median;
        all.into_iter().min_by(|a, b| median(a).total_cmp(&median(b))).expect("there is a peer")
    }

    /// Unbar over HotSpot. There is none if a figure is zero, as when one side never paused.
    pub fn ratio(&self) -> Option<Samples> {
        let defined = [&self.unbar, &self.hotspot].iter().all(|side| side.summary().min > 0.0);
        defined.then(|| self.unbar.over(&self.hotspot))
    }
}

/// A figure for each collector, by which those to be paired with Unbar are chosen.
#[derive(Clone, Default)]
pub struct Trials(pub Vec<(Collector, f64)>);

impl Trials {
    pub fn of(&self, collector: Collector) -> Option<f64> {
        self.0.iter().find(|(it, _)| *it == collector).map(|&(_, figure)| figure)
    }

    pub fn winner(&self) -> Collector {
        self.0.iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a candidate").0
    }

    /// The winner and `also`, once each.
    pub fn shortlist(&self, also: Option<Collector>) -> Vec<Collector> {
        let winner = self.winner();
        [Some(winner), also.filter(|&it| it != winner)].into_iter().flatten().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn against(collector: Collector, hotspot: [f64; 2]) -> Comparison {
        let (unbar, hotspot) = (Samples::from_iter([2.0, 3.0]), Samples::from_iter(hotspot));
        Comparison {
            unit: Unit::Milliseconds,
            unbar,
            hotspot,
            collector,
            trials: Trials::default(),
        }
    }

    #[test]
    fn the_ratio_is_unbar_over_the_best_collector() {
        let all = [against(Collector::Serial, [8.0, 8.0]), against(Collector::G1, [4.0, 2.0])];
        assert_eq!(Comparison::hardest(all).ratio().unwrap().values(), [0.5, 1.5]);
        assert!(against(Collector::G1, [0.0, 1.0]).ratio().is_none());
    }
}
