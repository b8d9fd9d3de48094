//! Backtraces as the host reads them.

use std::fmt;
use std::sync::{Arc, Mutex};

use unbar::{Backtrace, Context, Error, Handle, Vm, VmBuilder};

use crate::{in_every_tier, result, trap, usage};

const SOURCE: &str = r#"
extern func @host(i64, i64)

func @inner(%depth: i64, %how: i64) {
  call @host(%depth, %how) at "a.ml":4
  ret
}
export func @outer(%depth: i64, %how: i64) {
  call @inner(%depth, %how)
  ret
}
export func @on_thread(%how: i64) {
  %thread = spawn @outer(0, %how)
  join %thread
  ret
}
export func @caught(%depth: i64): Object {
  call @outer(%depth, 2) catch_all caught
  ret null
caught(%e: Object):
  ret %e
}
export func @here(): Backtrace {
  %b = backtrace
  ret %b
}
export func @stop() {
  trap "stopped"
}"#;

const TAKE: i64 = 0;
const FAIL: i64 = 1;
const TRAP: i64 = 2;
/// Fails at the bottom, and with another error at each level above.
const REPLACE: i64 = 3;

type Taken = Arc<Mutex<Option<Backtrace>>>;

fn build(builder: VmBuilder) -> (Vm, Taken) {
    let taken = Taken::default();
    let kept = taken.clone();
    let host = move |cx: &mut Context, depth: i64, how: i64| match (depth, how) {
        (0, TAKE) => {
            *kept.lock().unwrap() = Some(cx.backtrace());
            Ok(None)
        }
        (0, TRAP) => cx.call("stop", &[]),
        (0, _) => Err(Error::Host(Box::new(fmt::Error))),
        _ => cx.call("outer", &[(depth - 1).into(), how.into()]).map_err(|error| match how {
            REPLACE => Error::Usage(names(&cx.error_backtrace().unwrap())),
            _ => error,
        }),
    };
    (builder.function("host", host).build().unwrap(), taken)
}

fn names(backtrace: &Backtrace) -> String {
    backtrace.frames().iter().map(|frame| &*frame.function).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_host_function_sees_all_its_callers_and_may_ask_after_the_vm_is_gone() {
    in_every_tier(SOURCE, |builder| {
        let (mut vm, taken) = build(builder);
        assert_eq!(vm.context().backtrace().frames(), []);
        let [flat, nested, deep] = [0, 1, 70_i64].map(|depth| {
            vm.call("outer", &[depth.into(), TAKE.into()]).unwrap();
            taken.lock().unwrap().take().unwrap()
        });
        drop(vm);
        assert_eq!(flat.to_string(), "  at @inner, line 5 (a.ml:4)\n  at @outer, line 9");
        assert_eq!((&*names(&nested), nested.is_truncated()), ("inner outer inner outer", false));
        assert_eq!((deep.frames().len(), deep.is_truncated()), (64, true));
    });
}

#[test]
fn a_programs_backtrace_or_trap_is_read_as_an_uncaught_one_would_be() {
    in_every_tier(SOURCE, |builder| {
        let (mut vm, _) = build(builder);
        let mut cx = vm.context();
        let here: Handle = result(cx.call("here", &[]));
        assert_eq!(names(&cx.backtrace_of(&here).unwrap()), "here");
        for depth in [1, 70_i64] {
            let uncaught = trap(cx.call("outer", &[depth.into(), TRAP.into()]));
            let caught = result(cx.call("caught", &[depth.into()]));
            let caught = cx.backtrace_of(&caught).unwrap();
            assert_eq!(caught.frames()[..uncaught.backtrace.len()], uncaught.backtrace);
            assert_eq!(caught.is_truncated(), depth == 70);
            assert_eq!(names(&caught).ends_with("outer caught"), depth == 1);
        }
        let text = cx.new_string("").unwrap();
        assert_eq!(usage(cx.backtrace_of(&text)), "expected Backtrace, found i8[]");
        usage(cx.length(&here));
    });
}

#[test]
fn a_hosts_error_comes_back_as_it_was_and_its_backtrace_beside_it() {
    in_every_tier(SOURCE, |builder| {
        let (mut vm, _) = build(builder);
        assert!(vm.error_backtrace().is_none());
        let failed = vm.call("outer", &[1_i64.into(), FAIL.into()]);
        assert!(matches!(failed, Err(Error::Host(error)) if error.is::<fmt::Error>()));
        assert_eq!(names(&vm.error_backtrace().unwrap()), "inner outer inner outer");

        assert_eq!(usage(vm.call("outer", &[1_i64.into(), REPLACE.into()])), "inner outer");
        assert_eq!(names(&vm.context().error_backtrace().unwrap()), "inner outer");
        for other in ["stop", "missing"] {
            vm.call("on_thread", &[FAIL.into()]).unwrap_err();
            assert_eq!(names(&vm.error_backtrace().unwrap()), "inner outer");
            vm.call(other, &[]).unwrap_err();
            assert!(vm.error_backtrace().is_none());
        }
    });
}
