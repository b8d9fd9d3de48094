//! Finds the integers that are too small to be boxed, and the operations that cannot overflow.
//!
//! Each integer has a range, from its operation and from the comparisons and accesses on the way to a use. That
//! of a loop's parameter starts as what enters the loop. Whenever a back edge passes more, that end of
//! it grows to the end of the narrow integers, and then to that of its type.
//!
//! What it finds holds only where the instruction stands, so no later pass may move such a `pack` up.
//!
//! ```text
//! test(%i: i64):                // starts as 0
//!   %more = lt %i, %length
//!   br %more, body, done
//! body:
//!   %v = pack %i                // needs no box, so it is no safepoint
//! ```

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use unbar_runtime::abi::any::{ADDRESS_BITS, NARROW_BITS};

use crate::ir::{
    BinaryOp, Block, CompareOp, Constant, Conversion, Exit, Few, Function, Inst, Intrinsic, Op,
    Type, UnaryOp, Value,
};
use crate::opt::Unit;
use crate::opt::analysis::{ControlFlow, Definitions, Dominators, Incoming, Point, implied_tests};

/// After so many rounds, each loop's parameters may be anything.
const MAX_ROUNDS: usize = 6;
/// The most comparisons that are kept of one value.
const MAX_TESTS: usize = 8;

/// A range of integers, with both its ends. It is empty in code that cannot run.
#[derive(Clone, Copy, PartialEq, Eq)]
struct IntRange(i128, i128);

impl IntRange {
    const NARROW: Self = Self::signed(NARROW_BITS);
    /// Half of all the addresses is far more than the largest heap.
    const LENGTH: Self = Self(0, 1 << (ADDRESS_BITS - 1));

