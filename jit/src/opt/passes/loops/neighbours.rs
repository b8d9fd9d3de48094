//! Passes on in a variable the element that one turn stores and the next one loads, as in `a[i] += a[i - 1]`.
//!
//! Each turn of such a loop waits for the one before it, and the way through memory is most of that wait.

use super::conditions::{Condition, ConditionKind};
use super::counters::Linear;
use super::fast::{Carried, Fast, made_by, may_write};
use crate::ir::{Checks, Inst, Op, Place, Value};
use crate::opt::analysis::{Fact, Point};
use crate::opt::passes::Verdict;

/// A load of what the turn before has stored.
pub struct Neighbour {
    load: Point,
    array: Value,
    pub index: Linear,
    stored: Value,
}

/// `step` gives what each turn adds to the counter that a value follows, if that is a constant.
pub fn find(
    fast: &Fast,
    conditions: &[Condition],
    step: impl Fn(&Linear) -> Option<i64>,
) -> Vec<Neighbour> {
    let accesses = || {
        conditions.iter().filter_map(|it| match it.kind {
            ConditionKind::Index(point, array) => {
                Some((point, array, &it.value, &point.inst(fast.function())?.op))
            }
            ConditionKind::Exit(..) => None,
        })
    };
    let new = made_by(fast.insts().map(|(_, inst)| inst));
    let mut found = Vec::new();
    for (store, array, index, op) in accesses() {
        let (&Op::Store { place, value: stored, atomic: false }, Some(step)) = (op, step(index))
        else {
            continue;
        };
        let also_writes =
            |(at, inst)| at != store && may_write(fast.context, fast.function(), inst, place, &new);
        if !fast.runs_every_turn(store.block) || fast.insts().any(also_writes) {
            continue;
        }
        let before = Linear { constant: index.constant - step * index.scale, ..index.clone() };
        let loads = accesses().filter(|&(_, same, index, op)| {
            same == array && *index == before && matches!(op, Op::Load { atomic: false, .. })
        });
        found.extend(loads.map(|(load, ..)| Neighbour {
            load,
            array,
            index: before.clone(),
            stored,
        }));
    }
    found
}

impl Neighbour {
    /// `index` is that of the first turn, which the gate has found to be in bounds.
    pub fn carry(self, fast: &mut Fast, index: Value) {
        let Inst { result, origin, .. } = *fast.inst_mut(self.load);
        let loaded = result.expect("a load has a result");
        let (now, ty) = (fast.variable_like(loaded), fast.function().ty(loaded));
        let place = Place::Element { array: self.array, index };
        let first = fast.gate.value("first", ty, Op::Load { place, atomic: false });
        *fast.inst_mut(self.load) =
            Inst { result, op: Op::Copy(now), checks: Checks::empty(), origin };
        fast.carried.push(Carried { now, first, next: self.stored, written: None });
        fast.note(Verdict::ValuesCarried, origin, Fact::PlaceRead);
    }
}
