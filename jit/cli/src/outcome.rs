//! How a command ends: what it says last, and its exit status.

#![allow(unsafe_code)]

use std::backtrace::{Backtrace, BacktraceStatus};
use std::{fmt, io, panic, process};

use unbar::memory::{Category, within};
use unbar::{Error, Trap};

use crate::messages;
use crate::output::Destination;

pub const REFUSED: i32 = 1;
const USAGE: i32 = 2;
pub const TRAP: i32 = 3;
const FAULT: i32 = 70;

/// How the user's program ended. Either way, its reports are written.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Status(i32),
    Trap(Trap),
}

impl Ending {
    pub const SUCCESS: Self = Self::Status(0);

    /// Tells what the program did from what went wrong around it.
    pub fn of(result: Result<i32, Error>) -> Result<Self, Failure> {
        match result {
            Ok(status) => Ok(Self::Status(status)),
            Err(Error::Trap(trap)) => Ok(Self::Trap(trap)),
            Err(error) => Err(error.into()),
        }
    }

    /// The ending that stands for several runs: the first trap, or else the first status.
    pub fn of_all<'a>(mut endings: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let trap = endings.clone().find(|ending| ending.trap().is_some());
        trap.or_else(|| endings.next()).cloned().unwrap_or(Self::SUCCESS)
    }

    /// The kind of the trap, as it is printed.
    pub fn trap(&self) -> Option<String> {
        match self {
            Self::Status(_) => None,
            Self::Trap(trap) => Some(trap.kind.to_string()),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "status {status}"),
            Self::Trap(trap) => write!(f, "the trap `{}`", trap.kind),
        }
    }
}

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    CommandLine(clap::Error),
    #[error("{0}")]
    Refused(String),
    #[error("cannot write {to}: {error}")]
    Write { to: String, error: io::Error },
    #[error(transparent)]
    Unbar(#[from] Error),
}

impl Failure {
    pub fn unreadable(file: impl fmt::Display, cause: io::Error) -> Self {
        Self::Refused(format!("cannot read {file}: {cause}"))
    }

    fn status(&self) -> i32 {
        match self {
            Self::Usage(_) | Self::CommandLine(_) | Self::Unbar(Error::Usage(_)) => USAGE,
            Self::Unbar(Error::Deadlock) => TRAP,
            Self::Refused(_) | Self::Write { .. } => REFUSED,
            Self::Unbar(
                Error::Invalid(_)
                | Error::Unreadable(_)
                | Error::Unsupported(_)
                | Error::Output(_)
                | Error::NotStopped(_)
                | Error::System(_),
            ) => REFUSED,
            Self::Unbar(_) => FAULT,
        }
    }

    /// Whether the reader has seen enough, as `head` does.
    fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Write { error, .. } | Self::Unbar(Error::Output(error))
            if error.kind() == io::ErrorKind::BrokenPipe)
    }
}

/// Does the whole work of a process, and exits with its status.
pub fn run_process(work: impl FnOnce() -> Result<Ending, Failure>) -> ! {
    exit_on_panic();
    // SAFETY: ignoring a signal runs no code. A write past `ulimit -f` then fails as any other does.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    process::exit(within(Category::Internal, || announce(work())))
}

/// Ends a command whose line is wrong, or asks only for help.
pub fn of_command_line(error: clap::Error) -> Result<Ending, Failure> {
    if error.use_stderr() {
        return Err(Failure::CommandLine(error));
    }
    // clap would ignore a failure to write it.
    Destination::Stdout.write_styled(&error.render().ansi().to_string()).map(|()| Ending::SUCCESS)
}

/// Prints what is left to say, and gives the exit status.
fn announce(result: Result<Ending, Failure>) -> i32 {
    match result {
        Ok(Ending::Status(status)) => status,
        Ok(Ending::Trap(trap)) => {
            messages::line(trap);
            TRAP
        }
        Err(failure) if failure.is_closed_pipe() => 0,
        Err(Failure::Unbar(Error::Invalid(diagnostics))) => {
            messages::line(diagnostics.colored());
            REFUSED
        }
        Err(Failure::CommandLine(error)) => {
            messages::line(error.render().ansi());
            USAGE
        }
        Err(failure) => {
            messages::error(&failure);
            if failure.status() == FAULT {
                ask_for_a_report();
            }
            failure.status()
        }
    }
}

/// Makes a panic on any thread end the process as a fault of ours.
fn exit_on_panic() {
    panic::set_hook(Box::new(|panic| {
        messages::error(format_args!("internal fault: {panic}"));
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            messages::line(backtrace);
        }
        ask_for_a_report();
        process::exit(FAULT);
    }));
}

fn ask_for_a_report() {
    messages::line(concat!(
        "This is a bug in Unbar ",
        env!("CARGO_PKG_VERSION"),
        ", not in your program. Please report it, with the command line and the input."
    ));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_fault_and_asks_for_a_report() {
        const IN_CHILD: &str = "UNBAR_TEST_PANIC";
        if std::env::var_os(IN_CHILD).is_some() {
            exit_on_panic();
            panic!("planted");
        }
        let child = process::Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_is_a_fault", "--nocapture"])
            .env(IN_CHILD, "1")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&child.stderr);
        assert_eq!(child.status.code(), Some(70));
        assert!(said.contains("planted") && said.contains("Please report it"), "{said}");
    }

    #[test]
    fn a_failed_verification_is_a_fault() {
        assert_eq!(announce(Err(Error::Fault("planted".into()).into())), 70);
    }
}
