//! The bounds checks and the exits of a fast copy that depend only on how far a counter has gone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counters::{Counters, Linear, Stride};
use super::fast::Fast;
use crate::ir::{Block, Checks, CompareOp, Exit, Op, Value};
use crate::opt::analysis::Point;

/// What must hold of a value for a turn to stay in the copy.
pub struct Condition {
    pub value: Linear,
    pub kind: ConditionKind,
}

#[derive(Clone, Copy)]
pub enum ConditionKind {
    /// It is the index of the access at this point, into this invariant array.
    Index(Point, Value),
    /// It compares so with an invariant, or else this block leaves the copy.
    Exit(Block, CompareOp, Value),
}

pub fn find(fast: &Fast, counters: &Counters) -> Vec<Condition> {
    let mut comparisons = FxHashMap::default();
    for (_, inst) in fast.insts() {
        if let (&Op::Compare(op, left, right), Some(result)) = (&inst.op, inst.result) {
            let sides = [(op, left, right), (op.swapped(), right, left)].into_iter();
            let mut sides = sides.filter(|&(_, _, other)| fast.is_invariant(other));
            let found = sides.find_map(|(op, x, other)| Some((counters.linear(x)?, op, other)));
            comparisons.extend(found.map(|it| (result, it)));
        }
    }

    let mut conditions = Vec::new();
    // The counters by which the loop chooses a path, perhaps to avoid an index that would fail.
    let mut steering = FxHashSet::default();
    for &block in &fast.blocks {
        let Exit::Branch { condition, .. } = *fast.exit(block) else { continue };
        let Some(&(value, op, other)) = comparisons.get(&condition) else { continue };
        let Some((_, outcome, _)) = fast.staying(fast.exit(block)) else {
            steering.insert(value.counter);
            continue;
        };
        let op = if outcome { op } else { op.negated() };
        if !matches!(op, CompareOp::Eq | CompareOp::Ugt | CompareOp::Uge) {
            conditions.push((
                block,
                Condition { value: value.clone(), kind: ConditionKind::Exit(block, op, other) },
            ));
        }
    }
    for (point, inst) in fast.insts() {
        if let Some((array, index)) = inst.op.effects().element()
            && let Some(value) = counters.linear(index)
            && fast.is_invariant(array)
            && !inst.checks.contains(Checks::NULL_TARGET)
        {
            conditions.push((
                point.block,
                Condition { value: value.clone(), kind: ConditionKind::Index(point, array) },
            ));
        }
    }
    conditions.retain(|(block, it)| {
        fast.runs_every_turn(*block)
            || fast.prepares_for(*block) && !steering.contains(&it.value.counter)
    });

    let heading: Vec<_> =
        conditions.iter().filter_map(|(_, it)| it.shows_direction(counters)).collect();
    let is_known = |&Condition { value: Linear { counter, .. }, .. }: &Condition| {
        let is_guess =
            counters.counters[counter].is_some_and(|it| matches!(it.stride, Stride::Invariant(_)));
        !is_guess || heading.contains(&counter)
    };
    conditions.into_iter().map(|(_, condition)| condition).filter(is_known).collect()
}

impl Condition {
    /// Its counter, if this ends the loop once that has gone far enough. Without such an exit, an
    /// invariant stride is as likely to be negative.
    fn shows_direction(&self, counters: &Counters) -> Option<usize> {
        let Linear { counter, scale, .. } = self.value;
        let rises = counters.counters[counter]?.sign * scale > 0;
        match self.kind {
            ConditionKind::Exit(_, CompareOp::Lt | CompareOp::Le, _) => rises.then_some(counter),
            ConditionKind::Exit(_, CompareOp::Gt | CompareOp::Ge, _) => (!rises).then_some(counter),
            _ => None,
        }
    }
}
