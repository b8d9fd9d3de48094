//! Runs the `micro` suite for aarch64 on another host, through `.ci/aarch64`.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use unbar::Target;

use crate::harness::{Harness, PROFILE};
use crate::table::{Report, Table};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../.ci/aarch64");

pub fn micro(harness: &Harness, target: Target) -> Result<Vec<Table>> {
    ensure!(target == Target::Aarch64, "{target} can be measured only on such a host");
    let effort = harness.scaled(format!("--repeats={}", harness.repeats()), "--quick".into());
    let output = Command::new(SCRIPT)
        .args(["run", "--profile", PROFILE, "--package", env!("CARGO_PKG_NAME")])
        .args(["--", "micro", "--format=json", &effort])
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {SCRIPT}"))?;
    ensure!(output.status.success(), "the emulated run failed ({})", output.status);
    let report: Report =
        serde_json::from_slice(&output.stdout).context("cannot read the emulated run's report")?;
    Ok(report.tables)
}
