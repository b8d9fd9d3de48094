//! `catch_all`, and backtraces as a program reads them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use unbar::{Capture, CompileMode, CompileOptions, Context, Error, TrapKind, Value, Vm, VmBuilder};

use crate::{compile, in_every_tier, result, trap};

const SOURCE: &str = r#"
class Cell {
  value: i64
  next: Cell
}
static @hoard: Cell
extern func @host(i64)

func @show(%b: Backtrace) {
  %count = frame_count %b
  %i: i64 = 0
  jump test
test:
  %more = lt %i, %count
  br %more, body, done
body:
  %name = frame_function %b, %i
  write %name, " "
  %i = add %i, 1
  jump test
done:
  ret
}
func @divide(%n: i64): i64 {
  %q = div 100, %n at "a.ml":7
  ret %q
}
func @deep(%n: i64): i64 {
  %r = call @deep(%n)
  %r = add %r, %n
  ret %r
}
export func @fail(%how: i64) {
  switch %how, hosted, 0: dividing, 1: explicit, 2: overflowing, 3: throwing, 4: exiting, 5: hoarding, 6: tracing
dividing:
  %q = call @divide(%how)
  blackhole %q
  ret
explicit:
  trap "bad \xff"
overflowing:
  %r = call @deep(%how)
  blackhole %r
  ret
throwing:
  %thrown = new Cell
  throw %thrown
exiting:
  exit 9
  ret
hoarding:
  %cell = new Cell
  %rest = load @hoard
  store %cell.next, %rest
  store @hoard, %cell
  jump hoarding
tracing:
  %b = backtrace
  call @show(%b)
  ret
hosted:
  call @host(%how)
  ret
}
func @locking(%lock: Cell, %how: i64) {
  lock %lock
  call @fail(%how)
  unlock %lock
  ret
}
export func @guarded(%how: i64): i64 {
  %local = new Cell
  %lock = new Cell
  store %lock.value, 40
  store %local.next, %lock
  call @locking(%lock, %how) catch_all caught
  ret 0
caught(%e: Object):
  store @hoard, null
  %held = holds_lock %lock
  %is_trap = is %e, Trap
  br %is_trap, trapped, done
trapped:
  %trap = cast %e, Trap
  %text = trap_text %trap
  write %text, ": "
  call @show(%trap)
  jump done
done:
  %again = load %local.next
  %value = load %again.value
  br %held, still, free
still:
  %value = neg %value
  ret %value
free:
  ret %value
}
export func @starve() {
  %traps = new Trap[5000]
  %i: i64 = 0
  jump again
again:
  call @fail(5) catch_all caught
  ret
caught(%e: Object):
  %trap = cast %e, Trap
  store %traps[%i], %trap
  %i = add %i, 1
  %count = frame_count %trap
  %is_reserved = eq %count, 0
  br %is_reserved, starved, again
starved:
  store @hoard, null
  %text = trap_text %trap
  write %text
  ret
}
export func @position(%i: i64) {
  %q = call @divide(0) catch_all caught
  ret
caught(%e: Object):
  %trap = cast %e, Trap
  %file = frame_file %trap, %i
  %line = frame_line %trap, %i
  write %file, ":", %line, " "
  ret
}
"#;

/// 100 and more is `@fail` by a callback, and 200 and more `@guarded`.
fn host(cx: &mut Context, args: &[Value]) -> Result<Option<Value>, Error> {
    match i64::try_from(&args[0])? {
        7 => cx.new_array("i8", usize::MAX).map(|_| None),
        8 => Err(Error::Usage("the host's own".into())),
        9 => panic!("planted"),
        how @ 200.. => cx.call("guarded", &[(how - 200).into()]).map(|_| None),
        how => cx.call("fail", &[(how - 100).into()]),
    }
}

fn build(builder: VmBuilder) -> (Vm, Capture) {
    let output = Capture::default();
    (builder.stack(1 << 20).output(output.clone()).host("host", host).build().unwrap(), output)
}

/// Each of three calls of `@guarded` gives that, and writes that. The third is optimised under tiers.
fn expect(cases: &[(i64, i64, &[u8])]) {
    in_every_tier(SOURCE, |builder| {
        let (mut vm, output) = build(builder);
        for &(how, value, text) in cases.iter().flat_map(|case| [case; 3]) {
            let before = output.bytes().len();
            assert_eq!(result::<i64>(vm.call("guarded", &[how.into()])), value, "{how}");
            let written = output.bytes()[before..].escape_ascii().to_string();
            assert_eq!(written, text.escape_ascii().to_string());
        }
    });
}

#[test]
fn a_trap_is_caught_with_its_frames_and_frees_its_locks_as_an_exception_does_not() {
    let overflow = format!("stack overflow: {}", "deep ".repeat(1024));
    expect(&[
        (0, 40, b"division by zero: divide fail locking guarded "),
        (1, 40, b"bad \xff: fail locking guarded "),
        (2, 40, overflow.as_bytes()),
        (3, -40, b""),
        (6, 0, b"fail locking guarded "),
    ]);
}

#[test]
fn traps_and_backtraces_cross_host_functions() {
    let overflow = format!("stack overflow: {}", "deep ".repeat(64));
    expect(&[
        (100, 40, b"division by zero: divide fail fail locking guarded "),
        (102, 40, overflow.as_bytes()),
        (7, 40, b"out of memory: fail locking guarded "),
        (106, 0, b"fail fail locking guarded "),
        (200, 0, b"division by zero: divide fail locking guarded fail locking guarded "),
    ]);
}

#[test]
fn an_exit_a_hosts_error_and_a_panic_are_not_caught() {
    in_every_tier(SOURCE, |builder| {
        let (mut vm, output) = build(builder);
        let mut call = |how: i64| vm.call("guarded", &[how.into()]);
        assert!(matches!([call(4), call(104)], [Err(Error::Exited(9)), Err(Error::Exited(9))]));
        assert!(matches!(call(8), Err(Error::Usage(_))));
        assert!(catch_unwind(AssertUnwindSafe(|| call(9))).is_err());
        assert_eq!(output.bytes(), b"");
    });
}

#[test]
fn a_full_heap_still_gives_a_trap() {
    for mode in [CompileMode::Eager, CompileMode::Tiered] {
        let program = compile(SOURCE, &CompileOptions::default().compile(mode));
        let (mut vm, output) = build(Vm::builder(&program).heap(1 << 20).verify_heap(true));
        assert_eq!(result::<i64>(vm.call("guarded", &[5_i64.into()])), 40);
        let before = output.bytes().len();
        assert!(output.bytes().starts_with(b"out of memory: "));
        vm.call("starve", &[]).unwrap();
        assert_eq!(&output.bytes()[before..], b"out of memory");
    }
}

#[test]
fn a_frame_has_its_position_or_else_its_line_of_the_ir() {
    let line = 1 + SOURCE.lines().position(|line| line.contains("@divide(0)")).unwrap();
    in_every_tier(SOURCE, |builder| {
        let (mut vm, output) = build(builder);
        for index in [0_i64, 1] {
            vm.call("position", &[index.into()]).unwrap();
        }
        assert_eq!(String::from_utf8(output.bytes()).unwrap(), format!("a.ml:7 null:{line} "));
        for index in [2, -1, 64, i64::MIN] {
            assert_eq!(trap(vm.call("position", &[index.into()])).kind, TrapKind::IndexOutOfBounds);
        }
    });
}
