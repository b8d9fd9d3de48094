//! What the command does at a limit of its own, or of the operating system.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::{Folder, Ran, skip, unbar};

/// Starts that many threads, none of which can end before the last has started.
const THREADS: &str = "
func @wait(%gate: Object) {
  lock %gate
  ret
}
func @main(%n: i64) {
  %gate = new Object
  lock %gate
  jump loop
loop:
  spawn @wait(%gate)
  %n = sub %n, 1
  %more = gt %n, 0
  br %more, loop, done
done:
  ret
}";

/// Runs a command on `program`, in a process that may have so many MiB of addresses.
fn within(mebibytes: u64, program: &str, line: &str) -> Ran {
    limited(&format!("-v {}", mebibytes << 10), program, line)
}

fn limited(limit: &str, program: &str, line: &str) -> Ran {
    let script = format!("ulimit {limit} && exec \"$0\" {line}");
    let mut command = assert_cmd::Command::new("sh");
    // Otherwise glibc takes 64 MiB for each thread, whenever that first allocates.
    command.env("MALLOC_ARENA_MAX", "1");
    Ran::of(command.args(["-c", &script, env!("CARGO_BIN_EXE_unbar")]).write_stdin(program))
}

#[test]
fn a_thread_is_refused_before_the_last_addresses_are_gone() {
    within(300, THREADS, "run - --heap 8m --stack 4k -- 1000")
        .fails_with(1, "cannot start a thread: Cannot allocate memory");
}

#[test]
fn the_default_heap_leaves_room_for_threads() {
    // The largest default heap starts to fit in this range.
    for mebibytes in (5400..6000).step_by(100) {
        within(mebibytes, THREADS, "run - -- 4").exits(0);
    }
    within(2000, THREADS, "run - --heap 4g -- 4").fails_with(1, "for the heap");
}

#[test]
fn the_default_heap_takes_most_of_the_addresses_that_there_are() {
    let keep = "func @main(%bytes: i64) {\n %array = new i8[%bytes]\n blackhole %array\n ret\n}";
    within(1200, keep, "run - -- 380000000").exits(0);
}

#[test]
fn the_large_space_gives_way_to_the_stack() {
    within(4000, "func @main() {\n ret\n}", "run - --heap 1g --stack 2g").exits(0);
}

#[test]
fn the_interpreter_keeps_to_the_limit_on_threads() {
    within(2000, THREADS, "run - --interpret -- 10000").exits(0);
    within(2000, THREADS, "run - --interpret -- 10001").fails_with(1, "at most 10000 threads");
}

#[test]
fn a_file_that_is_too_long_is_not_read() {
    let folder = Folder::new();
    let path = folder.path("long.ir");
    File::create(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    within(200, "", &format!("check '{}'", path.display())).fails_with(1, "limit of 1024 MiB");
}

#[test]
fn a_stream_that_is_too_long_is_called_so_though_memory_ends_first() {
    for line in ["check /dev/zero", "check - < /dev/zero"] {
        within(200, "", line).fails_with(1, "it is longer than the limit of 1024 MiB");
    }
}

#[test]
fn a_text_within_the_limit_can_be_too_long_for_the_memory() {
    let folder = Folder::new();
    let path = folder.path("long.ir");
    File::create(&path).unwrap().set_len(300 << 20).unwrap();
    for input in ["", "- <"] {
        within(200, "", &format!("check {input} '{}'", path.display()))
            .fails_with(1, "out of memory");
    }
}

#[test]
fn a_line_that_is_too_long_ends_the_reading_of_a_log() {
    for line in ["plot /dev/zero", "plot - < /dev/zero"] {
        within(200, "", line).fails_with(1, "a line is longer than the limit of 1 MiB");
    }
}

#[test]
fn a_failed_allocation_is_a_refusal() {
    let many = format!("func @main() {{\n{}ret\n}}", "print 1\n".repeat(2_000_000));
    within(150, &many, "check -").fails_with(1, "error: out of memory: the system refused");
}

#[test]
fn a_ban_on_executable_memory_is_a_refusal() {
    // This is how systemd's `MemoryDenyWriteExecute` is done, since Linux 6.3.
    let ban = || {
        let (flag, unused) =
            (libc::c_ulong::from(libc::PR_MDWE_REFUSE_EXEC_GAIN), 0 as libc::c_ulong);
        // SAFETY: it only takes a right away from the calling process.
        let status = unsafe { libc::prctl(libc::PR_SET_MDWE, flag, unused, unused, unused) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    let folder = Folder::new();
    let banned = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_unbar"));
        // SAFETY: the closure makes one system call, which is allowed after a fork.
        unsafe { command.current_dir(folder.path("")).args(line.split(' ')).pre_exec(ban) };
        assert_cmd::Command::from_std(command)
    };
    if let Err(cause) = banned("--version").output() {
        return skip("a ban on executable memory", cause);
    }
    for line in ["run cells.ir -- 4", "compare cells.ir -- 4", "bench cells.ir -- 4"] {
        let ran = Ran::of(&mut banned(line)).says("MemoryDenyWriteExecute");
        ran.fails_with(1, "cannot make generated code executable: Permission denied");
    }
    assert_eq!(Ran::of(&mut banned("run cells.ir --interpret -- 4")).report(), "last 3\n");
}

#[test]
fn a_write_past_the_limit_on_a_file_is_a_refusal() {
    let folder = Folder::new();
    for line in ["emit -", "--help"] {
        let line = format!("{line} > '{}'", folder.path("out").display());
        limited("-f 0", THREADS, &line).fails_with(1, "File too large");
    }
}

#[test]
fn a_full_disk_is_blamed_on_the_file_that_met_it() {
    unbar("run cells.ir --young 64k --event-log /dev/full -- 20000")
        .exits(1)
        .says("error: cannot write the event log: No space left");
}
