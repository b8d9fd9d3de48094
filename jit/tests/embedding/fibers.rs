//! Fibers and the host. What needs no host is in `ir-tests/cases/fibers`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use unbar::{CompileOptions, Context, Error, Handle, Interrupter, TrapKind, Value, Vm, VmBuilder};

use crate::{compile, functions, in_every_tier, in_every_tier_with, result, trap};

const SOURCE: &str = "
class Box { value: i64 }
extern func @host(i64): i64
extern leaf func @leaf(i64): i64

func @serve(%kind: i64) {
  %box = new Box
  store %box.value, 100
  blackhole %box
  jump again
again:
  switch %kind, spin, 0: host, 1: leaf
spin:
  call @host(0)
  jump forever
forever:
  jump forever
host:
  %answer = call @host(%kind)
  jump give
leaf:
  %answer = call @leaf(%kind)
  jump give
give:
  %sum = load %box.value
  %sum = add %sum, %answer
  store %box.value, %sum
  %packed = pack %sum
  suspend %packed
  jump again
}
export func @make(%kind: i64): Fiber {
  %fiber = fiber @serve(%kind)
  ret %fiber
}
export func @next(%fiber: Fiber): i64 {
  %value = resume %fiber, null
  %number = cast %value, i64
  ret %number
}
export func @is_over(%fiber: Fiber): bool {
  %over = finished %fiber
  ret %over
}
export func @escape() {
  suspend null
  ret
}
export func @hoard(%count: i64) {
  %all = new Fiber[%count]
  jump again(0)
again(%i: i64):
  %fiber = fiber @escape()
  store %all[%i], %fiber
  %next = add %i, 1
  %more = lt %next, %count
  br %more, again(%next), done
done:
  blackhole %all
  ret
}";

fn with_host(
    vm: VmBuilder,
    host: impl Fn(&mut Context, i64) -> Result<i64, Error> + Send + Sync + 'static,
) -> Vm {
    vm.function("host", host).leaf("leaf", use_stack).build().unwrap()
}

/// It needs more than a small fiber's stack, and all that lies between two of them.
fn use_stack(n: i64) -> i64 {
    std::hint::black_box(&mut [n; 50_000]).iter().sum::<i64>() / 50_000
}

fn make(vm: &mut Vm, kind: i64) -> Value {
    result::<Handle>(vm.call("make", &[kind.into()])).into()
}

fn next(vm: &mut Vm, fiber: &Value) -> Result<Option<Value>, Error> {
    vm.call("next", std::slice::from_ref(fiber))
}

#[test]
fn fibers_outlast_calls_and_host_code_gets_the_threads_stack() {
    in_every_tier(SOURCE, |vm| {
        let mut vm = with_host(vm.fiber_stack(8 << 10), |_, _| Ok(use_stack(5)));
        let fibers = [0, 1, 0, 1].map(|kind| make(&mut vm, kind));
        for turn in 1..4 {
            let sums = fibers.each_ref().map(|fiber| result::<i64>(next(&mut vm, fiber)));
            assert_eq!(sums, [5, 1, 5, 1].map(|step| 100 + step * turn));
        }
    });
}

#[test]
fn a_callback_can_run_fibers_but_not_suspend_the_one_that_called() {
    in_every_tier(SOURCE, |vm| {
        let mut vm = with_host(vm, |cx, _| {
            let refused = trap(cx.call("escape", &[]));
            assert_eq!(refused.kind, TrapKind::BadSuspend);
            let inner = cx.call("make", &[1_i64.into()])?.unwrap();
            cx.call("next", std::slice::from_ref(&inner))?;
            Ok(result(cx.call("next", &[inner])))
        });
        let fiber = make(&mut vm, 0);
        assert_eq!([(); 2].map(|()| result::<i64>(next(&mut vm, &fiber))), [202, 304]);
    });
}

#[test]
fn a_failure_of_the_host_finishes_the_fiber() {
    in_every_tier(SOURCE, |vm| {
        let refuse = |_: i64| -> Result<i64, Error> { Err(Error::Usage("no".into())) };
        let panic = |_: i64| -> i64 { std::panic::resume_unwind(Box::new("planted")) };
        let mut vm = vm.function("host", refuse).leaf("leaf", panic).build().unwrap();
        let fibers = [0, 1].map(|kind| make(&mut vm, kind));
        assert!(matches!(next(&mut vm, &fibers[0]), Err(Error::Usage(_))));
        assert!(catch_unwind(AssertUnwindSafe(|| next(&mut vm, &fibers[1]))).is_err());
        for fiber in fibers {
            assert_eq!(trap(next(&mut vm, &fiber)).kind, TrapKind::BadResume);
            assert!(result::<bool>(vm.call("is_over", &[fiber])));
        }
    });
}

#[test]
fn an_interrupt_reaches_into_a_fiber() {
    in_every_tier_with(SOURCE, CompileOptions::default().interruptible(true), |vm| {
        let interrupter = Arc::new(OnceLock::<Interrupter>::new());
        let shared = interrupter.clone();
        let mut vm = with_host(vm, move |_, _| {
            let shared = shared.clone();
            std::thread::spawn(move || shared.wait().interrupt());
            Ok(0)
        });
        interrupter.get_or_init(|| vm.interrupter().unwrap());
        let fiber = make(&mut vm, 2);
        let stopped = trap(next(&mut vm, &fiber));
        assert_eq!(stopped.kind, TrapKind::Interrupted);
        assert_eq!(functions(&stopped), ["serve", "next"]);
        let other = make(&mut vm, 1);
        assert_eq!(result::<i64>(next(&mut vm, &other)), 101);
    });
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "an emulator is slow to reserve so much")]
fn too_many_living_fibers_are_out_of_memory_and_dead_ones_are_not() {
    let program = compile(SOURCE, &CompileOptions::default());
    let mut vm = with_host(Vm::builder(&program).heap(64 << 20), |_, _| Ok(0));
    let mut hoard = |count: i64| vm.call("hoard", &[count.into()]);
    assert_eq!(trap(hoard((1 << 17) + 1)).kind, TrapKind::OutOfMemory);
    hoard(1 << 17).unwrap();
}
