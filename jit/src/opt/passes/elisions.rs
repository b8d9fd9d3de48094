//! Checks that a pass has found needless, held back until its analysis lets go of the unit.

use super::{Decisions, Pass, Verdict};
use crate::ir::{Checks, FuncId};
use crate::opt::Unit;
use crate::opt::analysis::{Chain, Fact, Point, Step, Store};

pub struct Elisions<'d> {
    pass: Pass,
    pub decisions: &'d mut Decisions,
    needless: Vec<(FuncId, Point, Checks)>,
}

impl<'d> Elisions<'d> {
    pub fn new(pass: Pass, decisions: &'d mut Decisions) -> Self {
        Self { pass, decisions, needless: Vec::new() }
    }

    /// Records the verdict, and removes the checks that it makes needless.
    pub fn decide(&mut self, store: &Store, verdict: Verdict, reason: impl FnOnce() -> Chain) {
        if self.decisions.are_wanted() {
            self.decisions.record(store.origin, self.pass, verdict, reason());
        }
        self.remove(store.function, store.point, verdict.removes());
    }

    /// Decides by a fact that rests on the store alone.
    pub fn decide_by(&mut self, store: &Store, verdict: Verdict, fact: Fact) {
        self.decide(store, verdict, || vec![Step::new(store.origin, fact)]);
    }

    /// Removes checks with no verdict, for those that reports do not explain.
    pub fn remove(&mut self, function: FuncId, point: Point, checks: Checks) {
        self.needless.push((function, point, checks));
    }

    pub fn apply(self, unit: &mut Unit) {
        for (function, point, checks) in self.needless {
            unit.checks_mut(function, point).elide(checks);
        }
    }
}
