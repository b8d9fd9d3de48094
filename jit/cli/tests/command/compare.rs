//! `unbar compare`.

use serde_json::{Value, json};

use crate::{
    assert_contains, assert_fits_a_terminal, assert_reads, each, list, number, parse_report, unbar,
    unbar_on,
};

const CELLS: &str = "compare cells.ir --passes heap-check,stack,nullness";

fn rows(options: &str) -> Value {
    unbar(&format!("{CELLS} --format json {options}")).json()["rows"].take()
}

#[test]
fn rows_add_the_passes_in_pipeline_order() {
    let rows = rows("-- 100");
    assert_eq!(each(&rows, "pass"), json!(["none", "nullness", "stack", "heap-check"]));
    assert_eq!(rows[2]["passes"], json!(["nullness", "stack"]));
    assert_eq!(
        rows[0]["static"],
        json!({"stores": 2, "barriers": 2, "null_target": 2, "null_value": 2, "heap": 2,
            "generational": 2, "concurrent": 2, "heap_allocations": 3, "stack_allocations": 0,
            "tlab_checks": 3})
    );
    assert_eq!(
        rows[3]["executed"],
        json!({"stores": 101, "barriers": 101, "null_target": 100, "null_value": 0, "heap": 100,
            "generational": 101, "concurrent": 101, "heap_allocations": 101,
            "stack_allocations": 50, "tlab_checks": 101, "heap_bytes": 1616, "stack_hits": 50})
    );
}

#[test]
fn executed_counts_do_not_depend_on_collections() {
    assert_eq!(rows("--gc-stress 3 --verify --barriers call -- 20"), rows("-- 20"));
}

#[test]
fn static_counts_need_no_run() {
    let report = unbar("compare trap.ir --static --format json").json();
    assert_eq!(report["rows"][0]["static"]["stores"], 1);
    assert_eq!(report["rows"][0].get("executed"), None);
}

#[test]
fn each_leaves_out_one_pass_at_a_time() {
    let rows = rows("--each -- 100");
    assert_eq!(each(&rows, "pass"), json!(["none", "all", "nullness", "stack", "heap-check"]));
    assert_eq!(each(&rows, "left_out"), json!([false, false, true, true, true]));
    assert_eq!(rows[3]["passes"], json!(["nullness", "heap-check"]));
    assert_eq!(each(&each(&rows, "executed"), "stack_allocations"), json!([0, 50, 50, 0, 50]));
}

#[test]
fn places_add_up_to_their_row_under_every_pass() {
    for by in ["function", "site"] {
        let report = unbar(&format!("compare cells.ir --by {by} --format json -- 10")).json();
        for (row, part) in
            list(&report["rows"]).iter().flat_map(|r| [(r, "static"), (r, "executed")])
        {
            for (key, total) in row[part].as_object().unwrap() {
                let places = list(&row[format!("{by}s")]).iter();
                assert_eq!(
                    places.map(|place| number(&place[part][key])).sum::<u64>(),
                    number(total)
                );
            }
        }
    }
}

#[test]
fn a_site_is_where_it_was_written_even_after_inlining() {
    let report = unbar("compare cells.ir --by site --format json -- 10").json();
    let sites = &list(&report["rows"]).last().unwrap()["sites"];
    let item = list(sites).iter().find(|site| site["line"] == 43).unwrap();
    assert_eq!(item["function"], "fill");
    assert_eq!(item["position"], json!({"file": "cells.ml", "line": 7}));
    assert_eq!(item["executed"]["heap_allocations"], 10);
}

#[test]
fn the_table_says_what_each_pass_achieved() {
    let table = unbar(&format!("{CELLS} -- 100")).report();
    assert_reads(&table, "stack moves 50 allocations to the stack");
    assert_reads(&table, "heap-check removes 1 heap check");
    assert_reads(&table, "heap allocations 151 -> 101 -33.1%");
    assert!(!table.contains("last 99"), "{table}");
    for options in ["", "--each", "--by site", "--by function"] {
        assert_fits_a_terminal(&unbar(&format!("compare cells.ir {options} -- 10")).report());
    }
}

#[test]
fn csv_holds_what_json_does() {
    let text = unbar(&format!("{CELLS} --format csv -- 10")).report();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().unwrap().clone();
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!((header.len(), records.len()), (23, 4));
    for (record, row) in records.iter().zip(list(&rows("-- 10"))) {
        assert_eq!(row["pass"], record[0]);
        for (column, cell) in header.iter().zip(record).skip(1) {
            let (part, key) = column.split_once('_').unwrap();
            assert_eq!(row[part][key].to_string(), cell);
        }
    }
}

