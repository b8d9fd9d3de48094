//! A JDK whose `lib/modules` is damaged is refused with the cause, or else is still read.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use libtest_mimic::Failed;
use tempfile::TempDir;
use unbar_java::{Error, Importer, Library};

use crate::tools::Jdk;
use crate::{CRATE, Suite};

/// The index comes first, and then the classes of `java.base`. No JDK has more of both.
const START: u64 = 48 << 20;
const HEADER_BYTES: u64 = 28;

pub fn add(suite: &mut Suite) {
    suite.add_on_library("image::damage_is_refused".into(), 17, damage);
}

fn damage(jdk: &Jdk, library: Library) -> Result<(), Failed> {
    let (Library::Jdk(real), home) = (library, TempDir::new()?) else {
        return Err("it is no JDK".into());
    };
    fs::create_dir(home.path().join("lib"))?;
    fs::copy(real.home().join("release"), home.path().join("release"))?;
    let path = home.path().join("lib/modules");
    let mut image = File::options().create_new(true).read(true).write(true).open(path)?;
    io::copy(&mut File::open(real.home().join("lib/modules"))?.take(START), &mut image)?;

    let classes =
        jdk.compile("exit", 17, &[Path::new(CRATE).join("tests/programs/8/Uncaught.java")])?;
    let importer =
        Importer::new(classes).library(Library::Jdk(unbar_java::Jdk::open(home.path())?));
    let is_refused = || match importer.import() {
        Ok(_) => Ok(false),
        Err(error @ Error::UnusableJdk { .. }) => Ok(error.to_string().contains("lib/modules")),
        Err(other) => Err(other),
    };
    assert!(!is_refused()?);

    let mut refusals = 0;
    for at in 0..HEADER_BYTES {
        let mut byte = [0];
        image.read_exact_at(&mut byte, at)?;
        image.write_all_at(&[byte[0] ^ 0x81], at)?;
        refusals += u64::from(is_refused()?);
        image.write_all_at(&byte, at)?;
    }
    // The minor version, the flags and the count of resources are not read.
    assert_eq!(refusals, HEADER_BYTES - 10);
    for length in [4 << 20, 1 << 20, 100, 27, 0] {
        image.set_len(length)?;
        assert!(is_refused()?, "cut to {length}");
    }
    Ok(())
}
