//! Standard streams that another process has put in non-blocking mode.

#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::{Folder, assert_contains};

/// Prints the numbers from `%n` down to 1.
const COUNTING: &str = "
func @main(%n: i64) {
  jump loop
loop:
  print %n
  %n = sub %n, 1
  %more = gt %n, 0
  br %more, loop, done
done:
  ret
}";

fn set_non_blocking(end: &impl AsRawFd) {
    // SAFETY: it only sets a flag of an open file.
    assert_eq!(unsafe { libc::fcntl(end.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) }, 0);
}

fn command(folder: &Folder, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unbar"));
    command.current_dir(folder.path("")).args(line.split(' ')).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}

/// Gives it the time to meet the stream that is not ready: until it has ended, or stays asleep.
fn await_rest(child: &mut Child) {
    let mut looks_asleep = 0;
    while looks_asleep < 20 && child.try_wait().unwrap().is_none() {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        looks_asleep = if stat.contains(") S ") { looks_asleep + 1 } else { 0 };
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The status, and what the command writes to a stream that starts as a full non-blocking pipe.
fn into_a_full_pipe(
    mut command: Command,
    connect: fn(&mut Command, io::PipeWriter) -> &mut Command,
) -> (Option<i32>, String) {
    let (mut reader, mut writer) = io::pipe().unwrap();
    set_non_blocking(&writer);
    let filled: usize = std::iter::from_fn(|| writer.write(&[0; 4096]).ok()).sum();
    let mut child = connect(&mut command, writer).spawn().unwrap();
    drop(command);
    await_rest(&mut child);
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    (child.wait().unwrap().code(), text.split_off(filled))
}

#[test]
fn nothing_on_standard_output_is_lost_or_repeated() {
    let folder = Folder::new().with("count.ir", COUNTING);
    for line in [
        "run count.ir -- 40000",
        "run count.ir --interpret -- 40000",
        "emit cells.ir",
        "explain cells.ir --format json",
        "completions bash",
        "--help",
    ] {
        let found = into_a_full_pipe(command(&folder, line), Command::stdout);
        assert!(found == (Some(0), folder.unbar(line).report()), "{line}");
    }
}

#[test]
fn nor_is_anything_on_standard_error() {
    let folder = Folder::new().with("count.ir", COUNTING.replace("print", "write_error"));
    for line in [
        "run count.ir -- 20000",
        "run count.ir --interpret -- 20000",
        "run trap.ir",
        "check absent.ir",
        "run --no-such-option",
    ] {
        let expected = folder.unbar(line);
        let found = into_a_full_pipe(command(&folder, line), Command::stderr);
        assert!(found == (expected.status, expected.stderr), "{line}");
    }
    for (report, part) in [("--stats", "Collector"), ("--nmt summary", "Total")] {
        let run = command(&folder, &format!("run cells.ir {report} -- 4"));
        assert_contains(&into_a_full_pipe(run, Command::stderr).1, part);
    }
}

#[test]
fn standard_input_is_waited_for() {
    let event = r#"{"schema": 1, "time_ms": 0, "event": "memory"}"#;
    for (line, input) in [("check -", COUNTING), ("plot -", event)] {
        let (folder, (reader, mut writer)) = (Folder::new(), io::pipe().unwrap());
        set_non_blocking(&reader);
        let mut child = command(&folder, line).stdin(reader).spawn().unwrap();
        await_rest(&mut child);
        writer.write_all(input.as_bytes()).unwrap();
        drop(writer);
        assert!(child.wait().unwrap().success(), "{line}");
    }
}
