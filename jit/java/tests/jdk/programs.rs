//! Checks that each program in `tests/programs/RELEASE` prints the same and exits alike on `java` and
//! on Unbar. Its folder is the oldest release that it works with.

use std::path::{Path, PathBuf};
use std::{fs, io};

use libtest_mimic::Failed;
use unbar_java::Importer;

use crate::tools::{self, Jdk, Mode, NEWEST_RELEASE, OLDEST_RELEASE, Outcome};
use crate::{CRATE, Suite};

pub const RELEASES: [u16; 4] = [OLDEST_RELEASE, 17, 21, NEWEST_RELEASE];

pub fn add(suite: &mut Suite) -> io::Result<()> {
    for needed in RELEASES {
        for source in sources_in(&needed.to_string())? {
            let class = source.file_stem().unwrap_or_default().display().to_string();
            // Compiling to native code takes most of the time, so two runs share the two axes.
            let first = if needed == OLDEST_RELEASE { needed } else { NEWEST_RELEASE };
            for (variant, release, mode) in [
                ("plain", first, Mode::Plain),
                ("stress", NEWEST_RELEASE, Mode::Stress),
                ("tiered", NEWEST_RELEASE, Mode::Tiered),
            ] {
                let class = class.clone();
                suite.add(format!("programs::{class}::{variant}"), needed, move |jdk| {
                    check(jdk, &class, release.min(jdk.release), mode)
                });
            }
        }
    }
    suite.add("programs::a_planted_difference_fails".into(), OLDEST_RELEASE, planted_difference);
    Ok(())
}

pub fn sources_in(folder: &str) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(Path::new(CRATE).join("tests/programs").join(folder))?;
    let mut sources = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    sources.sort();
    Ok(sources)
}

/// The classes of every program that this release can compile.
pub fn classes(jdk: &Jdk, release: u16) -> Result<PathBuf, Failed> {
    let mut sources = sources_in("support")?;
    for folder in RELEASES.into_iter().filter(|&folder| folder <= release) {
        sources.extend(sources_in(&folder.to_string())?);
    }
    jdk.compile(&format!("programs-{release}"), release, &sources)
}

fn check(jdk: &Jdk, class: &str, release: u16, mode: Mode) -> Result<(), Failed> {
    let classes = classes(jdk, release)?;
    let import = Importer::new(&classes).main_class(class).import()?;
    if !import.unresolved.is_empty() {
        return Err(format!("unresolved: {:#?}", import.unresolved).into());
    }
    compare(&jdk.run(&classes, class)?, &tools::run_unbar(import.module, mode)?)
}

pub fn compare(java: &Outcome, unbar: &Outcome) -> Result<(), Failed> {
    if java.output.is_empty() {
        return Err("the program prints nothing on `java`".into());
    }
    let [mut expected, mut found] = [java, unbar].map(|it| it.output.split_inclusive('\n'));
    for number in 1.. {
        match (expected.next(), found.next()) {
            (None, None) => break,
            (java, unbar) if java == unbar => {}
            (java, unbar) => {
                return Err(format!("line {number}\n java: {java:?}\nunbar: {unbar:?}").into());
            }
        }
    }
    if java.status != unbar.status {
        return Err(
            format!("`java` exits with {}, Unbar with {}", java.status, unbar.status).into()
        );
    }
    Ok(())
}

fn planted_difference(_: &Jdk) -> Result<(), Failed> {
    let outcome = |output: &str, status| Outcome { output: output.into(), status };
    let java = outcome("a\nb\n", 0);
    for (output, status) in [("a\nc\n", 0), ("a\nb", 0), ("a\nb\nc\n", 0), ("a\nb\n", 1)] {
        assert!(compare(&java, &outcome(output, status)).is_err(), "{output:?}, {status}");
    }
    compare(&java, &outcome("a\nb\n", 0))
}
