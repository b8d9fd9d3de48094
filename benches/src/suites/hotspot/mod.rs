//! Unbar against HotSpot, on the same programs and by turns.

mod collector;
mod comparison;
mod groups;
mod jdk;
mod process;
mod report;
mod subject;
mod warm;

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::HumanBytes;
use regex_lite::Regex;
use tempfile::TempDir;

use self::jdk::{Collector, Jdk};
use self::subject::Subject;
use self::warm::Pace;
use crate::harness::{Harness, build};
use crate::table::Table;
use crate::workloads;

#[derive(Args)]
#[command(next_help_heading = "For `hotspot`")]
#[group(skip)]
pub struct Options {
    /// The JDK's launcher. Default: that of JAVA_HOME, or else `java` on the PATH
    #[arg(long, value_name = "FILE")]
    java: Option<PathBuf>,
    /// The command to run whole processes with. Default: it is built from this source
    #[arg(long, value_name = "FILE")]
    unbar: Option<PathBuf>,
    /// The heap limit of both sides
    #[arg(long, value_name = "SIZE", default_value = "1GiB", value_parser = parse_size)]
    heap: u64,
    /// A regular expression for text that may differ in what --classes prints, such as times
    #[arg(long, value_name = "PATTERN", requires = "classes")]
    ignore: Option<Regex>,
    /// Only these: workloads, collections, collector, cliffs, classes, built, live, start-up, a workload, or a word of --arguments
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    only: Vec<String>,
    /// Only warm times, from short samples: a rough guide while tuning
    #[arg(long, conflicts_with_all = ["write", "quick"])]
    short: bool,
}

fn parse_size(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::Config::new().with_binary().parse_size(text)
}

const WORKLOADS: &str = "workloads";
const COLLECTOR: &str = "collector";
const COLLECTIONS: &str = "collections";
const CLIFFS: &str = "cliffs";
const CLASSES: &str = "classes";
const BUILT: &str = "built";
const LIVE: &str = "live";
const START_UP: &str = "start-up";

pub fn run(harness: &Harness) -> Result<Vec<Table>> {
    let options = &harness.options.hotspot;
    let classes = harness.options.classes.as_deref();
    let lines = classes.map_or(&[][..], |_| &harness.options.arguments);
    for word in &options.only {
        let known = [WORKLOADS, COLLECTIONS, COLLECTOR, CLIFFS, LIVE, START_UP]
            .contains(&word.as_str())
            || workloads::ALL.iter().chain(&workloads::FOR_THE_COLLECTOR).any(|it| it.name == word)
            || workloads::FOR_THE_COLLECTIONS.iter().any(|it| it.name == word)
            || word == BUILT && classes.is_some()
            || lines.iter().any(|line| names_of(line).any(|name| name == word));
        ensure!(known, "--only names `{word}`, which is no group, workload or word of --arguments");
        let whole_process = [BUILT, CLIFFS, LIVE, START_UP].contains(&word.as_str());
        ensure!(!(options.short && whole_process), "`{word}` has no warm time for --short to take");
    }
    let Some(jdk) = Jdk::find(options.java.as_deref())? else {
        eprintln!("notice: skipping the suite `hotspot`: no `java` is on the PATH (see --java)");
        return Ok(Vec::new());
    };
    let testbed =
        Testbed { harness, options, jdk, scratch: TempDir::new()?, unbar: unbar(harness)? };
    testbed.jdk.compile(&testbed.classes())?;

    let wanted = |name: &str| options.only.is_empty() || options.only.iter().any(|it| it == name);
    let mut tables = Vec::new();
    // The user's programs are the likeliest to fail, so they do not wait for the others.
    if let Some(classes) = classes {
        let chosen: Vec<_> = lines.iter().filter(|line| names_of(line).any(wanted)).collect();
        if !chosen.is_empty() {
            tables.extend(groups::classes(&testbed, classes, &chosen)?);
        }
        if wanted(BUILT) && !options.short {
            tables.push(groups::built(&testbed, classes, &Vec::from_iter(lines))?);
        }
    }
    let chosen = workloads::ALL.iter().filter(|it| wanted(WORKLOADS) || wanted(it.name));
    let chosen: Vec<_> = chosen.collect();
    if !chosen.is_empty() {
        tables.extend(groups::workloads(&testbed, &chosen)?);
    }
    let chosen =
        workloads::FOR_THE_COLLECTIONS.iter().filter(|it| wanted(COLLECTIONS) || wanted(it.name));
    let chosen: Vec<_> = chosen.collect();
    if !chosen.is_empty() {
        tables.push(groups::collections(&testbed, &chosen)?);
    }
    let chosen =
        workloads::FOR_THE_COLLECTOR.iter().filter(|it| wanted(COLLECTOR) || wanted(it.name));
    let chosen: Vec<_> = chosen.collect();
    if !chosen.is_empty() {
        tables.extend(collector::workloads(&testbed, &chosen)?);
    }
    if wanted(CLIFFS) && !options.short {
        tables.push(collector::cliffs(&testbed)?);
    }
    if wanted(LIVE) && !options.short {
        tables.push(collector::live(&testbed)?);
    }
    if wanted(START_UP) && !options.short {
        tables.push(groups::start_up(&testbed)?);
    }
    Ok(tables)
}

