//! What dynamic and embedded languages pay: `any`, checked arithmetic and the host's boundary, each
//! beside the plain form of the same work.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use unbar::{CompileOptions, Module, Program, Value, Vm, VmBuilder};

use super::add_pair;
use crate::harness::{Harness, call};
use crate::table::Table;

const PARTICLES: &str = include_str!("../../micro/particles.ir");
const CHECKED: &str = include_str!("../../micro/checked.ir");
const BOUNDARY: &str = include_str!("../../micro/boundary.ir");

/// The hint keeps it from being inlined.
const NEXT: &str = "cold func @next(%n: i64): i64 {\n%n = add %n, 1\nret %n\n}";

/// One timed run, which gives what it computed.
type Computation = Box<dyn FnMut() -> Result<f64>>;

struct Pair {
    name: &'static str,
    operations: u64,
    /// The subject, and then its peer.
    runs: [Computation; 2],
    /// The most that the subject should take, over its peer.
    goal: Option<f64>,
}

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let title = "Dynamic and embedded languages";
    let mut table =
        Table::new("dynamic", title, &["operation, beside its peer", "time", "peer", "ratio"]);
    for mut pair in pairs(harness)? {
        let [result, expected] = pair.runs.each_mut().map(|run| run());
        ensure!(result? == expected?, "the two sides of `{}` disagree", pair.name);
        let operations = pair.operations as f64;
        let times = harness.alternate(pair.name, 1, &mut pair.runs, |run| {
            let start = Instant::now();
            run().map(|_| start.elapsed().as_secs_f64() * 1e9 / operations)
        })?;
        let ratio = add_pair(&mut table, pair.name, &times);
        if let Some(goal) = pair.goal {
            table.goal(format_args!("{}, at most {goal}×", pair.name), ratio <= goal);
        }
    }
    table.note(harness.conditions());
    Ok(vec![table])
}

fn pairs(harness: &Harness) -> Result<Vec<Pair>> {
    let calls = harness.scaled(5_000_000, 100);
    let declared = |kind: &str| format!("extern {kind}func @next(i64): i64");
    let untyped =
        |vm: VmBuilder| vm.host("next", |_, args| Ok(Some((i64::try_from(&args[0])? + 1).into())));
    Ok(vec![
        particles(harness)?,
        checked(harness, "checked `add` of a counter, and plain", "add", "%i")?,
        checked(harness, "checked `mul` by an element, and plain", "mul", "load %numbers[%i]")?,
        checked(
            harness,
            "checked `add` of an element, and plain in vectors",
            "add",
            "load %numbers[%i]",
        )?,
        Pair {
            name: "a leaf call, and a direct one",
            operations: calls,
            runs: [
                calling_out(&declared("leaf "), calls, |vm| vm.leaf("next", |n: i64| n + 1))?,
                calling_out(NEXT, calls, |vm| vm)?,
            ],
            goal: Some(2.0),
        },
        Pair {
            name: "a typed host function, and one on `Value`s",
            operations: calls,
            runs: [
                calling_out(&declared(""), calls, |vm| vm.function("next", |n: i64| n + 1))?,
                calling_out(&declared(""), calls, untyped)?,
            ],
            goal: None,
        },
        calling_in(calls)?,
    ])
}

fn compile(source: &str) -> Result<Program> {
    Ok(Module::parse("dynamic.ir", source)?.compile(&CompileOptions::default())?)
}

/// Calls `@measure`.
fn measuring(mut vm: Vm, argument: u64) -> Computation {
    Box::new(move || match vm.call("measure", &[Value::I64(argument as i64)])? {
        Some(Value::I64(integer)) => Ok(integer as f64),
        result => Ok(result.context("`@measure` gives a number")?.try_into()?),
    })
}

fn particles(harness: &Harness) -> Result<Pair> {
    let (count, steps) = harness.scaled((200_000, 20), (100, 1));
    let side = |number: &str, pack: &str, unpack: &str| {
        let conversions = format!(
            "func @box(%x: f64): NUMBER {{\n%v = {pack}\nret %v\n}}
            func @unbox(%v: NUMBER): f64 {{\n%x = {unpack}\nret %x\n}}"
        );
        let mut vm =
            Vm::new(&compile(&format!("{PARTICLES}{conversions}").replace("NUMBER", number))?)?;
        call(&mut vm, "set_up", &[count])?;
        let allocated = |vm: &Vm| vm.stats().tlab.inside_bytes + vm.stats().tlab.outside_bytes;
        let before = allocated(&vm);
        call(&mut vm, "measure", &[steps])?;
        ensure!(before > 0 && allocated(&vm) == before, "the loop over `{number}` allocates");
        Ok(measuring(vm, steps))
    };
    Ok(Pair {
        name: "updating two `any` fields, and two `f64`",
        operations: count * steps,
        runs: [side("any", "pack %x", "cast %v, f64")?, side("f64", "%x", "%v")?],
        goal: Some(1.4),
    })
}

fn checked(harness: &Harness, name: &'static str, operation: &str, number: &str) -> Result<Pair> {
    let (count, rounds) = (1000, harness.scaled(50_000, 1));
    let side = |test: &str| {
        let parts = [("OPERATION", operation), ("TEST", test), ("NUMBER", number)];
        let source =
            parts.iter().fold(CHECKED.to_owned(), |text, (gap, part)| text.replace(gap, part));
        let mut vm = Vm::new(&compile(&source)?)?;
        call(&mut vm, "set_up", &[count])?;
        anyhow::Ok(measuring(vm, rounds))
    };
    let runs = [side(&format!("{operation}_overflows %total, %number"))?, side("false")?];
    Ok(Pair { name, operations: count * rounds, runs, goal: Some(1.3) })
}

fn calling_out(
    next: &str,
    calls: u64,
    supply: impl FnOnce(VmBuilder) -> VmBuilder,
) -> Result<Computation> {
    let program = compile(&BOUNDARY.replace("\nNEXT", &format!("\n{next}")))?;
    Ok(measuring(supply(Vm::builder(&program)).build()?, calls))
}

fn calling_in(calls: u64) -> Result<Pair> {
    let program = compile(&format!("export {NEXT}"))?;
    let next = program.function::<(i64,), i64>("next")?;
    let (mut first, mut second) = (Vm::new(&program)?, Vm::new(&program)?);
    let typed = move || {
        let mut context = first.context();
        Ok((0..calls).try_fold(0, |n, _| next.call(&mut context, (n,)))? as f64)
    };
    let by_name = move || {
        let mut next = |n: i64| {
            anyhow::Ok(i64::try_from(second.call("next", &[n.into()])?.context("no result")?)?)
        };
        Ok((0..calls).try_fold(0, |n, _| next(n))? as f64)
    };
    Ok(Pair {
        name: "a typed call from the host, and one by name",
        operations: calls,
        runs: [Box::new(typed), Box::new(by_name)],
        goal: None,
    })
}