    const fn signed(bits: u32) -> Self {
        Self(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    fn of(ty: Type) -> Self {
        if ty == Type::BOOL { Self(0, 1) } else { Self::signed(8 * ty.size()) }
    }

    fn contains(self, other: Self) -> bool {
        self.0 <= other.0 && other.1 <= self.1
    }

    fn join(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn magnitude(self) -> i128 {
        self.0.abs().max(self.1.abs())
    }

    /// The part of it that compares so with some member of `other`.
    fn where_it_is(self, op: CompareOp, other: Self) -> Self {
        let Self(least, most) = match op {
            CompareOp::Eq => other,
            CompareOp::Lt => Self(self.0, other.1 - 1),
            CompareOp::Le => Self(self.0, other.1),
            CompareOp::Gt => Self(other.0 + 1, self.1),
            CompareOp::Ge => Self(other.0, self.1),
            CompareOp::Ult if other.0 >= 0 => Self(0, other.1 - 1),
            CompareOp::Ule if other.0 >= 0 => Self(0, other.1),
            _ => self,
        };
        Self(self.0.max(least), self.1.min(most))
    }

    /// The range of the exact result, before it wraps.
    fn binary(op: BinaryOp, x: Self, y: Self, ty: Type) -> Option<Self> {
        let count = (y.0 == y.1).then(|| y.0.rem_euclid((8 * ty.size()).into()));
        Some(match op {
            BinaryOp::Add => Self(x.0 + y.0, x.1 + y.1),
            BinaryOp::Sub => Self(x.0 - y.1, x.1 - y.0),
            BinaryOp::Mul => {
                let corners = [x.0 * y.0, x.0 * y.1, x.1 * y.0, x.1 * y.1];
                Self(corners.into_iter().min()?, corners.into_iter().max()?)
            }
            BinaryOp::Div => Self(-x.magnitude(), x.magnitude()),
            BinaryOp::Rem if x.0 >= 0 => Self(0, y.magnitude() - 1),
            BinaryOp::Rem => Self(1 - y.magnitude(), y.magnitude() - 1),
            BinaryOp::Urem if y.0 >= 0 => Self(0, y.1 - 1),
            BinaryOp::And => Self(0, [x, y].iter().filter(|it| it.0 >= 0).map(|it| it.1).min()?),
            BinaryOp::Or | BinaryOp::Xor if x.0 >= 0 && y.0 >= 0 => Self(0, x.1 + y.1),
            BinaryOp::Shl => Self(x.0 << count?, x.1 << count?),
            BinaryOp::Shr => Self(x.0 >> count?, x.1 >> count?),
            BinaryOp::Ushr => Self(0, (2 * Self::of(ty).1 + 1) >> count?),
            BinaryOp::Min => Self(x.0.min(y.0), x.1.min(y.1)),
            BinaryOp::Max => Self(x.0.max(y.0), x.1.max(y.1)),
            _ => return None,
        })
    }
}

pub fn run(unit: &mut Unit) {
    for &id in unit.calls().reachable() {
        if may_gain(&unit.module().functions[id]) {
            apply(unit.function_mut(id));
        }
    }
}

fn may_gain(function: &Function) -> bool {
    function.insts().any(|it| matches!(it.op, Op::Pack { may_box: true, .. } | Op::Overflows(..)))
}

/// Returns whether it decided a test for overflow.
pub fn apply(function: &mut Function) -> bool {
    if !may_gain(function) {
        return false;
    }
    let flow = ControlFlow::new(function);
    let ranges = Ranges::find(function, &flow);
    let is_small = |&(point, inst): &(Point, &Inst)| {
        let at = |value| ranges.at(value, point);
        match inst.op {
            Op::Pack { value, may_box: true } => IntRange::NARROW.contains(at(value)),
            Op::Overflows(op, x, y) => IntRange::binary(op.plain(), at(x), at(y), function.ty(x))
                .is_some_and(|exact| IntRange::of(function.ty(x)).contains(exact)),
            _ => false,
        }
    };
    let small: Vec<_> = Point::all(function).filter(is_small).map(|(point, _)| point).collect();
    let (no, mut has_decided) = (function.add_constant(Constant::Integer(0), Type::BOOL), false);
    for Point { block, index } in small {
        match &mut function.blocks[block].insts[index].op {
            Op::Pack { may_box, .. } => *may_box = false,
            test => (*test, has_decided) = (Op::Copy(no), true),
        }
    }
    has_decided
}

/// A value, and how it compares with another.
type Test = (Value, CompareOp, Value);

struct Ranges<'f> {
    function: &'f Function,
    flow: &'f ControlFlow,
    dominators: Dominators,
    definitions: Definitions,
    /// The range of each variable where it is defined.
    defined: SecondaryMap<Value, Option<IntRange>>,
    /// For each value, the blocks from which on a test of it holds.
    tests: FxHashMap<Value, Vec<(Block, Test)>>,
    /// The first access that has each value as its index.
    accesses: FxHashMap<Value, Point>,
}

impl<'f> Ranges<'f> {
    fn find(function: &'f Function, flow: &'f ControlFlow) -> Self {
        let mut ranges = Self {
            function,
            flow,
            dominators: Dominators::new(function, flow),
            definitions: Definitions::new(function, flow),
            defined: SecondaryMap::new(),
            tests: FxHashMap::default(),
            accesses: FxHashMap::default(),
        };
        for &block in flow.order() {
            for (index, inst) in function.blocks[block].insts.iter().enumerate() {
                if let Some((_, value)) = inst.op.effects().element() {
                    ranges.accesses.entry(value).or_insert(Point { block, index });
                }
            }
            let &[only] = flow.incoming(block) else { continue };
            for test in ranges.tests_on(only) {
                let known = ranges.tests.entry(test.0).or_default();
                known.extend((known.len() < MAX_TESTS).then_some((block, test)));
            }
        }
        for round in 0..=MAX_ROUNDS {
            flow.order().iter().for_each(|&block| ranges.block(block, round == MAX_ROUNDS));
            if !ranges.widen() {
                break;
            }
        }
        ranges
    }

    /// What taking that edge shows.
    fn tests_on(&self, Incoming { from, edge }: Incoming) -> Few<Test> {
        let Exit::Branch { condition, .. } = self.function.blocks[from].terminator.exit else {
            return Few::new();
        };
        let mut tests = Few::new();
        for (test, outcome) in implied_tests(self.function, &self.definitions, condition, edge == 0)
        {
            if let Op::Compare(op, x, y) = *test
                && self.function.ty(x).is_integer()
            {
                let op = if outcome { op } else { op.negated() };
                tests.extend([(x, op, y), (y, op.swapped(), x)]);
            }
        }
        tests
    }

    fn block(&mut self, block: Block, gives_up: bool) {
        let function = self.function;
        let data = &function.blocks[block];
        let is_header = self.flow.latches(block).next().is_some();
        for (index, &param) in data.params.iter().enumerate() {
            if function.ty(param).is_integer() {
                let forward = self.flow.forward_edges(block);
                let passed = forward.map(|way| self.passed(way, index, param));
                let assumed = self.defined[param].filter(|_| is_header);
                let range = passed.chain(assumed).reduce(IntRange::join);
                self.defined[param] = range.filter(|_| !(is_header && gives_up));
            }
        }
        for (index, inst) in data.insts.iter().enumerate() {
            let Some(result) = inst.result.filter(|&it| function.ty(it).is_integer()) else {
                continue;
            };
            let ty = function.ty(result);
            let exact = self.result(&inst.op, ty, Point { block, index });
            self.defined[result] =
                exact.filter(|&it| it.0 <= it.1 && IntRange::of(ty).contains(it));
        }
    }

    /// Returns whether a back edge passed more than was assumed.
    fn widen(&mut self) -> bool {
        let (function, flow, mut has_grown) = (self.function, self.flow, false);
        for &block in flow.order() {
            for way in flow.back_edges(block) {
                for (index, &param) in function.blocks[block].params.iter().enumerate() {
                    let Some(assumed) = self.defined[param] else { continue };
                    let (all, passed) =
                        (IntRange::of(function.ty(param)), self.passed(way, index, param));
                    let steps =
                        [assumed, IntRange::NARROW, all].into_iter().filter(|&it| all.contains(it));
                    let least = steps.clone().map(|it| it.0).find(|&it| it <= passed.0);
                    let most = steps.map(|it| it.1).find(|&it| it >= passed.1);
                    let wider =
                        IntRange(least.unwrap_or(all.0), most.unwrap_or(all.1)).join(assumed);
                    #[cfg(test)]
                    let wider = if super::planted::is_active(super::planted::Flaw::LoopsStayNarrow)
                    {
                        assumed.join(IntRange::NARROW)
                    } else {
                        wider
                    };
                    has_grown |= wider != assumed;
                    self.defined[param] = Some(wider);
                }
            }
        }
        has_grown
    }

    fn passed(&self, way: Incoming, index: usize, param: Value) -> IntRange {
        let Some(edge) = self.function.blocks[way.from].terminator.exit.edge(way.edge) else {
            return IntRange::of(self.function.ty(param));
        };
        let (arg, tests) = (edge.args[index], self.tests_on(way).into_iter());
        self.narrowed(
            self.at(arg, Point::end(self.function, way.from)),
            tests.filter(|test| test.0 == arg),
        )
    }

    fn at(&self, value: Value, point: Point) -> IntRange {
        let is_index =
            self.accesses.get(&value).is_some_and(|&access| match access.block == point.block {
                true => access < point,
                false => self.dominators.dominates(access.block, point.block),
            });
        let range = match self.anywhere(value) {
            index if is_index => index.where_it_is(CompareOp::Ult, IntRange::LENGTH),
            range => range,
        };
        let tests = self.tests.get(&value).into_iter().flatten();
        let tests = tests.filter(|&&(from, _)| self.dominators.dominates(from, point.block));
        self.narrowed(range, tests.map(|&(_, test)| test))
    }

    fn narrowed(&self, range: IntRange, tests: impl Iterator<Item = Test>) -> IntRange {
        tests.fold(range, |range, (_, op, other)| range.where_it_is(op, self.anywhere(other)))
    }

    fn anywhere(&self, value: Value) -> IntRange {
        let constant = self.function.integer(value).map(|it| IntRange(it.into(), it.into()));
        constant.or(self.defined[value]).unwrap_or(IntRange::of(self.function.ty(value)))
    }

    fn result(&self, op: &Op, ty: Type, point: Point) -> Option<IntRange> {
        let at = |value| self.at(value, point);
        let is_whole = |value| !self.function.ty(value).is_float();
        match *op {
            Op::Copy(x) => Some(at(x)),
            Op::Convert(Conversion::Convert, x) if is_whole(x) => Some(at(x)),
            Op::Convert(Conversion::Zext, x) => {
                Some(IntRange(0, (1 << (8 * self.function.ty(x).size())) - 1))
            }
            Op::Select { yes, no, .. } => Some(at(yes).join(at(no))),
            Op::Unary(UnaryOp::Neg, x) => Some(IntRange(-at(x).1, -at(x).0)),
            Op::Unary(UnaryOp::Abs, x) => Some(IntRange(0, at(x).magnitude())),
            Op::Unary(UnaryOp::Clz | UnaryOp::Ctz | UnaryOp::Popcount, _) => {
                Some(IntRange(0, i64::BITS.into()))
            }
            Op::Binary(op, x, y) => IntRange::binary(op, at(x), at(y), ty),
            Op::Intrinsic(Intrinsic::Len { .. }) => Some(IntRange::LENGTH),
            _ => None,
        }
    }
}
