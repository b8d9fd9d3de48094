//! Removes the instructions and block parameters whose values no effect depends on.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Block, Checks, Exit, Function, Inst, Intrinsic, Op, Traps, Value};
use crate::opt::analysis::{Lists, table};

pub fn remove(function: &mut Function) {
    let needed = needed_values(function);
    let mut kept_params = FxHashMap::<Block, Vec<bool>>::default();
    for (block, data) in function.blocks.iter_mut() {
        if data.params.iter().any(|&param| !needed[param]) {
            kept_params.insert(block, data.params.iter().map(|&param| needed[param]).collect());
            data.params.retain(|&param| needed[param]);
        }
    }
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain_mut(|inst| {
            if inst.result.is_some_and(|result| needed[result]) {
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
        if kept_params.is_empty() {
            continue;
        }
        for edge in data.terminator.exit.edges_mut() {
            if let Some(kept) = kept_params.get(&edge.block) {
                let mut kept = kept.iter();
                edge.args.retain(|_| kept.next() == Some(&true));
            }
        }
    }
}

fn needed_values(function: &Function) -> SecondaryMap<Value, bool> {
    let count = function.values.len();
    // The operations whose operands are needed only if their results are.
    let mut computations = table::<Value, Option<&Op>>(count);
    let mut passed = Vec::new();
    let mut pending = Vec::with_capacity(count);
    pending.extend(function.params());
    for data in function.blocks.values() {
        for inst in &data.insts {
            match remainder(inst, function) {
                Remainder::Nothing => {}
                Remainder::NullCheck(object) => pending.push(object),
                Remainder::All => {
                    inst.op.operands().for_each(|operand| pending.push(operand));
                    continue;
                }
            }
            if let Some(result) = inst.result {
                computations[result] = Some(&inst.op);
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
        for edge in (0..).map_while(|index| data.terminator.exit.edge(index)) {
            let params = function.blocks[edge.block].params.iter().copied();
            passed.extend(params.zip(edge.args.iter().copied()));
        }
    }
    let arguments = Lists::new(count, &passed);
    let mut needed = table(count);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut needed[value], true) {
            match computations[value] {
                Some(op) => op.operands().for_each(|operand| pending.push(operand)),
                None => pending.extend(&arguments[value]),
            }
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
