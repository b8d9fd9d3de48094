//! What a minor collection costs for each byte that survives it.

use anyhow::{Result, ensure};
use unbar::{CompileOptions, Module, Vm, VmBuilder};

use crate::events::{PauseEvent, PauseLog};
use crate::harness::{Harness, KIB, MIB, call};
use crate::table::{Cell, Table, Unit};

const SOURCE: &str = include_str!("../../micro/survivors.ir");

/// Each row's name, function and surviving bytes.
const CASES: [(&str, &str, u64); 4] = [
    ("tree of 32-byte nodes, 128 KiB", "keep_tree", 128 * KIB),
    ("tree of 32-byte nodes, 4 MiB", "keep_tree", 4 * MIB),
    ("list of 32-byte nodes, 4 MiB", "keep_list", 4 * MIB),
    ("`i64` arrays of 1 KiB, 4 MiB", "keep_arrays", 4 * MIB),
];

/// The bytes of a tree that one collection copies, alone and then with all cores.
const LARGE: u64 = 64 * MIB;

pub fn table(harness: &Harness) -> Result<Table> {
    let program = Module::parse("survivors.ir", SOURCE)?.compile(&CompileOptions::default())?;
    let start =
        |&(_, function, bytes)| Survivors::new(harness, Vm::builder(&program), function, bytes);
    let mut cases: Vec<_> = CASES.iter().map(start).collect::<Result<_>>()?;
    let large = harness.scaled(LARGE, MIB);
    // Eden has room for at least four TLABs, so this one holds the whole tree.
    let roomy = || Vm::builder(&program).young(4 * large).tlab_size(large / 3);
    for vm in [roomy().gc_threads(1), roomy()] {
        cases.push(Survivors::new(harness, vm, "keep_tree", large)?);
    }
    let title = "A minor collection";
    let samples = harness.alternate(title, 1, &mut cases, Survivors::nanoseconds_a_byte)?;
    let mut nothing = [Survivors::new(harness, Vm::builder(&program), "keep_tree", 0)?];
    let idle = harness.alternate(title, 1, &mut nothing, Survivors::microseconds_a_pause)?;

    let mut table = Table::new("minor", title, &["survivors", "for each byte copied"]);
    let large_names = ["tree, 64 MiB at once, one thread", "tree, 64 MiB at once, all cores"];
    for (name, samples) in CASES.iter().map(|case| case.0).chain(large_names).zip(&samples) {
        table.row(name, [Cell::measured(samples, Unit::Nanoseconds)]);
    }
    let idle = Cell::measured(&idle[0], Unit::Microseconds);
    table.note(format_args!("With no survivors, a pause takes {idle}."));
    Ok(table)
}

struct Survivors {
    vm: Vm,
    log: PauseLog,
    function: &'static str,
    bytes: u64,
    /// How many structures a sample builds.
    rounds: u64,
}

impl Survivors {
    fn new(harness: &Harness, vm: VmBuilder, function: &'static str, bytes: u64) -> Result<Self> {
        let log = PauseLog::default();
        let vm = log.attach(vm).build()?;
        let rounds = harness.scaled((32 * MIB / bytes.max(128 * KIB)).max(4), 1);
        Ok(Self { vm, log, function, bytes, rounds })
    }

    fn pauses(&mut self) -> Result<Vec<PauseEvent>> {
        for _ in 0..self.rounds {
            call(&mut self.vm, self.function, &[self.bytes])?;
        }
        self.log.take()
    }

    fn nanoseconds_a_byte(&mut self) -> Result<f64> {
        let pauses = self.pauses()?;
        let copied: u64 = pauses.iter().map(PauseEvent::copied_bytes).sum();
        let built = self.rounds * self.bytes;
        let kept = copied + pauses.iter().map(|pause| pause.pretenured_bytes).sum::<u64>();
        ensure!(kept >= built, "only {kept} of {built} bytes survived");
        Ok(total_milliseconds(&pauses) * 1e6 / copied as f64)
    }

    fn microseconds_a_pause(&mut self) -> Result<f64> {
        let pauses = self.pauses()?;
        ensure!(!pauses.is_empty(), "the event log shows no pause");
        Ok(total_milliseconds(&pauses) * 1e3 / pauses.len() as f64)
    }
}

fn total_milliseconds(pauses: &[PauseEvent]) -> f64 {
    pauses.iter().map(|pause| pause.pause_ms).sum()
}
