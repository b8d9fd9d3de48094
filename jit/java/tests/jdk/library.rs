//! The class library is what its source says, and its common paths stay cheap.

use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;
use unbar::{Capture, CompileOptions, Module, Vm};
use unbar_java::Importer;

use crate::tools::{self, Jdk, NEWEST_RELEASE};
use crate::{CRATE, Suite};

/// The release that the library is written in.
const RELEASE: u16 = 17;

pub fn add(suite: &mut Suite) {
    suite.add("library::matches_its_source".into(), RELEASE, |_| {
        let script = Path::new(CRATE).join("library/build");
        tools::succeed(Command::new(script).arg("--check"))
    });
    suite.add("library::has_the_supertypes_of_the_jdk".into(), NEWEST_RELEASE, |jdk| {
        assert_eq!(supertype_differences(jdk, &[])?, "");
        let planted = supertype_differences(jdk, &["java.util.RandomAccess"])?;
        assert!(planted.contains("java.util.ArrayList lacks java.util.RandomAccess"), "{planted}");
        Ok(())
    });
    suite.add("library::equals_puts_no_tests_into_hash_lookups".into(), RELEASE, |jdk| {
        let module = import(jdk)?;
        assert!(module.source().contains("java.util.AbstractMap.equals"));
        assert!(!module.source().contains("unbar.Support.nullPointer"));
        Ok(())
    });
    suite.add("library::enum_lookups_copy_no_constants".into(), RELEASE, |jdk| {
        let program = import(jdk)?.compile(&CompileOptions::default())?;
        let output = Capture::default();
        // A copy of the constants for each lookup and each iterator would take 34 MB.
        let mut vm = Vm::builder(&program).young(8 << 20).output(output.clone()).build()?;
        assert_eq!(vm.run_main(&[])?, 0);
        assert_eq!(String::from_utf8(output.bytes())?, "1440000 false\n");
        assert_eq!(vm.stats().gc.minor, 0);
        Ok(())
    });
}

/// A line for each supertype that only one side gives a class, as if the library lacked `absent`.
fn supertype_differences(jdk: &Jdk, absent: &[&str]) -> Result<String, Failed> {
    let source = Path::new(CRATE).join("tests/library/Supertypes.java");
    let mut java = tools::java(&jdk.compile("supertypes", NEWEST_RELEASE, &[source])?);
    java.arg("Supertypes").arg(Path::new(CRATE).join("library/library.jar"));
    let ended = java.args(absent).output()?;
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    Ok(String::from_utf8(ended.stdout)?)
}

fn import(jdk: &Jdk) -> Result<Module, Failed> {
    let source = Path::new(CRATE).join("tests/translated/Lookups.java");
    Ok(Importer::new(jdk.compile("lookups", RELEASE, &[source])?).import()?.module)
}
