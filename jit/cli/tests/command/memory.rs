//! `--nmt`, `--nmt-json` and `unbar inspect`.

use serde_json::Value;

use crate::running::Running;
use crate::{Folder, assert_contains, assert_fits_a_terminal, list, number, parse_report, unbar};

const MIB: u64 = 1 << 20;

fn figure(report: &Value, category: &str, key: &str) -> u64 {
    number(&report["categories"][category][key])
}

#[track_caller]
fn assert_adds_up(report: &Value) {
    let categories = report["categories"].as_object().unwrap();
    for key in ["reserved", "committed", "malloc_bytes", "malloc_count"] {
        let sum: u64 = categories.values().map(|category| number(&category[key])).sum();
        assert_eq!(sum, number(&report["total"][key]), "{key}");
    }
    for (name, category) in categories {
        let rising = ["malloc_bytes", "committed", "peak"].map(|key| number(&category[key]));
        assert!(rising.is_sorted() && rising[2] > 0, "{name}: {category}");
        assert!(rising[1] <= number(&category["reserved"]), "{name}: {category}");
    }
    let committed = number(&report["total"]["committed"]);
    assert_eq!(number(&report["untracked"]), number(&report["resident"]).saturating_sub(committed));
}

#[test]
fn the_report_comes_at_exit_even_after_a_trap() {
    let folder = Folder::new();
    let ran =
        folder.unbar("run trap.ir --compile eager --nmt summary --nmt-json memory.json").exits(3);
    let ran = ran.says("Native memory").says("Compiler Runtime").says("-p unbar-preload");
    assert_eq!(ran.stdout, "before\n");
    assert_fits_a_terminal(&ran.stderr);
    let report = parse_report(&folder.read("memory.json"));
    assert_adds_up(&report);
    assert!(report["categories"].get("Other").is_none() && report.get("detail").is_none());
    assert!(figure(&report, "Compiler", "peak") > 2 * figure(&report, "Compiler", "committed"));
}

#[test]
fn json_alone_tracks_and_prints_nothing() {
    let folder = Folder::new();
    for engine in ["", "--interpret"] {
        folder.unbar(&format!("run arrays.ir {engine} --nmt-json=out -- 1 500000")).report();
        assert!(figure(&parse_report(&folder.read("out")), "Heap", "peak") >= 500_000);
    }
}

#[test]
fn wrong_uses_are_refused() {
    unbar("run trap.ir --nmt everything").fails_with(2, "summary, detail");
    unbar("run trap.ir --nmt-json -").fails_with(2, "cannot go to `-`");
    unbar("run trap.ir --nmt-json out --event-log out").fails_with(2, "name one file");
    unbar("run trap.ir --nmt-json no/such/file").fails_with(1, "cannot create");
    unbar("inspect 1 memory everything").fails_with(2, "summary.diff");
    unbar("inspect 1 memory summary --scale TB").fails_with(2, "B, KB, MB, GB");
}

#[test]
fn a_diff_of_a_running_process_finds_its_new_heap_and_threads() {
    let mut process =
        Running::start("--nmt summary --stack 8m --gc-threads 2 --nmt-json out -- 40 5");
    process.inspect("summary.diff").fails_with(1, "has no baseline");
    assert_contains(&process.inspect("baseline").report(), "Baseline taken");
    assert!(process.json("summary.diff")["diff"]["categories"].get("Heap").is_none());
    process.grow();

    let report = process.json("summary.diff");
    assert_adds_up(&report);
    let diff = &report["diff"];
    assert!((40 * MIB..100 * MIB).contains(&figure(diff, "Heap", "committed")), "{diff}");
    assert_eq!(figure(diff, "Heap", "reserved"), 0);
    // Each has its 8 MiB, one for the runtime and one for baseline frames. The marker, a collecting
    // thread and an output thread may have started, with 2 MiB each.
    assert!((50 * MIB..60 * MIB).contains(&figure(diff, "Thread", "reserved")), "{diff}");
    assert!((1..2 * MIB).contains(&figure(diff, "Thread", "committed")), "{diff}");
    assert!((5..=8).contains(&number(&diff["threads"])), "{diff}");
    let text = process.inspect("summary.diff --scale mb").report();
    let growth = (figure(diff, "Heap", "committed") + MIB / 2) / MIB;
    assert_contains(text.split_once("since the baseline").unwrap().1, &format!("+{growth}MB"));

    process.finish();
    let last = parse_report(&process.folder.read("out"));
    assert!(figure(&last, "Heap", "peak") >= figure(&report, "Heap", "committed"));
    assert!(
        figure(&last, "Thread", "reserved") + 50 * MIB <= figure(&report, "Thread", "reserved")
    );
}

#[test]
fn a_peak_is_caught_though_nobody_looked_at_the_time() {
    let mut process = Running::start("--nmt-json out --young 6m -- 100 0");
    process.finish();
    let report = parse_report(&process.folder.read("out"));
    assert!((100 * MIB..120 * MIB).contains(&figure(&report, "Heap", "peak")), "{report}");
    assert!(figure(&report, "Heap", "committed") < 30 * MIB, "{report}");
}

