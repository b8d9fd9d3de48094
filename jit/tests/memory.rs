//! Native memory tracking, as an embedder uses it.

#![allow(unsafe_code)]

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc, realloc};
use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, slice, thread};

use unbar::memory::{Category, Diff, Level, Snapshot, TrackingAllocator, scope};
use unbar::{CompileOptions, Module, Vm};

/// Detail, unless a parent asks for a summary.
#[global_allocator]
static ALLOCATOR: TrackingAllocator = TrackingAllocator::new(|| {
    if Level::from_env(c"UNBAR_TEST_LEVEL") == Level::Summary {
        Level::Summary
    } else {
        Level::Detail
    }
});

/// The figures are the whole process's, so the tests take turns.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn change<T>(work: impl FnOnce() -> T) -> (T, Diff) {
    let before = Snapshot::take().unwrap();
    let result = work();
    (result, Snapshot::take().unwrap().since(&before))
}

fn malloc(diff: &Diff, category: Category) -> (i64, i64) {
    diff.categories.get(&category).map_or((0, 0), |usage| (usage.malloc_bytes, usage.malloc_count))
}

#[inline(never)]
fn make_buffer(size: usize) -> Vec<u8> {
    let _scope = scope(Category::Other);
    black_box(Vec::with_capacity(size))
}

#[test]
fn a_block_keeps_its_category_as_it_grows_and_changes_threads() {
    let _alone = alone();
    let (mut buffer, made) = change(|| make_buffer(1000));
    let ((), grown) = change(|| buffer.reserve_exact(9_000_000));
    let ((), freed) = change(|| thread::spawn(|| drop(buffer)).join().unwrap());
    let changes = [made, grown, freed].map(|diff| malloc(&diff, Category::Other));
    assert_eq!(changes, [(1000, 1), (8_999_000, 0), (-9_000_000, -1)]);
    assert_eq!(Snapshot::take().unwrap().account(Category::Other).peak, 9_000_000);
}

#[test]
fn a_site_names_the_function_that_allocated() {
    let _alone = alone();
    let before = Snapshot::take_detailed().unwrap();
    let _buffer = make_buffer(4321);
    let diff = Snapshot::take_detailed().unwrap().since(&before);
    let sites: Vec<_> = diff.sites.iter().filter(|site| site.category == Category::Other).collect();
    assert_eq!((sites.len(), sites[0].malloc_bytes, sites[0].malloc_count), (1, 4321, 1));
    assert!(sites[0].stack[0].function.ends_with("make_buffer"), "{sites:#?}");
}

#[test]
fn every_alignment_is_kept_through_resizing() {
    let _alone = alone();
    for align in (0..=16).map(|bits| 1 << bits) {
        let layout = |size| Layout::from_size_align(size, align).unwrap();
        // SAFETY: each block is used within its size, and freed with its layout.
        unsafe {
            let block = alloc_zeroed(layout(33));
            assert_eq!(slice::from_raw_parts(block, 33), [0; 33]);
            block.write_bytes(7, 33);
            assert_eq!(black_box(block).addr() % align, 0);
            let grown = realloc(block, layout(33), 70_000);
            assert_eq!(black_box(grown).addr() % align, 0);
            assert_eq!(slice::from_raw_parts(grown, 33), [7; 33]);
            dealloc(grown, layout(70_000));
        }
    }
}

#[test]
fn a_program_and_its_vm_are_found_in_their_categories_until_they_are_dropped() {
    let _alone = alone();
    let prints = "print %n\n".repeat(1000);
    let source = format!(
        "class A {{}}\nclass B {{}}\nfunc @main(%n: i64) {{\n%a = new A[%n]\nblackhole %a\n{prints}ret\n}}"
    );
    let compile = |module: &Module| module.compile(&CompileOptions::default()).unwrap();
    let (_, bare) = change(|| compile(&Module::parse("", "func @main() {\nret\n}").unwrap()));
    let before = Snapshot::take().unwrap();

    let (module, parsed) = change(|| Module::parse("a.ir", &source).unwrap());
    assert!(malloc(&parsed, Category::Module).0 > source.len() as i64);
    let (program, compiled) = change(|| compile(&module));
    // A call takes four bytes at the least, and a print needs a few instructions at the most.
    assert!((4000..200_000).contains(&compiled.categories[&Category::Code].mmap_committed));
    assert!(malloc(&compiled, Category::CompilerRuntime).0 >= 8 * 1000);
    assert_eq!(compiled.process.classes, bare.process.classes + 2);
    assert_eq!(compiled.process.array_classes, bare.process.array_classes + 1);

    let builder = Vm::builder(&program).heap(64 << 20).stack(32 << 20).output(std::io::sink());
    let (mut vm, built) = change(|| builder.build().unwrap());
    assert!(built.categories[&Category::Heap].mmap_reserved >= 64 << 20);
    assert!((32 << 20..34 << 20).contains(&built.categories[&Category::Thread].mmap_reserved));
    vm.run_main(&[10_000_i64.into()]).unwrap();

    drop((vm, program, module));
    let left = Snapshot::take().unwrap().since(&before);
    assert_eq!((left.total.mmap_reserved, left.process.classes), (0, 0));
    for category in [Category::Heap, Category::Class, Category::Code, Category::Module] {
        assert_eq!(left.categories.get(&category), None, "{category}");
    }
}

