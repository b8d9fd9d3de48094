//! What is known of the virtual objects at one point, and how that merges.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::shapes::Shape;
use crate::ir::{Checks, Inst, Origin, Value};
use crate::opt::analysis::Fact;

/// The candidates that are virtual. The others are ordinary objects, or dead.
pub type VirtualState = BTreeMap<Value, Virtual>;

#[derive(Clone, PartialEq)]
pub struct Virtual {
    /// One of the `new` instructions that it may come from. `None` if it is always null.
    pub allocation: Option<Origin>,
    pub may_be_null: bool,
    /// Whether another live variable may hold the same object.
    pub shared: bool,
    /// How often it is locked.
    pub locks: u8,
    /// The latest store to each slot. Most edges change none, so their states share these.
    pub stores: Rc<[Option<Stored>]>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Stored {
    pub origin: Origin,
    /// The barrier that the stored value needs.
    pub barrier: Checks,
    pub on_every_path: bool,
}

impl Stored {
    pub fn by(store: &Inst) -> Self {
        // `nullness` took the barrier away if the value is null, which a merge must not forget.
        let barrier = store.checks & Checks::BARRIER;
        let barrier = if barrier.has_barrier() { barrier } else { Checks::NULL_VALUE };
        Self { origin: store.origin, barrier, on_every_path: true }
    }

    fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(first), Some(second)) => Some(Self {
                origin: first.origin,
                barrier: first.barrier | second.barrier,
                on_every_path: first.on_every_path && second.on_every_path,
            }),
            _ => first.or(second).map(|stored| Self { on_every_path: false, ..stored }),
        }
    }
}

impl Virtual {
    /// An object into which nothing is stored yet. With no `allocation`, it is null.
    pub fn new(shape: &Shape, allocation: Option<Origin>) -> Self {
        let stores = shape.slots.iter().map(|_| None).collect();
        Self { allocation, may_be_null: allocation.is_none(), shared: false, locks: 0, stores }
    }

    /// `None` if the two can only merge as ordinary objects.
    pub fn join(&self, other: &Self) -> Option<Self> {
        if self == other {
            return Some(self.clone());
        }
        let may_be_null = self.may_be_null || other.may_be_null;
        match (self.allocation, other.allocation) {
            (_, None) => Some(Self { may_be_null, ..self.clone() }),
            (None, _) => Some(Self { may_be_null, ..other.clone() }),
            (allocation, _) => (self.locks == other.locks).then(|| Self {
                allocation,
                may_be_null,
                shared: self.shared || other.shared,
                locks: self.locks,
                stores: (self.stores.iter().zip(other.stores.iter()))
                    .map(|(&first, &second)| Stored::join(first, second))
                    .collect(),
            }),
        }
    }

    /// Why it cannot be built here.
    pub fn obstacle(&self, shape: &Shape) -> Option<Fact> {
        let sometimes = |stored: &Option<Stored>| stored.is_some_and(|s| !s.on_every_path);
        let mut slots = self.stores.iter().zip(&shape.slots);
        if self.shared {
            Some(Fact::SharedThere)
        } else if self.may_be_null || self.allocation.is_none() {
            Some(Fact::MaybeNullThere)
        } else {
            let adds_store = slots.any(|(stored, (_, ty))| ty.is_reference() && sometimes(stored));
            adds_store.then_some(Fact::PartlyStoredThere)
        }
    }
}
