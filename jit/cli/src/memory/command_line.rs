//! Finds the tracking options in a command line without allocating, which clap cannot do.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::fs::File;
use std::io::Read;
use std::iter;

use unbar::memory::Level;

/// Longer than any word that matters here, so that a word cut short matches none.
const WORD: usize = 16;

/// `path` is the `cmdline` file of a process.
pub fn level_of(path: &str) -> Level {
    File::open(path).map_or(Level::Off, |file| level_in(bytes(file)))
}

/// Reads the options that an environment variable holds, quoted as for a shell.
pub fn level_in_variable(name: &CStr) -> Level {
    // SAFETY: the name ends in a zero, and no other thread has started that could change the
    // environment.
    let text = unsafe { libc::getenv(name.as_ptr()).as_ref().map(|text| CStr::from_ptr(text)) };
    text.map_or(Level::Off, |text| level_in_text(text.to_bytes()))
}

fn level_in_text(text: &[u8]) -> Level {
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let bytes = words.flat_map(|word| word.iter().copied().chain([0]));
    level_in(bytes.filter(|byte| !b"'\"\\".contains(byte)))
}

/// Reads as a `BufReader` would, but with the buffer on the stack.
fn bytes(mut file: File) -> impl Iterator<Item = u8> {
    let blocks = iter::from_fn(move || {
        let mut block = [0; 512];
        let length = file.read(&mut block).ok().filter(|&length| length != 0)?;
        Some(block.into_iter().take(length))
    });
    blocks.flatten()
}

/// Each word ends in a zero. No option of `run` takes a value that starts with `--`, so `--nmt` is always
/// the option, up to the `--` that starts the program's own arguments.
fn level_in(mut bytes: impl Iterator<Item = u8>) -> Level {
    let (mut level, mut follows_option) = (Level::Off, false);
    let mut buffer = [0; WORD];
    while let Some(word) = next_word(&mut bytes, &mut buffer).filter(|&word| word != b"--") {
        let value = if follows_option { Some(word) } else { word.strip_prefix(b"--nmt=") };
        level = level.max(value.map_or(Level::Off, Level::from_word));
        if word == b"--nmt-json" || word.starts_with(b"--nmt-json=") {
            level = level.max(Level::Summary);
        }
        follows_option = word == b"--nmt";
    }
    level
}

fn next_word<'a>(
    bytes: &mut impl Iterator<Item = u8>,
    buffer: &'a mut [u8; WORD],
) -> Option<&'a [u8]> {
    let mut length = 0;
    loop {
        match bytes.next()? {
            0 => return Some(&buffer[..length]),
            byte if length < WORD => (buffer[length], length) = (byte, length + 1),
            _ => {}
        }
    }
}

#[test]
fn only_the_command_s_own_options_count() {
    for (line, level) in [
        ("run a.ir", Level::Off),
        ("run --nmt summary a.ir", Level::Summary),
        ("run a.ir --nmt=detail", Level::Detail),
        ("run a.ir --nmt-json=a-rather-long-name.json", Level::Summary),
        ("run a.ir --nmt detail --nmt-json detail", Level::Detail),
        ("run a.ir --nmt-json detail", Level::Summary),
        ("run a.ir -- --nmt summary", Level::Off),
        ("run summary --nmt=summary-and-more", Level::Off),
    ] {
        let bytes = format!("unbar {line} ").replace(' ', "\0").into_bytes();
        assert_eq!(level_in(bytes.into_iter()), level, "{line}");
    }
}

#[test]
fn a_variable_may_have_quotes_and_any_spaces() {
    assert_eq!(level_in_text(b" --heap 1m\t'--nmt'  \"detail\""), Level::Detail);
    assert_eq!(level_in_text(b"--stats"), Level::Off);
}
