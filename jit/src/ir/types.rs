//! Types, and how they relate.

use super::{ClassId, Constant, Module};

/// A type with all its `[]` taken off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Base {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// A class or an interface.
    Class(ClassId),
}

/// `base` followed by `dimensions` pairs of brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type {
    pub base: Base,
    pub dimensions: u8,
}

impl Type {
    pub const BOOL: Self = Self::of(Base::Bool);
    pub const I8: Self = Self::of(Base::I8);
    pub const I16: Self = Self::of(Base::I16);
    pub const I32: Self = Self::of(Base::I32);
    pub const I64: Self = Self::of(Base::I64);
    pub const F32: Self = Self::of(Base::F32);
    pub const F64: Self = Self::of(Base::F64);
    pub const OBJECT: Self = Self::class(ClassId::OBJECT);
    pub const THREAD: Self = Self::class(ClassId::THREAD);
    pub const STRING: Self = Self { base: Base::I8, dimensions: 1 };

    pub const fn of(base: Base) -> Self {
        Self { base, dimensions: 0 }
    }

    pub const fn class(class: ClassId) -> Self {
        Self::of(Base::Class(class))
    }

    /// `None` unless this is an array.
    pub fn element(self) -> Option<Self> {
        Some(Self { dimensions: self.dimensions.checked_sub(1)?, ..self })
    }

    pub fn as_class(self) -> Option<ClassId> {
        match self.base {
            Base::Class(class) if self.dimensions == 0 => Some(class),
            _ => None,
        }
    }

    pub fn is_reference(self) -> bool {
        self.dimensions > 0 || matches!(self.base, Base::Class(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// What a field or element of this type starts as.
    pub fn zero(self) -> Constant {
        match self {
            _ if self.is_reference() => Constant::Null,
            Self::F32 | Self::F64 => Constant::Float(0),
            _ => Constant::Integer(0),
        }
    }

    /// The bytes that a field or element of this type takes.
    pub fn size(self) -> u32 {
        match self {
            Self::BOOL | Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            _ => 8,
        }
    }
}

impl Module {
    /// Whether a value of type `sub` converts silently to `sup`.
    pub fn is_subtype(&self, sub: Type, sup: Type) -> bool {
        match (sub.base, sup.base) {
            _ if sub == sup => true,
            (_, Base::Class(class)) if sub.dimensions > sup.dimensions => {
                self.classes[class].admits_arrays
            }
            (Base::Class(a), Base::Class(b)) => {
                sub.dimensions == sup.dimensions && self.is_subclass(a, b)
            }
            _ => false,
        }
    }

    /// Whether `sub` is `sup`, extends it or implements it.
    pub fn is_subclass(&self, sub: ClassId, sup: ClassId) -> bool {
        self.ancestors(sub).any(|class| class == sup)
            || self.classes[sub].interfaces.binary_search(&sup).is_ok()
    }

    /// The class itself, then each superclass up to `Object`.
    pub fn ancestors(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].parent)
    }

    /// Its ancestors, then its interfaces.
    pub fn supertypes(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        self.ancestors(class).chain(self.classes[class].interfaces.iter().copied())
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
            Base::Class(class) => &self.classes[class].name,
        };
        format!("{base}{}", "[]".repeat(ty.dimensions.into()))
    }
}
