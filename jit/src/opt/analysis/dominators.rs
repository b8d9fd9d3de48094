//! The dominator tree, by Lengauer and Tarjan's method: the simpler iterative one is quadratic when
//! thousands of blocks branch to one handler.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::{ControlFlow, table};
use crate::ir::{Block, Function};

/// The tree covers only the reachable blocks.
pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    subtree: SecondaryMap<Block, Range<u32>>,
}

impl Dominators {
    pub fn new(function: &Function, flow: &ControlFlow) -> Self {
        let count = function.blocks.len();
        let mut parent = table(count);
        let nodes = Forest::solve(count, flow);
        for (node, &(block, _)) in nodes.iter().zip(&flow.spanning_tree).skip(1) {
            parent[block] = Some(flow.spanning_tree[node.dominator].0);
        }

        let mut descendants = table::<_, u32>(count);
        for &block in flow.order().iter().rev() {
            if let Some(parent) = parent[block] {
                descendants[parent] += descendants[block] + 1;
            }
        }
        // Each range grows to its full size as the block's children take their parts of it.
        let mut subtree = table::<_, Range<u32>>(count);
        for &block in flow.order() {
            let mut start = 0;
            if let Some(parent) = parent[block] {
                start = subtree[parent].end;
                subtree[parent].end += descendants[block] + 1;
            }
            subtree[block] = start..start + 1;
        }
        Self { parent, subtree }
    }

    /// The reachable blocks, each followed by those that it dominates.
    pub fn preorder(&self, flow: &ControlFlow) -> Vec<Block> {
        let mut order = flow.order().to_vec();
        flow.order().iter().for_each(|&block| order[self.subtree(block).start] = block);
        order
    }

    /// The immediate dominator, which the entry does not have.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// The positions, in a preorder of the tree, of the blocks that `block` dominates. Its own is
    /// the first.
    pub fn subtree(&self, block: Block) -> Range<usize> {
        let Range { start, end } = self.subtree[block];
        start as usize..end as usize
    }

    /// Whether every path to `block` passes through `dominator`, which may be the same block.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.subtree[dominator].contains(&self.subtree[block].start)
    }

    /// For each block, enough of the joins at which its dominance ends to find them all by following
    /// these lists. A block in a loop leaves those beyond the loop to its header: the full lists
    /// would be quadratic in the depth of nesting.
    pub fn frontiers(&self, flow: &ControlFlow) -> SecondaryMap<Block, Vec<Block>> {
        let mut frontiers = table::<Block, Vec<Block>>(flow.order().len());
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

/// A block of the spanning tree. It names others by their numbers in that tree's preorder.
#[derive(Clone, Copy)]
struct TreeNode {
    /// This is the parent at first, and a higher ancestor as paths are compressed.
    ancestor: usize,
    /// The node with the lowest semidominator from this one up to, but without, `ancestor`.
    lowest: usize,
    semidominator: usize,
    dominator: usize,
    /// The nodes that wait for this one, their semidominator, are a list. The entry ends it.
    first_waiting: usize,
    next_waiting: usize,
}

/// The spanning tree, whose nodes are joined to their parents from the last to the first.
struct Forest {
    nodes: Vec<TreeNode>,
    /// The nodes from this number on have been joined.
    joined: usize,
    path: Vec<usize>,
}

impl Forest {
    fn solve(blocks: usize, flow: &ControlFlow) -> Vec<TreeNode> {
        let tree = &flow.spanning_tree;
        let mut numbers = table::<Block, usize>(blocks);
        let nodes = tree.iter().enumerate().map(|(number, &(block, parent))| {
            numbers[block] = number;
            let (ancestor, lowest, semidominator) = (numbers[parent], number, number);
            TreeNode {
                ancestor,
                lowest,
                semidominator,
                dominator: 0,
                first_waiting: 0,
                next_waiting: 0,
            }
        });
        let mut forest = Self { nodes: nodes.collect(), joined: tree.len(), path: Vec::new() };
        for (node, &(block, _)) in tree.iter().enumerate().skip(1).rev() {
            let mut least = node;
            for from in flow.predecessors(block) {
                let lowest = forest.lowest_above(numbers[from]);
                least = least.min(forest.nodes[lowest].semidominator);
            }
            forest.join(node, least);
        }
        let mut nodes = forest.nodes;
        for node in 1..nodes.len() {
            let TreeNode { dominator, semidominator, .. } = nodes[node];
            if dominator != semidominator {
                nodes[node].dominator = nodes[dominator].dominator;
            }
        }
        nodes
    }

    fn join(&mut self, node: usize, semidominator: usize) {
        self.joined = node;
        self.nodes[node].semidominator = semidominator;
        self.nodes[node].next_waiting =
            std::mem::replace(&mut self.nodes[semidominator].first_waiting, node);
        let parent = self.nodes[node].ancestor;
        let mut below = std::mem::take(&mut self.nodes[parent].first_waiting);
        while below != 0 {
            let lowest = self.lowest_above(below);
            let bypassed = self.nodes[lowest].semidominator < self.nodes[below].semidominator;
            self.nodes[below].dominator = if bypassed { lowest } else { parent };
            below = self.nodes[below].next_waiting;
        }
    }

    /// The node with the lowest semidominator from `node` up to, but without, its root.
    #[inline]
    fn lowest_above(&mut self, node: usize) -> usize {
        let nodes = &mut self.nodes[..];
        let mut below = node;
        while nodes[below].ancestor >= self.joined {
            self.path.push(below);
            below = nodes[below].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let TreeNode { ancestor, lowest, .. } = nodes[nodes[below].ancestor];
            if nodes[lowest].semidominator < nodes[nodes[below].lowest].semidominator {
                nodes[below].lowest = lowest;
            }
            nodes[below].ancestor = ancestor;
        }
        nodes[node].lowest
    }
}
