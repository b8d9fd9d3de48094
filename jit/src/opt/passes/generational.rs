//! Removes the barriers of fresh targets, and of values that the collector never looks for.
//!
//! It rests on two promises of the runtime. *Fresh:* until its thread's next safepoint a new object
//! is young, or else the next pause scans all of it. That one scan serves both collectors, so a
//! store into it needs neither `generational` nor `concurrent`. *Immortal:* strings and the results of
//! `new_immortal` are tenured, and marked whenever a cycle runs, so a store of one needs neither as well.
//! Nor does a number that is packed with no box.
//!
//! Freshness ends at everything that can collect. It passes through block parameters, arguments and
//! results if it holds for all of them, so a constructor that is only given new objects has it too.
//! It assumes that later modules call only entries, and that any call of one can collect.
//!
//! ```text
//!   %list = new List
//!   store %list.owner, %owner     // drops its barrier
//!   %node = new Node              // can collect, and promote %list
//!   store %node.list, %list       // drops its barrier
//!   store %list.head, %node       // keeps it
//! ```

use super::elisions::Elisions;
use super::heap_check::StackValues;
use super::immortals::Immortal;
use super::{Decisions, Pass, Verdict, obstacles};
use crate::ir::{Constant, FuncId, Function, Op, Type, Value};
use crate::opt::Unit;
use crate::opt::analysis::proof::{Proofs, Property, Rule};
use crate::opt::analysis::{Fact, Overview, Store};

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let overview = unit.overview(decisions.are_wanted());
    let barriers = overview.barriers();
    let fresh = fresh_targets(&overview, &barriers);
    let property = Immortal::new(&overview);
    let immortal = Proofs::new(&overview, &property, barriers.iter().filter_map(|s| s.value));

    let mut kept = Vec::new();
    let mut elisions = Elisions::new(Pass::Generational, decisions);
    for store in &barriers {
        match (store.target, store.value) {
            (Some(target), _) if fresh.holds(target) => {
                elisions.decide(store, Verdict::TargetFresh, || fresh.reason(target));
            }
            (_, Some(value)) if property.by_class(value.function, value.value) => {
                elisions.decide_by(store, Verdict::ValueImmortal, Fact::OfImmortalClass);
            }
            (_, Some(value)) if immortal.holds(value) => {
                let is_any = overview.body(value.function).function.ty(value.value) == Type::ANY;
                let verdict = if is_any { Verdict::ValueImmediate } else { Verdict::ValueImmortal };
                elisions.decide(store, verdict, || immortal.reason(value));
            }
            (Some(target), _) => {
                kept.push(store);
                elisions.decide(store, Verdict::TargetNotFresh, || fresh.reason(target));
            }
            (None, _) => {
                kept.push(store);
                elisions.decide_by(store, Verdict::TargetNotFresh, Fact::Static);
            }
        }
    }
    if overview.explains {
        obstacles::record(&overview, &kept, &fresh, elisions.decisions);
    }
    elisions.apply(unit);
}

/// Proves which of the targets of `stores` are fresh.
pub fn fresh_targets(overview: &Overview, stores: &[Store]) -> Proofs {
    let targets = || stores.iter().filter_map(|store| store.target);
    Proofs::new(overview, &Fresh(StackValues::new(overview, targets())), targets())
}

/// The reference is null, on the stack, or allocated since the last safepoint.
struct Fresh(StackValues);

impl Property for Fresh {
    const ENDS_AT_SAFEPOINTS: bool = true;

    fn of_constant(&self, constant: Constant) -> bool {
        constant == Constant::Null
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        match op {
            #[cfg(test)]
            Op::Load { .. } if super::planted::is_active(super::planted::Flaw::LoadsAreFresh) => {
                Rule::Holds
            }
            Op::New { .. } => Rule::Holds,
            _ => Rule::Fails,
        }
    }

    fn given(&self, function: FuncId, value: Value) -> Option<Fact> {
        self.0.given(function, value)
    }
}
