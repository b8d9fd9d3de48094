//! The time and the peak memory of a whole process.
//!
//! Linux starts a child's peak at its parent's, and the runner's can be gigabytes. So the runner
//! starts a fresh copy of itself, of a few megabytes, to be the parent.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io, mem};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::harness::KIB;

/// As the first argument, it makes the runner the observer. A report file and a command follow.
const FLAG: &str = "--observe";

#[derive(Serialize, Deserialize)]
pub struct Usage {
    pub milliseconds: f64,
    /// The most that was resident at one time.
    pub peak_bytes: u64,
}

/// Runs the program, arguments and variables of `command`, which must succeed. Gives what it printed too.
pub fn observe(command: &Command, scratch: &Path) -> Result<(Usage, Vec<u8>)> {
    let report = scratch.join("usage.json");
    let mut observer = Command::new(env::current_exe()?);
    observer.arg(FLAG).arg(&report).arg(command.get_program()).args(command.get_args());
    observer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = observer.output().context("cannot start the observer")?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {}", messages.trim());
    Ok((serde_json::from_slice(&fs::read(report)?)?, output.stdout))
}

/// `None` unless this process was started to be the observer.
pub fn serve() -> Option<Result<()>> {
    let mut words = env::args_os().skip(1);
    (words.next()? == FLAG).then(|| run(&words.collect::<Vec<_>>()))
}

fn run(words: &[OsString]) -> Result<()> {
    let [report, program, arguments @ ..] = words else {
        bail!("{FLAG} takes a report file and a command");
    };
    let start = Instant::now();
    let status = Command::new(program).args(arguments).status();
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    let status = status.with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(status.success(), "it ended with {status}");
    let usage = Usage { milliseconds, peak_bytes: peak_of_children()? };
    fs::write(report, serde_json::to_vec(&usage)?)?;
    Ok(())
}

fn peak_of_children() -> io::Result<u64> {
    // SAFETY: `rusage` is all integers.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: the pointer is to a whole `rusage`.
    match unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) } {
        0 => Ok(usage.ru_maxrss as u64 * KIB),
        _ => Err(io::Error::last_os_error()),
    }
}
