//! The natural loops of a function, and the cycles that are none.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::control_flow::components;
use super::{ControlFlow, Dominators, table};
use crate::ir::{Block, Function};

/// A loop is named by its header.
#[derive(Default)]
pub struct Loops {
    innermost: SecondaryMap<Block, Option<Block>>,
    /// For each header, the header of the loop around its own.
    enclosing: SecondaryMap<Block, Option<Block>>,
    depth: SecondaryMap<Block, u32>,
    /// The blocks on any cycle, if some cycle has several entries.
    irreducible: Option<EntitySet<Block>>,
}

impl Loops {
    /// Finds the dominators only if the function has a cycle, which most do not.
    pub fn find(function: &Function, flow: &ControlFlow) -> Self {
        if !flow.has_cycles() {
            return Self::default();
        }
        Self::new(function, flow, &Dominators::new(function, flow))
    }

    pub fn new(function: &Function, flow: &ControlFlow, dominators: &Dominators) -> Self {
        let mut innermost = SecondaryMap::new();
        let mut enclosing = SecondaryMap::new();
        let mut absorbed_by = SecondaryMap::new();
        let mut reducible = true;
        // Inner loops come first, and each is then a single node to those around it.
        for &header in flow.order().iter().rev() {
            let (mut pending, side_entries): (Vec<_>, Vec<_>) =
                flow.latches(header).partition(|&latch| dominators.dominates(header, latch));
            reducible &= side_entries.is_empty();
            if !pending.is_empty() {
                innermost[header] = Some(header);
            }
            while let Some(block) = pending.pop() {
                let block = outermost(&mut absorbed_by, block);
                if block != header {
                    absorbed_by[block] = Some(header);
                    enclosing[block] = Some(header);
                    innermost[block].get_or_insert(header);
                    pending.extend(flow.predecessors(block));
                }
            }
        }

        let mut depth = table(function.blocks.len());
        for &block in flow.order() {
            let around = enclosing[block].map_or(0, |header| depth[header]);
            depth[block] = around + u32::from(innermost[block] == Some(block));
        }
        let irreducible = (!reducible).then(|| blocks_on_cycles(function, flow));
        Self { innermost, enclosing, depth, irreducible }
    }

    /// Whether each cycle through `block` is known to be in a loop that holds `other` too.
    pub fn repeats_only_with(&self, block: Block, other: Block) -> bool {
        let mut around = std::iter::successors(self.innermost[other], |&it| self.enclosing[it]);
        let shares_loop = self.innermost[block].is_some_and(|own| around.any(|it| it == own));
        !self.repeats(block) || shares_loop && self.are_reducible()
    }

    /// The header of the smallest natural loop that holds `block`.
    pub fn innermost(&self, block: Block) -> Option<Block> {
        self.innermost[block]
    }

    /// The headers of the natural loops, outer ones first.
    pub fn headers(&self, flow: &ControlFlow) -> impl Iterator<Item = Block> {
        flow.order().iter().copied().filter(|&block| self.innermost[block] == Some(block))
    }

    /// How many natural loops hold `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.depth[block]
    }

    /// Whether `block` can run twice in one call.
    pub fn repeats(&self, block: Block) -> bool {
        self.depth[block] > 0 || self.irreducible.as_ref().is_some_and(|set| set.contains(block))
    }

    /// Whether every cycle through a block passes the header of that block's innermost loop.
    pub fn are_reducible(&self) -> bool {
        self.irreducible.is_none()
    }
}

/// The find of a union-find, halving the path as it goes.
fn outermost(absorbed_by: &mut SecondaryMap<Block, Option<Block>>, mut block: Block) -> Block {
    while let Some(header) = absorbed_by[block] {
        let above = absorbed_by[header].unwrap_or(header);
        absorbed_by[block] = Some(above);
        block = above;
    }
    block
}

fn blocks_on_cycles(function: &Function, flow: &ControlFlow) -> EntitySet<Block> {
    let edges =
        flow.order().iter().flat_map(|&to| flow.predecessors(to).map(move |from| (from, to)));
    let components = components(function.blocks.len(), edges);
    let mut blocks = EntitySet::new();
    blocks.extend(components.into_iter().filter(|members| members.len() > 1).flatten());
    blocks
}
