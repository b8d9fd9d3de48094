//! Gives a stretch one barrier for the elements that it stores, in place of one for each.
//!
//! Only a pause cleans a card or forgets a remembered object. So a barrier in the gate covers every
//! store of a copy that has no safepoint, also if a trap ends the copy early. It remembers the range
//! whatever is stored there, so it is used only where nearly all of the range will be written.

use super::conditions::{Condition, ConditionKind};
use super::counters::Linear;
use super::fast::Fast;
use super::interval::Interval;
use crate::ir::{BinaryOp, Checks, Inst, Op, Value};
use crate::opt::analysis::{Fact, Point};
use crate::opt::passes::Verdict;
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// The longest range for a copy that may end well before its counter's stop.
pub const MAX_UNCERTAIN: i64 = 256;

/// Stores into one element, one of which each turn makes.
pub struct StoredRange {
    array: Value,
    pub index: Linear,
    stores: Vec<Point>,
}

pub fn find(
    fast: &Fast,
    conditions: &[Condition],
    steps_by_one: impl Fn(&Linear) -> bool,
) -> Vec<StoredRange> {
    let collects = fast.insts().any(|(_, inst)| fast.context.effects.can_collect(&inst.op));
    #[cfg(test)]
    let collects = collects && !planted::is_active(Flaw::RangeAcrossSafepoints);
    if collects || fast.side_exits().any(|block| fast.candidate.usual_exits.contains(&block)) {
        return Vec::new();
    }
    let mut ranges = Vec::<StoredRange>::new();
    for Condition { value, kind } in conditions.iter().filter(|it| steps_by_one(&it.value)) {
        if let ConditionKind::Index(point, array) = *kind
            && point.inst(fast.function()).is_some_and(|inst| inst.checks.has_barrier())
        {
            match ranges.iter_mut().find(|it| it.array == array && it.index == *value) {
                Some(range) => range.stores.push(point),
                None => {
                    ranges.push(StoredRange { array, index: value.clone(), stores: vec![point] })
                }
            }
        }
    }
    ranges.retain(|range| range.is_stored_each_turn(fast));
    ranges
}

impl StoredRange {
    fn is_stored_each_turn(&self, fast: &Fast) -> bool {
        let mut without = vec![fast.header()];
        for &block in &fast.blocks {
            if without.contains(&block) && self.stores.iter().all(|store| store.block != block) {
                without.extend(fast.exit(block).successors());
            }
        }
        !without.contains(&fast.latch())
    }

    /// The index moves by less than `count`, and stays within the array.
    pub fn remember(self, fast: &mut Fast, index: &Interval, count: Value) {
        let mut from = index.first;
        if index.heading < 0 {
            let beyond = fast.gate.binary(BinaryOp::Sub, from, count);
            from = fast.gate.with_constant(BinaryOp::Add, beyond, 1);
        }
        let origin = self.stores[0].origin(fast.function());
        let op = Op::RememberRange { array: self.array, from, count };
        let barrier = Inst { result: None, op, checks: Checks::HEAP | Checks::REMEMBERING, origin };
        fast.gate.function.blocks[fast.gate.last].insts.push(barrier);
        for point in self.stores {
            let store = fast.inst_mut(point);
            store.checks.elide(Checks::REMEMBERING);
            let origin = store.origin;
            fast.note(Verdict::BarriersJoined, origin, Fact::StoredEachTurn);
        }
    }
}
