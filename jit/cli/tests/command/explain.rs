//! `unbar explain`.

use serde_json::{Value, json};

use crate::{assert_contains, assert_reads, each, list, parse_report, unbar, unbar_on};

const CELLS: &str = "explain cells.ir --passes nullness,stack,heap-check";

fn sites(options: &str) -> Value {
    unbar(&format!("{CELLS} --format json {options}")).json()["sites"].take()
}

#[test]
fn every_allocation_and_reference_store_has_an_outcome() {
    let sites = sites("");
    assert_eq!(each(&sites, "line"), json!([14, 15, 37, 43, 45]));
    assert_eq!(each(&sites, "outcome"), json!(["heap", "barrier", "stack", "heap", "barrier"]));
    assert_eq!((&sites[2]["kind"], &sites[2]["type"]), (&json!("allocation"), &json!("Cell")));
    assert_eq!(sites[0].get("executed"), None);
}

#[test]
fn what_stays_has_the_lines_that_forced_it() {
    let sites = sites("");
    let decision = &sites[3]["decisions"][0];
    assert_eq!((&decision["pass"], &decision["changed"]), (&json!("stack"), &json!(false)));
    assert!(list(&each(&decision["chain"], "line")).contains(&json!(45)), "{decision}");

    let text = unbar(CELLS).report();
    assert_contains(&text, "@fill, line 43 (cells.ml:7): %item = new Item");
    assert_contains(&text, "stays on the heap: stored into %cell at line 45");
}

#[test]
fn a_run_ranks_what_is_left_and_counts_real_work() {
    let sites = sites("-- 100");
    assert_eq!(each(&sites, "line"), json!([43, 45, 14, 15, 37]));
    assert_eq!(
        (&sites[1]["executed"]["barriers"], &sites[1]["barrier_work"]),
        (&json!(100), &json!(50))
    );
    assert_reads(
        &unbar(&format!("{CELLS} -- 100")).report(),
        "100 times; it had real work 50 times (50.0%)",
    );
}

#[test]
fn the_report_is_written_after_a_trap() {
    let ran = unbar("explain trap.ir --run --format json").exits(3).says("on purpose");
    assert_eq!(parse_report(&ran.stdout)["sites"][0]["executed"]["heap_allocations"], 1);
}

#[test]
fn code_that_nothing_reaches_is_accounted_for() {
    let program = "func @unused() {\n  %object = new Object\n  ret\n}\nfunc @main() {\n  ret\n}";
    assert_reads(&unbar_on(program, "explain -").report(), "new Object outcome no code");
}

#[test]
fn a_barrier_that_left_its_loop_runs_once() {
    let program = "class Holder {
      held: Object
    }
    static @holder: Holder
    func @main(%count: i64) {
      %made = new Holder
      store @holder, %made
      gc full
      %holder = load @holder
      jump again
    again:
      %object = new Object
      store %holder.held, %object
      %count = sub %count, 1
      %more = gt %count, 0
      br %more, again, done
    done:
      ret
    }";
    let report = unbar_on(program, "explain - --passes remembered --format json -- 9").json();
    let store = list(&report["sites"]).iter().find(|site| site["line"] == 13).unwrap();
    assert_eq!(store["barrier_moved"], true);
    assert_eq!([&store["executed"]["stores"], &store["executed"]["barriers"]], [9, 1]);
}

#[test]
fn each_inlined_copy_has_its_own_story() {
    let program = "func @make(): Object {
      %object = new Object
      ret %object
    }
    func @main() {
      %kept = call @make()
      blackhole %kept
      %local = call @make()
      %same = eq %local, null
      print %same
      ret
    }";
    let sites = unbar_on(program, "explain - --format json").json()["sites"].take();
    assert_eq!(each(&sites, "line"), json!([2, 2]));
    assert_eq!([0, 1].map(|copy| &sites[copy]["inlined_at"][0]["line"]), [6, 8]);
    assert_eq!(each(&sites, "outcome"), json!(["heap", "removed"]));
    assert_reads(&unbar_on(program, "explain -").report(), "inlined into @main, line 8");
}

