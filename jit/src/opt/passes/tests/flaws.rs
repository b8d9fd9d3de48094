//! Each test plants one unsound rule, and sees the run-time checkers catch it.

use super::NODE;
use crate::ir::Checks;
use crate::opt::passes::planted::{self, Flaw};
use crate::{Capture, CompileOptions, Error, Module, Program, Source, Vm};

/// Runs `@main` with every checker on. A trap is an outcome like any other.
fn run(module: &Module, program: &Program, args: &str) -> Result<Vec<u8>, Error> {
    let output = Capture::default();
    let mut vm =
        Vm::builder(program).verify_heap(true).gc_stress(300).output(output.clone()).build()?;
    let args: Vec<_> = args.split_whitespace().collect();
    match vm.run_main(&module.main_arguments(&args)?) {
        Ok(_) | Err(Error::Trap(_)) => Ok(output.bytes()),
        Err(error) => Err(error),
    }
}

/// Each of `runs` is one command line.
#[track_caller]
fn assert_caught_in_each(flaw: Flaw, passes: &str, source: &str, runs: &[&str]) {
    let module = Module::parse("test.ir", source).unwrap_or_else(|error| panic!("{error}"));
    let options = CompileOptions::default().passes(passes.parse().unwrap()).check_claims(true);
    let sound = module.compile(&options).unwrap();
    let flawed = planted::with(flaw, || module.compile(&options)).unwrap();
    for args in runs {
        let expected = run(&module, &sound, args).unwrap();
        match run(&module, &flawed, args) {
            Ok(output) => assert_ne!(output, expected, "{flaw:?} went unnoticed with `{args}`"),
            Err(error) => assert!(matches!(error, Error::Fault(_)), "{error}"),
        }
    }
}

#[track_caller]
fn assert_caught(flaw: Flaw, passes: &str, source: &str) {
    assert_caught_in_each(flaw, passes, &format!("{source}\n{NODE}"), &[""]);
}

#[test]
fn nullness_misreads_a_test() {
    let source = "
        func @main() {
          %node = new Node
          %next = load %node.next
          %absent = eq %next, null
          br %absent, absent, done
        absent:
          store %next.next, %node
          ret
        done:
          ret
        }";
    assert_caught(Flaw::NullTest, "nullness", source);
}

#[test]
fn stack_reuses_a_live_slot() {
    let source = "
        func @main() {
          %last = new Node
          jump loop
        loop:
          %node = new Node
          %value = load %last.value
          %fresh = ne %node, %last
          assert %fresh
          %value = add %value, 1
          store %node.value, %value
          %last = %node
          %more = lt %value, 3
          br %more, loop, done
        done:
          print %value
          ret
        }";
    assert_caught(Flaw::SlotReuse, "stack", source);
}

#[test]
fn stack_lets_an_older_object_hold_a_newer_one() {
    let source = "
        func @extend(%holder: Node) {
          %item = new Node
          store %holder.next, %item
          ret
        }
        func @main() {
          %holder = new Node
          call @extend(%holder)
          ret
        }";
    assert_caught(Flaw::StoreIntoCaller, "stack", source);
}

#[test]
fn heap_check_takes_a_loaded_stack_object_for_a_heap_one() {
    let source = "
        func @main() {
          %outer = new Node
          %inner = new Node
          store %outer.next, %inner
          %loaded = load %outer.next
          store %loaded.next, %outer
          ret
        }";
    assert_caught(Flaw::LoadsAreInHeap, "stack,heap-check", source);
}

#[test]
fn generational_takes_a_loaded_object_for_fresh() {
    let source = "
        func @main() {
          %holder = new Node
          store %holder.next, %holder
          gc full
          %young = new Node
          %old = load %holder.next
          store %old.next, %young
          ret
        }";
    assert_caught(Flaw::LoadsAreFresh, "generational", source);
}

