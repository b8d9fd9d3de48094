//! Program text as a tree, so that it can lose parts and stay a fair test.
//!
//! Whatever makes a program end and repeat (a loop's counter, the guard on a recursive call, the
//! lock round a shared sum) is in the text of one node, which is kept or dropped whole.

use std::fmt;

/// A line of a node's text that stands for the next of its bodies.
const HOLE: &str = "...";

/// Declarations, members of a class, or statements.
#[derive(Clone, Debug, Default)]
pub struct Nodes(pub Vec<Node>);

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Indentation and blank lines mean nothing.
    text: String,
    pub bodies: Vec<Nodes>,
    /// Text with the same holes that depends on less of the program.
    pub plainer: Option<String>,
}

impl Node {
    pub fn leaf(text: String) -> Self {
        Self::nest(text, [])
    }

    /// `text` has a line `...` for each body.
    pub fn nest(text: String, bodies: impl IntoIterator<Item = Nodes>) -> Self {
        let node = Self { text, bodies: Vec::from_iter(bodies), plainer: None };
        let holes = node.lines().filter(|&line| line == HOLE).count();
        assert_eq!(holes, node.bodies.len(), "holes in `{}`", node.text);
        node
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines().map(str::trim).filter(|line| !line.is_empty())
    }
}

impl fmt::Display for Nodes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|node| node.fmt(f))
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut bodies = self.bodies.iter();
        self.lines().try_for_each(|line| match line {
            HOLE => bodies.next().expect("each hole has a body").fmt(f),
            _ if line.ends_with('{') || line.contains("static @") => writeln!(f, "\n{line}"),
            _ if line.ends_with([':', '}']) => writeln!(f, "{line}"),
            _ => writeln!(f, "  {line}"),
        })
    }
}
