//! Removes the class check of element stores where covariance cannot matter.
//!
//! If no array of a proper subtype of `T[]` can exist, every `T[]` accepts every `T`. Of other
//! modules it assumes that they make arrays only of the classes that they can name.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::ir::{Access, Checks, ClassId, Function, Module, Op, Place, Type};
use crate::opt::Unit;
use crate::opt::analysis::{Point, array_types};

pub fn run(unit: &mut Unit) {
    let (module, calls) = (unit.module(), unit.calls());
    let mut inexact = FxHashSet::default();
    let of_arrays = module.classes.of_arrays();
    for ty in array_types(module, &calls) {
        inexact
            .extend(module.classes.array_supertypes(&of_arrays, ty).filter(|&above| above != ty));
    }
    let narrowed = narrowed_by_others(module);
    let is_exact = |ty: Type| {
        !inexact.contains(&ty)
            && Type::of(ty.base).as_class().is_none_or(|it| !narrowed.contains(it))
    };
    for &id in calls.reachable() {
        let (module, function) = (unit.module(), &unit.module().functions[id]);
        let needless: Vec<_> = Point::all(function)
            .filter(|(_, inst)| inst.checks.contains(Checks::ELEMENT_CLASS))
            .filter(|(_, inst)| well_typed_target(module, function, &inst.op).is_some_and(is_exact))
            .map(|(point, _)| point)
            .collect();
        for point in needless {
            unit.checks_mut(id, point).remove(Checks::ELEMENT_CLASS);
        }
    }
}

/// The classes and interfaces that have a proper subtype which another module can name.
fn narrowed_by_others(module: &Module) -> EntitySet<ClassId> {
    let mut narrowed = EntitySet::new();
    #[cfg(test)]
    if super::planted::is_active(super::planted::Flaw::NoLaterArrays) {
        return narrowed;
    }
    for (id, class) in module.classes.iter().filter(|_| module.shares_vm) {
        narrowed.extend(module.is_open_ended(id).then_some(id));
        if class.access != Access::Private || id.as_built_in().is_some() {
            narrowed.extend(module.classes.supertypes(id).skip(1));
        }
    }
    narrowed
}

/// The declared type of the array that `op` writes, if that type accepts all that it may write.
fn well_typed_target(module: &Module, function: &Function, op: &Op) -> Option<Type> {
    match *op {
        Op::Store { place: Place::Element { array, .. }, .. }
        | Op::Cas { place: Place::Element { array, .. }, .. } => Some(function.ty(array)),
        // The verifier lets any two reference arrays meet here.
        Op::ArrayCopy { source, target, .. } => {
            Some(function.ty(target)).filter(|&ty| module.is_subtype(function.ty(source), ty))
        }
        _ => None,
    }
}
