//! Draws an allocation profile as a flame graph: each function below its caller, as wide as its bytes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufRead};

use maud::{Markup, html};

use super::{MAX_LINE, damage};
use crate::html::Figure;
use crate::{reading, text};

const WIDTH: usize = 1270;
const ROW: usize = 17;
/// The drawing's font is monospaced.
const LETTER_WIDTH: f64 = 6.7;
const PADDING: f64 = 3.0;
/// A narrower box is left out, and so is one further down than this. So the page has a bounded size.
const NARROWEST: f64 = 1.0;
const MOST_ROWS: usize = 128;
const MOST_LISTED: usize = 12;

/// The stacks as a tree. The first node is the root.
pub struct Flames {
    nodes: Vec<Node>,
    /// These two sum the bytes by the last name of a stack, and by the name before it.
    types: BTreeMap<String, u64>,
    makers: BTreeMap<String, u64>,
    pub unreadable_lines: u64,
}

#[derive(Default)]
struct Node {
    bytes: u64,
    children: BTreeMap<String, usize>,
}

struct Flame<'a> {
    name: &'a str,
    node: &'a Node,
    left: f64,
    row: usize,
}

/// A line is names with semicolons between them, a space, and a count.
fn parse(line: &str) -> Option<(&str, u64)> {
    let (stack, bytes) = line.trim_ascii().rsplit_once(' ')?;
    Some((stack.trim_ascii_end(), bytes.parse().ok()?))
}

/// A line of IR may end in a number too, but an allocation's stack has a function and a type.
pub fn is_stack(line: &[u8]) -> bool {
    parse(&String::from_utf8_lossy(line)).is_some_and(|(stack, _)| stack.contains(';'))
}

impl Flames {
    pub fn read(mut text: impl BufRead) -> io::Result<Self> {
        let (types, makers) = Default::default();
        let mut flames = Self { nodes: vec![Node::default()], types, makers, unreadable_lines: 0 };
        while let Some(line) = reading::line(&mut text, MAX_LINE)? {
            match parse(&String::from_utf8_lossy(&line)) {
                Some((stack, bytes)) => flames.add(stack, bytes),
                None => flames.unreadable_lines += u64::from(!line.trim_ascii().is_empty()),
            }
        }
        Ok(flames)
    }

    fn add(&mut self, stack: &str, bytes: u64) {
        let add = |sum: &mut u64| *sum = sum.saturating_add(bytes);
        for (sums, name) in [&mut self.types, &mut self.makers].into_iter().zip(stack.rsplit(';')) {
            add(sums.entry(name.into()).or_default());
        }
        let mut names: Vec<_> = stack.split(';').collect();
        if names.len() > MOST_ROWS {
            // A deep recursion loses its middle.
            names.splice(MOST_ROWS / 2..=names.len() - MOST_ROWS / 2, ["…"]);
        }
        let mut at = 0;
        add(&mut self.nodes[at].bytes);
        for name in names {
            let next = self.nodes.len();
            at = *self.nodes[at].children.entry(name.into()).or_insert(next);
            self.nodes.extend((at == next).then(Node::default));
            add(&mut self.nodes[at].bytes);
        }
    }

    fn total(&self) -> u64 {
        self.nodes[0].bytes
    }

    fn width(&self, node: &Node) -> f64 {
        WIDTH as f64 * node.bytes as f64 / self.total().max(1) as f64
    }

    /// Of the children of each box, the widest comes first.
    fn lay_out(&self) -> Vec<Flame<'_>> {
        let mut flames = vec![Flame { name: "all", node: &self.nodes[0], left: 0.0, row: 0 }];
        let mut done = 0;
        while let Some(&Flame { node, mut left, row, .. }) = flames.get(done) {
            let mut children: Vec<_> =
                node.children.iter().map(|(name, &at)| (name, &self.nodes[at])).collect();
            children.sort_by_key(|(_, child)| Reverse(child.bytes));
            for (name, node) in
                children.into_iter().take_while(|(_, child)| self.width(child) >= NARROWEST)
            {
                flames.push(Flame { name, node, left, row: row + 1 });
                left += self.width(node);
            }
            done += 1;
        }
        flames
    }

    pub fn page(&self, name: &str) -> Markup {
        let flames = self.lay_out();
        let rows = 1 + flames.last().map_or(0, |deepest| deepest.row);
        let figure = Figure {
            name: "Allocated bytes by call stack",
            headline: html! {
                strong { (text::bytes(self.total())) }
                span.note { "Each function is below its caller, and each type is blue. Point at a box for its figures." }
            },
            description: "A flame graph of allocated bytes".into(),
            size: (WIDTH, rows * ROW),
        };
        let body = html! {
            @if let Some(warning) = damage(self.unreadable_lines) { p.warning { (warning) "." } }
            div.flames { (figure.around(html! { @for flame in &flames { (self.draw(flame)) } })) }
            (self.ranking("By type", &self.types))
            (self.ranking("By the function that made them", &self.makers))
        };
        crate::html::page(name, "plot", body)
    }

    fn draw(&self, &Flame { name, node, left, row }: &Flame) -> Markup {
        let (width, top) = (self.width(node), row * ROW);
        // A function has the same warm colour wherever it is.
        let hue = 30 + name.bytes().map(usize::from).sum::<usize>() % 65;
        let label = shortened(name, ((width - 2.0 * PADDING) / LETTER_WIDTH) as usize);
        html! {
            g.type[node.children.is_empty()] style={ "--hue:" (hue) } {
                title { (name) ": " (text::bytes(node.bytes)) ", " (text::percent(node.bytes, self.total())) }
                rect x=(format!("{left:.1}")) y=(top) width=(format!("{width:.1}")) height=(ROW) {}
                @if let Some(label) = label {
                    text x=(format!("{:.1}", left + PADDING)) y=(top + ROW - 5) { (label) }
                }
            }
        }
    }

    fn ranking(&self, title: &str, sums: &BTreeMap<String, u64>) -> Markup {
        let mut ranked: Vec<_> = sums.iter().collect();
        ranked.sort_by_key(|&(_, &bytes)| Reverse(bytes));
        html! {
            h2 { (title) }
            table.words {
                @for (name, &bytes) in ranked.into_iter().take(MOST_LISTED) {
                    tr {
                        th scope="row" { (text::bytes(bytes)) }
                        td { (text::percent(bytes, self.total())) }
                        td { code { (name) } }
                    }
                }
            }
        }
    }
}

/// The end of a name says most, once a method has lost its descriptor.
fn shortened(name: &str, room: usize) -> Option<String> {
    let name = name.split_once('(').map(|it| it.0).filter(|it| !it.is_empty()).unwrap_or(name);
    match name.chars().count().checked_sub(room) {
        None | Some(0) => Some(name.into()),
        Some(excess) => {
            (room > 3).then(|| ['…'].into_iter().chain(name.chars().skip(excess + 1)).collect())
        }
    }
}
