//! What one line of a REPL costs, in time and in memory that stays.

use std::time::Instant;

use anyhow::{Result, ensure};
use unbar::{CompileOptions, Module, Program, Source, Vm};

use super::add_pair;
use crate::harness::{Harness, call, kib_in_use};
use crate::table::Table;

const FIRST: &str = include_str!("../../micro/loading.ir");

const MOST_RATIO: f64 = 2.0;
const MOST_KIB_EACH: f64 = 1.0;

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let options = CompileOptions::default().loading(true);
    let program = Module::parse("loading.ir", FIRST)?.compile(&options)?;
    let (objects, modules, lines, many_lines) =
        harness.scaled((1_000_000, 1000, 1000, 100_000), (1000, 3, 2, 10));
    let mut table =
        Table::new("loading", "Loading", &["operation", "in that VM", "in an empty one", "ratio"]);

    let name = format!("load and run a line, with {objects} objects and {modules} modules");
    let mut repls = [Repl::new(&program, objects, modules)?, Repl::new(&program, 0, 0)?];
    let times = harness.alternate(&name, 1, &mut repls, |repl| repl.nanoseconds_each(lines))?;
    let ratio = add_pair(&mut table, &name, &times);
    table.goal(format_args!("at most {MOST_RATIO}×"), ratio <= MOST_RATIO);

    let before = kib_in_use()?;
    repls[0].nanoseconds_each(many_lines)?;
    let each = (kib_in_use()? - before) / many_lines as f64;
    table.goal(
        format_args!(
            "each of {many_lines} lines, which left {each:.2} KiB, at most {MOST_KIB_EACH} KiB"
        ),
        each <= MOST_KIB_EACH,
    );
    table.note(harness.conditions());
    Ok(vec![table])
}

struct Repl {
    vm: Vm,
    lines: u64,
}

impl Repl {
    fn new(program: &Program, objects: u64, modules: u64) -> Result<Self> {
        let mut vm = Vm::new(program)?;
        call(&mut vm, "fill", &[objects])?;
        for number in 0..modules {
            let module = vm.load(Source::text("definition.ir", &definition(number)))?;
            module.call_main(&mut vm.context(), &[])?;
        }
        Ok(Self { vm, lines: 0 })
    }

    fn nanoseconds_each(&mut self, lines: u64) -> Result<f64> {
        let start = Instant::now();
        for number in self.lines..self.lines + lines {
            let line = self.vm.load(Source::text("line.ir", &line(number)))?;
            let result =
                line.call_main(&mut self.vm.context(), &[])?.map(i64::try_from).transpose()?;
            ensure!(
                result == Some(number as i64 + format!("line {number}").len() as i64),
                "a line gave another result"
            );
        }
        self.lines += lines;
        Ok(start.elapsed().as_secs_f64() * 1e9 / lines as f64)
    }
}

/// It adds a class with a method, a static and a function.
fn definition(number: u64) -> String {
    format!(
        "export class Item{number} extends Item {{
          method weight = @weight{number}
        }}
        export static @item{number}: Item
        export func @weight{number}(%item: Item{number}): i64 {{
          ret {number}
        }}
        func @main() {{
          %item = new Item{number}
          store @item{number}, %item
          ret
        }}"
    )
}

/// It allocates, dispatches, and has a string that no other line has.
fn line(number: u64) -> String {
    format!(
        "func @main(): i64 {{
          %item = new Item
          store %item.value, {number}
          %item = call @label(%item, \"line {number}\")
          %weight = call %item.weight()
          ret %weight
        }}"
    )
}