const STORE_AFTER_PROMOTION: &str = "
    func @young(): Node {
      gc full
      %node = new Node
      ret %node
    }
    func @main() {
      %first = new Node
      %array = new Node[200]
      %second = new Node
      %young = call @young()
      %third = new Node
      store %third.next, %young
      store %first.next, %young
      store %array[150], %young
      ret
    }";

#[test]
fn fold_moves_an_allocation_across_a_collection() {
    assert_caught(Flaw::FoldsAcrossSafepoints, "generational,fold", STORE_AFTER_PROMOTION);
}

#[test]
fn remembered_flags_no_slot() {
    assert_caught(Flaw::NoFlags, "remembered", STORE_AFTER_PROMOTION);
}

#[test]
fn remembered_forgets_cards() {
    assert_caught(Flaw::NoCards, "remembered", STORE_AFTER_PROMOTION);
}

/// The runner of IR test files shows that these programs work while they have their checks.
macro_rules! barrier_case {
    ($name:literal) => {
        include_str!(concat!("../../../../tests/barrier/", $name, ".ir"))
    };
}

#[test]
fn a_barrier_needs_null_target() {
    let (flaw, source) = (Flaw::Without(Checks::NULL_TARGET), barrier_case!("null_target"));
    assert_caught_in_each(flaw, "none", source, &["0 false", "1 false", "2 false"]);
}

#[test]
fn a_barrier_needs_heap() {
    let source = barrier_case!("heap");
    assert_caught_in_each(Flaw::Without(Checks::HEAP), "stack", source, &[""]);
}

#[test]
fn a_barrier_needs_generational() {
    let (flaw, source) = (Flaw::Without(Checks::GENERATIONAL), barrier_case!("generational"));
    assert_caught_in_each(flaw, "none", source, &["0", "1", "2", "3", "4", "5"]);
    // An `arraycopy` does not look at its values, so either check stands for its whole barrier.
    assert_caught_in_each(Flaw::Without(Checks::REMEMBERING), "none", source, &["6"]);
}

#[test]
fn a_barrier_needs_concurrent() {
    let flaw = Flaw::Without(Checks::CONCURRENT);
    assert_caught_in_each(flaw, "none", barrier_case!("concurrent"), &[""]);
    let source = barrier_case!("concurrent-other-stores");
    assert_caught_in_each(flaw, "none", source, &["0", "1", "2", "3"]);
}

#[test]
fn inline_forgets_a_target() {
    let source = "
        class Base {
          method speak = @base
        }
        class Derived extends Base {
          method speak = @derived
        }
        func @base(%this: Base) {
          print 1
          ret
        }
        func @derived(%this: Derived) {
          print 2
          ret
        }
        func @main(%plain: bool) {
          %base = new Base
          %derived = new Derived
          %either = select %plain, %base, %derived
          call %either.speak()
          ret
        }";
    assert_caught_in_each(Flaw::FirstTargetOnly, "inline", source, &["true"]);
}

/// No call to it is inlined from outside.
const COUNT_DOWN: &str = "
    func @count_down(%node: Node, %n: i64) {
      store %node.value, %n
      %done = eq %n, 0
      br %done, done, again
    again:
      %n = sub %n, 1
      call @count_down(%node, %n)
      ret
    done:
      throw %node
    }";

#[test]
fn inline_loses_a_handler() {
    let source = "
        func @start() {
          %node = new Node
          call @count_down(%node, 9)
          ret
        }
        func @main() {
          call @start() catch caught
          ret
        caught(%error: Object):
          print \"caught\"
          ret
        }";
    assert_caught(Flaw::NoHandlers, "inline", &format!("{source}{COUNT_DOWN}"));
}

#[test]
fn a_load_is_forwarded_across_a_call_that_writes() {
    let source = "
        func @main() {
          %node = new Node
          store %node.value, 5
          call @count_down(%node, 9) catch caught
          ret
        caught(%error: Object):
          %value = load %node.value
          print %value
          ret
        }";
    assert_caught(Flaw::CallsWriteNothing, "inline", &format!("{source}{COUNT_DOWN}"));
}

