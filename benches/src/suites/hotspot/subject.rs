//! A program in the two forms that are compared, and the check that they print the same.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use regex_lite::Regex;
use unbar::{Module, Value};
use unbar_java::{Importer, Library};

#[derive(Clone)]
pub struct Subject {
    pub name: String,
    /// What Unbar runs. Without it, Unbar runs the classes too.
    pub ir: Option<PathBuf>,
    /// What `unbar build` made of the classes, which then runs in place of `unbar run`.
    pub executable: Option<PathBuf>,
    /// Whether `unbar run` is to compile it all first.
    pub is_eager: bool,
    pub classes: PathBuf,
    pub main_class: String,
    pub library: Library,
    pub arguments: Vec<String>,
    /// The limit on both sides, in bytes.
    pub heap: u64,
    /// Text that may differ from run to run.
    pub ignored: Option<Regex>,
}

impl Subject {
    /// The module, and the arguments of its `@main`.
    pub fn load(&self) -> Result<(Module, Vec<Value>)> {
        let Some(ir) = &self.ir else {
            let importer = Importer::new(&self.classes)
                .main_class(&self.main_class)
                .library(self.library.clone());
            return Ok((importer.arguments(&self.arguments).import()?.module, Vec::new()));
        };
        let file = ir.display().to_string();
        let source = fs::read_to_string(ir).with_context(|| format!("cannot read {file}"))?;
        let module = Module::parse(&file, &source)?;
        let arguments = module.main_arguments(&self.arguments)?;
        Ok((module, arguments))
    }

    /// The command that runs it on Unbar, without the program's arguments.
    pub fn unbar_run(&self, unbar: &Path, event_log: Option<&Path>) -> Command {
        let log = event_log.map(|log| format!("--event-log={}", log.display()));
        let options = [format!("--heap={}", self.heap)].into_iter().chain(log);
        let mut command = Command::new(self.executable.as_deref().unwrap_or(unbar));
        if self.executable.is_some() {
            let quoted: Vec<_> = options.map(|option| format!("'{option}'")).collect();
            command.env("UNBAR_OPTIONS", quoted.join(" "));
        } else {
            let mode = self.is_eager.then_some("--compile=eager");
            self.add_input(command.arg("run").args(options).args(mode)).arg("--");
        }
        command
    }

    pub fn add_input<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        if let Some(ir) = &self.ir {
            return command.arg(ir);
        }
        command.arg(&self.classes).args(["--main", &self.main_class]);
        match &self.library {
            Library::Jdk(jdk) => command.arg("--jdk").arg(jdk.home()),
            _ => command.arg("--library=builtin"),
        }
    }

    /// What is compared of an output.
    pub fn comparable(&self, output: &[u8]) -> Output {
        let text = String::from_utf8_lossy(output);
        let kept = self.ignored.as_ref().map(|ignored| ignored.replace_all(&text, "…"));
        Output(kept.unwrap_or(Cow::Borrowed(&text)).into_owned())
    }
}

#[derive(Clone, PartialEq)]
pub struct Output(String);

impl Output {
    pub fn must_match(&self, expected: &Self) -> Result<()> {
        let (mut these, mut those) =
            (self.0.split_inclusive('\n'), expected.0.split_inclusive('\n'));
        for number in 1.. {
            let (this, that) = (these.next().unwrap_or(""), those.next().unwrap_or(""));
            if this != that {
                bail!("the outputs differ in line {number}: {this:?} and {that:?} (see --ignore)");
            }
            if this.is_empty() {
                break;
            }
        }
        Ok(())
    }
}

#[test]
fn a_difference_is_named_by_its_line() {
    let compare = |a: &str, b: &str| Output(a.into()).must_match(&Output(b.into()));
    assert!(compare("a\n\nb\n", "a\n\nb\n").is_ok());
    for other in ["a\n\nc\n", "a\n\nb", "a\n\n"] {
        let error = compare("a\n\nb\n", other).unwrap_err().to_string();
        assert!(error.contains("line 3"), "{error}");
    }
}
