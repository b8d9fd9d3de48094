//! Replaces the conditions of a fast copy by one stop for each counter, and widens those counters.
//!
//! Each condition lets its counter go some distance from where the stretch starts. The least of those
//! is the counter's *room*. Counters that move alike share their room, and one test at the latch.

use std::collections::BTreeMap;

use super::conditions::{self, Condition, ConditionKind};
use super::counters::{Counter, Counters, Linear, MAX_ADDEND, Stride};
use super::fast::{Carried, Fast};
use super::interval::Interval;
use super::{neighbours, ranges};
use crate::ir::{
    BinaryOp, Block, Checks, CompareOp, Conversion, Exit, Inst, Op, Place, Type, Value,
};
use crate::opt::analysis::{Fact, Point};
use crate::opt::passes::Verdict;

/// The most turns between two polls. At a few nanoseconds each, no pause waits long for them.
const TURNS_BETWEEN_POLLS: i64 = 1024;

/// With fewer turns to go than this, the rest of the gate would cost more than the copy saves.
const LEAST_TURNS: i64 = 4;

/// A counter that some condition depends on.
struct Bounded {
    counter: Counter,
    /// Its type as written.
    ty: Type,
    /// What the gate is given for it.
    start: Value,
    /// The counter as an `i64`, in the first turn and in the current one.
    first: Value,
    now: Value,
    /// The index of the counter whose test stands for this one's.
    leader: usize,
}

struct Limiter<'f, 'a> {
    fast: &'f mut Fast<'a>,
    /// The counters, by their indexes among the carried values.
    bounded: BTreeMap<usize, Bounded>,
    intervals: Vec<Interval>,
    /// The room of each leader.
    rooms: BTreeMap<usize, Value>,
    /// The instructions that go before others, once no position is needed any more.
    pending: Vec<(Point, Inst)>,
}

pub fn bound(fast: &mut Fast) {
    let counters = Counters::new(fast);
    let conditions = conditions::find(fast, &counters);
    let (bounded, rooms) = Default::default();
    let mut limiter = Limiter { fast, bounded, intervals: Vec::new(), rooms, pending: Vec::new() };
    for condition in &conditions {
        limiter.add_counter(condition.value.counter, &counters);
        limiter.replace(condition);
    }
    limiter.refuse_few_turns(&conditions);
    limiter.measure_rooms();
    if limiter.fast.replaces_poll {
        limiter.shorten_stretch();
    }
    limiter.carry_neighbours(&conditions);
    limiter.remember_ranges(&conditions);
    for (leader, room) in limiter.rooms.clone() {
        limiter.test_at_latch(leader, room);
    }
    let Limiter { fast, mut pending, .. } = limiter;
    pending.sort_by_key(|&(point, _)| point);
    for (Point { block, index }, inst) in pending.into_iter().rev() {
        fast.gate.function.blocks[block].insts.insert(index, inst);
    }
}

impl Limiter<'_, '_> {
    fn add_counter(&mut self, index: usize, counters: &Counters) {
        if self.bounded.contains_key(&index) {
            return;
        }
        let counter = counters.counters[index].expect("a condition follows a counter");
        let carried = self.fast.carried[index];
        let (header, ty) = (self.fast.header(), self.fast.function().ty(carried.now));
        let first = self.fast.gate.widen(carried.first);
        let alike = |(_, other): &(&usize, &Bounded)| {
            matches!(counter.stride, Stride::Fixed(_)) && other.counter.stride == counter.stride
        };
        let leader = self.bounded.iter().find(alike).map_or(index, |(_, other)| other.leader);
        let now = match counter.stride {
            Stride::AtMost(_) => {
                self.compute(Point::start(header), Op::Convert(Conversion::Convert, carried.now))
            }
            Stride::Fixed(_) | Stride::Invariant(_) => self.widen(index, counter, first),
        };
        self.bounded
            .insert(index, Bounded { counter, ty, start: carried.first, first, now, leader });
    }

    /// Carries the counter in 64 bits, and gives that parameter. The narrow one is its low bits.
    fn widen(&mut self, index: usize, Counter { sign, stride }: Counter, first: Value) -> Value {
        let gate = &mut self.fast.gate;
        let stride = match stride {
            Stride::Fixed(stride) | Stride::AtMost(stride) => gate.word(stride),
            Stride::Invariant(stride) => {
                let (stride, limit) = (gate.widen(stride), gate.word(MAX_ADDEND));
                let less = gate.with_constant(BinaryOp::Sub, stride, 1);
                gate.require_that(less, CompareOp::Ult, limit);
                stride
            }
        };
        let step = gate.with_constant(BinaryOp::Mul, stride, sign);
        let narrow = self.fast.carried[index];
        let (header, latch) = (self.fast.header(), self.fast.latch());
        let now = self.fast.variable_like(first);
        let next = self.append(latch, Type::I64, Op::Binary(BinaryOp::Add, now, step));
        let (ty, origin) = (self.fast.function().ty(narrow.now), self.fast.candidate.origin);
        let low_bits = Op::Convert(Conversion::Convert, now);
        let inst = Inst::new(Some(narrow.now), low_bits, origin, self.fast.function());
        self.pending.insert(0, (Point::start(header), inst));
        let next_narrow = self.append(latch, ty, Op::Convert(Conversion::Convert, next));
        let written = narrow.written.map(|(index, _)| (index, next_narrow));
        self.fast.carried[index] = Carried { now, first, next, written };
        now
    }

