//! Replaces a dispatch by a direct call, or by class tests that choose among a few.
//!
//! The world is closed, so the last target needs no test and there is no fallback.

use super::continuation::{DetachedCall, add_block};
use super::hierarchy::{Hierarchy, Target};
use super::policy::{Policy, Surroundings};
use crate::analysis::{CallSite, Point};
use crate::ir::{
    Block, Call, Callee, Edge, Exit, FuncId, Function, Inst, Module, Op, Origin, Terminator, Type,
    Value,
};

/// Returns whether it replaced any.
pub fn run(
    module: &Module,
    id: FuncId,
    function: &mut Function,
    hierarchy: &mut Hierarchy,
    policy: &Policy,
) -> bool {
    let is_dispatch = |(_, call): &(Point, &Call)| matches!(call.callee, Callee::Method(_));
    let dispatches: Vec<_> = CallSite::all(function).filter(is_dispatch).collect();
    if dispatches.is_empty() {
        return false;
    }
    let around = Surroundings::new(function);
    let plan = |(point, call): (Point, &Call)| {
        let targets = targets(module, &around, call, hierarchy)?;
        let receiver = function.ty(call.args[0]);
        // Tests pay only by what inlining then removes.
        let is_inlined =
            |t: &Target| policy.judge(module, id, &around, point, call, t.function).is_ok();
        let pays = targets.len() == 1 || targets.iter().any(is_inlined);
        let is_typed = |&target: &Target| {
            let wanted = receiver_type(module, target);
            [receiver, Type::class(target.class)].iter().any(|&ty| module.is_subtype(ty, wanted))
        };
        (pays && targets.iter().all(is_typed)).then_some((point, targets))
    };
    let mut plans: Vec<_> = dispatches.into_iter().filter_map(plan).collect();
    plans.sort_unstable_by_key(|&(point, _)| std::cmp::Reverse(point));
    for (point, targets) in &plans {
        bind(module, function, *point, targets);
    }
    !plans.is_empty()
}

fn targets(
    module: &Module,
    around: &Surroundings,
    call: &Call,
    hierarchy: &mut Hierarchy,
) -> Option<Vec<Target>> {
    let Callee::Method(selector) = call.callee else { return None };
    let receiver = call.args[0];
    match around.allocation(receiver).and_then(|inst| inst.result) {
        Some(object) => {
            let class = around.function.ty(object).as_class()?;
            Some(vec![Target { function: module.implementation(class, selector)?, class }])
        }
        None => hierarchy.targets(module, selector, around.function.ty(receiver).as_class()?),
    }
}

fn receiver_type(module: &Module, target: Target) -> Type {
    module.functions[target.function].signature.params[0]
}

fn bind(module: &Module, function: &mut Function, point: Point, targets: &[Target]) {
    let dispatch = DetachedCall::take(function, point);
    let (receiver, origin) = (dispatch.call.args[0], dispatch.origin);
    let mut block = point.block;
    let check = Inst::new(None, Op::NullCheck(receiver), origin, function);
    function.blocks[block].insts.push(check);
    for (index, &target) in targets.iter().enumerate() {
        let class = Type::class(target.class);
        let mut chosen = block;
        if index + 1 < targets.len() {
            [chosen, block] = branch_on_class(function, block, receiver, class, origin);
        }
        let mut direct = dispatch.clone();
        direct.call.callee = Callee::Function(target.function);
        if module.is_subtype(class, receiver_type(module, target)) {
            let cast = Op::Cast { value: receiver, checked: false };
            direct.call.args[0] = append(function, chosen, "this", class, cast, origin);
        }
        direct.emit(function, chosen);
    }
}

/// Ends `block` with the test. Returns the blocks for yes and no.
fn branch_on_class(
    function: &mut Function,
    block: Block,
    object: Value,
    class: Type,
    origin: Origin,
) -> [Block; 2] {
    let condition = append(function, block, "fits", Type::BOOL, Op::Is(object, class), origin);
    let blocks = ["direct", "other"].map(|label| add_block(function, label, origin));
    let [yes, no] = blocks.map(|block| Edge { block, args: vec![] });
    function.blocks[block].terminator =
        Terminator::new(Exit::Branch { condition, yes, no }, origin);
    blocks
}

fn append(
    function: &mut Function,
    block: Block,
    name: &str,
    ty: Type,
    op: Op,
    origin: Origin,
) -> Value {
    let result = function.add_variable(name, ty);
    let inst = Inst::new(Some(result), op, origin, function);
    function.blocks[block].insts.push(inst);
    result
}
