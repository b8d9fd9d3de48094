//! Finds where the program can catch an error that the JVM raises by itself.
//!
//! The IR tests for null, bounds and the rest, but it traps, and no handler sees a trap. So code that
//! can run under a handler for such an error *guards* against it: it makes the test itself, and throws.
//! Everywhere else the error would end the program, and the IR's test, which is cheaper, serves.
//!
//! A `finally` counts as a handler for everything, since it can print. The handler that leaves a
//! `synchronized` block does not: if the program is ending, no one sees that the lock stays held.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Classes, Support};
use crate::bytecode::{Code, Handler, Instruction, Name};

bitflags::bitflags! {
    /// The errors that a handler may catch.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Guards: u8 {
        const NULL = 1;
        const INDEX = 1 << 1;
        const SIZE = 1 << 2;
        const CAST = 1 << 3;
        const STORE = 1 << 4;
        const DIVISION = 1 << 5;
        /// The error that any of the others becomes when it leaves a class's initialiser.
        const INITIALIZER = 1 << 6;
        /// Some kind of `Error`, such as a failure to link, or whatever an initialiser throws.
        const ERROR = 1 << 7;
    }
}

/// Each guard, with the class of its error and what makes one.
const ERRORS: [(Guards, &str, Support); 8] = [
    (Guards::NULL, "java.lang.NullPointerException", Support::NULL_POINTER),
    (Guards::INDEX, "java.lang.ArrayIndexOutOfBoundsException", Support::BAD_INDEX),
    (Guards::SIZE, "java.lang.NegativeArraySizeException", Support::NEGATIVE_SIZE),
    (Guards::CAST, "java.lang.ClassCastException", Support::BAD_CAST),
    (Guards::STORE, "java.lang.ArrayStoreException", Support::BAD_STORE),
    (Guards::DIVISION, "java.lang.ArithmeticException", Support::DIVISION_BY_ZERO),
    (Guards::INITIALIZER, "java.lang.ExceptionInInitializerError", Support::INITIALIZER_FAILED),
    (Guards::ERROR, "java.lang.IncompatibleClassChangeError", Support::NOT_IMPLEMENTED),
];

impl Guards {
    /// What the handlers of `code` catch of the instruction `at`.
    pub fn within(classes: &Classes, code: &Code, at: usize) -> Self {
        code.handlers_at(at).map(|handler| Self::caught_by(classes, code, handler)).collect()
    }

    fn caught_by(classes: &Classes, code: &Code, handler: &Handler) -> Self {
        use Instruction::{Load, Store, Throw, Unlock};
        let Some(caught) = &handler.class else {
            return match code.instructions.get(handler.target..) {
                Some([Store(_), Load(_), Unlock, Load(_), Throw, ..]) => Self::empty(),
                _ => Self::all(),
            };
        };
        let is_caught = |error| classes.get(error).is_some_and(|it| it.supertypes.contains(caught));
        let guards = ERRORS.iter().filter(|(_, error, _)| is_caught(error));
        let is_error =
            classes.get(caught).is_some_and(|it| it.supertypes.contains("java.lang.Error"));
        guards.map(|&(guard, ..)| guard).chain(is_error.then_some(Self::ERROR)).collect()
    }

    /// The methods that make these errors.
    pub fn makers(self) -> impl Iterator<Item = Support> {
        ERRORS.iter().filter(move |(guard, ..)| self.contains(*guard)).map(|&(.., maker)| maker)
    }
}

/// Who calls whom, and under which handlers. A node is the symbol of a method, of a dispatch, or of
/// what is done to a lazy class.
#[derive(Default)]
pub struct CallGraph {
    callees: FxHashMap<Name, Vec<Edge>>,
    /// What the callers of each node, and theirs, catch.
    inherited: FxHashMap<Name, Guards>,
}

#[derive(Clone)]
pub struct Edge {
    pub callee: Name,
    /// What the caller itself catches of this call.
    pub guards: Guards,
    pub is_initializer: bool,
}

impl CallGraph {
    pub fn inherited(&self, node: &str) -> Guards {
        self.inherited.get(node).copied().unwrap_or_default()
    }

    pub fn add(&mut self, caller: &Name, edge: Edge) {
        self.callees.entry(caller.clone()).or_default().push(edge.clone());
        let mut pending = vec![(self.inherited(caller), edge)];
        while let Some((above, edge)) = pending.pop() {
            let caught = match (above | edge.guards, edge.is_initializer) {
                (guards, false) => guards,
                (guards, true) if guards.contains(Guards::INITIALIZER) => Guards::all(),
                (guards, true) => guards & Guards::ERROR,
            };
            let guards = self.inherited.entry(edge.callee.clone()).or_default();
            if !guards.contains(caught) {
                *guards |= caught;
                let below = self.callees.get(&edge.callee).into_iter().flatten();
                pending.extend(below.map(|edge| (*guards, edge.clone())));
            }
        }
    }

    /// The nodes that `start` leads to.
    pub fn below(&self, start: &str) -> FxHashSet<&str> {
        let callees = |node: &str| self.callees.get(node).into_iter().flatten();
        let (mut pending, mut reached) = (Vec::from_iter(callees(start)), FxHashSet::default());
        while let Some(Edge { callee, .. }) = pending.pop() {
            if reached.insert(&**callee) {
                pending.extend(callees(callee));
            }
        }
        reached
    }

    /// Every guard that some node inherits.
    pub fn all_inherited(&self) -> Guards {
        self.inherited.values().copied().collect()
    }
}
