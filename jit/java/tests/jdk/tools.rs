//! Runs `javac`, `java` and Unbar.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, io, thread};

use libtest_mimic::Failed;
use tempfile::TempDir;
use unbar::{Capture, CompileOptions, Module, Program, Vm};

pub const OLDEST_RELEASE: u16 = 8;
pub const NEWEST_RELEASE: u16 = 25;

/// These runs are short, so the optimising compiler and the parallel collectors would only cost time.
const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/// Far longer than any program needs. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(180);

/// What a program printed to standard output, and how it ended.
pub struct Outcome {
    pub output: String,
    pub status: i32,
}

pub struct Jdk {
    pub release: u16,
    scratch: TempDir,
    compiled: Mutex<BTreeMap<String, Result<(), Failed>>>,
}

fn tool(name: &str) -> Command {
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    Command::new(home.map_or_else(|| name.into(), |home| Path::new(&home).join("bin").join(name)))
}

/// `java`, ready for the name of a class among `classes`.
pub fn java(classes: &Path) -> Command {
    // Unbar always prints UTF-8, with the number formats of English.
    let settings = ["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-Duser.language=en"];
    let mut java = tool("java");
    java.args(QUICK_START).args(settings).arg("-cp").arg(classes);
    java
}

pub fn succeed(command: &mut Command) -> Result<(), Failed> {
    let output = command.output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    if output.status.success() { Ok(()) } else { Err(format!("{command:?}\n{errors}").into()) }
}

impl Jdk {
    /// Java 8 counts as none, since its `javac` has neither `--version` nor `--release`.
    pub fn find() -> io::Result<Option<Self>> {
        let Ok(version) = tool("javac").arg("--version").output() else { return Ok(None) };
        let text = String::from_utf8_lossy(&version.stdout);
        let mut numbers = text.split(|c: char| !c.is_ascii_digit());
        let Some(release) = numbers.find_map(|number| number.parse().ok()) else { return Ok(None) };
        Ok(Some(Self { release, scratch: TempDir::new()?, compiled: Mutex::default() }))
    }

    /// Compiles the sources once for each `name`, and returns the folder of their classes.
    pub fn compile(
        &self,
        name: &str,
        release: u16,
        sources: &[PathBuf],
    ) -> Result<PathBuf, Failed> {
        let classes = self.scratch.path().join(name);
        let compile = || {
            let mut javac = tool("javac");
            javac.args(QUICK_START.map(|flag| format!("-J{flag}")));
            javac.args(["--release", &release.to_string(), "-d"]).arg(&classes);
            succeed(javac.args(sources))
        };
        self.compiled.lock()?.entry(name.into()).or_insert_with(compile).clone()?;
        Ok(classes)
    }

    pub fn run(&self, classes: &Path, main: &str) -> Result<Outcome, Failed> {
        let ended = java(classes).arg(main).output()?;
        let status = ended.status.code().ok_or("a signal ended `java`")?;
        Ok(Outcome { output: String::from_utf8(ended.stdout)?, status })
    }
}

/// How Unbar runs a module. All use all passes.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Saved and loaded again, as an executable's program is.
    Plain,
    /// Under `--verify`, with frequent collections.
    Stress,
    /// Compiled as it runs, as by a plain `unbar run`.
    Tiered,
}

/// A prime, so that collections do not keep in step with a program's loops.
const ALLOCATIONS_BETWEEN_COLLECTIONS: u64 = 31;

pub fn run_unbar(module: Module, mode: Mode) -> Result<Outcome, Failed> {
    let run = move || {
        let when =
            if mode == Mode::Tiered { unbar::CompileMode::Tiered } else { Default::default() };
        let options = CompileOptions::default().compile(when).check_claims(mode == Mode::Stress);
        let mut program = module.compile(&options)?;
        if mode == Mode::Plain {
            let mut saved = Vec::new();
            program.save(&mut saved)?;
            // SAFETY: these are the bytes that were just saved.
            program = unsafe { Program::load(&saved[..]) }?;
        }
        let capture = Capture::default();
        let mut builder = Vm::builder(&program).output(capture.clone());
        if mode == Mode::Stress {
            builder = builder.verify_heap(true).gc_stress(ALLOCATIONS_BETWEEN_COLLECTIONS);
        }
        let status = builder.build()?.run_main(&[])?;
        Ok(Outcome { output: String::from_utf8_lossy(&capture.bytes()).into(), status })
    };
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(run()).is_ok());
    receiver.recv_timeout(PATIENCE).map_err(|_| "it hung or panicked")?
}
