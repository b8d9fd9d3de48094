//! Values as the host holds them.

use unbar_runtime::Word;
use unbar_runtime::abi::any::Immediate;

use crate::ir::{Constant, Type};
use crate::{Error, Handle};

/// An argument, a result, a field or an element.
///
/// `From` makes one of a Rust value, and `TryFrom` takes it apart. An `any` is a `Bool`, an `I64`, an
/// `F64` or a `Ref`.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is the IR type of its name")]
pub enum Value {
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    /// An object, or null.
    Ref(Option<Handle>),
}

impl Value {
    /// The null reference.
    pub const NULL: Self = Self::Ref(None);

    /// A number's type and bits, with an integer's sign extended. `None` for a reference.
    #[inline]
    pub(super) fn number(&self) -> Option<(Type, u64)> {
        Some(match *self {
            Self::Bool(x) => (Type::BOOL, x.into()),
            Self::I8(x) => (Type::I8, x as u64),
            Self::I16(x) => (Type::I16, x as u64),
            Self::I32(x) => (Type::I32, x as u64),
            Self::I64(x) => (Type::I64, x as u64),
            Self::F32(x) => (Type::F32, x.to_bits().into()),
            Self::F64(x) => (Type::F64, x.to_bits()),
            Self::Ref(_) => return None,
        })
    }

    /// `None` unless this is a number of that type.
    pub(super) fn constant(&self, ty: Type) -> Option<Constant> {
        let (_, bits) = self.number().filter(|&(own, _)| own == ty)?;
        Some(if ty.is_float() { Constant::Float(bits) } else { Constant::Integer(bits as i64) })
    }

    #[inline(always)]
    pub(super) fn of(word: Word, ty: Type) -> Self {
        match (word, ty) {
            (Word::Ref(root), _) => Self::Ref(root.map(Handle)),
            (Word::Packed(packed), _) => match packed.get() {
                Immediate::Bool(x) => Self::Bool(x),
                Immediate::Integer(x) => Self::I64(x),
                Immediate::Float(x) => Self::F64(x),
            },
            (Word::Wide(x), _) => Self::I64(x),
            (Word::Bits(bits), Type::BOOL) => Self::Bool(bits as u8 != 0),
            (Word::Bits(bits), Type::I8) => Self::I8(bits as i8),
            (Word::Bits(bits), Type::I16) => Self::I16(bits as i16),
            (Word::Bits(bits), Type::I32) => Self::I32(bits as i32),
            (Word::Bits(bits), Type::F32) => Self::F32(f32::from_bits(bits as u32)),
            (Word::Bits(bits), Type::F64) => Self::F64(f64::from_bits(bits)),
            (Word::Bits(bits), _) => Self::I64(bits as i64),
        }
    }

    /// Reads a word of the command line.
    pub(super) fn parse(text: &str, ty: Type) -> Option<Self> {
        Some(match ty {
            Type::BOOL => Self::Bool(text.parse().ok()?),
            Type::I8 => Self::I8(text.parse().ok()?),
            Type::I16 => Self::I16(text.parse().ok()?),
            Type::I32 => Self::I32(text.parse().ok()?),
            Type::I64 => Self::I64(text.parse().ok()?),
            Type::F32 => Self::F32(text.parse().ok()?),
            Type::F64 => Self::F64(text.parse().ok()?),
            _ => return None,
        })
    }

    /// What messages call a value of this kind.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Bool(_) => "bool",
            Self::I8(_) => "i8",
            Self::I16(_) => "i16",
            Self::I32(_) => "i32",
            Self::I64(_) => "i64",
            Self::F32(_) => "f32",
            Self::F64(_) => "f64",
            Self::Ref(Some(_)) => "an object",
            Self::Ref(None) => "null",
        }
    }
}

macro_rules! conversions {
    ($($rust:ty, $name:expr, $x:ident => $variant:ident($($inner:tt)+);)+) => {$(
        impl From<$rust> for Value {
            fn from($x: $rust) -> Self {
                Self::$variant($($inner)+)
            }
        }

        impl TryFrom<Value> for $rust {
            type Error = Error;

            #[inline]
            fn try_from(value: Value) -> Result<Self, Error> {
                match value {
                    Value::$variant($($inner)+) => Ok($x),
                    other => Err(Error::Usage(format!("expected {}, found {}", $name, other.kind()))),
                }
            }
        }

        impl TryFrom<&Value> for $rust {
            type Error = Error;

            fn try_from(value: &Value) -> Result<Self, Error> {
                value.clone().try_into()
            }
        }
    )+};
}

conversions! {
    bool, "bool", x => Bool(x);
    i8, "i8", x => I8(x);
    i16, "i16", x => I16(x);
    i32, "i32", x => I32(x);
    i64, "i64", x => I64(x);
    f32, "f32", x => F32(x);
    f64, "f64", x => F64(x);
    Option<Handle>, "a reference", x => Ref(x);
    Handle, "an object", x => Ref(Some(x));
}

impl From<&Handle> for Value {
    fn from(handle: &Handle) -> Self {
        handle.clone().into()
    }
}
