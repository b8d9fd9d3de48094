//! The runner must fail a case whose expectations are wrong, and a file that it cannot understand.

use unbar::PassSet;
use unbar_ir_tests::{Case, Mode, Settings};

/// Prints its argument, stores one reference, and traps on line 9 if the argument is 0.
const PROGRAM: &str = "\
class Node {
  next: Node
}
func @main(%n: i64) {
  %node = new Node
  store %node.next, %node
  blackhole %node
  print %n
  %n = div 1, %n
  ret
}
";

/// `directives` are separated by semicolons.
fn case(source: &str, directives: &str) -> Result<Case, String> {
    let comments: String = directives.split(';').map(|text| format!("// {text}\n")).collect();
    Case::parse("planted.ir", &format!("{source}{comments}"))
}

#[track_caller]
fn assert_tells_apart(source: &str, mode: Mode, right: &str, wrong: &[&str]) {
    case(source, right).unwrap().check(mode).unwrap();
    for directives in wrong {
        let verdict = case(source, directives).unwrap().check(mode);
        assert!(verdict.is_err(), "{mode} accepted `{directives}`");
    }
}

#[test]
fn every_mode_that_runs_notices_wrong_output_and_endings() {
    let right = "args: 1;output: 1;args: 0;output: 0;trap: division by zero";
    let wrong = [
        "args: 1;output: 2",
        "args: 1;exit: 0",
        "args: 1;output: 1;output:",
        "args: 1;output: 1;exit: 1",
        "args: 1;output: 1;trap: division by zero",
        "args: 0;output: 0",
        "args: 0;output: 0;trap: bad cast",
        "args: 1;output: 1;args: 2;output: 1",
    ];
    for mode in case(PROGRAM, right).unwrap().modes().unwrap() {
        if mode != Mode::Cross {
            assert_tells_apart(PROGRAM, mode, right, &wrong);
        }
    }
}

#[test]
fn a_backtrace_must_match_whole() {
    let trap = |frames: &str| format!("args: 0;output: 0;trap: division by zero;{frames}");
    let wrong = [trap("at: @main, line 8"), trap("at: @main, line 9;at: @main, line 9")];
    for mode in [Mode::Interpret, Mode::Native(PassSet::all())] {
        assert_tells_apart(PROGRAM, mode, &trap("at: @main, line -6"), &[&wrong[0], &wrong[1]]);
    }
}

#[test]
fn counts_must_match_and_exist() {
    let right = "static none: stores=1;args: 1;output: 1;executed none: stores=1";
    let wrong = [
        "static none: stores=1 barriers=0",
        "static none: stoers=0",
        "args: 1;output: 1;executed none: stores=2",
    ];
    assert_tells_apart(PROGRAM, Mode::Counts, right, &wrong);
}

#[test]
fn errors_must_match_in_place_text_and_number() {
    let source = "func @main() {\n  jump nowhere\n}\n";
    let right = "error: 2:8: nowhere";
    let twice = format!("{right};{right}");
    let wrong = ["error: 1:8: nowhere", "error: 2:9: nowhere", "error: 2:8: elsewhere", &twice];
    assert_tells_apart(source, Mode::Errors, right, &wrong);
    assert!(case(PROGRAM, right).unwrap().check(Mode::Errors).is_err());
}

#[test]
fn a_file_that_cannot_be_understood_fails() {
    let faults = [
        ("Only prose: no directive", "expects nothing"),
        ("args: 1", "a run expects nothing"),
        ("exit: 0;ouptut: 1", "planted.ir:13: `ouptut` is no directive"),
        ("static: stores=1", "`static` is no directive"),
        ("static all:", "key=count"),
        ("static stakc: stores=1", "stakc"),
        ("exit: 0;trap: bad cast", "one `exit` or `trap`"),
        ("at: @main, line 1", "must follow `trap`"),
        ("exit: 0;error: 1:1: text", "nothing else"),
        ("exit: 0;options: --heap lots", "lots"),
        ("exit: 0;skip stress:", "needs a reason"),
        ("exit: 0;skip stres: slow", "no mode `stres`"),
    ];
    for (directives, expected) in faults {
        let message = case(PROGRAM, directives).and_then(|case| case.modes()).unwrap_err();
        assert!(message.contains(expected), "`{directives}` gave: {message}");
    }
}

#[test]
fn skipping_takes_a_mode_or_its_family() {
    let case = case(PROGRAM, "exit: 0;skip interpret,calls,stress,native-none: why").unwrap();
    let names: Vec<_> = case.modes().unwrap().iter().map(Mode::to_string).collect();
    let native = ["all", "baseline", "tiered", "profiled", "misprofiled"];
    assert_eq!(names[0], "cross");
    assert_eq!(names[1..], native.map(|name| format!("native-{name}")));
}

#[test]
fn settings_read_back_as_they_print() {
    let words = "--heap 4m --young 64k --stack 1m --tlab-size 4096 --gc-stress 7 --no-tlab \
                 --no-tlab-resize --verify --barriers call --allocation call";
    let settings: Settings = words.parse().unwrap();
    assert_eq!(settings.young, Some(65536));
    assert_eq!(settings.to_string().parse(), Ok(settings));
}
