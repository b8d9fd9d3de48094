//! Writes a heap in V8's `.heapsnapshot` format, which Chrome's DevTools open.
//!
//! It is JSON, with all nodes in one list of numbers and all edges in another. Each node says how many
//! of the edges are its own. The first node is the root. DevTools measure distances only from those of
//! its children that are not `synthetic`, so the statics and each thread pass for objects.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use serde_json::json;
use unbar_runtime::abi::ClassId;
use unbar_runtime::findings::{Anchor, Graph, Link, Survey};

use super::HeapCensus;
use crate::api::Modules;

const NODE_FIELDS: [&str; 7] =
    ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"];

/// These two lists are V8's, in its order, as far as they are needed.
const NODE_TYPES: [&str; 10] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
];
const EDGE_TYPES: [&str; 7] =
    ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

const OBJECT: u64 = 3;
const SYNTHETIC: u64 = 9;

const ELEMENT: u64 = 1;
const PROPERTY: u64 = 2;
const INTERNAL: u64 = 3;
const SHORTCUT: u64 = 5;
const WEAK: u64 = 6;

/// Every reachable object of a heap at one moment, with its type, size and references, but not its
/// numbers or text. It may outlive its VM.
#[derive(Clone)]
pub struct HeapSnapshot {
    survey: Arc<Survey>,
    census: HeapCensus,
    names: SnapshotNames,
}

#[derive(Clone, Default)]
struct SnapshotNames {
    strings: IndexSet<String>,
    classes: FxHashMap<ClassId, u64>,
    links: FxHashMap<(ClassId, Link), u64>,
    /// The nodes that stand for threads and for the host, each with the names and targets of its edges.
    holders: IndexMap<u64, Vec<(u64, u32)>>,
    statics: Option<(u64, u32)>,
}

impl SnapshotNames {
    fn new(modules: &Modules, graph: &Graph) -> Self {
        let mut strings = IndexSet::from([String::new()]);
        let mut number = |text: String| strings.insert_full(text).0 as u64;
        let mut names = Self::default();
        for &(ref anchor, object) in &graph.anchors {
            let (holder, edge) = match anchor {
                Anchor::Statics => {
                    names.statics = Some((number("statics".into()), object));
                    continue;
                }
                Anchor::Frame { thread, call } => {
                    let function = modules.frame_owner(call).map(|at| at.function);
                    (format!("(thread {thread})"), format!("@{}", function.unwrap_or_default()))
                }
                Anchor::Lock { thread } => (format!("(thread {thread})"), "lock".into()),
                Anchor::Handle => ("(handles)".into(), "handle".into()),
                Anchor::RunningFiber => ("(running fibers)".into(), "fiber".into()),
            };
            names.holders.entry(number(holder)).or_default().push((number(edge), object));
        }
        for object in &graph.objects {
            names
                .classes
                .entry(object.class)
                .or_insert_with(|| number(modules.class_name(object.class)));
        }
        for (class, link, _) in links(graph).filter(|it| !matches!(it.1, Link::Element(_))) {
            names
                .links
                .entry((class, link))
                .or_insert_with(|| number(modules.link_name(class, link)));
        }
        Self { strings, ..names }
    }
}

/// Gives each link with the class of the object that has it, and its target.
fn links(graph: &Graph) -> impl Iterator<Item = (ClassId, Link, u32)> + Clone {
    let classes =
        graph.objects.iter().flat_map(|it| std::iter::repeat_n(it.class, it.link_count as usize));
    classes.zip(&graph.links).map(|(class, &(link, to))| (class, link, to))
}

impl HeapSnapshot {
    /// `None` if the survey has no graph.
    pub(crate) fn new(modules: &Modules, survey: Arc<Survey>) -> Option<Self> {
        let names = SnapshotNames::new(modules, survey.graph.as_ref()?);
        Some(Self { census: HeapCensus::new(modules, &survey.census), names, survey })
    }

    /// The same objects by type.
    pub fn census(&self) -> &HeapCensus {
        &self.census
    }

