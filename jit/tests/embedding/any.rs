//! Values of type `any`, on each way across the boundary.

use unbar::{Capture, Context, Value, Vm, VmBuilder};

use crate::{in_every_tier, result, usage};

const SOURCE: &str = "
class Cell {
  value: any
}
export static @kept: any
extern func @echo(any, any): any

export func @through(%a: any, %b: any): any {
  %r = call @echo(%a, %b)
  ret %r
}
export func @equals(%a: any, %n: i64): bool {
  %b = pack %n
  %same = eq %a, %b
  ret %same
}
export func @integer(%a: any): i64 {
  %n = cast %a, i64
  ret %n
}
export func @packed(%n: i64): any {
  %a = pack %n
  ret %a
}
export func @rotate(%cell: Cell, %array: any[]) {
  %a = load %cell.value
  %b = load %array[0]
  %c = load @kept
  store %array[0], %a
  store @kept, %b
  store %cell.value, %c
  ret
}
func @keep(%a: any, %cell: Cell): any {
  gc minor
  store %cell.value, %a
  ret %a
}
export func @on_thread(%a: any, %cell: Cell) {
  %thread = spawn @keep(%a, %cell)
  join %thread
  ret
}";

const INTEGERS: [i64; 8] =
    [0, -1, (1 << 48) - 1, 1 << 48, -(1 << 48), -(1 << 48) - 1, i64::MAX, i64::MIN];

fn build(builder: VmBuilder) -> Vm {
    let echo = |cx: &mut Context, a: Value, b: Value| {
        cx.collect()?;
        Ok(if matches!(b, Value::I64(i64::MAX)) { a } else { Value::I8(0) })
    };
    builder.output(Capture::default()).function("echo", echo).build().unwrap()
}

fn samples(cx: &mut Context) -> Vec<Value> {
    let floats = [1.5, -0.0, f64::NAN, f64::from_bits(u64::MAX), f64::NEG_INFINITY].map(Value::F64);
    let others = [true.into(), false.into(), Value::NULL, cx.new_string("text").unwrap().into()];
    INTEGERS.map(Value::I64).into_iter().chain(floats).chain(others).collect()
}

#[track_caller]
fn assert_same(cx: &Context, found: &Value, expected: &Value) {
    match (found, expected) {
        (Value::Ref(Some(a)), Value::Ref(Some(b))) => assert!(cx.same_object(a, b).unwrap()),
        _ => assert_eq!(format!("{found:?}"), format!("{expected:?}")),
    }
}

#[test]
fn each_kind_passes_through_calls_host_functions_and_threads() {
    in_every_tier(SOURCE, |builder| {
        let mut vm = build(builder);
        let through = vm.program().function::<(Value, Value), Value>("through").unwrap();
        let mut cx = vm.context();
        let cell = cx.new_object("Cell").unwrap();
        for value in samples(&mut cx) {
            // The second box is made while the first argument waits.
            let back = through.call(&mut cx, (value.clone(), i64::MAX.into())).unwrap();
            assert_same(&cx, &back, &value);
            cx.call("on_thread", &[value.clone(), (&cell).into()]).unwrap();
            assert_same(&cx, &cx.field(&cell, "value").unwrap(), &value);
        }
    });
}

#[test]
fn the_host_and_the_program_pack_an_integer_alike() {
    in_every_tier(SOURCE, |builder| {
        let mut vm = build(builder);
        for n in INTEGERS {
            assert!(result::<bool>(vm.call("equals", &[n.into(), n.into()])));
            assert_eq!(result::<i64>(vm.call("integer", &[n.into()])), n);
            assert_eq!(result::<i64>(vm.call("packed", &[n.into()])), n);
        }
    });
}

#[test]
fn each_kind_rests_in_fields_elements_and_statics() {
    in_every_tier(SOURCE, |builder| {
        let mut vm = build(builder);
        let mut cx = vm.context();
        let (cell, array) = (cx.new_object("Cell").unwrap(), cx.new_array("any", 1).unwrap());
        // They are tenured now, so a young box needs the barrier.
        cx.collect().unwrap();
        for [a, b, c] in samples(&mut cx).array_windows() {
            cx.set_field(&cell, "value", a.clone()).unwrap();
            cx.set_element(&array, 0, b.clone()).unwrap();
            cx.set_static("kept", c.clone()).unwrap();
            cx.call("rotate", &[(&cell).into(), (&array).into()]).unwrap();
            cx.new_object("Cell").unwrap();
            assert_same(&cx, &cx.element(&array, 0).unwrap(), a);
            assert_same(&cx, &cx.static_value("kept").unwrap(), b);
            assert_same(&cx, &cx.field(&cell, "value").unwrap(), c);
        }
    });
}

#[test]
fn other_numbers_and_the_runtimes_classes_are_refused() {
    in_every_tier(SOURCE, |builder| {
        let mut vm = build(builder);
        let mut cx = vm.context();
        assert_eq!(
            usage(cx.call("integer", &[1_i32.into()])),
            "argument 1 of @integer(%a: any) must be any, but is i32: widen it to i64 or f64"
        );
        assert!(usage(cx.set_static("kept", 1_f32)).starts_with("expected any, found f32"));
        let returned = usage(cx.call("through", &[Value::NULL, Value::NULL]));
        assert!(returned.contains("must return any, but returned i8"), "{returned}");
        assert!(usage(cx.call("on_thread", &[Value::NULL, 1_i64.into()])).ends_with("is i64"));
        for class in ["any", "Weak", "WeakQueue", "HostData", "Backtrace", "Trap", "Fiber"] {
            assert!(usage(cx.new_object(class)).contains(": only "), "{class}");
        }
    });
}
