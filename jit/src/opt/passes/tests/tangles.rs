//! Random programs in which a few variables trade objects and indexes along arbitrary jumps. They
//! reach what structured programs seldom do: shared objects, null merges and loops with several
//! entries.

use fastrand::Rng;

use super::NODE;
use crate::report::Counts;
use crate::{Capture, CompileOptions, Error, Module, Vm};

const PROGRAMS: u64 = 40;

/// `A` and `B` stand for object variables, `I` and `J` for integer ones, and `K` for a small number.
/// Those that come twice are more likely.
const STATEMENTS: &[&str] = &[
    "A = new Node",
    "A = new Node\nstore A.value, I",
    "%v = load B.value\n%v = add %v, 1\nA = new Node\nstore A.value, %v",
    "A = B",
    "A = B\nB = new Node",
    "store A.value, I",
    "store A.next, B",
    "%v = load A.value\nprint %v",
    "%v = load A.value\nprint %v",
    "%c = eq A, B\nprint %c",
    "I = add J, 1",
    "I = sub I, 1",
    "I = K",
    "call @bump(A)",
    "A = call @successor(B)",
];

const RARE_STATEMENTS: &[&str] = &[
    "A = null",
    "A = load B.next",
    "store @kept, A",
    "%k = load @kept\n%c = eq %k, A\n%v = load %k.value\nprint %c, %v",
    "lock A",
    "lock A\nstore A.value, I\nunlock A",
    "unlock A",
    "store %array[I], J",
    "%v = load %array[I]\nprint %v",
    "%array = new i64[K]\n%length = len %array",
    "I = sub %length, 1",
    "I = rem J, %length",
];

/// `L` and `M` stand for labels, and `N` for one that is new.
const EXITS: &[&str] = &[
    "jump L",
    "%c = lt I, J\nbr %c, L, M",
    "%bit = and %fuel, 2\n%c = eq %bit, 0\nbr %c, L, M",
    "%c = eq A, null\nbr %c, L, N\nN:\n%v = load A.value\nprint %v\njump M",
    "%c = lt I, %length\nbr %c, N, L\nN:\nstore %array[I], J\nI = add I, 1\njump M",
    "call @check(I) catch N\njump L\nN(%error: Object):\njump M",
];

const HELPERS: &str = "
    static @kept: Node
    func @bump(%node: Node) {
      %v = load %node.value
      %v = add %v, 3
      store %node.value, %v
      ret
    }
    func @successor(%node: Node): Node {
      %absent = eq %node, null
      br %absent, none, some
    none:
      ret null
    some:
      %v = load %node.value
      %next = new Node
      store %next.value, %v
      call @bump(%next)
      ret %next
    }
    func @check(%i: i64) {
      %fails = eq %i, 1
      br %fails, fail, pass
    fail:
      %error = new Node
      throw %error
    pass:
      ret
    }";

pub(super) fn program(rng: &mut Rng) -> String {
    let blocks = rng.usize(2..7);
    let mut text = String::from(
        "func @main(%fuel: i64) {\n%o0 = new Node\n%o1 = new Node\n%o2 = new Node\n\
         %first = new Node\nstore @kept, %first\n%i0 = 0\n%i1 = 0\n\
         %array = new i64[%fuel]\n%length = len %array\njump b0\n",
    );
    for block in 0..blocks {
        text += &format!("b{block}:\n");
        for _ in 0..rng.usize(..4) {
            let choices = if rng.u8(..6) == 0 { RARE_STATEMENTS } else { STATEMENTS };
            text += &fill(choices, block, blocks, rng);
        }
        text +=
            &format!("%fuel = sub %fuel, 1\n%c = gt %fuel, 0\nbr %c, on{block}, end\non{block}:\n");
        text += &fill(EXITS, block, blocks, rng);
    }
    format!("{text}end:\n{}ret\n}}\n{HELPERS}\n{NODE}", fill(STATEMENTS, 0, blocks, rng))
}

/// One of `choices`, with its placeholders filled in.
fn fill(choices: &[&str], block: usize, blocks: usize, rng: &mut Rng) -> String {
    let mut any = |prefix, count| format!("{prefix}{}", rng.usize(..count));
    let fillings = [
        ("A", any("%o", 3)),
        ("B", any("%o", 3)),
        ("I", any("%i", 2)),
        ("J", any("%i", 2)),
        ("K", any("", 4)),
        ("L", any("b", blocks)),
        ("M", any("b", blocks)),
        ("N", format!("n{block}")),
    ];
    let pieces =
        choices[rng.usize(..choices.len())].split_inclusive(|c: char| !c.is_alphanumeric());
    let fill_in = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let filling = fillings.iter().find(|(placeholder, _)| *placeholder == word);
        filling.map_or(piece.to_owned(), |(_, filling)| piece.replacen(word, filling, 1))
    };
    pieces.map(fill_in).chain(["\n".to_owned()]).collect()
}

/// The output, followed by the trap and its backtrace.
fn transcript(output: &Capture, end: Result<i32, Error>) -> String {
    format!("{}{end:?}", String::from_utf8_lossy(&output.bytes()))
}

fn run(module: &Module, passes: &str) -> (String, Counts) {
    let options = CompileOptions::default().passes(passes.parse().unwrap());
    let program = module.compile(&options.check_claims(true).count(true)).unwrap();
    let output = Capture::default();
    let mut vm = Vm::builder(&program).output(output.clone()).build().unwrap();
    let end = vm.run_main(&module.main_arguments(&["30"]).unwrap());
    (transcript(&output, end), vm.counts())
}

#[test]
fn tangled_programs_behave_the_same_and_allocate_no_more() {
    let mut improved = 0;
    for seed in 0..PROGRAMS {
        let source = program(&mut Rng::with_seed(seed));
        let module = Module::parse("test.ir", &source).unwrap_or_else(|error| panic!("{error}"));
        let (expected, before) = run(&module, "none");
        let passes = ["scalar", "inline,scalar", "inline,nullness,scalar"][seed as usize % 3];
        let (found, after) = run(&module, passes);
        assert_eq!(found, expected, "under {passes}:\n{source}");
        assert!(after.heap_allocations <= before.heap_allocations, "under {passes}:\n{source}");
        assert!(after.stores <= before.stores, "under {passes}:\n{source}");
        improved += u64::from(after.heap_allocations < before.heap_allocations);
    }
    assert!(improved > PROGRAMS / 2, "only {improved} programs lost an allocation");
}
