//! Files, options and streams that every command treats alike.

use crate::{Folder, Ran, assert_contains, unbar, unbar_on};

const COMMANDS: [&str; 6] = ["run", "check", "compare", "explain", "emit", "bench"];

#[test]
fn check_is_silent_about_a_valid_program() {
    assert_eq!(unbar("check cells.ir").report(), "");
}

#[test]
fn an_invalid_program_is_refused_with_its_place() {
    for command in COMMANDS {
        let ran = unbar_on("func @main() {\n  print %missing\n  ret\n}", &format!("{command} -"));
        ran.says("print %missing").fails_with(1, "<stdin>:2:9");
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_the_cause() {
    let folder = Folder::new().with("Main.class", b"\xca\xfe\xba\xbe");
    folder.unbar("run absent.ir").fails_with(1, "cannot read absent.ir: No such file");
    Folder::new().unbar("run .").fails_with(1, "has no `public static void main(String[])`");
    folder.unbar("run Main.class").fails_with(1, "Main.class is damaged");
}

#[test]
fn another_encoding_gets_one_message_that_says_so() {
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for (content, message) in [
        (utf16("\u{feff}// a\r\n// b\r\n", u16::to_le_bytes), "line 1 is not UTF-8"),
        (utf16("// a\r\n// b\r\n", u16::to_le_bytes), "UTF-16"),
        (utf16("// a\n// b\n", u16::to_be_bytes), "UTF-16"),
        (b"// a\n// caf\xe9\n".to_vec(), "line 2 is not UTF-8"),
    ] {
        let ran = Folder::new().with("saved.ir", content).unbar("check saved.ir");
        assert_eq!(ran.stderr.matches("error").count(), 1, "{ran:?}");
        ran.fails_with(1, message);
    }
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
fn an_option_that_would_do_nothing_is_wrong_usage() {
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
    let mut bench = folder.command("bench cells.ir -o trap.ir");
    Ran::of(bench.args(["--variant", "--profile trap.ir", "--", "1"]))
        .fails_with(2, "would overwrite");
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
    for command in COMMANDS.into_iter().chain(["import", "inspect", "plot"]) {
        assert_contains(
            &unbar(&format!("{command} --help")).report(),
            &format!("\n  unbar {command} "),
        );
        assert_contains(&script, command);
    }
}
