//! The interval in which one value that follows a counter must stay, and the gate's tests of it.
//!
//! The gate computes the value in 64 bits. While that lies within the value's own type, the two are
//! equal, so each interval is cut down to the type. The value moves one way only. So if it starts inside
//! the interval, it stays there until it has covered the distance to the end that lies ahead.

use super::counters::Linear;
use super::gate::Gate;
use crate::ir::{BinaryOp, CompareOp, Op, Type, Value};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// No array is longer.
const MAX_LENGTH: i128 = 1 << 48;
/// A 64-bit counter that is within this of zero cannot wrap in a stretch.
const MAX_COUNT: i128 = 1 << 62;

/// The direction of an end: 1 for the upper one, and -1 for the lower.
pub type Side = i64;

/// A value that the interval does not reach.
#[derive(Clone, Copy)]
struct End {
    side: Side,
    /// An `i64` of the gate. If that is a constant, it is as far as it can be.
    value: Value,
    /// The most that `side * value` can be.
    furthest: i128,
}

pub struct Interval {
    pub linear: Linear,
    ty: Type,
    /// The way that the value moves.
    pub heading: Side,
    /// The sum of its invariant terms, and the whole value in the first turn.
    pub offset: Value,
    pub first: Value,
    ends: Vec<End>,
}

/// The most that `side * x` can be for an `x` of that type.
fn extreme(ty: Type, side: Side) -> i128 {
    (1 << (8 * ty.size() - 1)) - i128::from(side > 0)
}

impl Interval {
    /// `count` is the counter in the first turn, as an `i64`, and `sign` its direction.
    pub fn new(gate: &mut Gate, linear: &Linear, ty: Type, count: Value, sign: i64) -> Self {
        let mut offset = gate.word(0);
        for &(term, factor) in &linear.terms {
            let term = gate.widen(term);
            let product = gate.with_constant(BinaryOp::Mul, term, factor);
            offset = gate.binary(BinaryOp::Add, offset, product);
        }
        let scaled = gate.with_constant(BinaryOp::Mul, count, linear.scale);
        let sum = gate.binary(BinaryOp::Add, scaled, offset);
        let first = gate.with_constant(BinaryOp::Add, sum, linear.constant);
        let heading = sign * linear.scale.signum();
        Self { linear: linear.clone(), ty, heading, offset, first, ends: Vec::new() }
    }

    pub fn keep_inside(&mut self, gate: &mut Gate, array: Value) {
        self.end_at(gate, -1, 1);
        #[cfg(test)]
        if planted::is_active(Flaw::IgnoresLengths) {
            return;
        }
        self.ends.push(End { side: 1, value: gate.length(array), furthest: MAX_LENGTH });
    }

    /// The comparison is no `Eq`, `Ugt` or `Uge`.
    pub fn keep_comparing(&mut self, gate: &mut Gate, op: CompareOp, other: Value) {
        use CompareOp::*;
        let side = match op {
            Ne => self.heading,
            Gt | Ge => -1,
            _ => 1,
        };
        let mut furthest = match gate.function.integer(other) {
            Some(constant) => i128::from(constant) * i128::from(side),
            None => extreme(gate.function.ty(other), side),
        };
        let mut value = gate.widen(other);
        if matches!(op, Le | Ge | Ule) {
            // If this wraps, the interval is empty.
            (value, furthest) = (gate.with_constant(BinaryOp::Add, value, side), furthest + 1);
        } else if op == Ne {
            let condition = gate.compare(if side > 0 { Le } else { Ge }, self.first, value);
            let beyond = self.beyond_type(side);
            let no = gate.word((beyond * i128::from(side)) as i64);
            value = gate.value("limit", Type::I64, Op::Select { condition, yes: value, no });
            furthest = furthest.max(beyond);
        }
        self.ends.push(End { side, value, furthest });
        if matches!(op, Ult | Ule) {
            self.end_at(gate, -1, 1);
        }
    }

    /// Ends a counter's own interval early enough that a turn which moves it by `stride` does not
    /// wrap.
    pub fn leave_room(&mut self, gate: &mut Gate, stride: i64) {
        let furthest = (extreme(self.ty, self.heading) + 1 - i128::from(stride)).min(MAX_COUNT);
        self.end_at(gate, self.heading, furthest);
    }

