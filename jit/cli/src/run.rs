//! `unbar run`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueHint};
use unbar::{Blocking, CompileMode, Grants, Limits, Module, Vm};
use unbar_java::Unresolved;

use crate::input::{self, Arguments, Input};
use crate::linking::{self, Mains};
use crate::options::Settings;
use crate::outcome::{Ending, Failure};
use crate::reading::is_dash;
use crate::reports::Reports;
use crate::timeout::Timeout;
use crate::{memory, output, progress};

const EXAMPLES: &str = "\
Examples:
  unbar run trees.ir -- 16 2000
  unbar run trees.ir --heap 64m --stats -- 16 2000
  unbar run trees.ir --profile-out trees.json -- 16 2000
  unbar run trees.ir --gc-stress 1 --verify -- 4 2
  unbar run lists.ir sort.ir main.ir
  my-compiler list.ml | unbar run -";

/// Compile a program to native code and run @main
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    input: Input,
    /// More IR files. They are linked in order, and then each @main runs in turn
    #[arg(value_name = "MORE", value_hint = ValueHint::FilePath, conflicts_with = "interpret")]
    later: Vec<PathBuf>,
    #[command(flatten)]
    arguments: Arguments,
    /// Use the reference interpreter. Of the other options it takes --heap, --stack, --fiber-stack and --nmt
    #[arg(long, conflicts_with_all = Settings::NATIVE_ONLY)]
    #[arg(conflicts_with_all = ["passes", "skip", "stats", "stats_json", "event_log", "perf_map"])]
    #[arg(conflicts_with_all = ["compile", "tier_stress", "profile", "profile_out", "timeout"])]
    #[arg(conflicts_with_all = ["alloc_profile", "heap_snapshot"])]
    interpret: bool,
    /// Write how often each block ran, and which classes it met, for --profile
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    profile_out: Option<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reports: Reports,
}

impl Run {
    pub fn execute(mut self) -> Result<Ending, Failure> {
        let ending = self.load_and_run()?;
        if ending.trap().is_some_and(|kind| kind.starts_with(Unresolved::TRAP_PREFIX)) {
            self.input.warn_if_without_jdk();
        }
        Ok(ending)
    }

    fn load_and_run(&mut self) -> Result<Ending, Failure> {
        self.reports.start()?;
        let started = Instant::now();
        let later = linking::read(&self.input, &self.later)?;
        // The process ends with the run, and freeing a large program would only delay that.
        let module = ManuallyDrop::new(self.input.load()?);
        self.reports.library = self.input.library_name();
        if later.is_empty() {
            self.arguments.check(&module)?;
        } else {
            input::check_runnable(&module)?;
        }
        if self.interpret {
            return self.reports.around(&self.input.files(), || self.interpret(&module));
        }
        let is_eager = self.settings.asks_for_eager() && self.profile_out.is_none();
        let default = if is_eager { CompileMode::Eager } else { CompileMode::Tiered };
        let options =
            self.settings.compile_options(&module, default)?.perf_map(self.reports.perf_map);
        let options = options.interruptible(self.timeout.is_set()).loading(!later.is_empty());
        let profile_out =
            self.profile_out.as_deref().map(|path| self.open_profile(path, options.compile));
        let profile_out = profile_out.transpose()?;
        let program =
            ManuallyDrop::new(progress::during("compiling", || module.compile(&options))?);
        memory::give_back_since(started);

        let mut files = self.settings.passes.files_with(&self.input);
        files.extend(self.later.iter().chain(&self.profile_out).cloned());
        let (limits, words) = ((&self.settings.vm, &self.timeout), &self.arguments.words);
        let ending = match later.is_empty() {
            true => self.reports.run(&program, limits, words, &files),
            false => self.reports.run_with(&program, limits, (words, &files), |vm| {
                Mains::link(vm, &later, words).map(|mains| move |vm: &mut Vm| mains.run(vm))
            }),
        };
        if let Some(((file, path), profile)) = profile_out.zip(program.profile()) {
            let written = profile.write(BufWriter::new(file));
            written.map_err(|error| Failure::Write { to: path.display().to_string(), error })?;
        }
        ending
    }

    fn open_profile<'p>(
        &self,
        path: &'p Path,
        mode: CompileMode,
    ) -> Result<(std::fs::File, &'p Path), Failure> {
        let refuse = |message: &str| Err(Failure::Usage(message.into()));
        if mode == CompileMode::Eager {
            return refuse(
                "--profile-out needs --compile tiered or baseline: eager code counts nothing",
            );
        } else if is_dash(path) {
            return refuse("a profile cannot go to `-`, since standard output is the program's");
        }
        Ok((output::create_file(path, &[self.input.files(), self.later.clone()].concat())?, path))
    }

    fn interpret(&self, module: &Module) -> Result<i32, unbar::Error> {
        let is_terminal = io::stdout().is_terminal();
        let stdout = Blocking::new(io::stdout().lock());
        let mut out: Box<dyn Write> =
            if is_terminal { Box::new(stdout) } else { Box::new(BufWriter::new(stdout)) };
        let mut limits = Limits::default();
        limits.heap = self.settings.vm.heap.unwrap_or(limits.heap);
        limits.stack = self.settings.vm.stack.unwrap_or(limits.stack);
        limits.fiber_stack = self.settings.vm.fiber_stack.unwrap_or(limits.fiber_stack);
        module.interpret_granted(&self.arguments.words, &mut out, limits, Grants::all())
    }
}
