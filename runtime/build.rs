//! Hashes the crate's source. Machine code that was saved fits only the build that made it, and two
//! builds can differ while their version numbers do not.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let mut hasher = DefaultHasher::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") && path.is_file() {
            (&path, fs::read(&path)?).hash(&mut hasher);
        }
    }
    let out = env::var("OUT_DIR").map_err(io::Error::other)?;
    fs::write(format!("{out}/source_hash.rs"), format!("{}_u64", hasher.finish()))
}
