//! The run-time tests that an instruction still needs.

use super::{Exit, Function, Op, Type, Write};

bitflags::bitflags! {
    /// Instructions start with [`Checks::initial`], passes take members away, and lowering emits
    /// what is left.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Checks: u8 {
        /// The object that is read, written, called, hashed, locked, joined or thrown may be null.
        const NULL_TARGET = 1;
        /// The source of an `arraycopy`, or the object of an `is` or a checked `cast`, may be null.
        const NULL_SOURCE = 1 << 1;
        /// The index or range may be outside the array.
        const BOUNDS = 1 << 2;
        /// The array may not accept the stored reference.
        const ELEMENT_CLASS = 1 << 3;
        /// The stored reference may be null, or the copied range empty.
        const NULL_VALUE = 1 << 4;
        /// The target may be on the stack.
        const HEAP = 1 << 5;
        /// The store may put a young object into a tenured one that is not remembered.
        const GENERATIONAL = 1 << 6;
        /// The store may hide an object from the marker.
        const CONCURRENT = 1 << 7;

        /// The checks that can lead to remembering the target.
        const REMEMBERING = Self::GENERATIONAL.bits() | Self::CONCURRENT.bits();
        const BARRIER = Self::NULL_VALUE.bits() | Self::HEAP.bits() | Self::REMEMBERING.bits();
    }
}

impl Checks {
    /// Everything that `op` needs when nothing is known.
    pub fn initial(op: &Op, function: &Function) -> Self {
        let effects = op.effects();
        let is_range = matches!(effects.writes, Some(Write::Range { .. }));
        let mut checks = Self::empty();
        checks.set(Self::NULL_TARGET, effects.dereferences.is_some());
        checks.set(Self::NULL_SOURCE, is_range || effects.tests_class_of.is_some());
        checks.set(Self::BOUNDS, is_range || effects.element().is_some());
        checks.set(Self::BARRIER, effects.remembers);
        if let Some(write) = effects.writes.filter(|write| write.is_of_references(function)) {
            // A static is a field of a holder object, and starts with the checks of any field.
            checks |= Self::NULL_TARGET | Self::BARRIER;
            let array = write.object().filter(|_| write.is_into_array());
            let element = array.and_then(|array| function.ty(array).element());
            checks.set(Self::ELEMENT_CLASS, element.is_some_and(Type::is_object));
        }
        checks
    }

    /// Everything that `exit` needs when nothing is known.
    pub fn initial_for_exit(exit: &Exit) -> Self {
        exit.effects().dereferences.map_or(Self::empty(), |_| Self::NULL_TARGET)
    }

    pub fn has_barrier(self) -> bool {
        self.intersects(Self::REMEMBERING)
    }

    /// Takes `checks` away. With nothing left to remember, the barrier's early exits go too.
    pub fn elide(&mut self, checks: Self) {
        self.remove(checks);
        if !self.has_barrier() {
            self.remove(Self::BARRIER);
        }
    }
}
