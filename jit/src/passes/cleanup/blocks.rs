//! Joins blocks that always run together, and gives a test its own copy where the answer is known.

use cranelift_entity::EntitySet;

use crate::analysis::{ControlFlow, Definitions, Incoming};
use crate::ir::{Block, Exit, Function, Inst, Op, Value};
use crate::passes::ssa;

/// The most instructions that are copied with a test.
const MAX_TEST_LENGTH: usize = 3;

/// Appends each block that only one jump leads to. Its parameters become copies.
pub fn merge(function: &mut Function) {
    let flow = ControlFlow::new(function);
    let mut absorbed = EntitySet::new();
    for &block in flow.order() {
        while !absorbed.contains(block)
            && let Exit::Jump(edge) = &function.blocks[block].terminator.exit
            && flow.incoming(edge.block).len() == 1
        {
            let (edge, jump) = (edge.clone(), function.blocks[block].terminator.clone());
            let origin = jump.origin;
            let copies: Vec<_> = (function.blocks[edge.block].params.iter().zip(edge.args))
                .map(|(&param, arg)| Inst::new(Some(param), Op::Copy(arg), origin, function))
                .collect();
            let next = &mut function.blocks[edge.block];
            let insts = std::mem::take(&mut next.insts);
            function.blocks[block].terminator = std::mem::replace(&mut next.terminator, jump);
            function.blocks[block].insts.extend(copies.into_iter().chain(insts));
            absorbed.insert(edge.block);
        }
    }
    ssa::remove_unreachable_blocks(function);
}

/// Copies a block that only tests a parameter, for each edge that passes it a constant or a new
/// object. The next round folds the copy's branch. An inlined `ret true` or `ret null` then leads
/// straight to the code for that case.
pub fn thread_tests(function: &mut Function) -> bool {
    let flow = ControlFlow::new(function);
    let definitions = Definitions::new(function, &flow);
    let is_known = |value| {
        function.constant(value).is_some()
            || matches!(definitions.op(function, value), Some(Op::New { .. }))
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
    for &(Incoming { from, edge }, block) in &decided {
        let copy = function.blocks.push(function.blocks[block].clone());
        let edge = function.blocks[from].terminator.exit.edge_mut(edge);
        edge.expect("it passed a known value").block = copy;
    }
    if !decided.is_empty() {
        ssa::construct(function);
    }
    !decided.is_empty()
}

/// The index of the parameter that an empty block passes on to such a test, as where one inlined
/// function returns the result of another.
fn passed_to_test(function: &Function, block: Block) -> Option<usize> {
    let data = &function.blocks[block];
    let Exit::Jump(edge) = &data.terminator.exit else { return None };
    let passed = edge.args[tested_parameter(function, edge.block)?];
    data.params.iter().position(|&param| param == passed).filter(|_| data.insts.is_empty())
}

/// The index of the parameter that alone decides the branch of a short block without effects.
fn tested_parameter(function: &Function, block: Block) -> Option<usize> {
    let data = &function.blocks[block];
    let Exit::Branch { condition, .. } = data.terminator.exit else { return None };
    let is_test = |inst: &Inst| matches!(inst.op, Op::Compare(..) | Op::Is(..));
    if data.insts.len() > MAX_TEST_LENGTH || !data.insts.iter().all(is_test) {
        return None;
    }
    let is_constant = |value: Value| function.constant(value).is_some();
    let test = data.insts.iter().find(|inst| inst.result == Some(condition));
    let tested = match test.map(|inst| &inst.op) {
        Some(&Op::Compare(_, value, other)) if is_constant(other) => value,
        Some(&Op::Compare(_, other, value)) if is_constant(other) => value,
        Some(&Op::Is(value, _)) => value,
        _ => condition,
    };
    data.params.iter().position(|&param| param == tested)
}
