//! Typed host functions, and typed calls from the host.

use std::sync::Mutex;
use std::sync::mpsc::channel;

use unbar::{CompileOptions, Context, Error, Handle, Program, TrapKind, Value, Vm, VmBuilder};

use crate::{compile, functions, in_every_tier, result, trap, usage};

const SOURCE: &str = "
class Shape {}
class Square extends Shape {}
extern func @mix(bool, i8, i16, i32, i64, f32, f64, i8[], Shape, any): f64
extern func @make(i64): Shape
extern func @ping()

export func @all(%a: bool, %b: i8, %c: i16, %d: i32, %e: i64, %f: f32, %g: f64, %h: i8[], %i: Shape, %j: any): f64 {
  call @ping()
  %r = call @mix(%a, %b, %c, %d, %e, %f, %g, %h, %i, %j)
  ret %r
}
export func @made(%how: i64): Shape {
  %shape = call @make(%how)
  ret %shape
}
export func @same(%shape: Shape): Shape {
  ret %shape
}
export func @negate(%n: i8): i8 {
  %n = neg %n
  ret %n
}
func @hidden() {
  ret
}";

type All = (bool, i8, i16, i32, i64, f32, f64, Option<Handle>, Option<Handle>, Value);

fn make(cx: &mut Context, how: i64) -> Result<Option<Handle>, Error> {
    match how {
        0 => Ok(None),
        1 => cx.new_object("Square").map(Some),
        2 => cx.new_string("no shape").map(Some),
        _ => Err(Error::throw(cx.new_object("Shape")?)),
    }
}

fn supply(builder: VmBuilder) -> VmBuilder {
    let mix = |cx: &mut Context,
               a: bool,
               b: i8,
               c: i16,
               d: i32,
               e: i64,
               f: f32,
               g: f64,
               h: Handle,
               i: Option<Handle>,
               j: Value| {
        cx.collect()?;
        assert_eq!((a, b, c, d, e, f, i.is_none()), (true, -2, -3, -4, -5, 6.5, true));
        assert_eq!(cx.bytes(&h)?, b"eight");
        Ok(g + f64::try_from(j)?)
    };
    builder.function("mix", mix).function("make", make)
}

fn build(builder: VmBuilder) -> Vm {
    supply(builder).function("ping", || ()).build().unwrap()
}

fn program() -> Program {
    compile(SOURCE, &CompileOptions::default())
}

#[test]
fn every_type_passes_both_ways() {
    in_every_tier(SOURCE, |builder| {
        let mut vm = build(builder);
        let all = vm.program().function::<All, f64>("all").unwrap();
        let negate = vm.program().function::<i8, i8>("@negate").unwrap();
        let mut cx = vm.context();
        let args = |text| (true, -2, -3, -4, -5, 6.5, 7.25, text, None, 10.0.into());
        for _ in 0..3 {
            let text = cx.new_string("eight").unwrap();
            assert_eq!(all.call(&mut cx, args(Some(text))).unwrap(), 17.25);
            assert_eq!(negate.call(&mut cx, 5).unwrap(), -5);
        }
        let null = trap(all.call(&mut cx, args(None)));
        assert_eq!((functions(&null), &null.kind), (vec!["all"], &TrapKind::NullReference));
    });
}

#[test]
fn an_objects_class_is_checked_at_each_call() {
    in_every_tier(SOURCE, |builder| {
        let mut vm = build(builder);
        let made = vm.program().function::<i64, Handle>("made").unwrap();
        let same = vm.program().function::<Handle, Option<Handle>>("same").unwrap();
        let foreign = build(Vm::builder(vm.program())).context().new_object("Shape").unwrap();
        let cx = &mut vm.context();
        let square = made.call(cx, 1).unwrap();
        let back = same.call(cx, square.clone()).unwrap().unwrap();
        assert!(cx.same_object(&back, &square).unwrap());

        let null = "the result of @made(%how: i64) is null: take it as an `Option<Handle>`";
        assert_eq!(usage(made.call(cx, 0)), null);
        assert!(usage(made.call(cx, 2)).ends_with("must return Shape, but returned i8[]"));
        assert!(matches!(made.call(cx, 3), Err(Error::Exception { .. })));
        let text = cx.new_string("").unwrap();
        let wrong = "argument 1 of @same(%shape: Shape) must be Shape, but is i8[]";
        assert_eq!(usage(same.call(cx, text)), wrong);
        assert!(usage(same.call(cx, foreign)).ends_with("a handle from another VM"));
    });
}

