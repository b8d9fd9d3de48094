//! Java as the input of each command. The class is written out here, so that no JDK is needed.

use crate::{Folder, assert_contains, assert_reads, list, parse_report, unbar};

/// `class NAME { static void main(String[] args) { System.out.METHOD(args[0]); } }`
fn echo(name: &str, method: &str) -> Vec<u8> {
    let text = |text: &str| [&[1, 0, text.len() as u8], text.as_bytes()].concat();
    let class = |name: u8| vec![7, 0, name];
    let pair = |tag: u8, first: u8, second: u8| vec![tag, 0, first, 0, second];
    let (field, call, name_and_type) = (9, 10, 12);
    #[rustfmt::skip]
    let pool = [
        /* 1 */ text(name), class(1), text("java/lang/Object"), class(3),
        /* 5 */ text("main"), text("([Ljava/lang/String;)V"), text("Code"),
        /* 8 */ text("java/lang/System"), class(8), text("out"), text("Ljava/io/PrintStream;"),
        /* 12 */ pair(name_and_type, 10, 11), pair(field, 9, 12),
        /* 14 */ text("java/io/PrintStream"), class(14), text(method), text("(Ljava/lang/String;)V"),
        /* 18 */ pair(name_and_type, 16, 17), pair(call, 15, 18),
    ];
    let numbers = |all: &[u16]| all.iter().flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>();
    let header = numbers(&[0xcafe, 0xbabe, 0, 52, pool.len() as u16 + 1]);
    let class_with_one_method = numbers(&[0x21, 2, 4, 0, 0, 1]);
    let main_with_code = numbers(&[9, 5, 6, 1, 7, 0, 22, 3, 1, 0, 10]);
    // getstatic, aload_0, iconst_0, aaload, invokevirtual, return
    let code = vec![0xb2, 0, 13, 0x2a, 0x03, 0x32, 0xb6, 0, 19, 0xb1];
    [header, pool.concat(), class_with_one_method, main_with_code, code, numbers(&[0; 3])].concat()
}

pub fn with_echo() -> Folder {
    Folder::new().with("Echo.class", echo("Echo", "println"))
}

#[test]
fn the_words_are_args_for_a_class_and_for_a_folder() {
    let folder = with_echo();
    assert_eq!(folder.unbar("run Echo.class -- grüß 2").report(), "grüß\n");
    assert_eq!(folder.unbar("run . --interpret -- -7").report(), "-7\n");
    folder.unbar("run . --interpret").fails_with(3, "index out of bounds");
}

#[test]
fn the_imported_ir_runs() {
    let folder = with_echo();
    assert_eq!(folder.unbar("import Echo.class -o echo.ir -- word").report(), "");
    assert_eq!(folder.unbar("run echo.ir --interpret").report(), "word\n");
    assert_eq!(folder.unbar("import Echo.class -o open.ir").report(), "");
    assert_eq!(folder.unbar("run open.ir --interpret -- later 𝄞").report(), "later\n");
}

#[test]
fn the_reports_take_classes() {
    let folder = with_echo();
    assert_eq!(folder.unbar("check Echo.class").report(), "");
    assert_contains(&folder.unbar("emit . --passes none").report(), "func @Echo.main(");
    assert_contains(&folder.unbar("explain . --passes none -- word").report(), "String.java:");
}

#[test]
fn import_lists_what_is_missing_and_who_uses_it() {
    let folder = Folder::new().with("Echo.class", echo("Echo", "shout"));
    let missing = "unresolved: java.io.PrintStream.shout(java.lang.String)";
    folder.unbar("import Echo.class").exits(0).says(missing).says("used by Echo.main(");
    folder.unbar("run Echo.class --interpret -- word").fails_with(3, missing);
}

#[test]
fn main_chooses_among_classes() {
    let folder = with_echo().with("Other.class", echo("Other", "print"));
    folder.unbar("check .").says("Echo, Other").fails_with(1, "--main");
    assert_eq!(folder.unbar("run . --main Other --interpret -- word").report(), "word");
    folder.unbar("check . --main Third").fails_with(1, "no class `Third`");
    unbar("run cells.ir --main Echo").fails_with(2, "--main is for");
    unbar("import cells.ir").fails_with(1, "is not a .class");
}

#[test]
fn a_jar_must_be_an_archive() {
    Folder::new().with("app.jar", "text").unbar("run app.jar").fails_with(1, "cannot read app.jar");
}

