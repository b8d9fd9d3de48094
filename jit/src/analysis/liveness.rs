//! Which references a function may still use, at the edges of its blocks.
//!
//! Each variable is followed back from its uses to its definition, so the work is the size of the
//! answer, and not blocks times variables.

use cranelift_entity::SecondaryMap;

use super::{ControlFlow, Definitions};
use crate::ir::{Block, Function, Value};

/// Of a function in SSA form. It lists reference variables only, in rising order.
pub struct Liveness {
    live_in: SecondaryMap<Block, Vec<Value>>,
    live_out: SecondaryMap<Block, Vec<Value>>,
}

/// A block that reads a variable.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    value: Value,
    block: Block,
    on_edge: bool,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        let flow = ControlFlow::new(function);
        let definitions = Definitions::new(function, &flow);
        let mut liveness = Self { live_in: SecondaryMap::new(), live_out: SecondaryMap::new() };
        let mut pending = Vec::new();
        for Use { value, block, on_edge } in sorted_uses(function, &flow) {
            let Some(definition) = definitions.of(value) else { continue };
            if on_edge {
                append(&mut liveness.live_out[block], value);
            }
            pending.push(block);
            while let Some(block) = pending.pop() {
                if block != definition.block() && append(&mut liveness.live_in[block], value) {
                    for from in flow.predecessors(block) {
                        append(&mut liveness.live_out[from], value);
                        pending.push(from);
                    }
                }
            }
        }
        liveness
    }

    /// Without the block's own parameters.
    pub fn live_in(&self, block: Block) -> &[Value] {
        &self.live_in[block]
    }

    /// With the arguments of the block's edges, but not the terminator's other operands.
    pub fn live_out(&self, block: Block) -> &[Value] {
        &self.live_out[block]
    }
}

fn sorted_uses(function: &Function, flow: &ControlFlow) -> Vec<Use> {
    let mut uses = Vec::new();
    for &block in flow.order() {
        let data = &function.blocks[block];
        let exit = &data.terminator.exit;
        let operands = data.insts.iter().flat_map(|inst| inst.op.operands()).chain(exit.operands());
        let passed = exit.edges().into_iter().flat_map(|edge| &edge.args);
        let all = operands.map(|value| (value, false)).chain(passed.map(|&value| (value, true)));
        let references = all.filter(|&(value, _)| function.ty(value).is_reference());
        uses.extend(references.map(|(value, on_edge)| Use { value, block, on_edge }));
    }
    uses.sort_unstable();
    uses
}

/// Values arrive in rising order, so one that is already there is the last.
fn append(values: &mut Vec<Value>, value: Value) -> bool {
    let is_new = values.last() != Some(&value);
    if is_new {
        values.push(value);
    }
    is_new
}
