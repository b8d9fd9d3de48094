//! The counters of a fast copy, and the values that follow one.
//!
//! Arithmetic wraps, so all of this holds modulo the width of the counter's type. `limits` makes it
//! exact, by keeping each value that it relies on within that type.

use rustc_hash::FxHashMap;

use super::fast::Fast;
use crate::ir::{BinaryOp, Conversion, Few, Op, UnaryOp, Value};

/// With factors and addends below these, nothing that is made of 32-bit values overflows 64 bits.
const MAX_FACTOR: i64 = 1 << 12;
pub const MAX_ADDEND: i64 = 1 << 32;
const MAX_TERMS: usize = 4;

/// `scale * counter + terms + constant`, in the counter's type.
#[derive(Clone, PartialEq)]
pub struct Linear {
    /// The counter's index among the carried values.
    pub counter: usize,
    pub scale: i64,
    /// Invariants, each with its factor.
    pub terms: Few<(Value, i64)>,
    pub constant: i64,
}

impl Linear {
    pub fn of_counter(counter: usize) -> Self {
        Self { counter, scale: 1, terms: Few::new(), constant: 0 }
    }

    fn times(mut self, factor: i64) -> Option<Self> {
        let factors = self.terms.iter_mut().map(|(_, it)| it).chain([&mut self.scale]);
        for old in factors {
            *old = within(old.checked_mul(factor)?, MAX_FACTOR).filter(|&it| it != 0)?;
        }
        Some(Self { constant: within(self.constant * factor, MAX_ADDEND)?, ..self })
    }
}

fn within(integer: i64, limit: i64) -> Option<i64> {
    (-limit..=limit).contains(&integer).then_some(integer)
}

/// How far each turn moves a counter, in its own direction.
#[derive(Clone, Copy, PartialEq)]
pub enum Stride {
    Fixed(i64),
    /// The gate has to test that it is positive.
    Invariant(Value),
    /// It is anything from zero up to this, by the path that the turn takes.
    AtMost(i64),
}

#[derive(Clone, Copy)]
pub struct Counter {
    /// 1 if it rises, and -1 if it falls.
    pub sign: i64,
    pub stride: Stride,
}

pub struct Counters {
    /// For each carried value, how it counts, if it does.
    pub counters: Vec<Option<Counter>>,
    linear: FxHashMap<Value, Linear>,
    /// What each sign extension of such a value extends.
    widened: FxHashMap<Value, Value>,
}

/// A counter, and the least and the most that the paths to some value have added to it.
type Spread = (usize, i64, i64);

impl Counters {
    pub fn new(fast: &Fast) -> Self {
        let function = fast.function();
        let mut found =
            Self { counters: Vec::new(), linear: FxHashMap::default(), widened: <_>::default() };
        let mut spreads = FxHashMap::<Value, Spread>::default();
        for (index, carried) in fast.carried.iter().enumerate() {
            if function.ty(carried.now).is_integer() {
                found.linear.insert(carried.now, Linear::of_counter(index));
                spreads.insert(carried.now, (index, 0, 0));
            }
        }
        for &block in &fast.blocks {
            let (data, incoming) = (&function.blocks[block], fast.incoming(block));
            for (index, &param) in data.params.iter().enumerate() {
                let args: Few<_> = incoming.iter().map(|edge| edge.args(function)[index]).collect();
                let linear = found.linear.get(&args[0]).cloned();
                let agree = args.iter().all(|arg| found.linear.get(arg) == linear.as_ref());
                found.linear.extend(linear.filter(|_| agree).map(|it| (param, it)));
                let all = args.iter().map(|arg| spreads.get(arg).copied());
                let joined = all.reduce(|one, other| {
                    let ((counter, least, most), (same, low, high)) = one.zip(other)?;
                    (counter == same).then_some((counter, least.min(low), most.max(high)))
                });
                spreads.extend(joined.flatten().map(|it| (param, it)));
            }
            for (result, op) in data.insts.iter().filter_map(|it| Some((it.result?, &it.op))) {
                found.note(fast, result, op);
                spreads.extend(spread(fast, op, &spreads).map(|it| (result, it)));
            }
        }
        let counter = |(index, next)| found.counter(index, next, spreads.get(&next).copied());
        found.counters = fast.carried.iter().map(|it| it.next).enumerate().map(counter).collect();
        found
    }

