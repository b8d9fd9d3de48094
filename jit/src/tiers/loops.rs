//! Functions that start at a loop, so that a frame which is already running can go on in better code.
//!
//! ```text
//!   func @sum(%n: i64): i64 {         func @sum_from_loop(%i0: i64, %n0: i64): i64 {
//!     jump loop(0)                      %n = %n0
//!   loop(%i: i64):                      jump loop(%i0)
//!     %more = lt %i, %n               loop(%i: i64):
//! ```

use rustc_hash::FxHashMap;

use crate::ir::{Block, BlockData, Edge, Exit, Function, Inst, Op, Terminator, Value};
use crate::opt::analysis::{ControlFlow, Definitions, Liveness};
use crate::opt::passes::ssa;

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

/// `function`, which is in SSA form, as it goes on from `header`. It takes [`live_variables`].
pub fn starting_at(mut function: Function, header: Block) -> Function {
    let live = live_variables(&function).remove(&header).expect("baseline code can leave here");
    let origin = function.origin;
    let params: Vec<_> =
        live.iter().map(|&it| function.values.push(function.values[it].clone())).collect();
    let passed = function.blocks[header].params.len();
    let assign =
        |(&variable, &param)| Inst::new(Some(variable), Op::Copy(param), origin, &function);
    let insts = live.iter().zip(&params).skip(passed).map(assign).collect();
    let jump = Exit::Jump(Edge { block: header, args: params[..passed].to_vec() });

    function.signature.params = params.iter().map(|&param| function.ty(param)).collect();
    let label = function.blocks[Function::ENTRY].label.clone();
    let terminator = Terminator::new(jump, origin);
    function.blocks[Function::ENTRY] = BlockData { label, params, insts, terminator };
    ssa::construct(&mut function);
    function
}
