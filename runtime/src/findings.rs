//! What a look into a heap and its threads finds, as plain data. Sizes are in bytes.

use crate::Calls;
use crate::abi::{ClassId, SiteId};

/// Where a path into the heap starts.
#[derive(Clone, Debug)]
pub enum Anchor {
    /// The runtime holds the object whose fields are the statics.
    Statics,
    /// The host holds it, or the runtime does for a moment.
    Handle,
    RunningFiber,
    Lock {
        thread: u64,
    },
    /// A variable holds it during this one call.
    Frame {
        thread: u64,
        call: Calls,
    },
}

/// How an object refers to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    /// The field at this offset.
    Field(u32),
    /// The element at this index. An index that does not fit is given as `u32::MAX`.
    Element(u32),
    /// A variable of a suspended fiber.
    Variable,
    WeakKey,
    WeakValue,
}

/// One reference on a path. An element's index is always 0 here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The class of the object that has the reference, and where. `None` for an anchor's.
    pub from: Option<(ClassId, Link)>,
    pub to: ClassId,
    /// Whether other steps may lie between the one before and this one.
    pub follows_gap: bool,
}

/// The reachable objects of one class.
#[derive(Clone, Debug)]
pub struct Population {
    pub class: ClassId,
    pub objects: u64,
    pub bytes: u64,
    /// The path by which most of those bytes were found, and how many that was.
    pub anchor: Anchor,
    pub steps: Vec<Step>,
    pub bytes_by_path: u64,
}

/// Each class that has reachable objects in the heap, in the order of their numbers.
pub type Census = Vec<Population>;

/// All that is reachable. An object is known by its index.
#[derive(Debug, Default)]
pub struct Graph {
    pub anchors: Vec<(Anchor, u32)>,
    pub objects: Vec<GraphObject>,
    /// The references of each object in turn, each with the index of its referent.
    pub links: Vec<(Link, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub struct GraphObject {
    pub class: ClassId,
    pub link_count: u32,
    /// It is 0 unless the object was allocated in the heap.
    pub bytes: u64,
}

/// What is to be recorded of a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Census,
    /// The graph is recorded as well as the census.
    Graph,
}

/// A heap at one moment.
#[derive(Debug)]
pub struct Survey {
    pub census: Census,
    pub graph: Option<Graph>,
}

/// One thread at one moment.
#[derive(Debug)]
pub struct ThreadState {
    pub id: u64,
    pub activity: Activity,
    pub calls: Calls,
    pub held: Vec<LockName>,
}

#[derive(Clone, Copy, Debug)]
pub enum Activity {
    /// It has no frames.
    Idle,
    /// It is in generated code or in the host's.
    Running,
    Locking(LockName),
    /// It waits for a notification, or for its time to be up.
    Waiting(LockName),
    Joining(u64),
}

/// Tells the locks of one report apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LockName {
    pub number: usize,
    pub class: ClassId,
}

/// What one stack is estimated to have allocated at one site.
#[derive(Clone, Debug)]
pub struct Sampled {
    pub calls: Calls,
    pub site: Option<SiteId>,
    /// `None` for a folded group.
    pub class: Option<ClassId>,
    pub bytes: u64,
    /// An upper bound on the variance of `bytes`.
    pub variance: f64,
}