#[test]
fn filters_choose_sites_and_the_summary_is_of_all_that_they_chose() {
    let lines = |options: &str| each(&sites(options), "line");
    assert_eq!(lines("--kind store"), json!([15, 45]));
    assert_eq!(lines("--outcome stack,barrier --function @fil"), json!([37, 45]));
    assert_eq!(lines("--function main --function fill --outcome heap"), json!([14, 43]));
    assert_eq!(lines("--function nothing"), json!([]));
    assert_eq!(lines("--top 2 -- 100"), json!([43, 45]));

    let report = unbar(&format!("{CELLS} --format json --top 1 --kind allocation -- 100")).json();
    assert_eq!((list(&report["sites"]).len(), &report["omitted_sites"]), (1, &json!(2)));
    let summary = &report["summary"];
    assert_eq!([&summary["barriers"], &summary["heap_allocations"]], [0, 101]);
    assert_eq!(
        each(&summary["by_reason"], "reason"),
        json!(["stored_in_heap", "stored_in_static"])
    );
    assert_eq!(each(&summary["by_line"], "heap_bytes"), json!([1600, 16]));
    unbar(&format!("{CELLS} --top many")).fails_with(2, "a number, or `all`");
}

#[test]
fn after_a_run_only_the_text_stops_at_twenty_sites() {
    let objects = "  %object = new Object\n  blackhole %object\n".repeat(25);
    let program = format!("func @main() {{\n{objects}  ret\n}}");
    let explain = |options: &str| unbar_on(&program, &format!("explain - {options}"));
    let shown = |options| explain(options).report().matches("= new Object").count();
    assert_eq!(
        ["--run", "--run --top 22", "--run --top all", "", "--top 0"].map(shown),
        [20, 22, 25, 25, 0]
    );
    assert_contains(&explain("--run").report(), "Left out: 5 sites");
    assert_eq!(list(&explain("--run --format json").json()["sites"]).len(), 25);
}

#[test]
fn each_remedy_removes_the_barrier_that_it_is_given_for() {
    let program = |body: &str| {
        format!(
            "class Holder {{\n  held: Object\n}}\nstatic @holder: Holder\n\
             cold func @make(): Object {{\n  %made = new Object\n  ret %made\n}}\n\
             func @main(%length: i64) {{\n{}\n  blackhole %target\n  ret\n}}",
            body.replace("; ", "\n")
        )
    };
    let barriers = |body: &str| {
        unbar_on(&program(body), "explain - --outcome barrier --format json").json()["sites"].take()
    };
    let long = "%target = new Object[%length]; %value = call @make(); store %target[0], %value";
    let loaded = "%target = load @holder; %value = call @make(); store %target.held, %value";
    let publishes = "%new = new Holder; store @holder, %new; gc full; ";
    for (body, reason, remedy, mended) in [
        (
            long,
            "safepoint_after_new",
            "`new` at line 10 down to this store, past what can collect at line 11",
            "%value = call @make(); %target = new Object[%length]; store %target[0], %value",
        ),
        (
            long,
            "safepoint_after_new",
            "a constant length of at most",
            &long.replace("%length", "64"),
        ),
        (
            &(publishes.to_owned() + loaded),
            "loaded_target",
            "not once it is loaded at line 13",
            "%value = call @make(); %target = new Holder; store %target.held, %value",
        ),
    ] {
        let sites = barriers(body);
        let site = list(&sites).last().unwrap();
        assert_eq!(site["reason"], reason);
        assert_contains(site["remedy"].as_str().unwrap(), remedy);
        assert_eq!(barriers(mended), json!([]), "{mended}");
    }
}

#[test]
fn java_is_told_of_in_its_own_source() {
    let (folder, sources) =
        (crate::java::with_echo(), concat!(env!("CARGO_MANIFEST_DIR"), "/../java/library/src"));
    let text = folder
        .unbar(&format!("explain Echo.class --top all --source-path {sources} -- word"))
        .report();
    assert!(!text.contains(", line ") && !text.contains("at line"), "{text}");
    let quoted =
        text.lines().filter_map(|line| line.split_once("(Support.java:")?.1.split_once("): "));
    let source = std::fs::read_to_string(format!("{sources}/unbar/Support.java")).unwrap();
    assert!(quoted.clone().count() > 0, "{text}");
    for (number, code) in quoted {
        assert_eq!(source.lines().nth(number.parse::<usize>().unwrap() - 1).unwrap().trim(), code);
    }

    let page = |options: &str| {
        folder.unbar(&format!("compare Echo.class --static --format html {options}")).report()
    };
    assert_contains(&page(""), "was not found: name its folder with --source-path");
    let found = page(&format!("--source-path {sources}"));
    assert!(
        found.contains("unbar/Support.java")
            && !found.contains("was not found")
            && !found.contains(" = load %")
    );
    folder.unbar("explain Echo.class --source-path nowhere").fails_with(1, "there is no nowhere");
    folder.unbar("explain cells.ir --source-path .").fails_with(2, "is for Java");
}
