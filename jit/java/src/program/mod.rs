//! Links classes, and finds out about the whole program what `emit` needs to write lean IR.

mod classes;
mod frames;
mod guards;
mod initializers;
mod linking;
mod native;
mod reach;
mod rehearsal;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use classes::{Classes, Linked};
pub use frames::{Frame, Frames};
pub use guards::Guards;
pub use initializers::Initializers;
pub use linking::{Call, Dispatch, Link};
pub use native::{ClassQuery, Native, Support};
pub use reach::Reach;

use crate::Error;
use crate::bytecode::{Method, Name};
use crate::class_path::ClassPath;

pub struct Program {
    pub classes: Classes,
    pub initializers: Initializers,
    pub main_class: Rc<Linked>,
    pub main: Rc<Method>,
    pub reach: Reach,
}

impl Program {
    pub fn link(class_path: ClassPath, main_class: &str) -> Result<Self, Error> {
        let input = class_path.input().to_owned();
        let classes = Classes::new(class_path);
        let found = classes.get(main_class);
        classes.check()?;
        let main_class = found.ok_or_else(|| Error::NoClass {
            input,
            class: classes.missing(main_class, main_class),
        })?;
        let main = main_class.ancestors().find_map(|class| class.main().cloned());
        let main = main.ok_or_else(|| Error::NoMain { place: main_class.name.to_string() })?;
        let initializers = Initializers::default();
        let reach = Reach::from_main(&classes, &initializers, &main_class, &main);
        classes.check()?;
        Ok(Self { classes, initializers, main_class, main, reach })
    }

    /// The classes whose initialisers need no test in the code of `class`. Its own has started, as has
    /// that of the main class, and that of a lambda's host. But another thread may have to wait for
    /// the last two to finish.
    pub fn initialized_in(&self, class: &Rc<Linked>) -> BTreeSet<Name> {
        let mut started = vec![class.clone()];
        if !self.reach.has_threads {
            started.extend([self.classes.known(&class.host), self.main_class.clone()]);
        }
        let started = started.iter().flat_map(|class| self.classes.initialized_with(class));
        started.map(|class| class.name.clone()).collect()
    }
}
