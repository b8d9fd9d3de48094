//! `unbar run`.

use std::io::{self, BufWriter, IsTerminal, Write};

use clap::Args;
use unbar::{Blocking, Limits, Module};

use crate::input::{Arguments, Input};
use crate::options::Settings;
use crate::outcome::{Ending, Failure};
use crate::progress;
use crate::reports::Reports;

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

impl Run {
    pub fn execute(self) -> Result<Ending, Failure> {
        self.reports.start()?;
        let module = self.input.load()?;
        self.arguments.check(&module)?;
        if self.interpret {
            return self.reports.around(&self.input.files(), || self.interpret(&module));
        }
        let options = self.settings.compile_options().perf_map(self.reports.perf_map);
        let program = progress::during("compiling", || module.compile(&options))?;
        self.reports.run(&program, &self.settings.vm, &self.arguments.words, &self.input.files())
    }

    fn interpret(&self, module: &Module) -> Result<i32, unbar::Error> {
        let is_terminal = io::stdout().is_terminal();
        let stdout = Blocking::new(io::stdout().lock());
        let mut out: Box<dyn Write> =
            if is_terminal { Box::new(stdout) } else { Box::new(BufWriter::new(stdout)) };
        let mut limits = Limits::default();
        limits.heap = self.settings.vm.heap.unwrap_or(limits.heap);
        limits.stack = self.settings.vm.stack.unwrap_or(limits.stack);
        module.interpret_command(&self.arguments.words, &mut out, limits)
    }
}
