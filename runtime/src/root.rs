//! References that are held outside the heap and the stacks.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicUsize, fence};

use parking_lot::Mutex;

use crate::abi::ClassId;
use crate::abi::any::Immediate;
use crate::heap::{Object, Slot};
use crate::owner::Owner;

/// At least so many roots are made between two sweeps of their table.
const MIN_SPARE: usize = 32;

/// A value that passes between the host and generated code.
///
/// Each variant holds one word, so that the value travels in two registers. Calls box their errors
/// for the same reason.
#[derive(Clone, Debug)]
pub enum Word {
    /// A number or a bool, in the low bits.
    Bits(u64),
    /// A reference, or null.
    Ref(Option<Root>),
    /// An `any` that is an immediate.
    Packed(Packed),
    /// An `any` that holds an integer which needs a box.
    Wide(i64),
}

/// The word of an immediate.
#[derive(Clone, Copy, Debug)]
pub struct Packed(pub(crate) u64);

impl Packed {
    /// What it holds.
    #[inline]
    pub fn get(self) -> Immediate {
        Immediate::unpack(self.0).expect("it is an immediate")
    }
}

impl From<Immediate> for Word {
    #[inline]
    fn from(value: Immediate) -> Self {
        match (value.pack(), value) {
            (Some(word), _) => Self::Packed(Packed(word)),
            (None, Immediate::Integer(wide)) => Self::Wide(wide),
            (None, _) => unreachable!("only an integer can be too wide"),
        }
    }
}

/// Keeps a heap object alive, and follows it when it moves. It may outlive its runtime.
#[derive(Clone)]
pub struct Root(Arc<RootCell>);

struct RootCell {
    address: AtomicUsize,
    /// Relaxed access is enough, since it changes only while no root has the cell.
    class: AtomicU32,
    owner: Owner,
}

impl Root {
    /// The class of the object.
    #[inline]
    pub fn class(&self) -> ClassId {
        ClassId(self.0.class.load(Relaxed))
    }
}

impl fmt::Debug for Root {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Root").field("class", &self.class()).finish_non_exhaustive()
    }
}

/// Every root of one heap.
///
/// Cloning and dropping a root only count references, so they may happen on any thread and during
/// a pause. A cell that only the table still holds is dead.
pub(crate) struct RootTable {
    cells: Mutex<RootCells>,
    owner: Owner,
}

/// Dead cells are used again, so that a passing root costs no allocation.
#[derive(Default)]
struct RootCells {
    /// Those in use come first, oldest first. The others are spare.
    all: Vec<Arc<RootCell>>,
    in_use: usize,
    next_sweep: usize,
}

impl RootTable {
    pub fn new(owner: Owner) -> Self {
        Self { cells: Mutex::default(), owner }
    }

    pub fn add(&self, object: Object) -> Root {
        let cells = &mut *self.cells.lock();
        if cells.in_use == cells.next_sweep {
            // A host that only reads never causes a collection, so dead cells must be found here too.
            cells.sweep();
        }
        if cells.in_use == cells.all.len() {
            cells.all.push(Arc::new(RootCell {
                address: 0.into(),
                class: 0.into(),
                owner: self.owner,
            }));
        }
        let cell = &cells.all[cells.in_use];
        cells.in_use += 1;
        Slot::of(&cell.address).store(Some(object));
        cell.class.store(object.class().0, Relaxed);
        Root(cell.clone())
    }

    #[inline]
    pub fn owns(&self, root: &Root) -> bool {
        root.0.owner == self.owner
    }

    /// Where the object is until the next pause. Panics on a root of another heap.
    #[inline]
    pub fn object(&self, root: &Root) -> Object {
        assert!(self.owns(root), "the root belongs to another runtime");
        Slot::of(&root.0.address).load().expect("a root is never null")
    }

    pub fn for_each_slot(&self, mut visit: impl FnMut(Slot)) {
        let mut cells = self.cells.lock();
        cells.sweep();
        cells.all[..cells.in_use].iter().for_each(|cell| visit(Slot::of(&cell.address)));
    }
}

impl RootCells {
    fn sweep(&mut self) {
        let mut live = 0;
        for index in 0..self.in_use {
            if Arc::strong_count(&self.all[index]) > 1 {
                self.all.swap(live, index);
                live += 1;
            }
        }
        // Pairs with the release in a root's drop, or its last reads could see the cell's next object.
        fence(Acquire);
        (self.in_use, self.next_sweep) = (live, live + live.max(MIN_SPARE));
        self.all.truncate(self.next_sweep);
    }
}
