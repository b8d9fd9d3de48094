//! The comparisons that the collector decides, and their goals.

use anyhow::{Context, Result, ensure};
use indicatif::{HumanBytes, HumanCount};

use super::Testbed;
use super::groups::{MAX_PAUSE_OF_ANY, Measured, measure_all, note_sizes, time_and_memory};
use super::jdk::Collector;
use super::process::{Measure, Processes};
use super::report::{self, Column, Outcome, judge, mean, worst};
use super::subject::Subject;
use crate::harness::{GIB, MIB};
use crate::suites::pauses::{CHAIN_BYTES, HEAP_OVER_LIVE};
use crate::table::Table;
use crate::workloads::Workload;

const MAX_MEAN: f64 = 1.0;
const MAX_OF_ANY: f64 = 1.5;
const MAX_LIVE_MEMORY: f64 = 0.7;
const MAX_LIVE_PAUSE: f64 = 0.25;

/// The programs of `Cliffs.java`, each with its size, and that for the smoke test.
const CLIFFS: [(&str, u64, u64); 5] = [
    ("walk", 23, 5),
    ("sparse", 200_000_000, 1000),
    ("references", 530_000, 100),
    ("bytes", 4_300_000, 100),
    ("refill", 3_000_000, 100),
];

/// The table of `sparse` takes 1.5 GiB.
const CLIFFS_HEAP: u64 = 4 * GIB;

pub fn workloads(testbed: &Testbed, workloads: &[&Workload]) -> Result<Vec<Table>> {
    let Measured { outcomes, sizes, .. } = measure_all(testbed, workloads)?;
    let title = "Unbar over HotSpot: the collector's workloads";
    let mut ratios = report::ratios("hotspot-collector", title, &outcomes);
    ratios.chart = None;
    judge_times(&mut ratios, &outcomes, Column::Warm);
    judge_times(&mut ratios, &outcomes, Column::WholeProcess);
    judge(&mut ratios, "each p99 pause", worst(&outcomes, Column::Pause), MAX_PAUSE_OF_ANY);
    testbed.describe(&mut ratios, testbed.options.heap);

    let title = "The figures of the collector's workloads";
    let mut figures = report::figures("hotspot-collector-figures", title, &outcomes);
    note_sizes(&mut figures, &sizes);
    Ok(vec![ratios, figures])
}

pub fn cliffs(testbed: &Testbed) -> Result<Table> {
    let mut outcomes = Vec::new();
    for &(program, size, smoke_test_size) in testbed.harness.scaled(&CLIFFS[..], &CLIFFS[..1]) {
        let size = testbed.harness.scaled(size, smoke_test_size);
        let name = format!("{program} {}", HumanCount(size));
        let subject = Subject {
            arguments: vec![program.into(), size.to_string()],
            heap: CLIFFS_HEAP,
            ..testbed.java_subject(&name, "Cliffs", &[])
        };
        outcomes.push_mut(time_and_memory(testbed, &subject).context(program)?).announce();
    }
    let mut table = report::with_ratios("hotspot-cliffs", "Unbar over HotSpot: cliffs", &outcomes);
    judge_times(&mut table, &outcomes, Column::WholeProcess);
    testbed.describe(&mut table, CLIFFS_HEAP);
    Ok(table)
}

fn judge_times(table: &mut Table, outcomes: &[Outcome], column: Column) {
    judge(table, &format!("{}, a mean of", column.name()), mean(outcomes, column), MAX_MEAN);
    judge(table, &format!("{}, each", column.name()), worst(outcomes, column), MAX_OF_ANY);
}

pub fn live(testbed: &Testbed) -> Result<Table> {
    let live = testbed.harness.scaled(GIB, 8 * MIB);
    let (chains, name) = (live / CHAIN_BYTES, format!("churn, {} live", HumanBytes(live)));
    let subject = testbed.subject(&name, "micro/churn.ir", "Churn", &[chains, 2 * chains]);
    let subject = Subject { heap: HEAP_OVER_LIVE * live, ..subject };
    let mut processes = Processes::new(testbed, &subject);
    processes.hold_trials()?;
    processes.pair(&processes.trials(Measure::PeakMemory).shortlist(Some(Collector::HurriedG1)))?;
    let pause = processes.against(Collector::HurriedG1, Measure::SettledPause);
    ensure!(pause.ratio().is_some(), "{name}: a log shows no pause");
    let figures = vec![
        (Column::PeakMemory, processes.against_best(Measure::PeakMemory)),
        (Column::Pause, pause),
        // Short pauses are easily bought with time.
        (Column::WholeProcess, processes.against(Collector::HurriedG1, Measure::Time)),
    ];
    let outcome = Outcome { name, figures };
    outcome.announce();
    let mut table = report::with_ratios(
        "hotspot-live",
        "Unbar over HotSpot: a large heap",
        std::slice::from_ref(&outcome),
    );
    judge(&mut table, "peak memory", outcome.ratio(Column::PeakMemory), MAX_LIVE_MEMORY);
    judge(&mut table, "the 99th-percentile pause", outcome.ratio(Column::Pause), MAX_LIVE_PAUSE);
    testbed.describe(&mut table, subject.heap);
    Ok(table)
}
