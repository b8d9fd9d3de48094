//! Records what inlining did to allocations and stores, and which calls still hide an allocation.

use rustc_hash::FxHashSet;

use super::policy::Policy;
use super::surroundings::Surroundings;
use crate::ir::{Callee, Function, Module, Op, Origin};
use crate::opt::Unit;
use crate::opt::analysis::{CallSite, Fact, Step};
use crate::opt::passes::{Decisions, Pass, Verdict};

pub fn record(unit: &Unit, policy: &Policy, decisions: &mut Decisions) {
    let module = unit.module();
    let mut explained = FxHashSet::default();
    for &id in unit.calls().reachable() {
        let function = &module.functions[id];
        record_copies(module, function, policy, decisions);
        for (allocation, reason) in hidden_allocations(module, function, policy) {
            if explained.insert(allocation) {
                decisions.record(allocation, Pass::Inline, Verdict::BehindCall, reason);
            }
        }
    }
}

fn record_copies(module: &Module, function: &Function, policy: &Policy, decisions: &mut Decisions) {
    for inst in function.insts().filter(|inst| inst.origin.inlined_at.is_some()) {
        if matches!(inst.op, Op::New { .. }) || inst.op.stores_references(function) {
            let calls = module.inlined_through(inst.origin).take(Step::MAX_CHAIN);
            let reason = calls
                .map(|inlined| {
                    let is_hot = policy.hot_calls.contains(&inlined.call.site);
                    Step::new(
                        inlined.call,
                        if is_hot { Fact::HotCallInlined } else { Fact::CallInlined },
                    )
                })
                .collect();
            decisions.record(inst.origin, Pass::Inline, Verdict::Inlined, reason);
        }
    }
}

/// The allocations whose objects go into, or come out of, a call that was refused.
fn hidden_allocations(
    module: &Module,
    function: &Function,
    policy: &Policy,
) -> Vec<(Origin, Vec<Step>)> {
    let mut around = None;
    let mut hidden = Vec::new();
    for (point, call) in CallSite::all(function) {
        let origin = point.origin(function);
        let Callee::Function(callee) = call.callee else { continue };
        let Some(why) = policy.refusal(origin, callee) else { continue };
        let because = |fact| vec![Step::new(origin, fact), Step::new(origin, why.clone())];
        let around = around.get_or_insert_with(|| Surroundings::new(module, function));
        let passed = call.args.iter().filter_map(|&arg| around.allocation(arg));
        hidden.extend(passed.map(|inst| (inst.origin, because(Fact::PassedIn))));
        let returned = policy.summary(callee).returned_allocation;
        hidden.extend(returned.map(|allocation| (allocation, because(Fact::ReturnedFromCall))));
    }
    hidden
}
