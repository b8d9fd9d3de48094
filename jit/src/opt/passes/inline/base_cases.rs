//! Runs the base case of a recursive function in its callers, so that it needs no frame.
//!
//! Cranelift saves registers and makes the whole frame before a function's first instruction, and half
//! the calls of a recursion end at once. So the function is cut in two. Its *head* has the first tests
//! and the base cases, and is inlined at each call. The rest becomes a function of its own.
//!
//! ```text
//!   func @fib(%n: i64): i64 {           func @fib(%n: i64): i64 {
//!     %small = lt %n, 2                   %small = lt %n, 2
//!     br %small, base, recurse            br %small, base, recurse
//!   recurse:                            recurse:
//!     ...                                 tailcall @"fib, past its base case"(%n)
//! ```

use std::cmp::Reverse;

use cranelift_entity::EntitySet;

use super::splice::{CalleeCode, Splicer};
use crate::ir::{Block, Call, Callee, Exit, FuncId, Function, Hint, Module, Op, Terminator};
use crate::opt::Unit;
use crate::opt::analysis::{
    CallGraph, CallSite, ControlFlow, Loops, cold_blocks, rare_blocks, table,
};
use crate::opt::passes::bodies::with_body;
use crate::opt::passes::cleanup::Cleaner;
use crate::opt::passes::{Decisions, Pass, ssa, tails};

/// The largest head, in instructions and terminators.
const MAX_HEAD: usize = 20;
/// More would be passed in memory.
const MAX_ARGUMENTS: usize = 6;
/// With more calls than this, the copies of the head would be too many.
const MAX_CALLS: usize = 24;
/// The least share of the calls that must end in the head, if a profile tells.
const LEAST_SHARE: f64 = 0.2;

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let calls = unit.calls();
    let cut_at = |&id: &FuncId| Some((id, find_cut(unit.module(), &calls, id)?));
    let cuts: Vec<_> = calls.reachable().iter().filter_map(cut_at).collect();
    if cuts.is_empty() {
        return;
    }
    let mut heads = EntitySet::new();
    for (id, cut) in cuts {
        heads.extend(split(unit, id, cut).then_some(id));
    }

    let (effects, cleaner) = (unit.effects().clone(), Cleaner::new(Pass::Inline, unit));
    let calls = unit.calls();
    for &caller in calls.reachable().iter().filter(|&&id| !heads.contains(id)) {
        let sites = super::continuation::detachable_calls(&unit.module().functions[caller]);
        let mut sites: Vec<_> = (sites.filter_map(|(point, call)| match call.callee {
            Callee::Function(id) if heads.contains(id) => Some((point, id)),
            _ => None,
        }))
        .collect();
        if sites.is_empty() {
            continue;
        }
        sites.sort_unstable_by_key(|&(point, _)| Reverse(point));
        with_body(unit.module_mut(), caller, |module, function| {
            for (point, head) in sites {
                Splicer::inline(module, &effects, function, point, CalleeCode::Of(head));
            }
            ssa::remove_unreachable_blocks(function);
            cleaner.clean(module, function, decisions);
        });
    }
}

/// The one block in which each call that is no base case leaves the head.
fn find_cut(module: &Module, calls: &CallGraph, id: FuncId) -> Option<Block> {
    let function = &module.functions[id];
    // A dispatch would pay for the tail call, and could pass no stack object through it.
    let is_worth_it = calls.is_recursive(id)
        && function.hint != Some(Hint::Cold)
        && calls.dispatches_to(id.into()).next().is_none()
        && (1..=MAX_CALLS).contains(&calls.sites(id.into()).len());
    if !is_worth_it {
        return None;
    }
    let flow = ControlFlow::new(function);
    let rare = rare_blocks(function, &flow, &cold_blocks(module, function, &flow));
    let is_simple = |block: Block| {
        let data = &function.blocks[block];
        data.insts.iter().all(|inst| inst.op.effects().calls.is_none())
            && data.terminator.exit.call().is_none()
            && flow.latches(block).next().is_none()
    };
    let successors = |block: Block| function.blocks[block].terminator.exit.successors();
    // Every path from an `ending` block is simple. Some path from a `leading` block goes to an
    // `ending` one that is not rare.
    let (mut ending, mut leading) = (EntitySet::new(), EntitySet::new());
    for &block in flow.order().iter().rev().filter(|&&block| is_simple(block)) {
        let allocates =
            function.blocks[block].insts.iter().any(|it| matches!(it.op, Op::New { .. }));
        let is_base =
            |next| leading.contains(next) || ending.contains(next) && !rare.contains(next);
        if successors(block).into_iter().all(|next| ending.contains(next)) {
            ending.insert(block);
        } else if !allocates && successors(block).into_iter().any(is_base) {
            leading.insert(block);
        }
    }
    leading.contains(Function::ENTRY).then_some(())?;

    // The first block at which the rest can start leaves the smallest head.
    let (mut size, mut frontier) = (0, vec![Function::ENTRY]);
    let mut counted = EntitySet::new();
    let cut = loop {
        let block = frontier.remove(0);
        let has_base_case = counted.iter().any(|it| ending.contains(it) && !rare.contains(it));
        if frontier.is_empty() && has_base_case {
            break block;
        } else if !leading.contains(block) {
            return None;
        }
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            size += 1 + function.blocks[block].insts.len();
            for next in successors(block).into_iter().filter(|&next| counted.insert(next)) {
                if ending.contains(next) { &mut pending } else { &mut frontier }.push(next);
            }
        }
        (size <= MAX_HEAD).then_some(())?;
        frontier.sort_unstable_by_key(|&block| flow.rank(block));
    };
    let runs = |block: Block| module.frequency(function.blocks[block].terminator.origin);
    let counted =
        runs(Function::ENTRY).zip(runs(cut)).filter(|_| flow.latches(cut).next().is_none());
    let is_common = counted.map(|(all, rest)| all - rest >= all * LEAST_SHARE);
    is_common.unwrap_or_else(|| branches_out(function, &flow, calls)).then_some(cut)
}

/// Whether one call may make several recursive ones. Otherwise only the last of a chain is a base case.
fn branches_out(function: &Function, flow: &ControlFlow, calls: &CallGraph) -> bool {
    let loops = Loops::find(function, flow);
    let mut most = table::<Block, usize>(function.blocks.len());
    for (point, call) in CallSite::all(function) {
        if matches!(call.callee, Callee::Function(id) if calls.is_recursive(id)) {
            most[point.block] += 1 + usize::from(loops.repeats(point.block));
        }
    }
    flow.order().iter().any(|&block| {
        most[block] += flow.forward_edges(block).map(|edge| most[edge.from]).max().unwrap_or(0);
        most[block] > 1
    })
}

/// Moves the code from `cut` on into a function of its own. Returns whether it could.
fn split(unit: &mut Unit, id: FuncId, cut: Block) -> bool {
    let function = &unit.module().functions[id];
    let args = tails::live_into(function, cut);
    if args.len() > MAX_ARGUMENTS {
        return false;
    }
    let rest = tails::starting_at(function.clone(), cut, &args);
    let rest = unit.add_function(rest, "past its base case");
    let function = unit.function_mut(id);
    let data = &mut function.blocks[cut];
    let call = Call { callee: Callee::Function(rest), args };
    (data.insts, data.terminator) =
        (Vec::new(), Terminator::new(Exit::TailCall(call), function.origin));
    ssa::remove_unreachable_blocks(function);
    true
}