    /// The index of the interval of `linear`, which is added if it is new.
    fn interval(&mut self, linear: &Linear) -> usize {
        self.intervals.iter().position(|it| it.linear == *linear).unwrap_or_else(|| {
            let Bounded { counter, first, ty, .. } = self.bounded[&linear.counter];
            self.intervals.push(Interval::new(
                &mut self.fast.gate,
                linear,
                ty,
                first,
                counter.sign,
            ));
            self.intervals.len() - 1
        })
    }

    fn replace(&mut self, Condition { value, kind }: &Condition) {
        let interval = self.interval(value);
        match *kind {
            ConditionKind::Exit(block, op, other) => {
                self.intervals[interval].keep_comparing(&mut self.fast.gate, op, other);
                let (_, _, stay) = self.fast.staying(self.fast.exit(block)).expect("it is an exit");
                let terminator = &mut self.fast.gate.function.blocks[block].terminator;
                terminator.exit = Exit::Jump(stay);
                let origin = terminator.origin;
                self.fast.note(Verdict::RangesTested, origin, Fact::CounterTest);
            }
            ConditionKind::Index(point, array) => {
                self.intervals[interval].keep_inside(&mut self.fast.gate, array);
                let wide = self.exactly(point, value, self.intervals[interval].offset);
                let inst = self.fast.inst_mut(point);
                let (was_checked, origin) = (inst.checks.contains(Checks::BOUNDS), inst.origin);
                inst.checks.remove(Checks::BOUNDS);
                if let Some(Place::Element { index, .. }) = inst.op.place_mut() {
                    *index = wide;
                }
                let (verdict, fact) = match was_checked {
                    true => (Verdict::RangesTested, Fact::BoundsCheck),
                    false => (Verdict::IndexesWidened, Fact::FollowsCounter),
                };
                self.fast.note(verdict, origin, fact);
            }
        }
    }

    /// Computes `linear` as an `i64`, before that point.
    fn exactly(&mut self, point: Point, linear: &Linear, offset: Value) -> Value {
        let [scale, constant] = [linear.scale, linear.constant].map(|it| self.fast.gate.word(it));
        let now = self.bounded[&linear.counter].now;
        let steps = [(BinaryOp::Mul, scale), (BinaryOp::Add, offset), (BinaryOp::Add, constant)];
        steps
            .into_iter()
            .fold(now, |sum, (op, other)| self.compute(point, Op::Binary(op, sum, other)))
    }

    /// Has the gate start with the header's own test, made for a later turn.
    fn refuse_few_turns(&mut self, conditions: &[Condition]) {
        use CompareOp::*;
        let found = conditions.iter().find_map(|it| {
            match (it.kind, self.bounded[&it.value.counter].counter) {
                (
                    ConditionKind::Exit(block, op, other),
                    Counter { sign, stride: Stride::Fixed(stride) },
                ) if block == self.fast.header()
                    && self.fast.carried[it.value.counter].written.is_some()
                    && it.value == Linear::of_counter(it.value.counter) =>
                {
                    let ahead = match (op, sign) {
                        (Lt | Le, 1) | (Gt | Ge, -1) => op,
                        _ => return None,
                    };
                    Some((self.bounded[&it.value.counter].start, sign * stride, ahead, other))
                }
                _ => None,
            }
        });
        let Some((start, step, ahead, other)) = found else { return };
        self.fast.gate.in_gap(self.fast.after_header, |gate| {
            let [start, other] = [start, other].map(|value| gate.widen(value));
            let later = gate.with_constant(BinaryOp::Add, start, step * (LEAST_TURNS - 1));
            gate.require_that(later, ahead, other);
        });
    }

    fn measure_rooms(&mut self) {
        // A narrow counter that was widened may wrap, since only its low bits are the counter.
        let may_wrap = self.bounded.iter().filter_map(|(&index, it)| match it.counter.stride {
            Stride::AtMost(stride) => Some((index, stride)),
            _ => (it.ty == Type::I64).then_some((index, MAX_ADDEND)),
        });
        for (index, stride) in Vec::from_iter(may_wrap) {
            let interval = self.interval(&Linear::of_counter(index));
            self.intervals[interval].leave_room(&mut self.fast.gate, stride);
        }
        self.intervals.iter_mut().for_each(|interval| interval.close(&mut self.fast.gate));
        let is_own = |linear: &Linear| *linear == Linear::of_counter(linear.counter);
        let shifted = self.intervals.extract_if(.., |it| it.is_shifted() && !is_own(&it.linear));
        for shifted in Vec::from_iter(shifted) {
            let own = self.interval(&Linear::of_counter(shifted.linear.counter));
            self.intervals[own].absorb(&mut self.fast.gate, shifted);
        }
        for index in 0..self.intervals.len() {
            let room = self.intervals[index].test(&mut self.fast.gate);
            self.limit(self.bounded[&self.intervals[index].linear.counter].leader, room);
        }
    }

