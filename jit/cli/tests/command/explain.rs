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
