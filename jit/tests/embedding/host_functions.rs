use std::panic::{AssertUnwindSafe, catch_unwind};

use unbar::{CompileOptions, Context, Error, Handle, TrapKind, Value, Vm};

use crate::{compile, functions, in_every_mode, result, trap, usage};

/// Each exported function holds a local object, which the passes may put on the stack, across the
/// host call.
const HOSTED: &str = "
class Cell {
  value: i64
  next: Cell
}
extern func @host(Cell, i64): Cell

func @cell(%value: i64, %next: Cell): Cell {
  %cell = new Cell
  store %cell.value, %value
  store %cell.next, %next
  ret %cell
}
func @sum(%cell: Cell): i64 {
  %end = eq %cell, null
  br %end, done, more
done:
  ret 0
more:
  %value = load %cell.value
  %next = load %cell.next
  %rest = call @sum(%next)
  %sum = add %value, %rest
  ret %sum
}
export func @through(%n: i64): i64 {
  %local = new Cell
  store %local.value, 100
  %given = call @cell(20, null)
  store %local.next, %given
  %got = call @host(%given, %n)
  store %given.next, %got
  %sum = call @sum(%local)
  ret %sum
}
export func @catching(%n: i64): i64 {
  %local = new Cell
  store %local.value, 100
  %given = call @cell(20, null)
  store %local.next, %given
  %got = call @host(%given, %n) catch caught
  store %given.next, %got
  %sum = call @sum(%local)
  ret %sum
caught(%e: Object):
  %thrown = cast %e, Cell
  store %given.next, %thrown
  %sum = call @sum(%local)
  %sum = neg %sum
  ret %sum
}
export func @last(%n: i64): Cell {
  tailcall @host(null, %n)
}
export func @raise(%n: i64) {
  %cell = call @cell(%n, null)
  gc minor
  throw %cell
}
export func @stop() {
  trap \"stopped\"
}
";

fn cell(cx: &mut Context, value: impl Into<Value>) -> Result<Handle, Error> {
    let cell = cx.new_object("Cell")?;
    cx.set_field(&cell, "value", value)?;
    Ok(cell)
}

fn with_host(
    host: fn(&mut Context, &[Value]) -> Result<Option<Value>, Error>,
    test: impl Fn(&mut Vm),
) {
    in_every_mode(HOSTED, |builder| test(&mut builder.host("host", host).build().unwrap()));
}

fn number(vm: &mut Vm, function: &str, argument: i64) -> i64 {
    result(vm.call(function, &[argument.into()]))
}

#[test]
fn a_host_function_allocates_and_collects_under_live_frames() {
    let host = |cx: &mut Context, args: &[Value]| {
        let made = cell(cx, args[1].clone())?;
        cx.collect()?;
        if let Some(given) = Option::<Handle>::try_from(&args[0])? {
            cx.set_field(&given, "value", 30_i64)?;
        }
        Ok(Some(made.into()))
    };
    with_host(host, |vm| {
        assert_eq!((number(vm, "through", 3), number(vm, "catching", 4)), (133, 134));
        let made: Handle = result(vm.call("last", &[5_i64.into()]));
        assert_eq!(i64::try_from(vm.context().field(&made, "value").unwrap()).unwrap(), 5);
    });
}

#[test]
fn callbacks_nest_and_collect_at_the_bottom() {
    let host = |cx: &mut Context, args: &[Value]| {
        let below = match i64::try_from(&args[1])? {
            0 => cx.collect().map(|()| Value::I64(0))?,
            n => cx.call("through", &[(n - 1).into()])?.unwrap(),
        };
        Ok(Some(cell(cx, below)?.into()))
    };
    with_host(host, |vm| assert_eq!(number(vm, "through", 9), 1200));
}

#[test]
fn endless_callbacks_end_in_a_stack_overflow() {
    let program = compile(HOSTED, &CompileOptions::default());
    let builder = Vm::builder(&program).stack(1 << 20);
    let mut vm = builder.host("host", |cx, args| cx.call("last", &args[1..])).build().unwrap();
    assert_eq!(trap(vm.call("through", &[0_i64.into()])).kind, TrapKind::StackOverflow);
}

#[test]
fn a_host_function_throws() {
    let host = |cx: &mut Context, args: &[Value]| {
        let thrown = cell(cx, args[1].clone())?;
        cx.collect()?;
        Err(Error::throw(thrown))
    };
    with_host(host, |vm| {
        assert_eq!(number(vm, "catching", 7), -127);
        let Err(Error::Exception { trap, .. }) = vm.call("through", &[0_i64.into()]) else {
            panic!("expected an exception")
        };
        assert_eq!(functions(&trap), ["through"]);
    });
}

#[test]
fn an_exception_crosses_a_host_function_that_collects_on_the_way() {
    let host = |cx: &mut Context, args: &[Value]| {
        let thrown = cx.call("raise", &args[1..]);
        cx.collect()?;
        thrown
    };
    with_host(host, |vm| assert_eq!(number(vm, "catching", 8), -128));
}

