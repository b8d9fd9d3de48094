//! Programs that are compiled while they run.

#![allow(unsafe_code)]

use std::time::{Duration, Instant};

use unbar::report::Tier;
use unbar::{CompileMode, CompileOptions, Error, Module, Program, Vm};

const SOURCE: &str = "
class Cell {
  rest: Cell
  value: i64
}
func @push(%list: Cell, %value: i64): Cell {
  %cell = new Cell
  store %cell.rest, %list
  store %cell.value, %value
  ret %cell
}
func @total(%list: Cell): i64 {
  %end = eq %list, null
  br %end, none, some
none:
  ret 0
some:
  %rest = load %list.rest
  %sum = call @total(%rest)
  %value = load %list.value
  %sum = add %sum, %value
  ret %sum
}
export func @sum(%n: i64): i64 {
  %list: Cell = null
  jump loop
loop:
  %list = call @push(%list, %n)
  %n = sub %n, 1
  %more = gt %n, 0
  br %more, loop, done
done:
  tailcall @total(%list)
}
func @work(%cell: Cell) {
  %sum = call @sum(300)
  store %cell.value, %sum
  ret
}
export func @race(): i64 {
  %one = new Cell
  %other = new Cell
  %thread = spawn @work(%one)
  call @work(%other)
  join %thread
  %list = load %one.value
  %sum = load %other.value
  %sum = add %sum, %list
  ret %sum
}
export func @unused() {
  ret
}";

fn compile(options: CompileOptions) -> Program {
    Module::parse("cells.ir", SOURCE).unwrap().compile(&options).unwrap()
}

fn in_mode(mode: CompileMode) -> Program {
    compile(CompileOptions::default().compile(mode))
}

fn call(vm: &mut Vm, function: &str, args: &[i64]) -> Result<i64, Error> {
    let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
    vm.call(function, &args)?.unwrap().try_into()
}

fn compiled(vm: &Vm, tier: Tier) -> Vec<(String, Option<u32>)> {
    let all = vm.stats().compilations.into_iter().filter(|it| it.tier == tier);
    all.map(|it| (it.function, it.loop_line)).collect()
}

#[test]
fn baseline_compiles_only_what_is_called_and_never_optimises() {
    let mut vm = Vm::new(&in_mode(CompileMode::Baseline)).unwrap();
    assert_eq!(compiled(&vm, Tier::Baseline), []);
    assert_eq!(call(&mut vm, "sum", &[100_000]).unwrap(), 5_000_050_000);
    assert_eq!(compiled(&vm, Tier::Baseline), ["sum", "push", "total"].map(|it| (it.into(), None)));
    assert_eq!(compiled(&vm, Tier::Optimized), []);
}

/// Gives the name of each compilation of that tier, with how many functions got code in it.
fn units(source: &str, options: CompileOptions, tier: Tier) -> Vec<(String, u64)> {
    let program = Module::parse("units.ir", source).unwrap().compile(&options).unwrap();
    let mut vm = Vm::new(&program).unwrap();
    vm.run_main(&[]).unwrap();
    let all = vm.stats().compilations.into_iter().filter(|it| it.tier == tier);
    all.map(|it| (it.function, it.functions)).collect()
}

#[test]
fn a_first_call_also_compiles_what_it_is_sure_to_call() {
    let source = "
        func @leaf() {\n ret\n }
        func @sure() {\n call @leaf()\n ret\n }
        func @later() {\n call @leaf()\n ret\n }
        func @never() {\n ret\n }
        func @main() {
          call @sure()
          br true, yes, no
        yes:
          call @later()
          ret
        no:
          call @never()
          ret
        }";
    let options = CompileOptions::default().compile(CompileMode::Baseline);
    assert_eq!(units(source, options, Tier::Baseline), [("main".into(), 3), ("later".into(), 1)]);
}

#[test]
fn a_unit_makes_no_code_for_a_callee_that_has_it_already() {
    // A call that catches traps is never inlined.
    let source = "
        func @callee() {\n ret\n }
        func @caller() {
          call @callee() catch_all failed
          call @callee() catch_all failed
          ret
        failed(%trap: Object):
          ret
        }
        func @main() {\n call @caller()\n call @caller()\n call @caller()\n ret\n }";
    let options = CompileOptions::default().tier_stress(Some(3));
    assert_eq!(
        units(source, options, Tier::Optimized),
        [("callee".into(), 1), ("caller".into(), 1)]
    );
}

#[test]
fn a_function_that_has_only_left_early_inlines_on_its_main_path() {
    let steps = "%x = mul %x, %x\n%x = add %x, 3\n".repeat(8);
    let source = format!(
        "func @shade(%x: i64): i64 {{\n{steps}ret %x\n}}
        func @trace(%x: i64): i64 {{
          %misses = lt %x, 1000
          br %misses, sky, hit
        sky:
          ret 0
        hit:
          {steps}%x = call @shade(%x)
          ret %x
        }}
        func @main() {{
          jump loop(0)
        loop(%x: i64):
          %colour = call @trace(%x)
          blackhole %colour
          %x = add %x, 1
          %more = lt %x, 1010
          br %more, loop(%x), done
        done:
          ret
        }}"
    );
    let options = CompileOptions::default().tier_stress(Some(600));
    let unoptimised = units(&source, options, Tier::Baseline);
    assert_eq!(unoptimised, [("main".into(), 1), ("trace".into(), 1)]);
}

