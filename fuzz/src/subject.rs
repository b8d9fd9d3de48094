//! The program that the targets for profiles and saved programs start from.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use unbar::{Capture, CompileMode, CompileOptions, Module, Profile, Program, Vm};

pub static MODULE: LazyLock<Module> =
    LazyLock::new(|| Module::parse("subject.ir", include_str!("subject.ir")).unwrap());

pub fn output(program: &Program) -> Vec<u8> {
    let output = Capture::default();
    let builder = Vm::builder(program).heap(1 << 20).stack(1 << 20).output(output.clone());
    builder.build().unwrap().run_main(&[]).unwrap();
    output.bytes()
}

pub fn true_profile() -> Profile {
    let counting = CompileOptions::default().compile(CompileMode::Baseline);
    let program = MODULE.compile(&counting).unwrap();
    output(&program);
    program.profile().unwrap()
}

/// Adds an input to the corpus that `fuzz/run` has named.
pub fn seed(name: &str, bytes: &[u8]) {
    if let Some(corpus) = env::var_os("UNBAR_FUZZ_CORPUS") {
        fs::write(Path::new(&corpus).join(name), bytes).unwrap();
    }
}
