//! What the command does when the operating system refuses it something.

use crate::{Ran, unbar};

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

/// Runs [`THREADS`] in a process that may have so many MiB of addresses.
fn within(mebibytes: u64, options: &str) -> Ran {
    let script = format!("ulimit -v {} && exec \"$0\" run - {options}", mebibytes << 10);
    let mut command = assert_cmd::Command::new("sh");
    // Otherwise glibc takes 64 MiB for each thread, whenever that first allocates.
    command.env("MALLOC_ARENA_MAX", "1");
    Ran::of(command.args(["-c", &script, env!("CARGO_BIN_EXE_unbar")]).write_stdin(THREADS))
}

#[test]
fn a_thread_is_refused_before_the_last_addresses_are_gone() {
    within(300, "--heap 8m --stack 4k -- 1000")
        .fails_with(1, "cannot start a thread: Cannot allocate memory");
}

#[test]
fn the_default_heap_leaves_room_for_threads() {
    // The largest default heap starts to fit in this range.
    for mebibytes in (5400..6000).step_by(100) {
        within(mebibytes, "-- 4").exits(0);
    }
    within(2000, "--heap 4g -- 4").fails_with(1, "for the heap");
}

#[test]
fn a_full_disk_is_blamed_on_the_file_that_met_it() {
    unbar("run cells.ir --young 64k --event-log /dev/full -- 20000")
        .exits(1)
        .says("error: cannot write the event log: No space left");
}
