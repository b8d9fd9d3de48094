//! Allocation, loads and stores, with their checks in order: null, bounds, element class.

use std::ops::Range;

use super::Word;
use super::heap::{ObjectId, Shape};
use super::machine::Machine;
use super::stack::Stack;
use crate::TrapKind;
use crate::ir::{Place, StaticId, Type, Value};

/// A place whose object and index have passed their checks.
#[derive(Clone, Copy)]
enum Address {
    Cell(ObjectId, usize),
    Static(StaticId),
}

pub fn dereference(stack: &Stack, reference: Value) -> Result<ObjectId, TrapKind> {
    ObjectId::of(stack.get(reference)).ok_or(TrapKind::NullReference)
}

impl Machine<'_> {
    /// Whether `reference` is null, or an instance of `ty`.
    pub fn fits(&self, reference: Word, ty: Type) -> bool {
        ObjectId::of(reference).is_none_or(|id| self.module.is_subtype(self.heap.get(id).ty, ty))
    }

    pub fn allocate(
        &mut self,
        stack: &Stack,
        ty: Type,
        length: Option<Word>,
    ) -> Result<ObjectId, TrapKind> {
        let shape = match length.map(usize::try_from) {
            Some(Ok(length)) => Shape::array(ty, length),
            Some(Err(_)) => return Err(TrapKind::NegativeArrayLength),
            None => self.heap.instance_shape(ty.as_class().expect("an array has a length")),
        };
        if self.heap.wants_collection_before(shape) {
            self.collect(stack);
            if !self.heap.has_room_for(shape) {
                return Err(TrapKind::OutOfMemory);
            }
        }
        self.heap.allocate(shape)
    }

    pub fn collect(&mut self, running: &Stack) {
        let statics = self.module.statics.iter().filter(|(_, data)| data.ty.is_reference());
        let statics = statics.map(|(id, _)| self.statics[id]);
        // A lock keeps its object, as in native code, but only a `Weak` can tell.
        let can_tell = !self.heap.uncleared.is_empty();
        let locked = self.scheduler.locked().filter(|_| can_tell);
        let roots = statics.chain(running.roots()).chain(self.scheduler.roots()).chain(locked);
        self.heap.collect(roots);
        self.scheduler.retain_locks(|object| self.heap.survived(object));
    }

    pub fn load(&self, stack: &Stack, place: Place) -> Result<Word, TrapKind> {
        Ok(self.read(self.address(stack, place)?))
    }

    pub fn store(&mut self, stack: &Stack, place: Place, value: Value) -> Result<(), TrapKind> {
        let address = self.address_to_store(stack, place, stack.get(value))?;
        self.write(address, stack.get(value));
        Ok(())
    }

    /// An array must accept `new` even if the comparison fails.
    pub fn cas(
        &mut self,
        stack: &Stack,
        place: Place,
        expected: Value,
        new: Value,
    ) -> Result<bool, TrapKind> {
        let address = self.address_to_store(stack, place, stack.get(new))?;
        let matches = self.read(address) == stack.get(expected);
        if matches {
            self.write(address, stack.get(new));
        }
        Ok(matches)
    }

    /// `arraycopy`, between two pairs of an array and an index.
    pub fn copy(
        &mut self,
        stack: &Stack,
        (source, from): (Value, Value),
        (target, to): (Value, Value),
        count: Value,
    ) -> Result<(), TrapKind> {
        let (source, target) = (dereference(stack, source)?, dereference(stack, target)?);
        let from = self.range(source, stack.get(from), stack.get(count))?;
        let to = self.range(target, stack.get(to), stack.get(count))?;
        // Moving up within one array starts from the top, so that nothing is overwritten unread.
        let downwards = source == target && from.start < to.start;
        let mut moves = from.zip(to);
        while let Some((from, to)) = if downwards { moves.next_back() } else { moves.next() } {
            let element = self.read(Address::Cell(source, from));
            self.check_element(target, element)?;
            self.write(Address::Cell(target, to), element);
        }
        Ok(())
    }

    fn range(&self, array: ObjectId, start: Word, count: Word) -> Result<Range<usize>, TrapKind> {
        // Two words that are not negative cannot overflow a `usize`.
        let range = start as usize..(start as usize).wrapping_add(count as usize);
        let inside = start >= 0 && count >= 0 && range.end <= self.heap.get(array).cells.len();
        if inside { Ok(range) } else { Err(TrapKind::IndexOutOfBounds) }
    }

    fn check_element(&self, array: ObjectId, element: Word) -> Result<(), TrapKind> {
        match self.heap.get(array).ty.element() {
            Some(ty) if ty.is_object() && !self.fits(element, ty) => Err(TrapKind::BadArrayStore),
            _ => Ok(()),
        }
    }

    fn address(&self, stack: &Stack, place: Place) -> Result<Address, TrapKind> {
        Ok(match place {
            Place::Field(object, field) => {
                Address::Cell(dereference(stack, object)?, self.heap.cell_of(field))
            }
            Place::Element { array, index } => {
                let array = dereference(stack, array)?;
                Address::Cell(array, self.range(array, stack.get(index), 1)?.start)
            }
            Place::Static(id) => Address::Static(id),
        })
    }

    fn address_to_store(
        &self,
        stack: &Stack,
        place: Place,
        new: Word,
    ) -> Result<Address, TrapKind> {
        let address = self.address(stack, place)?;
        if let Address::Cell(object, _) = address {
            self.check_element(object, new)?;
        }
        Ok(address)
    }

    fn read(&self, address: Address) -> Word {
        match address {
            Address::Cell(object, cell) => self.heap.get(object).cells.get(cell),
            Address::Static(id) => self.statics[id],
        }
    }

    fn write(&mut self, address: Address, word: Word) {
        match address {
            Address::Cell(object, cell) => self.heap.get_mut(object).cells.set(cell, word),
            Address::Static(id) => self.statics[id] = word,
        }
    }
}
