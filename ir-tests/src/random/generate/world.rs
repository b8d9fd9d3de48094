//! The types and statics of one program. There are few, so that references often alias.

use std::fmt;

use crate::random::dice::Dice;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    /// The number is the width in bits.
    Int(u32),
    Float(u32),
    Object,
    /// Every reference converts to it.
    Any,
    Class(usize),
    /// Each extends the one before it.
    Interface(usize),
    /// The interface that admits arrays. The last class implements it too.
    Tag,
    Array(Box<Type>),
}

pub const I64: Type = Type::Int(64);

impl Type {
    pub fn array_of(self) -> Self {
        Self::Array(Box::new(self))
    }

    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Array(element) => Some(element),
            _ => None,
        }
    }

    pub fn is_reference(&self) -> bool {
        !matches!(self, Self::Bool | Self::Int(_) | Self::Float(_))
    }

    pub fn is_object(&self) -> bool {
        self.is_reference() && *self != Self::Any
    }

    /// A class, which always has a reference field, or an array of references.
    pub fn holds_references(&self) -> bool {
        matches!(self, Self::Class(_)) || self.element().is_some_and(Self::is_reference)
    }

    /// The literal that shrinking tries in place of a value.
    pub fn plainest(&self) -> &'static str {
        match self {
            Self::Bool => "true",
            Self::Int(_) => "1",
            Self::Float(_) => "1.0",
            _ => "null",
        }
    }

    pub fn allows_atomics(&self) -> bool {
        self.is_reference() || matches!(self, Self::Int(32 | 64))
    }

    pub fn allows_cas(&self) -> bool {
        self.allows_atomics() && *self != Self::Any
    }

    pub fn random_integer(dice: &Dice) -> Self {
        Self::Int(dice.one_of([8, 16, 32, 64]))
    }

    pub fn random_primitive(dice: &Dice) -> Self {
        match dice.between(0..=9) {
            0 => Self::Bool,
            1 | 2 => Self::Float(dice.one_of([32, 64])),
            3..=6 => Self::random_integer(dice),
            _ => I64,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
            Self::Object => write!(f, "Object"),
            Self::Any => write!(f, "any"),
            Self::Class(index) => write!(f, "C{index}"),
            Self::Interface(index) => write!(f, "I{index}"),
            Self::Tag => write!(f, "Tag"),
            Self::Array(element) => write!(f, "{element}[]"),
        }
    }
}

/// What a variable, parameter, result or static may hold. Every assignment respects it, which is
/// how the generator knows that a dereference is safe while the passes must work it out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    pub ty: Type,
    pub nullable: bool,
}

impl Kind {
    pub fn present(ty: Type) -> Self {
        Self { ty, nullable: false }
    }

    pub fn nullable(ty: Type) -> Self {
        Self { nullable: ty.is_reference(), ty }
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub owner: Type,
}

pub struct Class {
    /// A parent has a lower index than its subclasses.
    pub parent: Option<usize>,
    pub interface: Option<usize>,
    /// Only a class that is extended can be abstract, so the last class never is.
    pub is_abstract: bool,
}

pub struct World {
    pub classes: Vec<Class>,
    pub interfaces: usize,
    pub has_tag: bool,
    /// The percentage of references whose type is `any`.
    pub any_share: u64,
    pub arrays: Vec<Type>,
    pub fields: Vec<Field>,
    pub statics: Vec<Kind>,
}

impl World {
    pub fn new(dice: &Dice) -> Self {
        let mut world = Self {
            classes: Vec::new(),
            interfaces: 0,
            has_tag: dice.chance(20),
            any_share: dice.one_of([0, 0, 0, 15, 30, 60]),
            arrays: Vec::new(),
            fields: Vec::new(),
            statics: Vec::new(),
        };
        world.add_classes(dice);
        world.add_arrays(dice);
        world.add_fields(dice);
        if dice.chance(60) {
            world.statics.push(Kind::nullable(world.or_any(Type::Object, dice)));
        }
        for _ in 0..dice.between(1..=2) {
            let kind = Kind { nullable: dice.chance(15), ty: world.random_reference(dice) };
            world.statics.push(kind);
        }
        if dice.chance(40) {
            world.statics.push(Kind::present(Type::random_primitive(dice)));
        }
        world
    }

    fn add_classes(&mut self, dice: &Dice) {
        for index in 0..dice.one_of([1, 1, 2, 2, 2, 3, 4]) {
            let parent = dice.pick(0..index).filter(|_| dice.chance(70));
            let interface = dice.chance(35).then(|| dice.one_of([0, 0, 1]));
            self.interfaces = self.interfaces.max(interface.map_or(0, |last| last + 1));
            self.classes.push(Class { parent, interface, is_abstract: false });
            if let Some(parent) = parent {
                self.classes[parent].is_abstract = dice.chance(15);
            }
        }
    }

