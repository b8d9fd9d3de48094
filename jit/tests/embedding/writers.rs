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

#[test]
fn errors_go_to_their_own_writer_after_the_output_before_them() {
    let source = "func @main(%n: i64) {\n write %n\n write_error \"e\"\n ret\n}";
    let builder = || Vm::builder(&compile(source, &CompileOptions::default()));
    let (both, errors) = (Capture::default(), Capture::default());
    let mut vm = builder().output(both.clone()).error_output(both.clone()).build().unwrap();
    // Enough for the output to be buffered.
    (0..400).for_each(|_| drop(vm.call("main", &[1_i64.into()]).unwrap()));
    assert_eq!(both.bytes(), b"1e".repeat(400));

    let run = |builder: VmBuilder| builder.output(io::sink()).build()?.run_main(&[1_i64.into()]);
    run(builder().error_output(errors.clone())).unwrap();
    assert_eq!(errors.bytes(), b"e");
    assert!(matches!(run(builder().error_output(Panicking)), Err(Error::Output(_))));
}

#[test]
fn what_was_printed_is_written_before_the_host_runs() {
    let source = "extern func @seen(): i64
        export func @f(): i64 {\n write 1\n %n = call @seen()\n write 2\n ret %n\n}";
    let (program, output) = (compile(source, &CompileOptions::default()), Capture::default());
    let seen = output.clone();
    let builder = Vm::builder(&program).function("seen", move || seen.bytes().len() as i64);
    let mut vm = builder.output(output.clone()).build().unwrap();
    let f = program.function::<(), i64>("f").unwrap();
    // Enough for the output to be buffered.
    for calls in 1..400 {
        assert_eq!(f.call(&mut vm.context(), ()).unwrap(), 2 * calls - 1);
        assert_eq!(output.bytes().len() as i64, 2 * calls);
    }
}
