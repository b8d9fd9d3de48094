//! Censuses, snapshots and dumps of threads, and the samples of allocation.

use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use unbar::report::{HeapCensus, HeapRoot, LiveType, ThreadState};
use unbar::{
    CompileMode, CompileOptions, Context, Error, HeapRecord, Inspector, PassSet, TrapKind, Vm,
    VmBuilder,
};
use v8_heap_parser::decode_slice;

use crate::{compile, in_every_tier, trap, usage};

const LISTS: &str = "
    class Node {
      next: Node
      data: i8[]
    }
    class \"<odd;\\\"name\" {}
    static @list: Node
    export static @kept: Object
    export func @grow(%count: i64) {
      jump again
    again:
      %data = new i8[48]
      %node = new Node
      %rest = load @list
      store %node.data, %data
      store %node.next, %rest
      store @list, %node
      %garbage = new i64[9]
      blackhole %garbage
      %count = sub %count, 1
      %more = gt %count, 0
      br %more, again, done
    done:
      ret
    }
    export func @odd(): Object {
      %odd = new \"<odd;\\\"name\"
      ret %odd
    }";

fn figures(census: &HeapCensus) -> Vec<(&str, u64, u64)> {
    census.types.iter().map(|it| (&*it.ty, it.objects, it.bytes)).collect()
}

fn of_type<'c>(census: &'c HeapCensus, ty: &str) -> &'c LiveType {
    census.types.iter().find(|it| it.ty == ty).unwrap_or_else(|| panic!("no {ty} in {census:?}"))
}

fn plain(source: &str) -> VmBuilder {
    Vm::builder(&compile(source, &CompileOptions::default()))
}

/// Runs `@main`, and gives the census from within its call of `@look`.
fn census_within(builder: VmBuilder) -> HeapCensus {
    let shared = Arc::new(Mutex::new((None::<Inspector>, None)));
    let in_host = shared.clone();
    let look = move |_: &mut Context| {
        let (inspector, census) = &mut *in_host.lock().unwrap();
        inspector.as_ref().unwrap().census().map(|found| *census = Some(found))
    };
    let mut vm = builder.function("look", look).output(io::sink()).build().unwrap();
    shared.lock().unwrap().0 = Some(vm.inspector());
    assert_eq!(vm.run_main(&[]).unwrap(), 0);
    shared.lock().unwrap().1.take().unwrap()
}

#[test]
fn a_census_counts_only_what_is_reachable_and_says_what_holds_it() {
    in_every_tier(LISTS, |builder| {
        let mut vm = builder.build().unwrap();
        vm.call("grow", &[40_i64.into()]).unwrap();
        let before = vm.inspector().census().unwrap();
        assert_eq!(figures(&before), [("i8[]", 40, 40 * 64), ("Node", 40, 40 * 24)]);
        let path = &before.types[0].path;
        assert_eq!(path.root, HeapRoot::Static { name: Some("list".into()) });
        let steps: Vec<_> =
            path.steps.iter().map(|it| (it.field.as_deref(), it.follows_gap)).collect();
        assert_eq!(steps, [(None, false), (Some("next"), true), (Some("data"), false)]);
        assert_eq!(path.bytes, 38 * 64);

        vm.call("grow", &[2_i64.into()]).unwrap();
        let _held = vm.call("odd", &[]).unwrap();
        let after = vm.inspector().census().unwrap();
        assert_eq!(after.types[2].path.root, HeapRoot::Handle);
        let diff = after.since(&before);
        assert_eq!((diff.objects, diff.bytes), (5, 2 * 88 + 8));
        assert_eq!(
            before.since(&after).types.last().map(|it| (&*it.ty, it.bytes)),
            Some(("i8[]", -128))
        );
    });
}

