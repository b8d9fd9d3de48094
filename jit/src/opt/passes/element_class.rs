//! Removes the class check of element stores where covariance cannot matter.
//!
//! If no array of a proper subtype of `T[]` can exist, every `T[]` accepts every `T`.

use rustc_hash::FxHashSet;

use crate::ir::{Base, Checks, ClassId, Function, Module, Op, Place, Type};
use crate::opt::Unit;
use crate::opt::analysis::{Point, array_types};

pub fn run(unit: &mut Unit) {
    let (module, calls) = (unit.module(), unit.calls());
    let mut inexact = FxHashSet::default();
    let classes = module.classes.iter();
    let of_arrays: Vec<_> = classes.filter(|(_, it)| it.admits_arrays).map(|(id, _)| id).collect();
    for ty in array_types(module, &calls) {
        inexact.extend(array_supertypes(module, &of_arrays, ty).filter(|&above| above != ty));
    }
    for &id in calls.reachable() {
        let (module, function) = (unit.module(), &unit.module().functions[id]);
        let needless: Vec<_> = Point::all(function)
            .filter(|(_, inst)| inst.checks.contains(Checks::ELEMENT_CLASS))
            .filter(|(_, inst)| {
                well_typed_target(module, function, &inst.op).is_some_and(|t| !inexact.contains(&t))
            })
            .map(|(point, _)| point)
            .collect();
        for point in needless {
            unit.checks_mut(id, point).remove(Checks::ELEMENT_CLASS);
        }
    }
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

/// The reference array types that an array of type `ty` converts to. Every array is an instance of
/// each of `of_arrays`.
fn array_supertypes(
    module: &Module,
    of_arrays: &[ClassId],
    ty: Type,
) -> impl Iterator<Item = Type> {
    let class = Type::of(ty.base).as_class();
    let classes = class.into_iter().flat_map(|class| module.classes.supertypes(class));
    let same_depth = classes.map(move |class| (class, ty.dimensions));
    let shallower = (1..ty.dimensions)
        .flat_map(|dimensions| of_arrays.iter().map(move |&class| (class, dimensions)));
    let all = same_depth.chain(shallower);
    all.map(|(class, dimensions)| Type { base: Base::Class(class), dimensions })
}
