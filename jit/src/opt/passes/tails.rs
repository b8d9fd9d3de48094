//! Functions that start in the middle of another, so that a tail call can go on from there.
//!
//! ```text
//!   func @sum(%n: i64): i64 {         func @sum_from_loop(%i0: i64, %n0: i64): i64 {
//!     jump loop(0)                      %n = %n0
//!   loop(%i: i64):                      jump loop(%i0)
//!     %more = lt %i, %n               loop(%i: i64):
//! ```

use super::ssa;
use crate::ir::{Block, BlockData, Edge, Exit, Function, Inst, Op, Terminator, Value};
use crate::opt::analysis::{ControlFlow, Definitions, Liveness};

/// The parameters of `block`, and then the variables that are live into it.
pub fn live_into(function: &Function, block: Block) -> Vec<Value> {
    let flow = ControlFlow::new(function);
    let liveness = Liveness::of(function, &flow, &Definitions::new(function, &flow), Some);
    let params = function.blocks[block].params.iter().copied();
    params.chain(liveness.only_live_in(block, Function::ENTRY)).collect()
}

/// `function`, which is in SSA form, as it goes on from `header`. It takes `live`, which must be
/// what [`live_into`] gives.
pub fn starting_at(mut function: Function, header: Block, live: &[Value]) -> Function {
    let origin = function.origin;
    let params: Vec<_> = live.iter().map(|&it| function.add_variable_like(it)).collect();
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
