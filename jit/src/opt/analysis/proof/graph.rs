//! A graph of claims that depend on each other, and its greatest fixed point.
//!
//! It spans the module and is walked in no particular order, so it is kept small enough for the cache.

use std::collections::VecDeque;
use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::Claim;
use crate::opt::analysis::{Chain, Fact, Step};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node(u32);
entity_impl!(Node, "node");

pub type Inputs = SmallVec<[Node; 4]>;

/// With no inputs, `All` is true and `Any` is false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    All,
    Any,
}

struct NodeData {
    needs: Needs,
    /// The node's part of `ClaimGraph::inputs`.
    inputs: Range<u32>,
}

pub struct ClaimGraph {
    nodes: PrimaryMap<Node, NodeData>,
    inputs: Vec<Node>,
    /// The nodes that stand for claims, in rising order.
    claims: Vec<(Node, Claim)>,
    /// What an explanation that passes through a node says of it, if explanations are wanted.
    steps: Option<SecondaryMap<Node, Option<Step>>>,
}

/// The nodes behind an answer that have steps.
#[derive(Clone, Copy)]
struct Trail {
    next: Option<Node>,
    last: Node,
}

type Trails = SecondaryMap<Node, Option<Trail>>;

pub struct Solution {
    graph: ClaimGraph,
    failed: EntitySet<Node>,
    trails: Trails,
}

/// For each node, those that have it as an input.
struct Dependents {
    starts: Vec<u32>,
    nodes: Vec<Node>,
}

impl Dependents {
    fn new(graph: &ClaimGraph) -> Self {
        let mut starts = vec![0; graph.nodes.len() + 1];
        graph.inputs.iter().for_each(|input| starts[input.index()] += 1);
        // Each entry is first its list's end, and moves back as the list is filled.
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut nodes = vec![ClaimGraph::TRUE; graph.inputs.len()];
        for node in graph.nodes.keys().rev() {
            for input in graph.inputs_of(node) {
                starts[input.index()] -= 1;
                nodes[starts[input.index()] as usize] = node;
            }
        }
        Self { starts, nodes }
    }

