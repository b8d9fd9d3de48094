//! `scalar`: replaces an object by a variable for each of its fields or elements.
//!
//! An object starts out *virtual*: it exists only as those variables. Passing it to a block
//! parameter copies them, which is right as long as no one can tell the copies apart. So once two
//! live variables share an object, it may only be read. Where a virtual object escapes, or merges
//! with one that has, it is *built*, and is an ordinary object from there on. Each object is built at
//! most once, with no reference store that the program did not make, so no path allocates or
//! stores more than it did.
//!
//! `shapes` finds the candidates, `flow` follows them through the function, `plan` keeps those for
//! which it is sound and pays, and `rewrite` does it. An object inside another one becomes a
//! candidate in the next round, when the outer one is gone.
//! An object escapes where it may reach another module, so nothing is assumed of those.
//!
//! ```text
//!   %p = new Point                  br %rare, keep, done
//!   store %p.x, %x                keep:
//!   br %rare, keep, done            %p = new Point
//! keep:                             store %p.x, %x
//!   store @last, %p                 store @last, %p
//! ```

mod flow;
mod plan;
mod report;
mod rewrite;
mod shapes;
mod state;
mod transfer;

use super::bodies::with_each_body;
use super::cleanup::Cleaner;
use super::{Decisions, Pass, ssa};
use crate::ir::{Function, Module, Op};
use crate::opt::Unit;
use plan::ReplacementPlan;
use report::ReplacementLog;

/// How deeply nested the objects may be that are all replaced.
const MAX_ROUNDS: usize = 6;

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let calls = unit.calls();
    let cleaner = Cleaner::new(Pass::Scalar, unit);
    let module = unit.module_mut();
    let reachable = calls.reachable().iter().copied();
    let allocating: Vec<_> = reachable.filter(|&id| allocates(&module.functions[id])).collect();
    with_each_body(module, allocating, decisions, |module, _, function, decisions| {
        replace_objects(module, function, &cleaner, decisions);
        ssa::compact(function);
    });
}

fn allocates(function: &Function) -> bool {
    function.insts().any(|inst| matches!(inst.op, Op::New { .. }))
}

fn replace_objects(
    module: &Module,
    function: &mut Function,
    cleaner: &Cleaner,
    decisions: &mut Decisions,
) {
    let mut report = ReplacementLog::default();
    cleaner.clean(module, function, decisions);
    for _ in 0..MAX_ROUNDS {
        let Some(plan) = ReplacementPlan::find(module, function, &mut report) else { break };
        rewrite::apply(module, function, plan, &mut report);
        cleaner.clean(module, function, decisions);
    }
    if decisions.are_wanted() {
        report.record(function, decisions);
    }
}
