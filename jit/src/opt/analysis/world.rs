//! The facts of a whole module and its host, for a unit that is only a part of it.
//!
//! Other code runs beside such a unit. It may store anything anywhere, and any dispatch may enter
//! it. But it makes no object that the module as a whole cannot.

use std::collections::BTreeSet;
use std::sync::Arc;

use cranelift_entity::EntitySet;

use super::{CallGraph, Writes, array_types, mortal_classes};
use crate::ir::{ClassId, Module, ObjectSizes, Type};

pub struct World {
    /// The call graph of the module as it was written.
    pub calls: CallGraph,
    pub array_types: BTreeSet<Type>,
    pub mortal_classes: Option<EntitySet<ClassId>>,
    pub writes: Arc<Writes>,
    pub sizes: Arc<ObjectSizes>,
    /// Whether no `lock` or `unlock` can make a difference.
    pub has_idle_locks: bool,
    /// Whether a second thread can exist. The caller decides, since all the code of a program must
    /// agree on it.
    pub is_threaded: bool,
}

impl World {
    pub fn new(
        module: &Module,
        is_threaded: bool,
        locks_are_idle: fn(&Module, &CallGraph) -> bool,
    ) -> Self {
        let calls = CallGraph::new(module, &module.entries(), None);
        Self {
            array_types: array_types(module, &calls),
            mortal_classes: mortal_classes(module, &calls),
            writes: Arc::new(Writes::new(module, &calls)),
            sizes: Arc::new(ObjectSizes::new(module)),
            has_idle_locks: !is_threaded && locks_are_idle(module, &calls),
            calls,
            is_threaded,
        }
    }
}