#[test]
fn frames_fibers_and_weak_values_hold_objects_and_weak_keys_do_not() {
    let source = "
        class InFrame {}
        class InFiber {}
        class Key {}
        class LiveValue {}
        class DeadKey {}
        class DeadValue {}
        extern func @look()
        func @generate() {
          %own = new InFiber
          blackhole %own
          suspend null
          blackhole %own
          ret
        }
        func @dead(): Weak {
          %key = new DeadKey
          %value = new DeadValue
          %packed = pack %value
          %weak = weak %key, %packed
          ret %weak
        }
        func @main() {
          %local = new InFrame
          %key = new Key
          %value = new LiveValue
          %packed = pack %value
          %live = weak %key, %packed
          %dead = call @dead()
          %fiber = fiber @generate()
          resume %fiber, null
          call @look()
          resume %fiber, null
          blackhole %live
          blackhole %dead
          blackhole %key
          blackhole %local
          ret
        }";
    in_every_tier(source, |builder| {
        let census = census_within(builder);
        let mut types: Vec<_> = census.types.iter().map(|it| &*it.ty).collect();
        types.sort_unstable();
        assert_eq!(types, ["Fiber", "InFiber", "InFrame", "Key", "LiveValue", "Weak"]);
        let HeapRoot::Frame { thread: 0, call: Some(call) } =
            &of_type(&census, "InFrame").path.root
        else {
            panic!("{census:?}")
        };
        assert!(call.function.starts_with("main"), "{call}");
        assert_eq!(of_type(&census, "InFiber").path.steps[1].from.as_deref(), Some("Fiber"));
    });
}

#[test]
fn a_stack_object_is_not_counted_but_what_it_holds_is() {
    let source = "
        class Holder {
          held: Object
        }
        extern func @look()
        func @main() {
          %holder = new Holder
          %held = new i64[1]
          blackhole %held
          store %holder.held, %held
          call @look()
          %again = load %holder.held
          blackhole %again
          ret
        }";
    let census = |passes: &str| {
        census_within(Vm::builder(&compile(
            source,
            &CompileOptions::default().passes(passes.parse().unwrap()),
        )))
    };
    assert_eq!(figures(&census("none")), [("i64[]", 1, 24), ("Holder", 1, 16)]);
    assert_eq!(figures(&census("stack")), [("i64[]", 1, 24)]);
}

