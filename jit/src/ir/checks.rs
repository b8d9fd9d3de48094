//! The run-time tests that an instruction still needs.

use super::{Callee, Exit, Function, Op, Place};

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
        let reaching = |place: &Place| match place {
            Place::Field(..) => Self::NULL_TARGET,
            Place::Element { .. } => Self::NULL_TARGET | Self::BOUNDS,
            Place::Static(_) => Self::empty(),
        };
        match op {
            Op::Store { place, value, .. } | Op::Cas { place, new: value, .. }
                if function.ty(*value).is_reference() =>
            {
                // A static is a field of a holder object, and starts with the checks of any field.
                let mut checks = reaching(place) | Self::NULL_TARGET | Self::BARRIER;
                checks.set(Self::ELEMENT_CLASS, matches!(place, Place::Element { .. }));
                checks
            }
            Op::Load { place, .. } | Op::Store { place, .. } | Op::Cas { place, .. } => {
                reaching(place)
            }
            Op::ArrayCopy { .. } if op.stores_references(function) => Self::all(),
            Op::ArrayCopy { .. } => Self::NULL_TARGET | Self::NULL_SOURCE | Self::BOUNDS,
            Op::Len(_)
            | Op::Hash(_)
            | Op::Join(_)
            | Op::Lock(_)
            | Op::Unlock(_)
            | Op::HoldsLock(_)
            | Op::Wait { .. }
            | Op::Notify(_)
            | Op::NotifyAll(_)
            | Op::NullCheck(_) => Self::NULL_TARGET,
            Op::Call(call) => Self::of_callee(call.callee),
            Op::Remember(_) => Self::BARRIER,
            Op::Is(..) | Op::Cast { checked: true, .. } => Self::NULL_SOURCE,
            Op::Copy(_)
            | Op::Unary(..)
            | Op::Binary(..)
            | Op::Compare(..)
            | Op::Select { .. }
            | Op::Convert(..)
            | Op::New { .. }
            | Op::Cast { checked: false, .. }
            | Op::Spawn { .. }
            | Op::Print { .. }
            | Op::Yield
            | Op::Fence(_)
            | Op::Clock
            | Op::Query(_)
            | Op::Quit(_)
            | Op::Blackhole(_)
            | Op::Assert(_)
            | Op::Gc(_)
            | Op::Poll => Self::empty(),
        }
    }

    /// Everything that `exit` needs when nothing is known.
    pub fn initial_for_exit(exit: &Exit) -> Self {
        match exit {
            Exit::Throw(_) => Self::NULL_TARGET,
            _ => exit.call().map_or(Self::empty(), |call| Self::of_callee(call.callee)),
        }
    }

    fn of_callee(callee: Callee) -> Self {
        match callee {
            Callee::Method(_) => Self::NULL_TARGET,
            Callee::Function(_) | Callee::Extern(_) => Self::empty(),
        }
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
