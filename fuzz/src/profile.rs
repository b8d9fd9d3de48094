//! Any profile is refused with a message, or else reads back, and leaves a program's output as it was.

#![no_main]

mod subject;

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use unbar::{CompileOptions, Profile};

use subject::MODULE;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static EXPECTED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut output = Vec::new();
    MODULE.interpret(&[], &mut output).unwrap();
    output
});

fn text_of(profile: &Profile) -> Vec<u8> {
    let mut text = Vec::new();
    profile.write(&mut text).unwrap();
    text
}

fuzz_target!(init: subject::seed("true", &text_of(&subject::true_profile())), |bytes: &[u8]| {
    match Profile::read(bytes) {
        Err(error) => assert!(error.to_string().contains("cannot read the profile"), "{error}"),
        Ok(profile) => {
            assert_eq!(Profile::read(&*text_of(&profile)).unwrap(), profile);
            let options = CompileOptions::default().profile(Some(profile)).check_claims(true);
            assert_eq!(subject::output(&MODULE.compile(&options).unwrap()), *EXPECTED);
        }
    }
});
