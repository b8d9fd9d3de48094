//! Where a function tests that the stack has room for its calls.
//!
//! There is room below the limit for a frame that calls no further. So a path that makes no call needs
//! no test, and the others have one as early as it is sure to be needed.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_entity::EntitySet;
use unbar_runtime::abi::TrapCode;

use super::Body;
use crate::codegen::clif::{ContextField, context_field};
use crate::ir::{Block, Call, Callee, Exit, Function, Op};
use crate::opt::analysis::ControlFlow;

/// With more than this, one test at the entry is less code for little time.
const MAX_TESTS: usize = 4;

/// The blocks that start with the test. None is in a loop.
pub fn blocks_that_check(function: &Function, flow: &ControlFlow) -> EntitySet<Block> {
    let exit = |block: Block| &function.blocks[block].terminator.exit;
    let calls = |block: Block| {
        let leaves = matches!(
            exit(block),
            Exit::TryCall { .. } | Exit::TailCall(Call { callee: Callee::Extern(_), .. })
        );
        leaves || function.blocks[block].insts.iter().any(|inst| inst.op.effects().calls.is_some())
    };
    let mut checking = EntitySet::new();
    let Some(last_call) = flow.order().iter().rposition(|&block| calls(block)) else {
        return checking;
    };

    // Every cycle has a latch, so what comes before the first block with one runs once.
    let is_header = |&block: &Block| flow.latches(block).next().is_some();
    let first_loop = flow.order().iter().position(is_header).unwrap_or(usize::MAX);
    let mut needing = EntitySet::new();
    for (rank, &block) in flow.order().iter().enumerate().rev() {
        let successors = exit(block).successors();
        let is_past_loop = |next: &Block| flow.rank(*next) >= first_loop && first_loop <= last_call;
        let all_need = !successors.is_empty() && successors.iter().all(|&it| needing.contains(it));
        if calls(block) || rank < first_loop && (all_need || successors.iter().any(is_past_loop)) {
            needing.insert(block);
        }
    }
    let mut unchecked = EntitySet::new();
    for &block in flow.order().iter().take(first_loop) {
        if block == Function::ENTRY || flow.predecessors(block).any(|it| unchecked.contains(it)) {
            if needing.contains(block) { &mut checking } else { &mut unchecked }.insert(block);
        }
    }
    if checking.iter().count() > MAX_TESTS {
        checking.clear();
        checking.insert(Function::ENTRY);
    }
    checking
}

impl Body<'_, '_> {
    pub(super) fn check_stack(&mut self) {
        self.effects = Op::Poll.effects();
        self.begin(self.function.origin, std::iter::empty());
        let overflowed = self.is_stack_below(context_field!(stack_limit));
        self.trap_if(overflowed, TrapCode::StackOverflow);
    }

    /// One comparison is the test and the poll at a function's entry.
    pub(super) fn check_stack_and_poll(&mut self) {
        self.poll_if(|body| body.is_stack_below(context_field!(poll_limit)));
    }

    fn is_stack_below(&mut self, limit: ContextField) -> clif::Value {
        let (pointer, limit) =
            (self.clif.ins().get_stack_pointer(types::I64), self.clif.read_once(limit));
        self.clif.ins().icmp(IntCC::UnsignedLessThan, pointer, limit)
    }
}
