//! `--stats`, `--stats-json` and `--event-log`, and the TLAB policy as they show it.

use serde_json::{Value, json};

use crate::{
    Folder, assert_fits_a_terminal, assert_reads, each, list, number, parse_report, unbar,
};

/// With this TLAB, the waste limit starts at 1 KiB.
const FIXED: &str = "--tlab-size 64k --no-tlab-resize";

fn stats_in(folder: &Folder, line: &str) -> Value {
    folder.unbar(&format!("run --stats-json stats.json {line}")).exits(0);
    parse_report(&folder.read("stats.json"))
}

/// The TLAB figures after `count` arrays of `size` bytes each, header included.
fn arrays(options: &str, count: u64, size: u64) -> Value {
    let line = format!("arrays.ir {options} -- {count} {}", size - 16);
    stats_in(&Folder::new(), &line)["tlab"].take()
}

fn figures<const N: usize>(object: &Value, keys: [&str; N]) -> [u64; N] {
    keys.map(|key| number(&object[key]))
}

const TOTALS: [&str; 4] = ["refills", "inside_bytes", "outside_bytes", "waste_bytes"];

#[test]
fn a_tlab_with_little_left_is_retired() {
    // 65 arrays leave 536 bytes.
    let tlab = arrays(FIXED, 66, 1000);
    assert_eq!(figures(&tlab, TOTALS), [2, 66_000, 0, 536]);
    assert_eq!(figures(&tlab["threads"][0], TOTALS), figures(&tlab, TOTALS));
    assert_eq!(figures(&tlab["threads"][0], ["id", "size"]), [0, 65_536]);
    assert_eq!(tlab["outside_sites"], json!([]));
}

#[test]
fn a_tlab_with_much_left_is_kept() {
    // 6 arrays leave 5536 bytes.
    let tlab = arrays(FIXED, 9, 10_000);
    assert_eq!(figures(&tlab, TOTALS), [1, 60_000, 30_000, 0]);
    assert_eq!(tlab["outside_allocations"], 3);
    let site = &tlab["outside_sites"][0];
    assert_eq!(["function", "type", "reason"].map(|key| &site[key]), ["main", "i8[]", "tlab_kept"]);
    assert_eq!(figures(site, ["line", "allocations", "bytes"]), [6, 3, 30_000]);
}

#[test]
fn each_allocation_outside_raises_the_waste_limit() {
    // 31 arrays leave 1056 bytes, which is one step over the limit.
    let tlab = arrays(FIXED, 33, 2080);
    assert_eq!(figures(&tlab, ["refills", "outside_allocations", "waste_bytes"]), [2, 1, 1056]);
}

#[test]
fn what_no_tlab_could_hold_goes_outside() {
    let tlab = arrays(FIXED, 4, 100_000);
    assert_eq!(figures(&tlab, TOTALS), [0, 0, 400_000, 0]);
    assert_eq!(each(&tlab["outside_sites"], "reason"), json!(["too_large"]));
}

#[test]
fn without_tlabs_every_line_is_counted_exactly_under_any_passes() {
    let program = "func @pair() {
      %a = new Object
      %b = new i64[3]
      blackhole %a
      blackhole %b
      ret
    }
    func @main() {
      call @pair()
      call @pair()
      call @pair()
      ret
    }";
    let folder = Folder::new().with("pairs.ir", program);
    for passes in ["none", "fold", "all"] {
        let tlab = &stats_in(&folder, &format!("pairs.ir --no-tlab --passes {passes}"))["tlab"];
        assert_eq!(figures(tlab, ["refills", "outside_allocations", "outside_bytes"]), [0, 6, 144]);
        let sites = &tlab["outside_sites"];
        assert_eq!(each(sites, "function"), json!(["pair", "pair"]));
        assert_eq!(each(sites, "line"), json!([3, 2]));
        assert_eq!(each(sites, "bytes"), json!([120, 24]));
        assert_eq!(each(sites, "reason"), json!(["no_tlab", "no_tlab"]));
    }
}

