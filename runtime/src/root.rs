//! References that are held outside the heap and the stacks.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;

use crate::abi::ClassId;
use crate::heap::{Object, Slot};

/// A value that passes between the host and generated code.
#[derive(Clone, Debug)]
pub enum Word {
    /// A number or a bool, in the low bits.
    Bits(u64),
    /// A reference, or null.
    Ref(Option<Root>),
}

/// Keeps a heap object alive, and follows it when it moves. It may outlive its runtime.
#[derive(Clone)]
pub struct Root(Arc<Cell>);

struct Cell {
    address: AtomicUsize,
    class: ClassId,
    owner: Arc<Owner>,
}

/// Tells tables apart by its address, which is not reused while any of their roots exists.
#[derive(Default)]
struct Owner;

impl Root {
    /// The class of the object.
    pub fn class(&self) -> ClassId {
        self.0.class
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
#[derive(Default)]
pub(crate) struct RootTable {
    cells: Mutex<Vec<Arc<Cell>>>,
    owner: Arc<Owner>,
}

impl RootTable {
    pub fn add(&self, object: Object) -> Root {
        let (address, class) = (AtomicUsize::new(object.address()), object.class());
        let cell = Arc::new(Cell { address, class, owner: self.owner.clone() });
        let mut cells = self.cells.lock();
        if cells.len() == cells.capacity() {
            // A host that only reads never causes a collection, so dead cells must go here too.
            drop_dead(&mut cells);
            let live = cells.len();
            cells.reserve(live);
        }
        cells.push(cell.clone());
        Root(cell)
    }

    pub fn owns(&self, root: &Root) -> bool {
        Arc::ptr_eq(&root.0.owner, &self.owner)
    }

    /// Where the object is until the next pause. Panics on a root of another heap.
    pub fn object(&self, root: &Root) -> Object {
        assert!(self.owns(root), "the root belongs to another runtime");
        Slot::of(&root.0.address).load().expect("a root is never null")
    }

    pub fn for_each_slot(&self, mut visit: impl FnMut(Slot)) {
        let mut cells = self.cells.lock();
        drop_dead(&mut cells);
        cells.iter().for_each(|cell| visit(Slot::of(&cell.address)));
    }
}

fn drop_dead(cells: &mut Vec<Arc<Cell>>) {
    cells.retain(|cell| Arc::strong_count(cell) > 1);
}
