//! What cannot be imported or run is refused by name.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::Failed;
use tempfile::TempDir;
use unbar_java::{Import, Importer};

use crate::tools::{Jdk, NEWEST_RELEASE, OLDEST_RELEASE};
use crate::{CRATE, Suite};

const MAIN: &str = "Refused.class";
const NEIGHBOUR: &str = "Refused$Helper.class";
const ADVICE: &str = "javac --release 25";

/// Where a class file has its version, as two big-endian numbers of 16 bits.
const MINOR_VERSION: std::ops::Range<usize> = 4..6;
const MAJOR_VERSION: std::ops::Range<usize> = 6..8;
const MAJOR_VERSION_OF_RELEASE_0: u16 = 44;

macro_rules! named {
    ($($test:ident),* $(,)?) => { [$((stringify!($test), $test as fn(&Jdk) -> Result<(), Failed>)),*] };
}

pub fn add(suite: &mut Suite) {
    for (name, test) in named![
        a_class_that_is_too_new,
        a_class_with_preview_features,
        a_file_that_is_no_class,
        a_class_cut_short,
        a_file_that_is_too_large,
        a_deep_hierarchy_is_told_from_a_cycle,
        an_enclosing_method_whose_type_is_no_text,
        a_changed_byte_causes_no_panic,
        a_missing_neighbour_is_unresolved,
        unresolved_uses_are_listed_and_harmless,
        reaching_an_unresolved_use_traps,
        the_library_ends_the_program_where_it_would_differ,
    ] {
        suite.add(format!("refusals::{name}"), OLDEST_RELEASE, test);
    }
}

fn classes(jdk: &Jdk) -> Result<PathBuf, Failed> {
    jdk.compile("refused", OLDEST_RELEASE, &[Path::new(CRATE).join("tests/refused/Refused.java")])
}

/// Imports a copy of the program in which one file is edited.
fn import_edited(
    jdk: &Jdk,
    file: &str,
    edit: impl FnOnce(&mut Vec<u8>),
) -> Result<Result<Import, unbar_java::Error>, Failed> {
    let (classes, copy) = (classes(jdk)?, TempDir::new()?);
    for name in [MAIN, NEIGHBOUR] {
        fs::copy(classes.join(name), copy.path().join(name))?;
    }
    let mut bytes = fs::read(classes.join(file))?;
    edit(&mut bytes);
    fs::write(copy.path().join(file), bytes)?;
    Ok(Importer::new(copy.path().join(MAIN)).import())
}

/// The edit is refused in either file, with a message that has the file's name, `cause` and advice.
fn expect_refusal(jdk: &Jdk, cause: &str, edit: impl Fn(&mut Vec<u8>)) -> Result<(), Failed> {
    for file in [MAIN, NEIGHBOUR] {
        let message = import_edited(jdk, file, &edit)?.err().ok_or("it was accepted")?.to_string();
        for part in [file, cause, ADVICE] {
            assert!(message.contains(part), "no `{part}` in: {message}");
        }
    }
    Ok(())
}

fn set_release(bytes: &mut [u8], release: u16) {
    bytes[MAJOR_VERSION].copy_from_slice(&(MAJOR_VERSION_OF_RELEASE_0 + release).to_be_bytes());
}

fn a_class_that_is_too_new(jdk: &Jdk) -> Result<(), Failed> {
    import_edited(jdk, MAIN, |bytes| set_release(bytes, NEWEST_RELEASE))??;
    expect_refusal(jdk, "Java 26", |bytes| set_release(bytes, NEWEST_RELEASE + 1))
}

fn a_class_with_preview_features(jdk: &Jdk) -> Result<(), Failed> {
    expect_refusal(jdk, "preview", |bytes| {
        set_release(bytes, NEWEST_RELEASE);
        bytes[MINOR_VERSION].fill(0xff);
    })
}

fn a_file_that_is_no_class(jdk: &Jdk) -> Result<(), Failed> {
    expect_refusal(jdk, "damaged", |bytes| *bytes = b"public class Refused {}".into())
}

fn a_class_cut_short(jdk: &Jdk) -> Result<(), Failed> {
    (0..10).try_for_each(|kept| {
        expect_refusal(jdk, "damaged", |bytes| bytes.truncate(bytes.len() * kept / 10))
    })
}

fn a_file_that_is_too_large(jdk: &Jdk) -> Result<(), Failed> {
    let import = import_edited(jdk, NEIGHBOUR, |bytes| bytes.resize((16 << 20) + 1, 0))?;
    let message = import.err().ok_or("it was accepted")?.to_string();
    assert!(message.contains(NEIGHBOUR) && message.contains("16 MiB"), "{message}");
    Ok(())
}

