//! A seeded round of random programs, and proof that it can fail.

use std::collections::BTreeSet;
use std::env;
use std::process::Command;
use std::time::Duration;

use unbar::{Module, Pass};
use unbar_ir_tests::Case;
use unbar_ir_tests::random::{Round, Subject, Symptom, Trial, Worker};

const COUNT_VARIABLE: &str = "UNBAR_RANDOM_PROGRAMS";
const DEFAULT_COUNT: u64 = 300;

/// A smaller round may miss a pass by chance.
const ENOUGH_FOR_EVERY_PASS: u64 = 100;

/// Far longer than a program needs, even under emulation.
const PATIENCE: Duration = Duration::from_secs(120);

fn subjects() -> impl Iterator<Item = Subject> {
    (0..2000).map(Subject::new)
}

#[test]
fn random_programs_agree() {
    let count = env::var(COUNT_VARIABLE).map_or(DEFAULT_COUNT, |count| count.parse().unwrap());
    let round = Round {
        seeds: 0..count,
        jobs: 2,
        executable: env!("CARGO_BIN_EXE_unbar-fuzz").into(),
        patience: PATIENCE,
        max_failures: 1,
    };
    let summary = round.run(|_| {}).unwrap();
    if let Some(finding) = summary.findings.first() {
        panic!("a random program failed:\n{finding}");
    }
    assert_eq!(summary.agreed, count);
    if count >= ENOUGH_FOR_EVERY_PASS {
        for &pass in Pass::ALL {
            assert!(summary.firings(pass) > 0, "`{pass}` never fired:\n{summary}");
        }
        let trapped: u64 = summary.traps.values().sum();
        assert!((count / 25..count / 3).contains(&trapped), "too few or many traps:\n{summary}");
    }
}

#[test]
fn a_seed_always_gives_the_same_program() {
    let [first, again, other] = [7, 7, 8].map(|seed| Subject::new(seed).trial().source);
    assert_eq!(first, again);
    assert_ne!(first, other);
}

/// The round itself sees too few to find a rare mistake of the generator's.
#[test]
fn programs_are_valid_and_end_in_and_catch_every_kind_of_trap() {
    let (mut traps, mut printed) = (BTreeSet::new(), BTreeSet::new());
    let caught = "assertion failed, bad array store, bad cast, café, division by zero, \
        index out of bounds, negative array length, null reference, out of memory, \
        stack overflow 1024, unlock without lock, wait or notify without lock";
    for (seed, subject) in subjects().enumerate() {
        let file = subject.trial().test_file().unwrap_or_else(|why| panic!("seed {seed}: {why}"));
        traps.extend(
            file.lines().find_map(|line| line.strip_prefix("// trap: ").map(str::to_owned)),
        );
        let output = file.lines().filter_map(|line| line.strip_prefix("// output: "));
        printed.extend(output.filter_map(|line| caught.split(", ").find(|&kind| kind == line)));
    }
    let kinds = "assertion failed, bad array store, bad cast, bad resume, bad suspend, \
        division by zero, gave up, index out of bounds, negative array length, null reference, \
        uncaught exception, unlock without lock, wait or notify without lock";
    assert_eq!(Vec::from_iter(traps).join(", "), kinds);
    assert_eq!(Vec::from_iter(printed).join(", "), caught);
}

#[test]
fn programs_use_every_instruction() {
    let sources: String = subjects().map(|subject| subject.trial().source).collect();
    let words: BTreeSet<&str> = sources.split_whitespace().collect();
    let wanted = "add sub mul div rem udiv urem and or xor shl shr ushr min max neg not abs sqrt \
        floor ceil sin cos exp log pow eq ne lt le gt ge ult ule ugt uge select convert zext \
        bitcast new load len store arraycopy is cast call catch spawn join lock unlock atomic_load \
        atomic_store cas print write hash clock blackhole assert minor full mark finish jump br \
        switch ret tailcall throw trap interface extends implements method export at holds_lock wait notify \
        notify_all yield fence argument argument_count inline cold new_immortal pack nonnull \
        add_overflows sub_overflows mul_overflows mulhi umulhi clz ctz popcount rotl rotr trunc \
        nearest copysign fma weak weak_key weak_value weak_queue next_cleared catch_all backtrace \
        trap_text frame_count frame_function frame_file frame_line fiber resume suspend finished";
    let missing: Vec<_> = wanted.split(' ').filter(|word| !words.contains(word)).collect();
    assert!(missing.is_empty(), "never generated: {missing:?}");
}

#[test]
fn native_code_calls_a_real_host() {
    for name in ["host.mix", "host.keep", "host.swap", "host.relay"] {
        let calls =
            |trial: &Trial| trial.settings.host && trial.source.contains(&format!("call @{name}("));
        let trial = subjects().map(|subject| subject.trial()).find(calls).unwrap();
        let module = Module::parse("random.ir", &trial.source).unwrap();
        let words = [trial.argument.to_string()];
        let program = trial.settings.compile(&module, trial.passes, &words).unwrap();
        assert!(program.module().externs().any(|declared| declared == name));
    }
}

/// What the comparison says when the compiler sees `wrong` in place of `right`.
fn symptom_of_planted(trial: &Trial, right: &str, wrong: &str) -> Option<Symptom> {
    let planted = trial.source.contains(right).then(|| trial.source.replace(right, wrong))?;
    trial.check_compiling(&planted).err().map(|failure| failure.symptom)
}

#[test]
fn a_planted_fault_is_found_and_shrunk_to_a_test_file() {
    let fails =
        |trial: &Trial| symptom_of_planted(trial, "= xor", "= or") == Some(Symptom::Printed);
    // A fault in another function would keep its callers too, and the classes in their signatures.
    let only_in_main = |source: &str| source.find("= xor") > source.find("func @main");
    let mut candidates = subjects().filter(|subject| only_in_main(&subject.trial().source));
    let subject = candidates.find(|subject| fails(&subject.trial())).unwrap();
    let shrunk = subject.shrink(fails).trial();
    assert!(fails(&shrunk));
    assert!(shrunk.source.lines().count() <= 25, "still long:\n{}", shrunk.source);

    let file = shrunk.test_file().unwrap();
    for (text, passes) in [(file.replace("= xor", "= or"), false), (file, true)] {
        let case = Case::parse("shrunk.ir", &text).unwrap();
        let all_pass = case.modes().unwrap().into_iter().all(|mode| case.check(mode).is_ok());
        assert_eq!(all_pass, passes, "{text}");
    }
}

#[test]
fn a_backtrace_that_is_one_line_off_is_found() {
    let symptom = subjects()
        .find_map(|subject| symptom_of_planted(&subject.trial(), "func @main", "\nfunc @main"));
    assert_eq!(symptom, Some(Symptom::Native));
}

#[test]
fn a_worker_that_dies_or_stalls_is_a_failure() {
    let scripts = [
        (
            "read -r request; echo last words >&2; kill -KILL $$",
            PATIENCE,
            Symptom::Crash,
            "last words",
        ),
        ("read -r request; read -r another", Duration::from_millis(10), Symptom::Hang, ""),
    ];
    for (script, patience, symptom, detail) in scripts {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let mut worker = Worker::new(command, patience);
        // The second trial needs a new process.
        for subject in subjects().take(2) {
            let failure = worker.check(&subject.trial()).unwrap().unwrap_err();
            assert_eq!(failure.symptom, symptom);
            assert!(failure.detail.contains(detail), "{failure}");
        }
    }
}
