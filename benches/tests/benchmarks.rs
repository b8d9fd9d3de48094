//! The runner as a user starts it.

use std::collections::BTreeSet;
use std::process::{Command, Output};

use serde_json::Value;
use unbar::Target;

const MANUAL: &str = include_str!("../../docs/benchmarks.md");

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
    let skipped = |id| messages(&output).contains(&format!("skipping the suite `{id}`"));
    let marked = MANUAL.lines().filter_map(|line| line.strip_prefix("<!-- table "));
    let marked = marked.filter_map(|line| line.strip_suffix(" -->"));
    let expected = marked.filter(|&id| !(id.ends_with(other_host) || skipped(id)));
    assert_eq!(given, expected.collect());
}

#[test]
fn java_is_skipped_if_there_is_none_unless_one_was_named() {
    let skipped = runner(&["java", "--quick"]).env("PATH", "/nonexistent").output().unwrap();
    assert!(skipped.status.success() && skipped.stdout.is_empty());
    assert!(messages(&skipped).contains("skipping the suite `java`"), "{}", messages(&skipped));

    let named = runner(&["java", "--quick", "--java=/nonexistent/java"]).output().unwrap();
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
