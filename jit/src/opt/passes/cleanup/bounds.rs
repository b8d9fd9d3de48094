//! Removes the bounds checks that the comparisons around them already make.
//!
//! For each index it tries to prove `0 <= index` and `index < length`, working back through the
//! branches that dominate the access and through the index's definition. What holds of a block
//! parameter is proved by induction over the edges that assign it. Arithmetic wraps, so a step
//! counts only where a comparison shows that it cannot overflow.
//!
//! ```text
//! test(%i: i64):                  // from 0, or from %next
//!   %more = lt %i, %length
//!   br %more, body, done
//! body:
//!   %x = load %a[%i]              // no check
//!   %next = add %i, 1
//! ```

use cranelift_entity::SecondaryMap;

use crate::ir::{
    BinaryOp, Block, Checks, CompareOp, Conversion, Exit, Function, Inst, Intrinsic, Op, Type,
    Value,
};
use crate::opt::analysis::{
    ControlFlow, Definition, Definitions, Dominators, FlowCache, Incoming, Point,
};

/// How many goals one proof may try.
const MAX_GOALS: u32 = 48;
/// How many of the nearest comparisons of a value it looks at.
const MAX_GUARDS: usize = 16;
/// No array is so long that adding this to its length overflows an `i64`.
const MAX_STRIDE: i64 = 1 << 32;

pub fn remove_checks(function: &mut Function, cache: &FlowCache) {
    let accesses: Vec<_> =
        Point::all(function).filter_map(|(point, inst)| Some((point, checked(inst)?))).collect();
    if accesses.is_empty() {
        return;
    }
    let mut prover = Prover::new(function, cache);
    let proved: Vec<_> = (accesses.into_iter())
        .filter(|&(point, (array, index))| prover.in_bounds(array, index, point.block))
        .collect();
    for (Point { block, index }, _) in proved {
        function.blocks[block].insts[index].checks.remove(Checks::BOUNDS);
    }
}

/// The array and the index of an access that has its bounds check.
fn checked(inst: &Inst) -> Option<(Value, Value)> {
    inst.op.effects().element().filter(|_| inst.checks.contains(Checks::BOUNDS))
}

/// `low < high` or `low <= high`, known because a branch went one way.
#[derive(Clone, Copy)]
struct Guard {
    low: Value,
    high: Value,
    strict: bool,
    signed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// The value is at least this. Each step of a proof lowers it by at most one, so it is never
    /// below the least `i8`.
    AtLeast(i64),
    /// The value is less than the length of this array.
    Below(Value),
    /// The value is at most the length of this array.
    Within(Value),
}

const NOT_NEGATIVE: Goal = Goal::AtLeast(0);

impl Goal {
    fn implies(self, other: Self) -> bool {
        match (self, other) {
            (Self::AtLeast(known), Self::AtLeast(wanted)) => known >= wanted,
            (Self::Below(array), Self::Within(same)) => array == same,
            _ => self == other,
        }
    }
}

/// Where a goal must hold: in a block, or on one of the edges that leave it.
#[derive(Clone, Copy)]
struct At {
    block: Block,
    edge: Option<usize>,
}

struct Prover<'f> {
    function: &'f Function,
    flow: &'f ControlFlow,
    dominators: &'f Dominators,
    definitions: Definitions,
    /// The guards on each value with the blocks that they lead to, in the dominator tree's order.
    guards: SecondaryMap<Value, Vec<(Block, Guard)>>,
    /// The hypotheses of the inductions under way.
    assumed: Vec<(Value, Goal)>,
    goals_left: u32,
}

impl<'f> Prover<'f> {
    fn new(function: &'f Function, cache: &'f FlowCache) -> Self {
        let (flow, dominators) = (cache.flow(function), cache.dominators(function));
        let definitions = Definitions::new(function, flow);
        let (guards, assumed) = (SecondaryMap::new(), Vec::new());
        let mut prover =
            Self { function, flow, dominators, definitions, guards, assumed, goals_left: 0 };
        for block in dominators.preorder(flow) {
            if let &[Incoming { from, edge }] = prover.flow.incoming(block)
                && let Some(guard) = prover.guard_on_edge(from, edge)
            {
                prover.guards[guard.low].push((block, guard));
                prover.guards[guard.high].push((block, guard));
            }
        }
        prover
    }

    fn in_bounds(&mut self, array: Value, index: Value, block: Block) -> bool {
        let at = At { block, edge: None };
        self.goals_left = MAX_GOALS;
        self.prove(index, Goal::Below(self.definitions.original(array)), at)
            && self.prove(index, NOT_NEGATIVE, at)
    }

