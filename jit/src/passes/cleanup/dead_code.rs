//! Removes the instructions and block parameters whose values no effect depends on.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{BinaryOp, Block, Checks, Exit, Function, Inst, Op, Place, Value};

pub fn remove(function: &mut Function) {
    let needed = needed_values(function);
    let mut kept_params = SecondaryMap::<Block, Vec<bool>>::new();
    for (block, data) in function.blocks.iter() {
        kept_params[block] = data.params.iter().map(|&param| needed.contains(param)).collect();
    }
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain_mut(|inst| {
            if inst.result.is_some_and(|result| needed.contains(result)) {
                return true;
            }
            match effect(inst, function) {
                Effect::None => return false,
                Effect::NullCheck(object) => (inst.result, inst.op) = (None, Op::NullCheck(object)),
                Effect::Other => {}
            }
            true
        });
        let data = &mut function.blocks[block];
        data.insts = insts;
        data.params.retain(|&param| needed.contains(param));
        for edge in data.terminator.exit.edges_mut() {
            let mut kept = kept_params[edge.block].iter();
            edge.args.retain(|_| kept.next() == Some(&true));
        }
    }
}

fn needed_values(function: &Function) -> EntitySet<Value> {
    let mut inputs = SecondaryMap::<Value, smallvec::SmallVec<[Value; 2]>>::new();
    let mut pending = function.params().to_vec();
    for data in function.blocks.values() {
        for inst in &data.insts {
            if let Some(result) = inst.result {
                inputs[result].extend(inst.op.operands());
            }
            match effect(inst, function) {
                Effect::None => {}
                Effect::NullCheck(object) => pending.push(object),
                Effect::Other => pending.extend(inst.op.operands()),
            }
        }
        match data.terminator.exit {
            Exit::Jump(_) => {}
            Exit::Branch { condition: value, .. } | Exit::Switch { value, .. } => {
                pending.push(value);
            }
            Exit::TryCall { ref call, thrown, .. } => {
                pending.extend(call.args.iter().chain(&function.blocks[thrown].params));
            }
            ref exit => pending.extend(exit.operands()),
        }
        for edge in data.terminator.exit.edges() {
            for (&param, &arg) in function.blocks[edge.block].params.iter().zip(&edge.args) {
                inputs[param].push(arg);
            }
        }
    }
    let mut needed = EntitySet::new();
    while let Some(value) = pending.pop() {
        if needed.insert(value) {
            pending.extend(&inputs[value]);
        }
    }
    needed
}

/// What an instruction does besides giving its result.
enum Effect {
    None,
    NullCheck(Value),
    Other,
}

fn effect(inst: &Inst, function: &Function) -> Effect {
    use BinaryOp::{Div, Rem, Udiv, Urem};
    match inst.op {
        Op::Binary(Div | Rem | Udiv | Urem, _, divisor)
            if function.ty(divisor).is_integer() && function.integer(divisor).unwrap_or(0) == 0 =>
        {
            Effect::Other
        }
        Op::Load { atomic: false, .. } | Op::Len(_) | Op::NullCheck(_)
            if inst.checks.is_empty() =>
        {
            Effect::None
        }
        Op::Load {
            place: Place::Field(object, _) | Place::Element { array: object, .. },
            atomic: false,
        }
        | Op::Len(object)
            if inst.checks == Checks::NULL_TARGET =>
        {
            Effect::NullCheck(object)
        }
        Op::Copy(_)
        | Op::Unary(..)
        | Op::Binary(..)
        | Op::Compare(..)
        | Op::Select { .. }
        | Op::Convert(..)
        | Op::Is(..)
        | Op::Cast { checked: false, .. } => Effect::None,
        Op::New { .. }
        | Op::Load { .. }
        | Op::Store { .. }
        | Op::Cas { .. }
        | Op::Len(_)
        | Op::ArrayCopy { .. }
        | Op::Cast { checked: true, .. }
        | Op::Call(_)
        | Op::Spawn { .. }
        | Op::Join(_)
        | Op::Lock(_)
        | Op::Unlock(_)
        | Op::Yield
        | Op::Fence(_)
        | Op::HoldsLock(_)
        | Op::Wait { .. }
        | Op::Notify(_)
        | Op::NotifyAll(_)
        | Op::Print { .. }
        | Op::Hash(_)
        | Op::Clock
        | Op::Query(_)
        | Op::Quit(_)
        | Op::Blackhole(_)
        | Op::Assert(_)
        | Op::Gc(_)
        | Op::NullCheck(_)
        | Op::Poll
        | Op::Remember(_) => Effect::Other,
    }
}