#[test]
fn the_report_is_written_after_a_trap() {
    let ran = unbar("compare trap.ir --format json").exits(3).says("trap: on purpose");
    for row in list(&parse_report(&ran.stdout)["rows"]) {
        assert_eq!((&row["trap"], &row["executed"]["stores"]), (&json!("on purpose"), &json!(1)));
    }
}

#[test]
fn a_row_whose_output_differs_is_a_warning() {
    let program = "func @main() {\n  print \"same\"\n  %now = clock\n  print %now\n  ret\n}";
    let ran = unbar_on(program, "compare - --format json").exits(0).says("warning: row `+ ");
    assert_contains(parse_report(&ran.stdout)["warnings"][0].as_str().unwrap(), "line 2");
}

const ODD_NAMES: &str = r#"
    func @"=SUM(1,2)<b>"() {
      %object = new Object at "+cmd|<i>":3
      blackhole %object // </td><script>alert(1)</script>
      ret
    }
    func @main() {
      call @"=SUM(1,2)<b>"()
      ret
    }"#;

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let text = unbar_on(ODD_NAMES, "compare - --by site --format csv").report();
    assert_contains(&text, "\nnone,\"'=SUM(1,2)<b>\",3,'+cmd|<i>:3,");
}

#[test]
fn names_stay_text_in_a_page_that_needs_nothing_else() {
    let page = unbar_on(ODD_NAMES, "compare - --format html").report();
    assert_contains(&page, "&lt;script&gt;alert(1)");
    assert_contains(&page, "<svg");
    for markup in ["<script", "=SUM(1,2)<b>", "<i>", "<link", "src=", "url(", "http"] {
        assert!(!page.contains(markup), "{markup}");
    }
}

#[test]
fn the_page_follows_each_line_through_the_passes() {
    let page = unbar(&format!("{CELLS} --format html -- 10")).report();
    let line = page.split("<tr").find(|row| row.contains("id=\"L37\"")).unwrap();
    let fates: Vec<_> =
        line.split("class=\"badge ").skip(1).map(|rest| rest.split('"').next()).collect();
    assert_eq!(fates, ["heap", "heap", "stack", "stack"].map(Some));
    assert_contains(line, "goes on the stack");
}

#[test]
fn each_barrier_leaves_by_one_exit() {
    let program = "class Cell {
      item: Object
    }
    static @old: Cell
    func @put(%cell: Cell, %item: Object) {
      store %cell.item, %item
      ret
    }
    func @main() {
      %old = new Cell
      blackhole %old
      gc full
      %young = new Cell
      blackhole %young
      %local = new Cell
      call @put(%young, %old)
      call @put(%local, %old)
      call @put(%local, %young)
      call @put(%old, null)
      call @put(%old, null)
      call @put(%old, null)
      call @put(%old, %old)
      call @put(%old, %young)
      call @put(%old, %young)
      call @put(%old, %young)
      ret
    }";
    let report = unbar_on(program, "compare - --passes stack --format json").json();
    let row = &report["barriers"][1];
    let exits = json!({"young_target": 1, "stack_target": 2, "no_value": 3, "old_value": 1,
        "already_remembered": 2, "slow_path": 1});
    assert_eq!((&row["barrier_exits"], &row["barrier_work"]), (&exits, &json!(3)));
    assert_reads(
        &unbar_on(program, "compare - --passes stack").report(),
        "floor 3 30.0% of those had real work",
    );
}

#[test]
fn the_baseline_has_only_the_passes_that_other_compilers_have() {
    let report = unbar("compare push.ir --format json -- 100").json();
    assert_eq!(report["baseline"]["passes"], json!(["inline", "nullness", "generational"]));
    assert_eq!(
        [&report["rows"][0], &report["baseline"]].map(|it| number(&it["executed"]["barriers"])),
        [200, 100]
    );
    let report = unbar("compare push.ir --static --passes stack,nullness --format json").json();
    assert_eq!(
        report["baseline"],
        json!({"passes": ["nullness"], "static": report["rows"][1]["static"]})
    );
}

#[test]
fn the_page_of_a_long_program_has_only_its_costliest_lines() {
    let objects = "  %object = new Object\n  blackhole %object\n".repeat(1500);
    let page = unbar_on(
        &format!("func @main() {{\n{objects}  ret\n}}"),
        "compare - --passes stack --format html",
    )
    .report();
    assert!(page.contains("id=\"L2\"") && !page.contains("id=\"L3000\""));
    assert_contains(&page, "Left out: 1399 others");
}
