//! Which locks a thread holds, and how often.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::heap::{Object, Slot};
use crate::nmt::{self, Category};

/// How many acquisitions are searched in order. Beyond that they go into a hash table.
const MAX_RECENT: usize = 16;

/// A thread's acquisitions, numbered in order. The objects are roots.
#[derive(Default)]
pub struct HeldLocks {
    recent: Vec<(Object, u64)>,
    older: FxHashMap<Object, Vec<u64>>,
    next_serial: u64,
}

impl HeldLocks {
    #[inline]
    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    #[inline]
    pub fn contains(&self, object: Object) -> bool {
        self.recent.iter().any(|&(held, _)| held == object)
            || !self.older.is_empty() && self.older.contains_key(&object)
    }

    pub fn push(&mut self, object: Object) {
        if self.recent.len() == self.recent.capacity() {
            self.make_room();
        }
        self.recent.push((object, self.next_serial));
        self.next_serial += 1;
    }

    #[cold]
    fn make_room(&mut self) {
        let _scope = nmt::scope(Category::Synchronization);
        self.spill();
        self.recent.reserve_exact(MAX_RECENT);
    }

    fn spill(&mut self) {
        for (object, serial) in self.recent.drain(..) {
            self.older.entry(object).or_default().push(serial);
        }
    }

    /// Drops the latest acquisition of the object, if there is one.
    #[inline]
    pub fn pop(&mut self, object: Object) -> Option<()> {
        self.recent
            .pop_if(|(held, _)| *held == object)
            .map(drop)
            .or_else(|| self.pop_earlier(object))
    }

    #[cold]
    fn pop_earlier(&mut self, object: Object) -> Option<()> {
        if let Some(index) = self.recent.iter().rposition(|&(held, _)| held == object) {
            self.recent.remove(index);
        } else {
            let serials = self.older.get_mut(&object)?;
            serials.pop();
            if serials.is_empty() {
                self.older.remove(&object);
            }
        }
        Some(())
    }

    /// Gives each locked object once, in the order in which they were first taken.
    pub fn objects(&self) -> Vec<Object> {
        let older = self.older.iter().map(|(&object, serials)| (object, serials[0]));
        let mut all: Vec<_> = older.chain(self.recent.iter().copied()).collect();
        all.sort_unstable_by_key(|&(_, serial)| serial);
        let mut seen = FxHashSet::default();
        all.into_iter().map(|(object, _)| object).filter(|&object| seen.insert(object)).collect()
    }

    pub fn holds_any_since(&self, first: u64) -> bool {
        let recent = self.recent.iter().map(|(_, serial)| serial);
        recent.chain(self.older.values().flatten()).any(|&serial| serial >= first)
    }

    /// Drops the acquisitions from that serial on, and gives the objects that are no longer held.
    pub fn pop_since(&mut self, first: u64) -> Vec<Object> {
        if first == self.next_serial {
            return Vec::new();
        }
        self.spill();
        let emptied = self.older.extract_if(|_, serials| {
            serials.retain(|&serial| serial < first);
            serials.is_empty()
        });
        emptied.map(|(object, _)| object).collect()
    }

    pub fn for_each_slot(&mut self, mut visit: impl FnMut(Slot)) {
        for (object, _) in &mut self.recent {
            *object = Slot::visit_object(*object, &mut visit);
        }
        let _scope = nmt::scope(Category::Synchronization);
        let older = std::mem::take(&mut self.older).into_iter();
        let moved =
            older.map(|(object, serials)| (Slot::visit_object(object, &mut visit), serials));
        self.older = moved.collect();
    }
}
