//! Finds uses of variables that some path reaches without an assignment.
//!
//! "May be unassigned" flows forwards from the entry. Only variables that are used outside the block
//! that assigns them take part, a machine word of them at a time, so memory stays linear. Where each
//! variable is assigned once, this is the test that definitions dominate their uses.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::typing::Violation;
use crate::ir::{Block, Function, Site, Value};

type Batch = u128;
type Successors = SmallVec<[usize; 2]>;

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

/// For each such variable, one of those uses.
pub fn unassigned_uses(function: &Function) -> Vec<Use> {
    let order = function.reverse_postorder();
    let successors = numbered_successors(function, &order);
    let occurrences = occurrences(function, &order);
    let variables: Vec<_> = occurrences.values().filter(|it| !it.exposed.is_empty()).collect();
    let mut found = Vec::new();
    for batch in variables.chunks(Batch::BITS as usize) {
        let unassigned = unassigned_on_entry(batch, &successors);
        for (bit, variable) in batch.iter().enumerate() {
            let reached = |(block, _): &&(usize, Use)| unassigned[*block] >> bit & 1 == 1;
            let uses = variable.exposed.iter().filter(reached).map(|&(_, used)| used);
            found.extend(uses.min_by_key(|used| used.site));
        }
    }
    found
}

fn numbered_successors(function: &Function, order: &[Block]) -> Vec<Successors> {
    let mut numbers = SecondaryMap::new();
    numbers.resize(function.blocks.len());
    for (number, &block) in order.iter().enumerate() {
        numbers[block] = number;
    }
    let successors = |&block: &Block| function.blocks[block].terminator.exit.successors();
    order
        .iter()
        .map(|block| successors(block).iter().map(|&next| numbers[next]).collect())
        .collect()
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

/// One sweep is enough unless a loop has two entries.
fn unassigned_on_entry(batch: &[&Occurrences], successors: &[Successors]) -> Vec<Batch> {
    let mut assigned: Vec<Batch> = vec![0; successors.len()];
    for (bit, variable) in batch.iter().enumerate() {
        variable.assigned_in.iter().for_each(|&block| assigned[block] |= 1 << bit);
    }
    let mut unassigned: Vec<Batch> = vec![0; successors.len()];
    unassigned[0] = Batch::MAX;
    let mut block = 0;
    while block < successors.len() {
        let leaving = unassigned[block] & !assigned[block];
        let mut resume = block + 1;
        for &next in &successors[block] {
            if leaving & !unassigned[next] != 0 {
                unassigned[next] |= leaving;
                resume = resume.min(next);
            }
        }
        block = resume;
    }
    unassigned
}
