//! A module of the runtime uses only those that the manual lists before it.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

const MANUAL: &str = include_str!("../../docs/architecture.md");
const LIB: &str = include_str!("../src/lib.rs");

/// These are the crate's own tests, which may use anything.
const EXEMPT: [&str; 2] = ["models", "tests"];

fn layers() -> Vec<&'static str> {
    let row = MANUAL.lines().find_map(|line| line.strip_prefix("| `unbar-runtime` | ")).unwrap();
    row.split('`').skip(1).step_by(2).collect()
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The first name of a path, or that of each path in a group such as `{a::b, c}`.
fn heads(path: &str) -> Vec<&str> {
    let head = |path| str::trim_start(path).split(|letter| !is_in_name(letter)).next().unwrap();
    let (mut found, mut depth) = (Vec::new(), 0);
    for (at, letter) in path.char_indices() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        let rest = &path[at + letter.len_utf8()..];
        match (letter, depth) {
            (_, 0) if at == 0 => return vec![head(path)],
            (_, 0) => break,
            ('{' | ',', 1) if !rest.trim_start().starts_with('}') => found.push(head(rest)),
            _ => {}
        }
    }
    found
}

/// The module that a name at the crate's root stands for, or is exported from.
fn home(name: &str) -> &str {
    let exports = LIB.split("pub use ").skip(1);
    let mut exports = exports.filter_map(|export| export.split_once("::"));
    exports.find(|(_, names)| heads(names).contains(&name)).map_or(name, |(module, _)| module)
}

/// What a file uses, outside its comments and its tests, that is not in its own module or below.
fn uses_from_above(path: &Path, source: &str) -> Vec<String> {
    let module = path.with_extension("");
    let names: Vec<_> = module.iter().flat_map(|name| name.to_str()).collect();
    if names == ["lib"] || EXEMPT.contains(&names[0]) {
        return Vec::new();
    }
    let layers = layers();
    let own = layers.iter().position(|&layer| layer == names[0]);
    let allowed = &layers[..=own.unwrap_or_else(|| panic!("the manual omits `{}`", names[0]))];

    let lines = source.split("\nmod tests {").next().unwrap().lines();
    let code: String = lines.flat_map(|line| [line.split("//").next().unwrap(), "\n"]).collect();
    let up_to_the_root = "super::".repeat(names.iter().filter(|&&name| name != "mod").count());
    let code = code.replace(&up_to_the_root, "crate::");
    let used = code.split("crate::").skip(1).flat_map(heads).map(home);
    used.filter(|module| !allowed.contains(module)).map(Into::into).collect()
}

#[test]
fn no_module_uses_a_higher_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let entries = WalkDir::new(&root).into_iter().map(Result::unwrap);
    let files: Vec<_> = entries.filter(|entry| entry.file_type().is_file()).collect();
    assert!(files.len() > layers().len());
    for file in files {
        let path = file.path().strip_prefix(&root).unwrap();
        let above = uses_from_above(path, &fs::read_to_string(file.path()).unwrap());
        assert!(above.is_empty(), "{} uses {above:?}, from a higher layer", path.display());
    }
}

#[test]
fn a_planted_use_is_found_however_it_is_spelt() {
    for (path, source, expected) in [
        ("gc/minor.rs", "use crate::thread::Running;", &["thread"][..]),
        ("gc/minor.rs", "use crate::{\n heap::{Object, Slot},\n Exit,\n Mutator,\n};", &["host"]),
        ("gc/minor.rs", "fn f(_: &super::super::thread::Vm) {}", &["thread"]),
        ("heap/mod.rs", "use super::gc;", &["gc"]),
        ("root.rs", "use super::{Exit, heap};", &["exit"]),
        ("gc/minor.rs", "use super::old; /// See [`crate::Runtime`].", &[]),
    ] {
        assert_eq!(uses_from_above(path.as_ref(), source), expected, "{source}");
    }
}
