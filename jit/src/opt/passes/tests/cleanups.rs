//! The clean-ups whose effect no count shows.

use super::optimize;
use crate::ir::{Checks, Inst, Op};
use crate::{Capture, Module};

/// Each line that ends in `// stays` must keep an instruction for which `remains` holds, and no
/// other line may.
#[track_caller]
fn assert_only_marked(source: &str, remains: impl Fn(&Inst) -> bool) {
    let marked = (1..).zip(source.lines()).filter(|(_, text)| text.ends_with("// stays"));
    let mut lines = optimize(source, "inline").lines(remains);
    lines.sort_unstable();
    assert_eq!(lines, marked.map(|(line, _)| line).collect::<Vec<_>>());
}

fn has_bounds_check(inst: &Inst) -> bool {
    inst.checks.contains(Checks::BOUNDS)
}

#[test]
fn constant_and_repeated_indexes_need_no_check() {
    let source = "
        export func @f(%given: i64[], %i: i64) {
          %made = new i64[4]
          store %made[3], 1
          store %made[%i], 1 // stays
          store %made[%i], 2
          store %given[5], 1 // stays
          store %given[2], 1
          store %given[6], 1 // stays
          store %made[4], 1 // stays
          ret
        }";
    assert_only_marked(source, has_bounds_check);
}

#[test]
fn counted_loops_need_no_check() {
    let source = "
        export func @up(%array: i64[], %other: i64[]) {
          %length = len %array
          jump test(0)
        test(%i: i64):
          %more = lt %i, %length
          br %more, body, done
        body:
          store %array[%i], 1
          store %other[%i], 1 // stays
          %next = add %i, 2
          store %array[%next], 1 // stays
          jump test(%next)
        done:
          ret
        }
        export func @down(%array: i64[]) {
          %length = len %array
          %i = convert %length to i32
          %some = gt %i, 0
          br %some, body, done
        body:
          %i = sub %i, 1
          store %array[%i], 1
          %more = gt %i, 0
          br %more, body, done
        done:
          ret
        }
        export func @made(%count: i32, %hash: i32) {
          %array = new i64[%count]
          %inside = ult %hash, %count
          %i: i32 = 0
          jump test
        test:
          %more = lt %i, %count
          br %more, body, done
        body:
          store %array[%i], 1
          %i = add %i, 1
          jump test
        done:
          %positive = and %hash, 0xffff
          %length = len %array
          %wide = convert %positive to i64
          %slot = rem %wide, %length
          store %array[%slot], 1
          store %array[%hash], 1 // stays
          ret
        }";
    assert_only_marked(source, has_bounds_check);
}

#[test]
fn a_known_class_needs_no_test() {
    let source = "
        class Leaf extends Node {}
        export func @f(%given: Object, %other: Object) {
          %made: Object = new Leaf
          %node = cast %made, Node
          %leaf = cast %other, Leaf // stays
          %again = cast %other, Node
          %fits = is %given, Leaf // stays
          br %fits, yes, no
        yes:
          %found = cast %given, Node
          %is_node = is %given, Node
          %is_thread = is %given, Thread
          print %is_node, %is_thread
          ret
        no:
          %missed = cast %given, Node // stays
          ret
        }";
    assert_only_marked(source, |i| matches!(i.op, Op::Is(..) | Op::Cast { checked: true, .. }));
}

#[test]
fn a_new_array_accepts_its_own_elements() {
    let source = "
        export func @f(%given: Object[], %node: Node, %object: Object) {
          %nodes: Object[] = new Node[2]
          store %nodes[0], %node
          store %nodes[1], %object // stays
          store %given[0], %node // stays
          ret
        }";
    assert_only_marked(source, |inst| inst.checks.contains(Checks::ELEMENT_CLASS));
}

#[test]
fn a_load_is_repeated_only_after_a_possible_write() {
    let source = "
        extern func @host()
        export func @f(%a: Node, %b: Node) {
          %1 = load %a.value // stays
          store %b.next, %a
          %2 = load %a.value
          %3 = load %b.next
          blackhole %3
          %4 = load %a.value // stays
          store %b.value, 1
          %5 = load %a.value // stays
          lock %b
          %6 = load %a.value // stays
          %7 = atomic_load %a.value // stays
          call @host()
          %8 = load %a.value // stays
          %held = holds_lock %b
          print %1, %2, %4, %5, %6, %8, %held
          ret
        }";
    assert_only_marked(source, |inst| matches!(inst.op, Op::Load { .. }));
}

#[test]
fn a_field_that_only_constructors_set_stays_known_across_other_calls() {
    let source = "
        cold func @construct(%node: Node, %value: i64) {
          store %node.value, %value
          ret
        }
        cold func @make(): Node {
          %node = new Node
          call @construct(%node, 2)
          ret %node
        }
        cold func @link(%node: Node) {
          %next = call @make()
          store %node.next, %next
          ret
        }
        func @main() {
          %old = call @make()
          %1 = load %old.value // stays
          %2 = load %old.next // stays
          call @link(%old)
          %3 = load %old.value
          %4 = load %old.next // stays
          %new = new Node
          call @construct(%new, 3)
          %5 = load %new.value // stays
          %6 = eq %2, %4
          print %1, %3, %5, %6
          ret
        }";
    assert_only_marked(source, |inst| matches!(inst.op, Op::Load { .. }));
}

