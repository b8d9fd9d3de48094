//! `--compile`, `--tier-stress` and profiles.

use serde_json::Value;

use crate::{Folder, Ran, assert_contains, parse_report};

const COUNT: &str = "\
func @next(%i: i64): i64 {
  %i = add %i, 1
  ret %i
}
func @main(%n: i64) {
  %i = 0
  jump loop
loop:
  %i = call @next(%i)
  %more = lt %i, %n
  br %more, loop, done
done:
  print %i
  ret
}";

fn folder() -> Folder {
    Folder::new().with("count.ir", COUNT)
}

fn tiers_used(folder: &Folder, flags: &str) -> String {
    let ran = folder.unbar(&format!("run count.ir --stats-json stats.json {flags} -- 100"));
    assert_eq!(ran.report(), "100\n");
    let stats = parse_report(&folder.read("stats.json"));
    let tiers =
        stats["compilations"].as_array().unwrap().iter().map(|it| it["tier"].as_str().unwrap());
    Vec::from_iter(tiers).join(" ")
}

#[test]
fn run_has_tiers_unless_an_option_needs_the_whole_program() {
    let folder = folder();
    for flags in ["", "--heap 64m", "--compile baseline", "--compile tiered --verify"] {
        assert_eq!(tiers_used(&folder, flags), "baseline baseline", "{flags}");
    }
    let whole =
        ["--passes all", "--skip fold", "--barriers inline", "--allocation call", "--gc-stress 9"];
    for flags in whole.into_iter().chain(["--verify", "--compile eager"]) {
        assert_eq!(tiers_used(&folder, flags), "", "{flags}");
    }
    assert_eq!(tiers_used(&folder, "--tier-stress 5 --verify"), "baseline baseline optimized");
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    for (line, message) in [
        ("run count.ir --compile eager --tier-stress 2 -- 1", "--compile tiered"),
        ("run count.ir --compile eager --profile-out p -- 1", "counts nothing"),
        ("run count.ir --profile-out count.ir -- 1", "would overwrite"),
        ("run count.ir --profile-out p --stats-json p -- 1", "would overwrite"),
        ("run count.ir --interpret --compile baseline -- 1", "--interpret"),
        ("compare count.ir --compile tiered -- 1", "only `run` and `bench`"),
        ("build count.ir -o out --tier-stress 1", "only `run` and `bench`"),
    ] {
        folder().unbar(line).fails_with(2, message);
    }
}

#[test]
fn the_reports_say_what_was_compiled() {
    let folder = folder();
    let ran = folder.unbar("run count.ir --tier-stress 5 --stats --event-log log -- 100");
    ran.exits(0).says("optimised").says("@main, the loop at line 9");
    let events = folder.read("log");
    let events = events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let last = events.filter(|it| it["event"] == "compilation").nth(2).unwrap();
    assert_eq!((&last["tier"], &last["loop_line"]), (&"optimized".into(), &9.into()));
    assert!(
        last["started_ms"].as_f64() < last["time_ms"].as_f64()
            && last["code_bytes"].as_u64() > Some(0)
    );
    assert_contains(&folder.unbar("plot log").report(), "in all for 3 compilations");
}

#[test]
fn hot_code_is_optimised_even_if_no_thread_can_start() {
    let folder = folder();
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_unbar"));
    command.current_dir(folder.path("")).env("RUST_MIN_STACK", (1_u64 << 60).to_string());
    let ran = Ran::of(command.args(["run", "count.ir", "--stats", "--", "10000"]));
    assert_eq!(ran.exits(0).says("@main, the loop at line 9").stdout, "10000\n");
}

#[test]
fn every_command_that_compiles_takes_a_profile() {
    let folder = folder();
    assert_eq!(folder.unbar("run count.ir --profile-out p.json -- 100").report(), "100\n");
    assert_eq!(parse_report(&folder.read("p.json"))["functions"]["next"]["blocks"][0], 100);
    for line in ["run", "run --compile eager", "compare", "explain", "bench --runs 1"] {
        folder.unbar(&format!("{line} count.ir --profile p.json -- 5")).report();
    }
    for line in ["emit", "build -o out"] {
        folder.unbar(&format!("{line} count.ir --profile p.json")).report();
    }
    folder.unbar("emit count.ir --profile p.json -o p.json").fails_with(2, "would overwrite");

    let folder = folder.with("count.ir", COUNT.replace("  ret %i", "  print 0\n  ret %i"));
    let stale =
        folder.unbar("compare count.ir --profile p.json -- 1").exits(0).says("such as @next");
    assert_eq!(stale.stderr.lines().count(), 1);
    folder.unbar("run count.ir --profile count.ir -- 1").fails_with(1, "cannot read the profile");
    folder.unbar("run count.ir --profile absent -- 1").fails_with(1, "cannot read absent");
}
