//! A module's classes and interfaces, and how types relate through them.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use cranelift_entity::PrimaryMap;
use serde::{Deserialize, Serialize};
use unbar_runtime::abi::BuiltIn;

use super::{Base, Class, ClassId, SelectorId, Type};

/// `Object` and the runtime's classes first, then the module's own in the order of the text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Class>", into = "Vec<Class>")]
pub struct Hierarchy(PrimaryMap<ClassId, Class>);

impl Deref for Hierarchy {
    type Target = PrimaryMap<ClassId, Class>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Hierarchy {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl From<Vec<Class>> for Hierarchy {
    fn from(classes: Vec<Class>) -> Self {
        Self(classes.into())
    }
}

impl From<Hierarchy> for Vec<Class> {
    fn from(hierarchy: Hierarchy) -> Self {
        hierarchy.0.into()
    }
}

impl Hierarchy {
    /// Whether a value of type `sub` converts silently to `sup`.
    pub fn is_subtype(&self, sub: Type, sup: Type) -> bool {
        match (sub.base, sup.base) {
            _ if sub == sup => true,
            _ if sup == Type::ANY => sub.is_reference(),
            (_, Base::Class(class)) if sub.dimensions > sup.dimensions => self[class].admits_arrays,
            (Base::Class(a), Base::Class(b)) => {
                sub.dimensions == sup.dimensions && self.is_subclass(a, b)
            }
            _ => false,
        }
    }

    /// Whether `sub` is `sup`, extends it or implements it.
    pub fn is_subclass(&self, sub: ClassId, sup: ClassId) -> bool {
        self.ancestors(sub).any(|class| class == sup)
            || self[sub].interfaces.binary_search(&sup).is_ok()
    }

    /// The class itself, then each superclass up to `Object`.
    pub fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self[class].parent)
    }

    /// Its ancestors, then its interfaces.
    pub fn supertypes(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.ancestors(class).chain(self[class].interfaces.iter().copied())
    }

    /// The reference array types that an array of type `ty` converts to. Every array is an instance of
    /// each of `of_arrays`.
    pub fn array_supertypes(&self, of_arrays: &[ClassId], ty: Type) -> impl Iterator<Item = Type> {
        let class = Type::of(ty.base).as_class();
        let classes = class.into_iter().flat_map(|class| self.supertypes(class));
        let same_depth = classes.map(move |class| (class, ty.dimensions));
        let shallower = (1..ty.dimensions)
            .flat_map(|dimensions| of_arrays.iter().map(move |&class| (class, dimensions)));
        let all = same_depth.chain(shallower);
        all.map(|(class, dimensions)| Type { base: Base::Class(class), dimensions })
    }

    /// Each type that a reference of type `ty` converts to, at least once. `of_arrays` is as above.
    pub fn all_supertypes(&self, of_arrays: &[ClassId], ty: Type) -> impl Iterator<Item = Type> {
        let whole = of_arrays.iter().copied().filter(move |_| ty.dimensions > 0).map(Type::class);
        [ty, Type::ANY].into_iter().chain(whole).chain(self.array_supertypes(of_arrays, ty))
    }

    /// `Object`, and the interfaces that admit arrays.
    pub fn of_arrays(&self) -> Vec<ClassId> {
        self.iter().filter(|(_, class)| class.admits_arrays).map(|(id, _)| id).collect()
    }

    /// The type as users write it, without quotes.
    pub fn type_name(&self, ty: Type) -> String {
        let base = match ty.base {
            Base::Bool => "bool",
            Base::I8 => "i8",
            Base::I16 => "i16",
            Base::I32 => "i32",
            Base::I64 => "i64",
            Base::F32 => "f32",
            Base::F64 => "f64",
            Base::Class(class) => &self[class].name,
            // The class of wide integers is never named itself, and keeps this name.
            Base::Any => &self[ClassId::built_in(BuiltIn::Integer)].name,
        };
        format!("{base}{}", "[]".repeat(ty.dimensions.into()))
    }

    /// A method that `class` leaves abstract, whether a class or an interface declares it. Such a
    /// class must have no instances, since dispatch would find no code for them.
    pub fn unimplemented(&self, class: ClassId) -> Option<SelectorId> {
        let mut nearest = BTreeMap::new();
        for supertype in self.supertypes(class) {
            for (&selector, &function) in &self[supertype].methods {
                nearest.entry(selector).or_insert(function);
            }
        }
        nearest.into_iter().find(|(_, function)| function.is_none()).map(|(selector, _)| selector)
    }
}

#[test]
fn the_list_of_supertypes_agrees_with_the_test_for_one() {
    let text = "interface I {}\ninterface J {}\nclass A {}\nclass B extends A implements J {}";
    let module = crate::front::text::parse("test.ir", text).unwrap();
    let mut classes = module.classes.clone();
    let of_arrays = classes.keys().find(|&id| classes[id].name == "I").unwrap();
    classes[of_arrays].admits_arrays = true;
    let bases = classes.keys().map(Base::Class).chain([Base::I32, Base::Any]);
    let types = bases.flat_map(|base| (0..4).map(move |dimensions| Type { base, dimensions }));
    let types: Vec<_> = types.filter(|ty| ty.is_reference()).collect();
    for &ty in &types {
        let listed: Vec<_> = classes.all_supertypes(&classes.of_arrays(), ty).collect();
        for other in &types {
            assert_eq!(listed.contains(other), classes.is_subtype(ty, *other), "{ty:?}, {other:?}");
        }
    }
}
