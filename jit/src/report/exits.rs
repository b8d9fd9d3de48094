//! Where barriers ended, in a run that counted.

use serde::Serialize;

use super::Counts;
use super::counts::Counters;
use crate::Vm;
use crate::codegen::probes::{Counter, ProbeKind};

/// How often barriers took each way out, in the order of their tests. The sum is the executed
/// [`Counts::barriers`]. Unlike the counts, these depend on when collections fell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BarrierExits {
    /// The target was young.
    pub young_target: u64,
    /// It was on a stack.
    pub stack_target: u64,
    /// The value was null or a number, or the range was empty.
    pub no_value: u64,
    /// The value was tenured too, and marking was not running.
    pub old_value: u64,
    /// The target had to be remembered, and already was.
    pub already_remembered: u64,
    /// The barrier called the runtime to remember it.
    pub slow_path: u64,
}

impl BarrierExits {
    /// How many barriers had real work: their target had to be remembered.
    pub fn work(&self) -> u64 {
        self.already_remembered + self.slow_path
    }

    /// Each field's name and value.
    pub fn entries(&self) -> [(&'static str, u64); 6] {
        [
            ("young_target", self.young_target),
            ("stack_target", self.stack_target),
            ("no_value", self.no_value),
            ("old_value", self.old_value),
            ("already_remembered", self.already_remembered),
            ("slow_path", self.slow_path),
        ]
    }

    /// Adds up the exits of some probes, which come with their indexes.
    pub(super) fn total(
        run: &Counters,
        probes: impl Iterator<Item = (usize, ProbeKind)> + Clone,
    ) -> Self {
        let sum = |counter| probes.clone().map(|(index, _)| run.get(index, counter)).sum::<u64>();
        let [stack_target, tenured, has_value, work, slow_path] = [
            Counter::StackHits,
            Counter::TenuredTarget,
            Counter::HasValue,
            Counter::Work,
            Counter::SlowPath,
        ]
        .map(sum);
        // Other threads may be between one counter and the next.
        Self {
            young_target: Counts::total(Some(run), probes)
                .barriers
                .saturating_sub(stack_target + tenured),
            stack_target,
            no_value: tenured.saturating_sub(has_value),
            old_value: has_value.saturating_sub(work),
            already_remembered: work.saturating_sub(slow_path),
            slow_path,
        }
    }
}

impl Vm {
    /// How the barriers of [`Self::counts`] ended.
    pub fn barrier_exits(&self) -> BarrierExits {
        let probes = self.program().optimization().probes().list.iter();
        BarrierExits::total(&Counters::of(self), probes.map(|probe| probe.kind).enumerate())
    }
}
