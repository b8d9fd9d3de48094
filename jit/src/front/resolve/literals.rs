//! Gives literals their types.

use super::{Pools, Resolved};
use crate::front::syntax::{Operand, Problem, Span, Term};
use crate::ir::{Constant, Module, Type};

/// The type of a literal that has the same one in every place.
pub fn own_type(term: &Term) -> Option<Type> {
    match term {
        Term::Bool(_) => Some(Type::BOOL),
        Term::String(_) => Some(Type::STRING),
        Term::Variable(_) | Term::Integer(_) | Term::Float { .. } | Term::Null => None,
    }
}

/// The literal as a `wanted` if it can be one, and otherwise as whatever it is alone, which leaves
/// the complaint to the typing rules.
pub fn constant(
    literal: &Operand,
    wanted: Option<Type>,
    module: &Module,
    pools: &mut Pools,
) -> Resolved<(Constant, Type)> {
    let span = literal.span;
    let single = |float: f32| (Constant::Float(float.to_bits().into()), Type::F32);
    let double = |float: f64| (Constant::Float(float.to_bits()), Type::F64);
    Ok(match (&literal.term, wanted) {
        (&Term::Integer(value), Some(Type::F32)) => single(value as f32),
        (&Term::Integer(value), Some(Type::F64)) => double(value as f64),
        (&Term::Integer(value), _) => {
            let ty = wanted.filter(|ty| ty.is_integer()).unwrap_or(Type::I64);
            (Constant::Integer(integer(value, ty, span)?), ty)
        }
        (&Term::Float { single: value, double: exact }, Some(Type::F32)) => {
            if value.is_infinite() && exact.is_finite() {
                let message = format!("{exact:e} does not fit `f32`");
                return Err(Problem::new(span, message).hint("infinity is written `inf`"));
            }
            single(value)
        }
        (&Term::Float { double: value, .. }, _) => double(value),
        (&Term::Bool(value), _) => (Constant::Integer(value.into()), Type::BOOL),
        (Term::String(bytes), _) => (Constant::String(pools.string(bytes)), Type::STRING),
        (Term::Null, Some(ty)) if ty.is_reference() => (Constant::Null, ty),
        (Term::Null, Some(ty)) => {
            let message = format!("expected `{}`, found `null`", module.type_name(ty));
            return Err(Problem::new(span, message).hint("only references can be null"));
        }
        (Term::Null, None) => {
            return Err(Problem::new(span, "nothing here gives `null` a type")
                .hint("put it in a variable with a declared type, as in `%x: Object = null`"));
        }
        (Term::Variable(_), _) => return Err(Problem::new(span, "expected a literal")),
    })
}

/// Sign-extends a literal that fits the integer type `ty`, read as signed or as unsigned.
pub fn integer(value: i128, ty: Type, span: Span) -> Resolved<i64> {
    let bits = ty.size() * 8;
    let (least, most) = (-1 << (bits - 1), (1 << bits) - 1);
    if !(least..=most).contains(&value) {
        return Err(Problem::new(span, format!("{value} does not fit `i{bits}`"))
            .hint(format!("the range is {least} to {most}")));
    }
    Ok((value as i64) << (64 - bits) >> (64 - bits))
}
