//! Unpacks each block parameter of type `any` that only ever receives one kind of number.
//!
//! It follows the kinds of each `any` and the outcomes of each `bool` from the entry, along the edges
//! that those leave possible. So a loop's variable counts as a float if it starts as one and the
//! float path of its generic addition gives one, whatever the other paths would give.
//!
//! The number is packed again at the start of its block, and that folds into most uses.
//!
//! ```text
//!   %zero = pack 0.0                    jump turn(0.0)
//!   jump turn(%zero)                  turn(%x: f64):
//! turn(%v: any):                        %v = pack %x
//!   %fast = is %v, f64                  %fast = is %v, f64
//! ```

use bitflags::bitflags;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::sinking::may_add_boxes;
use crate::ir::{
    BinaryOp, Block, CompareOp, Constant, Edge, Exit, Function, Inst, Op, Type, UnaryOp, Value,
};
use crate::opt::analysis::{FlowCache, Lists, Point, table};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// Each round carries what it finds round one more back edge.
const MAX_ROUNDS: usize = 12;

bitflags! {
    /// What an `any` may hold, or what a `bool` may be.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Kinds: u8 {
        /// This covers null too.
        const OBJECT = 1;
        const BOOL = 1 << 1;
        const NARROW = 1 << 2;
        const WIDE = 1 << 3;
        const FLOAT = 1 << 4;
        const TRUE = 1 << 5;
        const FALSE = 1 << 6;
    }
}

impl Kinds {
    /// The kinds of an `any` that holds a `ty`, or of a variable of that type.
    fn of(ty: Type) -> Self {
        match ty {
            Type::BOOL => Self::BOOL,
            Type::I64 => Self::NARROW | Self::WIDE,
            Type::F64 => Self::FLOAT,
            Type::ANY => Self::all() - Self::TRUE - Self::FALSE,
            _ => Self::OBJECT,
        }
    }

    fn outcomes(may_hold: bool, may_fail: bool) -> Self {
        let mut outcomes = Self::empty();
        outcomes.set(Self::TRUE, may_hold);
        outcomes.set(Self::FALSE, may_fail);
        outcomes
    }

    fn are_only(self, ty: Type) -> bool {
        !self.is_empty() && Self::of(ty).contains(self)
    }
}

/// Returns whether it unpacked a parameter.
pub fn unpack_parameters(function: &mut Function, cache: &FlowCache) -> bool {
    let params = || function.blocks.values().skip(1).flat_map(|data| &data.params).copied();
    let params = || params().filter(|&param| function.ty(param) == Type::ANY);
    if params().next().is_none() {
        return false;
    }
    let Some(kinds) = KindSearch::run(function, cache.flow(function).order()) else { return false };
    // An integer that is only passed on would get a new box each time, and nothing in return.
    let worth_a_box =
        if may_add_boxes(function) { unpacked_later(function) } else { EntitySet::new() };
    let number = |param: Value| {
        let ty = Type::PACKED.into_iter().find(|&ty| kinds[param].are_only(ty))?;
        (worth_a_box.contains(param) || !kinds[param].contains(Kinds::WIDE)).then_some((param, ty))
    };
    let found: Vec<_> = params().filter_map(number).collect();
    if found.is_empty() {
        return false;
    }
    let mut numbers = FxHashMap::default();
    for (param, ty) in found {
        let number = function.add_variable_like(param);
        function.values[number].ty = ty;
        numbers.insert(param, number);
    }
    for block in function.blocks.keys() {
        pass_numbers(function, block, &kinds, &numbers);
    }
    for block in function.blocks.keys() {
        pack_parameters(function, block, &kinds, &numbers);
    }
    true
}

/// The values that lead to a `cast` to a number, directly or through block parameters.
fn unpacked_later(function: &Function) -> EntitySet<Value> {
    let edges = function.blocks.values().flat_map(|data| data.terminator.exit.edges());
    let passed = edges.flat_map(|edge| {
        function.blocks[edge.block].params.iter().copied().zip(edge.args.iter().copied())
    });
    let arguments = Lists::new(function.values.len(), &Vec::from_iter(passed));
    let unpacked = function.insts().filter_map(|inst| match inst.op {
        Op::Unpack { value, .. } => Some(value),
        _ => None,
    });
    let (mut pending, mut found) = (Vec::from_iter(unpacked), EntitySet::new());
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(&arguments[value]);
        }
    }
    found
}

struct KindSearch<'f> {
    function: &'f Function,
    kinds: SecondaryMap<Value, Kinds>,
    reached: EntitySet<Block>,
    has_grown: bool,
}