fn output(source: &str) -> String {
    let mut output = Capture::default();
    Module::parse("test.ir", source).unwrap().interpret(&[], &mut output).unwrap();
    String::from_utf8(output.bytes()).unwrap()
}

/// Prints each of `operations` on `%a` and `%b`, for each pair of `values`.
#[track_caller]
fn assert_folds_as_interpreted(ty: &str, values: &[String], operations: &[String]) {
    let mut source = format!("func @main() {{\n%a: {ty} = {0}\n%b: {ty} = {0}\n", values[0]);
    for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        source += &format!("%a = {a}\n%b = {b}\n");
        let traps = |text: &str| b == "0" && (text.contains("div") || text.contains("rem"));
        for (number, text) in operations.iter().enumerate().filter(|(_, text)| !traps(text)) {
            source += &format!("%{number} = {text}\nprint \"{text} {a} {b}: \", %{number}\n");
        }
    }
    source += "ret\n}";
    let folded = optimize(&source, "inline");
    let (expected, found) = (output(&source), output(&crate::front::text::print(&folded.module)));
    let unfolded = folded.lines(|inst| !matches!(inst.op, Op::Print { .. }));
    assert_eq!(unfolded.len(), expected.lines().filter(|line| line.ends_with(": nan")).count());
    expected.lines().zip(found.lines()).for_each(|(expected, found)| assert_eq!(found, expected));
}

fn operations(unary: &str, binary: &str) -> Vec<String> {
    let conversions =
        ["i8", "i16", "i32", "i64", "f32", "f64"].map(|to| format!("convert %a to {to}"));
    let unary = unary.split_whitespace().map(|op| format!("{op} %a"));
    let binary = binary.split_whitespace().map(|op| format!("{op} %a, %b"));
    unary.chain(binary).chain(conversions).collect()
}

#[test]
fn integers_fold_as_they_are_interpreted() {
    let binary = "add sub mul div rem udiv urem and or xor shl shr ushr min max \
                  eq ne lt le gt ge ult ule ugt uge";
    let mut operations = operations("neg not abs", binary);
    operations.push("zext %a to i64".to_owned());
    for bits in [8, 16, 32, 64] {
        let max = i64::MAX >> (64 - bits);
        let values = [0, 1, -1, -7, bits + 1, max, -max - 1].map(|value| value.to_string());
        assert_folds_as_interpreted(&format!("i{bits}"), &values, &operations);
    }
    let truths = ["true", "false"].map(String::from);
    assert_folds_as_interpreted("bool", &truths, &self::operations("not", "and or xor eq ne"));
}

#[test]
fn floats_fold_as_they_are_interpreted() {
    let operations = operations("neg abs floor ceil", "add sub mul div eq ne lt le gt ge");
    let values = ["0.0", "-0.0", "0.1", "-2.5", "16777217.0", "3e38", "inf"].map(String::from);
    assert_folds_as_interpreted("f32", &values, &operations);
    assert_folds_as_interpreted("f64", &values, &operations);
}

#[test]
fn a_branch_becomes_a_select_only_if_both_sides_are_safe() {
    let selects = |before: &str, second: &str| {
        let source = format!(
            "export func @f(%flag: bool, %node: Node, %other: Node): Node {{
               {before}
               br %flag, one, two
             one:
               %first = load %node.next
               jump done(%first)
             two:
               %second = {second}
               jump done(%second)
             done(%result: Node):
               ret %result
             }}"
        );
        optimize(&source, "inline,nullness")
            .lines(|inst| matches!(inst.op, Op::Select { .. }))
            .len()
    };
    let both_checked = "%1 = load %node.value\n%2 = load %other.value";
    assert_eq!(selects(both_checked, "load %node.next"), 1);
    assert_eq!(selects("", "load %node.next"), 0, "each load traps on its own line");
    assert_eq!(selects(both_checked, "load %other.next"), 0);
    assert_eq!(selects(both_checked, "%other"), 0);
}

#[test]
fn a_merge_needs_no_load_if_each_way_in_knows_the_number() {
    let source = "
        export func @f(%node: Node, %other: Node, %a: i64): i64 {
          store %node.value, %a
          %over = gt %a, 9
          br %over, clamp, known
        clamp:
          store %node.value, 9
          jump known
        known:
          %b = load %node.value
          %under = lt %b, 0
          br %under, alias, unknown
        alias:
          store %other.value, 0
          jump unknown
        unknown:
          %c = load %node.value // stays
          ret %c
        }";
    assert_only_marked(source, |inst| matches!(inst.op, Op::Load { .. }));
}
