//! `unbar run` with several IR files.

use crate::Folder;

const LIBRARY: &str = "export static @calls: i64
export func @halve(%n: i64, %by: i64): i64 {
  %half = div %n, %by
  ret %half
}
func @private() {
  ret
}
func @main() {
  print \"library\"
  ret
}";

const PROGRAM: &str = "func @main(%by: i64): i32 {
  %half = call @halve(12, %by)
  print %half
  ret 4
}";

fn folder() -> Folder {
    Folder::new().with("library.ir", LIBRARY).with("program.ir", PROGRAM)
}

#[test]
fn each_main_runs_in_turn_and_the_last_gets_the_arguments() {
    let as_saved = format!("\u{feff}{}", PROGRAM.replace('\n', "\r\n"));
    let folder = folder().with("saved.ir", as_saved);
    for options in ["", "--gc-stress 1 --verify", "--tier-stress 1", "--compile baseline"] {
        for file in ["program.ir", "saved.ir"] {
            let ran = folder.unbar(&format!("run library.ir {options} {file} -- 3")).exits(4);
            assert_eq!(ran.stdout, "library\n4\n");
        }
    }
}

#[test]
fn a_backtrace_names_the_later_file() {
    let frames = "at @halve, line 3\n  at @main, line 2 of program.ir\n";
    folder().unbar("run library.ir program.ir -- 0").exits(3).says(frames);
}

#[test]
fn nothing_runs_unless_all_link() {
    let folder = folder()
        .with("bad.ir", "func @main() {\n  call @private()\n  ret\n}")
        .with("empty.ir", "")
        .with("Main.class", "");
    for (files, status, message) in [
        ("library.ir bad.ir", 1, "`@private` is not exported"),
        ("program.ir library.ir", 1, "unknown function `@halve`"),
        ("library.ir library.ir", 1, "`@halve` is already exported by library.ir"),
        ("empty.ir empty.ir", 1, "none of the files has a `func @main`"),
        ("library.ir program.ir", 2, "takes 1 argument, but got 0"),
        ("library.ir program.ir 3", 2, "there is no file `3` to link"),
        ("library.ir Main.class", 2, "only IR files can be linked"),
        ("- -", 2, "only one file can be standard input"),
        ("--interpret library.ir program.ir", 2, "cannot be used with"),
    ] {
        folder.unbar(&format!("run {files}")).fails_with(status, message);
    }
}
