//! The `unbar` command.

mod bench;
mod compare;
mod emit;
mod explain;
mod html;
mod import;
mod input;
mod memory;
mod messages;
mod options;
mod outcome;
mod output;
mod plot;
mod progress;
mod reading;
mod run;
mod sites;
mod stats;
mod text;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser};
use unbar::memory::{Category, scope};

use crate::input::Input;
use crate::outcome::{Ending, Failure};
use crate::output::Destination;

const EXAMPLES: &str = "\
Examples:
  unbar run trees.ir -- 16 2000        Compile and run @main(16, 2000)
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
    /// Parse and verify a program, and print nothing if it is valid
    #[command(after_help = "Example:\n  unbar check trees.ir")]
    Check(Input),
    Compare(compare::Compare),
    Explain(explain::Explain),
    Emit(emit::Emit),
    Bench(bench::Bench),
    Import(import::Import),
    Inspect(memory::Inspect),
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
            Self::Check(input) => input.load(&[]).map(|_| Ending::SUCCESS),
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

fn main() {
    let _scope = scope(Category::Arguments);
    outcome::exit_on_panic();
    // SAFETY: ignoring a signal runs no code. A write past `ulimit -f` then fails as any other does.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let command = Command::try_parse_from(input::command_line());
    let _scope = scope(Category::Internal);
    let result = match command {
        Ok(command) => command.execute(),
        Err(error) if error.use_stderr() => Err(Failure::CommandLine(with_hint(error))),
        // clap would ignore a failure to write it.
        Err(help) => {
            let help = help.render().ansi().to_string();
            Destination::Stdout.write_styled(&help).map(|()| Ending::SUCCESS)
        }
    };
    std::process::exit(outcome::announce(result));
}

#[test]
fn the_options_are_consistent() {
    Command::command().debug_assert();
}
