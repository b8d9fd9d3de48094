//! Which kinds of object can exist at run time.

use std::collections::BTreeSet;

use super::CallGraph;
use crate::ir::{Function, Gives, Module, Type};

/// Whether the embedder can get hold of objects. If so, it can also make and change them.
pub fn host_has_access(module: &Module) -> bool {
    !module.externs.is_empty() || module.functions.values().any(|function| function.exported)
}

/// The type of each `new` in `function`.
pub(super) fn allocated_types(function: &Function) -> impl Iterator<Item = Type> {
    let allocations = function.insts().filter(|inst| inst.op.effects().gives == Gives::New);
    allocations.filter_map(|inst| inst.result).map(|object| function.ty(object))
}

/// The exact types that arrays other than strings can have.
pub fn array_types(module: &Module, calls: &CallGraph) -> BTreeSet<Type> {
    if let Some(world) = calls.world() {
        return world.array_types.clone();
    }
    if host_has_access(module) {
        return module.array_types();
    }
    let functions = calls.reachable().iter().map(|&id| &module.functions[id]);
    functions.flat_map(allocated_types).filter(|ty| ty.dimensions > 0).collect()
}
