//! The numbers that headers give to classes.
//!
//! Classes are numbered in preorder, so a class and its subclasses are one range, and a test
//! against a class is one comparison. Array classes follow, and the statics come last.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use unbar_runtime::abi::{self, header};

use crate::Error;
use crate::ir::{ClassId, ClassKind, Module, Type};

/// What a number in a header stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuntimeClass {
    Of(Type),
    Statics,
}

pub struct Classes {
    types: IndexSet<Type>,
    /// How many numbers each class and its subclasses take.
    family_sizes: SecondaryMap<ClassId, u32>,
}

impl Classes {
    pub(super) fn new(module: &Module) -> Result<Self, Error> {
        let mut preorder = module.classes_in_preorder();
        preorder.retain(|&class| module.classes[class].kind == ClassKind::Class);
        let mut family_sizes = SecondaryMap::with_default(1);
        for &class in preorder.iter().rev() {
            if let Some(parent) = module.classes[class].parent {
                family_sizes[parent] += family_sizes[class];
            }
        }
        let types: IndexSet<_> =
            preorder.into_iter().map(Type::class).chain(module.array_types()).collect();
        if types.len() >= header::MAX_CLASSES as usize {
            let limit = header::MAX_CLASSES - 1;
            return Err(Error::Unsupported(format!("more than {limit} classes and array types")));
        }
        Ok(Self { types, family_sizes })
    }

    pub fn count(&self) -> u32 {
        self.types.len() as u32 + 1
    }

    /// `None` for an interface, and for an array type that the module never mentions.
    pub fn find(&self, ty: Type) -> Option<abi::ClassId> {
        self.types.get_index_of(&ty).map(|index| abi::ClassId(index as u32))
    }

    /// The number of a class, or of an array type that the module mentions.
    pub fn id(&self, ty: Type) -> abi::ClassId {
        self.find(ty).expect("every class and mentioned array type has a number")
    }

    pub fn statics(&self) -> abi::ClassId {
        abi::ClassId(self.count() - 1)
    }

    pub fn get(&self, id: abi::ClassId) -> RuntimeClass {
        self.type_of(id).map_or(RuntimeClass::Statics, RuntimeClass::Of)
    }

    pub fn type_of(&self, id: abi::ClassId) -> Option<Type> {
        self.types.get_index(id.0 as usize).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (abi::ClassId, RuntimeClass)> {
        (0..self.count()).map(abi::ClassId).map(|id| (id, self.get(id)))
    }

    /// Each number that stands for a type, with that type.
    pub fn types(&self) -> impl Iterator<Item = (abi::ClassId, Type)> {
        (0..).map(abi::ClassId).zip(self.types.iter().copied())
    }

    /// The numbers of all the subtypes of `ty`, if it is of a kind for which they are a range.
    pub fn family(&self, ty: Type) -> Option<Range<u32>> {
        if ty == Type::OBJECT {
            return Some(0..self.count());
        }
        let first = self.find(ty)?.0;
        match ty.element() {
            Some(element) => (!element.is_reference()).then_some(first..first + 1),
            None => Some(first..first + self.family_sizes[ty.as_class()?]),
        }
    }
}
