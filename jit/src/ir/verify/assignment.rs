//! Finds uses of variables that some path reaches without an assignment.
//!
//! "May be unassigned" flows forwards from the entry. Only variables that are used outside the block
//! that assigns them take part, a machine word of them at a time, so memory stays linear. A batch visits
//! only the stretch of blocks that it occurs in, so time does too unless many variables live long.
//! Where each variable is assigned once, this is the test that definitions dominate their uses.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::typing::Violation;
use crate::ir::{Block, Function, Site, Value};

type VariableBits = u128;

#[derive(Clone, Copy, Debug)]
pub struct Use {
    variable: Value,
    pub site: Site,
}

impl Use {
    pub fn violation(self, function: &Function) -> Violation {
        let name = function.variable_name(self.variable).unwrap_or_default();
        Violation {
            operand: Some(self.variable),
            message: format!("`%{name}` is not assigned on every path to this use"),
            hint: Some("give it a value in a block that always runs first".into()),
        }
    }
}

/// What one variable does in the reachable blocks, which are numbered in reverse postorder. Most
/// variables do little, and so need no allocation.
#[derive(Clone, Default)]
struct Occurrences {
    assigned_in: SmallVec<[usize; 2]>,
    /// Uses that come before any assignment in their block.
    exposed: SmallVec<[(usize, Use); 1]>,
}

/// A reachable block and its neighbours, by their numbers.
#[derive(Clone, Default)]
struct Node {
    successors: SmallVec<[usize; 2]>,
    /// `None` for the entry.
    first_predecessor: Option<usize>,
    last_predecessor: usize,
}

/// Gives one use of each variable that some path reaches without an assignment.
pub fn unassigned_uses(function: &Function) -> Vec<Use> {
    let order = function.reverse_postorder();
    let nodes = nodes(function, &order);
    let occurrences = occurrences(function, &order);
    let variables: Vec<_> = occurrences.values().filter(|it| !it.exposed.is_empty()).collect();
    let mut found = Vec::new();
    for batch in variables.chunks(VariableBits::BITS as usize) {
        let stretch = stretch(batch, &nodes);
        let unassigned = unassigned_on_entry(batch, &nodes, &stretch);
        for (bit, variable) in batch.iter().enumerate() {
            let reached =
                |(block, _): &&(usize, Use)| unassigned[block - stretch.start] >> bit & 1 == 1;
            let uses = variable.exposed.iter().filter(reached).map(|&(_, used)| used);
            found.extend(uses.min_by_key(|used| used.site));
        }
    }
    found
}

fn nodes(function: &Function, order: &[Block]) -> Vec<Node> {
    let mut numbers = SecondaryMap::new();
    numbers.resize(function.blocks.len());
    for (number, &block) in order.iter().enumerate() {
        numbers[block] = number;
    }
    let mut nodes = vec![Node::default(); order.len()];
    for (number, &block) in order.iter().enumerate() {
        for &next in &function.blocks[block].terminator.exit.successors() {
            nodes[number].successors.push(numbers[next]);
            nodes[numbers[next]].first_predecessor.get_or_insert(number);
            nodes[numbers[next]].last_predecessor = number;
        }
    }
    nodes
}

fn occurrences(function: &Function, order: &[Block]) -> SecondaryMap<Value, Occurrences> {
    let mut all = SecondaryMap::<Value, Occurrences>::new();
    all.resize(function.values.len());
    for (number, &block) in order.iter().enumerate() {
        let note_use = |all: &mut SecondaryMap<Value, Occurrences>, variable, site| {
            let assigned_here = all[variable].assigned_in.last() == Some(&number);
            if !assigned_here && function.constant(variable).is_none() {
                all[variable].exposed.push((number, Use { variable, site }));
            }
        };
        let block = &function.blocks[block];
        for &param in &block.params {
            all[param].assigned_in.push(number);
        }
        for inst in &block.insts {
            inst.op.operands().for_each(|value| note_use(&mut all, value, inst.origin.site));
            if let Some(result) = inst.result {
                all[result].assigned_in.push(number);
            }
        }
        let site = block.terminator.origin.site;
        block.terminator.exit.operands().for_each(|value| note_use(&mut all, value, site));
    }
    all
}

/// The blocks that `batch` occurs in, those between, and enough more that no later block leads into
/// them. Each earlier block is reached through earlier ones alone, and so with nothing assigned.
fn stretch(batch: &[&Occurrences], nodes: &[Node]) -> Range<usize> {
    let (mut start, mut end) = (nodes.len(), 0);
    for variable in batch {
        let uses = variable.exposed.iter().map(|(block, _)| block);
        for &block in variable.assigned_in.iter().chain(uses) {
            (start, end) = (start.min(block), end.max(block + 1));
        }
    }
    let mut block = start;
    while block < end {
        end = end.max(nodes[block].last_predecessor + 1);
        block += 1;
    }
    start..end
}

/// Finds the variables that may be unassigned as each block of `stretch` begins. One sweep is
/// enough unless a loop has two entries.
fn unassigned_on_entry(
    batch: &[&Occurrences],
    nodes: &[Node],
    stretch: &Range<usize>,
) -> Vec<VariableBits> {
    let (start, nodes) = (stretch.start, &nodes[stretch.clone()]);
    let mut assigned: Vec<VariableBits> = vec![0; nodes.len()];
    for (bit, variable) in batch.iter().enumerate() {
        variable.assigned_in.iter().for_each(|&block| assigned[block - start] |= 1 << bit);
    }
    let from_outside = |node: &Node| match node.first_predecessor {
        Some(first) if first >= start => 0,
        _ => VariableBits::MAX,
    };
    let mut unassigned: Vec<VariableBits> = nodes.iter().map(from_outside).collect();
    let mut block = 0;
    while block < nodes.len() {
        let leaving = unassigned[block] & !assigned[block];
        let mut resume = block + 1;
        for next in nodes[block].successors.iter().filter(|next| stretch.contains(next)) {
            if leaving & !unassigned[next - start] != 0 {
                unassigned[next - start] |= leaving;
                resume = resume.min(next - start);
            }
        }
        block = resume;
    }
    unassigned
}

#[test]
fn it_agrees_with_a_search_of_the_paths() {
    const BLOCKS: usize = 8;
    let mut refused = 0;
    for seed in 0..1000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut block = || random.usize(..BLOCKS);
        let edges: [_; BLOCKS] = std::array::from_fn(|_| [block(), block()]);
        let (assigning, using) = ([block(), block()], block());
        let mut text = String::from("func @f() {\n");
        for (block, [yes, no]) in edges.iter().enumerate() {
            let used = if block == using { "print %x" } else { "" };
            let assigned = if assigning.contains(&block) { "%x = 1" } else { "" };
            text += &format!("b{block}:\n{used}\n{assigned}\nbr true, b{yes}, b{no}\n");
        }
        let (mut pending, mut reached_unassigned) = (vec![0], [false; BLOCKS]);
        while let Some(block) = pending.pop() {
            let is_new = !std::mem::replace(&mut reached_unassigned[block], true);
            pending.extend(edges[block].iter().filter(|_| is_new && !assigning.contains(&block)));
        }
        let is_refused = crate::front::text::parse("test.ir", &(text + "}")).is_err();
        assert_eq!(is_refused, reached_unassigned[using], "seed {seed}");
        refused += usize::from(is_refused);
    }
    assert!((200..800).contains(&refused), "{refused} were refused");
}
