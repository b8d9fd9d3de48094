//! Runs a program once, with the reports that were asked for.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use unbar::{Program, Vm};

use crate::memory::Tracking;
use crate::options::VmOptions;
use crate::outcome::{Ending, Failure};
use crate::output::{self, Destination};
use crate::timeout::Timeout;
use crate::{messages, stats};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct Reports {
    /// Print compiler, collector and TLAB figures on standard error at exit
    #[arg(long)]
    stats: bool,
    /// Write those figures as JSON
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    stats_json: Option<PathBuf>,
    /// Write collections, TLAB resizes, compilations and memory samples as JSON Lines
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    event_log: Option<PathBuf>,
    /// Name the generated functions for `perf`, in /tmp/perf-PID.map
    #[arg(long)]
    pub perf_map: bool,
    #[command(flatten)]
    tracking: Tracking,
    /// The class library of a Java program.
    #[arg(skip)]
    pub library: Option<String>,
}

/// The files of the reports that were asked for.
struct ReportFiles {
    event_log: Option<File>,
    stats: Option<Destination>,
    memory: Option<Destination>,
}

impl Reports {
    fn paths(&self) -> impl Iterator<Item = (&str, &Path)> {
        let options = [
            ("--stats-json", self.stats_json.as_deref()),
            ("--event-log", self.event_log.as_deref()),
            ("--nmt-json", self.tracking.json_path()),
        ];
        options.into_iter().filter_map(|(option, path)| Some((option, path?)))
    }

    /// Comes before any other work.
    pub fn start(&self) -> Result<(), Failure> {
        if self.paths().any(|(_, path)| path == Path::new("-")) {
            let advice = "standard output is the program's: name a file, or /dev/stderr";
            return Err(Failure::Usage(format!("a report cannot go to `-`, since {advice}")));
        }
        self.tracking.start()
    }

    fn open(&self, inputs: &[PathBuf]) -> Result<ReportFiles, Failure> {
        let log = |path| output::create_file(path, inputs);
        let report = |path| Destination::create(path, inputs);
        let files = ReportFiles {
            event_log: self.event_log.as_deref().map(log).transpose()?,
            stats: self.stats_json.as_deref().map(report).transpose()?,
            memory: self.tracking.json_path().map(report).transpose()?,
        };
        for (index, (first, path)) in self.paths().enumerate() {
            let mut later = self.paths().skip(index + 1);
            if let Some((second, _)) = later.find(|(_, other)| output::is_same_file(path, other)) {
                return Err(Failure::Usage(format!("{first} and {second} name one file")));
            }
        }
        Ok(files)
    }

    /// `inputs` are the files that no report may replace.
    pub fn run(
        &self,
        program: &Program,
        limits: (&VmOptions, &Timeout),
        words: &[String],
        inputs: &[PathBuf],
    ) -> Result<Ending, Failure> {
        let arguments = program.main_arguments(words)?;
        self.run_with(program, limits, (words, inputs), |_| {
            Ok(move |vm: &mut Vm| vm.run_main(&arguments))
        })
    }

    /// As [`Self::run`]. `prepare` gives what is to run, and its own time is not limited.
    pub fn run_with<Run: FnOnce(&mut Vm) -> Result<i32, unbar::Error>>(
        &self,
        program: &Program,
        (options, timeout): (&VmOptions, &Timeout),
        (words, inputs): (&[String], &[PathBuf]),
        prepare: impl FnOnce(&mut Vm) -> Result<Run, unbar::Error>,
    ) -> Result<Ending, Failure> {
        let mut builder = options.builder(program, words);
        let files = self.open(inputs)?;
        if let Some(log) = files.event_log {
            builder = builder.event_log(log);
        }
        let mut vm = builder.build()?;

        let run = prepare(&mut vm)?;
        let result = timeout.around(&mut vm, run);
        if self.stats {
            self.library.iter().for_each(|name| messages::line(format_args!("library: {name}\n")));
            messages::line(stats::render(&vm.stats()));
        }
        if let Some(destination) = files.stats {
            destination.write_json(&vm.stats(), self.library.clone())?;
        }
        self.tracking.report(files.memory, self.library.clone())?;
        Ending::of(result)
    }

    /// For a run with no VM, of which only the memory can be reported.
    pub fn around(
        &self,
        inputs: &[PathBuf],
        run: impl FnOnce() -> Result<i32, unbar::Error>,
    ) -> Result<Ending, Failure> {
        let files = self.open(inputs)?;
        let result = run();
        self.tracking.report(files.memory, self.library.clone())?;
        Ending::of(result)
    }
}
