//! Puts in front of a short counted loop one that does several of its turns for each test.
//!
//! That runs while even the last of those turns is short of the stop. The loop itself does the rest.

use super::gate::Gate;
use crate::ir::{BinaryOp, Block, CompareOp, Edge, Exit, Function, Op, Terminator, Type};
use crate::opt::analysis::{ControlFlow, CountedLoop};

pub const COPIES: usize = 4;
/// Beside a longer body, the test and the jump cost little.
const MAX_LENGTH: usize = 10;
/// A larger step could wrap when it is multiplied.
const MAX_STEP: i64 = 1 << 32;

pub fn is_worthwhile(function: &Function, counted: &CountedLoop) -> bool {
    let is_light = |op: &Op| match op {
        Op::Store { .. } => true,
        op => op.effects().is_removable,
    };
    // Any other way out is likely to be taken, and the loop then to be short.
    let tests_overflow = |&block: &Block| {
        let data = &function.blocks[block];
        let Exit::Branch { condition, .. } = data.terminator.exit else { return false };
        data.insts
            .iter()
            .any(|it| it.result == Some(condition) && matches!(it.op, Op::Overflows(..)))
    };
    counted.blocks.iter().rev().skip(1).all(tests_overflow)
        && counted.insts(function).count() <= MAX_LENGTH
        && counted.insts(function).all(|inst| is_light(&inst.op) && inst.checks.is_empty())
}

/// The function then needs its SSA form made again.
pub fn all(function: &mut Function, flow: &ControlFlow, loops: &[CountedLoop]) {
    // One loop may lead straight into the next, so the edges change before any block is copied.
    let mut entrances = Vec::new();
    for counted in loops {
        let header = counted.header();
        let origin = function.blocks[header].terminator.origin;
        let entrance = function.add_block("unrolled", Exit::Return(None), origin);
        function.blocks[entrance].params = function.blocks[header].params.clone();
        flow.forward_edges(header).for_each(|it| it.edge_mut(function).block = entrance);
        entrances.push(entrance);
    }
    loops.iter().zip(entrances).for_each(|(counted, entrance)| unroll(function, counted, entrance));
}

fn unroll(function: &mut Function, counted: &CountedLoop, entrance: Block) {
    let &CountedLoop { counter, step, stop, goes_on, .. } = counted;
    let params = function.blocks[counted.header()].params.clone();
    let Terminator { exit: test, origin, .. } =
        function.blocks[counted.back.from].terminator.clone();
    let passed = counted.back.args(function).to_vec();
    let copies = [(); COPIES].map(|()| copy_turn(function, counted));

    let as_written = Edge { block: counted.header(), args: params.clone() };
    let mut gate = Gate::new(function, origin, as_written);
    let sign = if goes_on == CompareOp::Lt { 1 } else { -1 };
    let (stride, limit) = (gate.with_constant(BinaryOp::Mul, step, sign), gate.word(MAX_STEP));
    gate.require_that(stride, CompareOp::Ult, limit);
    let span = gate.with_constant(BinaryOp::Mul, step, COPIES as i64 - 1);
    let early = gate.binary(BinaryOp::Sub, stop, span);
    gate.require_that(early, goes_on, stop);
    gate.require_that(params[counter], goes_on, early);
    gate.open_on(Edge { block: copies[0].first, args: params.clone() });
    let first = gate.first;
    function.blocks[entrance].terminator.exit = Exit::Jump(Edge::to(first));

    let round = |block| Edge { block, args: passed.clone() };
    for pair in copies.windows(2) {
        function.blocks[pair[0].last].terminator.exit = Exit::Jump(round(pair[1].first));
    }
    let (last, rest) = (copies[COPIES - 1].last, function.add_block("rest", test, origin));
    let more = Op::Compare(goes_on, passed[counter], early);
    let condition = function.append(last, "more", Type::BOOL, more, origin);
    let exit = Exit::Branch { condition, yes: round(copies[0].first), no: Edge::to(rest) };
    function.blocks[last].terminator = Terminator::new(exit, origin);
}

/// The blocks that a copy of one turn starts and ends with.
struct Turn {
    first: Block,
    last: Block,
}

fn copy_turn(function: &mut Function, counted: &CountedLoop) -> Turn {
    let first = function.blocks.push(function.blocks[counted.header()].clone());
    let mut last = first;
    for &block in &counted.blocks[1..] {
        let copy = function.blocks.push(function.blocks[block].clone());
        let edges = function.blocks[last].terminator.exit.edges_mut();
        edges.into_iter().filter(|edge| edge.block == block).for_each(|edge| edge.block = copy);
        last = copy;
    }
    Turn { first, last }
}
