//! Reads input whose length is not known, up to a limit.

use std::io::{self, BufRead, Read};
use std::path::Path;

use unbar::{Blocking, Module};

use crate::memory::try_reserve;

/// The least by which the buffer for a text grows.
const FIRST_CAPACITY: usize = 64 << 10;

/// Whether the path is `-`, which stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call an input.
pub fn name_of(path: &Path) -> String {
    if is_dash(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn standard_input() -> impl Read {
    Blocking::new(io::stdin().lock())
}

/// Reads IR text. `known_size` spares reading a file that is too long.
pub fn text(reader: impl Read, known_size: u64) -> io::Result<String> {
    let bytes = whole(reader, known_size as usize, Module::MAX_SOURCE_BYTES)?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        io::Error::other(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
    })
}

fn whole(reader: impl Read, known_size: usize, limit: usize) -> io::Result<Vec<u8>> {
    if known_size > limit {
        return Err(too_long("it", limit));
    }
    let mut reader = reader.take(limit as u64 + 1);
    let mut bytes = Vec::new();
    // The extra byte is room to find the end in.
    let mut step = (known_size + 1).max(FIRST_CAPACITY);
    while step != 0 && try_reserve(&mut bytes, step) {
        if reader.by_ref().take(step as u64).read_to_end(&mut bytes)? < step {
            return Ok(bytes);
        }
        step = bytes.len().min(reader.limit() as usize);
    }
    // More memory would not help input that is too long, so that is the first thing to find out.
    drop(bytes);
    io::copy(&mut reader, &mut io::sink())?;
    Err(if reader.limit() == 0 { too_long("it", limit) } else { io::ErrorKind::OutOfMemory.into() })
}

/// The next line with its newline, or `None` at the end.
pub fn line(reader: impl BufRead, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    match reader.take(limit as u64 + 1).read_until(b'\n', &mut line)? {
        0 => Ok(None),
        length if length > limit && !line.ends_with(b"\n") => Err(too_long("a line", limit)),
        _ => Ok(Some(line)),
    }
}

fn too_long(what: &str, limit: usize) -> io::Error {
    io::Error::other(format!("{what} is longer than the limit of {} MiB", limit >> 20))
}

#[test]
fn a_limit_is_the_longest_that_is_read() {
    for limit in [FIRST_CAPACITY - 1, FIRST_CAPACITY, 3 * FIRST_CAPACITY] {
        let bytes = |length| io::repeat(b'x').take(length as u64);
        let lines = |length| io::BufReader::new(bytes(length).chain(&b"\nmore"[..]));
        for known_size in [0, limit] {
            assert_eq!(whole(bytes(limit), known_size, limit).unwrap().len(), limit);
            assert!(whole(bytes(limit + 1), known_size, limit).is_err());
        }
        assert_eq!(line(lines(limit), limit).unwrap().unwrap().len(), limit + 1);
        assert!(line(lines(limit + 1), limit).is_err());
    }
}