impl KindSearch<'_> {
    /// A variable that is never assigned has no kinds. `None` if it takes too long.
    fn run(function: &Function, order: &[Block]) -> Option<SecondaryMap<Value, Kinds>> {
        let (kinds, reached) = (table(function.values.len()), EntitySet::new());
        let mut search = KindSearch { function, kinds, reached, has_grown: false };
        search.enter_with_unknowns(Function::ENTRY);
        for _ in 0..MAX_ROUNDS {
            search.has_grown = false;
            order.iter().for_each(|&block| search.block(block));
            if !search.has_grown {
                return Some(search.kinds);
            }
        }
        None
    }

    fn block(&mut self, block: Block) {
        if !self.reached.contains(block) {
            return;
        }
        let data = &self.function.blocks[block];
        for (result, op) in data.insts.iter().filter_map(|it| Some((it.result?, &it.op))) {
            self.add(result, self.result(op, result));
        }
        match data.terminator.exit {
            Exit::Branch { condition, ref yes, ref no } => {
                let sides = [(Kinds::TRUE, yes), (Kinds::FALSE, no)];
                let outcomes = self.of(condition);
                sides.iter().filter(|it| outcomes.contains(it.0)).for_each(|it| self.take(it.1));
            }
            Exit::TryCall { returned, thrown, .. } => {
                self.enter_with_unknowns(returned);
                self.enter_with_unknowns(thrown);
            }
            ref exit => exit.edges().into_iter().for_each(|edge| self.take(edge)),
        }
    }

    fn take(&mut self, edge: &Edge) {
        self.has_grown |= self.reached.insert(edge.block);
        for (&param, &arg) in self.function.blocks[edge.block].params.iter().zip(&edge.args) {
            self.add(param, self.of(arg));
        }
    }

    fn enter_with_unknowns(&mut self, block: Block) {
        self.has_grown |= self.reached.insert(block);
        self.function.blocks[block].params.iter().for_each(|&it| self.add(it, self.unknown(it)));
    }

    fn add(&mut self, variable: Value, kinds: Kinds) {
        self.has_grown |= !self.kinds[variable].contains(kinds);
        self.kinds[variable] |= kinds;
    }

    fn unknown(&self, value: Value) -> Kinds {
        match self.function.ty(value) {
            Type::BOOL => Kinds::TRUE | Kinds::FALSE,
            ty => Kinds::of(ty),
        }
    }

    fn of(&self, value: Value) -> Kinds {
        match self.function.constant(value) {
            Some(Constant::Integer(bit)) => Kinds::outcomes(bit != 0, bit == 0),
            Some(_) => Kinds::OBJECT,
            None if self.function.ty(value).is_object() => Kinds::OBJECT,
            None => self.kinds[value],
        }
    }

    fn result(&self, op: &Op, result: Value) -> Kinds {
        let may = |value, kinds| self.of(value).intersects(kinds);
        let is_bool = self.function.ty(result) == Type::BOOL;
        match *op {
            Op::Copy(value) => self.of(value),
            Op::Select { yes, no, .. } => self.of(yes) | self.of(no),
            Op::Pack { value, may_box: true } => Kinds::of(self.function.ty(value)),
            Op::Pack { value, may_box: false } => Kinds::of(self.function.ty(value)) - Kinds::WIDE,
            #[cfg(test)]
            Op::Holds(..) if planted::is_active(Flaw::KindTestsHold) => Kinds::TRUE,
            Op::Holds(value, ty) => {
                Kinds::outcomes(may(value, Kinds::of(ty)), may(value, !Kinds::of(ty)))
            }
            Op::Is(value, _) => Kinds::outcomes(may(value, Kinds::OBJECT), true),
            Op::Compare(op, value, null)
                if self.function.constant(null) == Some(Constant::Null)
                    && !may(value, Kinds::OBJECT) =>
            {
                Kinds::outcomes(op == CompareOp::Ne, op == CompareOp::Eq)
            }
            Op::Unary(UnaryOp::Not, x) if is_bool => {
                Kinds::outcomes(may(x, Kinds::FALSE), may(x, Kinds::TRUE))
            }
            Op::Binary(BinaryOp::And, x, y) if is_bool => {
                self.of(x) & self.of(y) & Kinds::TRUE | (self.of(x) | self.of(y)) & Kinds::FALSE
            }
            Op::Binary(BinaryOp::Or, x, y) if is_bool => {
                self.of(x) & self.of(y) & Kinds::FALSE | (self.of(x) | self.of(y)) & Kinds::TRUE
            }
            _ => self.unknown(result),
        }
    }
}

/// Unpacks what the block's edges pass to the parameters that `numbers` replace.
fn pass_numbers(
    function: &mut Function,
    block: Block,
    kinds: &SecondaryMap<Value, Kinds>,
    numbers: &FxHashMap<Value, Value>,
) {
    let mut terminator = function.blocks[block].terminator.clone();
    for edge in terminator.exit.edges_mut() {
        for (index, arg) in edge.args.iter_mut().enumerate() {
            let Some(&number) = numbers.get(&function.blocks[edge.block].params[index]) else {
                continue;
            };
            let (ty, unpack) = (function.ty(number), Op::Unpack { value: *arg, checked: false });
            *arg = match kinds[*arg].are_only(ty) {
                true => function.append(block, "number", ty, unpack, terminator.origin),
                // The edge is never taken.
                false => function.add_constant(ty.zero(), ty),
            };
        }
    }
    function.blocks[block].terminator = terminator;
}

fn pack_parameters(
    function: &mut Function,
    block: Block,
    kinds: &SecondaryMap<Value, Kinds>,
    numbers: &FxHashMap<Value, Value>,
) {
    for (index, param) in function.blocks[block].params.clone().into_iter().enumerate() {
        let Some(&value) = numbers.get(&param) else { continue };
        let pack = Op::Pack { value, may_box: kinds[param].contains(Kinds::WIDE) };
        let pack = Inst::new(Some(param), pack, Point::start(block).origin(function), function);
        function.blocks[block].params[index] = value;
        function.blocks[block].prepend(pack);
    }
}
