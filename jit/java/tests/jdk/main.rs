//! The tests that need a JDK, from `JAVA_HOME` or else the `PATH`. Those that it cannot serve are
//! ignored, and named.

mod class_path;
mod image;
mod jdk_library;
mod library;
mod linkage;
mod programs;
mod refusals;
mod tools;
mod translation;

use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use unbar_java::Library;

use crate::tools::Jdk;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// The trials so far, and the JDK that they share.
struct Suite {
    jdk: Option<Arc<Jdk>>,
    trials: Vec<Trial>,
}

impl Suite {
    /// Adds a test that needs a JDK of at least this release.
    fn add(
        &mut self,
        name: String,
        release: u16,
        test: impl FnOnce(&Jdk) -> Result<(), Failed> + Send + 'static,
    ) {
        let jdk = self.jdk.clone().filter(|jdk| jdk.release >= release);
        self.add_with(name, jdk, format!("needs a JDK of release {release} or later"), test);
    }

    /// Adds a test that uses the JDK's own class library.
    fn add_on_library(
        &mut self,
        name: String,
        release: u16,
        test: impl FnOnce(&Jdk, Library) -> Result<(), Failed> + Send + 'static,
    ) {
        let jdk = self.jdk.clone().filter(|jdk| jdk.release >= release && jdk.library().is_some());
        let needs = format!("needs a JDK of release {release} or later whose library is supported");
        self.add_with(name, jdk, needs, |jdk| test(jdk, jdk.library().ok_or("it has gone")?));
    }

    fn add_with(
        &mut self,
        name: String,
        jdk: Option<Arc<Jdk>>,
        needs: String,
        test: impl FnOnce(&Jdk) -> Result<(), Failed> + Send + 'static,
    ) {
        if jdk.is_none() {
            eprintln!("skipping {name}: it {needs}");
        }
        let is_skipped = jdk.is_none();
        let trial = Trial::test(name, move || test(&*jdk.ok_or(needs)?));
        self.trials.push(trial.with_ignored_flag(is_skipped));
    }
}

fn main() -> std::io::Result<ExitCode> {
    let mut suite = Suite { jdk: Jdk::find()?.map(Arc::new), trials: Vec::new() };
    class_path::add(&mut suite);
    image::add(&mut suite);
    jdk_library::add(&mut suite)?;
    library::add(&mut suite);
    programs::add(&mut suite)?;
    linkage::add(&mut suite);
    refusals::add(&mut suite);
    translation::add(&mut suite);
    Ok(libtest_mimic::run(&Arguments::from_args(), suite.trials).exit_code())
}
