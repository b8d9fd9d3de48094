//! The facts of a whole module and its host, for a unit that is only a part of it.
//!
//! Other code runs beside such a unit. It may store anything anywhere, and any dispatch may enter
//! it. But it makes no object that the module as a whole cannot.

use std::collections::BTreeSet;

use super::{CallGraph, array_types};
use crate::ir::{Module, Type};

pub struct World {
    /// Of the module as it was written.
    pub calls: CallGraph,
    pub array_types: BTreeSet<Type>,
    /// It is given, since all the code of a program must agree on it.
    pub is_threaded: bool,
}

impl World {
    pub fn new(module: &Module, is_threaded: bool) -> Self {
        let calls = CallGraph::new(module, &Vec::from_iter(module.entry_points()), None);
        Self { array_types: array_types(module, &calls), calls, is_threaded }
    }
}
