//! `unbar emit`.

use clap::{Args, ValueEnum};
use unbar::Target;

use crate::input::Input;
use crate::options::{FastPathOptions, PassOptions};
use crate::outcome::{Ending, Failure};
use crate::output::OutputOption;
use crate::progress;

const EXAMPLES: &str = "\
Examples:
  unbar emit trees.ir --stage ir --passes inline,scalar
  unbar emit trees.ir --stage asm --target aarch64";

/// Print the code that the passes leave
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Emit {
    #[command(flatten)]
    input: Input,
    /// How far to compile
    #[arg(long, value_enum, default_value_t = Stage::Ir)]
    stage: Stage,
    /// x86_64, aarch64, or a triple of either [default: this machine]
    #[arg(long)]
    target: Option<Target>,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    passes: PassOptions,
    #[command(flatten)]
    fast_paths: FastPathOptions,
    /// Include the run-time tests of `run --verify`
    #[arg(long)]
    verify: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    /// Unbar's IR, which reads back
    Ir,
    /// Cranelift's IR
    Clif,
    /// Assembly, marked with the IR lines
    Asm,
}

impl Emit {
    pub fn execute(self) -> Result<Ending, Failure> {
        if self.stage == Stage::Ir && (self.fast_paths.any_given() || self.verify) {
            let message = "--barriers, --allocation and --verify need --stage clif or asm";
            return Err(Failure::Usage(message.into()));
        }
        let stage = match self.stage {
            Stage::Ir => unbar::Stage::Ir,
            Stage::Clif => unbar::Stage::Clif,
            Stage::Asm => unbar::Stage::Asm,
        };
        let module = self.input.load()?;
        let destination = self.output.open(&self.passes.files_with(&self.input))?;
        let options = self.passes.eager_options(&module)?;
        let options = self.fast_paths.apply(options).check_claims(self.verify);
        let target = self.target.unwrap_or_else(Target::host);
        let code = progress::during("compiling", || module.emit(&options, stage, target))?;
        destination.write(code.as_bytes())?;
        Ok(Ending::SUCCESS)
    }
}
