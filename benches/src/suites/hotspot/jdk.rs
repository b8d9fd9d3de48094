//! The peer: a JDK, its collectors and its log of pauses.

use std::fmt::{self, Display};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::process::Pause;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/java");

#[derive(Clone, Copy, PartialEq)]
pub enum Collector {
    Serial,
    Parallel,
    G1,
    /// G1, aiming at pauses of 10 ms instead of 200.
    HurriedG1,
}

impl Collector {
    /// The peer is the best of these.
    pub const CANDIDATES: [Self; 3] = [Self::Serial, Self::Parallel, Self::G1];

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Serial => &["-XX:+UseSerialGC"],
            Self::Parallel => &["-XX:+UseParallelGC"],
            Self::G1 => &["-XX:+UseG1GC"],
            Self::HurriedG1 => &["-XX:+UseG1GC", "-XX:MaxGCPauseMillis=10"],
        }
    }
}

impl Display for Collector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Serial => "Serial",
            Self::Parallel => "Parallel",
            Self::G1 => "G1",
            Self::HurriedG1 => "G1, 10 ms goal",
        })
    }
}

pub struct Jdk {
    java: PathBuf,
    pub version: String,
}

impl Jdk {
    /// `None` if none was named, and there is none to be found.
    pub fn find(named: Option<&Path>) -> Result<Option<Self>> {
        let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let chosen =
            named.map(PathBuf::from).or(home.map(|home| Path::new(&home).join("bin/java")));
        let java = chosen.clone().unwrap_or("java".into());
        let version = match Command::new(&java).arg("--version").output() {
            Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => {
                return Ok(None);
            }
            version => version.with_context(|| format!("cannot run {}", java.display()))?,
        };
        ensure!(version.status.success(), "`{} --version` failed", java.display());
        let version = String::from_utf8_lossy(&version.stdout);
        Ok(Some(Self { java, version: version.lines().last().unwrap_or("of no version").into() }))
    }

    /// Compiles all of `benches/java`.
    pub fn compile(&self, classes: &Path) -> Result<()> {
        let mut javac = Command::new(&self.java);
        javac.args(["--module", "jdk.compiler/com.sun.tools.javac.Main", "-d"]).arg(classes);
        // Otherwise a program's one concatenation costs HotSpot tens of milliseconds of linking.
        javac.arg("-XDstringConcat=inline");
        for entry in fs::read_dir(SOURCES).with_context(|| format!("cannot read {SOURCES}"))? {
            let path = entry?.path();
            javac.args(path.extension().is_some_and(|it| it == "java").then_some(path));
        }
        let output = javac.output()?;
        let messages = [output.stdout, output.stderr].concat();
        let (java, messages) = (self.java.display(), String::from_utf8_lossy(&messages));
        ensure!(
            output.status.success(),
            "{java} must be of a JDK, release 17 or later: {messages}"
        );
        Ok(())
    }

    /// All else is left at its default.
    pub fn command(&self, collector: Collector, heap: u64) -> Command {
        let mut java = Command::new(&self.java);
        java.args(collector.flags()).arg(format!("-Xmx{heap}"));
        java
    }
}

/// The flag that writes what [`pauses`] reads.
pub fn log_flag(file: &Path) -> String {
    format!("-Xlog:gc:file=\"{}\":uptimemillis:filecount=0", file.display())
}

pub fn pauses(log: &str) -> Result<Vec<Pause>> {
    let parse = |line: &str| {
        let ended_ms = line.strip_prefix('[')?.split_once("ms]")?.0.parse().ok()?;
        let milliseconds = line.rsplit_once(' ')?.1.strip_suffix("ms")?.parse().ok()?;
        Some(Pause { ended_ms, milliseconds })
    };
    let lines = log.lines().filter(|line| line.contains(") Pause "));
    lines.map(|line| parse(line).with_context(|| format!("cannot read `{line}`"))).collect()
}

#[test]
fn only_pauses_are_read_from_the_log() {
    let log = "[3ms] Using G1\n\
        [81ms] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 23M->9M(388M) 7.250ms\n\
        [90ms] GC(1) Concurrent Mark Cycle\n\
        [140ms] GC(1) Pause Remark 40M->40M(388M) 0.500ms\n\
        [150ms] GC(1) Concurrent Mark Cycle 60.125ms\n";
    let read: Vec<_> =
        pauses(log).unwrap().iter().map(|it| (it.ended_ms, it.milliseconds)).collect();
    assert_eq!(read, [(81.0, 7.25), (140.0, 0.5)]);
    assert!(pauses("[81ms] GC(0) Pause Young 7 s").is_err());
}
