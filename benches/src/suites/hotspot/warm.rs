//! The time of a call of `main`, in a VM and a JVM that have already made many.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, iter};

use anyhow::{Context, Result, bail, ensure};
use unbar::{CompileOptions, Value, Vm};

use super::Testbed;
use super::comparison::{Comparison, Trials};
use super::jdk::Collector;
use super::subject::{Output, Subject};
use crate::harness::progress;
use crate::table::Unit;

/// A JVM is warm after a slice in which its compilers worked for less than this share of the time.
const IDLE_COMPILERS: f64 = 0.02;
/// Ends the warm-up of a program that never lets them rest.
const LONGEST_WARM_UP: Duration = Duration::from_secs(30);
const TRIAL_ROUNDS: u32 = 2;

/// The least that each step lasts. It always makes one call.
#[derive(Clone, Copy)]
pub struct Pace {
    warm_up: Duration,
    /// A step of the warm-up, or of the collectors' trial.
    slice: Duration,
    pub sample: Duration,
}

impl Pace {
    pub const FULL: Self = Self::milliseconds(1500, 300, 2000);
    pub const SHORT: Self = Self::milliseconds(600, 150, 200);
    pub const SMOKE_TEST: Self = Self::milliseconds(0, 0, 0);

    const fn milliseconds(warm_up: u64, slice: u64, sample: u64) -> Self {
        Self {
            warm_up: Duration::from_millis(warm_up),
            slice: Duration::from_millis(slice),
            sample: Duration::from_millis(sample),
        }
    }
}

pub struct Warm {
    pub best: Comparison,
    /// The comparison with the collector that was asked for besides.
    pub also: Option<Comparison>,
}

/// `None` if the program ends the JVM, so that it cannot be called twice.
pub fn compare(
    testbed: &Testbed,
    subject: &Subject,
    also: Option<Collector>,
) -> Result<Option<Warm>> {
    let pace = testbed.pace();
    let bar = progress(&format!("{}: warming up", subject.name), testbed.candidates().len() as u64);
    let mut unbar = Unbar::start(subject)?;
    let first = subject.comparable(&unbar.repeat(Duration::ZERO).context("on Unbar")?.output);
    let mut outputs = OutputCheck { subject, first, repeatable: true };
    let mut jvms = Vec::new();
    for &collector in bar.wrap_iter(testbed.candidates().iter()) {
        let mut jvm = HotSpot::start(testbed, subject, collector)?;
        let Some(call) = jvm.request(Duration::ZERO)? else { return Ok(None) };
        outputs.first.must_match(&subject.comparable(&call.output))?;
        jvm.warm_up(pace, &mut outputs)?;
        jvms.push(jvm);
    }
    let trials = hold_trials(&mut jvms, pace)?;
    let paired = trials.shortlist(also);
    jvms.retain(|jvm| paired.contains(&jvm.collector));
    // Unbar has nothing left to compile, but its heap has yet to settle.
    outputs.check(&unbar.repeat(pace.slice)?)?;
    drop(bar);

    let jvms_in_order = jvms.iter_mut().map(|jvm| jvm as &mut dyn Engine);
    let mut engines: Vec<_> = iter::once(&mut unbar as _).chain(jvms_in_order).collect();
    let what = format!("{}: warm", subject.name);
    let times = testbed.harness.alternate(&what, 0, &mut engines, |engine| {
        let calls = engine.repeat(pace.sample)?;
        outputs.check(&calls)?;
        Ok(calls.milliseconds_each())
    })?;
    let against = |(jvm, hotspot): (&HotSpot, _)| Comparison {
        unit: Unit::Milliseconds,
        unbar: times[0].clone(),
        hotspot,
        collector: jvm.collector,
        trials: trials.clone(),
    };
    let all: Vec<_> = jvms.iter().zip(times[1..].iter().cloned()).map(against).collect();
    let also = all.iter().find(|it| Some(it.collector) == also).cloned();
    Ok(Some(Warm { best: Comparison::hardest(all), also }))
}

/// Each collector's best slice, since a disturbance can only slow one.
fn hold_trials(jvms: &mut [HotSpot], pace: Pace) -> Result<Trials> {
    let mut times: Vec<_> = jvms.iter().map(|jvm| (jvm.collector, f64::INFINITY)).collect();
    for _ in 0..TRIAL_ROUNDS {
        for (jvm, (_, best)) in jvms.iter_mut().zip(&mut times) {
            *best = best.min(jvm.repeat(pace.slice)?.milliseconds_each());
        }
    }
    Ok(Trials(times))
}