    fn beyond_type(&self, side: Side) -> i128 {
        (extreme(self.ty, side) + 1).min(MAX_COUNT)
    }

    /// Keeps `side * value` below `furthest`, unless another end already does.
    fn end_at(&mut self, gate: &mut Gate, side: Side, furthest: i128) {
        if !self.ends.iter().any(|end| end.side == side && end.furthest <= furthest) {
            self.ends.retain(|end| end.side != side || gate.function.integer(end.value).is_none());
            let value = gate.word((furthest * i128::from(side)) as i64);
            self.ends.push(End { side, value, furthest });
        }
    }

    /// Cuts the interval down to the value's type, once it has all its other ends.
    pub fn close(&mut self, gate: &mut Gate) {
        let (ahead, behind) = (self.heading, -self.heading);
        let Linear { scale, ref terms, constant, .. } = self.linear;
        let starts_in_type = scale == 1 && terms.is_empty() && constant * behind <= 0;
        if self.ty != Type::I64 && !starts_in_type {
            self.end_at(gate, behind, self.beyond_type(behind));
        }
        let can_wrap = self.ty != Type::I64;
        #[cfg(test)]
        let can_wrap = can_wrap && !planted::is_active(Flaw::NeverWraps);
        if can_wrap || self.ends.iter().all(|end| end.side != ahead) {
            self.end_at(gate, ahead, self.beyond_type(ahead));
        }
    }

    /// Whether it is its counter's interval, moved by an amount that cannot wrap in 64 bits.
    pub fn is_shifted(&self) -> bool {
        let is_near = |end: &End| end.furthest.abs() <= MAX_LENGTH;
        self.linear.scale == 1 && self.ty != Type::I64 && self.ends.iter().all(is_near)
    }

    /// Makes the counter's own interval stand for a shifted one too, which then needs no tests.
    pub fn absorb(&mut self, gate: &mut Gate, shifted: Self) {
        let Linear { ref terms, constant, .. } = shifted.linear;
        for End { side, value, furthest } in shifted.ends {
            let furthest = furthest - i128::from(side * constant);
            if terms.is_empty() && gate.function.integer(value).is_some() {
                self.end_at(gate, side, furthest);
            } else {
                let value = gate.with_constant(BinaryOp::Sub, value, constant);
                let value = gate.binary(BinaryOp::Sub, value, shifted.offset);
                let furthest = if terms.is_empty() { furthest } else { MAX_COUNT };
                self.ends.push(End { side, value, furthest });
            }
        }
    }

    /// Tests the first turn. Gives a distance: the value stays inside while the counter has gone less far.
    pub fn test(&self, gate: &mut Gate) -> Value {
        let (ahead, behind, scale) = (self.heading, -self.heading, self.linear.scale);
        self.nearest(gate, behind);
        let end = self.nearest(gate, ahead).expect("a closed interval has that end");
        let [from, to] = if ahead > 0 { [self.first, end] } else { [end, self.first] };
        let distance = gate.binary(BinaryOp::Sub, to, from);
        let one = gate.word(1);
        let starts_near = self.ends.iter().any(|end| end.side == behind && end.furthest <= 1);
        let ends_near = self.ends.iter().any(|end| end.side == ahead && end.furthest <= MAX_COUNT);
        if !(ends_near && (starts_near || self.ty != Type::I64)) {
            // The subtraction may have wrapped.
            gate.require_that(distance, CompareOp::Ge, one);
        }
        if scale.abs() == 1 {
            return distance;
        }
        let before_last = gate.binary(BinaryOp::Sub, distance, one);
        let steps = gate.with_constant(BinaryOp::Udiv, before_last, scale.abs());
        gate.binary(BinaryOp::Add, steps, one)
    }

    /// Gives the nearest end on that side, after a test that the first value is short of it.
    fn nearest(&self, gate: &mut Gate, side: Side) -> Option<Value> {
        let (nearer, short_of) =
            if side > 0 { (BinaryOp::Min, CompareOp::Lt) } else { (BinaryOp::Max, CompareOp::Gt) };
        let ends = self.ends.iter().filter(|end| end.side == side).map(|end| end.value);
        let nearest = ends.reduce(|one, other| gate.binary(nearer, one, other))?;
        gate.require_that(self.first, short_of, nearest);
        Some(nearest)
    }
}
