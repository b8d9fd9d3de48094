//! Passes a value from turn to turn in a variable, where the loop as written goes through memory.
//!
//! That holds for an invariant place which the copy writes only by that name. Its stores all stay, so
//! whatever else reads the place, a trap's aftermath included, finds what it would have. A field that
//! counts, such as a list's size, becomes a counter by this.
//!
//! ```text
//! fast:                                 fast(%sum: f64):
//!   %sum = load %y[%row]
//!   %more = add %sum, %term               %more = add %sum, %term
//!   store %y[%row], %more                 store %y[%row], %more
//! ```

use rustc_hash::FxHashMap;

use super::fast::{Carried, Fast, made_by, may_write};
use crate::ir::{Block, Checks, Inst, Op, Place, Value};
use crate::opt::analysis::Fact;
use crate::opt::passes::Verdict;

/// More would not have registers.
const MAX_PLACES: usize = 6;

pub fn keep_in_variables(fast: &mut Fast) {
    let new = made_by(fast.insts().map(|(_, inst)| inst));
    let mut loads: Vec<(Place, Inst)> = Vec::new();
    for (point, inst) in fast.insts() {
        let Op::Load { place, atomic: false } = inst.op else { continue };
        let writes_by_other_name = |(_, other): (_, &Inst)| {
            !matches!(other.op, Op::Store { place: same, atomic: false, .. } if same == place)
                && may_write(fast.context, fast.function(), other, place, &new)
        };
        if inst.op.operands().all(|value| fast.is_invariant(value))
            && fast.runs_every_turn(point.block)
            && loads.iter().all(|&(other, _)| other != place)
            && !fast.insts().any(writes_by_other_name)
        {
            loads.push((place, inst.clone()));
        }
    }
    loads.into_iter().take(MAX_PLACES).for_each(|(place, load)| carry(fast, place, load));
}

fn carry(fast: &mut Fast, place: Place, load: Inst) {
    match place {
        Place::Element { array, index } => fast.gate.require_in_bounds(array, index),
        Place::Field(object, _) => fast.gate.require_object(object),
        Place::Static(_) => {}
    }
    let loaded = load.result.expect("a load has a result");
    let (first, now) = (fast.gate.function.add_variable_like(loaded), fast.variable_like(loaded));
    fast.notes
        .retain(|(verdict, step)| (*verdict, step.origin) != (Verdict::LoadsStay, load.origin));
    fast.note(Verdict::ValuesCarried, load.origin, Fact::PlaceRead);
    fast.gate.push(Inst { result: Some(first), ..load });

    let mut at_end = FxHashMap::<Block, Value>::default();
    for block in fast.blocks.clone() {
        let mut held = if block == fast.header() { now } else { merged(fast, block, &at_end, now) };
        for inst in &mut fast.gate.function.blocks[block].insts {
            match inst.op {
                Op::Load { place: same, atomic: false } if same == place => {
                    (inst.op, inst.checks) = (Op::Copy(held), Checks::empty());
                }
                Op::Store { place: same, value, .. } if same == place => held = value,
                _ => {}
            }
        }
        at_end.insert(block, held);
    }
    fast.carried.push(Carried { now, first, next: at_end[&fast.latch()], written: None });
}

/// What the place holds at the start of `block`.
fn merged(fast: &mut Fast, block: Block, at_end: &FxHashMap<Block, Value>, like: Value) -> Value {
    let incoming = fast.incoming(block);
    let only = at_end[&incoming[0].from];
    if incoming.iter().all(|edge| at_end[&edge.from] == only) {
        return only;
    }
    let param = fast.variable_like(like);
    let function = &mut *fast.gate.function;
    function.blocks[block].params.push(param);
    incoming.into_iter().for_each(|edge| edge.edge_mut(function).args.push(at_end[&edge.from]));
    param
}
