//! What threads rely on, but would show only in a rare interleaving.

use unbar::{CompileOptions, Module, Stage, Target};

/// A consumer may clear the flag between the two stores, and must then be woken again.
#[test]
fn an_atomic_store_that_repeats_the_last_one_stays() {
    let source = "
        class Mailbox {
          pending: i64
        }
        export func @post_twice(%mailbox: Mailbox, %letters: i64[]) {
          store %letters[0], 10
          atomic_store %mailbox.pending, 1
          store %letters[1], 20
          atomic_store %mailbox.pending, 1
          ret
        }";
    let module = Module::parse("test.ir", source).unwrap();
    for target in [Target::X86_64, Target::Aarch64] {
        let clif = module.emit(&CompileOptions::default(), Stage::Clif, target).unwrap();
        let code = clif.lines().filter_map(|line| line.split(';').next());
        assert_eq!(code.filter(|code| code.contains("atomic_")).count(), 2, "{clif}");
    }
}
