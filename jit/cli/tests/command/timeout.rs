//! `--timeout`.

use std::process::{Command, Stdio};

use crate::java::with_echo;
use crate::{Folder, assert_contains, unbar_on};

const SPIN: &str = "
func @spin() {
  jump again
again:
  jump again
}
func @main() {
  print 1
  call @spin() catch_all caught
  ret
caught(%e: Object):
  ret
}";

#[test]
fn an_endless_loop_ends_with_its_backtrace_however_it_is_compiled() {
    for how in ["", "--compile eager", "--compile baseline", "--tier-stress 2", "--verify"] {
        let ran = unbar_on(SPIN, &format!("run - --timeout 1s {how}")).exits(3);
        let ran = ran.says("error: timed out after 1s\ntrap: interrupted\n  at @spin, line ");
        assert_eq!(ran.says("\n  at @main, line 9").stdout, "1\n");
    }
}

#[test]
fn a_program_that_is_blocked_for_ever_ends() {
    let stuck = "func @stuck() {\n %o = new Object\n lock %o\n wait %o\n ret\n}\n";
    for main in ["call @stuck()", "spawn @stuck()"] {
        let program = format!("{stuck}func @main() {{\n {main}\n ret\n}}");
        unbar_on(&program, "run - --timeout 1s").fails_with(3, "interrupted\n  at @stuck, line 4");
    }
}

#[test]
fn so_does_one_whose_output_nobody_reads() {
    let folder = Folder::new().with("p.ir", "func @main() {\n jump a\na:\n print 1\n jump a\n}");
    let mut command = Command::new(env!("CARGO_BIN_EXE_unbar"));
    command.args(["run", "--timeout", "1s"]).arg(folder.path("p.ir"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _unread = child.stdout.take();
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(3));
    assert_contains(&String::from_utf8_lossy(&ended.stderr), "is its output being read?");
}

#[test]
fn a_program_that_ends_in_time_is_not_held_up() {
    let program = "func @main(): i32 {\n print 1\n ret 5\n}";
    assert_eq!(unbar_on(program, "run - --timeout 1000years").exits(5).stdout, "1\n");
    assert_eq!(with_echo().unbar("run Echo.class --timeout 1h -- word").report(), "word\n");
}

#[test]
fn a_bad_time_and_the_interpreter_are_refused() {
    let folder = Folder::new().with("spin.ir", SPIN);
    folder.unbar("run spin.ir --timeout 0").fails_with(2, "a time must be more than 0");
    folder.unbar("run spin.ir --timeout soon").fails_with(2, "expected a time such as");
    folder.unbar("run spin.ir --timeout 1s --interpret").fails_with(2, "cannot be used with");
}

#[test]
fn an_executable_takes_it_if_it_was_built_for_that() {
    let folder = || Folder::new().with("spin.ir", SPIN);
    let plain = folder().built("spin.ir").run_out("--timeout 1s", "");
    plain.fails_with(2, "needs an executable from `unbar build --interruptible`");
    let ran = folder().built("spin.ir --interruptible").run_out("--timeout 1s", "");
    ran.exits(3).says("timed out after 1s\ntrap: interrupted\n  at @spin");
}
