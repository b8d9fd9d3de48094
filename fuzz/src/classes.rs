//! Any files are imported, or refused with a message.
//!
//! A class needs its neighbours, so an input is several files: each is `SEPARATOR`, a name, a line
//! feed and the contents. The first is the one to import, and may be a jar.

#![no_main]

use std::fs;

use libfuzzer_sys::{Corpus, fuzz_target};
use tempfile::TempDir;
use unbar_java::Importer;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SEPARATOR: &[u8] = b"\n--- ";

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let files: Vec<_> = parts(bytes).filter_map(file).collect();
    let Some((first, _)) = files.first() else { return Corpus::Reject };
    let folder = TempDir::new().unwrap();
    for (name, contents) in &files {
        fs::write(folder.path().join(name), contents).unwrap();
    }
    if let Err(error) = Importer::new(folder.path().join(first)).import() {
        assert!(!error.to_string().is_empty());
    }
    Corpus::Keep
});

fn parts(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let rest = bytes.strip_prefix(SEPARATOR)?;
        let end = rest.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        let part;
        (part, bytes) = rest.split_at(end.unwrap_or(rest.len()));
        Some(part)
    })
}

/// Its name and its contents, if the name is one that stays within a folder.
fn file(part: &[u8]) -> Option<(&str, &[u8])> {
    let end = part.iter().take(100).position(|&byte| byte == b'\n')?;
    let name = str::from_utf8(&part[..end]).ok()?;
    let is_plain = name.starts_with(char::is_alphabetic) && !name.contains(['/', '\0']);
    is_plain.then_some((name, &part[end + 1..]))
}
