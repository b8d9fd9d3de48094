use std::io::{self, Write};

use unbar::{Capture, CompileOptions, Error, Vm, VmBuilder};

use crate::compile;

fn builder() -> VmBuilder {
    let source = "func @main() {\n print \"hello\"\n gc minor\n ret\n}";
    Vm::builder(&compile(source, &CompileOptions::default())).output(io::sink())
}

struct Panicking;

impl Write for Panicking {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        panic!("the writer is broken")
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_writer_that_panics_is_one_that_fails() {
    let mut vm = builder().output(Panicking).build().unwrap();
    for outcome in [vm.run_main(&[]).map(drop), vm.call("main", &[]).map(drop)] {
        assert!(matches!(outcome, Err(Error::Output(_))), "{outcome:?}");
    }
    vm.context().collect().unwrap();
}

#[test]
fn a_failing_event_log_is_not_taken_for_the_output() {
    for builder in [builder().event_log(Panicking), builder().event_log(io::Cursor::new([0; 8]))] {
        let message = builder.build().unwrap().run_main(&[]).unwrap_err().to_string();
        assert!(message.starts_with("cannot write the event log: "), "{message}");
    }
}

#[test]
fn the_event_log_is_up_to_date_when_a_call_returns() {
    let log = Capture::default();
    let mut vm = builder().event_log(log.clone()).build().unwrap();
    // Enough for the log to be buffered.
    for calls in 1..=300 {
        vm.call("main", &[]).unwrap();
        let text = String::from_utf8(log.bytes()).unwrap();
        assert_eq!(text.matches(r#""event":"collection""#).count(), calls);
    }
}
