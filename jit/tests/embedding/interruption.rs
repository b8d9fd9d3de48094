//! Stopping calls from another thread.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Barrier, OnceLock};
use std::thread;
use std::time::Duration;

use unbar::{CompileOptions, Context, Error, Interrupter, Program, Trap, TrapKind, Vm, VmBuilder};

use crate::{compile, functions, in_every_tier_with, result, trap, usage};

const SOURCE: &str = "
static @lock: Object
extern func @started()
extern func @back(bool)

export func @spin() {
  call @started()
  jump again
again:
  jump again
}
export func @waiting() {
  %o = new Object
  lock %o
  call @started()
  wait %o
  ret
}
func @holder(%o: Object) {
  lock %o
  notify %o
  jump again
again:
  jump again
}
export func @locking() {
  %o = new Object
  store @lock, %o
  lock %o
  spawn @holder(%o)
  call @started()
  wait %o
  ret
}
export func @joining() {
  %thread = spawn @waiting()
  join %thread
  ret
}
func @fail() {
  trap \"caught\"
}
export func @trapping() {
  call @started()
  jump again
again:
  call @fail() catch_all caught
  ret
caught(%e: Object):
  jump again
}
export func @guarded(%swallows: bool) {
  call @back(%swallows) catch_all caught
  ret
caught(%e: Object):
  trap \"caught\"
}
export func @start() {
  spawn @spin()
  ret
}
func @take(%o: Object) {
  lock %o
  ret
}
export func @usable(): i64 {
  %o = load @lock
  %unset = eq %o, null
  br %unset, done, locked
locked:
  %thread = spawn @take(%o)
  join %thread
  jump done
done:
  gc full
  ret 7
}
export func @nap(%nanoseconds: i64): i64 {
  %o = new Object
  lock %o
  %start = clock
  wait %o, %nanoseconds
  %end = clock
  unlock %o
  %slept = sub %end, %start
  ret %slept
}
func @after_main(%o: Object) {
  lock %o
  call @waiting()
  ret
}
func @main() {
  %o = new Object
  lock %o
  spawn @after_main(%o)
  ret
}";

fn options() -> CompileOptions {
    CompileOptions::default().interruptible(true)
}

fn build(builder: VmBuilder) -> (Vm, Receiver<()>) {
    let (started, heard) = channel();
    let back = |cx: &mut Context, swallows: bool| match cx.call("spin", &[]) {
        Err(error) if !swallows => Err(error),
        _ => Ok(()),
    };
    let builder = builder.function("started", move || started.send(()).unwrap());
    (builder.function("back", back).build().unwrap(), heard)
}

/// Interrupts `run` soon after it has started, and checks that the VM can go on.
fn interrupt<T: std::fmt::Debug>(
    (vm, started): &mut (Vm, Receiver<()>),
    run: impl FnOnce(&mut Vm) -> Result<T, Error>,
) -> Trap {
    let interrupter = vm.interrupter().unwrap();
    let stopped = thread::scope(|scope| {
        scope.spawn(move || {
            started.recv().unwrap();
            thread::sleep(Duration::from_millis(20));
            interrupter.interrupt();
        });
        trap(run(vm))
    });
    assert_eq!(stopped.kind, TrapKind::Interrupted);
    assert_eq!(result::<i64>(vm.call("usable", &[])), 7);
    stopped
}

#[test]
fn a_call_that_runs_or_blocks_fails_with_its_backtrace() {
    in_every_tier_with(SOURCE, options(), |builder| {
        let mut running = build(builder);
        for function in ["spin", "waiting", "locking", "joining", "trapping"] {
            let stopped = interrupt(&mut running, |vm| vm.call(function, &[]));
            assert_eq!(functions(&stopped).last(), Some(&function));
        }
        let stopped = interrupt(&mut running, |vm| vm.run_main(&[]));
        assert_eq!(functions(&stopped), ["waiting", "after_main"]);
    });
}

#[test]
fn neither_the_program_nor_a_host_function_can_catch_it() {
    in_every_tier_with(SOURCE, options(), |builder| {
        let mut running = build(builder);
        for (swallows, frames) in [(false, &["spin", "guarded"][..]), (true, &["guarded"])] {
            let stopped = interrupt(&mut running, |vm| vm.call("guarded", &[swallows.into()]));
            assert_eq!(functions(&stopped), frames);
        }
    });
}

