//! `unbar build`, and the executables that it writes.

use std::fs;
use std::path::{Path, PathBuf};

use unbar::PassSet;
use unbar_ir_tests::{Case, ExpectedEnding, Mode};
use walkdir::WalkDir;

use crate::java::with_echo;
use crate::{Folder, Ran, assert_contains, parse_report};

const RUNNER: &str = env!("CARGO_BIN_EXE_unbar-runner");
const SUM: &str = "func @main(%a: i64, %b: i32): i32 {\n  print %a\n  ret %b\n}";

impl Folder {
    /// Builds `out`.
    pub fn built(self, line: &str) -> Self {
        assert_eq!(self.unbar(&format!("build {line} -o out")).report(), "");
        self
    }

    fn out(&self, options: &str, words: &[impl AsRef<std::ffi::OsStr>]) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::new(self.path("out"));
        command.current_dir(self.0.path()).env_clear().env("UNBAR_OPTIONS", options).args(words);
        command
    }

    pub fn run_out(&self, options: &str, words: &str) -> Ran {
        Ran::of(&mut self.out(options, &words.split_whitespace().collect::<Vec<_>>()))
    }
}

fn sum() -> Folder {
    Folder::new().with("sum.ir", SUM).built("sum.ir")
}

#[test]
fn an_executable_behaves_as_run_does() {
    let folder = sum();
    for words in ["7 0", "-7 5", "7", "--help 0", "-- 1"] {
        let (built, run) =
            (folder.run_out("", words), folder.unbar(&format!("run sum.ir -- {words}")));
        assert_eq!(format!("{built:?}"), format!("{run:?}"));
    }
    assert_eq!(folder.run_out("", "-7 5").exits(5).stdout, "-7\n");
}

#[test]
fn an_executable_catches_traps_and_names_their_frames() {
    let source = r#"
        func @fail() {
          trap "planted" at "a.ml":3
        }
        func @main() {
          call @fail() catch_all caught
          ret
        caught(%e: Object):
          %trap = cast %e, Trap
          %text = trap_text %trap
          %name = frame_function %trap, 0
          %file = frame_file %trap, 0
          write %text, " in ", %name, " of ", %file
          ret
        }"#;
    let folder = Folder::new().with("caught.ir", source).built("caught.ir");
    assert_eq!(folder.run_out("", "").report(), "planted in fail of a.ml");
}

#[test]
fn java_reads_its_arguments_when_it_runs() {
    let folder = with_echo().built("Echo.class --passes none");
    fs::remove_file(folder.path("Echo.class")).unwrap();
    assert_eq!(folder.run_out("", "grüß𝄞 2").report(), "grüß𝄞\n");
    assert_eq!(Ran::of(&mut folder.out("", &[""])).report(), "\n");
    folder.run_out("", "").says("at @Echo.main").fails_with(3, "index out of bounds");
}

#[test]
fn the_options_come_from_a_variable() {
    let folder = Folder::new().built("arrays.ir");
    let options =
        "--no-tlab --stats --stats-json 'the stats.json' --nmt summary --nmt-json memory.json";
    folder.run_out(options, "3 100").exits(0).says("TLAB").says("Native memory");
    folder.unbar("run arrays.ir --no-tlab --stats-json run.json -- 3 100").exits(0);
    let sites = |name| parse_report(&folder.read(name))["tlab"]["outside_sites"].clone();
    assert_eq!(sites("the stats.json"), sites("run.json"));
    assert_eq!(sites("run.json")[0]["function"], "main");
    parse_report(&folder.read("memory.json"));
    folder.run_out("--passes none", "").says("UNBAR_OPTIONS").fails_with(2, "--passes");
    folder.run_out("--heap '1m", "").fails_with(2, "inside a quotation");
    folder.run_out("--stats-json out", "1 1").fails_with(2, "would overwrite");
}