#[test]
fn stress_optimises_at_the_same_points_every_time() {
    let mut vm = Vm::new(&compile(CompileOptions::default().tier_stress(Some(5)))).unwrap();
    assert_eq!(call(&mut vm, "sum", &[4]).unwrap(), 10);
    assert_eq!(compiled(&vm, Tier::Optimized), [("total".into(), None)]);
    assert_eq!(call(&mut vm, "sum", &[9]).unwrap(), 45);
    assert_eq!(compiled(&vm, Tier::Optimized)[1..], [("sum".into(), Some(28))]);
}

#[test]
fn what_stays_hot_is_optimised_on_another_thread() {
    let (mut vm, began) = (Vm::new(&in_mode(CompileMode::Tiered)).unwrap(), Instant::now());
    while !compiled(&vm, Tier::Optimized).contains(&("sum".into(), None)) {
        assert_eq!(call(&mut vm, "sum", &[1000]).unwrap(), 500_500);
        assert!(began.elapsed() < Duration::from_secs(300), "nothing was optimised");
    }
    assert_eq!(call(&mut vm, "sum", &[1000]).unwrap(), 500_500);
}

/// Code arrives while other heaps collect, and while their threads are in the old code.
#[test]
fn vms_with_threads_share_a_program_as_it_is_compiled() {
    let tiered = CompileOptions::default().compile(CompileMode::Tiered).check_claims(true);
    for stress in [None, Some(2), Some(100), Some(1000)] {
        let program = compile(tiered.clone().tier_stress(stress));
        let run = || {
            let builder = Vm::builder(&program).heap(8 << 20).gc_stress(37).verify_heap(true);
            let mut vm = builder.build().unwrap();
            (0..5).for_each(|_| assert_eq!(call(&mut vm, "race", &[]).unwrap(), 90_300));
        };
        std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(run)));
        let mut functions = compiled(&Vm::new(&program).unwrap(), Tier::Baseline);
        let count = functions.len();
        functions.sort();
        functions.dedup();
        assert!(count >= 3 && functions.len() == count, "{functions:?}");
    }
}

#[test]
fn a_recursion_that_fits_when_compiled_eagerly_fits_with_tiers() {
    let depth = |mode, n| {
        let mut vm = Vm::builder(&in_mode(mode)).stack(4 << 20).build().unwrap();
        call(&mut vm, "sum", &[n])
    };
    let fitting = (1..).map(|n| n * 50_000).take_while(|&n| depth(CompileMode::Eager, n).is_ok());
    let deepest = fitting.last().unwrap();
    assert_eq!(depth(CompileMode::Tiered, deepest).unwrap(), deepest * (deepest + 1) / 2);
    assert!(matches!(depth(CompileMode::Baseline, deepest), Err(Error::Trap(_))));
}

/// No function of it is called often before the stack is deep.
#[test]
fn so_does_a_recursion_through_many_functions() {
    let link = |i: usize| {
        format!(
            "export func @f{i}(%n: i64): i64 {{\n%end = eq %n, 0\nbr %end, last, more\nlast:\nret 0\n\
             more:\n%n = sub %n, 1\n%n = call @f{}(%n)\n%n = add %n, 1\nret %n\n}}\n",
            (i + 1) % 40
        )
    };
    let module = Module::parse("ring.ir", &String::from_iter((0..40).map(link))).unwrap();
    for mode in [CompileMode::Eager, CompileMode::Tiered] {
        let program = module.compile(&CompileOptions::default().compile(mode)).unwrap();
        let mut vm = Vm::builder(&program).stack(64 << 10).build().unwrap();
        assert_eq!(call(&mut vm, "f0", &[8000]).unwrap(), 8000, "{mode:?}");
    }
}

#[test]
fn it_is_saved_as_an_eager_program_and_cannot_count() {
    let mut bytes = Vec::new();
    in_mode(CompileMode::Tiered).save(&mut bytes).unwrap();
    // SAFETY: these are the bytes that were just saved.
    let loaded = unsafe { Program::load(&bytes[..]) }.unwrap();
    assert_eq!(call(&mut Vm::new(&loaded).unwrap(), "sum", &[3]).unwrap(), 6);
    assert!(loaded.profile().is_none());

    let tiered = CompileOptions::default().compile(CompileMode::Tiered);
    for wrong in [tiered.clone().count(true), tiered.tier_stress(Some(0))] {
        assert!(matches!(loaded.module().compile(&wrong), Err(Error::Usage(_))));
    }
}

#[test]
fn edges_that_carry_many_variables_fit_in_the_space_for_code() {
    let each = |line: fn(usize) -> String| String::from_iter((0..60).map(line));
    let source = format!(
        "export func @merge(%k: i64): i64 {{\n{}  switch %k, other{}\nother:\n{}  jump done\n\
         done:\n  %sum = 0\n{}  ret %sum\n}}\n",
        each(|i| format!("  %v{i} = add %k, {i}\n")),
        String::from_iter((0..20_000).map(|case| format!(", {case}: done"))),
        each(|i| format!("  %v{i} = add %v{i}, 1\n")),
        each(|i| format!("  %sum = add %sum, %v{i}\n")),
    );
    let options = CompileOptions::default().compile(CompileMode::Baseline);
    let program = Module::parse("merge.ir", &source).unwrap().compile(&options).unwrap();
    assert_eq!(call(&mut Vm::new(&program).unwrap(), "merge", &[3]).unwrap(), 1950);
}
