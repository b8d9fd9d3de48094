//! Typed fields, lists of fields, and statics.

use unbar::{CompileOptions, Context, Handle, Program, Value, Vm};

use crate::{compile, in_every_tier, result, usage};

const SOURCE: &str = "
class Before {
  wide: i64
}
class Node {
  small: i8
  next: Node
}
class After {
  wide: i64
}
class Leaf extends Node {
  weight: f32
}
export static @limit: i32
export static @head: Node
static @private: i64

export func @read(): i32 {
  %limit = load @limit
  ret %limit
}
export func @small(): i8 {
  gc minor
  %head = load @head
  %next = load %head.next
  %small = load %next.small
  ret %small
}
export func @weak(%key: Object): Weak {
  %weak = weak %key, null, null
  ret %weak
}
export func @data(%weak: Weak): any {
  %data = load %weak.data
  ret %data
}";

fn program() -> Program {
    compile(SOURCE, &CompileOptions::default())
}

#[test]
fn the_program_sees_what_the_host_writes_to_fields_and_statics() {
    in_every_tier(SOURCE, |builder| {
        let mut vm = builder.build().unwrap();
        let small = vm.program().field::<i8>("Node", "small").unwrap();
        let next = vm.program().field::<Option<Handle>>("Leaf", "next").unwrap();
        let cx = &mut vm.context();
        for round in -3..0_i8 {
            let (old, young) = (cx.new_object("Leaf").unwrap(), cx.new_object("Leaf").unwrap());
            cx.set_static("head", young).unwrap();
            cx.collect().unwrap();
            assert!(next.get(cx, &old).unwrap().is_none());
            let young = cx.new_object("Node").unwrap();
            small.set(cx, &young, round).unwrap();
            next.set(cx, &old, Some(young)).unwrap();
            cx.set_static("@head", &old).unwrap();
            assert_eq!(result::<i8>(cx.call("small", &[])), round);
            assert_eq!(small.get(cx, &next.get(cx, &old).unwrap().unwrap()).unwrap(), round);
            assert_eq!(small.get(cx, &old).unwrap(), 0);

            cx.set_static("limit", i32::from(round)).unwrap();
            assert_eq!(result::<i32>(cx.call("read", &[])), i32::from(round));
            assert!(
                matches!(cx.static_value("limit"), Ok(Value::I32(it)) if it == i32::from(round))
            );
        }
    });
}

#[test]
fn a_typed_field_refuses_what_does_not_have_it() {
    let program = program();
    assert_eq!(usage(program.field::<i8>("Nod", "small")), "the module has no class `Nod`");
    assert_eq!(usage(program.field::<f32>("Node", "weight")), "Node has no field `weight`");
    let mismatch = "`Node.next` is declared as `Node`, which `i64` does not match";
    assert_eq!(usage(program.field::<i64>("Node", "next")), mismatch);
    usage(program.field::<Handle>("Before", "wide"));

    let next = program.field::<Handle>("Node", "next").unwrap();
    let (mut vm, mut sibling) = (Vm::new(&program).unwrap(), Vm::new(&program).unwrap());
    let cx = &mut vm.context();
    let node = cx.new_object("Node").unwrap();
    assert_eq!(usage(next.get(cx, &node)), "`Node.next` is null: take it as an `Option<Handle>`");
    for class in ["Object", "Before", "After"] {
        let (other, refusal) =
            (cx.new_object(class).unwrap(), format!("expected Node, found {class}"));
        assert_eq!(usage(next.get(cx, &other)), refusal);
        assert_eq!(usage(next.set(cx, &other, node.clone())), refusal);
        assert_eq!(usage(next.set(cx, &node, other)), refusal);
    }
    assert_eq!(usage(next.get(&sibling.context(), &node)), "the handle is from another VM");
    let mut stranger = Vm::new(&self::program()).unwrap();
    let theirs = stranger.context().new_object("Node").unwrap();
    assert!(usage(next.get(&stranger.context(), &theirs)).contains("another program"));
}

#[test]
fn only_exported_statics_are_open() {
    let mut vm = Vm::new(&program()).unwrap();
    let mut cx = vm.context();
    let hint = "@private is not exported: declare it with `export static`";
    assert_eq!(usage(cx.static_value("private")), hint);
    assert_eq!(usage(cx.set_static("private", 1_i64)), hint);
    assert_eq!(usage(cx.static_value("none")), "the module has no static @none");
    assert_eq!(usage(cx.set_static("head", 8_i64)), "expected Node, found i64");
}

#[test]
fn an_object_lists_its_fields_inherited_ones_first() {
    let mut vm = Vm::new(&program()).unwrap();
    let mut cx = vm.context();
    let listed = |cx: &Context, object: &Handle| format!("{:?}", cx.fields(object).unwrap());
    let (leaf, string) = (cx.new_object("Leaf").unwrap(), cx.new_string("").unwrap());
    cx.set_field(&leaf, "weight", 1.5_f32).unwrap();
    let expected = r#"[("small", I8(0)), ("next", Ref(None)), ("weight", F32(1.5))]"#;
    assert_eq!((&*listed(&cx, &leaf), &*listed(&cx, &string)), (expected, "[]"));

    let weak = result(cx.call("weak", &[leaf.into()]));
    cx.set_field(&weak, "data", true).unwrap();
    assert_eq!(listed(&cx, &weak), r#"[("data", Bool(true))]"#);
    assert!(result::<bool>(cx.call("data", &[weak.into()])));
}

#[test]
fn threads_race_on_one_field_beside_collections() {
    let source = "
        class Cell {
          value: any
        }
        extern func @churn(Cell, i64)
        func @worker(%cell: Cell, %id: i64) {
          call @churn(%cell, %id)
          ret
        }
        func @main() {
          %cell = new Cell
          spawn @worker(%cell, 1)
          spawn @worker(%cell, 2)
          call @churn(%cell, 3)
          ret
        }";
    let program = compile(source, &CompileOptions::default().check_claims(true));
    let value = program.field::<Value>("Cell", "value").unwrap();
    let churn = move |cx: &mut Context, cell: Handle, id: i64| {
        for round in 0..1500 {
            let text = cx.new_string("whole")?;
            let values: [Value; 3] = [text.into(), (i64::MAX - id).into(), 0.5.into()];
            value.set(cx, &cell, values[round % 3].clone())?;
            match value.get(cx, &cell)? {
                Value::Ref(Some(text)) => assert_eq!(cx.bytes(&text)?, b"whole"),
                Value::I64(wide) => assert!((1..=3).contains(&(i64::MAX - wide))),
                other => assert!(matches!(other, Value::F64(0.5)), "{other:?}"),
            }
        }
        Ok(())
    };
    let builder = Vm::builder(&program).gc_stress(7).verify_heap(true);
    assert_eq!(builder.function("churn", churn).build().unwrap().run_main(&[]).unwrap(), 0);
}
