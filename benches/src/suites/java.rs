//! Unbar against HotSpot on the same program, both warm.

use std::io::{BufRead, BufReader, ErrorKind, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use unbar::{Capture, CompileOptions, Value, Vm};

use crate::harness::{Harness, timed};
use crate::table::{Cell, Table, Unit};
use crate::workloads::{BINARY_TREES, Workload};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/java");
const COLLECTOR: &str = "-XX:+UseSerialGC";

/// Enough for HotSpot's last tier to finish compiling, and for both heaps to reach their sizes.
const WARMUP: u32 = 5;

/// Each workload that has been written in Java too, and its file.
const PROGRAMS: [(Workload, &str); 1] = [(BINARY_TREES, "BinaryTrees.java")];

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let named = harness.options.java.as_deref();
    let java = named.unwrap_or(Path::new("java"));
    let version = match Command::new(java).arg("--version").output() {
        Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => {
            eprintln!("notice: skipping the suite `java`: no `java` is on the PATH (see --java)");
            return Ok(Vec::new());
        }
        version => version.with_context(|| format!("cannot run {}", java.display()))?,
    };
    ensure!(version.status.success(), "`{} --version` failed", java.display());
    let version = String::from_utf8_lossy(&version.stdout);

    let columns = ["workload", "Unbar", "HotSpot, Serial", "HotSpot over Unbar"];
    let mut table = Table::new("java", "Against HotSpot", &columns);
    let mut level = true;
    for (workload, file) in &PROGRAMS {
        let mut engines: [Box<dyn Engine>; 2] =
            [Box::new(Unbar::start(workload)?), Box::new(HotSpot::start(java, file)?)];
        let mut first_output = None;
        let times = harness.alternate(workload.name, WARMUP, &mut engines, |engine| {
            let Run { output, milliseconds } = engine.run(workload.size(harness))?;
            let first = first_output.get_or_insert_with(|| output.clone());
            ensure!(*first == output, "the outputs differ: `{first}` and `{output}`");
            Ok(milliseconds)
        })?;
        let ratio = times[1].over(&times[0]);
        level &= ratio.summary().median >= 1.0;
        let times = times.iter().map(|time| Cell::measured(time, Unit::Milliseconds));
        table.row(workload.name, times.chain([Cell::measured(&ratio, Unit::Ratio)]));
    }
    table.goal("at least as fast as HotSpot", level);
    table.note(format_args!("Java is {}.", version.lines().last().unwrap_or("of no version")));
    table.note(harness.conditions());
    Ok(vec![table])
}

/// Runs one workload again and again, in one heap.
trait Engine {
    fn run(&mut self, size: i64) -> Result<Run>;
}

struct Run {
    /// Each workload prints one line.
    output: String,
    milliseconds: f64,
}

struct Unbar {
    vm: Vm,
    output: Capture,
}

impl Unbar {
    fn start(workload: &Workload) -> Result<Self> {
        let program = workload.module()?.compile(&CompileOptions::default())?;
        let output = Capture::default();
        Ok(Self { vm: Vm::builder(&program).output(output.clone()).build()?, output })
    }
}

impl Engine for Unbar {
    fn run(&mut self, size: i64) -> Result<Run> {
        let printed_before = self.output.bytes().len();
        let milliseconds = timed(|| self.vm.run_main(&[Value::I64(size)]))?;
        let output = String::from_utf8_lossy(&self.output.bytes()[printed_before..]).trim().into();
        Ok(Run { output, milliseconds })
    }
}

struct HotSpot {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl HotSpot {
    fn start(java: &Path, file: &str) -> Result<Self> {
        let mut process = Command::new(java)
            .arg(COLLECTOR)
            .arg(Path::new(FOLDER).join(file))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        Ok(Self { process, replies })
    }

    fn reply(&mut self) -> Result<String> {
        match self.replies.next() {
            Some(line) => Ok(line?),
            None => bail!("Java ended early ({}); it must be a JDK", self.process.wait()?),
        }
    }
}

impl Engine for HotSpot {
    fn run(&mut self, size: i64) -> Result<Run> {
        let requests = self.process.stdin.as_mut().expect("it is piped");
        writeln!(requests, "{size}").context("Java ended early")?;
        let output = self.reply()?;
        let nanoseconds: f64 = self.reply()?.parse().context("Java gave no time")?;
        Ok(Run { output, milliseconds: nanoseconds / 1e6 })
    }
}

impl Drop for HotSpot {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.wait();
    }
}
