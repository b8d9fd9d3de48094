//! Runs `javac`, `java` and Unbar.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, io, thread};

use libtest_mimic::Failed;
use tempfile::TempDir;
use unbar::{Capture, CompileOptions, Grants, Module, Program, Vm};
use unbar_java::Library;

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
    /// Without one, its tools are on the `PATH`.
    home: Option<PathBuf>,
    scratch: TempDir,
    compiled: Mutex<BTreeMap<String, Result<(), Failed>>>,
}

fn java_home() -> Option<PathBuf> {
    env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from)
}

fn tool(home: Option<&Path>, name: &str) -> Command {
    Command::new(home.map_or_else(|| name.into(), |home| home.join("bin").join(name)))
}

/// `java`, ready for the name of a class among `classes`.
pub fn java(classes: &Path) -> Command {
    java_of(java_home().as_deref(), classes)
}

fn java_of(home: Option<&Path>, classes: &Path) -> Command {
    // Unbar always prints UTF-8, with the number formats of English.
    let settings = [
        "-Dfile.encoding=UTF-8",
        "-Dstdout.encoding=UTF-8",
        "-Duser.language=en",
        "-Duser.country=US",
    ];
    let mut java = tool(home, "java");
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
        Self::at(java_home())
    }

    pub fn at(home: Option<PathBuf>) -> io::Result<Option<Self>> {
        let Ok(version) = tool(home.as_deref(), "javac").arg("--version").output() else {
            return Ok(None);
        };
        let text = String::from_utf8_lossy(&version.stdout);
        let mut numbers = text.split(|c: char| !c.is_ascii_digit());
        let Some(release) = numbers.find_map(|number| number.parse().ok()) else { return Ok(None) };
        Ok(Some(Self { release, home, scratch: TempDir::new()?, compiled: Mutex::default() }))
    }

    /// Its own class library, if Unbar supports that.
    pub fn library(&self) -> Option<Library> {
        self.home
            .as_ref()
            .map_or_else(unbar_java::Jdk::find, unbar_java::Jdk::open)
            .ok()
            .map(Library::Jdk)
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
            let mut javac = tool(self.home.as_deref(), "javac");
            javac.args(QUICK_START.map(|flag| format!("-J{flag}")));
            javac
                .args(["-encoding", "UTF-8", "--release", &release.to_string(), "-d"])
                .arg(&classes);
            succeed(javac.args(sources))
        };
        self.compiled.lock()?.entry(name.into()).or_insert_with(compile).clone()?;
        Ok(classes)
    }

    pub fn run(&self, classes: &Path, main: &str) -> Result<Outcome, Failed> {
        let ended = java_of(self.home.as_deref(), classes).arg(main).output()?;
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
    /// The two before at once, for programs that are too large to compile whole.
    TieredStress,
}

/// A prime, so that collections do not keep in step with a program's loops.
const ALLOCATIONS_BETWEEN_COLLECTIONS: u64 = 31;

pub fn run_unbar(module: Module, mode: Mode) -> Result<Outcome, Failed> {
    let run = move || {
        let is_stress = matches!(mode, Mode::Stress | Mode::TieredStress);
        let is_tiered = matches!(mode, Mode::Tiered | Mode::TieredStress);
        let when = if is_tiered { unbar::CompileMode::Tiered } else { Default::default() };
        let options = CompileOptions::default().compile(when).check_claims(is_stress);
        let mut program = module.compile(&options)?;
        if mode == Mode::Plain {
            let mut saved = Vec::new();
            program.save(&mut saved)?;
            // SAFETY: these are the bytes that were just saved.
            program = unsafe { Program::load(&saved[..]) }?;
        }
        let capture = Capture::default();
        let mut builder =
            Vm::builder(&program).output(capture.clone()).grants(Grants::all().input(io::empty()));
        if is_stress {
            builder = builder.verify_heap(true).gc_stress(ALLOCATIONS_BETWEEN_COLLECTIONS);
        }
        let status = builder.build()?.run_main(&[])?;
        Ok(Outcome { output: String::from_utf8_lossy(&capture.bytes()).into(), status })
    };
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(run()).is_ok());
    receiver.recv_timeout(PATIENCE).map_err(|_| "it hung or panicked")?
}
