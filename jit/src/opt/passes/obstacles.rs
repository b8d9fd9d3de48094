//! Finds, for reports alone, the deepest reason why a store keeps its barrier.
//!
//! `generational` gives up at the first safepoint on its way back from the store. That is the cause
//! only if the target would have been new without it, which is asked here.

use cranelift_entity::EntitySet;

use super::Decisions;
use crate::ir::{Block, Constant, Function, Op, Origin};
use crate::opt::analysis::proof::{Proofs, Property, Rule};
use crate::opt::analysis::{Body, Definition, Overview, Step, Store, Use};

#[derive(Clone, Debug)]
pub enum Obstacle {
    Static,
    /// The target need not come straight from a `new`. This is where else it may come from.
    Source(Option<Step>),
    /// The target comes straight from a `new`, but this step may collect in between.
    Safepoint(Option<Step>, Birth),
}

/// Where a store's target is made.
#[derive(Clone, Copy, Debug)]
pub enum Birth {
    /// It is made each time before the store.
    JustBefore(Origin),
    /// It is made once, before a loop that has the store.
    BeforeLoop(Origin),
    Elsewhere,
}

/// `kept` are the stores whose targets `fresh` could not prove.
pub fn record(overview: &Overview, kept: &[&Store], fresh: &Proofs, decisions: &mut Decisions) {
    let once_new = Proofs::new(overview, &OnceNew, kept.iter().filter_map(|store| store.target));
    for store in kept {
        let obstacle = match store.target {
            None => Obstacle::Static,
            Some(target) if once_new.holds(target) => Obstacle::Safepoint(
                fresh.reason(target).pop(),
                birth(overview.body(target.function), target),
            ),
            Some(target) => Obstacle::Source(once_new.reason(target).pop()),
        };
        decisions.record_obstacle(store.origin, obstacle);
    }
}

fn birth(body: &Body, target: Use) -> Birth {
    let Some(Definition::Result(made)) =
        body.definitions.of(body.definitions.original(target.value))
    else {
        return Birth::Elsewhere;
    };
    match made.inst(body.function).filter(|inst| matches!(inst.op, Op::New { .. })) {
        Some(new) if repeats_without(body.function, target.point.block, made.block) => {
            Birth::BeforeLoop(new.origin)
        }
        Some(new) => Birth::JustBefore(new.origin),
        None => Birth::Elsewhere,
    }
}

/// Whether `block` can run again before `avoided` has.
fn repeats_without(function: &Function, block: Block, avoided: Block) -> bool {
    let (mut seen, mut pending) = (EntitySet::new(), vec![block]);
    seen.insert(avoided);
    while let Some(from) = pending.pop().filter(|_| !seen.contains(block)) {
        let successors = function.blocks[from].terminator.exit.successors().into_iter();
        pending.extend(successors.filter(|&next| seen.insert(next)));
    }
    block != avoided && seen.contains(block)
}

/// The reference is null, or is passed on from a `new` with no load in between.
struct OnceNew;

impl Property for OnceNew {
    fn of_constant(&self, constant: Constant) -> bool {
        constant == Constant::Null
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        if matches!(op, Op::New { .. }) { Rule::Holds } else { Rule::Fails }
    }
}
