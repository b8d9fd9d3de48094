//! The manual's examples print what it says.

use std::path::Path;

use crate::{Folder, assert_contains, unbar_on};

const PAGES: [&str; 3] = [
    include_str!("../../../../docs/cli.md"),
    include_str!("../../../../docs/investigating.md"),
    include_str!("../../../../docs/tlabs.md"),
];

/// The commands of one block run in one folder.
#[test]
fn every_example_prints_what_the_manual_shows() {
    let blocks: Vec<_> = PAGES.iter().flat_map(|page| page.split("```console\n").skip(1)).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let folder = Folder::new();
        for example in block.split_once("```").unwrap().0.split("$ ").skip(1) {
            let (line, shown) = example.split_once('\n').unwrap();
            let printed = match line.split_once(' ').unwrap() {
                ("cat", file) => folder.read(file),
                ("unbar", words) => {
                    let ran =
                        folder.unbar(words).exits(if shown.contains("trap: ") { 3 } else { 0 });
                    ran.stdout + &ran.stderr
                }
                _ => panic!("cannot run `{line}`"),
            };
            shown.split("...\n").for_each(|excerpt| assert_contains(&printed, excerpt));
        }
    }
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = include_str!("../../../../README.md");
    let between = |start, end| readme.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let (file, args) = between("cargo run -- compare ", " #").trim().split_once(' ').unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let program = std::fs::read_to_string(root.join(file)).unwrap();
    let ran = unbar_on(&program, &format!("compare - {args}")).exits(0);
    assert_contains(&ran.stdout, between("```text\n", "```"));
}

#[test]
fn the_runtime_is_pinned_as_the_manual_says() {
    let exact = concat!("version = \"=", env!("CARGO_PKG_VERSION"), "\"");
    for name in ["unbar-runtime = ", "unbar-ledger = "] {
        let mut lines = include_str!("../../../../Cargo.toml").lines();
        assert_contains(lines.find(|line| line.starts_with(name)).unwrap(), exact);
    }
}
