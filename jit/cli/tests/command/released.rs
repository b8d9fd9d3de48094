//! What release 99c4be3 wrote still opens, and its command lines still give every key that they gave.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::{Folder, assert_contains, parse_report};

const RUN: &str = "run cells.ir --young 64k --no-tlab --event-log events.jsonl \
                   --stats-json stats.json --nmt-json memory.json -- 3000";

/// That release wrote each of these samples by the command line beside it.
const REPORTS: [(&str, &str); 6] = [
    ("events.jsonl", RUN),
    ("stats.json", RUN),
    ("memory.json", RUN),
    (
        "compare.json",
        "compare cells.ir --passes stack --by site --format json -o compare.json -- 10",
    ),
    (
        "explain.json",
        "explain cells.ir --passes stack,heap-check --format json -o explain.json -- 10",
    ),
    ("bench.json", "bench cells.ir --runs 2 --format json -o bench.json -- 10"),
];

fn sample(name: &str) -> String {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/99c4be3");
    fs::read_to_string(samples.join(name)).unwrap()
}

fn with_sample(name: &str) -> Folder {
    Folder::new().with(name, sample(name))
}

/// The path and type of each value, as in `.rows[].pass: text`. A log's paths start with the event.
fn shape(name: &str, text: &str) -> BTreeSet<String> {
    fn add(path: String, value: &Value, shape: &mut BTreeSet<String>) {
        let ty = match value {
            Value::Object(members) => {
                members.iter().for_each(|(key, it)| add(format!("{path}.{key}"), it, shape));
                "object"
            }
            Value::Array(members) => {
                members.iter().for_each(|it| add(format!("{path}[]"), it, shape));
                "list"
            }
            Value::Null => "null",
            Value::Bool(_) => "truth",
            Value::Number(_) => "number",
            Value::String(_) => "text",
        };
        shape.insert(format!("{path}: {ty}"));
    }
    let mut shape = BTreeSet::new();
    let reports = if name.ends_with(".jsonl") { text.lines().collect() } else { vec![text] };
    for report in reports.into_iter().map(parse_report) {
        add(report["event"].as_str().unwrap_or_default().into(), &report, &mut shape);
    }
    shape
}

#[test]
fn each_report_keeps_its_keys_and_their_types() {
    for (name, line) in REPORTS {
        let folder = with_sample("cells.ir");
        folder.unbar(line).report();
        let (then, now) = (shape(name, &sample(name)), shape(name, &folder.read(name)));
        assert!(then.len() > 10, "{name}");
        assert_eq!(Vec::from_iter(then.difference(&now)), [""; 0], "{name}");
    }
}

#[test]
fn its_event_log_is_drawn_whole() {
    let folder = with_sample("events.jsonl");
    // A line that could not be read would give a warning.
    folder.unbar("plot events.jsonl -o page.html").report();
    assert_contains(&folder.read("page.html"), "Compiler Runtime");
}

#[test]
fn the_ir_that_it_emitted_runs_as_it_did() {
    let folder = with_sample("emitted.ir");
    for how in ["--interpret", "--compile eager --verify", ""] {
        let ran = folder.unbar(&format!("run emitted.ir {how} -- 1000"));
        assert_eq!(ran.report(), sample("emitted.txt"));
    }
}
