//! Decides when each class's static initialiser runs.
//!
//! Java runs one at the first use of its class, which costs a test at each use, and a call that the
//! passes must assume can collect. So an initialiser runs *early*, before `main`, if a rehearsal shows
//! that no program could tell. The others are *lazy*.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;

use super::rehearsal::{self, World};
use super::{Classes, Linked};
use crate::bytecode::Name;

/// How many rehearsals may wait for one another.
const MOST_NESTING: usize = 8;

#[derive(Default)]
pub struct Initializers {
    /// Whether each is early. A class comes after those that its initialiser uses.
    is_early: RefCell<IndexMap<Name, bool>>,
    nesting: Cell<usize>,
    pub(super) world: RefCell<World>,
}

impl Initializers {
    /// The early classes, in an order to run their initialisers in.
    pub fn early(&self) -> Vec<Name> {
        let decisions = self.is_early.borrow();
        decisions.iter().filter(|(_, is_early)| **is_early).map(|(name, _)| name.clone()).collect()
    }

    /// The lazy initialisers that a use of `class` starts. Each starts those that must precede it.
    pub fn lazy(&self, classes: &Classes, class: &Rc<Linked>) -> Vec<Rc<Linked>> {
        match class.initializer() {
            None => self.lazy_before(classes, class),
            Some(_) if self.is_early(classes, class) => Vec::new(),
            Some(_) => vec![class.clone()],
        }
    }

    /// The lazy initialisers that must run before that of `class`.
    pub fn lazy_before(&self, classes: &Classes, class: &Linked) -> Vec<Rc<Linked>> {
        predecessors(classes, class).iter().flat_map(|it| self.lazy(classes, it)).collect()
    }

    /// `class` must have an initialiser.
    pub(super) fn is_early(&self, classes: &Classes, class: &Linked) -> bool {
        if let Some(&is_early) = self.is_early.borrow().get(&class.name) {
            return is_early;
        }
        // While it is undecided it counts as lazy, so all the classes of a cycle are.
        self.is_early.borrow_mut().insert(class.name.clone(), false);
        self.nesting.update(|nesting| nesting + 1);
        let is_early = self.nesting.get() <= MOST_NESTING
            && self.lazy_before(classes, class).is_empty()
            && rehearsal::is_unobservable(classes, self, class);
        self.nesting.update(|nesting| nesting - 1);
        let mut decisions = self.is_early.borrow_mut();
        decisions.shift_remove(&class.name);
        decisions.insert(class.name.clone(), is_early);
        is_early
    }
}

impl Classes {
    /// Each class with an initialiser that has at least started once `class` has been used.
    pub fn initialized_with(&self, class: &Linked) -> Vec<Rc<Linked>> {
        let is_included = |it: &Linked| {
            it.name == class.name
                || !class.is_interface() && (!it.is_interface() || has_default_method(it))
        };
        self.supertypes(class).filter(|it| it.initializer().is_some() && is_included(it)).collect()
    }
}

/// What is initialised just before `class`: its superclass, and then its own interfaces that have a
/// default method.
fn predecessors(classes: &Classes, class: &Linked) -> Vec<Rc<Linked>> {
    let Some(superclass) = class.superclass.as_ref().filter(|_| !class.is_interface()) else {
        return Vec::new();
    };
    let interfaces = classes.supertypes(class).filter(|it| {
        it.is_interface() && has_default_method(it) && !superclass.supertypes.contains(&it.name)
    });
    [superclass.clone()].into_iter().chain(interfaces).collect()
}

fn has_default_method(interface: &Linked) -> bool {
    interface.methods.iter().any(|method| !method.is_static() && method.code.is_some())
}
