//! Copies a loop's test in front of it. The test as written is then at the bottom, so a turn takes one
//! jump fewer, and the loop has an entry that is taken only if its body runs.

use std::collections::BTreeMap;

use super::choice::Candidate;
use crate::ir::{Block, Exit, Function, Op};
use crate::opt::analysis::Incoming;

/// The longest test that is copied.
const MAX_TEST_LENGTH: usize = 12;
/// In a larger loop, one jump makes no difference.
const MAX_SIZE: usize = 40;

/// Whether the header is a test that is cheap to copy, and has nothing that reports count.
pub fn can_copy_test(function: &Function, header: Block) -> bool {
    let test = &function.blocks[header];
    let is_counted = |op: &Op| {
        matches!(op, Op::New { .. }) || op.effects().remembers || op.stores_references(function)
    };
    matches!(test.terminator.exit, Exit::Branch { .. })
        && test.insts.len() <= MAX_TEST_LENGTH
        && !test.insts.iter().any(|inst| is_counted(&inst.op))
}

pub(super) fn is_worthwhile(function: &Function, candidate: &Candidate) -> bool {
    let header = candidate.header();
    let exit = |block: Block| &function.blocks[block].terminator.exit;
    let insts = || candidate.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
    let mut latches =
        candidate.blocks.iter().filter(|&&it| exit(it).successors().contains(&header));
    candidate.size <= MAX_SIZE
        && can_copy_test(function, header)
        && exit(header).successors().iter().any(|next| candidate.usual_exits.contains(next))
        && latches.all(|&latch| matches!(exit(latch), Exit::Jump(_)))
        && insts().all(|inst| inst.op.effects().calls.is_none())
}

/// Gives the listed edges into each loop a copy of its header, less its poll. The function then
/// needs its SSA form made again.
pub fn copy_tests(function: &mut Function, tests: &BTreeMap<Block, Vec<Incoming>>) {
    let mut copies = Vec::new();
    for (&header, entries) in tests {
        let copy = function.blocks.push(function.blocks[header].clone());
        entries.iter().for_each(|entry| entry.edge_mut(function).block = copy);
        copies.push((header, copy));
    }
    // One loop's test may lead straight into the next loop.
    for (header, copy) in copies {
        function.blocks[copy].terminator = function.blocks[header].terminator.clone();
        function.blocks[copy].insts.retain(|inst| !matches!(inst.op, Op::Poll));
    }
}