#[test]
fn a_busy_threads_tlab_grows_while_an_idle_ones_shrinks() {
    let program = "func @busy(%count: i64) {
      jump again
    again:
      %array = new i64[14]
      blackhole %array
      %count = sub %count, 1
      %more = gt %count, 0
      br %more, again, done
    done:
      ret
    }
    func @main() {
      %thread = spawn @busy(200000)
      join %thread
      ret
    }";
    let folder = Folder::new().with("busy.ir", program);
    let sizes = |options: &str| {
        let stats = stats_in(&folder, &format!("busy.ir --young 2m --tlab-size 4k {options}"));
        [0, 1].map(|thread| number(&stats["tlab"]["threads"][thread]["size"]))
    };
    let [idle, busy] = sizes("");
    assert!(idle < 4096 && 4096 < busy, "{idle}, {busy}");
    assert_eq!(sizes("--no-tlab-resize"), [4096, 4096]);
}

#[test]
fn following_the_diagnosis_ends_allocation_outside() {
    for (options, size) in [(FIXED, 6000), ("", 4000), ("--heap 1m", 8000), ("--young 64k", 3000)] {
        let ran = unbar(&format!("run arrays.ir --stats {options} -- 300 {}", size - 16)).exits(0);
        assert_reads(&ran.stderr, "cause @main, line 6 made");
        assert_fits_a_terminal(&ran.stderr);
        let advice = ran.stderr.split("or run with ").nth(1).unwrap();
        assert_eq!(arrays(advice, 300, size)["outside_bytes"], 0, "{advice}");
    }
}

#[test]
fn the_object_size_that_the_diagnosis_names_stays_inside() {
    let ran = unbar(&format!("run arrays.ir --stats {FIXED} -- 300 6000"));
    assert_reads(&ran.stderr, "keep them within 1.00 KiB");
    assert_eq!(arrays(FIXED, 3000, 1024)["outside_bytes"], 0);
}

#[test]
fn there_is_no_advice_where_none_is_needed_or_none_helps() {
    let said = |arguments| unbar(&format!("run arrays.ir --stats {arguments}")).exits(0).stderr;
    assert!(!said("-- 1000 8").contains("Diagnosis"));
    for large in ["-- 300 100000", "-- 2 5000000"].map(said) {
        assert_reads(&large, "no option helps");
        assert!(!large.contains("--tlab-size"), "{large}");
    }
    assert_reads(&said("--no-tlab -- 10 8"), "run without --no-tlab");
}

#[test]
fn collections_are_counted_and_logged() {
    let folder = Folder::new();
    let gc = &stats_in(&folder, "cells.ir --young 64k --event-log log -- 20000")["gc"];
    let [minor, cycles, full, _] =
        figures(gc, ["minor", "concurrent_cycles", "full", "promoted_bytes"]);
    assert!(minor > 0 && cycles == 0 && full == 1, "{gc}");
    assert!(gc["pause_max_ms"].as_f64().unwrap() <= gc["pause_total_ms"].as_f64().unwrap());

    let events: Value = folder.read("log").lines().map(parse_report).collect();
    assert!(list(&events).iter().all(|event| event["time_ms"].is_number()));
    let collections = list(&events).iter().filter(|event| event["event"] == "collection");
    assert_eq!(collections.count() as u64, minor + full);
}

#[test]
fn the_figures_are_written_after_a_trap() {
    let folder = Folder::new();
    let ran = folder.unbar("run trap.ir --stats --stats-json stats.json").exits(3);
    assert_eq!(ran.says("0 minor").says("on purpose").stdout, "before\n");
    assert_eq!(parse_report(&folder.read("stats.json"))["tlab"]["inside_bytes"], 8);
}

