//! Arithmetic, comparison, conversion and printing of numbers.

use std::cmp::Ordering;

use super::Word;
use crate::TrapKind;
use crate::ir::{Base, BinaryOp, CompareOp, Conversion, OverflowOp, Type, UnaryOp};

fn bits(ty: Type) -> u32 {
    ty.size() * 8
}

/// The low bits of `word` that a `ty` holds, as a word of that type.
pub fn wrap(word: Word, ty: Type) -> Word {
    match ty.base {
        Base::Bool => word & 1,
        Base::I8 => word as i8 as Word,
        Base::I16 => word as i16 as Word,
        Base::I32 | Base::F32 => word as i32 as Word,
        Base::I64 | Base::F64 | Base::Class(_) | Base::Any => word,
    }
}

fn unsigned(word: Word, ty: Type) -> u64 {
    word as u64 & (u64::MAX >> (64 - bits(ty)))
}

/// A float type, whose operations round at its own width.
trait Float: Sized {
    fn from_word(word: Word) -> Self;
    fn word(self) -> Word;
    fn unary(op: UnaryOp, operand: Word) -> Word;
    fn binary(op: BinaryOp, left: Word, right: Word) -> Word;
}

macro_rules! impl_float {
    ($float:ty, $signed:ty) => {
        impl Float for $float {
            fn from_word(word: Word) -> Self {
                Self::from_bits((word as $signed).cast_unsigned())
            }

            fn word(self) -> Word {
                self.to_bits().cast_signed().into()
            }

            fn unary(op: UnaryOp, operand: Word) -> Word {
                let x = Self::from_word(operand);
                let result = match op {
                    UnaryOp::Neg => -x,
                    UnaryOp::Abs => x.abs(),
                    UnaryOp::Sqrt => x.sqrt(),
                    UnaryOp::Floor => x.floor(),
                    UnaryOp::Ceil => x.ceil(),
                    UnaryOp::Trunc => x.trunc(),
                    UnaryOp::Nearest => x.round_ties_even(),
                    UnaryOp::Sin => x.sin(),
                    UnaryOp::Cos => x.cos(),
                    UnaryOp::Exp => x.exp(),
                    UnaryOp::Log => x.ln(),
                    _ => unreachable!("the verifier refuses {op:?} on floats"),
                };
                result.word()
            }

            fn binary(op: BinaryOp, left: Word, right: Word) -> Word {
                let (x, y) = (Self::from_word(left), Self::from_word(right));
                let result = match op {
                    BinaryOp::Add => x + y,
                    BinaryOp::Sub => x - y,
                    BinaryOp::Mul => x * y,
                    BinaryOp::Div => x / y,
                    BinaryOp::Rem => x % y,
                    BinaryOp::Pow => x.powf(y),
                    BinaryOp::Copysign => x.copysign(y),
                    BinaryOp::Min | BinaryOp::Max if x.is_nan() || y.is_nan() => x + y,
                    // The total order puts -0 below +0.
                    BinaryOp::Min => std::cmp::min_by(x, y, Self::total_cmp),
                    BinaryOp::Max => std::cmp::max_by(x, y, Self::total_cmp),
                    _ => unreachable!("the verifier refuses {op:?} on floats"),
                };
                result.word()
            }
        }
    };
}

impl_float!(f32, i32);
impl_float!(f64, i64);

/// The value of a float of either width. Widening is exact.
fn widened(word: Word, ty: Type) -> f64 {
    match ty.base {
        Base::F32 => f32::from_word(word).into(),
        _ => f64::from_word(word),
    }
}

pub fn unary(op: UnaryOp, ty: Type, operand: Word) -> Word {
    let is_set = |bit: &u32| operand >> bit & 1 == 1;
    match (ty.base, op) {
        (Base::F32, _) => f32::unary(op, operand),
        (Base::F64, _) => f64::unary(op, operand),
        (_, UnaryOp::Neg) => wrap(operand.wrapping_neg(), ty),
        (_, UnaryOp::Abs) => wrap(operand.wrapping_abs(), ty),
        (_, UnaryOp::Not) => wrap(!operand, ty),
        (_, UnaryOp::Clz) => (0..bits(ty)).rev().take_while(|bit| !is_set(bit)).count() as Word,
        (_, UnaryOp::Ctz) => (0..bits(ty)).take_while(|bit| !is_set(bit)).count() as Word,
        (_, UnaryOp::Popcount) => (0..bits(ty)).filter(is_set).count() as Word,
        _ => unreachable!("the verifier refuses {op:?} on integers"),
    }
}