/// The words by which `--only` can choose a run of the user's classes.
fn names_of(arguments: &str) -> impl Iterator<Item = &str> {
    arguments.split_whitespace().chain([CLASSES])
}

/// The command for whole processes.
fn unbar(harness: &Harness) -> Result<PathBuf> {
    let options = &harness.options.hotspot;
    if let Some(named) = &options.unbar {
        ensure!(named.is_file(), "--unbar names {}, which is no file", named.display());
        return Ok(path::absolute(named)?);
    }
    let beside = env::current_exe()?.with_file_name("unbar");
    // `cargo test --workspace` has built it, but `cargo run` builds only what it runs.
    if !(options.short || harness.options.quick && beside.exists()) {
        build(&["--package=unbar-cli", "--bins"])?;
    }
    Ok(beside)
}

/// What all comparisons share.
struct Testbed<'a> {
    harness: &'a Harness<'a>,
    options: &'a Options,
    jdk: Jdk,
    scratch: TempDir,
    unbar: PathBuf,
}

impl Testbed<'_> {
    /// Where `benches/java` is compiled to.
    fn classes(&self) -> PathBuf {
        self.scratch.path().join("classes")
    }

    /// A program of this crate. These measure the passes and the heap, and not the tiers.
    fn subject(&self, name: &str, ir: &str, java_class: &str, arguments: &[u64]) -> Subject {
        Subject {
            name: name.into(),
            ir: Some(Path::new(env!("CARGO_MANIFEST_DIR")).join(ir)),
            executable: None,
            is_eager: true,
            classes: self.classes(),
            main_class: java_class.into(),
            library: self.harness.options.library(),
            arguments: arguments.iter().map(u64::to_string).collect(),
            heap: self.options.heap,
            ignored: None,
        }
    }

    /// A program of `benches/java` that has no form in the IR. Unbar runs its classes, with tiers.
    fn java_subject(&self, name: &str, class: &str, arguments: &[u64]) -> Subject {
        Subject { ir: None, is_eager: false, ..self.subject(name, "", class, arguments) }
    }

    fn candidates(&self) -> &'static [Collector] {
        self.harness.scaled(&Collector::CANDIDATES, &[Collector::Serial])
    }

    fn pace(&self) -> Pace {
        let pace = if self.options.short { Pace::SHORT } else { Pace::FULL };
        self.harness.scaled(pace, Pace::SMOKE_TEST)
    }

    /// Notes where and how a table was measured.
    fn describe(&self, table: &mut Table, heap: u64) {
        if self.options.short {
            table.note(format_args!(
                "**Short samples**, of {:?}: a rough guide.",
                self.pace().sample
            ));
        }
        let (heap, version) = (HumanBytes(heap), &self.jdk.version);
        table.note(format_args!("Both heaps are limited to {heap}. Java is {version}."));
        table.note(format_args!("Unbar's class library: {}.", self.harness.options.library()));
        table.note(self.harness.conditions());
    }
}