fn a_deep_hierarchy_is_told_from_a_cycle(jdk: &Jdk) -> Result<(), Failed> {
    let folder = TempDir::new()?;
    let source = folder.path().join("Deep.java");
    let main = "public static void main(String[] args) {}";
    let class = |level: u32| format!("class C{level} extends C{} {{ {main} }}\n", level - 1);
    fs::write(&source, (1..=256).map(class).collect::<String>() + "class C0 {}")?;
    let classes = jdk.compile("deep", OLDEST_RELEASE, &[source])?;
    let import = |class: &str| Importer::new(&classes).main_class(class).import();
    import("C250")?;
    let message = import("C256").err().ok_or("it was accepted")?.to_string();
    assert_eq!(message, "class `C256` is too large: a class may have 256 levels of inheritance");

    let file = classes.join("C1.class");
    let mut bytes = fs::read(&file)?;
    let at = bytes.windows(2).position(|name| name == b"C0").ok_or("no superclass")?;
    bytes[at..at + 2].copy_from_slice(b"C2");
    fs::write(file, bytes)?;
    let message = import("C2").err().ok_or("it was accepted")?.to_string();
    assert!(message.contains("is damaged: it inherits from itself"), "{message}");
    Ok(())
}

fn an_enclosing_method_whose_type_is_no_text(jdk: &Jdk) -> Result<(), Failed> {
    let folder = TempDir::new()?;
    let source = folder.path().join("Outer.java");
    fs::write(&source, "class Outer { public static void main(String[] a) { new Object() {}; } }")?;
    let classes = jdk.compile("enclosing", OLDEST_RELEASE, &[source])?;
    let file = classes.join("Outer$1.class");
    let mut bytes = fs::read(&file)?;
    let at = bytes.windows(3).position(|text| text == b"([L").ok_or("no descriptor")?;
    bytes[at] = 0xff;
    fs::write(file, bytes)?;
    let message = Importer::new(&classes).import().err().ok_or("it was accepted")?.to_string();
    assert!(message.contains("Outer$1.class is damaged: a name is not Unicode"), "{message}");
    Ok(())
}

/// Some changes leave a valid class, so any result will do, if most are refusals.
fn a_changed_byte_causes_no_panic(jdk: &Jdk) -> Result<(), Failed> {
    let places = (0..fs::read(classes(jdk)?.join(MAIN))?.len()).step_by(7);
    let mut accepted = 0;
    for at in places.clone() {
        accepted += usize::from(import_edited(jdk, MAIN, |bytes| bytes[at] ^= 0xff)?.is_ok());
    }
    assert!(accepted < places.len() / 2, "{accepted} of {} changes were accepted", places.len());
    Ok(())
}

fn callers_of<'a>(import: &'a Import, name: &str) -> &'a [String] {
    let found = import.unresolved.iter().find(|unresolved| unresolved.name.contains(name));
    &found.unwrap_or_else(|| panic!("no `{name}` in {:#?}", import.unresolved)).callers
}

fn a_missing_neighbour_is_unresolved(jdk: &Jdk) -> Result<(), Failed> {
    let alone = TempDir::new()?;
    fs::copy(classes(jdk)?.join(MAIN), alone.path().join(MAIN))?;
    let import = Importer::new(alone.path()).import()?;
    assert!(callers_of(&import, "Refused$Helper")[0].contains("Refused.main"));
    Ok(())
}

fn import(jdk: &Jdk, choice: &str) -> Result<Import, Failed> {
    Ok(Importer::new(classes(jdk)?).arguments([choice]).import()?)
}

/// The output and the exit status. None of this depends on the back end, and the interpreter is quicker.
fn run(jdk: &Jdk, choice: &str) -> Result<Result<(String, i32), unbar::Error>, Failed> {
    let mut output = Vec::new();
    let status = import(jdk, choice)?.module.interpret(&[], &mut output);
    Ok(status.map(|status| (String::from_utf8_lossy(&output).into(), status)))
}

fn unresolved_uses_are_listed_and_harmless(jdk: &Jdk) -> Result<(), Failed> {
    let import = import(jdk, "nothing")?;
    assert!(callers_of(&import, "java.io.File")[0].contains("Refused.exists"));
    assert!(callers_of(&import, "java.lang.Class.getMethods")[0].contains("Refused.main"));
    assert_eq!(run(jdk, "nothing")??, ("42\n".into(), 0));
    Ok(())
}

fn reaching_an_unresolved_use_traps(jdk: &Jdk) -> Result<(), Failed> {
    for (choice, name) in [("class", "java.io.File"), ("method", "java.lang.Class.getMethods")] {
        let Err(unbar::Error::Trap(trap)) = run(jdk, choice)? else {
            return Err(format!("`{choice}` did not trap").into());
        };
        let report = trap.to_string();
        assert!(report.contains(name) && report.contains("Refused.java:"), "{report}");
    }
    Ok(())
}

fn the_library_ends_the_program_where_it_would_differ(jdk: &Jdk) -> Result<(), Failed> {
    for choice in ["regex", "case", "format", "property", "charset"] {
        assert_eq!(run(jdk, choice)??, ("42\n".into(), 3), "{choice}");
    }
    Ok(())
}
