//! Finds the new primitive arrays whose first elements are written before anything can read them.
//!
//! The writer is an `arraycopy` to index 0, or a loop that stores each element from the first to the
//! last. Until that is done nothing else uses the array, so a trap or an exception leaves it unreachable.
//! The collector reads no element of such an array.

use crate::ir::{
    BinaryOp, Block, CompareOp, Exit, Function, Inst, Op, Origin, Place, Placement, Traps, Value,
};
use crate::opt::analysis::{ControlFlow, Definitions, Fact, Point, Step};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};
use crate::opt::passes::{Decisions, Pass, Verdict};

/// How many instructions may lie between the allocation and its writer.
const MAX_DISTANCE: usize = 24;
/// A shorter array nearly always comes from memory that is zeroed already.
const LEAST_CONSTANT_LENGTH: i64 = 256;

/// The array that `inst` makes, and its length.
fn candidate(function: &Function, inst: &Inst) -> Option<(Value, Value)> {
    let Op::New { length: Some(length), placement: Placement::Heap, .. } = inst.op else {
        return None;
    };
    let is_long = function.integer(length).is_none_or(|it| it >= LEAST_CONSTANT_LENGTH);
    Some((inst.result.filter(|&it| is_long && function.ty(it).is_primitive_array())?, length))
}

pub fn may_apply(function: &Function) -> bool {
    function.insts().any(|inst| candidate(function, inst).is_some())
}

pub fn mark_overwritten(function: &mut Function, decisions: &mut Decisions) {
    let flow = ControlFlow::new(function);
    let definitions = Definitions::new(function, &flow);
    let finder = WriterFinder { function, flow: &flow, definitions };
    let found: Vec<_> = Point::all(function)
        .filter_map(|(point, inst)| {
            let (array, length) = candidate(function, inst)?;
            let writer = finder.copy(point, array).or_else(|| finder.fill(point, array, length))?;
            Some((point, writer))
        })
        .collect();
    // An allocation moves only past instructions that are no allocations, so the other points stay right.
    for (Point { block, index }, Writer { at, count, delay }) in found {
        let insts = &mut function.blocks[block].insts;
        if let Op::New { overwritten, .. } = &mut insts[index].op {
            *overwritten = Some(count);
        }
        let reason = vec![Step::new(at, Fact::Overwritten)];
        decisions.record(insts[index].origin, Pass::Loops, Verdict::NotZeroed, reason);
        insts[index..=index + delay].rotate_left(1);
    }
}

struct Writer {
    at: Origin,
    count: Value,
    /// How many instructions the allocation must wait for, to have the count.
    delay: usize,
}

struct WriterFinder<'f> {
    function: &'f Function,
    flow: &'f ControlFlow,
    definitions: Definitions,
}

fn uses(inst: &Inst, array: Value) -> bool {
    inst.op.operands().any(|operand| operand == array)
}

impl WriterFinder<'_> {
    fn after(&self, point: Point) -> &[Inst] {
        &self.function.blocks[point.block].insts[point.index + 1..]
    }

    fn copy(&self, point: Point, array: Value) -> Option<Writer> {
        let later = self.after(point);
        let distance = later.iter().take(MAX_DISTANCE).position(|inst| uses(inst, array))?;
        let Op::ArrayCopy { source, target, to, count, .. } = later[distance].op else {
            return None;
        };
        let delay =
            later[..distance].iter().position(|it| it.result == Some(count)).map_or(0, |it| it + 1);
        let is_pure = |inst: &Inst| {
            let effects = inst.op.effects();
            effects.is_removable && effects.traps == Traps::Never && inst.checks.is_empty()
        };
        let starts_at_zero = self.function.integer(to) == Some(0);
        #[cfg(test)]
        let starts_at_zero = starts_at_zero || planted::is_active(Flaw::CopiesCoverAll);
        let covers = target == array && source != array && starts_at_zero;
        (covers && later[..delay].iter().all(is_pure)).then_some(Writer {
            at: later[distance].origin,
            count,
            delay,
        })
    }

    /// Finds a loop that fills the array. It must follow at once, and be its test and one more
    /// block.
    fn fill(&self, point: Point, array: Value, length: Value) -> Option<Writer> {
        let blocks = &self.function.blocks;
        let (later, Exit::Jump(entry)) = (self.after(point), &blocks[point.block].terminator.exit)
        else {
            return None;
        };
        let (counter, body) = self.counts_to(entry.block, length)?;
        let Exit::Jump(back) = &blocks[body].terminator.exit else { return None };
        let index = blocks[entry.block].params[counter];
        let steps_by_one = matches!(self.definitions.op(self.function, *back.args.get(counter)?),
            Some(&Op::Binary(BinaryOp::Add, count, step))
                if count == index && self.function.integer(step) == Some(1));
        let is_whole = back.block == entry.block
            && self.function.integer(entry.args[counter]) == Some(0)
            && steps_by_one
            && self.flow.incoming(entry.block).len() == 2
            && later.len() <= MAX_DISTANCE
            && !entry.args.iter().chain(&back.args).any(|&arg| arg == array);
        if !is_whole || blocks[entry.block].terminator.exit.operands().any(|it| it == array) {
            return None;
        }
        let insts = later.iter().chain(&blocks[entry.block].insts).chain(&blocks[body].insts);
        let mut users = insts.filter(|inst| uses(inst, array));
        match (users.next()?, users.next()) {
            (&Inst { op: Op::Store { place, .. }, origin, .. }, None)
                if place == Place::Element { array, index } =>
            {
                Some(Writer { at: origin, count: length, delay: 0 })
            }
            _ => None,
        }
    }

    /// The index of the header's parameter that it compares with `length`, and the block that it goes on
    /// to while that is less.
    fn counts_to(&self, header: Block, length: Value) -> Option<(usize, Block)> {
        let data = &self.function.blocks[header];
        let Exit::Branch { condition, ref yes, ref no } = data.terminator.exit else { return None };
        let (count, limit, body) = match *self.definitions.op(self.function, condition)? {
            Op::Compare(CompareOp::Lt, count, limit) => (count, limit, yes.block),
            Op::Compare(CompareOp::Ge, count, limit) => (count, limit, no.block),
            _ => return None,
        };
        let is_length = limit == length
            || self
                .function
                .integer(limit)
                .is_some_and(|it| self.function.integer(length) == Some(it));
        let is_private = self.flow.incoming(body).len() == 1;
        let counter = data.params.iter().position(|&param| param == count)?;
        (is_length && is_private).then_some((counter, body))
    }
}
