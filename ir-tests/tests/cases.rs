//! Tries each IR file in each of its modes, as the test `TOPIC/FILE::MODE`.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use libtest_mimic::{Arguments, Failed, Trial};
use unbar_ir_tests::{Case, Mode};
use walkdir::WalkDir;

/// Far longer than any case needs, even under emulation. It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// Each folder of cases, from this crate, with what its tests' names start with.
const FOLDERS: [(&str, &str); 3] =
    [("cases", ""), ("../jit/tests/barrier", "barrier/"), ("../benches/workloads", "workloads/")];

fn main() -> Result<ExitCode, walkdir::Error> {
    let mut trials = Vec::new();
    for (folder, prefix) in FOLDERS {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "ir") {
                let stem = path.strip_prefix(&root).unwrap_or(&path).with_extension("");
                let name = format!("{prefix}{}", stem.display());
                let unreadable = |failure| vec![Trial::test(&name, || Err(failure))];
                trials.extend(trials_of(&name, &path).unwrap_or_else(unreadable));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn trials_of(name: &str, path: &Path) -> Result<Vec<Trial>, Failed> {
    let case = Arc::new(Case::parse(&path.display().to_string(), &fs::read_to_string(path)?)?);
    let trial = |mode| {
        let case = Arc::clone(&case);
        Trial::test(format!("{name}::{mode}"), move || check_patiently(case, mode))
    };
    Ok(case.modes()?.into_iter().map(trial).collect())
}

fn check_patiently(case: Arc<Case>, mode: Mode) -> Result<(), Failed> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(case.check(mode)));
    match receiver.recv_timeout(PATIENCE) {
        Ok(verdict) => Ok(verdict?),
        Err(RecvTimeoutError::Timeout) => Err("it did not end".into()),
        Err(RecvTimeoutError::Disconnected) => Err("it panicked".into()),
    }
}
