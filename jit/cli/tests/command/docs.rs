//! The manual's examples print what it says.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Folder, assert_contains, unbar_on};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The README and each page of the manual, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let manual = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = manual.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let read = |path| (fs::read_to_string(&path).unwrap(), path);
    paths.chain([root().join("README.md")]).map(read).map(|(text, path)| (path, text)).collect()
}

/// The lines that are not in a block of code.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2).flat_map(str::lines)
}

/// What follows `#` in a link to that heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for (path, page) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("](docs/{name})")), "{name}");
        let links = prose(&page).flat_map(|line| line.split("](").skip(1));
        for link in links.map(|rest| rest.split_once(')').unwrap().0) {
            if link.contains("://") {
                continue;
            }
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{name}: {link}");
            if !part.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = prose(&text).filter(|line| line.starts_with('#'));
                assert!(headings.any(|heading| anchor(heading) == part), "{name}: {link}");
            }
        }
    }
}

/// The commands of one block run in one folder.
#[test]
fn every_example_prints_what_the_manual_shows() {
    let pages = pages();
    let blocks: Vec<_> =
        pages.iter().flat_map(|(_, page)| page.split("```console\n").skip(1)).collect();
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
    let program = fs::read_to_string(root().join(file)).unwrap();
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
