//! Who calls whom, and under which handlers. A node is the symbol of a method, of a dispatch, or of
//! what is done to a lazy class.

use super::Guards;
use crate::bytecode::Name;
use crate::ordered::IndexMap;

#[derive(Default)]
pub struct CallGraph {
    nodes: IndexMap<Name, Node>,
}

#[derive(Default)]
struct Node {
    /// Each callee's index, with how it is called.
    callees: Vec<(usize, CallEdge)>,
    /// What its direct and indirect callers catch.
    inherited: Guards,
}

#[derive(Clone, Copy, PartialEq)]
pub struct CallEdge {
    /// What the caller itself catches of this call.
    pub guards: Guards,
    pub is_initializer: bool,
}

impl CallGraph {
    pub fn inherited(&self, node: &str) -> Guards {
        self.nodes.get(node).map(|node| node.inherited).unwrap_or_default()
    }

    fn index(&mut self, node: &Name) -> usize {
        let known = self.nodes.get_index_of(node);
        known.unwrap_or_else(|| self.nodes.insert_full(node.clone(), Node::default()).0)
    }

    pub fn add(&mut self, caller: &Name, callee: &Name, edge: CallEdge) {
        let (caller, call) = (self.index(caller), (self.index(callee), edge));
        if self.nodes[caller].callees.last() == Some(&call) {
            return;
        }
        self.nodes[caller].callees.push(call);
        let mut pending = vec![(self.nodes[caller].inherited, call)];
        while let Some((above, (callee, edge))) = pending.pop() {
            let caught = match (above | edge.guards, edge.is_initializer) {
                (guards, false) => guards,
                (guards, true) if guards.contains(Guards::INITIALIZER) => guards | Guards::TESTED,
                (guards, true) => guards & (Guards::ERROR | Guards::EXHAUSTION),
            };
            let node = &mut self.nodes[callee];
            if !node.inherited.contains(caught) {
                node.inherited |= caught;
                pending.extend(node.callees.iter().map(|&call| (node.inherited, call)));
            }
        }
    }

    pub fn calls(&self, caller: &str, callee: &str) -> bool {
        let both = self.nodes.get(caller).zip(self.nodes.get_index_of(callee));
        both.is_some_and(|(caller, callee)| caller.callees.iter().any(|it| it.0 == callee))
    }

    /// Whether one or more calls lead from `start` to any of `ends`.
    pub fn leads(&self, start: &str, ends: impl IntoIterator<Item = Name>) -> bool {
        let ends: Vec<_> =
            ends.into_iter().filter_map(|end| self.nodes.get_index_of(&end)).collect();
        let mut pending = Vec::from_iter(self.nodes.get(start).filter(|_| !ends.is_empty()));
        let mut is_reached = vec![false; self.nodes.len()];
        while let Some(node) = pending.pop() {
            for &(callee, _) in &node.callees {
                if std::mem::replace(&mut is_reached[callee], true) {
                    continue;
                } else if ends.contains(&callee) {
                    return true;
                }
                pending.push(&self.nodes[callee]);
            }
        }
        false
    }

    /// Every guard that some node inherits.
    pub fn all_inherited(&self) -> Guards {
        self.nodes.values().map(|node| node.inherited).collect()
    }
}
