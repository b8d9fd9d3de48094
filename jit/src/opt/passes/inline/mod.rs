//! `inline`: replaces dispatches by direct calls, and calls by the callee's body.
//!
//! It works from callees to callers, so what it copies is already inlined and cleaned up. Each
//! function gets a few rounds, since inlining reveals the classes of receivers. What the program
//! does stays the same, down to its backtraces: each copied instruction's origin names the calls
//! that it came through. `policy` decides what is worth it, within a budget that is linear in the
//! module's size.
//!
//! It assumes that later modules extend only what is open.
//!
//! ```text
//!   %c = new Circle                 %c = new Circle
//!   call @init(%c, 2.0)             store %c.radius, 2.0
//!   %area = call %c.area()          %area = 12.566370614359172
//! ```

mod base_cases;
mod continuation;
mod devirtualize;
mod heat;
mod hierarchy;
mod needed;
mod policy;
mod report;
mod splice;
mod surroundings;

use cranelift_entity::EntitySet;

use super::bodies::{with_body, with_each_body};
use super::cleanup::Cleaner;
use super::{Decisions, Pass, ssa};
use crate::ir::{Callee, FuncId, Function, Hint, Module};
use crate::opt::Unit;
use crate::opt::analysis::{CallEffects, Point};
use hierarchy::Hierarchy;
use policy::Policy;
use splice::{CalleeCode, Splicer};

const MAX_ROUNDS: usize = 4;

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let (calls, effects) = (unit.calls(), unit.effects().clone());
    let tidier = Tidier { cleaner: Cleaner::new(Pass::Inline, unit), effects };
    let module = unit.module_mut();
    let policy = Policy::new(module, &calls);
    // Only on a cycle of calls can a function be copied before its own turn, so the others can all
    // have their first clean-up at once.
    let off_cycles = calls.reachable().iter().copied().filter(|&id| !calls.is_recursive(id));
    with_each_body(module, off_cycles, decisions, |module, id, function, decisions| {
        tidier.tidy(module, id, function, decisions);
    });
    let mut inliner = Inliner { tidier, hierarchy: Hierarchy::new(&calls), policy, decisions };
    let mut done = EntitySet::new();
    loop {
        let needed = needed::functions(module, &calls, &mut inliner.hierarchy);
        let order = calls.components().iter().flatten().filter_map(|&it| calls.function(it));
        let due: Vec<_> = order.filter(|&id| needed.contains(id) && done.insert(id)).collect();
        for &id in &due {
            with_body(module, id, |module, function| {
                if calls.is_recursive(id) {
                    inliner.tidy(module, id, function);
                }
                inliner.optimize(module, id, function);
                ssa::compact(function);
            });
        }
        if due.is_empty() {
            break;
        }
    }
    if inliner.decisions.are_wanted() {
        report::record(unit, &inliner.policy, inliner.decisions);
    }
    base_cases::run(unit, decisions);
}

struct Tidier {
    cleaner: Cleaner,
    effects: CallEffects,
}

impl Tidier {
    fn tidy(
        &self,
        module: &Module,
        id: FuncId,
        function: &mut Function,
        decisions: &mut Decisions,
    ) {
        continuation::loop_own_tail_calls(id, function);
        continuation::drop_idle_handlers(function, &self.effects);
        ssa::remove_unreachable_blocks(function);
        self.cleaner.clean(module, function, decisions);
    }
}

struct Inliner<'a> {
    tidier: Tidier,
    hierarchy: Hierarchy<'a>,
    policy: Policy<'a>,
    decisions: &'a mut Decisions,
}

impl Inliner<'_> {
    fn optimize(&mut self, module: &mut Module, id: FuncId, function: &mut Function) {
        self.policy.begin(id);
        for _ in 0..MAX_ROUNDS {
            let bound =
                devirtualize::run(module, id, function, &mut self.hierarchy, &mut self.policy);
            let chosen = self.policy.choose(module, id, function);
            if !bound && chosen.is_empty() {
                break;
            }
            for (point, callee) in chosen {
                Splicer::inline(
                    module,
                    &self.tidier.effects,
                    function,
                    point,
                    CalleeCode::Of(callee),
                );
            }
            self.tidy(module, id, function);
        }
        self.unroll(module, id, function);
        self.policy.summarize(module, id, function);
    }

    /// Inlines a small recursive function into itself.
    fn unroll(&mut self, module: &mut Module, id: FuncId, function: &mut Function) {
        if function.hint == Some(Hint::Cold) || calls_to(id, function).is_empty() {
            return;
        }
        self.policy.summarize(module, id, function);
        let body = function.clone();
        for level in 0.. {
            let points = calls_to(id, function);
            if !self.policy.allows_unrolling(id, level, points.len()) {
                break;
            }
            for point in points {
                Splicer::inline(
                    module,
                    &self.tidier.effects,
                    function,
                    point,
                    CalleeCode::Saved(&body),
                );
            }
            self.tidy(module, id, function);
        }
    }

    fn tidy(&mut self, module: &Module, id: FuncId, function: &mut Function) {
        self.tidier.tidy(module, id, function, self.decisions);
    }
}

/// The calls of `callee`, last first, so that replacing one does not move the others.
fn calls_to(callee: FuncId, function: &Function) -> Vec<Point> {
    let calls = continuation::detachable_calls(function)
        .filter(|(_, call)| call.callee == Callee::Function(callee));
    let mut points: Vec<_> = calls.map(|(point, _)| point).collect();
    points.sort_unstable_by(|a, b| b.cmp(a));
    points
}
