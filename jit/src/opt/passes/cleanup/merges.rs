//! Passes a field's number into a merge as a parameter, if each way in knows it.
//!
//! ```text
//!   store %o.x, %a                 store %o.x, %a
//!   br %over, clamp, on            br %over, clamp, on(%a)
//! clamp:                         clamp:
//!   store %o.x, 9                  store %o.x, 9
//!   jump on                        jump on(9)
//! on:                            on(%x: i64):
//!   %x = load %o.x
//! ```

use rustc_hash::FxHashMap;

use super::simplify::{Simplified, Simplifier};
use crate::ir::{Block, Few, Function, Op, Place, Value};
use crate::opt::analysis::{ControlFlow, Incoming};

/// How many of a merge's first instructions are looked at. A later load would tie up a register for long.
const REACH: usize = 4;
/// Each way in pays with a move.
const MAX_WAYS: usize = 4;

/// What each edge can pass in place of a load, which is known by its result.
#[derive(Default)]
pub struct Offers(FxHashMap<(Value, Incoming), Value>);

impl Offers {
    /// Notes what `way` could pass. The walk calls it at the end of the block that `way` comes
    /// from.
    pub fn make(
        &mut self,
        simplifier: &mut Simplifier,
        flow: &ControlFlow,
        way: Incoming,
        merge: Block,
    ) {
        for (result, place) in first_loads(simplifier.function, flow, merge) {
            let (place, ty) = (resolved(simplifier, place), simplifier.function.ty(result));
            if let Simplified::Value(value) = simplifier.content(place, ty) {
                self.0.insert((result, way), value);
            }
        }
    }

    /// Adds a parameter for each load that all edges can replace. The walk calls it at the start of
    /// `merge`, and then finds those loads needless.
    pub fn take(&self, simplifier: &mut Simplifier, flow: &ControlFlow, merge: Block) {
        if self.0.is_empty() {
            return;
        }
        let ways = flow.incoming(merge);
        for (result, place) in first_loads(simplifier.function, flow, merge) {
            let offered = ways.iter().map(|&way| self.0.get(&(result, way)).copied());
            let Some(values) = offered.collect::<Option<Few<_>>>() else { continue };
            let (place, ty) = (resolved(simplifier, place), simplifier.function.ty(result));
            if matches!(simplifier.content(place, ty), Simplified::Needed) {
                let function = &mut *simplifier.function;
                let param = function.add_variable_like(result);
                function.blocks[merge].params.push(param);
                ways.iter().zip(values).for_each(|(way, it)| way.edge_mut(function).args.push(it));
                simplifier.learn_content(place, param);
            }
        }
    }
}

/// References are left out: as parameters they would hide their objects from later passes.
fn first_loads(function: &Function, flow: &ControlFlow, merge: Block) -> Few<(Value, Place)> {
    let ways = flow.incoming(merge).len();
    if !(2..=MAX_WAYS).contains(&ways) || flow.latches(merge).next().is_some() {
        return Few::new();
    }
    let first = function.blocks[merge].insts.iter().take(REACH);
    let loads = first.filter_map(|inst| match inst.op {
        Op::Load { place: place @ Place::Field(..), atomic: false } => Some((inst.result?, place)),
        _ => None,
    });
    loads.filter(|&(result, _)| !function.ty(result).is_reference()).collect()
}

fn resolved(simplifier: &mut Simplifier, place: Place) -> Place {
    let Place::Field(object, field) = place else { return place };
    Place::Field(simplifier.known.resolve(simplifier.function, object), field)
}
