//! The loops at which a frame that is already running can go on in better code.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Function, Value};
use crate::opt::analysis::{ControlFlow, Definitions, Liveness};

/// Passing its variables may take this many moves for each instruction of a function. Only many loops
/// that each have many live variables use it up, and those that come last then stay in baseline code.
const MOVES_PER_INSTRUCTION: usize = 16;

/// For each loop's header, its parameters and then the variables that are live into it.
pub fn live_variables(function: &Function) -> FxHashMap<Block, Vec<Value>> {
    let flow = ControlFlow::new(function);
    if !flow.has_cycles() {
        return FxHashMap::default();
    }
    let liveness = Liveness::of(function, &flow, &Definitions::new(function, &flow), Some);
    let headers = flow.order().iter().filter(|&&block| flow.latches(block).next().is_some());
    let mut budget = MOVES_PER_INSTRUCTION * (function.inst_count() + function.blocks.len());
    let live_into = |&header: &Block| {
        let params = function.blocks[header].params.iter().copied();
        let live: Vec<_> = params.chain(liveness.only_live_in(header, Function::ENTRY)).collect();
        budget = budget.checked_sub(live.len())?;
        Some((header, live))
    };
    headers.map_while(live_into).collect()
}