    fn of(&self, node: Node) -> &[Node] {
        &self.nodes[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

impl ClaimGraph {
    const TRUE: Node = Node(0);
    const FALSE: Node = Node(1);

    pub fn new(explains: bool) -> Self {
        let leaves = [Needs::All, Needs::Any].map(|needs| NodeData { needs, inputs: 0..0 });
        let (nodes, steps) = (leaves.into_iter().collect(), explains.then(SecondaryMap::new));
        Self { nodes, inputs: Vec::new(), claims: Vec::new(), steps }
    }

    /// A node that is there only for its step is left out unless explanations are wanted.
    pub fn add(&mut self, needs: Needs, inputs: &[Node], step: Option<Step>) -> Node {
        match (&self.steps, needs, inputs) {
            (None, Needs::All, []) => return Self::TRUE,
            (None, Needs::Any, []) => return Self::FALSE,
            (None, _, &[only]) => return only,
            _ => {}
        }
        let node = self.nodes.push(NodeData { needs, inputs: 0..0 });
        self.set_inputs(node, inputs);
        self.set_step(node, step);
        node
    }

    /// Adds a node that needs all the inputs that it is later given.
    pub fn add_claim(&mut self, claim: Claim) -> Node {
        let node = self.nodes.push(NodeData { needs: Needs::All, inputs: 0..0 });
        self.claims.push((node, claim));
        node
    }

    /// It must be called at most once for each node.
    pub fn set_inputs(&mut self, node: Node, inputs: &[Node]) {
        let start = self.inputs.len() as u32;
        self.inputs.extend_from_slice(inputs);
        self.nodes[node].inputs = start..self.inputs.len() as u32;
    }

    pub fn set_step(&mut self, node: Node, step: Option<Step>) {
        if let Some(steps) = &mut self.steps {
            steps[node] = step;
        }
    }

    fn step(&self, node: Node) -> Option<&Step> {
        self.steps.as_ref()?[node].as_ref()
    }

    fn inputs_of(&self, node: Node) -> &[Node] {
        let Range { start, end } = self.nodes[node].inputs;
        &self.inputs[start as usize..end as usize]
    }

    fn leaves(&self, needs: Needs) -> impl Iterator<Item = Node> {
        let is_leaf = move |data: &NodeData| data.needs == needs && data.inputs.is_empty();
        self.nodes.iter().filter(move |(_, data)| is_leaf(data)).map(|(node, _)| node)
    }

    pub fn solve(self) -> Solution {
        let dependents = Dependents::new(&self);
        // How many inputs must fail before the node does.
        let margin = |data: &NodeData| match data.needs {
            Needs::All => 1,
            Needs::Any => data.inputs.end - data.inputs.start,
        };
        let mut margins: PrimaryMap<Node, u32> = self.nodes.values().map(margin).collect();
        let mut trails = Trails::with_capacity(self.nodes.len());
        self.spread(self.leaves(Needs::Any), &dependents, &mut trails, |node| {
            margins[node] -= 1;
            margins[node] == 0
        });
        let mut failed = EntitySet::with_capacity(self.nodes.len());
        failed.extend(self.nodes.keys().filter(|&node| trails[node].is_some()));

        if self.steps.is_some() {
            // Where a gen point takes part, it says more than the sources on the other paths do.
            let gen_points =
                self.claims.iter().filter(|(_, claim)| matches!(claim, Claim::AtGenPoint(_)));
            self.spread(gen_points.map(|&(node, _)| node), &dependents, &mut trails, |_| true);
            self.spread(self.leaves(Needs::All), &dependents, &mut trails, |_| true);
        }
        Solution { graph: self, failed, trails }
    }

    /// Lays trails from some leaves to the nodes that have none yet and that `follow`
    /// them. It goes breadth first, so that explanations are short.
    fn spread(
        &self,
        leaves: impl Iterator<Item = Node>,
        dependents: &Dependents,
        trails: &mut Trails,
        mut follows: impl FnMut(Node) -> bool,
    ) {
        let mut pending = VecDeque::new();
        for node in leaves {
            let trail = Trail { next: None, last: node };
            trails[node] = Some(trail);
            pending.push_back((node, trail));
        }
        while let Some((node, mut trail)) = pending.pop_front() {
            if self.step(node).is_some() {
                trail.next = Some(node);
            }
            for &dependent in dependents.of(node) {
                if trails[dependent].is_none() && follows(dependent) {
                    trails[dependent] = Some(trail);
                    pending.push_back((dependent, trail));
                }
            }
        }
    }
}

impl Solution {
    pub fn holds(&self, node: Node) -> bool {
        !self.failed.contains(node)
    }

    pub fn reason(&self, node: Node) -> Chain {
        let trail = std::iter::successors(Some(node), |&node| self.trails[node]?.next);
        let mut nodes: Vec<_> = trail.take(Step::MAX_CHAIN - 1).collect();
        nodes.extend(self.trails[node].map(|trail| trail.last));
        nodes.dedup();
        let steps = nodes.into_iter().filter_map(|node| self.graph.step(node).cloned());
        // Giving up explains only a failure.
        steps.filter(|step| step.fact != Fact::OutOfBudget || !self.holds(node)).collect()
    }

    pub fn support(&self, nodes: impl Iterator<Item = Node>) -> Vec<Claim> {
        let mut pending: Vec<_> = nodes.collect();
        let mut seen = EntitySet::new();
        while let Some(node) = pending.pop() {
            if self.holds(node) && seen.insert(node) {
                pending.extend(self.graph.inputs_of(node));
            }
        }
        self.claims_where(|node| seen.contains(node)).collect()
    }

    pub fn claims_where(&self, wanted: impl Fn(Node) -> bool) -> impl Iterator<Item = Claim> {
        self.graph.claims.iter().filter(move |&&(node, _)| wanted(node)).map(|&(_, claim)| claim)
    }
}
