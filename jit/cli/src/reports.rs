//! Runs a program once, with the reports that were asked for.

use std::cell::LazyCell;
use std::fs::File;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use unbar::{HeapRecord, Program, Vm};

use crate::memory::Tracking;
use crate::options::VmOptions;
use crate::outcome::{Ending, Failure};
use crate::output::{self, Destination};
use crate::reading::is_dash;
use crate::timeout::Timeout;
use crate::{inspect, messages, stats};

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
    /// Write the allocated bytes of each call stack, in the folded format, for `unbar plot`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    alloc_profile: Option<PathBuf>,
    /// Write the heap at exit, or when memory runs out, as a .heapsnapshot for Chrome's DevTools
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    heap_snapshot: Option<PathBuf>,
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
    alloc_profile: Option<Destination>,
    heap_snapshot: Option<Destination>,
}

impl Reports {
    fn paths(&self) -> impl Iterator<Item = (&str, &Path)> {
        let options = [
            ("--stats-json", self.stats_json.as_deref()),
            ("--event-log", self.event_log.as_deref()),
            ("--alloc-profile", self.alloc_profile.as_deref()),
            ("--heap-snapshot", self.heap_snapshot.as_deref()),
            ("--nmt-json", self.tracking.json_path()),
        ];
        options.into_iter().filter_map(|(option, path)| Some((option, path?)))
    }

    /// Checks the options, and starts to answer `unbar inspect`. It comes before any other work.
    pub fn start(&self) -> Result<(), Failure> {
        if self.paths().any(|(_, path)| is_dash(path)) {
            let advice = "standard output is the program's: name a file, or /dev/stderr";
            return Err(Failure::Usage(format!("a report cannot go to `-`, since {advice}")));
        }
        self.tracking.check()?;
        inspect::serve();
        Ok(())
    }

    fn open(&self, inputs: &[PathBuf]) -> Result<ReportFiles, Failure> {
        let log = |path| output::create_file(path, inputs);
        let report = |path| Destination::create(path, inputs);
        let files = ReportFiles {
            event_log: self.event_log.as_deref().map(log).transpose()?,
            stats: self.stats_json.as_deref().map(report).transpose()?,
            alloc_profile: self.alloc_profile.as_deref().map(report).transpose()?,
            heap_snapshot: self.heap_snapshot.as_deref().map(report).transpose()?,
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
        let record =
            if files.heap_snapshot.is_some() { HeapRecord::Snapshot } else { HeapRecord::Census };
        let builder =
            builder.on_exhaustion(record).sample_allocation(files.alloc_profile.is_some());
        let mut vm = builder.build()?;
        let inspector = vm.inspector();
        inspect::offer(Some(inspector.clone()));

        let run = prepare(&mut vm)?;
        let result = timeout.around(&mut vm, run);
        let figures = LazyCell::new(|| vm.stats());
        if self.stats {
            self.library.iter().for_each(|name| messages::line(format_args!("library: {name}\n")));
            messages::line(stats::render(&figures, self.library.is_some()));
        }
        if let Some(destination) = files.stats {
            destination.write_json(&*figures, self.library.clone())?;
        }
        if let Some((destination, profile)) =
            files.alloc_profile.and_then(|it| Some((it, figures.allocation_profile.as_ref()?)))
        {
            destination.write_with(|to| profile.write_folded(to))?;
        }
        self.tracking.report(files.memory, self.library.clone())?;
        // A program that ends well has recovered from running out of memory.
        if let Some(census) = vm.census_at_exhaustion().filter(|_| !matches!(result, Ok(0))) {
            messages::line(inspect::render_exhaustion(&census));
        }
        if let Some(destination) =
            files.heap_snapshot.filter(|_| !matches!(result, Err(unbar::Error::Fault(_))))
        {
            let snapshot = vm.snapshot_at_exhaustion().map_or_else(|| inspector.snapshot(), Ok)?;
            destination.write_with(|to| snapshot.write(to))?;
        }
        Ending::of(result)
    }

    /// Wraps a run in the interpreter, which has no VM, so only its memory can be reported.
    pub fn around(
        &self,
        inputs: &[PathBuf],
        run: impl FnOnce() -> Result<i32, unbar::Error>,
    ) -> Result<Ending, Failure> {
        let files = self.open(inputs)?;
        inspect::offer(None);
        let result = run();
        self.tracking.report(files.memory, self.library.clone())?;
        Ending::of(result)
    }
}
