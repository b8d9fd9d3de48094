//! Loops that are one straight run of blocks, and that go round while a counter is short of a stop.
//!
//! ```text
//! body(%i: i64):
//!   ...                             // it may branch out of the loop on the way
//!   %next = add %i, 1
//!   %more = lt %next, %stop
//!   br %more, body(%next), done
//! ```

use super::{ControlFlow, Definition, Definitions, Incoming};
use crate::ir::{BinaryOp, Block, CompareOp, Exit, Function, Inst, Op, Type, Value};

const MAX_BLOCKS: usize = 4;

pub struct CountedLoop {
    /// The blocks from the header to the one that jumps back. Only the header has parameters.
    pub blocks: Vec<Block>,
    /// The one edge back to the header.
    pub back: Incoming,
    /// The index of the counter among the header's parameters. It is an `i64`.
    pub counter: usize,
    /// What each turn adds. Like the stop, it does not change in the loop.
    pub step: Value,
    pub stop: Value,
    /// `Lt` or `Gt`: how the next count compares with the stop if the loop goes on.
    pub goes_on: CompareOp,
}

impl CountedLoop {
    pub fn at(
        function: &Function,
        flow: &ControlFlow,
        definitions: &Definitions,
        header: Block,
    ) -> Option<Self> {
        let mut backs = flow.back_edges(header);
        let (Some(back), None) = (backs.next(), backs.next()) else { return None };
        let blocks = run_of_blocks(function, flow, header, back.from)?;
        let Exit::Branch { condition, .. } = function.blocks[back.from].terminator.exit else {
            return None;
        };
        let &Op::Compare(op, next, stop) = definitions.op(function, condition)? else {
            return None;
        };
        let goes_on = if back.edge == 0 { op } else { op.negated() };
        let counter = back.args(function).iter().position(|&arg| arg == next)?;
        let &Op::Binary(BinaryOp::Add, count, step) = definitions.op(function, next)? else {
            return None;
        };
        let found = Self { blocks, back, counter, step, stop, goes_on };
        let counts = count == function.blocks[header].params[counter]
            && function.ty(count) == Type::I64
            && matches!(goes_on, CompareOp::Lt | CompareOp::Gt)
            && [step, stop].iter().all(|&value| found.is_invariant(definitions, value));
        counts.then_some(found)
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn is_invariant(&self, definitions: &Definitions, value: Value) -> bool {
        definitions.of(value).map(Definition::block).is_none_or(|it| !self.blocks.contains(&it))
    }

    pub fn insts<'f>(&self, function: &'f Function) -> impl Iterator<Item = &'f Inst> {
        self.blocks.iter().flat_map(|&block| &function.blocks[block].insts)
    }
}

fn run_of_blocks(
    function: &Function,
    flow: &ControlFlow,
    header: Block,
    last: Block,
) -> Option<Vec<Block>> {
    let mut blocks = vec![last];
    while blocks[0] != header {
        let &[Incoming { from, .. }] = flow.incoming(blocks[0]) else { return None };
        let branches = matches!(function.blocks[from].terminator.exit, Exit::Branch { .. });
        if !branches || !function.blocks[blocks[0]].params.is_empty() || blocks.len() == MAX_BLOCKS
        {
            return None;
        }
        blocks.insert(0, from);
    }
    Some(blocks)
}