/// The first calls must agree. Later ones must too, unless statics change what HotSpot prints.
struct OutputCheck<'a> {
    subject: &'a Subject,
    first: Output,
    repeatable: bool,
}

impl OutputCheck<'_> {
    fn learn(&mut self, from_hotspot: &Calls) {
        self.repeatable &= self.subject.comparable(&from_hotspot.output) == self.first;
    }

    fn check(&self, calls: &Calls) -> Result<()> {
        if self.repeatable {
            self.subject
                .comparable(&calls.output)
                .must_match(&self.first)
                .context("in a later call")?;
        }
        Ok(())
    }
}

trait Engine {
    /// Calls `main` until this long has passed.
    fn repeat(&mut self, least: Duration) -> Result<Calls>;
}

struct Calls {
    count: u64,
    elapsed: Duration,
    /// What the JIT compilers spent meanwhile, on their own threads.
    compiling: Duration,
    /// What the last call printed.
    output: Vec<u8>,
}

impl Calls {
    fn milliseconds_each(&self) -> f64 {
        self.elapsed.as_secs_f64() * 1e3 / self.count as f64
    }
}

struct Unbar {
    vm: Vm,
    arguments: Vec<Value>,
    printed: Printed,
}

impl Unbar {
    fn start(subject: &Subject) -> Result<Self> {
        let (module, arguments) = subject.load()?;
        let program = module.compile(&CompileOptions::default())?;
        let printed = Printed::default();
        let vm = Vm::builder(&program).heap(subject.heap).output(printed.clone()).build()?;
        Ok(Self { vm, arguments, printed })
    }
}

impl Engine for Unbar {
    fn repeat(&mut self, least: Duration) -> Result<Calls> {
        let (start, mut count) = (Instant::now(), 0);
        while count == 0 || start.elapsed() < least {
            self.printed.bytes().clear();
            let status = self.vm.run_main(&self.arguments)?;
            ensure!(status == 0, "it ends with status {status}");
            count += 1;
        }
        let elapsed = start.elapsed();
        let output = self.printed.bytes().clone();
        Ok(Calls { count, elapsed, compiling: Duration::ZERO, output })
    }
}

/// Unlike an `unbar::Capture`, it can be emptied.
#[derive(Clone, Default)]
struct Printed(Arc<Mutex<Vec<u8>>>);

impl Printed {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A JVM that runs `Repeater.java`.
struct HotSpot {
    collector: Collector,
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl HotSpot {
    fn start(testbed: &Testbed, subject: &Subject, collector: Collector) -> Result<Self> {
        let mut java = testbed.jdk.command(collector, subject.heap);
        java.arg("-cp").arg(env::join_paths([&subject.classes, &testbed.classes()])?);
        java.args(["Repeater", &subject.main_class]).args(&subject.arguments);
        let mut process = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Self { collector, process, replies })
    }

    fn warm_up(&mut self, pace: Pace, outputs: &mut OutputCheck) -> Result<()> {
        let start = Instant::now();
        loop {
            let calls = self.repeat(pace.slice)?;
            outputs.learn(&calls);
            let idle = calls.compiling <= calls.elapsed.mul_f64(IDLE_COMPILERS);
            if pace.warm_up.is_zero()
                || start.elapsed() >= if idle { pace.warm_up } else { LONGEST_WARM_UP }
            {
                return Ok(());
            }
        }
    }

    /// `None` if the program called `System.exit(0)`.
    fn request(&mut self, least: Duration) -> Result<Option<Calls>> {
        let requests = self.process.stdin.as_mut().expect("it is piped");
        writeln!(requests, "{}", least.as_nanos()).context("Java ended early")?;
        let mut line = String::new();
        if self.replies.read_line(&mut line)? == 0 {
            let status = self.process.wait()?;
            ensure!(status.success(), "Java ended with {status}");
            return Ok(None);
        }
        let numbers: Result<Vec<u64>, _> = line.split_whitespace().map(str::parse).collect();
        let Ok(&[count, nanoseconds, compiling_ms, length]) = numbers.as_deref() else {
            bail!("Java replied `{}`", line.trim());
        };
        let mut output = vec![0; length as usize];
        self.replies.read_exact(&mut output)?;
        let (elapsed, compiling) =
            (Duration::from_nanos(nanoseconds), Duration::from_millis(compiling_ms));
        Ok(Some(Calls { count, elapsed, compiling, output }))
    }
}

impl Engine for HotSpot {
    fn repeat(&mut self, least: Duration) -> Result<Calls> {
        self.request(least)?.context("Java ended early")
    }
}

impl Drop for HotSpot {
    fn drop(&mut self) {
        // The end of its input would not do, if the program has left a thread running.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
