//! The order of a function's blocks, and the edges between them.

use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Lists, table};
use crate::ir::{Block, Edge, Exit, Function, Inst, Origin, Value};

/// The moment before an instruction. The index after a block's last one is its terminator's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    pub block: Block,
    pub index: usize,
}

impl Point {
    pub fn start(block: Block) -> Self {
        Self { block, index: 0 }
    }

    pub fn terminator(function: &Function, block: Block) -> Self {
        Self { block, index: function.blocks[block].insts.len() }
    }

    /// Whether a `call ... catch_all` is here.
    pub fn catches_traps(self, function: &Function) -> bool {
        let data = &function.blocks[self.block];
        self.index == data.insts.len() && data.terminator.exit.catches_traps()
    }

    /// The moment after the terminator, as control takes an edge.
    pub fn end(function: &Function, block: Block) -> Self {
        Self { block, index: function.blocks[block].insts.len() + 1 }
    }

    /// Every instruction of `function`, with where it is.
    pub fn all(function: &Function) -> impl Iterator<Item = (Self, &Inst)> {
        function.blocks.iter().flat_map(|(block, data)| {
            data.insts.iter().enumerate().map(move |(index, inst)| (Self { block, index }, inst))
        })
    }

    /// The instruction here, or `None` at the terminator.
    pub fn inst(self, function: &Function) -> Option<&Inst> {
        function.blocks[self.block].insts.get(self.index)
    }

    pub fn origin(self, function: &Function) -> Origin {
        let terminator = &function.blocks[self.block].terminator;
        self.inst(function).map_or(terminator.origin, |inst| inst.origin)
    }
}

/// An edge, as its destination sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Incoming {
    pub from: Block,
    /// Its index among the successors of `from`.
    pub edge: usize,
}

impl Incoming {
    /// The arguments that the edge passes. The edges of a catching call have none.
    pub fn args(self, function: &Function) -> &[Value] {
        function.blocks[self.from].terminator.exit.edge(self.edge).map_or(&[], |edge| &edge.args)
    }

    /// The edge must not be one of a catching call, which never leads to a merge.
    pub fn edge_mut(self, function: &mut Function) -> &mut Edge {
        let exit = &mut function.blocks[self.from].terminator.exit;
        exit.edge_mut(self.edge).expect("the edge can carry arguments")
    }

    /// Puts an empty block on the edge, and gives that. It passes the edge's arguments on.
    pub fn split(self, function: &mut Function, label: &str) -> Block {
        let origin = function.blocks[self.from].terminator.origin;
        let between = function.blocks.next_key();
        let onward = std::mem::replace(self.edge_mut(function), Edge::to(between));
        function.add_block(label, Exit::Jump(onward), origin)
    }
}

/// The reachable part of a function's control flow.
#[derive(PartialEq)]
pub struct ControlFlow {
    order: Vec<Block>,
    rank: SecondaryMap<Block, u32>,
    incoming: Lists<Block, Incoming>,
    /// The blocks in the preorder of the search that ordered them, each with the one that it was
    /// found from. The entry counts as found from itself.
    pub(super) spanning_tree: Vec<(Block, Block)>,
}

impl ControlFlow {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut spanning_tree = Vec::with_capacity(count);
        spanning_tree.push((Function::ENTRY, Function::ENTRY));
        let order = function.search(|block, from| spanning_tree.push((block, from)));
        let mut rank = table(count);
        let mut edges = Vec::with_capacity(2 * count);
        for (position, &from) in order.iter().enumerate() {
            rank[from] = position as u32;
            let exit = &function.blocks[from].terminator.exit;
            for edge in 0..exit.successor_count() {
                edges.push((exit.successor(edge), Incoming { from, edge }));
            }
        }
        Self { order, rank, incoming: Lists::new(count, &edges), spanning_tree }
    }

    /// The block's index in [`Self::order`].
    pub fn rank(&self, block: Block) -> usize {
        self.rank[block] as usize
    }

    pub fn has_cycles(&self) -> bool {
        self.order.iter().any(|&block| self.latches(block).next().is_some())
    }

    /// The reachable blocks in reverse postorder.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    pub fn incoming(&self, block: Block) -> &[Incoming] {
        &self.incoming[block]
    }

    /// The source of each incoming edge, so a block may come twice.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.incoming[block].iter().map(|incoming| incoming.from)
    }

    /// Whether the edge runs against [`Self::order`]. Every cycle has such an edge.
    pub fn retreats(&self, from: Block, to: Block) -> bool {
        self.rank[from] >= self.rank[to]
    }

    /// The edges to `block` that do not retreat. Those of a loop's header lead into the loop.
    pub fn forward_edges(&self, block: Block) -> impl Iterator<Item = Incoming> {
        self.incoming[block].iter().copied().filter(move |it| !self.retreats(it.from, block))
    }

    /// The edges that retreat to `block`.
    pub fn back_edges(&self, block: Block) -> impl Iterator<Item = Incoming> {
        self.incoming[block].iter().copied().filter(move |it| self.retreats(it.from, block))
    }

    /// The predecessors from which an edge retreats to `block`.
    pub fn latches(&self, block: Block) -> impl Iterator<Item = Block> {
        self.back_edges(block).map(|edge| edge.from)
    }
}

/// The strongly connected components of a graph of `count` nodes, each after those that it leads to.
pub(super) fn components<N: EntityRef>(
    count: usize,
    edges: impl Iterator<Item = (N, N)>,
) -> Vec<Vec<N>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, count);
    for _ in 0..count {
        graph.add_node(());
    }
    for (from, to) in edges {
        graph.add_edge(NodeIndex::new(from.index()), NodeIndex::new(to.index()), ());
    }
    // Unlike petgraph's Tarjan, its Kosaraju does not recurse.
    let nodes = |members: Vec<NodeIndex>| members.iter().map(|node| N::new(node.index())).collect();
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(nodes).collect()
}
