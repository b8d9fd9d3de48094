//! Any `lib/modules` is read, or refused with a message.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs, process};

use libfuzzer_sys::fuzz_target;
use unbar_java::{Importer, Jdk, Library};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A JDK's home, whose image each input replaces. `fuzz/run` removes it.
static JDK: LazyLock<Jdk> = LazyLock::new(|| {
    let home = env::temp_dir().join(format!("unbar-fuzz-jdk-{}", process::id()));
    fs::create_dir_all(home.join("lib")).unwrap();
    fs::write(home.join("release"), "JAVA_VERSION=\"25\"").unwrap();
    Jdk::open(home).unwrap()
});

fuzz_target!(|bytes: &[u8]| {
    fs::write(JDK.home().join("lib/modules"), bytes).unwrap();
    // Any class is looked for in the image first.
    let importer = Importer::for_class("app.Main").class_path([JDK.home()]);
    let error = importer.library(Library::Jdk(JDK.clone())).import().unwrap_err();
    assert!(!error.to_string().is_empty());
});
