//! Tries a range of seeds on several workers, and sums up.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;
use std::{env, fmt, io, thread};

use unbar::Pass;

use super::subject::Subject;
use super::trial::{Agreement, Failure, Symptom, Trial};
use super::worker::Worker;

/// Words to put before a worker's command, such as an emulator and its options.
const RUNNER_VARIABLE: &str = "UNBAR_RUNNER";

pub struct Round {
    pub seeds: Range<u64>,
    pub jobs: usize,
    /// The path of `unbar-fuzz`.
    pub executable: PathBuf,
    /// A trial that takes longer has hung.
    pub patience: Duration,
    /// No new seed is tried after this many have failed.
    pub max_failures: usize,
}

/// A seed that failed.
pub struct Finding {
    pub seed: u64,
    /// How the shrunk program fails.
    pub failure: Failure,
    pub test_file: String,
}

#[derive(Default)]
pub struct Summary {
    pub agreed: u64,
    pub lines: u64,
    /// How many programs ended in each kind.
    pub traps: BTreeMap<String, u64>,
    /// For each probe, whether leaving that pass out changed the code.
    probes: Vec<(Pass, bool)>,
    pub findings: Vec<Finding>,
}

impl Round {
    /// `progress` hears of each seed when it is done, with its finding if it failed.
    pub fn run(&self, progress: impl Fn(Option<&Finding>) + Sync) -> io::Result<Summary> {
        let state = Mutex::new((self.seeds.clone(), Summary::default()));
        let locked = || state.lock().expect("no job panics while it holds the lock");
        let next_seed = || {
            let (seeds, summary) = &mut *locked();
            seeds.next().filter(|_| summary.findings.len() < self.max_failures)
        };
        let job = || -> io::Result<()> {
            let mut worker = self.worker();
            while let Some(seed) = next_seed() {
                let subject = Subject::new(seed);
                let trial = subject.trial();
                match worker.check(&trial)? {
                    Ok(agreement) => {
                        progress(None);
                        locked().1.record(&trial, agreement);
                    }
                    Err(failure) => {
                        let finding = Finding::new(seed, subject, failure, &mut worker)?;
                        progress(Some(&finding));
                        locked().1.findings.push(finding);
                    }
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let jobs: Vec<_> = (0..self.jobs).map(|_| scope.spawn(job)).collect();
            jobs.into_iter().try_for_each(|job| job.join().expect("a job panicked"))
        })?;
        let mut summary = std::mem::take(&mut locked().1);
        summary.findings.sort_by_key(|finding| finding.seed);
        Ok(summary)
    }

    fn worker(&self) -> Worker {
        let runner = env::var(RUNNER_VARIABLE).unwrap_or_default();
        let mut words =
            runner.split_whitespace().map(PathBuf::from).chain([self.executable.clone()]);
        let mut command = Command::new(words.next().expect("the executable is one"));
        command.args(words).arg("--worker");
        Worker::new(command, self.patience)
    }
}

impl Finding {
    fn new(
        seed: u64,
        mut subject: Subject,
        mut failure: Failure,
        worker: &mut Worker,
    ) -> io::Result<Self> {
        // Nearly any cut leaves a program invalid, so shrinking would lose that fault for another.
        if failure.symptom != Symptom::NoReference {
            subject = subject.shrink(|trial| match worker.check(trial) {
                Ok(Err(smaller)) if smaller.symptom == failure.symptom => {
                    failure = smaller;
                    true
                }
                _ => false,
            });
        }
        let trial = subject.trial();
        let test_file = worker.test_file(&trial)?.unwrap_or(trial.source);
        Ok(Self { seed, failure, test_file })
    }
}

/// A whole test file. The `>` keeps a message from being taken for a directive.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n// Found with seed {}.", self.test_file, self.seed)?;
        self.failure.to_string().lines().try_for_each(|line| writeln!(f, "// > {line}"))
    }
}

impl Summary {
    fn record(&mut self, trial: &Trial, agreement: Agreement) {
        self.agreed += 1;
        self.lines += trial.source.lines().count() as u64;
        if let Some(kind) = agreement.trap {
            *self.traps.entry(kind).or_default() += 1;
        }
        self.probes.extend(trial.probed.iter().map(|pass| (pass, agreement.probe_fired)));
    }

    /// In how many programs the pass was seen to change the code.
    pub fn firings(&self, pass: Pass) -> usize {
        self.probes.iter().filter(|&&probe| probe == (pass, true)).count()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (agreed, failed) = (self.agreed, self.findings.len());
        let mean = self.lines / agreed.max(1);
        writeln!(f, "{agreed} programs agreed, of {mean} lines on average, and {failed} failed")?;
        for (kind, count) in &self.traps {
            writeln!(f, "{count:>8} ended in `{kind}`")?;
        }
        for &pass in Pass::ALL {
            let probes = self.probes.iter().filter(|probe| probe.0 == pass).count();
            writeln!(f, "{:>8} of {probes} changed without `{pass}`", self.firings(pass))?;
        }
        Ok(())
    }
}
