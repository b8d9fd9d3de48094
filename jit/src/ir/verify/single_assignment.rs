//! What SSA form adds to a valid function.
//!
//! Dominance needs no test here: a variable that is assigned once, and on every path to a use, has a
//! definition that dominates the use.

use cranelift_entity::EntitySet;

use super::typing::{Checked, Violation};
use super::{Finding, require};
use crate::ir::{Function, Inst, Op, Placement, Value};

pub fn check(function: &Function) -> Result<(), Finding> {
    let start = function.origin.site;
    let mut assigned = EntitySet::new();
    let mut assign = |value: Value, site| match assigned.insert(value) {
        true => Ok(()),
        false => {
            let name = function.variable_name(value).unwrap_or_default();
            Err((site, Violation::new(format!("`%{name}` ({value}) is assigned twice"))))
        }
    };
    for block in function.reverse_postorder() {
        let block = &function.blocks[block];
        block.params.iter().try_for_each(|&param| assign(param, start))?;
        let mut previous = None;
        for inst in &block.insts {
            let site = inst.origin.site;
            inst.result.iter().try_for_each(|&result| assign(result, site))?;
            placement(function, previous, inst).map_err(|violation| (site, violation))?;
            previous = Some(inst);
        }
    }
    let holds_object =
        |&value: &Value| function.values.get(value).is_some_and(|it| it.ty.is_reference());
    require(
        function.kept_remembered.iter().all(holds_object),
        "what is kept remembered is no reference",
    )
    .map_err(|violation| (start, violation))
}

fn placement(function: &Function, previous: Option<&Inst>, inst: &Inst) -> Checked {
    let constant_size = |length: Option<Value>| {
        length.is_none_or(|length| function.integer(length).is_some_and(|length| length >= 0))
    };
    let Op::New { length, placement, overwritten } = inst.op else { return Ok(()) };
    let is_primitive = inst.result.is_some_and(|array| function.ty(array).is_primitive_array());
    require(overwritten.is_none() || is_primitive, "an object with references is not zeroed")?;
    if placement == Placement::Folded || placement == Placement::Stack && !is_primitive {
        require(constant_size(length), "a stack or folded allocation has no constant size")?;
    }
    if placement == Placement::Folded {
        let continues_group = previous.is_some_and(|previous| {
            matches!(previous.op, Op::New { length, placement: Placement::Heap | Placement::Folded, .. }
                if constant_size(length))
        });
        require(
            continues_group,
            "a folded allocation does not follow one of constant size in the heap",
        )?;
    }
    Ok(())
}
