//! `unbar run`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use unbar::{Limits, Module, Value, Vm};

use crate::input::{Arguments, Input};
use crate::options::Settings;
use crate::outcome::{Ending, Failure};
use crate::output::{self, Destination};
use crate::stats;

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
    /// Use the reference interpreter. Of the other options it takes --heap and --stack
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
    #[arg(long, hide = true)]
    nmt: Option<String>,
    #[arg(long, hide = true)]
    nmt_json: Option<PathBuf>,
}

impl Reports {
    fn check(&self) -> Result<(), Failure> {
        if self.nmt.is_some() || self.nmt_json.is_some() {
            let option = if self.nmt.is_some() { "--nmt" } else { "--nmt-json" };
            return Err(Failure::unbuilt(option, "track native memory"));
        }
        if self.stats_json.iter().chain(&self.event_log).any(|path| path == Path::new("-")) {
            let advice = "standard output is the program's: name a file, or /dev/stderr";
            return Err(Failure::Usage(format!("a report cannot go to `-`, since {advice}")));
        }
        Ok(())
    }

    fn open_stats_json(&self, input: &Input) -> Result<Option<Destination>, Failure> {
        let Some(path) = &self.stats_json else { return Ok(None) };
        if self.event_log.as_ref().is_some_and(|log| output::is_same_file(log, path)) {
            return Err(Failure::Usage("--stats-json and --event-log name one file".into()));
        }
        Destination::create(path, input).map(Some)
    }
}

impl Run {
    pub fn execute(self) -> Result<Ending, Failure> {
        self.reports.check()?;
        let module = self.input.load()?;
        let arguments = self.arguments.for_main(&module)?;
        if self.interpret {
            self.interpret(&module, &arguments)
        } else {
            self.run_native(&module, &arguments)
        }
    }

    fn interpret(&self, module: &Module, arguments: &[Value]) -> Result<Ending, Failure> {
        let stdout = io::stdout().lock();
        let mut out: Box<dyn Write> =
            if stdout.is_terminal() { Box::new(stdout) } else { Box::new(BufWriter::new(stdout)) };
        let mut limits = Limits::default();
        limits.heap = self.settings.vm.heap.unwrap_or(limits.heap);
        limits.stack = self.settings.vm.stack.unwrap_or(limits.stack);
        Ending::of(module.interpret_within(arguments, &mut out, limits))
    }

    fn run_native(&self, module: &Module, arguments: &[Value]) -> Result<Ending, Failure> {
        let reports = &self.reports;
        let program =
            module.compile(&self.settings.compile_options().perf_map(reports.perf_map))?;
        let mut builder = self.settings.vm.apply(Vm::builder(&program));
        if let Some(path) = &reports.event_log {
            builder = builder.event_log(output::create_file(path, &self.input)?);
        }
        let stats_json = reports.open_stats_json(&self.input)?;
        let mut vm = builder.build()?;

        let result = vm.run_main(arguments);
        if reports.stats {
            output::message(stats::render(&vm.stats()));
        }
        if let Some(destination) = stats_json {
            destination.write_json(&vm.stats())?;
        }
        Ending::of(result)
    }
}
