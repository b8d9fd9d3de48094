//! The numbers that headers give to classes.
//!
//! A module's classes are numbered in preorder, so a class and its subclasses are one range, and a test
//! against a class is one comparison. Its array classes follow. The statics come after the first module,
//! and later modules after them.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use unbar_runtime::abi::{self, header};

use crate::Error;
use crate::ir::{ClassId, ClassKind, LibraryIds, Module, Type};

/// The numbers of a class and of its subclasses in the same module, or of one array type.
#[derive(Clone)]
struct Family {
    numbers: Range<u32>,
    /// Whether no other number stands for a subtype.
    is_complete: bool,
}

#[derive(Default)]
pub struct Classes {
    /// The families are in the order of their numbers, unless this is a [view](Self::as_seen_by).
    families: IndexMap<Type, Family, FxBuildHasher>,
    statics: u32,
    /// The numbers that the last module took.
    latest: Range<u32>,
}

impl Classes {
    /// Numbers the classes of a first module, and then its statics.
    pub fn new(module: &Module) -> Result<Self, Error> {
        let mut classes = Self::default();
        classes.add(module, |ty| ty)?;
        classes.statics = classes.latest.end;
        classes.latest.end += 1;
        Ok(classes)
    }

    /// Numbers those of its types that are new. `key` gives the type that each has here.
    pub fn add(&mut self, module: &Module, key: impl Fn(Type) -> Type) -> Result<(), Error> {
        let mut preorder = module.classes_in_preorder();
        preorder.retain(|&class| module.classes[class].kind == ClassKind::Class);
        let mut family_sizes = SecondaryMap::<ClassId, u32>::with_default(1);
        for &class in preorder.iter().rev() {
            if let Some(parent) = module.classes[class].parent {
                family_sizes[parent] += family_sizes[class];
            }
        }
        let classes = (preorder.into_iter())
            .map(|it| (Type::class(it), family_sizes[it], !module.is_open_ended(it)));
        let arrays = module.array_types().into_iter().map(|ty| (ty, 1, ty.is_primitive_array()));
        self.latest.start = self.latest.end;
        for (ty, size, is_complete) in classes.chain(arrays) {
            self.families.entry(key(ty)).or_insert_with(|| {
                let first = self.latest.end;
                self.latest.end += 1;
                Family { numbers: first..first + size, is_complete }
            });
        }
        let most =
            if module.shares_vm { abi::MAX_CLASSES_WITH_ADDITIONS } else { header::MAX_CLASSES };
        if self.families.len() >= most as usize {
            return Err(Error::Unsupported(format!(
                "more than {} classes and array types",
                most - 1
            )));
        }
        Ok(())
    }

    /// Forgets all numbers from `count` on, which must be past the statics'.
    pub fn truncate(&mut self, count: u32) {
        self.families.truncate(count as usize - 1);
        self.latest = count..count;
    }

    /// The numbers of these types of a later module, whose [addition](Self::add) was the last.
    pub fn as_seen_by(&self, types: impl Iterator<Item = Type>, ids: &LibraryIds) -> Self {
        let families = types.filter_map(|ty| Some((ty, self.families.get(&ids.ty(ty))?.clone())));
        Self { families: families.collect(), statics: self.statics, latest: self.latest.clone() }
    }

    pub fn count(&self) -> u32 {
        self.latest.end
    }

    /// The numbers that the last module took.
    pub fn latest(&self) -> Range<u32> {
        self.latest.clone()
    }

    /// The number of a class, or of an array type that the module mentions.
    pub fn id(&self, ty: Type) -> abi::ClassId {
        abi::ClassId(
            self.numbers(ty).expect("every class and mentioned array type has a number").start,
        )
    }

    pub fn statics(&self) -> abi::ClassId {
        abi::ClassId(self.statics)
    }

    /// `None` for the statics, and for a number that it does not have.
    pub fn type_of(&self, abi::ClassId(id): abi::ClassId) -> Option<Type> {
        let index = (id != self.statics).then_some(id - u32::from(id > self.statics))?;
        self.families.get_index(index as usize).map(|(&ty, _)| ty)
    }

    /// Each number of the last module that stands for a type, with that type.
    pub fn types(&self) -> impl Iterator<Item = (abi::ClassId, Type)> {
        self.latest().map(abi::ClassId).filter_map(|id| Some((id, self.type_of(id)?)))
    }

    /// The numbers of `ty` and of its subclasses in the same module. `None` for an interface, and for an
    /// array type that the module never mentions.
    pub fn numbers(&self, ty: Type) -> Option<Range<u32>> {
        self.families.get(&ty).map(|family| family.numbers.clone())
    }

    /// The numbers of all the subtypes of `ty`, if they are a range.
    pub fn family(&self, ty: Type) -> Option<Range<u32>> {
        self.families.get(&ty).filter(|it| it.is_complete).map(|family| family.numbers.clone())
    }
}
