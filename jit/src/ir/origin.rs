//! Where an instruction came from, through any amount of rewriting.

use std::sync::Arc;

use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};

use super::{FuncId, Module};

/// One instruction or terminator of the module as its author wrote it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site(u32);
entity_impl!(Site, "site");

/// A call that was replaced by the callee's body.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InlinedCall(u32);
entity_impl!(InlinedCall, "inlined");

#[derive(Clone, Copy, Debug)]
pub struct Inlined {
    pub call: Origin,
    /// A tail call leaves no frame.
    pub is_tail: bool,
}

/// A place in a front end's own source: `at "list.ml":12`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// The file, as the front end named it.
    pub file: String,
    /// The line in that file.
    pub line: u32,
}

/// A [`Position`] that shares its file's name, since nearly every instruction may have one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedPosition {
    pub file: Arc<str>,
    pub line: u32,
}

impl SharedPosition {
    /// It takes the name from `earlier` if the file is the same.
    pub fn new(file: &str, line: u32, earlier: Option<&Self>) -> Self {
        let same = earlier.filter(|earlier| *earlier.file == *file);
        Self { file: same.map_or_else(|| file.into(), |same| same.file.clone()), line }
    }

    pub fn owned(&self) -> Position {
        Position { file: (*self.file).into(), line: self.line }
    }
}

#[derive(Clone, Debug)]
pub struct SiteData {
    pub function: FuncId,
    /// The line of the IR text, from 1.
    pub line: u32,
    pub position: Option<SharedPosition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    pub site: Site,
    pub inlined_at: Option<InlinedCall>,
}

impl From<Site> for Origin {
    fn from(site: Site) -> Self {
        Self { site, inlined_at: None }
    }
}

impl Module {
    /// What its user calls the site: "line 12", or else "list.ml:3", or "@f" for want of a position.
    pub fn place(&self, site: Site) -> String {
        let SiteData { function, line, position } = &self.sites[site];
        match position {
            _ if !self.goes_by_positions => format!("line {line}"),
            Some(SharedPosition { file, line }) => format!("{file}:{line}"),
            None => format!("@{}", self.functions[*function].name),
        }
    }

    /// Gives [`Self::place`] with its preposition, as in "at line 12" or "in @f".
    pub fn at(&self, site: Site) -> String {
        let is_function = self.goes_by_positions && self.sites[site].position.is_none();
        format!("{} {}", if is_function { "in" } else { "at" }, self.place(site))
    }

    /// The sites that a backtrace shows for `origin`, innermost first.
    pub fn frames(&self, origin: Origin) -> impl Iterator<Item = Site> {
        self.shown_origins(origin).map(|shown| shown.site)
    }

    /// `origin`, and the calls that it was copied through and that would have left a frame.
    pub fn shown_origins(&self, origin: Origin) -> impl Iterator<Item = Origin> {
        let callers = self.inlined_through(origin).filter(|inlined| !inlined.is_tail);
        std::iter::once(origin).chain(callers.map(|inlined| inlined.call))
    }

    /// The calls that `origin` was copied through, innermost first.
    pub fn inlined_through(&self, origin: Origin) -> impl Iterator<Item = Inlined> {
        let inlined = |origin: Origin| origin.inlined_at.map(|call| self.inlined_calls[call]);
        std::iter::successors(inlined(origin), move |inner| inlined(inner.call))
    }
}
