//! The runner as a user starts it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs, hint};

use serde_json::Value;
use unbar::Target;

const MANUAL: &str = concat!(
    include_str!("../../docs/benchmarks.md"),
    include_str!("../../docs/benchmark-details.md")
);

fn runner(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unbar-benches"));
    command.args(args);
    command
}

fn messages(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn a_quick_run_gives_the_tables_of_the_manual() {
    let output = runner(&["--quick", "--format=json"]).output().unwrap();
    assert!(output.status.success(), "{}", messages(&output));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let tables = report["tables"].as_array().unwrap();
    assert!(tables.iter().all(|table| !table["rows"].as_array().unwrap().is_empty()));
    let given: BTreeSet<_> = tables.iter().map(|table| table["id"].as_str().unwrap()).collect();

    let other_host = if Target::host() == Target::X86_64 { "-aarch64" } else { "-x86_64" };
    let skipped = |id: &str| {
        let mut notices = id.split('-').map(|word| format!("skipping the suite `{word}`"));
        notices.any(|notice| messages(&output).contains(&notice))
    };
    let marked = MANUAL.lines().filter_map(|line| line.strip_prefix("<!-- table "));
    let marked = marked.filter_map(|line| line.strip_suffix(" -->"));
    let expected = marked.filter(|&id| !(id.ends_with(other_host) || skipped(id)));
    assert_eq!(given, expected.collect());
}

/// The figure in a table of the manual. `row` is some of the first cells, each with a bar after it.
fn published(id: &str, row: &str, column: &str) -> &'static str {
    let table = MANUAL.split_once(&format!("<!-- table {id} -->")).unwrap().1;
    let lines = table.split_once("<!-- end -->").unwrap().0.lines();
    let cells = |line: &'static str| line.split('|').skip(1).map(str::trim).collect::<Vec<_>>();
    let rows: Vec<_> = lines.filter(|line| line.starts_with('|')).map(cells).collect();
    let column = rows[0].iter().position(|&name| name == column).expect(column);
    rows.iter().find(|cells| cells.join("|").starts_with(row)).expect(row)[column]
}

#[test]
fn the_readmes_figures_are_those_of_the_tables() {
    let (mean, geometric) = ("**mean**|", "**geometric mean**|");
    let sources = [
        ("removed", mean, "together"),
        ("classes", mean, "together"),
        ("removed", mean, "beyond it"),
        ("classes", mean, "beyond it"),
        ("removed", mean, "floor"),
        ("classes", mean, "floor"),
        ("hotspot-workloads", geometric, "warm"),
        ("hotspot-workloads", geometric, "whole process"),
        ("hotspot-workloads", geometric, "peak memory"),
        ("hotspot-classes", geometric, "warm"),
        ("hotspot-classes", geometric, "whole process"),
        ("hotspot-classes-built", geometric, "whole process"),
        ("hotspot-collections", geometric, "whole process"),
        ("hotspot-collector", geometric, "whole process"),
        ("hotspot-live", "churn, 1.00 GiB live|peak memory|", "ratio"),
        ("hotspot-live", "churn, 1.00 GiB live|p99 pause|", "ratio"),
        ("hotspot-start-up", "hello, on the JDK's library|", "ratio"),
        ("hotspot-start-up", "a stream and a format, on it|", "ratio"),
    ];
    let section = include_str!("../../README.md").split_once("\n## Figures").unwrap().1;
    let cells = section.split_once("\n## ").unwrap().0.split('|').map(str::trim);
    let figures: Vec<_> = cells.filter(|cell| cell.ends_with(['%', '×'])).collect();
    assert_eq!(figures, sources.map(|(id, row, column)| published(id, row, column)));
}

#[test]
fn hotspot_is_skipped_if_there_is_no_java_unless_one_was_named() {
    let skipped = runner(&["hotspot", "--quick"])
        .env("PATH", "/nonexistent")
        .env_remove("JAVA_HOME")
        .output()
        .unwrap();
    assert!(skipped.status.success() && skipped.stdout.is_empty());
    assert!(messages(&skipped).contains("skipping the suite `hotspot`"), "{}", messages(&skipped));

    let named = runner(&["hotspot", "--quick", "--java=/nonexistent/java"]).output().unwrap();
    assert_eq!(named.status.code(), Some(1));
    assert!(messages(&named).contains("cannot run /nonexistent/java"), "{}", messages(&named));
}

#[test]
fn a_wrong_page_is_refused_before_anything_is_measured() {
    let output = runner(&["--write=/nonexistent/page.md"]).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(messages(&output).contains("cannot read /nonexistent/page.md"));
}

#[test]
fn the_suite_of_classes_needs_a_program() {
    let unnamed = runner(&["classes"]).output().unwrap();
    assert_eq!(unnamed.status.code(), Some(2));
    assert!(messages(&unnamed).contains("--classes"), "{}", messages(&unnamed));

    let empty = runner(&["classes", "--classes=workloads"]).output().unwrap();
    assert_eq!(empty.status.code(), Some(1));
    assert!(messages(&empty).contains("has no `public static void main"), "{}", messages(&empty));
}

#[test]
fn a_choice_of_programs_that_matches_none_is_refused() {
    let output = runner(&["hotspot", "--only=queue,queues"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(messages(&output).contains("`queues`"), "{}", messages(&output));
}

#[test]
fn classes_must_print_the_same_on_hotspot_but_for_what_is_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("Timed.java");
    let program = r#"public class Timed {
        static int calls = 7;
        public static void main(String[] args) {
            System.out.println(args[0] + " " + calls++ + " at " + System.nanoTime() + " ns");
            if (args[0].equals("exits")) System.exit(0);
        }
    }"#;
    fs::write(&source, program).unwrap();
    let javac =
        env::var_os("JAVA_HOME").map_or("javac".into(), |it| PathBuf::from(it).join("bin/javac"));
    let Ok(compiled) = Command::new(javac).args(["--release", "17"]).arg(source).status() else {
        return eprintln!("skipping: it needs a JDK");
    };
    assert!(compiled.success());
    let compare = |more: &[&str]| {
        let mut runner = runner(&["hotspot", "--quick", "--only=classes", "--format=json"]);
        runner.args(more).arg("--classes").arg(folder.path()).output().unwrap()
    };

    let strict = compare(&["--arguments=returns"]);
    assert_eq!(strict.status.code(), Some(1));
    assert!(messages(&strict).contains("the outputs differ in line 1"), "{}", messages(&strict));

    let lenient = compare(&["--arguments=returns,exits", r"--ignore=\d+ ns"]);
    assert!(lenient.status.success(), "{}", messages(&lenient));
    let report: Value = serde_json::from_slice(&lenient.stdout).unwrap();
    let rows = &report["tables"][0]["rows"];
    let measured = |row: usize| [1, 2, 3].map(|column| rows[row][column]["value"].is_object());
    assert_eq!([measured(0), measured(1)], [[true, true, true], [false, true, true]]);
}

#[test]
fn the_peak_memory_of_a_process_is_its_own_and_not_its_parents() {
    let _ballast = hint::black_box(vec![1_u8; 256 << 20]);
    let report = tempfile::NamedTempFile::new().unwrap();
    let fill_64_mib = ["dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=1"];
    let output = runner(&["--observe"]).arg(report.path()).args(fill_64_mib).output().unwrap();
    assert!(output.status.success(), "{}", messages(&output));
    let usage: Value = serde_json::from_slice(&fs::read(report.path()).unwrap()).unwrap();
    assert!((64..96).contains(&(usage["peak_bytes"].as_u64().unwrap() >> 20)), "{usage}");
}
