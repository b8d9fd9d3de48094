//! Types and their sizes.

use serde::{Deserialize, Serialize};
use unbar_runtime::abi::BuiltIn;

use super::{ClassId, Constant};

/// A type with all its `[]` taken off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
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
    Any,
}

/// `base` followed by `dimensions` pairs of brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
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
    pub const THREAD: Self = Self::built_in(BuiltIn::Thread);
    pub const ANY: Self = Self::of(Base::Any);
    pub const WEAK: Self = Self::built_in(BuiltIn::Weak);
    pub const WEAK_QUEUE: Self = Self::built_in(BuiltIn::WeakQueue);
    pub const BACKTRACE: Self = Self::built_in(BuiltIn::Backtrace);
    pub const TRAP: Self = Self::built_in(BuiltIn::Trap);
    pub const FIBER: Self = Self::built_in(BuiltIn::Fiber);
    /// What an `any` can hold besides null and references.
    pub const PACKED: [Self; 3] = [Self::BOOL, Self::I64, Self::F64];
    pub const STRING: Self = Self { base: Base::I8, dimensions: 1 };

    pub const fn of(base: Base) -> Self {
        Self { base, dimensions: 0 }
    }

    pub const fn class(class: ClassId) -> Self {
        Self::of(Base::Class(class))
    }

    pub const fn built_in(class: BuiltIn) -> Self {
        Self::class(ClassId::built_in(class))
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

    /// Whether it may hold an object. So `any` counts, as the supertype of all the others.
    pub fn is_reference(self) -> bool {
        self.dimensions > 0 || matches!(self.base, Base::Class(_) | Base::Any)
    }

    /// Whether it holds nothing but null and objects.
    pub fn is_object(self) -> bool {
        self.is_reference() && self != Self::ANY
    }

    pub fn is_primitive_array(self) -> bool {
        self.element().is_some_and(|element| !element.is_reference())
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
