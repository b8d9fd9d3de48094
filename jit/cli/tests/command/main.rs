//! The `unbar` command, as its users and their scripts see it.

mod bench;
mod build;
mod compare;
mod docs;
mod emit;
mod explain;
mod heap;
mod input;
mod java;
mod limits;
mod linking;
mod memory;
mod non_blocking;
mod plot;
mod preload;
mod released;
mod run;
mod running;
mod stats;
mod tiers;
mod timeout;

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

/// A folder that starts with a copy of the test programs, and in which commands run.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for program in fs::read_dir(PROGRAMS).unwrap().map(Result::unwrap) {
            fs::copy(program.path(), folder.0.path().join(program.file_name())).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, line: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_unbar"));
        // A folder that is no JDK, so that Java gets the built-in library wherever the tests run.
        command.env("JAVA_HOME", self.0.path());
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command.args(line.split_whitespace());
        command
    }

    fn unbar(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }
}

/// Runs a command on the test programs.
fn unbar(line: &str) -> Ran {
    Folder::new().unbar(line)
}

/// Runs a command with `program` as its standard input.
fn unbar_on(program: &str, line: &str) -> Ran {
    Ran::of(Folder::new().command(line).write_stdin(program))
}

/// Says so past the harness, which hides what a passing test prints.
fn skip(test: &str, cause: impl Display) {
    let note = format!("skipped the test of {test}, which the system refuses: {cause}\n");
    io::stderr().write_all(note.as_bytes()).unwrap();
}

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn of(command: &mut assert_cmd::Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    fn says(self, message: &str) -> Self {
        assert_contains(&self.stderr, message);
        self
    }

    /// The standard output of a command that had nothing to complain of.
    #[track_caller]
    fn report(self) -> String {
        assert_eq!(self.stderr, "");
        self.exits(0).stdout
    }

    #[track_caller]
    fn json(self) -> Value {
        parse_report(&self.report())
    }

    #[track_caller]
    fn fails_with(self, status: i32, message: &str) {
        assert_eq!(self.exits(status).says(message).stdout, "");
    }
}

#[track_caller]
fn parse_report(text: &str) -> Value {
    let report: Value = serde_json::from_str(text).unwrap();
    assert_eq!(report["schema"], 1);
    report
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// The value of `key` in each member of a list.
#[track_caller]
fn each(members: &Value, key: &str) -> Value {
    list(members).iter().map(|member| member[key].clone()).collect()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}

/// Ignores how tables pad and wrap their words.
#[track_caller]
fn assert_reads(text: &str, words: &str) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(flat.contains(words), "no `{words}` in:\n{text}");
}

#[track_caller]
fn assert_fits_a_terminal(text: &str) {
    assert!(text.lines().all(|line| line.chars().count() <= 100), "too wide:\n{text}");
}
