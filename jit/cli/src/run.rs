//! `unbar run`.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use unbar::{Blocking, Limits, Module, Value, Vm};

use crate::input::{Arguments, Input};
use crate::memory::Tracking;
use crate::messages;
use crate::options::Settings;
use crate::outcome::{Ending, Failure};
use crate::output::{self, Destination};
use crate::{progress, stats};

const EXAMPLES: &str = "\
Examples:
  unbar run trees.ir -- 16 2000
  unbar run trees.ir --heap 64m --stats -- 16 2000
  unbar run trees.ir --gc-stress 1 --verify -- 4 2
  my-compiler list.ml | unbar run -";

/// Compile a program to native code and run @main
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    arguments: Arguments,
    /// Use the reference interpreter. Of the other options it takes --heap, --stack and --nmt
    #[arg(long, conflicts_with_all = Settings::NATIVE_ONLY)]
    #[arg(conflicts_with_all = ["passes", "skip", "stats", "stats_json", "event_log", "perf_map"])]
    interpret: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reports: Reports,
}

#[derive(Args)]
#[command(next_help_heading = "Reports")]
struct Reports {
    /// Print collector and TLAB figures on standard error at exit
    #[arg(long)]
    stats: bool,
    /// Write those figures as JSON
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    stats_json: Option<PathBuf>,
    /// Write collections, TLAB resizes and memory samples as JSON Lines
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    event_log: Option<PathBuf>,
    /// Name the generated functions for `perf`, in /tmp/perf-PID.map
    #[arg(long)]
    perf_map: bool,
    #[command(flatten)]
    tracking: Tracking,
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

    fn check(&self) -> Result<(), Failure> {
        if self.paths().any(|(_, path)| path == Path::new("-")) {
            let advice = "standard output is the program's: name a file, or /dev/stderr";
            return Err(Failure::Usage(format!("a report cannot go to `-`, since {advice}")));
        }
        Ok(())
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
}

impl Run {
    pub fn execute(self) -> Result<Ending, Failure> {
        self.reports.check()?;
        self.reports.tracking.start()?;
        let module = self.input.load(&self.arguments.words)?;
        let arguments = self.arguments.for_main(&self.input, &module)?;
        if self.interpret {
            self.interpret(&module, &arguments)
        } else {
            self.run_native(&module, &arguments)
        }
    }

    fn interpret(&self, module: &Module, arguments: &[Value]) -> Result<Ending, Failure> {
        let files = self.reports.open(&self.input.files())?;
        let is_terminal = io::stdout().is_terminal();
        let stdout = Blocking::new(io::stdout().lock());
        let mut out: Box<dyn Write> =
            if is_terminal { Box::new(stdout) } else { Box::new(BufWriter::new(stdout)) };
        let mut limits = Limits::default();
        limits.heap = self.settings.vm.heap.unwrap_or(limits.heap);
        limits.stack = self.settings.vm.stack.unwrap_or(limits.stack);
        let result = module.interpret_within(arguments, &mut out, limits);
        self.reports.tracking.report(files.memory)?;
        Ending::of(result)
    }

    fn run_native(&self, module: &Module, arguments: &[Value]) -> Result<Ending, Failure> {
        let reports = &self.reports;
        let options = self.settings.compile_options().perf_map(reports.perf_map);
        let program = progress::during("compiling", || module.compile(&options))?;
        let mut builder = self.settings.vm.apply(Vm::builder(&program));
        let files = reports.open(&self.input.files())?;
        if let Some(log) = files.event_log {
            builder = builder.event_log(log);
        }
        let mut vm = builder.build()?;

        let result = vm.run_main(arguments);
        if reports.stats {
            messages::line(stats::render(&vm.stats()));
        }
        if let Some(destination) = files.stats {
            destination.write_json(&vm.stats())?;
        }
        reports.tracking.report(files.memory)?;
        Ending::of(result)
    }
}
