//! Joins blocks that always run together, and gives a test its own copy where the answer is known.

use std::cell::LazyCell;

use crate::ir::{Block, Exit, Function, Inst, Op, Terminator, Value};
use crate::opt::analysis::{Definitions, FlowCache, Incoming, table};
use crate::opt::passes::ssa;

/// The most instructions that are copied with a test.
const MAX_TEST_LENGTH: usize = 3;
/// The most cases of a switch that is copied. Each edge into it may get a copy of them all.
const MAX_CASES: usize = 32;

/// Appends each block that only one jump leads to. Its parameters become copies.
pub fn merge(function: &mut Function, cache: &mut FlowCache) {
    // For each block, how many edges lead to it. One that is not a jump counts as several.
    let mut entries = table::<Block, usize>(function.blocks.len());
    for exit in function.blocks.values().map(|data| &data.terminator.exit) {
        let weight = if matches!(exit, Exit::Jump(_)) { 1 } else { 2 };
        (0..exit.successor_count()).for_each(|edge| entries[exit.successor(edge)] += weight);
    }
    let heads: Vec<_> = function.blocks.keys().filter(|&block| entries[block] != 1).collect();
    for &block in &heads {
        while let Terminator { exit: Exit::Jump(edge), origin, .. } =
            &mut function.blocks[block].terminator
            && entries[edge.block] == 1
        {
            let (next, args, origin) = (edge.block, std::mem::take(&mut edge.args), *origin);
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            let params = function.blocks[next].params.iter();
            let copy = |(&param, arg)| Inst::new(Some(param), Op::Copy(arg), origin, function);
            insts.extend(params.zip(args).map(copy));
            let [head, next] =
                function.blocks.get_disjoint_mut([block, next]).expect("a head is not absorbed");
            insts.append(&mut next.insts);
            head.insts = insts;
            std::mem::swap(&mut head.terminator, &mut next.terminator);
        }
    }
    if ssa::keep_blocks(function, &heads) {
        cache.forget();
    }
}

/// Copies a block that only tests a parameter, for each edge that passes it a constant, a packed number
/// or a new object. The next round folds the copy's branch. An inlined `ret true`, `ret null` or `ret 2` then
/// leads straight to the code for that case.
pub fn thread_tests(function: &mut Function, cache: &mut FlowCache) -> bool {
    // Most functions have no such test, and need no analysis.
    let is_test = |block| block != Function::ENTRY && tested_parameter(function, block).is_some();
    if !function.blocks.keys().any(is_test) {
        return false;
    }
    let flow = cache.flow(function);
    let definitions = LazyCell::new(|| Definitions::new(function, flow));
    let is_known = |value| {
        function.constant(value).is_some()
            || function.ty(value).is_reference()
                && matches!(definitions.op(function, value), Some(Op::New { .. } | Op::Pack { .. }))
    };
    let mut decided: Vec<(Incoming, Block)> = Vec::new();
    for &block in flow.order() {
        // Copying a loop's header would give the loop a second entry.
        if flow.incoming(block).len() < 2 || flow.latches(block).next().is_some() {
            continue;
        }
        let index = tested_parameter(function, block).or_else(|| passed_to_test(function, block));
        let Some(index) = index else { continue };
        for &incoming in flow.incoming(block) {
            let edge = function.blocks[incoming.from].terminator.exit.edge(incoming.edge);
            if edge.is_some_and(|edge| is_known(edge.args[index])) {
                decided.push((incoming, block));
            }
        }
    }
    drop(definitions);
    for &(Incoming { from, edge }, block) in &decided {
        let copy = function.blocks.push(function.blocks[block].clone());
        let edge = function.blocks[from].terminator.exit.edge_mut(edge);
        edge.expect("it passed a known value").block = copy;
    }
    if !decided.is_empty() {
        ssa::construct(function);
        cache.forget();
    }
    !decided.is_empty()
}

/// The index of the parameter that an empty block passes on to a block that only tests it, as where
/// one inlined function returns the result of another.
fn passed_to_test(function: &Function, block: Block) -> Option<usize> {
    let data = &function.blocks[block];
    let Exit::Jump(edge) = &data.terminator.exit else { return None };
    let passed = edge.args[tested_parameter(function, edge.block)?];
    data.params.iter().position(|&param| param == passed).filter(|_| data.insts.is_empty())
}

/// The index of the parameter that alone decides the branch or the switch of a short block without effects.
fn tested_parameter(function: &Function, block: Block) -> Option<usize> {
    let data = &function.blocks[block];
    let condition = match data.terminator.exit {
        Exit::Branch { condition, .. } => condition,
        Exit::Switch { value, ref cases, .. } if cases.len() <= MAX_CASES => value,
        _ => return None,
    };
    let is_test = |inst: &Inst| matches!(inst.op, Op::Compare(..) | Op::Is(..) | Op::Holds(..));
    if data.params.is_empty()
        || data.insts.len() > MAX_TEST_LENGTH
        || !data.insts.iter().all(is_test)
    {
        return None;
    }
    let is_constant = |value: Value| function.constant(value).is_some();
    let test = data.insts.iter().find(|inst| inst.result == Some(condition));
    let tested = match test.map(|inst| &inst.op) {
        Some(&Op::Compare(_, value, other)) if is_constant(other) => value,
        Some(&Op::Compare(_, other, value)) if is_constant(other) => value,
        Some(&(Op::Is(value, _) | Op::Holds(value, _))) => value,
        _ => condition,
    };
    data.params.iter().position(|&param| param == tested)
}
