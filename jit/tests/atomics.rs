//! What threads rely on, but would show only in a rare interleaving.

use unbar::{CompileOptions, Module, Stage, Target};

/// The machine code of a function with this body, as a letter for each fence (`F`), each 41 that it
/// makes (`v`), and each store to `@shared` (`p`). On aarch64 a heap allocation has its own fence.
fn stores_and_fences(body: &str, start: &str, target: Target) -> String {
    let source = format!(
        "class Box {{\n value: i64\n}}\nstatic @shared: Box\n\
         export func @make(%rare: bool, %index: i64) {{\n{body}\nret\n}}\n\
         func @idle() {{\nret\n}}\nfunc @main() {{\n{start} @idle()\nret\n}}"
    );
    let module = Module::parse("test.ir", &source).unwrap();
    let listing = module.emit(&CompileOptions::default(), Stage::Asm, target).unwrap();
    let hot_path = listing.lines().take_while(|line| !line.trim_end().ends_with("  ret"));
    let letters = [("dmb", 'F'), ("mfence", 'F'), ("0x29", 'v'), ("store @shared", 'p')];
    let letter = |line: &str| letters.iter().find(|(text, _)| line.contains(text)).map(|it| it.1);
    hot_path.filter_map(letter).collect()
}

#[test]
fn a_fence_lies_between_an_objects_stores_and_the_one_that_publishes_it() {
    let made = "%box = new Box\nstore %box.value, 41\nfence %box";
    let always = format!("{made}\nstore @shared, %box");
    // `scalar` builds this object only in `keep`, which is past the fence.
    let rarely =
        format!("{made}\nbr %rare, keep, done\nkeep:\nstore @shared, %box\njump done\ndone:");
    for body in [always, rarely] {
        assert_eq!(stores_and_fences(&body, "spawn", Target::Aarch64), "FvFp", "{body}");
        assert_eq!(stores_and_fences(&body, "spawn", Target::X86_64), "vp", "{body}");
        assert_eq!(stores_and_fences(&body, "call", Target::Aarch64), "vp", "{body}");
    }
}

#[test]
fn an_object_that_no_other_thread_can_get_needs_no_fence() {
    let replaced = "%box = new Box\nstore %box.value, %index\nfence %box";
    let on_stack = "%cells = new i64[4]\nstore %cells[%index], %index\nfence %cells";
    for body in [replaced, on_stack] {
        assert_eq!(stores_and_fences(body, "spawn", Target::Aarch64), "", "{body}");
    }
}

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