#[test]
fn nearly_all_that_the_kernel_counts_is_accounted_for() {
    let mut process = Running::start("--nmt summary -- 300 20");
    process.grow();
    let report = process.json("summary");
    let anonymous = process.kernel_figure("Anonymous:");
    assert!(anonymous >= 300 * MIB);
    let share = number(&report["total"]["committed"]) as f64 / anonymous as f64;
    assert!((0.95..1.02).contains(&share), "{share} of {anonymous} bytes: {report}");
    assert!(number(&report["resident"]).abs_diff(process.kernel_figure("Rss:")) < anonymous / 50);
}

#[test]
fn detail_names_who_allocated_and_who_reserved() {
    let mut process = Running::start("--nmt detail -- 8 1");
    let report = process.json("detail");
    let ranges = list(&report["detail"]["ranges"]);
    let heap = ranges.iter().find(|range| range["category"] == "Heap").unwrap();
    assert_eq!(number(&heap["reserved"]), figure(&report, "Heap", "reserved"));
    assert_contains(&heap["stack"][0].to_string(), "heap");
    let size = |part: &Value| number(&part["end"]) - number(&part["start"]);
    let committed: u64 = list(&heap["committed_ranges"]).iter().map(size).sum();
    assert_eq!(committed, figure(&report, "Heap", "committed"));
    let sites = list(&report["detail"]["sites"]).iter().filter(|site| site["category"] == "Module");
    let bytes: u64 = sites.map(|site| number(&site["malloc_bytes"])).sum();
    assert_eq!(bytes, figure(&report, "Module", "malloc_bytes"));
    assert!(process.json("summary").get("detail").is_none());

    process.inspect("baseline").report();
    process.grow();
    let text = process.inspect("detail.diff").report();
    for part in
        ["Thread: malloc +", "attach", "Thread, a stack: reserved +", "the heap: reserved 0"]
    {
        assert_contains(&text, part);
    }
    assert!(!text.contains("Module: malloc"), "{text}");
}

#[test]
fn a_process_that_cannot_answer_is_explained() {
    Running::start("-- 0 0").inspect("summary").fails_with(1, "is not tracking native memory");
    let mut process = Running::start("--nmt summary -- 0 0");
    process.inspect("detail").fails_with(1, "--nmt detail");
    process.kill();
    process.inspect("summary").fails_with(1, "does not exist");
}

#[test]
fn a_process_in_another_pid_namespace_answers_by_the_id_that_it_has_here() {
    let flags = "--pid --fork --kill-child";
    let Some(launcher) = Running::unshared(flags, "--nmt summary -- 0 0") else { return };
    let inspect = format!("inspect {} memory --format json", launcher.child_pid());
    assert!(figure(&launcher.folder.unbar(&inspect).json(), "Code", "committed") > 0);
    launcher.inspect("summary").fails_with(1, "give its child's id");
}

#[test]
fn a_process_in_another_network_namespace_is_said_to_be_there() {
    let Some(process) = Running::unshared("--net", "--nmt summary -- 0 0") else { return };
    process.inspect("summary").fails_with(1, "is in another network namespace");
}

#[test]
fn samples_keep_coming_while_nothing_collects() {
    let mut process = Running::start("--compile eager --nmt summary --event-log log -- 3 0");
    let log = process.folder.path("log");
    let lines = || std::fs::read_to_string(&log).unwrap().lines().count();
    while lines() < 3 {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    process.finish();
    let events: Vec<_> = process.folder.read("log").lines().map(parse_report).collect();
    assert!(events[..3].iter().all(|event| event["event"] == "memory"));
    let mut samples = events.iter().filter(|event| event["event"] == "memory");
    assert!(samples.all(|sample| number(&sample["categories"]["Code"]) > 0));
}

#[test]
fn the_last_sample_has_the_totals_of_the_statistics() {
    let folder = Folder::new();
    folder.unbar("run arrays.ir --event-log log --stats-json stats -- 3000 3000").report();
    let last = parse_report(folder.read("log").lines().last().unwrap());
    let stats = parse_report(&folder.read("stats"));
    for key in ["inside_bytes", "outside_bytes"] {
        assert!(number(&last[key]) > 0 && last[key] == stats["tlab"][key], "{last}");
    }
    assert!(last.get("categories").is_none());
}

#[test]
fn little_is_untracked_after_compiling_a_large_program() {
    let function = |index| {
        format!(
            "func @f{index}() {{\n{}  ret\n}}\n",
            "  %a = new i8[9]\n  blackhole %a\n".repeat(40)
        )
    };
    let calls: String = (0..300).map(|index| format!("  call @f{index}()\n")).collect();
    let program =
        (0..300).map(function).collect::<String>() + &format!("func @main() {{\n{calls}  ret\n}}");
    let folder = Folder::new().with("large.ir", program);
    folder.unbar("run large.ir --compile eager --nmt-json out").report();
    let report = parse_report(&folder.read("out"));
    assert_adds_up(&report);
    let anonymous = number(&report["resident_anonymous"]);
    assert!(figure(&report, "Allocator", "committed") > 0, "{report}");
    assert!(number(&report["untracked_anonymous"]) < anonymous / 4, "{report}");
}
