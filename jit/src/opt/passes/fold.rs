//! Gives neighbouring heap allocations one limit check and one bump.
//!
//! A `new` moves up to the one before it in its block, if nothing between them can collect. So no
//! safepoint comes between an object and the stores that an earlier pass took it to be fresh for,
//! and one safepoint fewer lies behind the earlier objects, which may free more stores of barriers.
//! The whole group gets its headers at the bump, so a trap or an exception after it leaves only
//! well-formed garbage.
//! It assumes of later modules what `generational` does.
//!
//! ```text
//!   %list = new List                    %list = new List
//!   store %list.size, 1                 %node = new Node          // folded
//!   %node = new Node                    store %list.size, 1
//!   store %list.head, %node             store %list.head, %node   // drops its barrier
//! ```

use std::sync::Arc;

use unbar_runtime::abi::MAX_GROUP_BYTES;

use super::elisions::Elisions;
use super::generational::fresh_targets;
use super::{Decisions, Pass, PassSet, Verdict};
use crate::ir::{Function, Inst, ObjectSizes, Op, Origin, Placement};
use crate::opt::Unit;
use crate::opt::analysis::{CallEffects, Fact, Step};

const LIMIT: u64 = MAX_GROUP_BYTES as u64;

pub fn run(unit: &mut Unit, decisions: &mut Decisions, passes: PassSet) {
    let sizes = unit.calls().object_sizes(unit.module());
    // Barriers on targets that are fresh without folding are for `generational` to remove.
    let already_fresh = (!passes.contains(Pass::Generational)).then(|| {
        let overview = unit.overview(false);
        let barriers = overview.barriers();
        let fresh = fresh_targets(&overview, &barriers);
        barriers
            .iter()
            .map(|store| store.target.is_some_and(|at| fresh.holds(at)))
            .collect::<Vec<_>>()
    });

    let effects = unit.effects().clone();
    let mut folder = Folder { sizes, effects, decisions, folded: false };
    let allocates = |inst: &Inst| matches!(inst.op, Op::New { .. });
    for &id in unit.calls().reachable() {
        if !unit.module().functions[id].insts().any(allocates) {
            continue;
        }
        let function = unit.function_mut(id);
        for block in function.blocks.keys() {
            if function.blocks[block].insts.iter().any(allocates) {
                let insts = std::mem::take(&mut function.blocks[block].insts);
                function.blocks[block].insts = folder.fold_block(function, insts);
            }
        }
    }
    if folder.folded {
        remove_barriers(unit, decisions, already_fresh.as_deref());
    }
}

/// Stores keep their order, so `already_fresh` still has one entry for each barrier.
fn remove_barriers(unit: &mut Unit, decisions: &mut Decisions, already_fresh: Option<&[bool]>) {
    let overview = unit.overview(decisions.are_wanted());
    let barriers = overview.barriers();
    let fresh = fresh_targets(&overview, &barriers);
    let mut elisions = Elisions::new(Pass::Fold, decisions);
    for (index, store) in barriers.iter().enumerate() {
        let already = already_fresh.is_some_and(|fresh| fresh[index]);
        if let Some(target) = store.target.filter(|&target| !already && fresh.holds(target)) {
            elisions.decide(store, Verdict::TargetFresh, || fresh.reason(target));
        }
    }
    elisions.apply(unit);
}

struct Folder<'d> {
    sizes: Arc<ObjectSizes>,
    effects: CallEffects,
    decisions: &'d mut Decisions,
    folded: bool,
}

/// The last safepoint in the block so far.
enum Safepoint {
    None,
    /// A group that later allocations can join, by moving to the index `end`.
    Group {
        leader: Origin,
        end: usize,
        bytes: u64,
    },
    Other(Step),
}

impl Folder<'_> {
    fn fold_block(&mut self, function: &Function, insts: Vec<Inst>) -> Vec<Inst> {
        let mut placed = Vec::with_capacity(insts.len());
        let mut last = Safepoint::None;
        for mut inst in insts {
            let origin = inst.origin;
            let size = self.sizes.of_allocation(function, &inst);
            if let Op::New { placement: placement @ Placement::Heap, .. } = &mut inst.op {
                if let (Safepoint::Group { leader, end, bytes }, Some(size)) = (&mut last, size)
                    && *bytes + size <= LIMIT
                {
                    self.record(origin, Verdict::Folded, Step::new(*leader, Fact::SharesCheck));
                    *placement = Placement::Folded;
                    placed.insert(*end, inst);
                    (*end, *bytes) = (*end + 1, *bytes + size);
                    continue;
                }
                self.record(origin, Verdict::NotFolded, obstacle(origin, size, &last));
                if let Some(bytes) = size.filter(|&bytes| bytes <= LIMIT) {
                    placed.push(inst);
                    last = Safepoint::Group { leader: origin, end: placed.len(), bytes };
                    continue;
                }
            }
            if self.ends_group(&inst.op) {
                last = Safepoint::Other(Step::new(origin, Fact::collects(&inst.op)));
            }
            placed.push(inst);
        }
        placed
    }

    fn ends_group(&self, op: &Op) -> bool {
        #[cfg(test)]
        if super::planted::is_active(super::planted::Flaw::FoldsAcrossSafepoints) {
            return false;
        }
        self.effects.can_collect(op)
    }

    fn record(&mut self, origin: Origin, verdict: Verdict, step: Step) {
        self.folded |= verdict.is_change();
        self.decisions.record(origin, Pass::Fold, verdict, vec![step]);
    }
}

/// Why an allocation of that size joins no group.
fn obstacle(origin: Origin, size: Option<u64>, last: &Safepoint) -> Step {
    match (size, last) {
        (None, _) => Step::new(origin, Fact::VariableSize),
        (Some(bytes), _) if bytes > LIMIT => {
            Step::new(origin, Fact::TooLarge { bytes, limit: LIMIT })
        }
        (_, Safepoint::None) => Step::new(origin, Fact::FirstInBlock),
        (_, Safepoint::Group { leader, .. }) => Step::new(*leader, Fact::GroupFull),
        (_, Safepoint::Other(step)) => step.clone(),
    }
}
