//! A VM in the hands of code that runs on one of its own threads.

use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use unbar::{CompileOptions, Error, Vm, VmBuilder};

use crate::compile;

const SOURCE: &str = "
extern func @host()

func @worker() {
  call @host()
  jump loop
loop:
  jump loop
}
func @printer() {
  jump loop
loop:
  print 1
  jump loop
}
export func @start() {
  spawn @worker()
  spawn @printer()
  ret
}
func @main() {
  ret
}";

const PATIENCE: Duration = Duration::from_secs(60);

/// Gives the VM to whoever asks first, once the test has put it there.
struct Keeper {
    vm: Arc<Mutex<Option<Vm>>>,
    dropped: Sender<()>,
}

impl Keeper {
    fn take(&self) -> Option<Vm> {
        self.vm.lock().unwrap().take()
    }
}

/// Starts the VM's threads, and expects that one of them drops it, and that all of it is then freed.
fn is_dropped(configure: impl FnOnce(VmBuilder, Keeper) -> VmBuilder) {
    let (dropped, heard) = mpsc::channel();
    let slot = Arc::new(Mutex::new(None));
    let builder = Vm::builder(&compile(SOURCE, &CompileOptions::default())).output(io::sink());
    let builder = configure(builder, Keeper { vm: slot.clone(), dropped });
    let mut vm = builder.build().unwrap();
    let mut held = slot.lock().unwrap();
    vm.call("start", &[]).unwrap();
    *held = Some(vm);
    drop(held);
    assert_eq!(heard.recv_timeout(PATIENCE), Ok(()));
    // The sender is in a host function or a writer, which goes with the rest of the VM.
    assert_eq!(heard.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
}

#[test]
fn a_host_function_drops_it_and_keeps_its_context() {
    is_dropped(|builder, keeper| {
        builder.host("host", move |cx, _| {
            drop(keeper.take());
            let string = cx.new_string("still here")?;
            cx.collect()?;
            assert_eq!(cx.bytes(&string)?, b"still here");
            assert!(matches!(cx.call("main", &[]), Err(Error::Halted)));
            keeper.dropped.send(()).unwrap();
            Ok(None)
        })
    });
}

#[test]
fn a_host_function_can_call_it_but_not_have_it_wait_for_its_threads() {
    is_dropped(|builder, keeper| {
        builder.host("host", move |_, _| {
            let mut vm = keeper.take().unwrap();
            vm.call("main", &[]).unwrap();
            assert!(matches!(vm.run_main(&[]), Err(Error::Usage(_))));
            keeper.dropped.send(()).unwrap();
            Ok(None)
        })
    });
}

/// Drops the VM when it is written to from any thread but the test's.
struct Dropping(Keeper);

impl Write for Dropping {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_vms = std::thread::current().name().is_some_and(|name| name.starts_with("unbar-"));
        // The test holds the lock during its call, which waits for this writer.
        if is_vms && let Some(vm) = self.0.vm.try_lock().ok().and_then(|mut slot| slot.take()) {
            drop(vm);
            self.0.dropped.send(()).unwrap();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_writer_of_the_event_log_drops_it() {
    is_dropped(|builder, keeper| builder.host("host", |_, _| Ok(None)).event_log(Dropping(keeper)));
}

#[test]
fn the_writer_of_the_output_drops_it() {
    is_dropped(|builder, keeper| builder.host("host", |_, _| Ok(None)).output(Dropping(keeper)));
}
