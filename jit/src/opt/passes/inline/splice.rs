//! Replaces one call by a copy of the callee's body.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use super::continuation::{Continuation, DetachedCall, add_block, relay};
use crate::ir::{
    Block, Call, Callee, Edge, Exit, FuncId, Function, Inlined, InlinedCall, Inst, Intrinsic,
    Module, Op, Origin, Terminator, Value,
};
use crate::opt::analysis::{CallEffects, Point};
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// The code to copy.
pub enum CalleeCode<'a> {
    Of(FuncId),
    /// The caller's own code, as it was before it was inlined into itself.
    Saved(&'a Function),
}

pub struct Splicer<'a> {
    module: &'a Module,
    caller: &'a mut Function,
    callee: &'a Function,
    /// The origin of the call that is replaced.
    origin: Origin,
    continuation: Continuation,
    effects: &'a CallEffects,
    inlined_calls: PrimaryMap<InlinedCall, Inlined>,
    /// For each chain of inlined calls in the callee, that chain with this call added.
    chains: FxHashMap<Option<InlinedCall>, InlinedCall>,
    values: FxHashMap<Value, Value>,
    /// The copies of the callee's blocks are numbered from here.
    first_block: usize,
}

impl Splicer<'_> {
    /// It moves what follows `point` in its block, and may leave unreachable blocks.
    pub fn inline(
        module: &mut Module,
        effects: &CallEffects,
        caller: &mut Function,
        point: Point,
        body: CalleeCode,
    ) {
        let mut inlined_calls = std::mem::take(&mut module.inlined_calls);
        let callee = match body {
            CalleeCode::Of(id) => &module.functions[id],
            CalleeCode::Saved(function) => function,
        };
        let DetachedCall { call, origin, continuation } = DetachedCall::take(caller, point);
        let is_tail = matches!(continuation, Continuation::Caller);
        let this_call = inlined_calls.push(Inlined { call: origin, is_tail });
        let first_block = caller.blocks.len();
        for data in callee.blocks.values() {
            add_block(caller, &data.label, origin);
        }
        let mut splicer = Splicer {
            module,
            caller,
            callee,
            origin,
            continuation,
            effects,
            inlined_calls,
            chains: FxHashMap::from_iter([(None, this_call)]),
            values: FxHashMap::default(),
            first_block,
        };
        let enter = Exit::Jump(Edge { block: splicer.block(Function::ENTRY), args: call.args });
        splicer.caller.blocks[point.block].terminator = Terminator::new(enter, origin);
        callee.blocks.keys().for_each(|block| splicer.copy_block(block));
        module.inlined_calls = splicer.inlined_calls;
    }

    fn copy_block(&mut self, original: Block) {
        let data = &self.callee.blocks[original];
        let mut block = self.block(original);
        self.caller.blocks[block].params = data.params.iter().map(|&p| self.value(p)).collect();
        for inst in &data.insts {
            let mut inst = inst.clone();
            inst.origin = self.copy_origin(inst.origin);
            let values = inst.op.operands_mut().into_iter().chain(&mut inst.result);
            values.for_each(|value| *value = self.value(*value));
            match (&inst.op, self.handler()) {
                (Op::Call(call), Some(handler)) if self.effects.call_can_throw(call.callee) => {
                    let returned = add_block(self.caller, "after", inst.origin);
                    self.caller.blocks[returned].params.extend(inst.result);
                    let continuation = Continuation::Blocks { returned, thrown: Some(handler) };
                    let call =
                        DetachedCall { call: call.clone(), origin: inst.origin, continuation };
                    call.emit(self.caller, block);
                    block = returned;
                }
                _ => self.caller.blocks[block].insts.push(inst),
            }
        }
        self.copy_terminator(data.terminator.clone(), block);
    }

    fn copy_terminator(&mut self, terminator: Terminator, block: Block) {
        let Terminator { mut exit, origin, .. } = terminator;
        let origin = self.copy_origin(origin);
        exit.operands_mut().into_iter().for_each(|value| *value = self.value(*value));
        exit.edges_mut().into_iter().for_each(|edge| edge.block = self.block(edge.block));
        let exit = match (exit, self.continuation) {
            (Exit::TryCall { call, returned, thrown, catches_traps }, _) => {
                let [returned, thrown] = [returned, thrown].map(|block| self.block(block));
                Exit::TryCall { call, returned, thrown, catches_traps }
            }
            (Exit::Return(value), Continuation::Blocks { returned, .. }) => {
                let wanted = self.caller.blocks[returned].params.len();
                Exit::Jump(Edge { block: returned, args: value.into_iter().take(wanted).collect() })
            }
            (Exit::Throw(exception), Continuation::Blocks { thrown: Some(handler), .. }) => {
                self.check_null(exception, origin, block);
                Exit::Jump(Edge { block: handler, args: vec![exception] })
            }
            (Exit::TailCall(call), Continuation::Blocks { .. }) => {
                return self.call_in_place(call, origin, block);
            }
            (exit, _) => exit,
        };
        self.caller.blocks[block].terminator = Terminator::new(exit, origin);
    }

    /// A tail call ends the callee's frame, so it takes the place of the call that is replaced.
    /// Only a null receiver still traps in the callee.
    fn call_in_place(&mut self, call: Call, origin: Origin, block: Block) {
        if let Callee::Method(_) = call.callee {
            self.check_null(call.args[0], origin, block);
        }
        let mut continuation = self.continuation;
        if let Continuation::Blocks { returned, .. } = &mut continuation
            && let Some(narrower) = self.module.callee_signature(call.callee).result
        {
            *returned = relay(self.caller, *returned, origin);
            for &param in &self.caller.blocks[*returned].params {
                self.caller.values[param].ty = narrower;
            }
        }
        DetachedCall { call, origin: self.origin, continuation }.emit(self.caller, block);
    }

    fn check_null(&mut self, object: Value, origin: Origin, block: Block) {
        let check =
            Inst::new(None, Op::Intrinsic(Intrinsic::NonNull { object }), origin, self.caller);
        self.caller.blocks[block].insts.push(check);
    }

    fn handler(&self) -> Option<Block> {
        match self.continuation {
            #[cfg(test)]
            _ if planted::is_active(Flaw::NoHandlers) => None,
            Continuation::Blocks { thrown, .. } => thrown,
            Continuation::Caller => None,
        }
    }

    fn block(&self, original: Block) -> Block {
        Block::new(self.first_block + original.index())
    }

    fn value(&mut self, original: Value) -> Value {
        let copy = || self.caller.values.push(self.callee.values[original].clone());
        *self.values.entry(original).or_insert_with(copy)
    }

    /// The policy limits the depth of this recursion.
    fn copy_origin(&mut self, origin: Origin) -> Origin {
        if let Some(inner) = origin.inlined_at
            && !self.chains.contains_key(&origin.inlined_at)
        {
            let inner = self.inlined_calls[inner];
            let copy = Inlined { call: self.copy_origin(inner.call), ..inner };
            self.chains.insert(origin.inlined_at, self.inlined_calls.push(copy));
        }
        Origin { inlined_at: Some(self.chains[&origin.inlined_at]), ..origin }
    }
}
