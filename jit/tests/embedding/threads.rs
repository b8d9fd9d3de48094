use std::sync::{Barrier, mpsc};

use unbar::{Capture, CompileOptions, Error, Handle, TrapKind, Value, Vm};

use crate::{compile, in_every_mode, result, trap};

const THREADS: &str = "
class Cell {
  value: i64
}
extern func @wait()

func @waiter(%cell: Cell) {
  call @wait()
  store %cell.value, 1
  ret
}
export func @collect_while_waiting(): i64 {
  %cell = new Cell
  %thread = spawn @waiter(%cell)
  gc full
  gc minor
  call @wait()
  join %thread
  %value = load %cell.value
  ret %value
}
export func @lock_and_trap(%cell: Cell) {
  lock %cell
  trap \"locked\"
}
func @locker(%cell: Cell) {
  lock %cell
  store %cell.value, 2
  unlock %cell
  ret
}
export func @lock_elsewhere(%cell: Cell): i64 {
  %thread = spawn @locker(%cell)
  join %thread
  %value = load %cell.value
  ret %value
}
func @spin() {
  jump loop
loop:
  jump loop
}
export func @start_spinning() {
  spawn @spin()
  ret
}
func @sleep(%cell: Cell) {
  lock %cell
  notify %cell
  wait %cell
  ret
}
export func @start_sleeping(%cell: Cell) {
  lock %cell
  spawn @sleep(%cell)
  wait %cell
  unlock %cell
  ret
}
export func @trap_elsewhere() {
  %thread = spawn @lock_and_trap(null)
  join %thread
  ret
}
export func @churn(%n: i64): i64 {
  %sum = 0
  jump loop
loop:
  %cell = new Cell
  blackhole %cell
  store %cell.value, %n
  %value = load %cell.value
  %sum = add %sum, %value
  %n = sub %n, 1
  %more = gt %n, 0
  br %more, loop, done
done:
  ret %sum
}
class Link {
  next: Link
}
func @walk(%link: Link, %steps: i64) {
  jump loop
loop:
  %next = new Link
  store %link.next, %next
  %link = %next
  %steps = sub %steps, 1
  %more = gt %steps, 0
  br %more, loop, done
done:
  ret
}
export func @walk_elsewhere(%steps: i64) {
  %head = new Link
  %thread = spawn @walk(%head, %steps)
  join %thread
  ret
}
";

fn plain_vm() -> Vm {
    let program = compile(THREADS, &CompileOptions::default());
    Vm::builder(&program).host("wait", |_, _| Ok(None)).build().unwrap()
}

#[test]
fn a_thread_that_blocks_in_the_host_holds_up_no_collection() {
    in_every_mode(THREADS, |builder| {
        let both = Barrier::new(2);
        let builder = builder.host("wait", move |_, _| {
            both.wait();
            Ok(None)
        });
        assert_eq!(result::<i64>(builder.build().unwrap().call("collect_while_waiting", &[])), 1);
    });
}

#[test]
fn a_trap_releases_the_locks_that_its_call_took() {
    let mut vm = plain_vm();
    let cell: Handle = vm.context().new_object("Cell").unwrap();
    trap(vm.call("lock_and_trap", &[(&cell).into()]));
    assert_eq!(result::<i64>(vm.call("lock_elsewhere", &[cell.into()])), 2);
}

#[test]
fn a_trap_in_a_spawned_thread_ends_the_call_and_the_other_threads() {
    let mut vm = plain_vm();
    let cell: Handle = vm.context().new_object("Cell").unwrap();
    vm.call("start_spinning", &[]).unwrap();
    vm.call("start_sleeping", &[(&cell).into()]).unwrap();
    assert_eq!(trap(vm.call("trap_elsewhere", &[])).kind, TrapKind::NullReference);
    assert_eq!(result::<i64>(vm.call("lock_elsewhere", &[cell.into()])), 2);
    assert_eq!(result::<i64>(vm.call("churn", &[100_000_i64.into()])), 5_000_050_000);
}

#[test]
fn dropping_a_vm_stops_its_threads() {
    let program = compile(THREADS, &CompileOptions::default());
    let (sender, receiver) = mpsc::channel::<()>();
    let builder = Vm::builder(&program)
        .host("wait", move |_, _| Ok(sender.send(()).map(|()| Value::NULL).ok()));
    let mut vm = builder.build().unwrap();
    let cell: Handle = vm.context().new_object("Cell").unwrap();
    vm.call("start_spinning", &[]).unwrap();
    vm.call("start_sleeping", &[cell.into()]).unwrap();
    drop(vm);
    // A running thread would keep the host functions, and so the sender, alive.
    assert_eq!(receiver.try_recv(), Err(mpsc::TryRecvError::Disconnected));
}

#[test]
fn vms_run_side_by_side_and_move_between_threads() {
    let program = compile(THREADS, &CompileOptions::default());
    let churn = |mut vm: Vm| {
        assert_eq!(result::<i64>(vm.call("churn", &[200_000_i64.into()])), 20_000_100_000);
        vm
    };
    let workers: Vec<_> = (0..8)
        .map(|_| {
            Vm::builder(&program).young(64 << 10).host("wait", |_, _| Ok(None)).build().unwrap()
        })
        .map(|vm| std::thread::spawn(move || churn(vm)))
        .collect();
    for worker in workers {
        churn(worker.join().unwrap());
    }
}

#[test]
fn a_host_function_cannot_end_a_program_silently() {
    let source = "extern func @fail()\nfunc @worker() {\n tailcall @fail()\n}\n\
                  func @main() {\n spawn @worker()\n ret\n}";
    let builder = Vm::builder(&compile(source, &CompileOptions::default()));
    let mut vm = builder.host("fail", |_, _| Err(Error::Halted)).build().unwrap();
    // Whichever thread is first, the failure must not be taken for a mere order to stop.
    for _ in 0..20 {
        assert!(matches!(vm.run_main(&[]), Err(Error::Halted)));
    }
}

#[test]
fn a_thread_keeps_no_argument_alive_that_it_has_finished_with() {
    let program = compile(THREADS, &CompileOptions::default());
    let builder = Vm::builder(&program).heap(256 << 10).host("wait", |_, _| Ok(None));
    builder.build().unwrap().call("walk_elsewhere", &[100_000_i64.into()]).unwrap();
}

#[test]
fn bytes_that_another_thread_writes_are_read_and_printed_as_old_or_new() {
    let source = "
        func @scribble(%bytes: i8[], %a: i8[], %b: i8[]) {
          jump loop
        loop:
          arraycopy %a, 0, %bytes, 0, 300
          arraycopy %b, 0, %bytes, 0, 300
          jump loop
        }
        export func @start(%bytes: i8[], %a: i8[], %b: i8[]) {
          spawn @scribble(%bytes, %a, %b)
          ret
        }
        export func @show(%bytes: i8[]) {
          write %bytes
          ret
        }";
    let output = Capture::default();
    let builder = Vm::builder(&compile(source, &CompileOptions::default()));
    let mut vm = builder.output(output.clone()).build().unwrap();
    let arrays = [b'a', b'a', b'b'].map(|byte| vm.context().new_string([byte; 300]).unwrap());
    vm.call("start", &arrays.clone().map(Value::from)).unwrap();
    let mut seen = Vec::new();
    for _ in 0..1000 {
        vm.call("show", &[(&arrays[0]).into()]).unwrap();
        seen.extend(vm.context().bytes(&arrays[0]).unwrap());
    }
    seen.extend(output.bytes());
    assert!(seen.len() == 600_000 && seen.iter().all(|byte| b"ab".contains(byte)));
}