/// `ty` is the type of `left`.
pub fn binary(op: BinaryOp, ty: Type, left: Word, right: Word) -> Result<Word, TrapKind> {
    use BinaryOp::*;
    match ty.base {
        Base::F32 => return Ok(f32::binary(op, left, right)),
        Base::F64 => return Ok(f64::binary(op, left, right)),
        _ => {}
    }
    let shift = || right as u32 % bits(ty);
    let [wide_left, wide_right] = [left, right].map(|word| u128::from(unsigned(word, ty)));
    let twice = || wide_left << bits(ty) | wide_left;
    let result = match op {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        Div | Rem | Udiv | Urem if right == 0 => return Err(TrapKind::DivisionByZero),
        Div => left.wrapping_div(right),
        Rem => left.wrapping_rem(right),
        Udiv => (unsigned(left, ty) / unsigned(right, ty)) as Word,
        Urem => (unsigned(left, ty) % unsigned(right, ty)) as Word,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left << shift(),
        Shr => left >> shift(),
        Ushr => (unsigned(left, ty) >> shift()) as Word,
        Rotl => (twice() >> (bits(ty) - shift())) as Word,
        Rotr => (twice() >> shift()) as Word,
        Mulhi => ((i128::from(left) * i128::from(right)) >> bits(ty)) as Word,
        Umulhi => ((wide_left * wide_right) >> bits(ty)) as Word,
        Min => left.min(right),
        Max => left.max(right),
        _ => unreachable!("the verifier refuses {op:?} on integers"),
    };
    Ok(wrap(result, ty))
}

pub fn overflows(op: OverflowOp, ty: Type, left: Word, right: Word) -> bool {
    let (left, right) = (i128::from(left), i128::from(right));
    let exact = match op {
        OverflowOp::Add => left + right,
        OverflowOp::Sub => left - right,
        OverflowOp::Mul => left * right,
    };
    exact != wrap(exact as Word, ty).into()
}

pub fn fma(ty: Type, [x, y, z]: [Word; 3]) -> Word {
    match ty {
        Type::F32 => f32::from_word(x).mul_add(f32::from_word(y), f32::from_word(z)).word(),
        _ => f64::from_word(x).mul_add(f64::from_word(y), f64::from_word(z)).word(),
    }
}

/// References compare too, since an object keeps its number.
pub fn compare(op: CompareOp, ty: Type, left: Word, right: Word) -> bool {
    use {CompareOp::*, Ordering::*};
    let order = match (ty, op) {
        (Type::F32 | Type::F64, _) => widened(left, ty).partial_cmp(&widened(right, ty)),
        (_, Ult | Ule | Ugt | Uge) => Some(unsigned(left, ty).cmp(&unsigned(right, ty))),
        _ => Some(left.cmp(&right)),
    };
    match op {
        Eq => matches!(order, Some(Equal)),
        Ne => !matches!(order, Some(Equal)),
        Lt | Ult => matches!(order, Some(Less)),
        Le | Ule => matches!(order, Some(Less | Equal)),
        Gt | Ugt => matches!(order, Some(Greater)),
        Ge | Uge => matches!(order, Some(Greater | Equal)),
    }
}

pub fn convert(conversion: Conversion, word: Word, from: Type, to: Type) -> Word {
    match conversion {
        Conversion::Bitcast => word,
        Conversion::Zext => wrap(unsigned(word, from) as Word, to),
        Conversion::Convert if from.is_float() => convert_float(widened(word, from), to),
        // Going by way of `f64` would round twice.
        Conversion::Convert if to == Type::F32 => (word as f32).word(),
        Conversion::Convert if to == Type::F64 => (word as f64).word(),
        Conversion::Convert => wrap(word, to),
    }
}

/// Rust's `as` saturates and takes NaN to 0, as `convert` does.
fn convert_float(x: f64, to: Type) -> Word {
    match to {
        Type::I8 => (x as i8).into(),
        Type::I16 => (x as i16).into(),
        Type::I32 => (x as i32).into(),
        Type::I64 => x as i64,
        Type::F32 => (x as f32).word(),
        _ => x.word(),
    }
}

/// A number or a `bool`, as `print` shows it.
pub fn show(word: Word, ty: Type) -> String {
    match ty {
        Type::BOOL => (word != 0).to_string(),
        Type::F32 | Type::F64 if widened(word, ty).is_nan() => "nan".to_owned(),
        Type::F32 => format!("{:?}", f32::from_word(word)),
        Type::F64 => format!("{:?}", f64::from_word(word)),
        _ => word.to_string(),
    }
}
