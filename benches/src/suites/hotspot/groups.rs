//! What is compared, and the goals. Every ratio is Unbar's figure over HotSpot's.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use indicatif::{HumanBytes, HumanCount};
use unbar_java::{Importer, Library};

use super::comparison::Comparison;
use super::jdk::Collector;
use super::process::{Measure, Processes};
use super::report::{self, Column, Outcome, judge, mean, worst};
use super::subject::Subject;
use super::{Testbed, warm};
use crate::harness::Samples;
use crate::table::{Cell, Table, Unit};
use crate::workloads::{BINARY_TREES, JavaWorkload, Workload};

const MAX_WARM: f64 = 0.8;
const MAX_WARM_OF_ANY: f64 = 1.1;
const MAX_WHOLE_PROCESS: f64 = 0.7;
const MAX_WARM_OF_CLASSES: f64 = 1.0;
const MAX_WARM_OF_ANY_CLASS: f64 = 1.3;
const MAX_WHOLE_OF_CLASSES: f64 = 1.5;
const MAX_MEMORY: f64 = 0.6;
const MAX_BUILT: f64 = 0.5;
const MAX_BUILT_MEMORY: f64 = 0.4;
pub const MAX_PAUSE_OF_ANY: f64 = 1.5;
const MAX_START_UP: f64 = 0.25;
const MAX_START_UP_OF_CLASS: f64 = 0.7;
const MAX_START_UP_ON_JDK: f64 = 1.0;
const MAX_BRIEF: f64 = 1.5;

/// In a shorter process, start-up would decide the ratio.
const SHORTEST_PROCESS_MS: f64 = 2000.0;
/// Sizes aim this far above that, so that a fast run seldom makes them start again.
const MARGIN: f64 = 1.2;
/// Starting takes milliseconds, so it can have this many times the usual rounds.
const START_UP_SERIES: u32 = 5;

pub fn workloads(testbed: &Testbed, workloads: &[&Workload]) -> Result<Vec<Table>> {
    let Measured { outcomes, sizes, serial } = measure_all(testbed, workloads)?;
    let title = "Unbar over HotSpot: the workloads";
    let mut ratios = report::ratios("hotspot-workloads", title, &outcomes);
    judge(&mut ratios, "warm, a mean of", mean(&outcomes, Column::Warm), MAX_WARM);
    judge(&mut ratios, "warm, each workload", worst(&outcomes, Column::Warm), MAX_WARM_OF_ANY);
    let whole = mean(&outcomes, Column::WholeProcess);
    judge(&mut ratios, "whole process, a mean of", whole, MAX_WHOLE_PROCESS);
    judge(&mut ratios, "peak memory, a mean of", mean(&outcomes, Column::PeakMemory), MAX_MEMORY);
    judge(&mut ratios, "each p99 pause", worst(&outcomes, Column::Pause), MAX_PAUSE_OF_ANY);
    if let Some(serial) = serial {
        let shown = Cell::measured(&serial, Unit::Ratio);
        let what = format!("binary-trees, warm, which is {shown} against Serial,");
        judge(&mut ratios, &what, Some(serial), 1.0);
    }
    testbed.describe(&mut ratios, testbed.options.heap);

    let title = "The workloads' figures";
    let mut figures = report::figures("hotspot-workloads-figures", title, &outcomes);
    note_sizes(&mut figures, &sizes);
    Ok(vec![ratios, figures])
}

pub fn note_sizes(table: &mut Table, sizes: &[String]) {
    if !sizes.is_empty() {
        table.note(format_args!("The sizes of the whole processes: {}.", sizes.join("; ")));
    }
}

#[derive(Default)]
pub struct Measured {
    pub outcomes: Vec<Outcome>,
    /// Each workload's name, with the size of its whole processes.
    pub sizes: Vec<String>,
    /// The warm ratio of binary-trees against Serial.
    pub serial: Option<Samples>,
}

pub fn measure_all(testbed: &Testbed, workloads: &[&Workload]) -> Result<Measured> {
    let mut all = Measured::default();
    for workload in workloads {
        let measured = measure_workload(testbed, workload).context(workload.name)?;
        all.outcomes.push_mut(measured.outcome).announce();
        all.sizes
            .extend(measured.size.map(|size| format!("{} {}", workload.name, HumanCount(size))));
        all.serial = all.serial.or(measured.against_serial);
    }
    Ok(all)
}

struct MeasuredWorkload {
    outcome: Outcome,
    /// The size at which the whole processes ran.
    size: Option<u64>,
    against_serial: Option<Samples>,
}

