//! What is alive in a heap, by type, and what keeps it so. Sizes are in bytes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use unbar_runtime::findings::{Anchor, Population, Step};

use crate::Location;
use crate::api::Modules;

/// The reachable objects of a heap. Stack objects and string constants are not among them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeapCensus {
    /// How many there are.
    pub objects: u64,
    /// Their size together.
    pub bytes: u64,
    /// Each type that has a reachable object, most bytes first.
    pub types: Vec<LiveType>,
}

/// The reachable objects of exactly one type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LiveType {
    /// Its name.
    #[serde(rename = "type")]
    pub ty: String,
    /// How many there are.
    pub objects: u64,
    /// Their own size, without what they refer to.
    pub bytes: u64,
    /// The way by which most of those bytes were found.
    pub path: RootPath,
}

/// The fields and types that lead from a root to some objects. Other paths may hold them too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RootPath {
    /// Where it starts.
    pub root: HeapRoot,
    /// The references on the path. The last one leads to the objects.
    pub steps: Vec<PathStep>,
    /// How many of their type's bytes it leads to.
    pub bytes: u64,
}

/// What holds an object from outside the heap.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum HeapRoot {
    /// A static.
    Static {
        /// Its name, unless the path leaves out its first steps.
        name: Option<String>,
    },
    /// A variable of a function, or of one that was inlined into it.
    Frame {
        /// The id of its thread.
        thread: u64,
        /// The call that the function is in.
        #[serde(flatten)]
        call: Option<Location>,
    },
    /// A [`Handle`](crate::Handle), or the runtime.
    Handle,
    /// A thread that has locked it.
    Lock {
        /// That thread's id.
        thread: u64,
    },
    /// It is a fiber that is running.
    RunningFiber,
}

/// One reference on a [`RootPath`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PathStep {
    /// The type of the object that has it. `None` for the root's own.
    pub from: Option<String>,
    /// Its field, or `[]` for any element.
    pub field: Option<String>,
    /// The type that it leads to.
    #[serde(rename = "type")]
    pub ty: String,
    /// Whether steps were left out before it, as along a list or down a tree.
    pub follows_gap: bool,
}

/// How a [`HeapCensus`] differs from an earlier one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CensusDiff {
    /// The change in the number of objects.
    pub objects: i64,
    /// The change in their size.
    pub bytes: i64,
    /// The types that changed, from the one that grew most to the one that shrank most.
    pub types: Vec<TypeChange>,
}

/// One type's part of a [`CensusDiff`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TypeChange {
    /// Its name.
    #[serde(rename = "type")]
    pub ty: String,
    /// The change in the number of its objects.
    pub objects: i64,
    /// The change in their size.
    pub bytes: i64,
}

impl HeapCensus {
    pub(crate) fn new(modules: &Modules, census: &[Population]) -> Self {
        let live = |population: &Population| LiveType {
            ty: modules.class_name(population.class),
            objects: population.objects,
            bytes: population.bytes,
            path: RootPath::new(modules, population),
        };
        let mut types: Vec<_> = census.iter().map(live).collect();
        types.sort_by_key(|it| Reverse(it.bytes));
        let sum = |figure: fn(&LiveType) -> u64| types.iter().map(figure).sum();
        Self { objects: sum(|it| it.objects), bytes: sum(|it| it.bytes), types }
    }

    /// What has changed since `baseline` was taken of the same heap.
    pub fn since(&self, baseline: &Self) -> CensusDiff {
        let mut changes = BTreeMap::<&str, (i64, i64)>::new();
        for (census, sign) in [(self, 1), (baseline, -1)] {
            for live in &census.types {
                let (objects, bytes) = changes.entry(&live.ty).or_default();
                *objects += sign * live.objects as i64;
                *bytes += sign * live.bytes as i64;
            }
        }
        let changed = changes.into_iter().filter(|&(_, change)| change != (0, 0));
        let mut types: Vec<_> = changed
            .map(|(ty, (objects, bytes))| TypeChange { ty: ty.into(), objects, bytes })
            .collect();
        types.sort_by_key(|change| Reverse(change.bytes));
        let sum = |figure: fn(&TypeChange) -> i64| types.iter().map(figure).sum();
        CensusDiff { objects: sum(|it| it.objects), bytes: sum(|it| it.bytes), types }
    }
}

impl RootPath {
    fn new(
        modules: &Modules,
        Population { anchor, steps, bytes_by_path, .. }: &Population,
    ) -> Self {
        let is_statics = |class| modules.declarations().numbered_type(class).is_none();
        let steps = || steps.iter().filter(|step| !is_statics(step.to));
        let root = match *anchor {
            Anchor::Statics => {
                let first = steps().next().and_then(|step| step.from).filter(|it| is_statics(it.0));
                HeapRoot::Static { name: first.map(|(class, link)| modules.link_name(class, link)) }
            }
            Anchor::Frame { thread, ref call } => {
                HeapRoot::Frame { thread, call: modules.frame_owner(call) }
            }
            Anchor::Handle => HeapRoot::Handle,
            Anchor::Lock { thread } => HeapRoot::Lock { thread },
            Anchor::RunningFiber => HeapRoot::RunningFiber,
        };
        let step = |&Step { from, to, follows_gap }: &Step| {
            let from = from.filter(|&(class, _)| !is_statics(class));
            PathStep {
                from: from.map(|(class, _)| modules.class_name(class)),
                field: from.map(|(class, link)| modules.link_name(class, link)),
                ty: modules.class_name(to),
                follows_gap: follows_gap && from.is_some(),
            }
        };
        Self { root, steps: steps().map(step).collect(), bytes: *bytes_by_path }
    }
}