#[test]
fn the_runner_has_no_compiler() {
    let has = |file, text: &str| {
        let bytes = fs::read(file).unwrap();
        String::from_utf8_lossy(&bytes).contains(text)
    };
    for message in ["Cranelift refused", "expected a `}` to close", "it inherits from itself"] {
        assert!(has(env!("CARGO_BIN_EXE_unbar"), message), "{message}");
        assert!(!has(RUNNER, message), "{message}");
    }
}

#[test]
fn a_damaged_executable_says_so() {
    let folder = sum();
    let whole = fs::read(folder.path("out")).unwrap();
    let runner = fs::metadata(RUNNER).unwrap().len() as usize;
    let mut changed = whole.clone();
    changed[whole.len() - 40] ^= 1;
    for (bytes, message) in
        [(&changed[..], "checksum"), (&whole[..runner + 99], "holds no program")]
    {
        fs::write(folder.path("bytes"), bytes).unwrap();
        // A file that this process has had open for writing may still be busy in another test's child.
        assert_cmd::Command::new("cp").args([folder.path("bytes"), folder.path("out")]).unwrap();
        folder.run_out("", "1 0").fails_with(1, message);
    }
}

#[test]
fn what_cannot_be_built_is_refused_and_nothing_is_lost() {
    let folder = sum().with("no-main.ir", "class A {}").with("host.ir", "extern func @f()");
    let before = fs::read(folder.path("out")).unwrap();
    let unbar = env!("CARGO_BIN_EXE_unbar");
    let other = if cfg!(target_arch = "x86_64") { "aarch64" } else { "x86_64" };
    for (line, status, message) in [
        ("no-main.ir -o out", 1, "no `func @main`"),
        ("host.ir -o out", 1, "extern func @f"),
        ("sum.ir -o sum.ir", 2, "would overwrite the input"),
        ("sum.ir -o .", 2, "regular file"),
        ("sum.ir -o absent/out", 1, "cannot create absent/out"),
        ("sum.ir -o out --runner absent", 1, "cannot use absent"),
        ("sum.ir -o out --runner sum.ir", 1, "no Linux executable"),
        (&format!("sum.ir -o out --runner {unbar}"), 1, "not the `unbar-runner` of this build"),
        (&format!("sum.ir -o out --target {other}"), 2, "--runner"),
    ] {
        folder.unbar(&format!("build {line}")).fails_with(status, message);
    }
    assert!(fs::read(folder.path("out")).unwrap() == before);
    let names = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.as_encoded_bytes().starts_with(b".")).count(), 0);
}

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths =
        WalkDir::new(root).sort_by_file_name().into_iter().map(|it| it.unwrap().into_path());
    let paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    assert!(!paths.is_empty());
    paths
}

/// Each case that can run natively meets its expectations as an executable.
fn check_cases(folder: &str) {
    for path in files_in(folder, "ir") {
        let case =
            Case::parse(&path.display().to_string(), &fs::read_to_string(&path).unwrap()).unwrap();
        if !case.modes().unwrap().contains(&Mode::Native(PassSet::all())) {
            continue;
        }
        let folder = Folder::new().with("case.ir", &case.source).built("case.ir");
        let sizes = [
            ("heap", case.settings.heap),
            ("young", case.settings.young),
            ("stack", case.settings.stack),
            ("fiber-stack", case.settings.fiber_stack),
        ];
        let sizes = sizes.iter().filter_map(|(name, size)| Some(format!("--{name} {} ", (*size)?)));
        let options: String = sizes.collect();
        for run in &case.runs {
            let ran =
                folder.out(&options, run.args.as_deref().unwrap_or_default()).output().unwrap();
            let (stderr, name) = (String::from_utf8_lossy(&ran.stderr), &case.name);
            assert_eq!(String::from_utf8_lossy(&ran.stdout), run.output, "{name}: {stderr}");
            let status = match &run.ending {
                None => 0,
                Some(ExpectedEnding::Exit(status)) => *status & 0xff,
                Some(ExpectedEnding::Trap { kind, backtrace }) => {
                    let frames: String =
                        backtrace.iter().map(|at| format!("  at {at}\n")).collect();
                    assert_contains(&stderr, &format!("trap: {kind}\n{frames}"));
                    3
                }
            };
            assert_eq!(ran.status.code(), Some(status), "{name}: {stderr}");
        }
    }
}

