//! Jars and the files in them, which both the class path and the libraries read.

mod contents;
mod jar;
mod manifest;

pub use contents::Contents;
pub use jar::Jar;
pub use manifest::{MANIFEST, Manifest};

/// The path of a class's file in a jar or a folder, as in `java/util/List.class`.
pub fn entry_of(class: &str) -> String {
    class.replace('.', "/") + ".class"
}
