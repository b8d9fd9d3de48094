//! How every suite repeats its measurements, and what it says of the machine.

use std::num::NonZeroUsize;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use unbar::{Target, Value, Vm};
use unbar_cli::timing::{Schedule, Summary};

use crate::Options;

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

/// The Cargo profile of the runner. The executables that it builds must have the same.
pub const PROFILE: &str = if cfg!(debug_assertions) { "dev" } else { "release" };

pub struct Harness<'a> {
    pub options: &'a Options,
}

impl Harness<'_> {
    /// `full`, unless this is a smoke test.
    pub fn scaled<T>(&self, full: T, quick: T) -> T {
        if self.options.quick { quick } else { full }
    }

    pub fn repeats(&self) -> u32 {
        self.scaled(self.options.repeats, 1)
    }

    /// Measures the contenders by turns, after `warmup` rounds that do not count.
    pub fn alternate<T>(
        &self,
        what: &str,
        warmup: u32,
        contenders: &mut [T],
        mut measure: impl FnMut(&mut T) -> Result<f64>,
    ) -> Result<Vec<Samples>> {
        let schedule = Schedule { warmup: self.scaled(warmup, 0), runs: self.repeats() };
        let bar = progress(what, schedule.measurements(contenders.len()));
        let samples = schedule.alternate(contenders.len(), |index| {
            measure(&mut contenders[index]).inspect(|_| bar.inc(1))
        });
        Ok(samples.with_context(|| what.to_owned())?.into_iter().map(Samples).collect())
    }

    /// Where and how a table's times were taken.
    pub fn conditions(&self) -> String {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let emulated = if is_emulated() { "**Emulated** " } else { "" };
        let build = if cfg!(debug_assertions) { ", **unoptimised build**" } else { "" };
        let repeats = format!("medians of {} repeats", self.repeats());
        let repeats = self.scaled(repeats.as_str(), "**smoke test**");
        format!("{emulated}{} on {}, {cores} cores{build}; {repeats}.", Target::host(), processor())
    }
}

/// Whether `.ci/aarch64` started this process in the emulator.
fn is_emulated() -> bool {
    env::var_os("UNBAR_EMULATED").is_some()
}

fn processor() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |wanted: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(name, _)| name.trim() == wanted).map(|(_, value)| value.trim())
    };
    // Virtual machines give vague names, and aarch64 gives none.
    let numbers = ["cpu family", "model", "CPU implementer", "CPU part"];
    let numbers = numbers.iter().filter_map(|name| Some(format!("{name} {}", field(name)?)));
    let name = field("model name").unwrap_or("an unnamed processor");
    format!("{name} ({})", numbers.collect::<Vec<_>>().join(", "))
}

/// A bar that shows only on a terminal. It has no ticking thread, which would disturb the times.
pub fn progress(what: &str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(steps)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    bar.set_message(what.to_owned());
    bar
}

/// One contender's measurements, in the order of the rounds. There is at least one.
#[derive(Clone)]
pub struct Samples(Vec<f64>);

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(samples: I) -> Self {
        Self(samples.into_iter().collect())
    }
}

impl Samples {
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    pub fn summary(&self) -> Summary {
        Summary::of(&self.0).expect("every schedule has a round")
    }

    /// The ratio within each round, from which the machine's drift cancels.
    pub fn over(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(this, other)| this / other).collect())
    }
}

/// For each round, the geometric mean over all programs. `None` if there are none.
pub fn geometric_mean(ratios: &[Samples]) -> Option<Samples> {
    let mean = |round: usize| {
        let logarithms = ratios.iter().map(|ratio| ratio.values()[round].ln());
        (logarithms.sum::<f64>() / ratios.len() as f64).exp()
    };
    Some((0..ratios.first()?.values().len()).map(mean).collect())
}

/// The least figure that 99% of them do not exceed.
pub fn percentile_99(mut figures: Vec<f64>) -> Option<f64> {
    figures.sort_by(f64::total_cmp);
    Some(figures[(figures.len() * 99).div_ceil(100).checked_sub(1)?])
}

/// Builds executables beside the runner, with its profile and its dependencies' features.
pub fn build(targets: &[&str]) -> Result<()> {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--profile", PROFILE, "--package", env!("CARGO_PKG_NAME")])
        .args(targets)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .status()
        .context("cannot run cargo")?;
    ensure!(built.success(), "cannot build the executables to measure");
    Ok(())
}

/// The milliseconds that `work` takes, without those of dropping its result.
pub fn timed<T>(work: impl FnOnce() -> Result<T, unbar::Error>) -> Result<f64> {
    let start = Instant::now();
    let _result = work()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// Calls an exported function that takes only `i64`s.
pub fn call(vm: &mut Vm, function: &str, args: &[u64]) -> Result<(), unbar::Error> {
    let args: Vec<_> = args.iter().map(|&arg| Value::I64(arg as i64)).collect();
    vm.call(function, &args).map(drop)
}

/// The time of a call of `@measure`.
pub fn nanoseconds(vm: &mut Vm, args: &[u64]) -> Result<f64> {
    Ok(timed(|| call(vm, "measure", args))? * 1e6)
}

/// The resident set with its page tables, of which mappings that lie far apart need many.
pub fn kib_in_use() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let figure = |name: &str| {
        let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_suffix("kB"));
        Ok(line.context("the kernel gives no such figure")?.trim().parse::<f64>()?)
    };
    ["VmRSS:", "VmPTE:"].into_iter().map(figure).sum()
}

#[test]
fn half_and_double_cancel_in_the_mean() {
    let mean = geometric_mean(&[[0.5, 2.0], [2.0, 8.0]].map(Samples::from_iter)).unwrap();
    assert!((mean.values()[0] - 1.0).abs() < 1e-9 && (mean.values()[1] - 4.0).abs() < 1e-9);
}
