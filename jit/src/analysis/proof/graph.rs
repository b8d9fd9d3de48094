//! A graph of claims that depend on each other, and its greatest fixed point.

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::Claim;
use crate::analysis::{Chain, Fact, Step};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node(u32);
entity_impl!(Node, "node");

pub type Inputs = SmallVec<[Node; 2]>;

/// With no inputs, `All` is true and `Any` is false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    All,
    Any,
}

pub struct NodeData {
    pub needs: Needs,
    pub inputs: Inputs,
    pub claim: Option<Claim>,
    /// What an explanation that passes through this node says of it.
    pub step: Option<Step>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Node, NodeData>,
}

/// The nodes behind an answer that have steps.
#[derive(Clone, Copy)]
struct Trail {
    next: Option<Node>,
    last: Node,
}

pub struct Solution {
    graph: Graph,
    failed: EntitySet<Node>,
    trails: SecondaryMap<Node, Option<Trail>>,
}

impl Graph {
    pub fn solve(self) -> Solution {
        let mut dependents = SecondaryMap::<Node, Inputs>::new();
        // How many inputs must fail before the node does.
        let mut margin = SecondaryMap::<Node, usize>::new();
        for (node, data) in self.nodes.iter() {
            data.inputs.iter().for_each(|&input| dependents[input].push(node));
            margin[node] = if data.needs == Needs::Any { data.inputs.len() } else { 1 };
        }

        let mut trails = SecondaryMap::new();
        self.spread(
            |leaf| leaf.needs == Needs::Any,
            &dependents,
            &mut trails,
            |node| {
                margin[node] -= 1;
                margin[node] == 0
            },
        );
        let mut failed = EntitySet::new();
        failed.extend(self.nodes.keys().filter(|&node| trails[node].is_some()));
        // Where a landmark takes part, it says more than the sources on the other paths do.
        let is_landmark = |leaf: &NodeData| matches!(leaf.claim, Some(Claim::Marked(_)));
        self.spread(is_landmark, &dependents, &mut trails, |_| true);
        self.spread(|leaf| leaf.needs == Needs::All, &dependents, &mut trails, |_| true);
        Solution { graph: self, failed, trails }
    }

    /// Lays trails from some leaves to the nodes that have none yet and that `follow`
    /// them. It goes breadth first, so that explanations are short.
    fn spread(
        &self,
        starts: impl Fn(&NodeData) -> bool,
        dependents: &SecondaryMap<Node, Inputs>,
        trails: &mut SecondaryMap<Node, Option<Trail>>,
        mut follows: impl FnMut(Node) -> bool,
    ) {
        let mut pending = VecDeque::new();
        for (node, data) in self.nodes.iter() {
            if data.inputs.is_empty() && starts(data) {
                let trail = Trail { next: None, last: node };
                trails[node] = Some(trail);
                pending.push_back((node, trail));
            }
        }
        while let Some((node, mut trail)) = pending.pop_front() {
            if self.nodes[node].step.is_some() {
                trail.next = Some(node);
            }
            for &dependent in &dependents[node] {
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
        let steps = nodes.into_iter().filter_map(|node| self.graph.nodes[node].step.clone());
        // Giving up explains only a failure.
        steps.filter(|step| step.fact != Fact::OutOfBudget || !self.holds(node)).collect()
    }

    pub fn support(&self, nodes: impl Iterator<Item = Node>) -> Vec<Claim> {
        let mut pending: Vec<_> = nodes.collect();
        let mut seen = EntitySet::new();
        let mut claims = Vec::new();
        while let Some(node) = pending.pop() {
            if self.holds(node) && seen.insert(node) {
                claims.extend(self.graph.nodes[node].claim);
                pending.extend(&self.graph.nodes[node].inputs);
            }
        }
        claims
    }

    pub fn failures(&self) -> impl Iterator<Item = Claim> {
        self.failed.iter().filter_map(|node| self.graph.nodes[node].claim)
    }
}
