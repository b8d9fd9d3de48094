//! Gathers what the rounds do to one function, so that each instruction gets one decision.

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Function, Op, Origin};
use crate::opt::analysis::{Chain, Fact, Step};
use crate::opt::passes::{Decisions, Pass, Verdict};

#[derive(Default)]
pub struct ReplacementLog {
    /// The latest reason why the object of each allocation must exist. It is empty if none need.
    reasons: BTreeMap<Origin, Chain>,
    replaced: BTreeSet<Origin>,
    stores: BTreeSet<Origin>,
}

impl ReplacementLog {
    pub fn explain(&mut self, allocation: Origin, reason: Chain) {
        self.reasons.insert(allocation, reason);
    }

    pub fn note_replaced(&mut self, allocation: Origin) {
        self.replaced.insert(allocation);
    }

    /// A reference store into a virtual object.
    pub fn note_store(&mut self, store: Origin) {
        self.stores.insert(store);
    }

    pub fn record(mut self, function: &Function, decisions: &mut Decisions) {
        let mut record =
            |origin, verdict, reason| decisions.record(origin, Pass::Scalar, verdict, reason);
        let kept = function.insts().filter(|i| matches!(i.op, Op::New { .. } | Op::Store { .. }));
        let kept: BTreeSet<_> = kept.map(|inst| inst.origin).collect();
        for origin in self.replaced {
            let escape = self.reasons.remove(&origin).unwrap_or_default();
            if escape.is_empty() && !kept.contains(&origin) {
                record(origin, Verdict::Replaced, vec![Step::new(origin, Fact::FieldsSuffice)]);
            } else {
                record(origin, Verdict::BuiltLate, escape);
            }
        }
        for (origin, reason) in self.reasons.into_iter().filter(|(o, _)| kept.contains(o)) {
            record(origin, Verdict::NotReplaced, reason);
        }
        for origin in self.stores {
            let verdict =
                if kept.contains(&origin) { Verdict::StoreMoved } else { Verdict::StoreRemoved };
            record(origin, verdict, vec![Step::new(origin, Fact::TargetReplaced)]);
        }
    }
}
