//! Each module here would let a pass remove a check, were it not for what the host does.

use unbar::{Context, Error, Handle, TrapKind, Value, Vm};

use crate::{in_every_mode, result, trap};

const CLASSES: &str = "
class Cell {
  value: i64
  next: Cell
}
class Holder {
  cell: Cell
  name: i8[]
  cells: Cell[]
  length: i64
}
";

type Host = fn(&mut Context, &[Value]) -> Result<Option<Value>, Error>;

/// `host` supplies `@host`, which takes and returns a `Holder`.
fn with_host(source: &str, host: Host, test: impl Fn(&mut Vm)) {
    let source = format!("{source}\n{CLASSES}\nextern func @host(Holder): Holder");
    in_every_mode(&source, |builder| test(&mut builder.host("host", host).build().unwrap()));
}

fn holder(args: &[Value]) -> Result<Handle, Error> {
    Handle::try_from(&args[0])
}

fn number(vm: &mut Vm, function: &str) -> i64 {
    result(vm.call(function, &[]))
}

#[test]
fn a_field_that_the_module_only_sets_to_null_or_a_string_may_hold_anything() {
    let source = r#"
        static @old: Holder
        export func @run(): i64 {
          %old = new Holder
          store @old, %old
          gc full
          %holder = new Holder
          store %holder.cell, null
          store %holder.name, "a"
          call @host(%holder)
          %old = load @old
          %name = load %holder.name
          store %old.name, %name
          %cell = load %holder.cell
          store %old.cell, %cell
          gc minor
          %name = load %old.name
          %cell = load %old.cell
          %length = len %name
          %value = load %cell.value
          %sum = add %length, %value
          ret %sum
        }"#;
    let host: Host = |cx, args| {
        let (name, cell) = (cx.new_string("three")?, cx.new_object("Cell")?);
        cx.set_field(&cell, "value", 20_i64)?;
        cx.set_field(&holder(args)?, "name", name)?;
        cx.set_field(&holder(args)?, "cell", cell)?;
        Ok(Some(Value::Ref(None)))
    };
    with_host(source, host, |vm| assert_eq!(number(vm, "run"), 25));
}

#[test]
fn an_array_is_not_short_if_the_host_can_replace_it_or_choose_its_length() {
    let source = "
        export func @run(): i64 {
          %holder = new Holder
          %short = new Cell[2]
          store %holder.cells, %short
          store %holder.length, 2
          call @host(%holder)
          %given = load %holder.cells
          %length = load %holder.length
          %made = new Cell[%length]
          %early = new Cell
          store %given[0], %early
          gc full
          %cell = new Cell
          store %cell.value, 7
          store %given[900], %cell
          store %made[900], %cell
          gc minor
          %first = load %given[900]
          %second = load %made[900]
          %same = eq %first, %second
          assert %same
          %value = load %first.value
          ret %value
        }";
    let host: Host = |cx, args| {
        let cells = cx.new_array("Cell", 1000)?;
        cx.set_field(&holder(args)?, "cells", cells)?;
        cx.set_field(&holder(args)?, "length", 1000_i64)?;
        Ok(Some(Value::Ref(None)))
    };
    with_host(source, host, |vm| assert_eq!(number(vm, "run"), 7));
}

#[test]
fn an_exported_function_assumes_nothing_from_its_callers_in_the_module() {
    let source = "
        export func @fill(%holder: Holder, %cell: Cell) {
          store %holder.cell, %cell
          ret
        }
        export func @run(): i64 {
          %cell = new Cell
          %holder = new Holder
          call @fill(%holder, %cell)
          ret 0
        }";
    with_host(
        source,
        |_, _| Ok(None),
        |vm| {
            assert_eq!(number(vm, "run"), 0);
            let cx = &mut vm.context();
            let old = cx.new_object("Holder").unwrap();
            cx.collect().unwrap();
            let young = cx.new_object("Cell").unwrap();
            cx.call("fill", &[old.clone().into(), young.clone().into()]).unwrap();
            cx.collect().unwrap();
            let stored = Handle::try_from(cx.field(&old, "cell").unwrap()).unwrap();
            assert!(cx.same_object(&stored, &young).unwrap());
            let null = trap(cx.call("fill", &[Value::Ref(None), young.into()]));
            assert_eq!(null.kind, TrapKind::NullReference);
        },
    );
}

#[test]
fn a_dispatch_reaches_a_class_that_only_the_host_makes() {
    let source = "
        class Plain extends Holder {
          method rank = @one
        }
        class Hosted extends Plain {
          method rank = @two
        }
        func @one(%this: Plain): i64 {
          ret 1
        }
        func @two(%this: Hosted): i64 {
          ret 2
        }
        export func @run(): i64 {
          %plain = new Plain
          %got = call @host(%plain)
          %ranked = cast %got, Plain
          tailcall %ranked.rank()
        }";
    let host: Host = |cx, _| Ok(Some(cx.new_object("Hosted")?.into()));
    with_host(source, host, |vm| assert_eq!(number(vm, "run"), 2));
}

/// The outer call's new object is promoted, and its static overwritten, while it waits.
#[test]
fn a_callback_that_collects_and_traps_leaves_the_outer_call_sound() {
    let source = r#"
        static @calls: i64
        static @last: Holder
        export func @interfere() {
          store @calls, 30
          gc full
          gc minor
          trap "stopped"
        }
        export func @run(): i64 {
          %holder = new Holder
          store @last, %holder
          store @calls, 0
          call @host(null)
          %cell = new Cell
          %calls = load @calls
          store %cell.value, %calls
          store %holder.cell, %cell
          gc minor
          %holder = load @last
          %cell = load %holder.cell
          %value = load %cell.value
          ret %value
        }"#;
    let host: Host = |cx, _| {
        assert_eq!(trap(cx.call("interfere", &[])).kind, TrapKind::Explicit("stopped".into()));
        Ok(Some(Value::Ref(None)))
    };
    with_host(source, host, |vm| assert_eq!((number(vm, "run"), number(vm, "run")), (30, 30)));
}
