//! Which arrays are too short to use cards.

use unbar_runtime::abi::MAX_UNCARDED_LENGTH;

use crate::ir::{BinaryOp, Constant, Function, Intrinsic, Op, Place};
use crate::opt::analysis::proof::{Input, Property, Rule};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

const LIMIT: i64 = MAX_UNCARDED_LENGTH as i64;

/// An integer is short if it is at most the limit: a negative length traps. A reference is short
/// unless it is an array with more elements than that.
pub struct Short;

impl Property for Short {
    fn of_constant(&self, constant: Constant) -> bool {
        match constant {
            Constant::Integer(integer) => integer <= LIMIT,
            Constant::Null => true,
            Constant::Float(_) | Constant::String(_) => false,
        }
    }

    fn of_result(&self, function: &Function, op: &Op) -> Rule {
        let is_mask = |value| function.integer(value).is_some_and(|n| (0..=LIMIT).contains(&n));
        match *op {
            #[cfg(test)]
            Op::New { .. } if planted::is_active(Flaw::NoCards) => Rule::Holds,
            Op::New { length: None, .. } => Rule::Holds,
            Op::New { length: Some(operand), .. }
            | Op::Intrinsic(Intrinsic::Len { array: operand }) => {
                Rule::Follows(Input::Operand(operand))
            }
            Op::Binary(BinaryOp::Min, left, right) => {
                Rule::FollowsEither(Input::Operand(left), Input::Operand(right))
            }
            Op::Binary(BinaryOp::And, left, right) if is_mask(left) || is_mask(right) => {
                Rule::Holds
            }
            Op::Load { place: Place::Element { array, .. }, .. }
                if !function.ty(array).element().is_some_and(|ty| ty.is_reference()) =>
            {
                Rule::Fails
            }
            Op::Load { place, .. } => Rule::Follows(Input::Contents(place)),
            _ => Rule::Fails,
        }
    }
}
