//! What a switch of fibers costs beside LuaJIT's, and what suspended ones cost.

use std::io;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use unbar::{CompileOptions, Module, Program, Vm};

use super::add_pair;
use crate::harness::{Harness, call, kib_in_use};
use crate::table::Table;

const SOURCE: &str = include_str!("../../micro/fibers.ir");
const LUA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/micro/fibers.lua");

const MOST_KIB_EACH: f64 = 10.0;

/// Gives the nanoseconds of one operation.
type Timer = Box<dyn FnMut() -> Result<f64>>;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let program = Module::parse("fibers.ir", SOURCE)?.compile(&CompileOptions::default())?;
    let mut table =
        Table::new("fibers", "Fibers", &["operation, beside its peer", "time", "peer", "ratio"]);
    let compare = |table: &mut Table, name: &str, mut runs: [Timer; 2]| {
        let times = harness.alternate(name, 1, &mut runs, |run| run())?;
        anyhow::Ok(add_pair(table, name, &times))
    };

    let turns = harness.scaled(10_000_000, 1000);
    match Command::new("luajit").arg("-v").output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            table.note("There is no `luajit` to compare a switch with.");
        }
        _ => {
            let runs = [switching(&program, turns)?, Box::new(move || switch_in_lua(turns))];
            let ratio = compare(&mut table, "a `resume` and its `suspend`, and LuaJIT's", runs)?;
            table.goal("a switch, at most 1× LuaJIT's", ratio <= 1.0);
        }
    }

    let (count, times) = harness.scaled((100_000, 10_000), (1000, 10));
    let [mut crowded, mut lonely] = [Vm::new(&program)?, Vm::new(&program)?];
    call(&mut lonely, "set_up", &[1])?;
    let before = kib_in_use()?;
    call(&mut crowded, "set_up", &[count])?;
    let each = (kib_in_use()? - before) / count as f64;
    let name = format!("`gc minor` with {count} suspended fibers, and with one");
    compare(&mut table, &name, [crowded, lonely].map(|vm| collecting(vm, times)))?;
    table.goal(
        format_args!("a suspended fiber, which took {each:.1} KiB, at most {MOST_KIB_EACH} KiB"),
        each <= MOST_KIB_EACH,
    );
    table.note(harness.conditions());
    Ok(vec![table])
}

fn sum_up_to(turns: u64) -> u64 {
    turns * (turns + 1) / 2
}

fn switching(program: &Program, turns: u64) -> Result<Timer> {
    let (mut vm, measure) = (Vm::new(program)?, program.function::<(i64,), i64>("measure")?);
    Ok(Box::new(move || {
        let start = Instant::now();
        let sum = measure.call(&mut vm.context(), (turns as i64,))?;
        ensure!(sum as u64 == sum_up_to(turns), "the generator gave other numbers");
        Ok(start.elapsed().as_secs_f64() * 1e9 / turns as f64)
    }))
}

fn switch_in_lua(turns: u64) -> Result<f64> {
    let output = Command::new("luajit").arg(LUA).arg(turns.to_string()).output()?;
    let printed = String::from_utf8(output.stdout)?;
    let (sum, seconds) = printed.trim().split_once(' ').context("`luajit` printed no result")?;
    ensure!(sum.parse::<u64>()? == sum_up_to(turns), "the coroutine gave other numbers");
    Ok(seconds.parse::<f64>()? * 1e9 / turns as f64)
}

fn collecting(mut vm: Vm, times: u64) -> Timer {
    Box::new(move || {
        let start = Instant::now();
        call(&mut vm, "collect", &[times])?;
        Ok(start.elapsed().as_secs_f64() * 1e9 / times as f64)
    })
}