    fn add_arrays(&mut self, dice: &Dice) {
        for _ in 0..dice.one_of([0, 1, 1, 2, 2, 3]) {
            let element = if dice.chance(70) {
                self.random_reference(dice)
            } else {
                Type::random_primitive(dice)
            };
            let array = element.array_of();
            if !self.arrays.contains(&array) {
                self.arrays.push(array);
            }
        }
        // An array type with a subtype, so that stores must check their values.
        let widest = Type::Object.array_of();
        let narrower = self.arrays.iter().any(|array| self.is_subtype(array, &widest));
        if narrower && !self.arrays.contains(&widest) && dice.chance(30) {
            self.arrays.push(widest);
        }
    }

    /// A class without a parent has a number to tell its objects apart, and a reference.
    fn add_fields(&mut self, dice: &Dice) {
        for index in 0..self.classes.len() {
            let mut types = Vec::new();
            if self.classes[index].parent.is_none() {
                let link = dice.one_of([Type::Object, Type::Class(index), Type::Class(0)]);
                types.extend([
                    dice.one_of([I64, I64, Type::Int(32), Type::Int(8)]),
                    self.or_any(link, dice),
                ]);
            }
            for _ in 0..dice.one_of([0, 0, 1, 1, 2]) {
                types.push(self.random_type(dice));
            }
            if dice.chance(50) {
                types.reverse();
            }
            for ty in types {
                let name = format!("f{}", self.fields.len());
                self.fields.push(Field { name, ty, owner: Type::Class(index) });
            }
        }
    }

    pub fn class_types(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.classes.len()).map(Type::Class)
    }

    fn reference_types(&self) -> impl Iterator<Item = Type> {
        let tag = self.has_tag.then_some(Type::Tag);
        let interfaces = (0..self.interfaces).map(Type::Interface).chain(tag);
        self.class_types().chain(interfaces).chain(self.arrays.clone()).chain([Type::Object])
    }

    pub fn random_class(&self, dice: &Dice) -> Type {
        dice.pick(self.class_types()).expect("there is a class")
    }

    fn or_any(&self, ty: Type, dice: &Dice) -> Type {
        if dice.chance(self.any_share) { Type::Any } else { ty }
    }

    pub fn random_reference(&self, dice: &Dice) -> Type {
        self.or_any(self.random_object_type(dice), dice)
    }

    pub fn random_object_type(&self, dice: &Dice) -> Type {
        let types = self.reference_types().chain(self.class_types());
        dice.pick(types).expect("there is a class")
    }

    fn random_type(&self, dice: &Dice) -> Type {
        if dice.chance(60) { self.random_reference(dice) } else { Type::random_primitive(dice) }
    }

    pub fn random_kind(&self, dice: &Dice) -> Kind {
        let ty = self.random_type(dice);
        if dice.chance(20) { Kind::nullable(ty) } else { Kind::present(ty) }
    }

    /// A subtype of the reference type that `new` takes.
    pub fn random_concrete(&self, ty: &Type, dice: &Dice) -> Type {
        let concrete = self.reference_types().filter(|candidate| match candidate {
            Type::Class(index) => !self.classes[*index].is_abstract,
            Type::Object => dice.chance(20),
            other => other.element().is_some(),
        });
        let fitting = concrete.filter(|candidate| self.is_subtype(candidate, ty));
        dice.pick(fitting).expect("every reference type has instances")
    }

    pub fn is_subtype(&self, sub: &Type, sup: &Type) -> bool {
        match (sub, sup) {
            _ if sub == sup => true,
            (_, Type::Any) => sub.is_reference(),
            (_, Type::Object) => sub.is_object(),
            (Type::Array(_), Type::Tag) => true,
            (Type::Class(index), Type::Tag) => index + 1 == self.classes.len(),
            (Type::Array(sub), Type::Array(sup)) => sup.is_object() && self.is_subtype(sub, sup),
            (Type::Interface(sub), Type::Interface(sup)) => sub > sup,
            (Type::Class(index), _) => {
                let Class { parent, interface, .. } = self.classes[*index];
                let mut supertypes =
                    parent.map(Type::Class).into_iter().chain(interface.map(Type::Interface));
                supertypes.any(|direct| self.is_subtype(&direct, sup))
            }
            _ => false,
        }
    }

    pub fn fits(&self, value: &Kind, place: &Kind) -> bool {
        self.is_subtype(&value.ty, &place.ty) && (place.nullable || !value.nullable)
    }

    /// The fields include the inherited ones.
    pub fn fields_of(&self, ty: &Type) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| self.is_subtype(ty, &field.owner))
    }

    /// A type that every array which passes for this one accepts.
    pub fn always_storable(&self, array: &Type) -> Option<Type> {
        let subtypes = || self.arrays.iter().filter(|other| self.is_subtype(other, array));
        let narrowest = subtypes().find(|sub| subtypes().all(|sup| self.is_subtype(sub, sup)));
        narrowest?.element().cloned()
    }
}
