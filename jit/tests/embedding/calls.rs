use unbar::{Capture, CompileOptions, Error, Handle, TrapKind, Value, Vm};

use crate::{compile, functions, in_every_mode, result, trap, usage};

const CALLS: &str = r#"
class Problem {
  code: i64
}
class Other {}
static @count: i64

export func @mix(%a: bool, %b: i8, %c: i16, %d: i32, %e: i64, %f: f32, %g: f64, %h: i64, %i: i8): f64 {
  print %a, " ", %b, " ", %c, " ", %d, " ", %e, " ", %f, " ", %g, " ", %h, " ", %i
  ret %g
}
export func @narrow(%x: i8): i8 {
  %y = sub %x, 1
  ret %y
}
export func @half(%x: f32): f32 {
  %y = div %x, 2.0
  ret %y
}
export func @code(%p: Problem): i64 {
  %n = load @count
  %n = add %n, 1
  store @count, %n
  %code = call @read(%p)
  ret %code
}
func @read(%p: Problem): i64 {
  %code = load %p.code at "reader.ml":7
  ret %code
}
export func @count(): i64 {
  %n = load @count
  ret %n
}
export func @fail(%code: i64) {
  %p = new Problem
  store %p.code, %code
  throw %p
}
export func @forever(%n: i64): i64 {
  %r = call @forever(%n)
  %r = add %r, 1
  ret %r
}
export func @hoard() {
  %list: Object = null
  jump loop
loop:
  %cell = new Object[16]
  store %cell[0], %list
  %list = %cell
  jump loop
}
"#;

#[test]
fn numbers_of_every_type_go_in_and_come_out() {
    in_every_mode(CALLS, |builder| {
        let output = Capture::default();
        let mut vm = builder.output(output.clone()).build().unwrap();
        let args: [Value; 9] = [
            true.into(),
            (-2_i8).into(),
            (-300_i16).into(),
            (-70_000).into(),
            i64::MIN.into(),
            1.5_f32.into(),
            (-2.25).into(),
            8_i64.into(),
            9_i8.into(),
        ];
        assert_eq!(result::<f64>(vm.call("mix", &args)), -2.25);
        assert_eq!(output.bytes(), b"true -2 -300 -70000 -9223372036854775808 1.5 -2.25 8 9\n");
        assert_eq!(result::<i8>(vm.call("narrow", &[i8::MIN.into()])), i8::MAX);
        assert_eq!(result::<f32>(vm.call("@half", &[3.0_f32.into()])), 1.5);
    });
}

#[test]
fn a_wrong_call_is_an_error_that_names_the_cause() {
    let mut vm = Vm::new(&compile(CALLS, &CompileOptions::default())).unwrap();
    let other = vm.context().new_object("Other").unwrap();
    assert_eq!(usage(vm.call("narrow", &[])), "@narrow(%x: i8) takes 1 argument, but got 0");
    for (argument, found) in [(Value::I64(1), "i64"), (other.into(), "Other")] {
        assert_eq!(
            usage(vm.call("code", &[argument])),
            format!("argument 1 of @code(%p: Problem) must be Problem, but is {found}")
        );
    }
    assert!(usage(vm.call("narrow", &[Value::NULL])).ends_with("must be i8, but is null"));
    assert!(usage(vm.call("read", &[Value::NULL])).contains("not exported"));
    assert_eq!(usage(vm.call("absent", &[])), "the module has no function @absent");
    assert!(matches!(vm.run_main(&[]), Err(Error::Unsupported(_))));
}

#[test]
fn a_trap_keeps_earlier_stores_and_leaves_the_vm_usable() {
    in_every_mode(CALLS, |builder| {
        let mut vm = builder.build().unwrap();
        let trap = trap(vm.call("code", &[Value::NULL]));
        assert_eq!(
            (&trap.kind, functions(&trap)),
            (&TrapKind::NullReference, vec!["read", "code"])
        );
        let position = trap.backtrace[0].position.as_ref().unwrap();
        assert_eq!((position.file.as_str(), position.line), ("reader.ml", 7));
        assert_eq!(result::<i64>(vm.call("count", &[])), 1);
    });
}

#[test]
fn the_vm_outlives_running_out_of_stack_and_of_memory() {
    let program = compile(CALLS, &CompileOptions::default());
    let mut vm = Vm::builder(&program).heap(2 << 20).stack(256 << 10).build().unwrap();
    for _ in 0..3 {
        let overflow = trap(vm.call("forever", &[1_i64.into()]));
        assert_eq!((overflow.kind, overflow.truncated), (TrapKind::StackOverflow, true));
        assert_eq!(trap(vm.call("hoard", &[])).kind, TrapKind::OutOfMemory);
        let problem = vm.context().new_object("Problem").unwrap();
        assert_eq!(result::<i64>(vm.call("code", &[problem.into()])), 0);
    }
}

#[test]
fn an_uncaught_exception_comes_with_its_object() {
    in_every_mode(CALLS, |builder| {
        let mut vm = builder.build().unwrap();
        let Err(Error::Exception { trap, object }) = vm.call("fail", &[41_i64.into()]) else {
            panic!("expected an exception")
        };
        assert_eq!((&trap.kind, functions(&trap)), (&TrapKind::UncaughtException, vec!["fail"]));
        vm.context().collect().unwrap();
        assert_eq!(result::<i64>(vm.call("code", &[object.into()])), 41);
    });
}

#[test]
fn a_module_with_no_exports_keeps_its_objects_to_itself() {
    let source = "func @main() {\n %o = new Object\n throw %o\n}";
    let mut vm = Vm::new(&compile(source, &CompileOptions::default())).unwrap();
    assert_eq!(trap(vm.call("main", &[])).kind, TrapKind::UncaughtException);
}

#[test]
fn vms_of_one_program_share_neither_statics_nor_handles() {
    let program = compile(CALLS, &CompileOptions::default());
    let (mut first, mut second) = (Vm::new(&program).unwrap(), Vm::new(&program).unwrap());
    let problem: Handle = first.context().new_object("Problem").unwrap();
    first.call("code", &[(&problem).into()]).unwrap();
    assert_eq!(result::<i64>(second.call("count", &[])), 0);
    drop(first);
    assert!(usage(second.call("code", &[(&problem).into()])).ends_with("a handle from another VM"));
    assert_eq!(usage(second.context().field(&problem, "code")), "the handle is from another VM");
}

#[test]
fn the_perf_map_names_the_functions_of_every_program_and_nothing_else() {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    std::fs::write(&path, "1000 10 @stale\n").unwrap();
    let _programs = ["@first", "@second"].map(|name| {
        let source = format!("export func {name}() {{\n ret\n}}");
        compile(&source, &CompileOptions::default().perf_map(true))
    });
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let is_hex = |text| usize::from_str_radix(text, 16).is_ok_and(|number| number > 0);
    let names = map.lines().filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [start, size, name] if is_hex(start) && is_hex(size) => name.strip_prefix('@'),
        _ => None,
    });
    assert_eq!(names.collect::<Vec<_>>(), ["first", "second"]);
}

#[test]
fn exit_ends_a_call_and_leaves_the_vm_usable() {
    let source = "export func @leave(%status: i32) {\n  exit %status\n  ret\n}";
    let mut vm = Vm::new(&compile(source, &CompileOptions::default())).unwrap();
    for status in [0, -5] {
        let outcome = vm.call("leave", &[Value::I32(status)]);
        assert!(matches!(outcome, Err(Error::Exited(given)) if given == status), "{outcome:?}");
    }
}
