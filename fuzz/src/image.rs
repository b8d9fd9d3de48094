//! Any `lib/modules` is read, or refused with a message.

#![no_main]

use std::fs;

use libfuzzer_sys::fuzz_target;
use tempfile::TempDir;
use unbar_java::{Importer, Jdk, Library};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fuzz_target!(|bytes: &[u8]| {
    let home = TempDir::new().unwrap();
    fs::create_dir(home.path().join("lib")).unwrap();
    fs::write(home.path().join("release"), "JAVA_VERSION=\"25\"").unwrap();
    fs::write(home.path().join("lib/modules"), bytes).unwrap();
    let library = Library::Jdk(Jdk::open(home.path()).unwrap());
    // Any class is looked for in the image first.
    let importer = Importer::for_class("app.Main").class_path([home.path()]).library(library);
    assert!(!importer.import().unwrap_err().to_string().is_empty());
});
