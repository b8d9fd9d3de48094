//! The manual's examples print what it says.

use crate::{assert_contains, unbar};

const PAGES: [&str; 2] =
    [include_str!("../../../../docs/cli.md"), include_str!("../../../../docs/tlabs.md")];

#[test]
fn every_example_prints_what_the_manual_shows() {
    let examples: Vec<_> =
        PAGES.iter().flat_map(|page| page.split("```console\n$ unbar ").skip(1)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (line, shown) = example.split_once("```").unwrap().0.split_once('\n').unwrap();
        let ran = unbar(line).exits(0);
        let printed = ran.stdout + &ran.stderr;
        shown.split("...\n").for_each(|excerpt| assert_contains(&printed, excerpt));
    }
}
