//! Weak references and their queues. The marker in `heap` decides which keys and values live.

use super::heap::{Heap, ObjectId};
use super::machine::Machine;
use super::memory::dereference;
use super::stack::Stack;
use super::{NULL, Word};
use crate::TrapKind;
use crate::ir::{Type, Value};

/// The cells of a `Weak`, after that of its field `data`.
const QUEUE: usize = 1;
const NEXT_IN_QUEUE: usize = 2;
pub const KEY: usize = 3;
pub const VALUE: usize = 4;

/// The cells of a `WeakQueue`.
const FIRST: usize = 0;
const LAST: usize = 1;

/// How many cells a `Weak` or a `WeakQueue` has besides its fields, and which keep their objects.
pub fn hidden_cells(ty: Type) -> (usize, &'static [usize]) {
    match ty {
        Type::WEAK => (VALUE, &[QUEUE, NEXT_IN_QUEUE]),
        Type::WEAK_QUEUE => (2, &[FIRST, LAST]),
        _ => (0, &[]),
    }
}

impl Machine<'_> {
    pub fn new_weak(
        &mut self,
        stack: &Stack,
        [key, value, queue]: [Value; 3],
    ) -> Result<ObjectId, TrapKind> {
        dereference(stack, key)?;
        let weak = self.allocate(stack, Type::WEAK, None)?;
        for (cell, operand) in [(KEY, key), (VALUE, value), (QUEUE, queue)] {
            self.heap.get_mut(weak).cells.set(cell, stack.get(operand));
        }
        self.heap.uncleared.push(weak);
        Ok(weak)
    }
}

impl Heap<'_> {
    /// Follows a sweep. It clears the `Weak`s whose keys have gone, oldest first.
    pub fn clear_weaks(&mut self) {
        let mut weaks = std::mem::take(&mut self.uncleared);
        weaks.retain(|&weak| self.survived(weak));
        let lost_key = |weak: &mut ObjectId| {
            ObjectId::of(self.get(*weak).cells.get(KEY)).is_some_and(|key| !self.survived(key))
        };
        for weak in weaks.extract_if(.., lost_key).collect::<Vec<_>>() {
            self.replace(weak, KEY, NULL);
            self.replace(weak, VALUE, NULL);
            if let Some(queue) = ObjectId::of(self.replace(weak, QUEUE, NULL)) {
                match ObjectId::of(self.replace(queue, LAST, weak.word())) {
                    Some(last) => self.replace(last, NEXT_IN_QUEUE, weak.word()),
                    None => self.replace(queue, FIRST, weak.word()),
                };
            }
        }
        self.uncleared = weaks;
    }

    pub fn next_cleared(&mut self, queue: ObjectId) -> Word {
        let Some(first) = ObjectId::of(self.get(queue).cells.get(FIRST)) else { return NULL };
        let next = self.replace(first, NEXT_IN_QUEUE, NULL);
        if next == NULL {
            self.replace(queue, LAST, NULL);
        }
        self.replace(queue, FIRST, next)
    }

    /// Gives what the cell held.
    fn replace(&mut self, object: ObjectId, cell: usize, new: Word) -> Word {
        let cells = &mut self.get_mut(object).cells;
        let old = cells.get(cell);
        cells.set(cell, new);
        old
    }
}