#[test]
fn scalar_stores_into_one_copy_of_a_shared_object() {
    let source = format!(
        "func @main(%same: bool) {{
          %first = new Node
          %second = new Node
          br %same, merge(%first), merge(%second)
        merge(%alias: Node):
          store %alias.value, 5
          %value = load %first.value
          print %value
          ret
        }}\n{NODE}"
    );
    assert_caught_in_each(Flaw::NoSharing, "scalar", &source, &["true"]);
}

#[test]
#[should_panic = "line 3 of @main calls the entry Trap, which the table of effects does not name"]
fn the_lowering_calls_an_entry_that_the_table_leaves_out() {
    let source = "static @count: i64\nfunc @main() {\n%count = load @count\nret\n}";
    let module = Module::parse("test.ir", source).unwrap();
    let options = CompileOptions::default().passes("none".parse().unwrap());
    _ = planted::with(Flaw::With(Checks::NULL_TARGET), || module.compile(&options));
}

#[test]
fn a_lock_is_removed_although_an_unlock_can_fail() {
    let source = "
        func @main() {
          %node = new Node
          unlock %node
          print \"unlocked\"
          ret
        }";
    assert_caught(Flaw::EveryUnlockIsHeld, "inline", source);
}

/// `@main` runs `body` for each `%i` from `first` on and below `limit`, and prints the last of `%numbers`.
fn with_loop(first: &str, limit: i64, body: &str) -> String {
    format!(
        "func @main() {{
          %numbers = new i64[200]
          %nodes = new Node[200]
          %node = new Node
          store %numbers[0], 5
          gc full
          %i{first}
          jump test
        test:
          %more = lt %i, {limit}
          br %more, body, done
        body:
          {body}
          %i = add %i, 1
          jump test
        done:
          %last = load %numbers[199]
          print %last
          ret
        }}"
    )
}

#[test]
fn loops_moves_a_load_of_what_the_loop_writes() {
    let body =
        "%x = load %node.value\n%x = add %x, 1\nstore %node.value, %x\nstore %numbers[%i], %x";
    assert_caught(Flaw::HoistsEveryLoad, "loops", &with_loop(" = 0", 200, body));
}

#[test]
fn loops_runs_past_the_end_of_an_array() {
    assert_caught(Flaw::IgnoresLengths, "loops", &with_loop(" = 0", 201, "store %numbers[%i], 1"));
}

#[test]
fn loops_widens_an_index_that_wraps() {
    let body = "%at = add %i, 100\nstore %numbers[%at], %last_turn";
    let source = with_loop(": i8 = 0\n%last_turn = 1", 100, body);
    assert_caught(Flaw::NeverWraps, "loops", &source);
}

#[test]
fn loops_remembers_a_range_before_a_pause() {
    let body = "gc minor\n%new = new Node\nstore %nodes[%i], %new";
    assert_caught(Flaw::RangeAcrossSafepoints, "loops", &with_loop(" = 0", 200, body));
}

#[test]
fn vectors_ignore_an_overlap() {
    let body = "%x = load %numbers[%i]\n%at = add %i, 1\nstore %same[%at], %x";
    let first =
        " = 0\n%box = new i64[][1]\nstore %box[0], %numbers\ngc minor\n%same = load %box[0]";
    assert_caught(Flaw::NeverOverlaps, "loops", &with_loop(first, 199, body));
}

#[test]
fn loops_leaves_unzeroed_what_no_copy_writes() {
    let source = "
        func @main() {
          %source = new i64[300]
          gc minor
          %target = new i64[400]
          arraycopy %source, 0, %target, 100, 300
          %first = load %target[0]
          print %first
          ret
        }";
    assert_caught(Flaw::CopiesCoverAll, "loops", source);
}