    fn prove(&mut self, value: Value, goal: Goal, at: At) -> bool {
        let Some(left) = self.goals_left.checked_sub(1) else { return false };
        self.goals_left = left;
        let value = self.unwidened(value);
        self.is_evident(value, goal)
            || self.guards(value, at).into_iter().any(|guard| self.by_guard(value, goal, guard, at))
            || self.by_definition(value, goal, at)
    }

    fn is_evident(&self, value: Value, goal: Goal) -> bool {
        let constant = self.function.integer(value);
        let constants = |array| constant.zip(self.function.integer(self.length_at_birth(array)?));
        self.assumed
            .iter()
            .any(|&(assumed, hypothesis)| assumed == value && hypothesis.implies(goal))
            || match goal {
                Goal::AtLeast(least) => {
                    let is_length =
                        matches!(self.op(value), Some(Op::Intrinsic(Intrinsic::Len { .. })));
                    constant.or(is_length.then_some(0)).is_some_and(|known| known >= least)
                }
                Goal::Within(array) => {
                    self.is_length(value, array) || constants(array).is_some_and(|(x, n)| x <= n)
                }
                Goal::Below(array) => constants(array).is_some_and(|(x, n)| x < n),
            }
    }

    fn length_at_birth(&self, array: Value) -> Option<Value> {
        let &Op::New { length, .. } = self.op(array)? else { return None };
        Some(self.unwidened(length?))
    }

    fn is_length(&self, value: Value, array: Value) -> bool {
        let value = self.unwidened(value);
        matches!(self.op(value), Some(&Op::Intrinsic(Intrinsic::Len { array: of })) if self.definitions.original(of) == array)
            || self.length_at_birth(array) == Some(value)
    }

    /// Whether `value` meets `goal` without being negative.
    fn prove_with_sign(&mut self, value: Value, goal: Goal, at: At) -> bool {
        matches!(goal, Goal::Within(array) if self.is_length(value, array))
            || (self.prove(value, goal, at) && self.prove(value, NOT_NEGATIVE, at))
    }

    fn by_guard(&mut self, value: Value, goal: Goal, guard: Guard, at: At) -> bool {
        let Guard { low, high, strict, signed } = guard;
        match goal {
            Goal::AtLeast(least) if signed => {
                high == value && self.prove(low, Goal::AtLeast(least - i64::from(strict)), at)
            }
            Goal::AtLeast(least) => {
                least <= 0 && low == value && self.prove(high, NOT_NEGATIVE, at)
            }
            _ if low != value => false,
            Goal::Below(array) | Goal::Within(array) => {
                let goal = if strict { Goal::Within(array) } else { goal };
                if signed {
                    self.prove(high, goal, at)
                } else {
                    self.prove_with_sign(high, goal, at)
                }
            }
        }
    }

    fn by_definition(&mut self, value: Value, goal: Goal, at: At) -> bool {
        if let Some(Definition::Parameter(block, index)) = self.definitions.of(value) {
            return self.by_induction(block, index, goal);
        }
        if let Some((x, amount)) = self.as_decrement(value) {
            return match goal {
                Goal::AtLeast(least) => self.prove(x, Goal::AtLeast(least + amount), at),
                Goal::Below(array) | Goal::Within(array) => {
                    self.prove_with_sign(x, Goal::Within(array), at)
                }
            };
        }
        match (self.op(value), goal) {
            (Some(&Op::Binary(op, x, y)), Goal::AtLeast(least)) => {
                least <= 0 && self.gives_no_negative(op, x, y, at)
            }
            (_, Goal::AtLeast(_)) => false,
            (Some(&Op::Binary(op, x, y)), Goal::Below(array) | Goal::Within(array)) => match op {
                BinaryOp::Rem | BinaryOp::Urem => self.prove_with_sign(y, Goal::Within(array), at),
                BinaryOp::And => {
                    self.prove_with_sign(y, goal, at) || self.prove_with_sign(x, goal, at)
                }
                BinaryOp::Shr | BinaryOp::Ushr => self.prove_with_sign(x, goal, at),
                BinaryOp::Min => self.prove(y, goal, at) || self.prove(x, goal, at),
                _ => false,
            },
            // Narrowing a length, as Java does, never makes it larger.
            (Some(&Op::Convert(Conversion::Convert, x)), _) if self.function.ty(x).is_integer() => {
                self.prove_with_sign(x, goal, at)
            }
            _ => false,
        }
    }

    /// `x` and the amount, if `value` is `x` less a small positive constant.
    fn as_decrement(&self, value: Value) -> Option<(Value, i64)> {
        let (x, amount) = match *self.op(value)? {
            Op::Binary(BinaryOp::Sub, x, y) => (x, self.function.integer(y)?),
            Op::Binary(BinaryOp::Add, x, y) => (x, self.function.integer(y)?.checked_neg()?),
            _ => return None,
        };
        (1..=MAX_STRIDE).contains(&amount).then_some((x, amount))
    }