#[test]
fn a_class_on_the_class_path_takes_the_place_of_the_file() {
    let folder = with_echo();
    for name in ["out/app", "app.Jar"] {
        std::fs::create_dir_all(folder.path(name)).unwrap();
    }
    let folder = folder.with("out/app/Jar.class", echo("app/Jar", "print"));
    for option in ["-cp out", "--class-path=none:out", "-classpath out/", "-cp none -cp=out"] {
        let line = format!("run {option} app.Jar --interpret -- -cp");
        assert_eq!(folder.unbar(&line).report(), "-cp");
    }
    for line in ["check -cp out: Echo", "check Echo --class-path=", "check out -cp ."] {
        assert_eq!(folder.unbar(line).report(), "");
    }
    assert_contains(&folder.unbar("import -cp out app/Jar").report(), "func @app.Jar.main(");
    folder.unbar("check -cp out Echo").fails_with(1, "the class path `out` has no class `Echo`");
    folder.unbar("check -cp . Echo --main Echo").fails_with(2, "--main is for");
    folder.unbar("check -cp . cells.ir").fails_with(2, "--class-path is for Java");
}

#[test]
fn java_source_is_told_to_be_compiled() {
    let folder = Folder::new().with("Main.java", "public class Main {}");
    folder.unbar("run Main.java").fails_with(1, "compile it with `javac`");
}

#[test]
fn start_up_gets_no_diagnosis_and_no_lines_of_ir() {
    let said = with_echo().unbar("run Echo.class --stats -- word 1").exits(0).stderr;
    assert_reads(&said, "@main i64[] too_large");
    assert!(!said.contains("Diagnosis"), "{said}");
}

#[test]
fn a_damaged_jar_on_the_class_path_is_named() {
    let folder = with_echo().with("lib.jar", "text");
    folder.unbar("check -cp *:. Echo").exits(0).says("warning: cannot read ./lib.jar");
    folder.unbar("check -cp lib.jar Echo").fails_with(1, "cannot read lib.jar");
    folder.unbar("import -cp lib.jar:. Echo -o lib.jar").fails_with(2, "would overwrite the input");
}

#[test]
fn reports_name_the_library() {
    let folder = with_echo();
    assert_contains(&folder.unbar("compare . --static").report(), "(library: builtin)");
    assert_contains(&folder.unbar("explain . --format json").report(), r#""library": "builtin""#);
    folder.unbar("run . --stats -- word").says("library: builtin");
    assert_contains(&folder.unbar("compare . --static --format csv").report(), ",builtin\n");
    folder.unbar("run . --nmt-json memory.json -- word").exits(0);
    assert_contains(&folder.read("memory.json"), r#""library": "builtin""#);
}

#[test]
fn a_jdk_that_cannot_be_used_is_refused_with_the_way_out() {
    let folder = with_echo();
    folder.unbar("run . --library jdk").says("`release`").fails_with(1, "--library builtin");
    let folder = folder.with("release", "JAVA_VERSION=\"11.0.2\"\r\n");
    folder.unbar("run . --jdk .").fails_with(1, "it is Java 11.0.2, and only 17, 21 and 25");
    assert_eq!(folder.unbar("run . -- word").report(), "word\n");
    let mut for_21 = echo("Echo", "println");
    for_21[7] = 65;
    let folder = folder.with("release", "JAVA_VERSION=\"17\"\n").with("Echo.class", for_21);
    assert_eq!(folder.unbar("run . -- word").report(), "word\n");
    let folder = folder.with("release", "JAVA_VERSION=\"25\"\n");
    folder.unbar("run .").says("cannot read its lib/modules").fails_with(1, "--library builtin");
}

#[test]
fn what_is_unresolved_comes_with_the_reason_that_no_jdk_was_taken() {
    let mut for_21 = echo("Echo", "shout");
    for_21[7] = 65;
    let folder = Folder::new().with("Echo.class", for_21);
    folder.unbar("run . -- word").says("cannot read its file `release`").fails_with(3, "--jdk DIR");
    let folder = folder.with("release", "JAVA_VERSION=\"17.0.2\"\n");
    folder.unbar("import .").exits(0).says("it is Java 17.0.2, and Echo is for Java 21");
    let chosen = folder.unbar("run . --library builtin -- word").exits(3).says("unresolved");
    let other_trap = with_echo().unbar("run .").exits(3).says("index out of bounds");
    assert!(!(chosen.stderr + &other_trap.stderr).contains("warning"));
}

#[test]
fn a_hot_loop_is_named_by_its_line_of_java() {
    let folder = with_echo();
    let ran = folder.unbar("run . --tier-stress 2 --stats --stats-json stats.json -- a-long-word");
    let stats = parse_report(&folder.read("stats.json"));
    let lines: Vec<_> = (list(&stats["compilations"]).iter())
        .filter_map(|it| Some(it["loop_source_line"].as_u64()?.to_string()))
        .collect();
    let shown = ran.stderr.split("the loop at line ").skip(1);
    let shown: Vec<_> = shown.filter_map(|rest| rest.split_whitespace().next()).collect();
    assert!(!shown.is_empty() && shown.iter().all(|&it| lines.contains(&it.into())), "{ran:#?}");
}