/// These tests again, in a process of their own.
fn child(level: &str) -> Command {
    // Under emulation, the child needs the emulator too.
    let runner = env::var("UNBAR_RUNNER").unwrap_or_default();
    let mut child = Command::new("env");
    child.args(runner.split_whitespace()).arg(env::current_exe().unwrap());
    child.env("UNBAR_TEST_LEVEL", level);
    child
}

/// Its blocks have no sites, and so take shorter paths.
#[test]
fn a_summary_gives_the_same_figures() {
    let _alone = alone();
    let ended = child("summary").args(["a_block_keeps", "every_alignment", "a_program"]).output();
    let said = String::from_utf8(ended.unwrap().stdout).unwrap();
    assert!(said.contains("ok. 3 passed"), "{said}");
}

/// Names the misuse that a child of the next test is to commit.
const PLANTED: &str = "UNBAR_TEST_CORRUPTION";

#[inline(never)]
fn misuse(kind: &str) {
    let (_scope, layout) = (scope(Category::Other), Layout::from_size_align(50, 8).unwrap());
    // SAFETY: none. The stray writes stay within the system's block, and the process then ends.
    unsafe {
        let block = black_box(alloc(layout));
        match kind {
            "overrun" => block.add(50).write_volatile(0),
            "underrun" => block.sub(1).write_volatile(0),
            _ => dealloc(black_box(block), layout),
        }
        dealloc(black_box(block), layout);
    }
}

#[test]
fn each_kind_of_corruption_is_reported_with_its_block_and_site() {
    if let Ok(kind) = env::var(PLANTED) {
        return misuse(&kind);
    }
    let _alone = alone();
    let levels = |kind| [(kind, "summary"), (kind, "detail")];
    for (kind, level) in ["overrun", "underrun", "double free"].into_iter().flat_map(levels) {
        let ended =
            child(level).arg("each_kind_of_corruption").env(PLANTED, kind).output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(ended.status.signal().is_some(), "{kind}: {said}");
        assert!(
            said.contains(&format!("{kind} of a block of 50 bytes in category Other")),
            "{said}"
        );
        let site = said.lines().find(|line| line.contains("allocated in"));
        assert_eq!(site.is_some_and(|site| site.contains("misuse")), level == "detail", "{said}");
    }
}

#[test]
fn a_line_that_defines_nothing_is_freed_and_any_other_stays() {
    let _turn = alone();
    let options = CompileOptions::default().loading(true);
    let mut vm =
        Vm::new(&Module::parse("first.ir", "").unwrap().compile(&options).unwrap()).unwrap();
    let mut growth = |definition: &str| {
        let text =
            format!("{definition}\nfunc @main() {{\n%all = new i64[3]\nblackhole %all\nret\n}}");
        let mut run = |lines| {
            for _ in 0..lines {
                let line = vm.load(unbar::Source::text("line.ir", &text)).unwrap();
                line.call_main(&mut vm.context(), &[]).unwrap();
            }
            vm.context().collect().unwrap();
        };
        run(1);
        let ((), diff) = change(|| run(50));
        let reserved = diff.categories.get(&Category::Code).map_or(0, |usage| usage.mmap_reserved);
        (reserved, malloc(&diff, Category::CompilerRuntime).1)
    };
    let (reserved, blocks) = growth("");
    assert!(reserved == 0 && blocks < 10, "{reserved} bytes of code and {blocks} blocks were kept");
    assert!(growth("class Own {}").1 >= 50);
}
