//! The budgets of `inline` and `scalar`, and what they say.

use super::{Optimized, optimize};
use crate::ir::Op;

fn size(optimized: &Optimized) -> usize {
    optimized.lines(|_| true).len()
}

#[track_caller]
fn assert_says(optimized: &Optimized, line: u32, expected: &str) {
    let said: Vec<_> = optimized.sentences().filter(|s| s.0 == line).map(|s| s.1).collect();
    assert!(said.iter().any(|sentence| sentence.contains(expected)), "{said:#?}");
}

/// `@f0` to `@f{length}`, each of which calls the next `calls` times.
fn chain(length: usize, calls: usize) -> String {
    let link = |i: usize| {
        let calls = format!("call @f{}(%node)\n", i + 1).repeat(calls);
        format!("func @f{i}(%node: Node) {{\nblackhole %node\n{calls}ret\n}}\n")
    };
    let links: String = (0..length).map(link).collect();
    format!(
        "func @main() {{\n%node = new Node\ncall @f0(%node)\nret\n}}\n\
         {links}func @f{length}(%node: Node) {{\nret\n}}"
    )
}

#[test]
fn a_long_chain_of_calls_is_copied_a_bounded_number_of_times() {
    let optimized = optimize(&chain(2000, 1), "inline");
    assert!(optimized.reachable.len() < 200);
    assert!(size(&optimized) < 2000 * 12);
    assert!(optimized.module.inlined_calls.len() < 2000 * 12);
}

#[test]
fn calls_that_double_at_each_level_do_not_explode() {
    assert!(size(&optimize(&chain(100, 2), "inline")) < 100 * 60);
}

#[test]
fn a_long_switch_is_no_small_callee() {
    let cases: String = (0..1000).map(|i| format!(", {}: even", 2 * i)).collect();
    let source = format!(
        "func @main(%n: i64) {{\ncall @f(%n)\ncall @f(%n)\nret\n}}\n\
         func @f(%n: i64) {{\nswitch %n, odd{cases}\neven:\nprint 1\nret\nodd:\nret\n}}"
    );
    assert_eq!(optimize(&source, "inline").lines(|inst| matches!(inst.op, Op::Call(_))), [2, 3]);
}

#[test]
fn a_full_caller_says_that_the_budget_ran_out() {
    let source = format!(
        "func @main() {{\n%node = new Node\n{}ret\n}}\nfunc @use(%node: Node) {{\n{}ret\n}}",
        "call @use(%node)\n".repeat(100),
        "blackhole %node\n".repeat(100)
    );
    let optimized = optimize(&source, "inline");
    assert!((1..100).contains(&optimized.lines(|inst| matches!(inst.op, Op::Call(_))).len()));
    assert_says(&optimized, 2, "out of budget");
}

#[test]
fn too_many_live_objects_stay_as_they_are() {
    let objects: String = (0..300).map(|i| format!("%{i} = new Node\n")).collect();
    let tests: String =
        (0..300).map(|i| format!("%c = gt %n, {i}\nbr %c, b{i}, done\nb{i}:\n")).collect();
    let uses: String = (0..300).map(|i| format!("store %{i}.value, %n\n")).collect();
    let source = format!("func @main(%n: i64) {{\n{objects}{tests}{uses}ret\ndone:\nret\n}}");
    assert_says(&optimize(&source, "scalar"), 2, "out of budget");
}

#[test]
fn each_object_and_store_has_its_reason() {
    let source = "\
        func @main(%keep: bool) {
          %gone = new Node
          %late = new Node
          %hashed = new Node
          %hash = hash %hashed
          store %gone.next, %hashed
          call @link(%late, %hashed)
          br %keep, keep, done
        keep:
          store @kept, %late
          call @walk(%hashed)
          ret
        done:
          ret
        }
        func @link(%from: Node, %to: Node) {
          store %from.next, %to
          ret
        }
        func @walk(%node: Node) {
          call @walk(%node)
          ret
        }
        static @kept: Node";
    let optimized = optimize(source, "inline,scalar");
    assert_says(&optimized, 2, "is replaced by its fields");
    assert_says(&optimized, 3, "is built only where it is needed: stored in @kept at line 10");
    assert_says(&optimized, 4, "is not replaced by its fields: hashed at line 5");
    assert_says(&optimized, 4, "not inlined: passed in at line 11; the callee calls itself");
    assert_says(&optimized, 6, "is removed: the target of the store at line 6 is replaced");
    assert_says(&optimized, 17, "is copied into a caller: inlined at line 7");
    assert_says(&optimized, 17, "runs only where its target is built");
}

#[test]
fn code_that_only_a_failure_reaches_is_left_small() {
    let calls = |ending: &str| {
        let source = format!(
            "func @main(%flag: bool) {{\nbr %flag, report, done\n\
             report:\ncall @report()\ncall @report()\nbr %flag, end, end\nend:\n{ending}\ndone:\nret\n}}\n\
             func @report() {{\n{}call @part()\ncall @part()\nret\n}}\nfunc @part() {{\n{}ret\n}}",
            "print 1\n".repeat(50),
            "print 2\n".repeat(20),
        );
        optimize(&source, "inline").lines(|inst| matches!(inst.op, Op::Call(_))).len()
    };
    assert_eq!(calls("ret"), 2);
    assert_eq!(calls("trap \"failed\""), 4);
}
