//! Arithmetic on constants.
//!
//! It declines whatever traps, whatever the target's maths library computes, and any NaN result,
//! whose bits are the processor's choice.

use crate::ir::{BinaryOp, CompareOp, Constant, Conversion, OverflowOp, Type, UnaryOp};

/// A constant number with its type.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(Integer),
    /// An `f32` is widened. Rounding a result twice is harmless, since `f64` has more than twice
    /// its digits.
    Float(f64),
}

#[derive(Clone, Copy)]
pub struct Integer {
    signed: i128,
    unsigned: i128,
}

impl Number {
    pub fn new(constant: Constant, ty: Type) -> Option<Self> {
        match constant {
            Constant::Integer(integer) => {
                let signed = i128::from(integer);
                Some(Self::Integer(Integer { signed, unsigned: signed.rem_euclid(1 << width(ty)) }))
            }
            Constant::Float(bits) if ty == Type::F32 => {
                Some(Self::Float(f32::from_bits(bits as u32).into()))
            }
            Constant::Float(bits) => Some(Self::Float(f64::from_bits(bits))),
            Constant::Null | Constant::String(_) => None,
        }
    }
}

fn width(ty: Type) -> u32 {
    ty.size() * 8
}

fn integer(exact: i128, ty: Type) -> Option<Constant> {
    let unused = i128::BITS - width(ty);
    let wrapped = if ty == Type::BOOL { exact & 1 } else { exact << unused >> unused };
    Some(Constant::Integer(wrapped as i64))
}

fn float(x: f64, ty: Type) -> Option<Constant> {
    let bits = if ty == Type::F32 { (x as f32).to_bits().into() } else { x.to_bits() };
    (!x.is_nan()).then_some(Constant::Float(bits))
}

pub fn unary(op: UnaryOp, operand: Number, ty: Type) -> Option<Constant> {
    match (op, operand) {
        (UnaryOp::Neg, Number::Integer(x)) => integer(-x.signed, ty),
        (UnaryOp::Not, Number::Integer(x)) => integer(!x.signed, ty),
        (UnaryOp::Abs, Number::Integer(x)) => integer(x.signed.abs(), ty),
        (UnaryOp::Popcount, Number::Integer(x)) => integer(x.unsigned.count_ones().into(), ty),
        (UnaryOp::Clz, Number::Integer(x)) => {
            integer((x.unsigned.leading_zeros() + width(ty) - i128::BITS).into(), ty)
        }
        (UnaryOp::Ctz, Number::Integer(x)) => {
            integer(x.unsigned.trailing_zeros().min(width(ty)).into(), ty)
        }
        (UnaryOp::Trunc, Number::Float(x)) => float(x.trunc(), ty),
        (UnaryOp::Nearest, Number::Float(x)) => float(x.round_ties_even(), ty),
        (UnaryOp::Neg, Number::Float(x)) => float(-x, ty),
        (UnaryOp::Abs, Number::Float(x)) => float(x.abs(), ty),
        (UnaryOp::Sqrt, Number::Float(x)) => float(x.sqrt(), ty),
        (UnaryOp::Floor, Number::Float(x)) => float(x.floor(), ty),
        (UnaryOp::Ceil, Number::Float(x)) => float(x.ceil(), ty),
        _ => None,
    }
}

pub fn binary(op: BinaryOp, left: Number, right: Number, ty: Type) -> Option<Constant> {
    match (op, left, right) {
        (_, Number::Integer(x), Number::Integer(y)) => integer(exact(op, x, y, ty)?, ty),
        (BinaryOp::Add, Number::Float(x), Number::Float(y)) => float(x + y, ty),
        (BinaryOp::Sub, Number::Float(x), Number::Float(y)) => float(x - y, ty),
        (BinaryOp::Mul, Number::Float(x), Number::Float(y)) => float(x * y, ty),
        (BinaryOp::Div, Number::Float(x), Number::Float(y)) => float(x / y, ty),
        _ => None,
    }
}

