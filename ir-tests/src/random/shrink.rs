//! Makes a failing program small.

use super::tree::{Node, Nodes};

/// Drops and flattens nodes for as long as `still_fails` holds. That must refuse invalid programs.
pub fn shrink(program: Nodes, still_fails: impl FnMut(&Nodes) -> bool) -> Nodes {
    let mut shrinker = Shrinker { program, still_fails, progressed: true };
    while std::mem::take(&mut shrinker.progressed) {
        shrinker.shrink_body(&[]);
    }
    shrinker.program
}

/// One step down the tree: a node's index, and that of one of its bodies.
type Descent = (usize, usize);

struct Shrinker<F> {
    program: Nodes,
    still_fails: F,
    progressed: bool,
}

fn nodes_at<'b>(body: &'b mut Nodes, path: &[Descent]) -> &'b mut Vec<Node> {
    &mut path.iter().fold(body, |body, &(node, hole)| &mut body.0[node].bodies[hole]).0
}

impl<F: FnMut(&Nodes) -> bool> Shrinker<F> {
    /// It works backwards, since a definition can go only after its uses.
    fn shrink_body(&mut self, path: &[Descent]) {
        self.drop_runs(path);
        for index in (0..nodes_at(&mut self.program, path).len()).rev() {
            if self.replace_node(path, index) {
                continue;
            }
            for hole in 0..nodes_at(&mut self.program, path)[index].bodies.len() {
                self.shrink_body(&[path, &[(index, hole)]].concat());
            }
        }
    }

    /// Long runs of neighbours first, and at last single nodes.
    fn drop_runs(&mut self, path: &[Descent]) {
        let mut length = nodes_at(&mut self.program, path).len();
        while length > 0 {
            let mut end = nodes_at(&mut self.program, path).len();
            while end > 0 {
                let start = end.saturating_sub(length);
                self.attempt(path, |nodes| drop(nodes.drain(start..end)));
                end = start;
            }
            length /= 2;
        }
    }

    /// Puts one of the node's own bodies in its place, or its plainer form.
    fn replace_node(&mut self, path: &[Descent], index: usize) -> bool {
        let node = nodes_at(&mut self.program, path)[index].clone();
        let plainer = node.plainer.map(|text| Nodes(vec![Node::nest(text, node.bodies.clone())]));
        node.bodies
            .into_iter()
            .chain(plainer)
            .filter(|body| !body.0.is_empty())
            .any(|body| self.attempt(path, |nodes| drop(nodes.splice(index..=index, body.0))))
    }

    fn attempt(&mut self, path: &[Descent], edit: impl FnOnce(&mut Vec<Node>)) -> bool {
        let mut candidate = self.program.clone();
        edit(nodes_at(&mut candidate, path));
        let fails = (self.still_fails)(&candidate);
        if fails {
            self.program = candidate;
            self.progressed = true;
        }
        fails
    }
}