#[test]
fn an_exception_that_is_passed_on_keeps_its_frames() {
    let host = |cx: &mut Context, args: &[Value]| match i64::try_from(&args[1])? {
        0 => cx.call("raise", &args[1..]),
        n => cx.call("through", &[(n - 1).into()]),
    };
    with_host(host, |vm| {
        let mut thrown = |depth: i64| match vm.call("through", &[depth.into()]) {
            Err(Error::Exception { trap, .. }) => trap,
            other => panic!("{other:?}"),
        };
        let (short, long) = (thrown(1), thrown(70));
        assert_eq!(
            (functions(&short), short.truncated),
            (vec!["raise", "through", "through"], false)
        );
        assert_eq!(
            (functions(&long)[0], long.backtrace.len(), long.truncated),
            ("raise", 64, true)
        );
    });
}

#[test]
fn a_trap_crosses_a_host_function_and_no_catch_sees_it() {
    with_host(
        |cx, _| cx.call("stop", &[]),
        |vm| {
            let trap = trap(vm.call("catching", &[0_i64.into()]));
            assert_eq!(trap.kind, TrapKind::Explicit("stopped".into()));
            assert_eq!(functions(&trap), ["stop", "catching"]);
        },
    );
}

#[test]
fn a_host_function_can_recover_from_a_trap_in_its_callback() {
    let host =
        |cx: &mut Context, _: &[Value]| Ok(cx.call("stop", &[]).unwrap_or(Some(Value::NULL)));
    with_host(host, |vm| assert_eq!(number(vm, "through", 0), 120));
}

#[test]
fn a_hosts_own_error_comes_back_as_it_was() {
    with_host(
        |_, _| Err(Error::Host(Box::new(std::fmt::Error))),
        |vm| match vm.call("catching", &[0_i64.into()]) {
            Err(Error::Host(error)) => assert!(error.is::<std::fmt::Error>()),
            other => panic!("{other:?}"),
        },
    );
}

#[test]
fn a_panic_crosses_generated_frames_and_leaves_the_vm_usable() {
    let host = |cx: &mut Context, args: &[Value]| match i64::try_from(&args[1])? {
        0 => Ok(Some(Value::NULL)),
        1 => std::panic::panic_any(1234_u16),
        n => cx.call("catching", &[(n - 1).into()]),
    };
    with_host(host, |vm| {
        let panic = catch_unwind(AssertUnwindSafe(|| vm.call("through", &[3_i64.into()])));
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&1234_u16));
        vm.context().collect().unwrap();
        assert_eq!(number(vm, "through", 0), 120);
    });
}

#[test]
fn a_wrong_result_or_a_foreign_exception_is_refused() {
    let program = compile(HOSTED, &CompileOptions::default());
    let mut other = Vm::builder(&program).host("host", |_, _| Ok(None)).build().unwrap();
    let foreign = other.context().new_object("Cell").unwrap();
    let builder = Vm::builder(&program).host("host", move |cx, args| match args[1] {
        Value::I64(0) => Ok(None),
        Value::I64(1) => Ok(Some(Value::I64(8))),
        Value::I64(2) => Ok(Some(cx.new_string("text")?.into())),
        Value::I64(3) => Ok(Some(foreign.clone().into())),
        _ => Err(Error::throw(foreign.clone())),
    });
    let mut vm = builder.build().unwrap();
    for (case, found) in (0_i64..).zip(["nothing", "i64", "i8[]", "a handle from another VM"]) {
        let message = format!("the host function @host must return Cell, but returned {found}");
        assert_eq!(usage(vm.call("catching", &[case.into()])), message);
    }
    assert_eq!(usage(vm.call("catching", &[4_i64.into()])), "the handle is from another VM");
}

#[test]
fn host_functions_must_match_the_externs() {
    let program = compile(HOSTED, &CompileOptions::default());
    assert_eq!(usage(Vm::new(&program)), "no host function is supplied for `extern func @host`");
    let builder =
        Vm::builder(&program).host("host", |_, _| Ok(None)).host("ghost", |_, _| Ok(None));
    assert!(
        usage(builder.build()).starts_with("the host function `ghost` matches no `extern func`")
    );
}

#[test]
fn a_host_function_can_run_another_vm() {
    let program = compile(HOSTED, &CompileOptions::default());
    let inner = program.clone();
    let builder = Vm::builder(&program).host("host", move |cx, _| {
        let mut vm = Vm::builder(&inner).host("host", |_, _| Ok(Some(Value::NULL))).build()?;
        assert!(vm.call("stop", &[]).is_err());
        Ok(Some(cell(cx, number(&mut vm, "through", 0))?.into()))
    });
    assert_eq!(number(&mut builder.build().unwrap(), "through", 0), 240);
}

#[test]
fn a_result_is_checked_against_its_own_vm_though_the_context_was_replaced() {
    let program = compile(HOSTED, &CompileOptions::default());
    let builder = Vm::builder(&program).host("host", |cx, _| {
        let program = compile("class Cell {}", &CompileOptions::default());
        *cx = Box::leak(Box::new(Vm::new(&program)?)).context();
        Ok(Some(cx.new_object("Cell")?.into()))
    });
    let refusal = usage(builder.build().unwrap().call("through", &[0_i64.into()]));
    assert!(refusal.ends_with("a handle from another VM"), "{refusal}");
}