#[test]
fn the_ir_cases_pass_as_executables() {
    check_cases("../../ir-tests/cases");
}

#[test]
fn the_workloads_pass_as_executables() {
    check_cases("../../benches/workloads");
}

/// `programs::*::plain` of `unbar-java` runs each of these after saving and loading it.
#[test]
#[ignore = "it needs a JDK of release 25, and takes minutes in a debug build"]
fn the_java_programs_pass_as_executables() {
    let tool = |name: &str| {
        let home = std::env::var_os("JAVA_HOME");
        assert_cmd::Command::new(
            home.map_or(name.into(), |it| Path::new(&it).join("bin").join(name)),
        )
    };
    let (mut folder, sources) = (Folder::new(), files_in("../java/tests/programs", "java"));
    tool("javac")
        .args(["-encoding", "UTF-8", "-d"])
        .arg(folder.path("classes"))
        .args(&sources)
        .unwrap();
    for source in sources.iter().filter(|path| !path.parent().unwrap().ends_with("support")) {
        let class = source.file_stem().unwrap().to_str().unwrap();
        folder = folder.built(&format!("classes --main {class}"));
        let mut java = tool("java");
        java.args(["-Dstdout.encoding=UTF-8", "-Duser.language=en", "-cp"]);
        let (java, built) =
            (Ran::of(java.arg(folder.path("classes")).arg(class)), folder.run_out("", ""));
        assert_eq!((built.status, built.stdout), (java.status, java.stdout), "{class}");
    }
}

/// `.ci/run` installs the emulators, cross-compiles the runner, and then runs these.
#[cfg(target_arch = "x86_64")]
mod emulated {
    use super::*;

    fn run_under(emulator: &str, folder: &Folder, words: &str) -> Ran {
        let line = format!("{emulator} ./out {words}");
        let mut words = line.split_whitespace();
        let mut command = assert_cmd::Command::new(words.next().unwrap());
        Ran::of(command.args(words).current_dir(folder.path("")).env("UNBAR_OPTIONS", "--verify"))
    }

    #[test]
    #[ignore = "it needs qemu, and a runner for aarch64"]
    fn the_other_architecture_runs_ir_and_java() {
        const QEMU: &str = "qemu-aarch64 -R 128G -L /usr/aarch64-linux-gnu";
        let targets = Path::new(RUNNER).ancestors().nth(2).unwrap();
        let runner = targets.join("aarch64-unknown-linux-gnu/debug/unbar-runner");
        let for_aarch64 = format!("--target aarch64 --verify --runner {}", runner.display());

        let folder = Folder::new().built(&format!("arrays.ir {for_aarch64}"));
        let expected = folder.unbar("run arrays.ir -- 3 100").exits(0).stdout;
        assert_eq!(run_under(QEMU, &folder, "3 100").exits(0).stdout, expected);

        let folder = with_echo().built(&format!("Echo.class {for_aarch64}"));
        assert_eq!(run_under(QEMU, &folder, "hello").exits(0).stdout, "hello\n");
        run_under(QEMU, &folder, "").says("at @Echo.main").fails_with(3, "index out of bounds");
    }

    #[test]
    #[ignore = "it needs qemu"]
    fn a_lesser_processor_is_named() {
        let folder = sum();
        assert_eq!(run_under("qemu-x86_64 -cpu Nehalem", &folder, "7 0").exits(0).stdout, "7\n");
        run_under("qemu-x86_64 -cpu core2duo", &folder, "7 0").fails_with(1, "sse4.2");
    }
}