fn measure_workload(testbed: &Testbed, workload: &Workload) -> Result<MeasuredWorkload> {
    let ir = format!("workloads/{}.ir", workload.name);
    let at = |size: u64| testbed.subject(workload.name, &ir, workload.java_class, &[size]);
    let mut size = workload.size(testbed.harness) as u64;
    let is_trees = workload.name == BINARY_TREES.name;
    let warm = warm::compare(testbed, &at(size), is_trees.then_some(Collector::Serial))?;
    let warm = warm.context("Java ended early")?;
    let mut shortest = warm.best.unbar.summary().median.min(warm.best.hotspot.summary().median);
    let outcome = Outcome { name: workload.name.into(), figures: vec![(Column::Warm, warm.best)] };
    let against_serial = warm.also.and_then(|serial| serial.ratio());
    let mut measured = MeasuredWorkload { outcome, size: None, against_serial };
    // One workload is enough for the smoke test, since each has already shown its output.
    if testbed.options.short || testbed.harness.options.quick && !is_trees {
        return Ok(measured);
    }

    let least = testbed.harness.scaled(SHORTEST_PROCESS_MS, 0.0);
    loop {
        size = size.max((size as f64 * MARGIN * least / shortest) as u64);
        let subject = at(size);
        let mut processes = Processes::new(testbed, &subject);
        processes.hold_trials()?;
        if processes.shortest() >= least {
            let figures = pair_processes(&mut processes)?;
            if processes.shortest() >= least {
                measured.outcome.figures.extend(figures);
                return Ok(MeasuredWorkload { size: Some(size), ..measured });
            }
        }
        shortest = processes.shortest();
    }
}

/// Time and memory each have their own best collector. Pauses are those of the fastest.
fn pair_processes(processes: &mut Processes) -> Result<[(Column, Comparison); 3]> {
    let leanest = processes.trials(Measure::PeakMemory).winner();
    processes.pair(&processes.trials(Measure::Time).shortlist(Some(leanest)))?;
    let time = processes.against_best(Measure::Time);
    let pause = processes.against(time.collector, Measure::Pause);
    let memory = processes.against_best(Measure::PeakMemory);
    Ok([(Column::WholeProcess, time), (Column::PeakMemory, memory), (Column::Pause, pause)])
}

/// Measures whole processes that write no log of their pauses.
pub fn time_and_memory(testbed: &Testbed, subject: &Subject) -> Result<Outcome> {
    let mut processes = Processes::new(testbed, subject).without_logs();
    processes.hold_trials()?;
    let [time, memory, _] = pair_processes(&mut processes)?;
    Ok(Outcome { name: subject.name.clone(), figures: vec![time, memory] })
}

/// `lines` has the arguments of each run.
fn subjects(testbed: &Testbed, classes: &Path, lines: &[&String]) -> Result<Vec<Subject>> {
    let named = testbed.harness.options.main_class.iter();
    let main_class = named.fold(Importer::new(classes), Importer::main_class).find_main_class()?;
    let subject = |line: &&String| Subject {
        name: if line.trim().is_empty() { main_class.clone() } else { line.trim().into() },
        ir: None,
        executable: None,
        is_eager: false,
        classes: classes.into(),
        main_class: main_class.clone(),
        library: testbed.harness.options.library(),
        arguments: line.split_whitespace().map(String::from).collect(),
        heap: testbed.options.heap,
        ignored: testbed.options.ignore.clone(),
    };
    Ok(lines.iter().map(subject).collect())
}

/// The classes as one executable, which is built before anything is timed.
pub fn built(testbed: &Testbed, classes: &Path, lines: &[&String]) -> Result<Table> {
    let (subjects, executable) =
        (subjects(testbed, classes, lines)?, testbed.scratch.path().join("built"));
    let mut build = Command::new(&testbed.unbar);
    subjects[0].add_input(build.arg("build").arg("-o").arg(&executable));
    ensure!(build.status()?.success(), "{build:?} failed");
    let mut outcomes = Vec::new();
    for subject in subjects {
        let subject = Subject { executable: Some(executable.clone()), ..subject };
        outcomes.push_mut(time_and_memory(testbed, &subject).context(subject.name)?).announce();
    }
    let title = "Unbar over HotSpot: a built executable";
    let mut table = report::ratios("hotspot-classes-built", title, &outcomes);
    table.chart = None;
    judge(&mut table, "whole process, a mean of", mean(&outcomes, Column::WholeProcess), MAX_BUILT);
    judge(
        &mut table,
        "peak memory, a mean of",
        mean(&outcomes, Column::PeakMemory),
        MAX_BUILT_MEMORY,
    );
    table.note(format_args!("The executable has {}.", HumanBytes(executable.metadata()?.len())));
    testbed.describe(&mut table, testbed.options.heap);
    Ok(table)
}

