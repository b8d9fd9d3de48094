//! Links classes, and finds out about the whole program what `emit` needs to write lean IR.

mod access;
mod budget;
mod call_graph;
mod classes;
mod dry_run;
mod failure;
mod flow;
mod frames;
mod guards;
mod initializers;
mod launch;
mod linking;
mod lookups;
mod native;
mod needs;
mod non_null;
mod reach;
mod readiness;
mod selection;

use std::cell::{OnceCell, RefCell};

pub use classes::{Classes, Linked};
pub use failure::{Failure, LinkageError};
pub use flow::Progress;
pub use frames::{Frame, Frames};
pub use guards::{Guards, drops_message, only_lets_go};
pub use initializers::Initializers;
pub use launch::Launch;
pub use linking::{Call, Link, Links};
pub use native::{ClassQuery, FieldAccess, Native, Support};
pub use reach::Reach;
pub use selection::Dispatch;

use rustc_hash::FxHashMap;

use crate::Error;
use crate::bytecode::Name;
use crate::class_path::ClassPath;

pub struct Program {
    pub classes: Classes,
    pub initializers: Initializers,
    pub launch: Launch,
    pub reach: Reach,
    /// Each file that the program can read as a resource: its name and its bytes, each after its length.
    pub resources: Vec<u8>,
    /// `readiness` caches here which classes are leaky.
    leaky: RefCell<FxHashMap<Name, bool>>,
    /// `readiness` caches here whether the main class is initialised before any thread starts.
    starts_alone: OnceCell<bool>,
}

impl Program {
    pub fn link(
        class_path: ClassPath,
        main_class: &str,
        arguments: Option<Vec<String>>,
    ) -> Result<Self, Error> {
        let input = class_path.name().to_owned();
        let classes = Classes::new(class_path);
        let found = classes.resolve(main_class);
        classes.check()?;
        let class = found.map_err(|it| Error::NoClass { input, class: it.to_string() })?;
        let launch = Launch::of(&classes, class, arguments);
        let launch = launch.ok_or_else(|| Error::NoMain { place: main_class.into() })?;
        let initializers = Initializers::default();
        let reach = Reach::from_main(&classes, &initializers, &launch);
        classes.check()?;
        let resources = classes.resources(&reach)?;
        let (leaky, starts_alone) = Default::default();
        Ok(Self { classes, initializers, launch, reach, resources, leaky, starts_alone })
    }
}
