//! `extern leaf func`.

use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use unbar::{CompileOptions, Context, Vm, VmBuilder};

use crate::{compile, in_every_tier, result, usage};

#[test]
fn every_number_passes_in_registers_and_on_the_stack() {
    let source = "
        extern leaf func @mix(bool, i8, i16, i32, i64, f32, f64, i8, i32, bool): f32
        extern leaf func @narrow(): i8
        extern leaf func @odd(i64): bool
        extern leaf func @add(i8)
        export func @run(%n: i64): f32 {
          %b = call @narrow()
          call @add(%b)
          %odd = call @odd(%n)
          %r = call @mix(%odd, %b, -3, -4, %n, 6.5, 7.25, -8, -9, false)
          ret %r
        }";
    let mix = |a: bool, b: i8, c: i16, d: i32, e: i64, f: f32, g: f64, h: i8, i: i32, j: bool| {
        assert_eq!((a, b, c, d, g, h, i, j), (e % 2 == 1, -2, -3, -4, 7.25, -8, -9, false));
        f * e as f32
    };
    in_every_tier(source, |builder| {
        let sum = Arc::new(AtomicI64::new(0));
        let held = sum.clone();
        let builder = builder.leaf("add", move |n: i8| _ = held.fetch_add(n.into(), Relaxed));
        let builder = builder.leaf("narrow", || -2_i8).leaf("odd", |n: i64| n % 2 == 1);
        let mut vm = builder.leaf("mix", mix).build().unwrap();
        for n in 0..4_i64 {
            assert_eq!(result::<f32>(vm.call("run", &[n.into()])), 6.5 * n as f32);
        }
        drop(vm);
        assert_eq!((sum.load(Relaxed), Arc::strong_count(&sum)), (-8, 1));
    });
}

const PANICKING: &str = "
class Cell {
  next: Cell
}
static @lock: Cell
extern leaf func @check(bool)
extern func @back(bool)

export func @locked(%fails: bool) {
  %lock = load @lock
  lock %lock
  %young = new Cell
  store %lock.next, %young
  call @check(%fails)
  unlock %lock
  ret
}
export func @guarded(%fails: bool) {
  call @locked(%fails) catch_all caught
  ret
caught(%e: Object):
  ret
}
export func @nested(%fails: bool) {
  call @back(%fails)
  ret
}
export func @spawned(%fails: bool) {
  %thread = spawn @locked(%fails)
  join %thread
  ret
}
export func @start() {
  %lock = new Cell
  store @lock, %lock
  gc full
  ret
}";

fn back(builder: VmBuilder) -> VmBuilder {
    builder.function("back", |cx: &mut Context, fails: bool| cx.call("locked", &[fails.into()]))
}

#[test]
fn a_panic_goes_on_from_the_enclosing_call_and_leaves_the_vm_usable() {
    in_every_tier(PANICKING, |builder| {
        let check = |fails: bool| {
            if fails {
                panic_any(12_u8)
            }
        };
        let mut vm = back(builder).leaf("check", check).build().unwrap();
        vm.call("start", &[]).unwrap();
        for function in ["locked", "guarded", "nested", "spawned"] {
            let panic = catch_unwind(AssertUnwindSafe(|| vm.call(function, &[true.into()])));
            assert_eq!(panic.unwrap_err().downcast_ref(), Some(&12_u8));
            // This would wait for ever if the lock were still held.
            vm.call("spawned", &[false.into()]).unwrap();
            vm.context().collect().unwrap();
        }
    });
}

#[test]
fn the_wrong_sort_or_signature_is_refused() {
    let program = compile(PANICKING, &CompileOptions::default());
    let builder = || back(Vm::builder(&program));
    let missing = "no host function is supplied for `extern leaf func @check`";
    assert_eq!(usage(builder().build()), missing);
    let ordinary =
        "the host function @check is an `extern leaf func`: supply it with `VmBuilder::leaf`";
    assert_eq!(usage(builder().function("check", |_: bool| ()).build()), ordinary);
    assert_eq!(usage(builder().host("check", |_, _| Ok(None)).build()), ordinary);
    assert!(usage(builder().leaf("check", |_: i64| ()).build()).ends_with("does not match"));
    let leaves = Vm::builder(&program).leaf("check", |_: bool| ()).leaf("back", |_: bool| ());
    assert!(usage(leaves.build()).ends_with("supply it with `VmBuilder::function`"));
}
