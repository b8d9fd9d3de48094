//! Counts of instructions, which do not depend on what else the machine is doing.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

pub fn is_installed() -> bool {
    Command::new("valgrind").arg("--version").output().is_ok()
}

/// Runs `program`, and writes the count on standard error.
pub fn counting(program: &Path) -> Command {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]);
    valgrind.arg("--fair-sched=yes").arg(program);
    valgrind
}

/// Reads the count of instructions that all threads ran in user mode.
pub fn count_in(messages: &str) -> Result<u64> {
    let count = messages.lines().find_map(|line| line.split_once("refs:"));
    let count = count.with_context(|| format!("valgrind gave no count: {messages}"))?.1;
    Ok(count.trim().replace(',', "").parse()?)
}
