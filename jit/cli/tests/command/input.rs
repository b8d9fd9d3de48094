//! Files, options and streams that every command treats alike.

use crate::{Folder, Ran, assert_contains, unbar, unbar_on};

const COMMANDS: [&str; 6] = ["run", "check", "compare", "explain", "emit", "bench"];

#[test]
fn check_is_silent_about_a_valid_program() {
    assert_eq!(unbar("check cells.ir").report(), "");
}

#[test]
fn an_invalid_program_fails_with_with_its_place() {
    for command in COMMANDS {
        let ran = unbar_on("func @main() {\n  print %missing\n  ret\n}", &format!("{command} -"));
        ran.says("print %missing").fails_with(1, "<stdin>:2:9");
    }
}

#[test]
fn what_cannot_be_read_fails_with_with_the_cause() {
    let utf16: Vec<u8> = "\u{feff}func".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = Folder::new().with("wide.ir", utf16).with("Main.class", b"\xca\xfe\xba\xbe");
    folder.unbar("run absent.ir").fails_with(1, "cannot read absent.ir: No such file");
    Folder::new().unbar("run .").fails_with(1, "has no `public static void main(String[])`");
    folder.unbar("check wide.ir").fails_with(1, "not UTF-8");
    folder.unbar("run Main.class").fails_with(1, "Main.class is damaged");
}

#[test]
fn the_way_a_file_was_saved_changes_no_report() {
    let plain = Folder::new();
    let text = plain.read("cells.ir");
    let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    let saved = Folder::new().with("cells.ir", windows);
    for line in ["run cells.ir -- 4", "explain cells.ir", "compare cells.ir --static --by site"] {
        assert_eq!(saved.unbar(line).report(), plain.unbar(line).report());
    }
}

#[test]
fn an_option_that_would_do_nothing_fails_with() {
    for (line, option) in [
        ("run trap.ir --interpret --stats", "--stats"),
        ("run trap.ir --interpret --verify", "--verify"),
        ("run trap.ir --interpret --passes none", "--passes"),
        ("run trap.ir --no-tlab --tlab-size 4k", "--tlab-size"),
        ("compare trap.ir --static --heap 1g", "--heap"),
        ("explain trap.ir --gc-stress 1", "--run"),
        ("emit trap.ir --stage ir --barriers call", "--barriers"),
    ] {
        unbar(line).fails_with(2, option);
    }
}

#[test]
fn a_wrong_value_is_wrong_usage() {
    unbar("run trap.ir --passes stak").fails_with(2, "heap-check");
    unbar("run trap.ir --heap lots").fails_with(2, "such as");
    unbar("run trap.ir --heap 1").fails_with(2, "too small");
    unbar("run trap.ir --gc-stress 0").fails_with(2, "--gc-stress");
    unbar("run cells.ir 10").fails_with(2, "after `--`");
    unbar("").fails_with(2, "Usage");
}

#[test]
fn a_program_with_an_extern_can_be_examined_but_not_run() {
    let program = "extern func @tick()\nfunc @main() {\n  call @tick()\n  ret\n}";
    for line in ["run -", "run - --interpret", "compare -", "bench -", "explain - --run"] {
        unbar_on(program, line).fails_with(1, "extern func @tick");
    }
    for line in ["check -", "compare - --static", "explain -", "emit - --stage asm"] {
        unbar_on(program, line).exits(0);
    }
}

#[test]
fn a_report_never_overwrites_the_program() {
    let folder = Folder::new();
    let before = folder.read("trap.ir");
    for line in ["emit trap.ir -o ./trap.ir", "run trap.ir --stats-json trap.ir"] {
        folder.unbar(line).fails_with(2, "would overwrite the input");
    }
    assert_eq!(folder.read("trap.ir"), before);
}

#[test]
fn colour_is_for_those_who_want_it() {
    let folder = Folder::new();
    let coloured = |line: &str, variables: &[(&str, &str)]| {
        let ran = Ran::of(folder.command(line).envs(variables.iter().copied()));
        (ran.stdout + &ran.stderr).contains('\x1b')
    };
    for line in ["compare cells.ir --static", "check absent.ir"] {
        assert!(!coloured(line, &[]));
        assert!(coloured(line, &[("CLICOLOR_FORCE", "1")]));
        assert!(!coloured(line, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    }
}

#[test]
fn every_command_has_an_example_and_completes() {
    let script = unbar("completions bash").report();
    for command in COMMANDS {
        assert_contains(
            &unbar(&format!("{command} --help")).report(),
            &format!("\n  unbar {command} "),
        );
        assert_contains(&script, command);
    }
}
