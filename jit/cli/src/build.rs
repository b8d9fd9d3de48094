//! `unbar build`.

use std::env;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use unbar::Target;
use unbar::executable::Runner;

use crate::input::{self, Input};
use crate::options::{FastPathOptions, PassOptions};
use crate::outcome::{Ending, Failure};
use crate::reading::is_dash;
use crate::{output, progress};

const RUNNER: &str = "unbar-runner";

const EXAMPLES: &str = "\
Examples:
  unbar build trees.ir -o trees && ./trees 16 2000
  unbar build app.jar -o app && UNBAR_OPTIONS='--heap 64m --stats' ./app
  unbar build trees.ir -o trees --runner aarch64/unbar-runner";

/// Compile a program to an executable that needs no Unbar and no JDK
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Build {
    #[command(flatten)]
    input: Input,
    /// The executable to write
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// The processors that it is to run on
    #[arg(long, value_enum, default_value_t = Cpu::Baseline)]
    cpu: Cpu,
    /// x86_64, aarch64, or a triple of either [default: the runner's]
    #[arg(long)]
    target: Option<Target>,
    /// The unbar-runner to start from, as for another architecture [default: the one beside unbar]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    runner: Option<PathBuf>,
    #[command(flatten)]
    passes: PassOptions,
    #[command(flatten)]
    fast_paths: FastPathOptions,
    /// Include the run-time tests of `run --verify`
    #[arg(long)]
    verify: bool,
    /// Include the polls that --timeout in UNBAR_OPTIONS needs
    #[arg(long)]
    interruptible: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Cpu {
    /// Any x86-64-v2 or Armv8.0
    Baseline,
    /// Those that have all the extensions of this machine's
    Native,
}

impl Build {
    pub fn execute(self) -> Result<Ending, Failure> {
        let (runner, runner_path) = self.runner()?;
        let module = self.input.load()?;
        input::check_runnable(&module)?;
        let draft =
            self.draft([self.passes.files_with(&self.input), vec![runner_path]].concat())?;
        let options = self.passes.eager_options(&module)?;
        let options = self.fast_paths.apply(options).check_claims(self.verify);
        let options = options.interruptible(self.interruptible);
        let build = || runner.with_program(&module, &options, self.cpu == Cpu::Native);
        let executable = progress::during("compiling", build)?;
        let write = |mut draft: tempfile::NamedTempFile| {
            draft.write_all(&executable)?;
            draft.persist(&self.output).map(drop).map_err(io::Error::from)
        };
        write(draft)
            .map_err(|error| Failure::Write { to: self.output.display().to_string(), error })?;
        Ok(Ending::SUCCESS)
    }

    fn runner(&self) -> Result<(Runner, PathBuf), Failure> {
        let beside = || env::current_exe().unwrap_or_default().with_file_name(RUNNER);
        let path = self.runner.clone().unwrap_or_else(beside);
        let refused = |cause: &dyn std::fmt::Display| {
            Failure::Refused(format!(
                "cannot use {} as the runner: {cause}\n\
                 `cargo install` and `cargo build` put {RUNNER} beside unbar, and --runner names another",
                path.display()
            ))
        };
        if path.exists() && !path.is_file() {
            return Err(refused(&"it is no regular file"));
        }
        let bytes = fs::read(&path).map_err(|cause| refused(&cause))?;
        let runner = Runner::new(bytes).map_err(|cause| refused(&cause))?;
        match self.target.filter(|&target| target != runner.target()) {
            None => Ok((runner, path)),
            Some(target) => Err(Failure::Usage(format!(
                "{} is for {}\nbuild {RUNNER} for {target}, and name it with --runner",
                path.display(),
                runner.target()
            ))),
        }
    }

    /// A file beside the output that replaces it once it is whole. So a failure loses nothing, and an
    /// older executable may still be running.
    fn draft(&self, inputs: Vec<PathBuf>) -> Result<tempfile::NamedTempFile, Failure> {
        let (output, name) = (&self.output, self.output.display());
        if inputs.iter().any(|input| output::is_same_file(output, input)) {
            return Err(Failure::Usage(format!(
                "an executable in {name} would overwrite the input"
            )));
        } else if is_dash(output) || output.exists() && !output.is_file() {
            return Err(Failure::Usage(format!(
                "an executable needs a regular file, and {name} is none"
            )));
        }
        let folder = output.parent().unwrap_or(output);
        let draft =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempfile_in(folder);
        draft.map_err(|error| Failure::Refused(format!("cannot create {name}: {}", error.kind())))
    }
}
