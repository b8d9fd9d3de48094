//! The `unbar` command and its subcommands.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser};
use unbar::memory::{Category, within};

use crate::input::{self, Input};
use crate::outcome::{self, Ending, Failure};
use crate::output::Destination;
use crate::{bench, build, compare, emit, explain, import, inspect, plot, run};

const EXAMPLES: &str = "\
Examples:
  unbar run trees.ir -- 16 2000        Compile and run @main(16, 2000)
  unbar build trees.ir -o trees        Write an executable
  unbar compare trees.ir -- 10 20      Count barriers and allocations after each pass
  unbar explain trees.ir               Say why each one went or stayed
  unbar emit trees.ir --stage asm      Show the machine code
  unbar run Main.class -- 16           Run Java, from a .class, a .jar or a folder
  unbar run -cp lib.jar:out app.Main   Run Java from a class path

Exit status:
  the program's own, or 1 for refused input, 2 for wrong usage, 3 for a trap, 70 for a bug in Unbar";

/// Compile an object IR to native code, and see what each pass does to barriers and allocations
#[derive(Parser)]
#[command(name = "unbar", version, after_help = EXAMPLES)]
enum Command {
    Run(run::Run),
    Build(build::Build),
    /// Parse and verify a program, and print nothing if it is valid
    #[command(after_help = "Example:\n  unbar check trees.ir")]
    Check(Input),
    Compare(compare::Compare),
    Explain(explain::Explain),
    Emit(emit::Emit),
    Bench(bench::Bench),
    Import(import::Import),
    Inspect(inspect::Inspect),
    Plot(plot::Plot),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(unbar completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn execute(self) -> Result<Ending, Failure> {
        match self {
            Self::Run(run) => run.execute(),
            Self::Build(build) => build.execute(),
            Self::Check(input) => input.load().map(|_| Ending::SUCCESS),
            Self::Compare(compare) => compare.execute(),
            Self::Explain(explain) => explain.execute(),
            Self::Emit(emit) => emit.execute(),
            Self::Bench(bench) => bench.execute(),
            Self::Completions { shell } => print_completions(shell),
            Self::Inspect(inspect) => inspect.execute(),
            Self::Plot(plot) => plot.execute(),
            Self::Import(import) => import.execute(),
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<Ending, Failure> {
    // The generator panics if its writer fails, as a closed pipe would.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "unbar", &mut script);
    Destination::Stdout.write(&script)?;
    Ok(Ending::SUCCESS)
}

/// A stray word is most likely meant for the program.
fn with_hint(mut error: clap::Error) -> clap::Error {
    let is_option = |word: &ContextValue| word.to_string().starts_with('-');
    let stray = error.get(ContextKind::InvalidArg).is_some_and(|word| !is_option(word));
    if error.kind() == ErrorKind::UnknownArgument && stray {
        let hint = "the arguments of @main come last, after `--`";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![hint.into()]));
    }
    error
}

pub fn main() {
    outcome::run_process(|| {
        match within(Category::Arguments, || Command::try_parse_from(input::command_line())) {
            Ok(command) => command.execute(),
            Err(error) => outcome::of_command_line(with_hint(error)),
        }
    })
}

#[test]
fn the_options_are_consistent() {
    Command::command().debug_assert();
}
