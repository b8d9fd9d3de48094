//! Replaces a branch that only chooses between values by `select`, which cannot be mispredicted.
//!
//! Both sides then run, so neither may have an effect or a check. They are either empty, or each loads
//! one field of the same object, as in the descent of a search tree. Those loads are safe before the
//! branch: one of them runs in any case, and has no null check, so the object is not null there.
//!
//! It runs last. No safepoint lies between a `select` and the edge that passes its result on, so what
//! the passes proved of the target's parameters still holds, and the result needs no flag.
//!
//! ```text
//!   br %less, left, right             %l = load %node.left
//! left:                               %r = load %node.right
//!   %l = load %node.left              %node2 = select %less, %l, %r
//!   jump search(%l)                   jump search(%node2)
//! ```

use super::ssa;
use crate::ir::{Block, Edge, Exit, Function, Inst, Op, Place, Value};
use crate::opt::Unit;
use crate::opt::analysis::ControlFlow;

/// With more than this, the branch is cheaper if it is at all predictable.
const MAX_SELECTS: usize = 3;

pub fn run(unit: &mut Unit) {
    for &id in unit.calls().reachable() {
        let (function, flow) = (&unit.module().functions[id], &unit.outline(id).flow);
        let choices: Vec<_> =
            flow.order().iter().filter_map(|&block| Choice::at(function, flow, block)).collect();
        if !choices.is_empty() {
            let function = unit.function_mut(id);
            choices.into_iter().for_each(|choice| choice.apply(function));
            ssa::remove_unreachable_blocks(function);
        }
    }
}

/// One way from a branch to where the two ways meet.
struct Arm {
    load: Option<Inst>,
    onward: Edge,
}

impl Arm {
    fn along(function: &Function, flow: &ControlFlow, edge: &Edge) -> Self {
        let data = &function.blocks[edge.block];
        let is_private = flow.incoming(edge.block).len() == 1 && data.params.is_empty();
        match (&data.insts[..], &data.terminator.exit) {
            ([], Exit::Jump(onward)) if is_private => Self { load: None, onward: onward.clone() },
            ([load], Exit::Jump(onward)) if is_private && loaded_object(load).is_some() => {
                Self { load: Some(load.clone()), onward: onward.clone() }
            }
            _ => Self { load: None, onward: edge.clone() },
        }
    }
}

/// The object that `inst` reads, if it is a plain load of a field and has no check left.
fn loaded_object(inst: &Inst) -> Option<Value> {
    match inst.op {
        Op::Load { place: Place::Field(object, _), atomic: false } if inst.checks.is_empty() => {
            Some(object)
        }
        _ => None,
    }
}

struct Choice {
    block: Block,
    condition: Value,
    yes: Arm,
    no: Arm,
}

impl Choice {
    fn at(function: &Function, flow: &ControlFlow, block: Block) -> Option<Self> {
        let Exit::Branch { condition, ref yes, ref no } = function.blocks[block].terminator.exit
        else {
            return None;
        };
        let [yes, no] = [yes, no].map(|edge| Arm::along(function, flow, edge));
        let object = |arm: &Arm| arm.load.as_ref().and_then(loaded_object);
        if yes.onward.block != no.onward.block || object(&yes) != object(&no) {
            return None;
        }
        let differing =
            || yes.onward.args.iter().zip(&no.onward.args).filter(|(one, other)| one != other);
        // x86-64 has no conditional move for floats.
        let is_cheap = differing().count() <= MAX_SELECTS
            && differing().all(|(&value, _)| !function.ty(value).is_float());
        is_cheap.then_some(Self { block, condition, yes, no })
    }

    fn apply(self, function: &mut Function) {
        let Self { block, condition, yes, no } = self;
        let origin = function.blocks[block].terminator.origin;
        let mut insts: Vec<_> = yes.load.into_iter().chain(no.load).collect();
        let mut onward = yes.onward;
        for (index, (arg, other)) in onward.args.iter_mut().zip(no.onward.args).enumerate() {
            if *arg != other {
                let param = function.blocks[onward.block].params[index];
                let chosen = function.add_variable_like(param);
                let select = Op::Select { condition, yes: *arg, no: other };
                insts.push(Inst::new(Some(chosen), select, origin, function));
                *arg = chosen;
            }
        }
        let data = &mut function.blocks[block];
        data.insts.extend(insts);
        data.terminator.exit = Exit::Jump(onward);
    }
}