#[test]
fn a_thread_that_is_blocked_in_a_print_shows_what_its_callers_hold() {
    struct Stalled(mpsc::Sender<()>, mpsc::Receiver<()>);
    impl io::Write for Stalled {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            _ = (self.0.send(()), self.1.recv());
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let source = "
        func @say() {
          write_error \"word\"
          ret
        }
        func @main() {
          %held = new i64[4]
          blackhole %held
          call @say()
          blackhole %held
          ret
        }";
    for passes in [PassSet::none(), PassSet::all()] {
        let ((stalled, has_stalled), (go_on, told)) = (mpsc::channel(), mpsc::channel());
        let program = compile(source, &CompileOptions::default().passes(passes));
        let mut vm = Vm::builder(&program).error_output(Stalled(stalled, told)).build().unwrap();
        let inspector = vm.inspector();
        let run = thread::spawn(move || vm.run_main(&[]).unwrap());
        has_stalled.recv().unwrap();
        assert_eq!(figures(&inspector.census().unwrap()), [("i64[]", 1, 48)]);
        drop(go_on);
        assert_eq!(run.join().unwrap(), 0);
        assert!(usage(inspector.census()).contains("dropped"));
    }
}

#[test]
fn code_that_never_stops_is_given_up_on_and_goes_on() {
    let source = "
        extern leaf func @goes_on(): bool
        func @main() {
          jump again
        again:
          %more = call @goes_on()
          br %more, again, done
        done:
          gc full
          ret
        }";
    let ((started, has_started), stop) = (mpsc::sync_channel(1), Arc::new(Mutex::new(false)));
    let told = stop.clone();
    let goes_on = move || {
        _ = started.try_send(());
        !*told.lock().unwrap()
    };
    let mut vm = plain(source).leaf("goes_on", goes_on).build().unwrap();
    let inspector = vm.inspector().patience(Duration::from_millis(30));
    let run = thread::spawn(move || vm.run_main(&[]).unwrap());
    has_started.recv().unwrap();
    let Err(error @ Error::NotStopped(_)) = inspector.census() else { panic!() };
    let message = error.to_string();
    assert!(message.contains("did not stop within 30ms"), "{message}");
    *stop.lock().unwrap() = true;
    assert_eq!(run.join().unwrap(), 0);
}

#[test]
fn a_dump_says_who_waits_for_whom() {
    let source = include_str!("../../cli/tests/programs/deadlock.ir");
    let program = compile(source, &CompileOptions::default().interruptible(true));
    let mut vm = Vm::new(&program).unwrap();
    let (inspector, interrupter) = (vm.inspector(), vm.interrupter().unwrap());
    assert_eq!(inspector.threads().unwrap().threads[0].state, ThreadState::Idle);
    let run = thread::spawn(move || vm.run_main(&[]));
    use ThreadState::{Blocked, Joining, Waiting};
    let started = Instant::now();
    let dump = loop {
        let dump = inspector.threads().unwrap();
        if dump.threads.iter().map(|it| it.state).eq([Joining, Waiting, Blocked, Blocked]) {
            break dump;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "{dump:?}");
        thread::sleep(Duration::from_millis(1));
    };
    assert_eq!(dump.deadlocks, [[2, 3]]);
    let [main, sleeper, first, second] = &dump.threads[..] else { unreachable!() };
    assert_eq!(
        [main, sleeper, first, second].map(|it| it.waits_for),
        [Some(2), None, Some(3), Some(2)]
    );
    assert_eq!(
        (sleeper.lock.as_ref().map(|it| &*it.ty), &sleeper.holds[..]),
        (Some("Bell"), &[][..])
    );
    assert_eq!(first.lock.as_slice(), second.holds);
    assert_eq!((&*first.backtrace[0].function, first.backtrace[0].line), ("transfer", 27));
    interrupter.interrupt();
    assert_eq!(trap(run.join().unwrap()).kind, TrapKind::Interrupted);
}

#[test]
fn an_outside_parser_finds_the_census_in_a_snapshot_and_what_each_object_retains() {
    let mut vm = plain(LISTS).build().unwrap();
    vm.call("grow", &[100_i64.into()]).unwrap();
    let _held = vm.call("odd", &[]).unwrap();
    let (snapshot, mut bytes) = (vm.inspector().snapshot().unwrap(), Vec::new());
    drop(vm);
    snapshot.write(&mut bytes).unwrap();

    let graph = decode_slice(&bytes).unwrap();
    let named = |name: &str| -> Vec<_> {
        (0..graph.nodes().len()).filter(|&it| graph.get_node(it).unwrap().name() == name).collect()
    };
    assert_eq!(snapshot.census().types.len(), 3);
    for live in &snapshot.census().types {
        let sizes: Vec<_> =
            named(&live.ty).iter().map(|&it| graph.get_node(it).unwrap().self_size).collect();
        assert_eq!(
            (sizes.len() as u64, sizes.iter().sum()),
            (live.objects, live.bytes),
            "{}",
            live.ty
        );
    }
    assert_eq!(graph.retained_size(named("(statics)")[0]), 100 * 88);
    assert_eq!(graph.retained_size(named("(handles)")[0]), 8);
    let mut retained: Vec<_> = named("Node").iter().map(|&it| graph.retained_size(it)).collect();
    retained.sort_unstable();
    assert!(retained.into_iter().eq((1..=100).map(|length| length * 88)));
}

#[test]
fn running_out_of_memory_is_recorded_only_if_that_was_asked_for() {
    let exhausted = |record| {
        let array = "export func @array(%n: i64): i64[] {\n %a = new i64[%n]\n ret %a\n}";
        let source = format!("{LISTS}\n{array}");
        let mut vm = plain(&source).heap(1 << 20).on_exhaustion(record).build().unwrap();
        vm.call("grow", &[10_i64.into()]).unwrap();
        // A request that no heap of this size could meet does not use up the one record.
        for length in [200_000_i64, 1 << 40] {
            assert_eq!(trap(vm.call("array", &[length.into()])).kind, TrapKind::OutOfMemory);
        }
        assert_eq!(vm.census_at_exhaustion(), None);
        assert_eq!(trap(vm.call("grow", &[1_000_000_i64.into()])).kind, TrapKind::OutOfMemory);
        (vm.census_at_exhaustion(), vm.snapshot_at_exhaustion())
    };
    assert!(matches!(exhausted(HeapRecord::Nothing), (None, None)));
    let (Some(census), None) = exhausted(HeapRecord::Census) else { panic!() };
    assert!((900 << 10..1 << 20).contains(&census.bytes), "{census:?}");
    let (Some(census), Some(snapshot)) = exhausted(HeapRecord::Snapshot) else { panic!() };
    assert_eq!(snapshot.census(), &census);
}

#[test]
fn each_stacks_samples_are_within_their_error_of_the_exact_bytes() {
    // The period of its allocations divides every interval, which would fool points that were evenly spaced.
    let source = "
        func @small() {
          %object = new i8[16]
          blackhole %object
          ret
        }
        func @pair() {
          %first = new i64[2]
          %second = new i32[12]
          blackhole %first
          blackhole %second
          ret
        }
        func @main() {
          %count = 100000
          jump again
        again:
          call @small()
          call @pair()
          %count = sub %count, 1
          %more = gt %count, 0
          br %more, again, done
        done:
          %large = new f64[999998]
          blackhole %large
          ret
        }";
    let exact = [
        ("main f64[]", 8_000_000),
        ("main pair i32[]", 6_400_000),
        ("main pair i64[]", 3_200_000),
        ("main small i8[]", 3_200_000),
    ];
    let (eager, tiered) =
        (CompileOptions::default(), CompileOptions::default().compile(CompileMode::Tiered));
    for (options, has_tlabs) in
        [(eager.clone(), true), (eager.passes(PassSet::none()), false), (tiered, true)]
    {
        let builder = Vm::builder(&compile(source, &options)).tlab(has_tlabs);
        let mut vm = builder.sample_allocation(true).build().unwrap();
        vm.run_main(&[]).unwrap();
        let profile = vm.allocation_profile().unwrap();
        let stacks =
            profile.stacks.iter().map(|it| (format!("{} {}", it.functions.join(" "), it.ty), it));
        let stacks: std::collections::BTreeMap<_, _> = stacks.collect();
        assert_eq!(stacks.len(), exact.len(), "{profile:?}");
        for (name, bytes) in exact {
            let stack = stacks[name];
            assert!(stack.bytes.abs_diff(bytes) <= stack.error_bytes, "{stack:?}");
            assert!(stack.error_bytes < bytes / 5, "{stack:?}");
        }
        assert!(profile.bytes.abs_diff(20_800_000) < 20_800_000 / 500, "{profile:?}");
    }
    assert!(plain(source).build().unwrap().allocation_profile().is_none());
}

#[test]
fn a_name_cannot_break_a_folded_line() {
    let source = "func @\"a;b\\nc 7\"() {\n %x = new i8[99984]\n blackhole %x\n ret\n}\nfunc @main() {\n call @\"a;b\\nc 7\"()\n ret\n}";
    let mut vm = plain(source).sample_allocation(true).build().unwrap();
    vm.run_main(&[]).unwrap();
    let mut text = Vec::new();
    vm.allocation_profile().unwrap().write_folded(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert_eq!(text.trim_end().rsplit_once(' ').unwrap().0, "main;a,b c 7;i8[]");
}
