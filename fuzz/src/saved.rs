//! A damaged saved program is refused, and any recipe of another build is refused or compiled again.
//!
//! Machine code is trusted once its checksum holds, so no input gets as far as that.

#![no_main]

mod subject;

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use unbar::{CompileOptions, Error, Program};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MAGIC_BYTES: usize = 8;
const HEADER_BYTES: usize = 28;

static SAVED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (options, mut bytes) =
        (CompileOptions::default().profile(Some(subject::true_profile())), Vec::new());
    subject::MODULE.compile(&options).unwrap().save(&mut bytes).unwrap();
    bytes
});

/// The recipe of `SAVED`, as another build would have written it.
fn foreign_recipe() -> Vec<u8> {
    let length = u64::from_le_bytes(SAVED[MAGIC_BYTES..][..8].try_into().unwrap()) as usize;
    let recipe = str::from_utf8(&SAVED[HEADER_BYTES..][..length]).unwrap();
    let (before, rest) = recipe.split_once(r#""build":""#).unwrap();
    format!(r#"{before}"build":"0{}"#, &rest[rest.find('"').unwrap()..]).into()
}

fn with_header(recipe: &[u8]) -> Vec<u8> {
    let [recipe_length, artifact_length] = [recipe.len() as u64, 0].map(u64::to_le_bytes);
    let checksum = crc32fast::hash(recipe).to_le_bytes();
    [&SAVED[..MAGIC_BYTES], &recipe_length, &artifact_length, &checksum, recipe].concat()
}

fn load(bytes: &[u8]) -> Result<Program, Error> {
    // SAFETY: the file has no machine code, or it has this build's own, which is not run.
    unsafe { Program::load(bytes) }
}

fuzz_target!(init: subject::seed("recipe", &foreign_recipe()), |bytes: &[u8]| {
    match load(&with_header(bytes)) {
        Ok(program) => assert!(program.was_compiled_here()),
        Err(error) => assert!(!matches!(error, Error::Fault(_)), "{error}"),
    }
    // The input's hash says where to damage a whole file, and how.
    let (hash, mut damaged) = (crc32fast::hash(bytes), SAVED.clone());
    damaged[(hash >> 3) as usize % SAVED.len()] ^= 1 << (hash & 7);
    assert!(matches!(load(&damaged), Err(Error::Unreadable(_))));
});
