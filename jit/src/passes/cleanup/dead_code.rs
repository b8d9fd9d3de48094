//! Removes the instructions and block parameters whose values no effect depends on.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Block, Checks, Exit, Function, Inst, Intrinsic, Op, Traps, Value};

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
            match remainder(inst, function) {
                Remainder::Nothing => return false,
                Remainder::NullCheck(object) => {
                    (inst.result, inst.op) = (None, Op::Intrinsic(Intrinsic::NonNull { object }))
                }
                Remainder::All => {}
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
            match remainder(inst, function) {
                Remainder::Nothing => {}
                Remainder::NullCheck(object) => pending.push(object),
                Remainder::All => pending.extend(inst.op.operands()),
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

/// What must be kept of an instruction whose result is not used.
enum Remainder {
    Nothing,
    NullCheck(Value),
    All,
}

fn remainder(inst: &Inst, function: &Function) -> Remainder {
    let effects = inst.op.effects();
    let may_trap = match effects.traps {
        Traps::Never => false,
        Traps::OnZero(divisor) => {
            function.ty(divisor).is_integer() && function.integer(divisor).unwrap_or(0) == 0
        }
        Traps::Maybe => true,
    };
    match effects.dereferences {
        _ if may_trap || !effects.is_removable => Remainder::All,
        Some(object) if inst.checks == Checks::NULL_TARGET => Remainder::NullCheck(object),
        Some(_) if !inst.checks.is_empty() => Remainder::All,
        Some(_) | None => Remainder::Nothing,
    }
}
