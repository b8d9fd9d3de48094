//! The dominator tree, by Lengauer and Tarjan's method: the simpler iterative one is quadratic when
//! thousands of blocks branch to one handler.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::ControlFlow;
use crate::ir::{Block, Function};

/// Says nothing of unreachable blocks.
pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    subtree: SecondaryMap<Block, Range<usize>>,
}

impl Dominators {
    pub fn new(function: &Function, flow: &ControlFlow) -> Self {
        let search = Search::new(function);
        let mut parent = SecondaryMap::new();
        for (number, dominator) in search.immediate_dominators(flow).into_iter().enumerate().skip(1)
        {
            parent[search.blocks[number]] = Some(search.blocks[dominator]);
        }

        let mut size = SecondaryMap::with_default(1);
        for &block in flow.order().iter().rev() {
            if let Some(parent) = parent[block] {
                size[parent] += size[block];
            }
        }
        // Each range grows to its full size as the block's children take their parts of it.
        let mut subtree = SecondaryMap::<Block, Range<usize>>::new();
        for &block in flow.order() {
            let mut start = 0;
            if let Some(parent) = parent[block] {
                start = subtree[parent].end;
                subtree[parent].end += size[block];
            }
            subtree[block] = start..start + 1;
        }
        Self { parent, subtree }
    }

    /// The immediate dominator, which the entry does not have.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// The positions, in a preorder of the tree, of the blocks that `block` dominates. Its own is
    /// the first.
    pub fn subtree(&self, block: Block) -> Range<usize> {
        self.subtree[block].clone()
    }

    /// Whether every path to `block` passes through `dominator`, which may be the same block.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.subtree[dominator].contains(&self.subtree[block].start)
    }

    /// For each block, enough of the joins at which its dominance ends to find them all by following
    /// these lists. A block in a loop leaves those beyond the loop to its header: the full lists
    /// would be quadratic in the depth of nesting.
    pub fn frontiers(&self, flow: &ControlFlow) -> SecondaryMap<Block, Vec<Block>> {
        let mut frontiers = SecondaryMap::<Block, Vec<Block>>::new();
        let mut header = SecondaryMap::<Block, Option<Block>>::new();
        for &join in flow.order().iter().rev() {
            let Some(top) = self.parent[join] else { continue };
            for mut block in flow.predecessors(join) {
                while block != top && frontiers[block].last() != Some(&join) {
                    if let Some(header) = header[block].filter(|&h| !self.dominates(h, top)) {
                        block = header;
                        continue;
                    }
                    frontiers[block].push(join);
                    if block != join && self.dominates(join, block) {
                        header[block] = Some(join);
                    }
                    block = self.parent[block].unwrap_or(top);
                }
            }
        }
        frontiers
    }
}

/// A depth-first spanning tree, with its blocks numbered in preorder.
struct Search {
    blocks: Vec<Block>,
    numbers: SecondaryMap<Block, Option<usize>>,
    parents: Vec<usize>,
}

impl Search {
    fn new(function: &Function) -> Self {
        let mut search = Self { blocks: vec![], numbers: SecondaryMap::new(), parents: vec![] };
        let mut pending = vec![(Function::ENTRY, 0)];
        while let Some((block, parent)) = pending.pop() {
            if search.numbers[block].is_none() {
                let number = search.blocks.len();
                search.numbers[block] = Some(number);
                search.blocks.push(block);
                search.parents.push(parent);
                let successors = function.blocks[block].terminator.exit.successors();
                pending.extend(successors.into_iter().map(|next| (next, number)));
            }
        }
        search
    }

    fn immediate_dominators(&self, flow: &ControlFlow) -> Vec<usize> {
        let count = self.blocks.len();
        let mut forest = Forest {
            ancestor: vec![None; count],
            lowest: (0..count).collect(),
            semi: (0..count).collect(),
        };
        let mut dominator = vec![0; count];
        let mut waiting = vec![Vec::new(); count];
        for node in (1..count).rev() {
            for from in flow.predecessors(self.blocks[node]).filter_map(|from| self.numbers[from]) {
                let lowest = forest.lowest_above(from);
                forest.semi[node] = forest.semi[node].min(forest.semi[lowest]);
            }
            waiting[forest.semi[node]].push(node);
            let parent = self.parents[node];
            forest.ancestor[node] = Some(parent);
            for below in std::mem::take(&mut waiting[parent]) {
                let lowest = forest.lowest_above(below);
                let bypassed = forest.semi[lowest] < forest.semi[below];
                dominator[below] = if bypassed { lowest } else { parent };
            }
        }
        for node in 1..count {
            if dominator[node] != forest.semi[node] {
                dominator[node] = dominator[dominator[node]];
            }
        }
        dominator
    }
}

/// The part of the spanning tree that is already processed, with compressed paths.
struct Forest {
    ancestor: Vec<Option<usize>>,
    lowest: Vec<usize>,
    semi: Vec<usize>,
}

impl Forest {
    /// The node with the lowest semidominator from `node` up to, but without, its root.
    fn lowest_above(&mut self, node: usize) -> usize {
        let mut path = Vec::new();
        let mut below = node;
        while let Some(above) = self.ancestor[below].filter(|&up| self.ancestor[up].is_some()) {
            path.push((below, above));
            below = above;
        }
        for (below, above) in path.into_iter().rev() {
            if self.semi[self.lowest[above]] < self.semi[self.lowest[below]] {
                self.lowest[below] = self.lowest[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.lowest[node]
    }
}
