//! Which kinds of object can exist at run time.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use unbar_runtime::abi::BuiltIn;

use super::CallGraph;
use crate::ir::{ClassId, Function, Gives, Module, Op, Placement, Type};

/// Whether the embedder or another module can get hold of objects. If so, it can also make and change them.
pub fn host_has_access(module: &Module) -> bool {
    module.shares_vm
        || module.externs.values().any(|declared| !declared.is_leaf && !declared.is_system())
        || module.statics.values().any(|declared| declared.exported)
        || module.functions.values().any(|function| function.exported)
}

/// The type of each `new` in `function`.
pub(super) fn allocated_types(function: &Function) -> impl Iterator<Item = Type> {
    let allocations = function.insts().filter(|inst| inst.op.effects().gives == Gives::New);
    allocations.filter_map(|inst| inst.result).map(|object| function.ty(object))
}

/// The exact types that arrays other than strings can have, unless another module made them.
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

/// The classes and interfaces that may have an instance which is not immortal. `None` if there is no
/// immortal instance to tell from those, or if the host can make any.
pub fn mortal_classes(module: &Module, calls: &CallGraph) -> Option<EntitySet<ClassId>> {
    if let Some(world) = calls.world() {
        return world.mortal_classes.clone();
    }
    let (mut made, mut has_immortals) = (EntitySet::new(), false);
    made.extend(BuiltIn::ALL.map(ClassId::built_in));
    made.extend(module.classes.iter().filter(|(_, it)| it.admits_arrays).map(|(id, _)| id));
    for function in calls.reachable().iter().map(|&id| &module.functions[id]) {
        for inst in function.insts() {
            match inst.op {
                Op::New { placement: Placement::Immortal, .. } => has_immortals = true,
                Op::New { .. } => {
                    made.extend(inst.result.and_then(|it| function.ty(it).as_class()))
                }
                _ => {}
            }
        }
    }
    let mut mortal = EntitySet::new();
    mortal.extend(made.iter().flat_map(|class| module.classes.supertypes(class)));
    (has_immortals && !host_has_access(module)).then_some(mortal)
}
