//! What the outcome of a branch or an `assert` says of the tests that its condition is made of.

use smallvec::smallvec;

use super::proof::Position;
use super::{Body, Definitions, Incoming, Point};
use crate::ir::{BinaryOp, Exit, Few, Function, Intrinsic, Op, UnaryOp, Value};

/// How many parts of one compound condition are looked at.
const MAX_PARTS: usize = 16;

/// The tests whose outcomes follow from that of `condition`, through `not`, `and` and `or`.
pub fn implied_tests<'f>(
    function: &'f Function,
    definitions: &Definitions,
    condition: Value,
    outcome: bool,
) -> Few<(&'f Op, bool)> {
    let mut tests = Few::new();
    let mut parts: Few<_> = smallvec![(condition, outcome)];
    for _ in 0..MAX_PARTS {
        let Some((condition, outcome)) = parts.pop() else { break };
        match (definitions.op(function, condition), outcome) {
            (Some(&Op::Unary(UnaryOp::Not, inner)), _) => parts.push((inner, !outcome)),
            (Some(&Op::Binary(BinaryOp::And, left, right)), true)
            | (Some(&Op::Binary(BinaryOp::Or, left, right)), false) => {
                parts.extend([(left, outcome), (right, outcome)]);
            }
            (test, _) => tests.extend(test.map(|test| (test, outcome))),
        }
    }
    tests
}

impl<'m> Body<'m> {
    /// Each test, with an outcome and a place from which on it is known to have had that.
    pub fn decided_tests(&self) -> Vec<(&'m Op, bool, Position)> {
        let mut decided = Vec::new();
        let mut add = |condition, outcome, position| {
            let tests = implied_tests(self.function, self.definitions, condition, outcome);
            decided.extend(tests.into_iter().map(|(test, outcome)| (test, outcome, position)));
        };
        for (point, inst) in Point::all(self.function) {
            if let Op::Intrinsic(Intrinsic::Assert { condition }) = inst.op {
                add(condition, true, Position::After(point));
            }
        }
        for (from, data) in self.function.blocks.iter() {
            if let Exit::Branch { condition, .. } = data.terminator.exit {
                add(condition, true, Position::Edge(Incoming { from, edge: 0 }));
                add(condition, false, Position::Edge(Incoming { from, edge: 1 }));
            }
        }
        decided
    }
}