    fn by_induction(&mut self, block: Block, index: usize, goal: Goal) -> bool {
        // The array must be the same one on every edge.
        let is_fixed = |array| {
            let made_in = self.definitions.of(array).map(Definition::block);
            made_in.is_none_or(|made| made != block && self.dominators.dominates(made, block))
        };
        let edges = self.flow.incoming(block).len();
        if matches!(goal, Goal::Below(array) | Goal::Within(array) if !is_fixed(array))
            || !(1..=self.goals_left as usize).contains(&edges)
        {
            return false;
        }
        let function = self.function;
        self.assumed.push((function.blocks[block].params[index], goal));
        let proved = (0..edges).all(|number| {
            let Incoming { from, edge } = self.flow.incoming(block)[number];
            let at = At { block: from, edge: Some(edge) };
            let edge = function.blocks[from].terminator.exit.edge(edge);
            edge.is_some_and(|edge| self.prove(edge.args[index], goal, at))
        });
        self.assumed.pop();
        proved
    }

    fn gives_no_negative(&mut self, op: BinaryOp, x: Value, y: Value, at: At) -> bool {
        let goal = NOT_NEGATIVE;
        match op {
            BinaryOp::Add => [(x, y), (y, x)].into_iter().any(|(counter, step)| {
                self.steps_safely(counter, step, at) && self.prove(counter, goal, at)
            }),
            BinaryOp::And | BinaryOp::Max => self.prove(y, goal, at) || self.prove(x, goal, at),
            BinaryOp::Min | BinaryOp::Div => self.prove(y, goal, at) && self.prove(x, goal, at),
            BinaryOp::Rem | BinaryOp::Shr | BinaryOp::Ushr => self.prove(x, goal, at),
            BinaryOp::Urem => self.prove(y, goal, at),
            _ => false,
        }
    }

    /// Whether `counter + step` is larger than `counter`.
    fn steps_safely(&self, counter: Value, step: Value, at: At) -> bool {
        let Some(step @ 1..=MAX_STRIDE) = self.function.integer(step) else { return false };
        let ty = self.function.ty(counter);
        let counter = self.unwidened(counter);
        let leaves_room = |limit| match self.op(limit) {
            Some(Op::Intrinsic(Intrinsic::Len { .. })) => ty == Type::I64,
            _ => step == 1 && self.function.ty(limit).size() <= ty.size(),
        };
        (self.guards(counter, at).into_iter()).any(|guard| {
            guard.low == counter && guard.strict && guard.signed && leaves_room(guard.high)
        })
    }

    /// The guards on `value` that hold there, the nearest first.
    fn guards(&self, value: Value, at: At) -> Vec<Guard> {
        let position = |block| self.dominators.subtree(block).start;
        let all = &self.guards[value];
        let earlier = &all[..all.partition_point(|&(b, _)| position(b) <= position(at.block))];
        let nearest = earlier.iter().rev().take(MAX_GUARDS);
        let dominating = nearest.filter(|&&(block, _)| self.dominators.dominates(block, at.block));
        let on_edge = at.edge.and_then(|edge| self.guard_on_edge(at.block, edge));
        on_edge.into_iter().chain(dominating.map(|&(_, guard)| guard)).collect()
    }

    fn guard_on_edge(&self, from: Block, edge: usize) -> Option<Guard> {
        use CompareOp::*;
        let Exit::Branch { condition, .. } = self.function.blocks[from].terminator.exit else {
            return None;
        };
        let &Op::Compare(op, left, right) = self.op(condition)? else { return None };
        if matches!(op, Eq | Ne) || !self.function.ty(left).is_integer() {
            return None;
        }
        let holds = edge == 0;
        let ascending = matches!(op, Lt | Le | Ult | Ule) == holds;
        let (low, high) = if ascending { (left, right) } else { (right, left) };
        Some(Guard {
            low: self.unwidened(low),
            high: self.unwidened(high),
            strict: matches!(op, Lt | Gt | Ult | Ugt) == holds,
            signed: matches!(op, Lt | Le | Gt | Ge),
        })
    }

    /// Sign extension keeps both the signed and the unsigned order.
    fn unwidened(&self, value: Value) -> Value {
        let widens =
            |from: Type| from.is_integer() && from.size() <= self.function.ty(value).size();
        match self.op(value) {
            Some(&Op::Convert(Conversion::Convert, x)) if widens(self.function.ty(x)) => x,
            _ => value,
        }
    }

    fn op(&self, value: Value) -> Option<&'f Op> {
        self.definitions.op(self.function, value)
    }
}