#[test]
fn threads_that_ended_long_ago_are_folded_and_still_counted() {
    let program = "
        func @work() {
          %small = new i8[84]
          %large = new i8[1984]
          blackhole %small
          blackhole %large
          ret
        }
        func @main(%n: i64) {
          jump loop
        loop:
          %thread = spawn @work()
          join %thread
          %n = sub %n, 1
          %more = gt %n, 0
          br %more, loop, done
        done:
          ret
        }";
    let folder = Folder::new().with("threads.ir", program);
    let line = "threads.ir --passes none --tlab-size 1k --no-tlab-resize --stats -- 1100";
    let ran = folder.unbar(&format!("run --stats-json stats.json {line}")).exits(0);
    assert_reads(&ran.stderr, "76 earlier 76");
    let tlab = &parse_report(&folder.read("stats.json"))["tlab"];
    let (threads, folded) = (list(&tlab["threads"]), &tlab["folded_threads"]);
    assert!(
        threads.iter().map(|thread| number(&thread["id"])).eq([0].into_iter().chain(77..=1100))
    );
    assert_eq!(number(&folded["count"]), 76);
    assert_eq!(figures(folded, TOTALS), [1, 104, 2000, 1024 - 104].map(|each| 76 * each));
    for key in TOTALS {
        let parts = threads.iter().chain([folded]).map(|part| number(&part[key]));
        assert_eq!(parts.sum::<u64>(), number(&tlab[key]), "{key}");
    }
    // Each `Thread` object takes 16 bytes.
    assert_eq!(number(&tlab["inside_bytes"]) + number(&tlab["outside_bytes"]), 1100 * 2120);
}

#[test]
fn the_diagnosis_keeps_callers_apart_and_names_the_users_line_above_the_library() {
    let program = |library: &str| {
        format!(
            r#"func @"{library}.copy"(%length: i64) {{
              %array = new i8[%length] at "Arrays.java":9
              blackhole %array
              ret
            }}
            func @"{library}.grow"(%length: i64) {{
              call @"{library}.copy"(%length) at "Arrays.java":20
              ret
            }}
            func @main() {{
              call @"{library}.grow"(299984) at "Main.java":3
              call @"{library}.copy"(99984) at "Main.java":4
              ret
            }}"#
        )
    };
    for options in ["", "--passes all", "--passes none"] {
        let folder = Folder::new()
            .with("library.ir", program("java.util.Arrays"))
            .with("own.ir", program("Own"));
        let said =
            |file: &str| folder.unbar(&format!("run {file} --stats {options}")).exits(0).stderr;
        let library = said("library.ir");
        assert_reads(
            &library,
            "@main (Main.java:3), through @java.util.Arrays.copy (Arrays.java:9) made 1 object of type i8[], 75.0%",
        );
        assert_reads(&library, "cause @main (Main.java:4), through");
        assert_reads(
            &said("own.ir"),
            "cause @Own.copy (Arrays.java:9), called by @Own.grow (Arrays.java:20) made",
        );

        let stats = stats_in(&folder, &format!("own.ir {options}"));
        let [site] = list(&stats["tlab"]["outside_sites"]) else { panic!("{stats}") };
        assert_eq!(each(&site["callers"], "bytes"), json!([300_000, 100_000]));
        assert_eq!(each(&site["callers"][0]["frames"], "line"), json!([7, 11]));
    }
}

#[test]
fn each_pause_tells_the_size_of_the_remembered_set_with_barriers_or_without() {
    let program = "class Cell {
      item: Object
    }
    func @main() {
      %first = new Cell
      %second = new Cell
      %cards = new Object[100000]
      gc full
      %young = new Object
      store %first.item, %young
      store %second.item, %young
      store %cards[90000], %young
      gc minor
      %kept = load %cards[90000]
      %same = eq %kept, %young
      print %same
      blackhole %first
      blackhole %second
      ret
    }";
    let folder = Folder::new().with("cells.ir", program);
    for barriers in ["inline", "none"] {
        let options =
            format!("--passes none --barriers {barriers} --event-log log --stats-json stats");
        assert_eq!(folder.unbar(&format!("run cells.ir {options}")).report(), "true\n");
        let events: Vec<_> = folder.read("log").lines().map(parse_report).collect();
        let minor = events.iter().rfind(|event| event["kind"] == "minor").unwrap();
        assert_eq!(figures(minor, ["remembered_objects", "dirty_cards"]), [3, 1]);
        let stats = parse_report(&folder.read("stats"));
        assert_eq!(figures(&stats["gc"], ["remembered_total", "remembered_max"]), [3, 3]);
        assert!(stats["program_ms"].as_f64() < stats["elapsed_ms"].as_f64());
    }
    let assembly = |how: &str| {
        folder.unbar(&format!("emit cells.ir --passes none --stage asm --barriers {how}")).report()
    };
    assert!(assembly("inline").contains("Remember") && !assembly("none").contains("Remember"));
}