    fn limit(&mut self, leader: usize, room: Value) {
        let gate = &mut self.fast.gate;
        let least =
            self.rooms.get(&leader).map_or(room, |&old| gate.binary(BinaryOp::Min, old, room));
        self.rooms.insert(leader, least);
    }

    /// A copy in which no counter is sure to move gets one that counts the turns.
    fn shorten_stretch(&mut self) {
        let gate = &mut self.fast.gate;
        let moving = self.bounded.values().find_map(|it| match it.counter.stride {
            Stride::Fixed(stride) => Some((it.leader, gate.word(stride))),
            Stride::Invariant(stride) => Some((it.leader, gate.widen(stride))),
            Stride::AtMost(_) => None,
        });
        let (leader, stride) =
            moving.unwrap_or_else(|| (self.count_turns(), self.fast.gate.word(1)));
        let room = self.fast.gate.with_constant(BinaryOp::Mul, stride, TURNS_BETWEEN_POLLS);
        self.limit(leader, room);
    }

    /// Adds a counter of the turns, and gives its index.
    fn count_turns(&mut self) -> usize {
        let (first, one) = (self.fast.gate.word(0), self.fast.gate.word(1));
        let now = self.fast.gate.function.add_variable("turn", Type::I64);
        let next = self.append(self.fast.latch(), Type::I64, Op::Binary(BinaryOp::Add, now, one));
        let (leader, counter) =
            (self.fast.carried.len(), Counter { sign: 1, stride: Stride::Fixed(1) });
        self.fast.carried.push(Carried { now, first, next, written: None });
        self.bounded
            .insert(leader, Bounded { counter, ty: Type::I64, start: first, first, now, leader });
        leader
    }

    fn carry_neighbours(&mut self, conditions: &[Condition]) {
        let step = |linear: &Linear| match self.bounded[&linear.counter].counter {
            Counter { sign, stride: Stride::Fixed(stride) } => Some(sign * stride),
            _ => None,
        };
        for neighbour in neighbours::find(self.fast, conditions, step) {
            let interval = self.interval(&neighbour.index);
            neighbour.carry(self.fast, self.intervals[interval].first);
        }
    }

    fn remember_ranges(&mut self, conditions: &[Condition]) {
        let steps_by_one = |it: &Linear| {
            it.scale.abs() == 1 && self.bounded[&it.counter].counter.stride == Stride::Fixed(1)
        };
        let ranges = ranges::find(self.fast, conditions, steps_by_one);
        let leader_of = |this: &Self, linear: &Linear| this.bounded[&linear.counter].leader;
        let has_exit = conditions.iter().any(|it| matches!(it.kind, ConditionKind::Exit(..)));
        if !has_exit || self.rooms.len() > 1 || self.fast.side_exits().next().is_some() {
            for range in &ranges {
                self.fast.has_stretches = true;
                let room = self.fast.gate.word(ranges::MAX_UNCERTAIN);
                self.limit(leader_of(self, &range.index), room);
            }
        }
        for range in ranges {
            let (interval, room) =
                (self.interval(&range.index), self.rooms[&leader_of(self, &range.index)]);
            range.remember(self.fast, &self.intervals[interval], room);
        }
    }

    fn test_at_latch(&mut self, leader: usize, room: Value) {
        let Bounded { counter, first, .. } = self.bounded[&leader];
        let (towards, short_of) = match counter.sign {
            1 => (BinaryOp::Add, CompareOp::Lt),
            _ => (BinaryOp::Sub, CompareOp::Gt),
        };
        let (stop, latch) = (self.fast.gate.binary(towards, first, room), self.fast.latch());
        let next = self.fast.carried[leader].next;
        let stop = self.fast.gate.value(
            "stop",
            self.fast.function().ty(next),
            Op::Convert(Conversion::Convert, stop),
        );
        let test = self.append(latch, Type::BOOL, Op::Compare(short_of, next, stop));
        self.fast.tests.push(test);
    }

    fn append(&mut self, block: Block, ty: Type, op: Op) -> Value {
        self.fast.gate.function.append(block, "next", ty, op, self.fast.candidate.origin)
    }

    /// Has `op`, which gives an `i64`, run before that point.
    fn compute(&mut self, point: Point, op: Op) -> Value {
        let function = &mut *self.fast.gate.function;
        let result = function.add_variable("index", Type::I64);
        let inst = Inst::new(Some(result), op, point.origin(function), function);
        let is_counter = matches!(inst.op, Op::Convert(..));
        self.pending.insert(if is_counter { 0 } else { self.pending.len() }, (point, inst));
        result
    }
}