    /// What `value` is, or is a sign extension of, if that follows a counter.
    pub fn linear(&self, value: Value) -> Option<&Linear> {
        let linear = self.linear.get(self.widened.get(&value).unwrap_or(&value))?;
        self.counters[linear.counter].map(|_| linear)
    }

    fn note(&mut self, fast: &Fast, result: Value, op: &Op) {
        let ty = |value| fast.function().ty(value);
        if let Op::Convert(Conversion::Convert, narrow) = *op
            && self.linear.contains_key(&narrow)
            && ty(result).is_integer()
            && ty(result).size() >= ty(narrow).size()
        {
            self.widened.insert(result, narrow);
        } else if let Some(linear) = self.follow(fast, op) {
            self.linear.insert(result, linear);
        }
    }

    fn follow(&self, fast: &Fast, op: &Op) -> Option<Linear> {
        let function = fast.function();
        let (op, left, right) = match *op {
            Op::Copy(value) => return self.linear.get(&value).cloned(),
            Op::Unary(UnaryOp::Neg, value) => return self.linear.get(&value)?.clone().times(-1),
            Op::Binary(op, left, right) => (op, left, right),
            _ => return None,
        };
        let is_left = fast.is_invariant(right);
        let (varying, fixed) = if is_left { (left, right) } else { (right, left) };
        let linear = self.linear.get(&varying).filter(|_| fast.is_invariant(fixed))?.clone();
        let (mut linear, sign) = match op {
            BinaryOp::Add => (linear, 1),
            BinaryOp::Sub if is_left => (linear, -1),
            BinaryOp::Sub => (linear.times(-1)?, 1),
            BinaryOp::Mul => return linear.times(function.integer(fixed)?),
            BinaryOp::Shl if is_left => {
                let count =
                    function.integer(fixed)?.rem_euclid(8 * function.ty(left).size() as i64);
                return linear.times(1 << count);
            }
            _ => return None,
        };
        match function.integer(fixed) {
            Some(addend) => {
                let sum = linear.constant + sign * within(addend, MAX_ADDEND)?;
                linear.constant = within(sum, MAX_ADDEND)?;
            }
            None => linear.terms.push((fixed, sign)),
        }
        (linear.terms.len() <= MAX_TERMS).then_some(linear)
    }

    /// How the carried value with that index counts, given that a turn leaves it as `next`.
    fn counter(&self, index: usize, next: Value, spread: Option<Spread>) -> Option<Counter> {
        if let Some(Linear { counter, scale: 1, terms, constant: 0 }) = self.linear.get(&next)
            && let &[(stride, sign @ (1 | -1))] = &terms[..]
            && *counter == index
        {
            return Some(Counter { sign, stride: Stride::Invariant(stride) });
        }
        let (_, least, most) = spread.filter(|&(counter, ..)| counter == index)?;
        let (sign, stride) = match (least.signum(), most.signum()) {
            (0, 0) | (-1, 1) => return None,
            (sign, _) if least == most => (sign, Stride::Fixed(most.abs())),
            (_, 1) => (1, Stride::AtMost(most)),
            _ => (-1, Stride::AtMost(-least)),
        };
        Some(Counter { sign, stride })
    }
}

fn spread(fast: &Fast, op: &Op, spreads: &FxHashMap<Value, Spread>) -> Option<Spread> {
    let constant = |value| within(fast.function().integer(value)?, MAX_ADDEND);
    let (value, addend) = match *op {
        Op::Copy(value) => (value, 0),
        Op::Binary(BinaryOp::Add, value, addend) | Op::Binary(BinaryOp::Add, addend, value)
            if let Some(addend) = constant(addend) =>
        {
            (value, addend)
        }
        Op::Binary(BinaryOp::Sub, value, amount) => (value, -constant(amount)?),
        _ => return None,
    };
    let &(counter, least, most) = spreads.get(&value)?;
    Some((counter, within(least + addend, MAX_ADDEND)?, within(most + addend, MAX_ADDEND)?))
}
