//! What native memory tracking costs, in instructions and in time.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::harness::{Harness, build, progress};
use crate::table::{Cell, Table, Unit};
use crate::{valgrind, workloads};

/// Valgrind is slow. A shorter run gives compiling, where tracking costs most, a larger share.
const SHORTENING: i64 = 4;

/// The goals are extra instructions, in percent.
const MAX_OFF: f64 = 1.0;
const MAX_RUNNING: f64 = 2.0;
const MAX_COMPILING: f64 = 10.0;

#[derive(Clone, Copy)]
struct Variant {
    executable: &'static str,
    level: &'static str,
}

const ABSENT: Variant = Variant { executable: "unbar-without-tracking", level: "off" };
const OFF: Variant = Variant { executable: "unbar-with-tracking", level: "off" };
const SUMMARY: Variant = Variant { level: "summary", ..OFF };

struct Job {
    name: &'static str,
    programs: String,
    /// `None` only compiles.
    size: Option<i64>,
}

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    if !valgrind::is_installed() {
        eprintln!("notice: skipping the suite `tracking`: no `valgrind` is on the PATH");
        return Ok(Vec::new());
    }
    // `cargo test` has built them, but `cargo run` builds only what it runs.
    if !harness.options.quick {
        build(&["--bins"])?;
    }
    let columns =
        ["work", "instructions", "off, over no allocator", "summary, over off", "the same in time"];
    let mut table = Table::new("tracking", "The cost of native memory tracking", &columns);
    let (runs, compiling) = jobs(harness);
    let costs = runs.iter().map(|job| job.add_row(harness, &mut table));
    let costs = costs.filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
    let mean = |of: fn(&Cost) -> f64| costs.iter().map(of).sum::<f64>() / costs.len() as f64;
    let running = Cost { off: mean(|cost| cost.off), summary: mean(|cost| cost.summary) };
    table.row("mean of the counts", running.cells(Cell::default(), Cell::default()));
    running.judge(&mut table, "the runs", MAX_RUNNING);
    if let Some(job) = compiling
        && let Some(cost) = job.add_row(harness, &mut table)?
    {
        cost.judge(&mut table, "compiling", MAX_COMPILING);
    }
    table.note(harness.conditions());
    Ok(vec![table])
}

/// The runs, and the job that only compiles. Even a small one takes valgrind seconds.
fn jobs(harness: &Harness) -> (Vec<Job>, Option<Job>) {
    if harness.options.quick {
        let programs = "func @main(%size: i64) {\n  ret\n}".into();
        return (vec![Job { name: "an empty program", programs, size: Some(0) }], None);
    }
    let runs = workloads::ALL.iter().map(|workload| Job {
        name: workload.name,
        programs: workload.source.into(),
        size: Some(workload.size(harness) / SHORTENING),
    });
    let programs = workloads::ALL.map(|workload| workload.source).join("\0");
    (runs.collect(), Some(Job { name: "compiling alone", programs, size: None }))
}

/// Extra instructions, in percent.
struct Cost {
    off: f64,
    summary: f64,
}

impl Cost {
    fn cells(&self, instructions: Cell, time: Cell) -> [Cell; 4] {
        let [off, summary] = [self.off, self.summary].map(|cost| Cell::single(cost, Unit::Percent));
        [instructions, off, summary, time]
    }

    fn judge(&self, table: &mut Table, work: &str, most: f64) {
        let goal =
            format!("for {work}, under {MAX_OFF}% when off, and under {most}% for a summary");
        table.goal(goal, self.off < MAX_OFF && self.summary < most);
    }
}

impl Job {
    /// Threads that wait for each other are only timed: how long they spin decides their count.
    fn add_row(&self, harness: &Harness, table: &mut Table) -> Result<Option<Cost>> {
        let times =
            harness.alternate(self.name, 1, &mut [OFF, SUMMARY], |&mut on| self.time(on))?;
        let time = Cell::measured(&times[1].over(&times[0]), Unit::Ratio);
        if self.size.is_some() && self.programs.contains("spawn @") {
            table.row(self.name, [Cell::default(), Cell::default(), Cell::default(), time]);
            return Ok(None);
        }
        let [absent, off, summary] = self.count_all()?;
        let extra = |count: u64, base: u64| 100.0 * (count as f64 / base as f64 - 1.0);
        let cost = Cost { off: extra(off, absent), summary: extra(summary, off) };
        table.row(self.name, cost.cells(Cell::count(absent), time));
        Ok(Some(cost))
    }

    /// A count does not depend on what else is running, so the three are taken at once.
    fn count_all(&self) -> Result<[u64; 3]> {
        let _bar = progress(&format!("Counting {}", self.name), 1);
        let [absent, off, summary] = thread::scope(|scope| {
            let counting = [ABSENT, OFF, SUMMARY].map(|on| scope.spawn(move || self.count(on)));
            counting.map(|thread| thread.join().expect("counting does not panic"))
        });
        Ok([absent?, off?, summary?])
    }

    fn count(&self, variant: Variant) -> Result<u64> {
        valgrind::count_in(&self.execute(valgrind::counting(&variant.path()?), variant)?)
    }

    fn time(&self, variant: Variant) -> Result<f64> {
        let (command, started) = (Command::new(variant.path()?), Instant::now());
        self.execute(command, variant)?;
        Ok(started.elapsed().as_secs_f64())
    }

    /// Gives its standard error.
    fn execute(&self, mut command: Command, variant: Variant) -> Result<String> {
        command.args(self.size.map(|size| size.to_string())).env("TRACKING", variant.level);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
        let sent = child.stdin.take().expect("it is piped").write_all(self.programs.as_bytes());
        let output = child.wait_with_output()?;
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        ensure!(sent.is_ok() && output.status.success(), "{} failed: {messages}", self.name);
        let level = variant.level;
        ensure!(output.stdout.trim_ascii() == level.as_bytes(), "tracking was not `{level}`");
        Ok(messages)
    }
}

impl Variant {
    fn path(self) -> Result<PathBuf> {
        Ok(env::current_exe()?.with_file_name(self.executable))
    }
}
