//! `unbar emit`.

use crate::{Folder, assert_contains, unbar, unbar_on};

#[test]
fn emitted_ir_runs_like_its_source() {
    let emitted = unbar("emit cells.ir --stage ir").report();
    assert_eq!(unbar_on(&emitted, "run - -- 6").report(), "last 5\n");
}

#[test]
fn assembly_is_for_the_target_and_marked_with_the_source() {
    let assembly = |target| unbar(&format!("emit cells.ir --stage asm --target {target}")).report();
    let (x86, arm) = (assembly("x86_64"), assembly("aarch64"));
    assert_contains(&x86, "rbp");
    assert_contains(&arm, "x29");
    assert_contains(&x86, "store %cell.item, %item");
    assert_eq!(assembly("aarch64-unknown-linux-gnu"), arm);
    unbar("emit cells.ir --stage asm --target riscv64").fails_with(2, "aarch64");
}

#[test]
fn each_option_reaches_the_code() {
    let clif = |options| unbar(&format!("emit cells.ir --stage clif {options}")).report();
    let usual = clif("");
    assert_eq!(clif("--passes all --barriers inline"), usual);
    for options in
        ["--passes none", "--skip stack", "--barriers call", "--allocation call", "--verify"]
    {
        assert_ne!(clif(options), usual, "{options}");
    }
}

#[test]
fn the_code_can_go_to_a_file() {
    let folder = Folder::new();
    assert_eq!(folder.unbar("emit cells.ir -o out.ir").report(), "");
    assert_eq!(folder.read("out.ir"), folder.unbar("emit cells.ir").report());
}