/// What overflows 128 bits is beyond the width of the result.
fn exact(op: BinaryOp, x: Integer, y: Integer, ty: Type) -> Option<i128> {
    let count = y.signed.rem_euclid(width(ty).into());
    Some(match op {
        BinaryOp::Add => x.signed + y.signed,
        BinaryOp::Sub => x.signed - y.signed,
        BinaryOp::Mul => x.signed * y.signed,
        BinaryOp::Div => x.signed.checked_div(y.signed)?,
        BinaryOp::Rem => x.signed.checked_rem(y.signed)?,
        BinaryOp::Udiv => x.unsigned.checked_div(y.unsigned)?,
        BinaryOp::Urem => x.unsigned.checked_rem(y.unsigned)?,
        BinaryOp::And => x.signed & y.signed,
        BinaryOp::Or => x.signed | y.signed,
        BinaryOp::Xor => x.signed ^ y.signed,
        BinaryOp::Shl => x.signed << count,
        BinaryOp::Shr => x.signed >> count,
        BinaryOp::Ushr => x.unsigned >> count,
        BinaryOp::Min => x.signed.min(y.signed),
        BinaryOp::Max => x.signed.max(y.signed),
        BinaryOp::Mulhi => (x.signed * y.signed) >> width(ty),
        BinaryOp::Umulhi => x.unsigned.wrapping_mul(y.unsigned) >> width(ty),
        BinaryOp::Rotl => x.unsigned << count | x.unsigned >> (i128::from(width(ty)) - count),
        BinaryOp::Rotr => x.unsigned >> count | x.unsigned << (i128::from(width(ty)) - count),
        BinaryOp::Pow | BinaryOp::Copysign => return None,
    })
}

pub fn overflows(op: OverflowOp, left: Number, right: Number, ty: Type) -> Option<Constant> {
    let (Number::Integer(x), Number::Integer(y)) = (left, right) else { return None };
    let fits = matches!(exact(op.plain(), x, y, ty)? >> (width(ty) - 1), 0 | -1);
    Some(Constant::Integer((!fits).into()))
}

/// The integer that leaves the other operand of `op` as it is, when it is on the right, and whether
/// it does so on the left too.
pub fn identity(op: BinaryOp, ty: Type) -> Option<(i64, bool)> {
    use BinaryOp::*;
    match op {
        Add | Or | Xor => Some((0, true)),
        Sub | Shl | Shr | Ushr | Rotl | Rotr => Some((0, false)),
        Mul => Some((1, true)),
        Div | Udiv => Some((1, false)),
        And => Some((if ty == Type::BOOL { 1 } else { -1 }, true)),
        Rem | Urem | Min | Max | Pow | Mulhi | Umulhi | Copysign => None,
    }
}

pub fn compare(op: CompareOp, left: Number, right: Number) -> Option<bool> {
    use CompareOp::*;
    match (op, left, right) {
        (Ult | Ule | Ugt | Uge, Number::Integer(x), Number::Integer(y)) => {
            Some(holds(op, x.unsigned, y.unsigned))
        }
        (_, Number::Integer(x), Number::Integer(y)) => Some(holds(op, x.signed, y.signed)),
        (_, Number::Float(x), Number::Float(y)) => Some(holds(op, x, y)),
        _ => None,
    }
}

pub fn holds<T: PartialOrd>(op: CompareOp, x: T, y: T) -> bool {
    match op {
        CompareOp::Eq => x == y,
        CompareOp::Ne => x != y,
        CompareOp::Lt | CompareOp::Ult => x < y,
        CompareOp::Le | CompareOp::Ule => x <= y,
        CompareOp::Gt | CompareOp::Ugt => x > y,
        CompareOp::Ge | CompareOp::Uge => x >= y,
    }
}

pub fn convert(how: Conversion, operand: Number, to: Type) -> Option<Constant> {
    match (how, operand, to) {
        (Conversion::Bitcast, ..) => None,
        (Conversion::Zext, Number::Integer(x), _) => integer(x.unsigned, to),
        (_, Number::Integer(x), Type::F32) => float((x.signed as f32).into(), to),
        (_, Number::Integer(x), Type::F64) => float(x.signed as f64, to),
        (_, Number::Integer(x), _) => integer(x.signed, to),
        (_, Number::Float(x), Type::F32 | Type::F64) => float(x, to),
        (_, Number::Float(x), _) => {
            let limit = 1 << (width(to) - 1);
            integer((x as i128).clamp(-limit, limit - 1), to)
        }
    }
}
