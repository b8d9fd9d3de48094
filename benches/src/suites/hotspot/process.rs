//! Whole processes, `unbar run` and `java`: their time, their peak memory and their pauses.

use std::{fs, iter, mem};

use anyhow::{Context, Result};

use super::Testbed;
use super::comparison::{Comparison, Trials};
use super::jdk::{self, Collector};
use super::subject::{Output, Subject};
use crate::events;
use crate::harness::{MIB, Samples, percentile_99, progress};
use crate::observer::{self, Usage};
use crate::table::Unit;

pub struct Pause {
    /// It counts from the start of the VM.
    pub ended_ms: f64,
    pub milliseconds: f64,
}

struct FinishedRun {
    usage: Usage,
    pauses: Vec<Pause>,
}

#[derive(Clone, Copy)]
pub enum Measure {
    Time,
    PeakMemory,
    /// The 99th percentile, or zero without a pause.
    Pause,
    /// The 99th percentile in the second half of the run, when the heap has filled and settled.
    SettledPause,
}

impl Measure {
    fn of(self, run: &FinishedRun) -> f64 {
        let pause_after = |start_ms: f64| {
            let later = run.pauses.iter().filter(|pause| pause.ended_ms >= start_ms);
            percentile_99(later.map(|pause| pause.milliseconds).collect()).unwrap_or(0.0)
        };
        match self {
            Self::Time => run.usage.milliseconds,
            Self::PeakMemory => run.usage.peak_bytes as f64 / MIB as f64,
            Self::Pause => pause_after(0.0),
            Self::SettledPause => {
                pause_after(run.pauses.last().map_or(0.0, |it| it.ended_ms / 2.0))
            }
        }
    }

    fn unit(self) -> Unit {
        match self {
            Self::PeakMemory => Unit::Mebibytes,
            Self::Time | Self::Pause | Self::SettledPause => Unit::Milliseconds,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Unbar,
    HotSpot(Collector),
}

/// The runs of one program, which must all print the same.
pub struct Processes<'a> {
    testbed: &'a Testbed<'a>,
    subject: &'a Subject,
    logs_pauses: bool,
    expected: Option<Output>,
    trials: Vec<(Collector, FinishedRun)>,
    /// Unbar's runs come first.
    paired: Vec<(Side, Vec<FinishedRun>)>,
}

impl<'a> Processes<'a> {
    pub fn new(testbed: &'a Testbed, subject: &'a Subject) -> Self {
        let (trials, paired) = (Vec::new(), Vec::new());
        Self { testbed, subject, logs_pauses: true, expected: None, trials, paired }
    }

    pub fn without_logs(self) -> Self {
        Self { logs_pauses: false, ..self }
    }

    /// Runs each collector once.
    pub fn hold_trials(&mut self) -> Result<()> {
        let candidates = self.testbed.candidates();
        let what = format!("{}: trying the collectors", self.subject.name);
        for &collector in progress(&what, candidates.len() as u64).wrap_iter(candidates.iter()) {
            let run = self.run(Side::HotSpot(collector))?;
            self.trials.push((collector, run));
        }
        Ok(())
    }

    pub fn trials(&self, measure: Measure) -> Trials {
        Trials(self.trials.iter().map(|(collector, run)| (*collector, measure.of(run))).collect())
    }

    /// Runs Unbar and these collectors by turns. Each call adds the usual number of rounds.
    pub fn pair(&mut self, collectors: &[Collector]) -> Result<()> {
        let mut paired = mem::take(&mut self.paired);
        if paired.is_empty() {
            let peers = collectors.iter().map(|&collector| Side::HotSpot(collector));
            paired.extend(iter::once(Side::Unbar).chain(peers).map(|it| (it, Vec::new())));
        }
        let what = format!("{}: whole processes", self.subject.name);
        self.testbed.harness.alternate(&what, 0, &mut paired, |(side, runs)| {
            let run = self.run(*side)?;
            Ok(runs.push_mut(run).usage.milliseconds)
        })?;
        self.paired = paired;
        Ok(())
    }

    /// The time of the shortest run so far, in milliseconds.
    pub fn shortest(&self) -> f64 {
        let trials = self.trials.iter().map(|(_, run)| run);
        let runs = trials.chain(self.paired.iter().flat_map(|(_, runs)| runs));
        runs.map(|run| run.usage.milliseconds).fold(f64::INFINITY, f64::min)
    }

    /// Compares Unbar with whichever paired collector does best.
    pub fn against_best(&self, measure: Measure) -> Comparison {
        Comparison::hardest(self.comparisons(measure))
    }

    pub fn against(&self, collector: Collector, measure: Measure) -> Comparison {
        self.comparisons(measure).find(|it| it.collector == collector).expect("it was paired")
    }

    fn comparisons(&self, measure: Measure) -> impl Iterator<Item = Comparison> {
        let samples =
            move |runs: &[FinishedRun]| runs.iter().map(|run| measure.of(run)).collect::<Samples>();
        self.paired.iter().filter_map(move |(side, runs)| {
            let Side::HotSpot(collector) = *side else { return None };
            let (unbar, hotspot) = (samples(&self.paired[0].1), samples(runs));
            let (unit, trials) = (measure.unit(), self.trials(measure));
            Some(Comparison { unit, unbar, hotspot, collector, trials })
        })
    }

    fn run(&mut self, side: Side) -> Result<FinishedRun> {
        let (testbed, subject) = (self.testbed, self.subject);
        let log = self.logs_pauses.then(|| testbed.scratch.path().join("pauses.log"));
        let mut command;
        match side {
            Side::Unbar => command = subject.unbar_run(&testbed.unbar, log.as_deref()),
            Side::HotSpot(collector) => {
                command = testbed.jdk.command(collector, subject.heap);
                command.args(log.as_deref().map(jdk::log_flag));
                command.arg("-cp").arg(&subject.classes).arg(&subject.main_class);
            }
        }
        let (usage, output) =
            observer::observe(command.args(&subject.arguments), testbed.scratch.path())?;
        let output = subject.comparable(&output);
        output.must_match(self.expected.get_or_insert_with(|| output.clone()))?;

        let Some(log) = log else { return Ok(FinishedRun { usage, pauses: Vec::new() }) };
        let text = fs::read_to_string(&log).context("cannot read the log of pauses")?;
        fs::remove_file(log)?;
        let pauses = match side {
            Side::HotSpot(_) => jdk::pauses(&text)?,
            Side::Unbar => {
                let pauses = events::pauses(text.as_bytes())?.into_iter();
                pauses.map(|it| Pause { ended_ms: it.time_ms, milliseconds: it.pause_ms }).collect()
            }
        };
        Ok(FinishedRun { usage, pauses })
    }
}

#[test]
fn the_settled_pause_leaves_out_the_first_half() {
    let pauses = [(10.0, 50.0), (60.0, 3.0), (100.0, 2.0)];
    let pauses = pauses.map(|(ended_ms, milliseconds)| Pause { ended_ms, milliseconds }).into();
    let run = FinishedRun { usage: Usage { milliseconds: 100.0, peak_bytes: 0 }, pauses };
    assert_eq!([Measure::Pause, Measure::SettledPause].map(|it| it.of(&run)), [50.0, 3.0]);
}
