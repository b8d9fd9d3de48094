//! `unbar plot`.

use serde_json::json;

use crate::{Folder, assert_contains, unbar, unbar_on};

const CHARTS: [&str; 5] = [
    "Resident memory",
    "Native memory by category",
    "Heap occupancy",
    "Pauses",
    "Allocation inside and outside TLABs",
];

fn logged(options: &str) -> Folder {
    let folder = Folder::new();
    folder.unbar(&format!("run arrays.ir --event-log log {options} -- 4096 1008")).exits(0);
    folder
}

fn charts(page: &str) -> Vec<&str> {
    CHARTS.into_iter().filter(|name| page.contains(&format!("\"{name} over time\""))).collect()
}

#[test]
fn a_tracked_run_gives_every_chart_on_one_page() {
    let folder = logged("--nmt summary");
    assert_eq!(folder.unbar("plot log -o page.html").report(), "");
    let page = folder.read("page.html");
    assert_eq!(charts(&page), CHARTS);
    assert_contains(&page, "<strong>4.00 MiB</strong>");
    assert_contains(&page, ">Compiler Runtime</text>");
    for outside in ["<script", "src=", "href=", "url(", "@import", "NaN"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn an_untracked_run_says_how_to_get_the_rest() {
    let page = logged("").unbar("plot log").report();
    assert_eq!(charts(&page), CHARTS[2..]);
    assert_contains(&page, "--nmt summary");
}

#[test]
fn a_log_that_is_cut_anywhere_still_plots() {
    let log = logged("--nmt summary").read("log");
    let first_line = log.find('\n').unwrap();
    for (length, drawn) in [(1, 0), (first_line - 1, 0), (first_line + 9, 4), (log.len() - 9, 5)] {
        let ran = unbar_on(&log[..length], "plot -").exits(0).says("1 unreadable line");
        assert_eq!(charts(&ran.stdout).len(), drawn, "{length}");
    }
    assert_contains(&unbar_on("", "plot -").report(), "0 events");
}

#[test]
fn text_stays_text_and_wild_figures_do_no_harm() {
    let (tag, most) = ("<script>alert(1)</script>", u64::MAX);
    let lines = [
        json!({"schema": 1, "time_ms": 0, "event": "collection", "kind": tag, "pause_ms": 0}),
        json!({"schema": 1, "time_ms": 0, "event": "from a later version"}),
        json!({"schema": 1, "time_ms": 0, "event": "memory", "categories": {tag: most},
            "eden_used": most, "tenured_used": most, "inside_bytes": most, "outside_bytes": most}),
    ];
    let folder = Folder::new().with("<b>", lines.map(|line| line.to_string()).join("\n"));
    let page = folder.unbar("plot <b>").report();
    assert_eq!(charts(&page), CHARTS);
    assert_contains(&page, "&lt;script&gt;");
    assert!(["<script", "<b>", "NaN"].iter().all(|part| !page.contains(part)));
}

#[test]
fn what_is_not_a_log_is_refused() {
    unbar("plot cells.ir -o page.html").fails_with(1, "cells.ir is not an event log");
    unbar("plot missing -o page.html").fails_with(1, "cannot read missing");
    logged("").unbar("plot log -o log").fails_with(2, "would overwrite the input");
}

#[test]
fn an_allocation_profile_is_a_flame_graph_however_it_was_saved() {
    let profile = "main;a;<b>T 300\nmain;a;U 100\nmain;<b>T 100\n";
    let page = unbar_on(profile, "plot -").report();
    for part in
        ["<title>a: 400 B, 80.0%</title>", "width=\"1016.0\"", "<title>&lt;b&gt;T: 300 B, 60.0%"]
    {
        assert_contains(&page, part);
    }
    assert!(!page.contains("<b>") && !page.contains("<script"));
    let saved = format!("\u{feff}\r\n{}", profile.trim_end().replace('\n', " \r\n"));
    assert_eq!(unbar_on(&saved, "plot -").report(), page);
    unbar_on(&format!("{profile}main;cut"), "plot -").exits(0).says("1 unreadable line");

    let wild = format!("{}T {most}\nf;T {most}\n", "f;".repeat(100_000), most = u64::MAX);
    assert!(unbar_on(&wild, "plot -").report().len() < 100_000);
}
