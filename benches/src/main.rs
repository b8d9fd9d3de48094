//! Measures Unbar, and prints the tables of `docs/benchmarks.md`.

mod assembly;
mod chart;
mod emulation;
mod events;
mod generated;
mod harness;
mod ladder;
mod manual;
mod observer;
mod operations;
mod suites;
mod table;
mod valgrind;
mod workloads;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum, value_parser};
use unbar::Target;
use unbar_java::{Importer, Jdk, Library};

use crate::harness::Harness;
use crate::suites::Suite;
use crate::table::Report;

/// Measures Unbar, and prints the results as Markdown tables
#[derive(Parser)]
struct Options {
    /// The suites to run. Default: all
    #[arg(value_name = "SUITE")]
    suites: Vec<Suite>,
    /// Tiny sizes and one repeat: shows that the benchmarks work, and measures nothing
    #[arg(long, conflicts_with_all = ["repeats", "write"])]
    quick: bool,
    /// How many times each figure is measured
    #[arg(long, value_name = "N", default_value_t = 7, value_parser = value_parser!(u32).range(5..))]
    repeats: u32,
    /// The architectures for `micro`, with commas between. On other hosts aarch64 is emulated
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_values_t = [Target::host()])]
    target: Vec<Target>,
    /// Makes `instructions` print the instructions that it counts, on standard error
    #[arg(long)]
    listing: bool,
    /// Java programs get the class library of this JDK, and not the built-in one
    #[arg(long, value_name = "DIR", value_parser = |home: &str| Jdk::open(home))]
    jdk: Option<Jdk>,
    /// The Java program for `classes`, `costs`, `hotspot` and `tiers`: a folder of classes, or a jar
    #[arg(long, value_name = "PATH", required_if_eq("suites", "classes"))]
    classes: Option<PathBuf>,
    /// Its main class, if it has several
    #[arg(long = "main", value_name = "CLASS", requires = "classes")]
    main_class: Option<String>,
    /// Its arguments for each run, with spaces between words and commas between runs
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        default_value = "",
        hide_default_value = true,
        requires = "classes"
    )]
    arguments: Vec<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
    /// Also puts each table between its marker comments in this file. The other tables, and the charts, go beside the file
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    #[command(flatten)]
    hotspot: suites::hotspot::Options,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Markdown,
    Json,
}

impl Options {
    fn library(&self) -> Library {
        self.jdk.clone().map_or(Library::BuiltIn, Library::Jdk)
    }

    /// That of `--classes`.
    fn java_program(&self) -> Option<Importer> {
        let importer = Importer::new(self.classes.as_ref()?).library(self.library());
        Some(self.main_class.iter().fold(importer, Importer::main_class))
    }
}

fn main() -> ExitCode {
    match observer::serve()
        .or_else(suites::compile::serve)
        .unwrap_or_else(|| run(&Options::parse()))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A run takes minutes, so each suite's tables go out at once, and one failure stops no other suite.
fn run(options: &Options) -> Result<()> {
    options.write.as_deref().map(manual::read).transpose()?;
    let suites = if options.suites.is_empty() { Suite::value_variants() } else { &options.suites };
    let harness = Harness { options };
    let mut report = Report::new();
    let mut failures = 0;
    for suite in suites {
        let tables = suite.run(&harness).unwrap_or_else(|error| {
            eprintln!("error: suite `{suite}`: {error:#}");
            failures += 1;
            Vec::new()
        });
        if options.format == Format::Markdown {
            for table in &tables {
                writeln!(io::stdout(), "## {}\n\n{table}", table.title)?;
            }
        }
        if let Some(path) = &options.write {
            manual::update(path, &tables)?;
        }
        report.tables.extend(tables);
    }
    if options.format == Format::Json {
        writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&report)?)?;
    }
    ensure!(failures == 0, "{failures} of {} suites failed", suites.len());
    Ok(())
}
