//! A built executable: it runs the program at its own end, as `unbar run` would.
//!
//! Nothing here may reach the compiler, or the linker would put that into every executable.

#![allow(unsafe_code)]

use std::env;
use std::ffi::{CStr, OsStr, OsString};
use std::fs::File;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use clap::Parser;
use unbar::executable;
use unbar::memory::{Category, within};

use crate::options::VmOptions;
use crate::outcome::{self, Ending, Failure};
use crate::reports::Reports;
use crate::timeout::Timeout;

pub(crate) const OPTIONS_VARIABLE: &CStr = c"UNBAR_OPTIONS";
const OWN_FILE: &str = "/proc/self/exe";

/// A program that `unbar build` made. Its command line is all its own, so these options come from the
/// variable UNBAR_OPTIONS
#[derive(Parser)]
#[command(name = "UNBAR_OPTIONS", no_binary_name = true, version, args_override_self = true)]
#[command(override_usage = "UNBAR_OPTIONS='[OPTIONS]' PROGRAM [ARGS]...")]
struct Options {
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    vm: VmOptions,
    #[command(flatten)]
    reports: Reports,
}

pub fn main() {
    outcome::run_process(|| {
        let given = within(Category::Arguments, options)?;
        match within(Category::Arguments, || Options::try_parse_from(given)) {
            Ok(options) => options.run(),
            Err(error) => outcome::of_command_line(error),
        }
    })
}

/// The words of the variable, which may be quoted as for a shell.
fn options() -> Result<Vec<OsString>, Failure> {
    let text = env::var_os(OsStr::from_bytes(OPTIONS_VARIABLE.to_bytes())).unwrap_or_default();
    let words = shlex::bytes::split(text.as_bytes());
    let words =
        words.ok_or_else(|| Failure::Usage("UNBAR_OPTIONS ends inside a quotation".into()))?;
    Ok(words.into_iter().map(OsString::from_vec).collect())
}

impl Options {
    fn run(self) -> Result<Ending, Failure> {
        self.reports.start()?;
        let file = File::open(OWN_FILE).map_err(|cause| Failure::unreadable(OWN_FILE, cause))?;
        // SAFETY: the file is the one that is running.
        let program = unsafe { executable::load(file, self.reports.perf_map) }?.ok_or_else(|| {
            Failure::Refused(
                "this file holds no program\n\
                 `unbar build` adds one to a copy of `unbar-runner`, and `strip` takes it away again"
                    .into(),
            )
        })?;
        self.timeout.check(&program)?;
        let not_text =
            |word: OsString| Failure::Usage(format!("the argument {word:?} is not UTF-8"));
        let words = env::args_os().skip(1).map(|word| word.into_string().map_err(not_text));
        let words = words.collect::<Result<Vec<_>, _>>()?;
        self.reports.run(&program, (&self.vm, &self.timeout), &words, &[PathBuf::from(OWN_FILE)])
    }
}

#[test]
fn the_options_are_consistent() {
    <Options as clap::CommandFactory>::command().debug_assert();
}
