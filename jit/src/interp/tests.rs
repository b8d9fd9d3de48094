//! What only the interpreter does. The meaning of each instruction is tested in `ir-tests`.

use std::io;

use super::{Limits, run};
use crate::front::text;
use crate::{Error, Trap, TrapKind};

fn run_into(source: &str, out: &mut dyn io::Write, limits: Limits) -> Result<i32, Error> {
    let module = text::parse("test.ir", source).unwrap();
    run(&module, module.main().unwrap(), &[], &[], out, (limits, crate::Grants::default()))
}

fn output_of(source: &str, limits: Limits) -> Result<String, Error> {
    let mut out = Vec::new();
    run_into(source, &mut out, limits).map(|_| String::from_utf8(out).unwrap())
}

fn trap_of(source: &str, limits: Limits) -> Trap {
    match output_of(source, limits) {
        Err(Error::Trap(trap)) => trap,
        other => panic!("expected a trap, but got {other:?}"),
    }
}

#[test]
fn refuses_an_extern_by_name() {
    let source = "extern func @log(i64)\n func @main() {\n ret\n }";
    let error = output_of(source, Limits::default()).unwrap_err();
    assert!(matches!(&error, Error::Unsupported(why) if why.contains("@log")), "{error}");
}

#[test]
fn finds_a_deadlock() {
    let source = "
        func @worker(%gate: Object) {
          lock %gate
          ret
        }
        func @main() {
          %gate = new Object
          lock %gate
          %thread = spawn @worker(%gate)
          join %thread
          ret
        }";
    assert!(matches!(output_of(source, Limits::default()), Err(Error::Deadlock)));
}

#[test]
fn interleaves_threads_the_same_way_every_time() {
    let source = r#"
        func @say(%letter: i8[]) {
          jump loop(500)
        loop(%n: i64):
          write %letter
          %n = sub %n, 1
          switch %n, loop(%n), 0: done
        done:
          ret
        }
        func @main() {
          %thread = spawn @say("a")
          tailcall @say("b")
        }"#;
    let first = output_of(source, Limits::default()).unwrap();
    assert!(first.contains("ab") && first.contains("ba"), "{first}");
    assert_eq!(first, output_of(source, Limits::default()).unwrap());
}

#[test]
fn reports_output_that_cannot_be_written() {
    let mut full: &mut [u8] = &mut [];
    let result = run_into("func @main() {\n print 1\n ret\n }", &mut full, Limits::default());
    assert!(matches!(result, Err(Error::Output(_))));
}

#[test]
fn cuts_the_backtrace_of_a_stack_overflow_short() {
    let limits = Limits { stack: 64 << 10, ..Limits::default() };
    let trap = trap_of("func @main() {\n call @main()\n ret\n }", limits);
    assert_eq!(trap.kind, TrapKind::StackOverflow);
    assert_eq!((trap.backtrace.len(), trap.truncated), (Trap::MAX_FRAMES, true));
}

#[test]
fn traps_when_the_host_has_less_memory_than_the_limit() {
    let limits = Limits { heap: u64::MAX, ..Limits::default() };
    for length in [1 << 55, i64::MAX] {
        let source = format!("func @main() {{\n %array = new i64[{length}]\n ret\n }}");
        assert_eq!(trap_of(&source, limits).kind, TrapKind::OutOfMemory);
    }
}

/// New objects take the numbers of dead ones, so a root that was missed shows as a wrong value.
#[test]
fn keeps_what_waiting_threads_hold_and_forgets_the_locks_of_the_dead() {
    let source = "
        class Box {
          value: i64
        }
        static @kept: Box[]
        func @locker(%gate: Object, %box: Box) {
          lock %gate
          %value = load %box.value
          print %value
          %fresh = new Box
          lock %fresh
          ret
        }
        func @joiner(%other: Thread, %box: Box) {
          join %other
          %value = load %box.value
          print %value
          ret
        }
        func @box(%value: i64): Box {
          %box = new Box
          store %box.value, %value
          ret %box
        }
        func @start(%gate: Object): Thread {
          %box = call @box(1)
          %locker = spawn @locker(%gate, %box)
          %box = call @box(2)
          %joiner = spawn @joiner(%locker, %box)
          %box = call @box(3)
          %kept = new Box[1]
          store %kept[0], %box
          store @kept, %kept
          ret %joiner
        }
        func @main() {
          %gate = new Object
          lock %gate
          %joiner = call @start(%gate)
          jump litter(1000)
        litter(%n: i64):
          %garbage = call @box(-1)
          lock %garbage
          %n = sub %n, 1
          switch %n, litter(%n), 0: done
        done:
          unlock %gate
          join %joiner
          %kept = load @kept
          %box = load %kept[0]
          %value = load %box.value
          print %value
          ret
        }";
    let limits = Limits { heap: 1 << 10, ..Limits::default() };
    assert_eq!(output_of(source, limits).unwrap(), "1\n2\n3\n");
}

#[test]
fn numbers_in_an_any_take_nothing_from_the_limit_and_outlast_collections() {
    let source = "
        func @main() {
          %numbers = new any[100]
          jump fill(0)
        fill(%n: i64):
          %slot = min %n, 99
          %number = pack %n
          store %numbers[%slot], %number
          %n = add %n, 1
          switch %n, fill(%n), 140000: done
        done:
          %early = load %numbers[7]
          %seven = cast %early, i64
          print %seven
          ret
        }";
    let limits = Limits { heap: 1 << 10, ..Limits::default() };
    assert_eq!(output_of(source, limits).unwrap(), "7\n");
}

#[test]
fn a_variable_keeps_a_key_until_its_last_use() {
    let source = "
        func @look(%weak: Weak, %unused: Object) {
          gc full
          %key = weak_key %weak
          %is_kept = ne %key, null
          print %is_kept
          ret
        }
        func @main() {
          %key = new Object
          %weak = weak %key, %key
          jump again(2)
        again(%n: i64):
          blackhole %key
          call @look(%weak, null)
          %n = sub %n, 1
          switch %n, again(%n), 0: done
        done:
          call @look(%weak, %key)
          %key = new Object
          blackhole %key
          ret
        }";
    assert_eq!(output_of(source, Limits::default()).unwrap(), "true\ntrue\nfalse\n");
}

#[test]
fn a_trap_that_does_not_fit_the_heap_has_no_frames() {
    let source = r#"
        func @fail() {
          trap "a text that takes more room than the whole heap has"
        }
        func @main() {
          call @fail() catch_all caught
          ret
        caught(%thrown: Object):
          %trap = cast %thrown, Trap
          %frames = frame_count %trap
          %text = trap_text %trap
          print %text, " ", %frames
          ret
        }"#;
    let limits = Limits { heap: 200, ..Limits::default() };
    assert_eq!(output_of(source, limits).unwrap(), "out of memory 0\n");
}
