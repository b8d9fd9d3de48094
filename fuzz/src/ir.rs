//! Any text is refused with a message, or is a module that prints, reads back and compiles.

#![no_main]

mod edits;

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};
use unbar::{CompileOptions, Error, FastPath, Module, PassSet, Stage, Target};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let Ok(text) = str::from_utf8(bytes) else { return Corpus::Reject };
    match Module::parse("fuzz.ir", text) {
        Ok(module) => exercise(&module).unwrap_or_else(|error| panic!("it verifies, but: {error}")),
        Err(error) => assert!(error.to_string().contains("fuzz.ir"), "no file is named: {error}"),
    }
    Corpus::Keep
});

// Changed bytes seldom get past the parser, so most changes are to whole words and lines.
fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = fastrand::Rng::with_seed(seed.into());
    let text = str::from_utf8(&bytes[..size]).ok().filter(|_| dice.u8(..4) != 0);
    match text.and_then(|text| edits::any(text, &mut dice)) {
        Some(edited) if edited.len() <= max_size => {
            bytes[..edited.len()].copy_from_slice(edited.as_bytes());
            edited.len()
        }
        _ => fuzzer_mutate(bytes, size, max_size),
    }
});

fn exercise(module: &Module) -> Result<(), Error> {
    let printed = module.to_string();
    assert_eq!(Module::parse("printed.ir", &printed)?.to_string(), printed);

    let all = CompileOptions::default();
    Module::parse("optimized.ir", &module.emit(&all, Stage::Ir, Target::host())?)?;

    // Compiling takes most of the time, so each text is compiled in one of the ways.
    let other = if Target::host() == Target::X86_64 { Target::Aarch64 } else { Target::X86_64 };
    match module.source().len() % 5 {
        0 => module.compile(&all).map(drop),
        1 => module.compile(&all.passes(PassSet::none())).map(drop),
        2 => module.compile(&all.check_claims(true).count(true)).map(drop),
        3 => module.compile(&all.barriers(FastPath::Call).allocation(FastPath::Call)).map(drop),
        _ => module.emit(&all, Stage::Clif, other).map(drop),
    }
}
