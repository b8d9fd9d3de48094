//! Replaces a dispatch by a direct call, or by class tests that choose among a few.
//!
//! Where all the classes are known, the last target needs no test and there is no fallback. A recursive
//! dispatch with many targets stays, behind tests for its base cases: most nodes of a tree are leaves,
//! and a leaf's method often costs less than the call. With a profile, any such dispatch stays behind
//! tests for its commonest receivers instead.

use super::continuation::{DetachedCall, add_block, detachable_calls};
use super::hierarchy::{DispatchTarget, Hierarchy};
use super::policy::Policy;
use super::surroundings::Surroundings;
use crate::ir::{
    Block, Call, Callee, Edge, Exit, FuncId, Function, Inst, Intrinsic, Module, Op, Origin,
    Terminator, Type, Value,
};
use crate::opt::analysis::Point;

/// Returns whether it replaced a dispatch.
pub fn run(
    module: &Module,
    id: FuncId,
    function: &mut Function,
    hierarchy: &mut Hierarchy,
    policy: &mut Policy,
) -> bool {
    let is_dispatch = |(_, call): &(Point, &Call)| matches!(call.callee, Callee::Method(_));
    let dispatches: Vec<_> = detachable_calls(function).filter(is_dispatch).collect();
    if dispatches.is_empty() {
        return false;
    }
    let around = Surroundings::new(module, function);
    let mut guessed = Vec::new();
    let binding = |(point, call): (Point, &Call)| {
        let receiver = function.ty(call.args[0]);
        let is_inlined =
            |t: &DispatchTarget| policy.judge(module, id, &around, point, call, t.function).is_ok();
        let is_typed = |&target: &DispatchTarget| {
            let wanted = receiver_type(module, target);
            [receiver, Type::class(target.class)].iter().any(|&ty| module.is_subtype(ty, wanted))
        };
        if let Some(targets) = targets(module, &around, call, hierarchy) {
            // Tests pay only by what inlining then removes.
            let pays = targets.len() == 1 || targets.iter().any(is_inlined);
            let fits = pays && targets.iter().all(is_typed);
            return fits.then_some(Binding { point, targets, is_complete: true });
        }
        let Callee::Method(selector) = call.callee else { return None };
        let (receiver, site) = (receiver.as_class()?, point.origin(function).site);
        let mut targets = hierarchy.commonest(module, selector, receiver, site);
        targets.retain(|target| is_inlined(target) && is_typed(target));
        if targets.is_empty() {
            let recurses = |target| policy.share_cycle(target, id);
            targets = hierarchy.base_cases(module, selector, receiver, recurses)?;
            targets.retain(|target| is_inlined(target) && is_typed(target));
            targets.sort_by_key(|target| policy.summary(target.function).size);
        } else {
            guessed.push(site);
        }
        let is_new = !targets.is_empty() && hierarchy.peeled.insert(site);
        is_new.then_some(Binding { point, targets, is_complete: false })
    };
    let mut bindings: Vec<_> = dispatches.into_iter().filter_map(binding).collect();
    policy.hot_calls.extend(guessed);
    bindings.sort_unstable_by_key(|binding| std::cmp::Reverse(binding.point));
    for binding in &bindings {
        bind(module, function, binding);
    }
    !bindings.is_empty()
}

struct Binding {
    point: Point,
    targets: Vec<DispatchTarget>,
    /// Whether the targets cover every receiver. If not, the dispatch stays for the receivers that
    /// fail every test.
    is_complete: bool,
}

fn targets(
    module: &Module,
    around: &Surroundings,
    call: &Call,
    hierarchy: &mut Hierarchy,
) -> Option<Vec<DispatchTarget>> {
    let Callee::Method(selector) = call.callee else { return None };
    let receiver = call.args[0];
    match around.allocation(receiver).and_then(|inst| inst.result) {
        Some(object) => {
            let class = around.function.ty(object).as_class()?;
            Some(vec![DispatchTarget { function: module.implementation(class, selector)?, class }])
        }
        None => hierarchy.targets(module, selector, around.function.ty(receiver).as_class()?),
    }
}

fn receiver_type(module: &Module, target: DispatchTarget) -> Type {
    module.functions[target.function].signature.params[0]
}

fn bind(module: &Module, function: &mut Function, binding: &Binding) {
    let Binding { point, ref targets, is_complete } = *binding;
    let dispatch = DetachedCall::take(function, point);
    let (receiver, origin) = (dispatch.call.args[0], dispatch.origin);
    let mut block = point.block;
    let check =
        Inst::new(None, Op::Intrinsic(Intrinsic::NonNull { object: receiver }), origin, function);
    function.blocks[block].insts.push(check);
    for (index, &target) in targets.iter().enumerate() {
        let class = Type::class(target.class);
        let mut chosen = block;
        if index + 1 < targets.len() || !is_complete {
            [chosen, block] = branch_on_class(function, block, receiver, class, origin);
        }
        let mut direct = dispatch.clone();
        direct.call.callee = Callee::Function(target.function);
        if module.is_subtype(class, receiver_type(module, target)) {
            let cast = Op::Cast { value: receiver, checked: false };
            direct.call.args[0] = function.append(chosen, "this", class, cast, origin);
        }
        direct.emit(function, chosen);
    }
    if !is_complete {
        dispatch.emit(function, block);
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
    let condition = function.append(block, "fits", Type::BOOL, Op::Is(object, class), origin);
    let blocks = ["direct", "other"].map(|label| add_block(function, label, origin));
    let [yes, no] = blocks.map(Edge::to);
    function.blocks[block].terminator =
        Terminator::new(Exit::Branch { condition, yes, no }, origin);
    blocks
}
