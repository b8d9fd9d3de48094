//! What `loops` makes of each shape of loop, by its own account and in the code that it leaves.

use std::cmp::Reverse;

use super::{Optimized, optimize};
use crate::ir::{Checks, Inst, Op};
use crate::opt::analysis::{ControlFlow, Loops};

/// `@f` runs `body` for each `%i` below `%n`. The body's first line is 9, and the loop's own is 7.
fn counted(body: &str, threaded: bool) -> Optimized {
    let spawn = if threaded { "spawn @idle()" } else { "" };
    let source = format!(
        "export func @f(%a: i64[], %b: i64[], %nodes: Node[], %node: Node, %o: Object, %n: i32) {{
          %i: i32 = 0
          %sum = 0
          jump test
        test:
          %more = lt %i, %n
          br %more, body, done
        body:
          {body}
          %i = add %i, 1
          jump test
        done:
          print %sum
          {spawn}
          ret
        }}
        func @idle() {{
          ret
        }}"
    );
    optimize(&source, "inline,nullness,loops")
}

#[track_caller]
fn assert_says(optimized: &Optimized, said: &[&str], unsaid: &[&str]) {
    let story: Vec<_> =
        optimized.sentences().filter(|(line, _)| *line == 7).map(|it| it.1).collect();
    let says = |text: &str| story.iter().any(|sentence| sentence.contains(text));
    assert!(said.iter().all(|it| says(it)) && !unsaid.iter().any(|it| says(it)), "{story:#?}");
}

/// The instructions of the first of the deepest loops, which is the fast copy.
fn innermost(optimized: &Optimized) -> Vec<&Inst> {
    let function = optimized.function("f");
    let flow = ControlFlow::new(function);
    let loops = Loops::find(function, &flow);
    let copy = loops.headers(&flow).min_by_key(|&it| (Reverse(loops.depth(it)), flow.rank(it)));
    let blocks = function.blocks.iter().filter(|&(block, _)| loops.innermost(block) == copy);
    blocks.flat_map(|(_, data)| &data.insts).collect()
}

#[test]
fn invariants_and_checks_leave_the_copy() {
    let body = "%next = load %node.next
        %value = load %next.value
        %same = cast %o, Node
        %other = load %same.value
        %x = load %a[%i]
        %x = div %x, %value
        %sum = add %sum, %x
        %sum = add %sum, %other";
    let optimized = counted(body, false);
    let said = ["the load at line 9", "the class test at line 11", "the bounds check at line 13"];
    assert_says(&optimized, &said, &["no fast copy"]);
    let insts = innermost(&optimized);
    assert!(insts.iter().all(|inst| inst.checks.is_empty()));
    let loads = insts.iter().filter(|inst| matches!(inst.op, Op::Load { .. }));
    assert_eq!(loads.count(), 4, "one element in each of the unrolled turns");
}

#[test]
fn a_load_stays_if_the_loop_may_write_its_place_by_another_name() {
    let body = "%value = load %node.value
        %other = load %nodes[%i]
        %sum = add %sum, %value
        store %other.value, %sum";
    assert_says(
        &counted(body, false),
        &["line 12 may change what is loaded at line 9"],
        &["in a variable"],
    );
}

#[test]
fn a_field_that_counts_becomes_a_counter() {
    let body = "%size = load %node.value
        store %a[%size], 7
        %size = add %size, 1
        store %node.value, %size";
    let optimized = counted(body, false);
    assert_says(&optimized, &["in a variable", "the bounds check at line 10"], &["still loads"]);
    assert!(!innermost(&optimized).iter().any(|inst| matches!(inst.op, Op::Load { .. })));
}

#[test]
fn fills_copies_sums_and_searches_run_in_vectors() {
    for body in [
        "store %a[%i], 3",
        "%x = load %b[%i]\nstore %a[%i], %x",
        "%x = load %b[%i]\n%sum = add %sum, %x",
        "%x = load %a[%i]\n%y = load %b[%i]\n%same = eq %x, %y\nbr %same, on, done\non:",
    ] {
        assert_says(&counted(body, false), &["runs in vectors"], &["unrolled"]);
    }
}

#[test]
fn a_turn_that_needs_the_one_before_is_only_unrolled() {
    let hash = "%x = load %a[%i]\n%sum = mul %sum, 31\n%sum = add %sum, %x";
    let prefix =
        "%j = add %i, 1\n%x = load %a[%i]\n%y = load %b[%j]\n%x = add %x, %y\nstore %a[%j], %x";
    assert_says(&counted(hash, false), &["is unrolled"], &["vectors"]);
    assert_says(&counted(prefix, false), &["is unrolled", "in a variable"], &["vectors"]);
}

#[test]
fn a_stretch_has_no_poll_but_the_loop_has() {
    let optimized = counted("%value = load %node.value\nstore %a[%i], %value", true);
    assert_says(&optimized, &["polls only between stretches", "the load at line 9"], &[]);
    assert!(!innermost(&optimized).iter().any(|inst| matches!(inst.op, Op::Poll)));
    assert_eq!(optimized.lines(|inst| matches!(inst.op, Op::Poll)).len(), 1);
}

#[test]
fn a_loop_that_synchronises_loads_in_each_turn() {
    let body = "%value = load %node.value\nstore %a[%i], %value\n%flag = atomic_load %b[0]";
    assert_says(&counted(body, true), &["line 11 may change what is loaded at line 9"], &[]);
}

#[test]
fn a_range_has_one_barrier_unless_a_pause_can_fall_in_it() {
    let has_barrier = |optimized: &Optimized| {
        innermost(optimized).iter().any(|inst| inst.checks.intersects(Checks::REMEMBERING))
    };
    assert!(!has_barrier(&counted("store %nodes[%i], %node", false)));
    assert!(has_barrier(&counted("%new = new Node\nstore %nodes[%i], %new", false)));
}

#[test]
fn a_loop_with_nothing_to_move_is_rotated() {
    let optimized = counted("%sum = mul %sum, %sum\n%sum = add %sum, 3", false);
    assert_says(&optimized, &["there is little to move", "is rotated"], &["has a fast copy"]);
}
