//! Objects that own Rust values.

use std::sync::Arc;

use unbar::{CompileOptions, Context, Handle, Vm, VmBuilder};

use crate::{compile, in_every_tier, result, usage};

const SOURCE: &str = "
static @kept: HostData
extern func @open(i64): HostData
extern func @read(HostData): i64

export func @replace(%n: i64): i64 {
  %new = call @open(%n)
  store @kept, %new
  gc minor
  %data = load @kept
  %back = call @read(%data)
  ret %back
}";

/// Each value holds a clone of the token.
fn build(builder: VmBuilder, token: &Arc<()>) -> Vm {
    let token = Arc::downgrade(token);
    let open = move |cx: &mut Context, n: i64| cx.new_host_data((n, token.upgrade()), 100);
    let read =
        |cx: &mut Context, data: Handle| Ok(cx.host_data::<(i64, Option<Arc<()>>)>(&data)?.0);
    builder.function("open", open).function("read", read).build().unwrap()
}

#[test]
fn a_value_lives_as_long_as_its_object_or_its_vm() {
    in_every_tier(SOURCE, |builder| {
        let token = Arc::new(());
        let mut vm = build(builder, &token);
        for n in 0..5_i64 {
            assert_eq!(result::<i64>(vm.call("replace", &[n.into()])), n);
        }
        vm.context().collect().unwrap();
        assert_eq!(Arc::strong_count(&token), 2);
        drop(vm);
        assert_eq!(Arc::strong_count(&token), 1);
    });
}

#[test]
fn its_size_brings_collections_forward() {
    let (program, token) = (compile(SOURCE, &CompileOptions::default()), Arc::new(()));
    for (made, resized, is_collected) in
        [(0, 0, false), (1 << 30, 1 << 30, true), (0, 1 << 30, true)]
    {
        let mut vm = build(Vm::builder(&program), &token);
        let mut cx = vm.context();
        for _ in 0..20 {
            let data = cx.new_host_data(token.clone(), made).unwrap();
            cx.resize_host_data(&data, resized).unwrap();
        }
        assert_eq!(Arc::strong_count(&token) < 21, is_collected);
    }
}

#[test]
fn another_type_class_or_vm_is_refused() {
    let (program, token) = (compile(SOURCE, &CompileOptions::default()), Arc::new(()));
    let [mut vm, mut other] = [(); 2].map(|()| build(Vm::builder(&program), &token));
    let mut cx = vm.context();
    let (data, text) = (cx.new_host_data(1_u8, 0).unwrap(), cx.new_string("").unwrap());
    assert_eq!(usage(cx.host_data::<u16>(&data)), "the HostData holds no `u16`");
    assert_eq!(usage(cx.host_data::<u8>(&text)), "expected HostData, found i8[]");
    usage(cx.resize_host_data(&text, 1));
    assert_eq!(usage(other.context().host_data::<u8>(&data)), "the handle is from another VM");
    usage(other.context().resize_host_data(&data, 1));
}

#[test]
fn what_only_dead_values_hold_does_not_fill_the_heap() {
    let program = compile("export func @f(%bytes: i8[]) { ret }", &CompileOptions::default());
    let mut vm = Vm::builder(&program).heap(64 << 20).build().unwrap();
    let mut cx = vm.context();
    for _ in 0..3 {
        let array = cx.new_array("i8", 35 << 20).unwrap();
        let chain = (0..20).fold(array, |held, _| cx.new_host_data(held, 0).unwrap());
        cx.collect().unwrap();
        drop(chain);
    }
    let _held = cx.new_array("i8", 35 << 20).unwrap();
    assert!(cx.new_array("i8", 35 << 20).is_err());
}