#[test]
fn between_calls_it_stops_the_threads_and_fails_one_call_unless_it_is_cleared() {
    let (mut vm, started) = build(Vm::builder(&compile(SOURCE, &options())));
    let interrupter = vm.interrupter().unwrap();
    for clears in [false, true] {
        vm.call("start", &[]).unwrap();
        started.recv().unwrap();
        interrupter.interrupt();
        interrupter.clone().interrupt();
        if clears {
            assert!(vm.clear_interrupt());
        } else {
            assert_eq!(trap(vm.call("usable", &[])).kind, TrapKind::Interrupted);
        }
        assert!(!vm.clear_interrupt());
        assert_eq!(result::<i64>(vm.call("usable", &[])), 7);
    }
    drop(vm);
    assert!(started.recv().is_err(), "the host functions go with the VM");
    interrupter.interrupt();
}

/// An interrupt that is late for one call must not end the next one's wait as a notification would.
#[test]
fn interrupts_that_race_with_calls_fail_them_or_leave_them_alone() {
    const NAP: i64 = 50_000;
    let (mut vm, _started) = build(Vm::builder(&compile(SOURCE, &options())));
    let (interrupter, done) = (vm.interrupter().unwrap(), Arc::new(AtomicBool::new(false)));
    let is_done = done.clone();
    let racer = thread::spawn(move || {
        while !is_done.load(Relaxed) {
            interrupter.interrupt();
            thread::sleep(Duration::from_micros(fastrand::u64(..300)));
        }
    });
    let (mut returned, mut failed) = (0, 0);
    while returned < 300 || failed < 300 {
        match vm.call("nap", &[NAP.into()]) {
            slept @ Ok(_) => {
                assert!(result::<i64>(slept) >= NAP);
                returned += 1;
            }
            stopped => {
                assert_eq!(trap(stopped).kind, TrapKind::Interrupted);
                failed += 1;
            }
        }
    }
    done.store(true, Relaxed);
    drop(vm);
    racer.join().unwrap();
}

#[test]
fn only_a_program_with_polls_has_an_interrupter_even_once_it_is_saved() {
    let (vm, _) = build(Vm::builder(&compile(SOURCE, &CompileOptions::default())));
    assert!(usage(vm.interrupter()).contains("`CompileOptions::interruptible`"));

    let mut saved = Vec::new();
    compile(SOURCE, &options()).save(&mut saved).unwrap();
    // SAFETY: this process has just written it.
    let loaded = unsafe { Program::load(&saved[..]) }.unwrap();
    interrupt(&mut build(Vm::builder(&loaded)), |vm| vm.call("spin", &[]));
}

#[test]
fn a_call_that_has_passed_its_last_poll_succeeds_and_the_next_one_fails() {
    let source = "
        extern leaf func @tick()
        export func @last_words(): i64 {
          call @tick()
          ret 7
        }";
    let program = compile(source, &CompileOptions::default().interruptible(true));
    let shared = Arc::new(OnceLock::<Interrupter>::new());
    let inside = shared.clone();
    let tick = move || inside.get().unwrap().interrupt();
    let mut vm = Vm::builder(&program).leaf("tick", tick).build().unwrap();
    shared.get_or_init(|| vm.interrupter().unwrap());
    assert_eq!(result::<i64>(vm.call("last_words", &[])), 7);
    assert_eq!(trap(vm.call("last_words", &[])).kind, TrapKind::Interrupted);
}

#[test]
fn an_interrupt_hides_no_failure_of_a_thread() {
    let source = "
        extern func @work()
        func @worker() {
          call @work()
          ret
        }
        export func @start() {
          spawn @worker()
          ret
        }
        export func @idle() {
          ret
        }";
    let program = compile(source, &CompileOptions::default().interruptible(true));
    for clears in [false, true] {
        let turns = Arc::new(Barrier::new(2));
        let inside = turns.clone();
        let work = move || {
            inside.wait();
            inside.wait();
            Err::<(), _>(Error::Usage("the thread's own".into()))
        };
        let mut vm = Vm::builder(&program).function("work", work).build().unwrap();
        vm.call("start", &[]).unwrap();
        turns.wait();
        vm.interrupter().unwrap().interrupt();
        turns.wait();
        assert!(!clears || vm.clear_interrupt());
        assert_eq!(usage(vm.call("idle", &[])), "the thread's own");
        vm.call("idle", &[]).unwrap();
    }
}