#[test]
fn a_signature_is_checked_at_the_lookup_and_the_program_at_the_call() {
    let program = program();
    assert_eq!(
        usage(program.function::<i64, i8>("negate")),
        "@negate is declared as `(i8): i8`, which `(i64) -> i8` does not match"
    );
    usage(program.function::<i8, ()>("negate"));
    usage(program.function::<(), i8>("negate"));
    usage(program.function::<(i8, i8), i8>("negate"));
    usage(program.function::<Handle, i64>("same"));
    usage(program.function::<i64, Handle>("same"));
    assert!(usage(program.function::<(), f64>("all")).ends_with("an `any` is a `Value`"));
    assert!(usage(program.function::<(), ()>("hidden")).contains("not exported"));

    let negate = program.function::<Value, Value>("negate").unwrap();
    let mut vm = build(Vm::builder(&program));
    assert!(usage(negate.call(&mut vm.context(), 1_i64.into())).ends_with("but is i64"));
    let mut other = build(Vm::builder(&self::program()));
    assert!(usage(negate.call(&mut other.context(), 1_i8.into())).contains("another program"));
}

#[test]
fn a_closures_signature_is_checked_when_the_vm_is_built() {
    let builder = || supply(Vm::builder(&program()));
    assert_eq!(
        usage(builder().function("ping", |_: i64| 1.0).build()),
        "the host function @ping is declared as `()`, which `(i64) -> f64` does not match"
    );
    usage(builder().function("ping", |_: &mut Context| Ok(true)).build());
    builder().function("ping", |_: &mut Context| Ok(())).build().unwrap();
}

#[test]
fn a_call_may_have_more_arguments_than_a_tuple() {
    for count in [11, 12, 13, 40_i64] {
        let params: Vec<_> = (1..=count).map(|n| format!("%p{n}: i64")).collect();
        let source = format!("export func @last({}): i64 {{\n ret %p{count}\n}}", params.join(","));
        let mut vm = Vm::new(&compile(&source, &CompileOptions::default())).unwrap();
        let args: Vec<_> = (1..=count).map(Value::I64).collect();
        assert_eq!(result::<i64>(vm.call("last", &args)), count);
    }
}

/// The first thread is alone until it spawns, here inside a callback.
#[test]
fn a_host_function_that_blocks_holds_up_no_collection() {
    let source = "
        extern func @block(i8[]): i8[]
        extern func @collected()
        func @collector() {
          gc full
          call @collected()
          ret
        }
        export func @start() {
          spawn @collector()
          ret
        }
        export func @run(%text: i8[]): i8[] {
          %back = call @block(%text)
          ret %back
        }";
    in_every_tier(source, |builder| {
        let (collected, heard) = channel();
        let heard = Mutex::new(heard);
        let builder = builder.function("collected", move || collected.send(()).unwrap());
        let builder = builder.function("block", move |cx: &mut Context, text: Handle| {
            cx.call("start", &[])?;
            heard.lock().unwrap().recv().unwrap();
            Ok(text)
        });
        let mut vm = builder.build().unwrap();
        let text = vm.context().new_string("moved").unwrap();
        let back = result(vm.call("run", &[text.into()]));
        assert_eq!(vm.context().bytes(&back).unwrap(), b"moved");
    });
}