    /// Writes it in V8's `.heapsnapshot` format.
    pub fn write(&self, to: impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct File<'a, Nodes, Edges> {
            snapshot: serde_json::Value,
            nodes: Nodes,
            edges: Edges,
            trace_function_infos: [u64; 0],
            trace_tree: [u64; 0],
            samples: [u64; 0],
            locations: [u64; 0],
            strings: Vec<&'a String>,
        }
        let file = File {
            snapshot: header(self.nodes().count(), self.edges().count()),
            nodes: Numbers(self.nodes().flatten()),
            edges: Numbers(self.edges().flatten()),
            trace_function_infos: [],
            trace_tree: [],
            samples: [],
            locations: [],
            strings: self.names.strings.iter().collect(),
        };
        let mut to = BufWriter::new(to);
        serde_json::to_writer(&mut to, &file)?;
        writeln!(to)?;
        to.flush()
    }

    fn graph(&self) -> &Graph {
        self.survey.graph.as_ref().expect("`new` saw it")
    }

    /// The root, the holders, and then the objects.
    fn nodes(&self) -> impl Iterator<Item = [u64; NODE_FIELDS.len()]> + Clone {
        let SnapshotNames { classes, holders, statics, .. } = &self.names;
        let root = (SYNTHETIC, 0, 0, holders.len() + statics.iter().len());
        let holders = holders.iter().map(|(&name, edges)| (OBJECT, name, 0, edges.len()));
        let objects = self.graph().objects.iter();
        let objects =
            objects.map(|it| (OBJECT, classes[&it.class], it.bytes, it.link_count as usize));
        // V8's objects have odd ids. DevTools keep each size in 32 bits.
        let node = |(id, (kind, name, bytes, edges)): (_, (_, _, u64, usize))| {
            [kind, name, id, bytes.min(u32::MAX.into()), edges as u64, 0, 0]
        };
        (1..).step_by(2).zip([root].into_iter().chain(holders).chain(objects)).map(node)
    }

    /// Each is a type, a name or an index, and where its target starts among the nodes' numbers.
    fn edges(&self) -> impl Iterator<Item = [u64; 3]> + Clone {
        let SnapshotNames { links: link_names, holders, statics, .. } = &self.names;
        let node = |index: usize| (index * NODE_FIELDS.len()) as u64;
        let object = move |index: u32| node(1 + holders.len() + index as usize);
        let to_statics = statics.map(|(name, to)| [SHORTCUT, name, object(to)]);
        let to_holders =
            holders.keys().zip(1..).map(move |(&name, index)| [SHORTCUT, name, node(index)]);
        let of_holders =
            holders.values().flatten().map(move |&(name, to)| [PROPERTY, name, object(to)]);
        let of_objects = links(self.graph()).map(move |(class, link, to)| {
            let named = |kind| [kind, link_names[&(class, link)], object(to)];
            match link {
                Link::Element(index) => [ELEMENT, index.into(), object(to)],
                Link::Field(_) => named(PROPERTY),
                Link::Variable | Link::WeakValue => named(INTERNAL),
                Link::WeakKey => named(WEAK),
            }
        });
        to_statics.into_iter().chain(to_holders).chain(of_holders).chain(of_objects)
    }
}

impl fmt::Debug for HeapSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("HeapSnapshot").field("census", &self.census).finish_non_exhaustive()
    }
}

fn header(node_count: usize, edge_count: usize) -> serde_json::Value {
    json!({
        "meta": {
            "node_fields": NODE_FIELDS,
            "node_types": [NODE_TYPES, "string", "number", "number", "number", "number", "number"],
            "edge_fields": ["type", "name_or_index", "to_node"],
            "edge_types": [EDGE_TYPES, "string_or_number", "node"],
            "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
            "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
            "sample_fields": ["timestamp_us", "last_assigned_id"],
            "location_fields": ["object_index", "script_id", "line", "column"],
        },
        "node_count": node_count,
        "edge_count": edge_count,
        "trace_function_count": 0,
    })
}

/// A list that is written as it is made, since it may be larger than the heap.
struct Numbers<I>(I);

impl<I: Iterator<Item = u64> + Clone> Serialize for Numbers<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}
