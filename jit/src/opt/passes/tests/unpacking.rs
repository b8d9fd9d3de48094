//! What is left of `any` and of the tests for overflow in a loop, once the passes have run.

use super::{Optimized, optimize};
use crate::ir::Op;
use crate::opt::analysis::{ControlFlow, Loops};

/// An addition as a dynamic language would write it.
const ADD: &str = "
    func @add(%a: any, %b: any): any {
      %left = is %a, f64
      %right = is %b, f64
      %both = and %left, %right
      br %both, numbers, others
    numbers:
      %x = cast %a, f64
      %y = cast %b, f64
      %sum = add %x, %y
      %v = pack %sum
      ret %v
    others:
      %v = call @join(%a, %b)
      ret %v
    }
    cold func @join(%a: any, %b: any): any {
      blackhole %a
      ret %b
    }";

/// `@f` runs `body` `%n` times, on a `%v` that starts as `first`.
fn repeated(first: &str, body: &str) -> Optimized {
    let source = format!(
        "export func @f(%unknown: any, %n: i64): any {{
          %v = {first}
          %step = pack 1.5
          %i = 0
          jump test
        test:
          %more = lt %i, %n
          br %more, body, done
        body:
          {body}
          %i = add %i, 1
          jump test
        done:
          ret %v
        }}
        {ADD}"
    );
    optimize(&source, "inline,loops")
}

/// The fewest that any innermost loop has, which is the fast copy if there is one.
fn in_each_turn(optimized: &Optimized, is_counted: fn(&Op) -> bool) -> usize {
    let function = optimized.function("f");
    let flow = ControlFlow::new(function);
    let loops = Loops::find(function, &flow);
    let count = |header| {
        let blocks = function.blocks.iter().filter(|it| loops.innermost(it.0) == Some(header));
        blocks.flat_map(|(_, data)| &data.insts).filter(|inst| is_counted(&inst.op)).count()
    };
    let deepest = loops.headers(&flow).map(|header| loops.depth(header)).max();
    let inner = loops.headers(&flow).filter(|&header| Some(loops.depth(header)) == deepest);
    inner.map(count).min().expect("it has a loop")
}

fn is_about_any(op: &Op) -> bool {
    matches!(op, Op::Pack { .. } | Op::Holds(..) | Op::Unpack { .. })
}

#[test]
fn a_float_stays_unpacked_across_a_generic_addition() {
    for first in ["pack 0.0", "%unknown"] {
        assert_eq!(
            in_each_turn(&repeated(first, "%v = call @add(%v, %step)"), is_about_any),
            0,
            "{first}"
        );
    }
}

#[test]
fn an_integer_stays_unpacked_however_wide_it_grows() {
    let body = "%x = cast %v, i64\n%x = mul %x, 3\n%v = pack %x";
    for first in ["pack 1", "%unknown"] {
        assert_eq!(in_each_turn(&repeated(first, body), is_about_any), 0, "{first}");
    }
}

#[test]
fn a_variable_of_two_kinds_stays_packed() {
    let body = "%is_float = is %v, f64\n%count = pack %i\n%v = select %is_float, %count, %step";
    assert_ne!(in_each_turn(&repeated("pack 0.0", body), is_about_any), 0);
}

#[test]
fn a_truth_that_is_packed_or_null_is_tested_as_its_condition() {
    let body = "%odd = lt %i, 7\n%truth = pack true\n%w: any = select %odd, %truth, null
        %no = eq %w, null\n%yes = is %w, bool\nprint %no, %yes";
    let is_left = |op: &Op| is_about_any(op) || matches!(op, Op::Select { .. });
    assert_eq!(in_each_turn(&repeated("pack 0", body), is_left), 0);
}

#[test]
fn a_test_for_overflow_goes_only_if_the_loop_rules_that_out() {
    let tests = |step: i64| {
        let body = format!("%over = add_overflows %i, {step}\nblackhole %over");
        in_each_turn(&repeated("pack 0", &body), |op| matches!(op, Op::Overflows(..)))
    };
    assert_eq!([tests(1), tests(2)], [0, 1]);
}
