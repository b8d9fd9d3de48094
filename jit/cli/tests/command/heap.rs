//! `unbar inspect` for the heap and the threads, `--heap-snapshot`, and running out of memory.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::running::Running;
use crate::{Folder, Ran, assert_contains, assert_reads, each, list, number, parse_report, unbar};

impl Running {
    fn heap(&self, request: &str) -> Ran {
        self.folder.unbar(&format!("inspect {} heap {request}", self.pid()))
    }
}

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// How many nodes of a snapshot have that name.
fn nodes_named(snapshot: &str, name: &str) -> usize {
    let snapshot: Value = serde_json::from_str(snapshot).unwrap();
    let is_named = |node: &&[Value]| snapshot["strings"][number(&node[1]) as usize] == name;
    list(&snapshot["nodes"]).chunks(7).filter(is_named).count()
}

#[test]
fn a_diff_of_the_heap_finds_what_grew_and_what_holds_it() {
    let mut process = Running::start("-- 3 2");
    process.heap("summary.diff").fails_with(1, "ask for `heap baseline` first");
    assert_contains(&process.heap("baseline").report(), "Baseline taken");
    process.grow();

    let report = process.heap("summary.diff --format json --snapshot heap.json").json();
    assert_eq!(
        report["diff"]["types"][0],
        json!({"type": "i8[]", "objects": 3, "bytes": 3 * 1_048_592})
    );
    assert_eq!(report["types"][0]["path"]["root"], json!({"kind": "static", "name": "chunks"}));
    assert_eq!(nodes_named(&process.folder.read("heap.json"), "Chunk"), 4);
    let text = process.heap("diff").report();
    assert_reads(&text, "+3 +3.00 MiB 3.00 MiB i8[]");
    assert_reads(&text, "of i8[] is held by the static @chunks");
    process.finish();
}

#[test]
fn a_built_executable_shows_its_deadlock() {
    let folder = Folder::new().built("deadlock.ir");
    let process = Killed(Command::new(folder.path("out")).stderr(Stdio::null()).spawn().unwrap());
    let inspect = |rest: &str| folder.unbar(&format!("inspect {} {rest}", process.0.id()));
    let started = Instant::now();
    while each(&inspect("threads --format json").json()["threads"], "state")
        != json!(["joining", "waiting", "blocked", "blocked"])
    {
        assert!(started.elapsed() < Duration::from_secs(60));
    }
    let manual = include_str!("../../../../docs/investigating.md");
    let shown =
        manual.split_once("$ unbar inspect 4242 threads\n").unwrap().1.split_once("```").unwrap().0;
    assert_eq!(inspect("threads").report(), shown);
    assert_reads(&inspect("heap").report(), "2 32 B 80.0% Account");
}

#[test]
fn what_cannot_be_inspected_is_explained() {
    Running::start("--interpret -- 0 0").heap("").fails_with(1, "runs in the interpreter");
    let stranger = Killed(Command::new("sleep").arg("60").spawn().unwrap());
    unbar(&format!("inspect {} threads", stranger.0.id())).fails_with(1, "does not listen");
    for (line, message) in [
        ("heap detail", "`heap` takes summary"),
        ("threads baseline", "takes no request"),
        ("memory --snapshot out", "is for `heap`"),
        ("heap --scale MB", "is for `memory`"),
        ("heap --snapshot -", "cannot go to `-`"),
    ] {
        unbar(&format!("inspect 1 {line}")).fails_with(2, message);
    }
}

#[test]
fn a_snapshot_is_of_the_exit_unless_memory_ran_out() {
    let folder = Folder::new().built("leak.ir");
    folder.unbar("run leak.ir --heap-snapshot heap.json -- 70").report();
    assert_eq!(nodes_named(&folder.read("heap.json"), "Session"), 70);

    let options = "--heap 1m --heap-snapshot heap.json --stats-json stats.json";
    folder
        .run_out(options, "100000")
        .exits(3)
        .says("Alive when memory ran out")
        .says("the static @sessions");
    let census = &parse_report(&folder.read("stats.json"))["out_of_memory"];
    assert_eq!(census["types"][1]["type"], "Session");
    assert_eq!(
        nodes_named(&folder.read("heap.json"), "Session") as u64,
        number(&census["types"][1]["objects"])
    );

    folder.unbar("run leak.ir --heap-snapshot leak.ir -- 1").fails_with(2, "overwrite the input");
    folder
        .unbar("run leak.ir --heap-snapshot a --alloc-profile a -- 1")
        .fails_with(2, "name one file");
    folder.unbar("run leak.ir --heap-snapshot a --interpret -- 1").exits(2);
}

#[test]
fn a_program_that_recovers_from_running_out_is_left_in_peace() {
    let program = "func @grab() {
      %huge = new i8[100000000]
      blackhole %huge
      ret
    }
    func @main() {
      call @grab() catch_all caught
      ret
    caught(%trap: Object):
      print \"caught\"
      ret
    }";
    assert_eq!(
        Folder::new().with("grab.ir", program).unbar("run grab.ir --heap 1m").report(),
        "caught\n"
    );
}