#[test]
fn generational_takes_a_young_object_for_immortal() {
    let source = "
        func @main() {
          %old = new_immortal Node
          gc minor
          %young = new Node
          store %old.next, %young
          ret
        }";
    assert_caught(Flaw::OneImmortalMakesAll, "generational", source);
}

#[test]
fn stack_puts_a_long_array_in_a_short_slot() {
    let source = "
        func @main(%length: i64) {
          %array = new i64[%length]
          store %array[0], 1
          ret
        }";
    assert_caught_in_each(Flaw::EveryArrayIsShort, "stack", source, &["33"]);
}

#[test]
fn generational_forgets_that_a_wide_integer_is_boxed() {
    let source = "
        static @held: any
        func @main() {
          %wide = pack 0x4000000000000000
          store @held, %wide
          ret
        }";
    assert_caught(Flaw::NoBoxes, "generational", source);
}

#[test]
fn a_loops_integer_is_taken_for_narrow_although_it_grows() {
    let source = with_loop(" = 0\n%x = 1", 60, "%v = pack %x\nblackhole %v\n%x = add %x, %x");
    assert_caught(Flaw::LoopsStayNarrow, "none", &source);
}

#[test]
fn a_parameter_is_unpacked_although_a_failed_test_changes_its_kind() {
    let body = "
          %is_truth = is %v, bool
          br %is_truth, on, change
        change:
          %v = pack 2.5
          jump on
        on:
          %is_float = is %v, f64
          print %is_float";
    assert_caught(Flaw::KindTestsHold, "inline", &with_loop(" = 0\n%v = pack 7", 2, body));
}

/// One of the many traps is allocated in a pause.
#[test]
fn an_object_stays_fresh_across_a_caught_trap() {
    let source = "
        func @fail() {
          trap \"as planned\"
        }
        class Log {
          last: Object
        }
        func @main() {
          %log = new Log
          blackhole %log
          %left = 3000
          jump again
        again:
          call @fail() catch_all caught
          ret
        caught(%trap: Object):
          store %log.last, %trap
          %left = sub %left, 1
          %more = gt %left, 0
          br %more, again, done
        done:
          ret
        }";
    assert_caught(Flaw::TrapsNeverCollect, "generational", source);
}

/// The flaw is in the first module, and the later one breaks what that made it assume.
#[track_caller]
fn assert_caught_after_loading(flaw: Flaw, later_main: &str, claim: &str) {
    let first = "
        open class Shape {
          method area = @one
        }
        func @one(%shape: Shape): i64 {
          ret 1
        }
        export func @area_of(%shape: Shape): i64 {
          %area = call %shape.area()
          ret %area
        }
        export func @put(%shapes: Shape[], %shape: Shape) {
          store %shapes[0], %shape
          ret
        }";
    let later = format!("class Dot extends Shape {{}}\nfunc @main() {{\n{later_main}\nret\n}}");
    let options = CompileOptions::default().loading(true).check_claims(true);
    let compile = || Module::parse("first.ir", first)?.compile(&options);
    let run = |program: Result<Program, Error>| {
        let mut vm = Vm::new(&program?)?;
        vm.load(Source::text("later.ir", &later))?.run_main(&mut vm, &[])
    };
    assert!(matches!(run(compile()), Ok(0) | Err(Error::Trap(_))));
    let Err(Error::Fault(message)) = run(planted::with(flaw, compile)) else {
        panic!("{flaw:?} went unnoticed")
    };
    assert!(message.contains(claim), "{message}");
}

#[test]
fn an_open_class_is_taken_for_sealed() {
    let later = "%dot = new Dot\ncall @area_of(%dot)";
    assert_caught_after_loading(Flaw::NothingIsOpen, later, "no later module extends a type");
}

#[test]
fn element_class_forgets_later_arrays() {
    let later = "%dots = new Dot[1]\n%shape = new Shape\ncall @put(%dots, %shape)";
    assert_caught_after_loading(Flaw::NoLaterArrays, later, "an object has the expected class");
}
