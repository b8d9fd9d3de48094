//! Decides when each class's static initialiser runs.
//!
//! Java runs one at the first use of its class, which costs a test at each use, and a call that the
//! passes must assume can collect. So an initialiser runs *early*, before `main`, if a dry run shows
//! that no program could tell. A class is *lazy* if a use of it can start any other initialiser, its
//! own or a supertype's. Each lazy class has the state that JVMS 5.5 describes.

use std::cell::{Cell, RefCell};

use super::dry_run::{self, DryRunState};
use super::{Classes, Linked};
use crate::bytecode::Name;
use crate::ordered::IndexMap;

/// How many dry runs may wait for one another.
const MOST_NESTING: usize = 8;

#[derive(Default)]
pub struct Initializers {
    /// Whether each class's initialiser is early. A class comes after those that its initialiser uses.
    is_early: RefCell<IndexMap<Name, bool>>,
    nesting: Cell<usize>,
    pub(super) dry_runs: RefCell<DryRunState>,
}

impl Initializers {
    /// The early classes, in an order to run their initialisers in.
    pub fn early(&self) -> Vec<Name> {
        let decisions = self.is_early.borrow();
        decisions.iter().filter(|(_, is_early)| **is_early).map(|(name, _)| name.clone()).collect()
    }

    pub fn is_lazy(&self, classes: &Classes, class: &Linked) -> bool {
        class.initializers.iter().any(|it| !self.is_early(classes, it))
    }

    /// Whether the code of the initialiser of `running` may use `class` and stay early.
    pub(super) fn is_ready(&self, classes: &Classes, class: &Linked, running: &Name) -> bool {
        class.initializers.iter().all(|it| it == running || self.is_early(classes, it))
    }

    /// The class `name` must have an initialiser.
    fn is_early(&self, classes: &Classes, name: &Name) -> bool {
        if let Some(&is_early) = self.is_early.borrow().get(name) {
            return is_early;
        }
        // While it is undecided it counts as lazy, so all the classes of a cycle are.
        self.is_early.borrow_mut().insert(name.clone(), false);
        self.nesting.update(|nesting| nesting + 1);
        let class = classes.known(name);
        let is_early = self.nesting.get() <= MOST_NESTING
            && self.is_ready(classes, &class, name)
            && dry_run::is_unobservable(classes, self, &class);
        self.nesting.update(|nesting| nesting - 1);
        let mut decisions = self.is_early.borrow_mut();
        decisions.shift_remove(name);
        decisions.insert(name.clone(), is_early);
        is_early
    }
}