pub fn classes(testbed: &Testbed, classes: &Path, lines: &[&String]) -> Result<Vec<Table>> {
    let (mut outcomes, mut brief) = (Vec::new(), 0);
    for subject in subjects(testbed, classes, lines)? {
        let (outcome, is_brief) = measure_classes(testbed, &subject).context(subject.name)?;
        outcome.announce();
        outcomes.push(outcome);
        brief += usize::from(is_brief);
    }
    let title = "Unbar over HotSpot: the same class files";
    let mut ratios = report::ratios("hotspot-classes", title, &outcomes);
    judge(&mut ratios, "warm, a mean of", mean(&outcomes, Column::Warm), MAX_WARM_OF_CLASSES);
    judge(&mut ratios, "warm, each program", worst(&outcomes, Column::Warm), MAX_WARM_OF_ANY_CLASS);
    let whole = mean(&outcomes, Column::WholeProcess);
    judge(&mut ratios, "whole process, a mean of", whole, MAX_WHOLE_OF_CLASSES);
    judge(&mut ratios, "peak memory, a mean of", mean(&outcomes, Column::PeakMemory), MAX_MEMORY);
    if brief > 0 {
        ratios.note(format_args!(
            "In {brief} of {} rows, a whole process took under two seconds, so start-up weighs heavily.",
            outcomes.len()
        ));
    }
    testbed.describe(&mut ratios, testbed.options.heap);
    let figures = report::figures("hotspot-classes-figures", "The class files' figures", &outcomes);
    Ok(vec![ratios, figures])
}

/// Both sides run the same classes, each with its own class library.
pub fn collections(testbed: &Testbed, chosen: &[&JavaWorkload]) -> Result<Table> {
    let mut outcomes = Vec::new();
    for workload in chosen {
        let size = [workload.size(testbed.harness)];
        let subject = testbed.java_subject(workload.name, workload.class, &size);
        let (outcome, _) = measure_classes(testbed, &subject).context(workload.name)?;
        outcomes.push_mut(outcome).announce();
    }
    let title = "Unbar over HotSpot: the collections";
    let mut ratios = report::ratios("hotspot-collections", title, &outcomes);
    ratios.chart = None;
    testbed.describe(&mut ratios, testbed.options.heap);
    Ok(ratios)
}

/// Also tells whether a process was too brief. Only the user can say what would make it longer.
fn measure_classes(testbed: &Testbed, subject: &Subject) -> Result<(Outcome, bool)> {
    let mut outcome = Outcome { name: subject.name.clone(), figures: Vec::new() };
    match warm::compare(testbed, subject, None)? {
        Some(warm) => outcome.figures.push((Column::Warm, warm.best)),
        None => eprintln!("notice: {} has no warm time, as it calls System.exit", subject.name),
    }
    if testbed.options.short {
        return Ok((outcome, false));
    }
    let mut processes = Processes::new(testbed, subject);
    processes.hold_trials()?;
    outcome.figures.extend(pair_processes(&mut processes)?);
    Ok((outcome, processes.shortest() < SHORTEST_PROCESS_MS))
}

pub fn start_up(testbed: &Testbed) -> Result<Table> {
    let hello =
        |name| Subject { is_eager: false, ..testbed.subject(name, "micro/hello.ir", "Hello", &[]) };
    let as_text = hello("hello, as IR text");
    let as_class = Subject { ir: None, library: Library::BuiltIn, ..hello("hello, as a class") };
    let measure = |subject: &Subject| -> Result<Outcome> {
        let mut processes = Processes::new(testbed, subject).without_logs();
        for _ in 0..testbed.harness.scaled(START_UP_SERIES, 1) {
            processes.pair(&Collector::CANDIDATES)?;
        }
        let figures = vec![(Column::WholeProcess, processes.against_best(Measure::Time))];
        let outcome = Outcome { name: subject.name.clone(), figures };
        outcome.announce();
        Ok(outcome)
    };
    let mut rows = vec![
        (as_text.clone(), "as IR text", MAX_START_UP),
        (as_class, "as a class", MAX_START_UP_OF_CLASS),
    ];
    if testbed.harness.options.jdk.is_some() {
        let on_jdk =
            |name, class: &str| Subject { ir: None, main_class: class.into(), ..hello(name) };
        rows.push((
            on_jdk("hello, on the JDK's library", "Hello"),
            "on the JDK's library",
            MAX_START_UP_ON_JDK,
        ));
        rows.push((
            on_jdk("a stream and a format, on it", "Brief"),
            "with a stream and a format",
            MAX_BRIEF,
        ));
    }
    let outcomes = rows.iter().map(|(subject, ..)| measure(subject)).collect::<Result<Vec<_>>>()?;
    let mut table =
        report::with_ratios("hotspot-start-up", "Unbar over HotSpot: start-up", &outcomes);
    for ((_, how, goal), outcome) in rows.iter().zip(&outcomes) {
        judge(
            &mut table,
            &format!("start to exit, {how}"),
            outcome.ratio(Column::WholeProcess),
            *goal,
        );
    }
    table.note(format_args!(
        "The repeats are run {START_UP_SERIES} times over, and the medians are of them all."
    ));
    testbed.describe(&mut table, as_text.heap);
    Ok(table)
}
