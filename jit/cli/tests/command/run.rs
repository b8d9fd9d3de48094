//! `unbar run`.

use std::process::{Command, Stdio};

use crate::{Folder, unbar, unbar_on};

const ENGINES: [&str; 2] = ["", "--interpret"];

#[test]
fn standard_output_is_the_programs_alone() {
    for options in [
        "",
        "--interpret",
        "--passes none",
        "--passes stack,nullness --skip stack",
        "--barriers call --allocation call",
        "--heap 16MB --young 64k --stack 1MiB",
        "--gc-stress 1 --verify",
        "--no-tlab",
    ] {
        assert_eq!(unbar(&format!("run cells.ir {options} -- 10")).report(), "last 9\n");
    }
}

#[test]
fn arguments_are_typed_and_may_be_negative() {
    let program =
        "func @main(%a: i32, %b: f64, %c: bool): i32 {\n  print %b, %c\n  %a = neg %a\n  ret %a\n}";
    for engine in ENGINES {
        let ran = unbar_on(program, &format!("run - {engine} -- -42 -1.5 true")).exits(42);
        assert_eq!((&*ran.stdout, &*ran.stderr), ("-1.5true\n", ""));
    }
    unbar_on(program, "run - -- 1").fails_with(2, "takes 3 arguments");
    unbar_on(program, "run - -- one 2 true").fails_with(2, "`one`");
}

#[test]
fn a_trap_follows_the_output_with_a_backtrace() {
    for engine in ENGINES {
        let ran = unbar(&format!("run trap.ir {engine}")).exits(3);
        assert_eq!(ran.stdout, "before\n");
        assert_eq!(ran.stderr, "trap: on purpose\n  at @main, line 8\n");
    }
}

#[test]
fn both_engines_keep_to_the_limits() {
    let recursion = "func @main(%n: i64): i32 {
        %deeper = gt %n, 0
        br %deeper, down, up
      down:
        %n = sub %n, 1
        %status = call @main(%n)
        blackhole %n
        ret %status
      up:
        ret 0
    }";
    for engine in ENGINES {
        unbar(&format!("run arrays.ir {engine} -- 1 4000000")).exits(0);
        unbar(&format!("run arrays.ir {engine} --heap 1m -- 1 4000000"))
            .fails_with(3, "out of memory");
        unbar_on(recursion, &format!("run - {engine} -- 50000")).exits(0);
        unbar_on(recursion, &format!("run - {engine} --stack 16k -- 50000"))
            .fails_with(3, "stack overflow");
    }
}

#[test]
fn a_program_with_no_main_is_refused() {
    unbar_on("class Empty {}", "run -").fails_with(1, "@main");
}

#[test]
fn a_report_that_cannot_be_created_stops_the_run_before_it_starts() {
    for option in ["--stats-json", "--event-log"] {
        unbar(&format!("run trap.ir {option} absent/file"))
            .fails_with(1, "cannot create absent/file");
        unbar(&format!("run trap.ir {option} -")).fails_with(2, "standard output");
    }
    unbar("run trap.ir --stats-json both --event-log ./both").fails_with(2, "one file");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let endless = "func @main() {\n  jump again\nagain:\n  print \"y\"\n  jump again\n}";
    let folder = Folder::new().with("yes.ir", endless);
    for line in ["run yes.ir", "run yes.ir --interpret", "emit yes.ir", "completions zsh"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_unbar"));
        command.current_dir(folder.path("")).args(line.split(' '));
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]), "{line}");
    }
}

#[test]
fn a_program_can_write_to_standard_error_and_exit() {
    let program =
        "func @main() {\n  write_error \"code \", 9\n  print 1\n  exit 9\n  trap \"late\"\n}";
    for engine in ENGINES {
        let ran = unbar_on(program, &format!("run - {engine}")).exits(9);
        assert_eq!((&*ran.stdout, &*ran.stderr), ("1\n", "code 9"));
    }
}
