//! Terminators, and the agreement between a block's edges on where the references are.
//!
//! A forward edge gets a CLIF block of its own, which stays empty until its target is lowered. By then
//! every forward edge is known, so the target can choose, and each edge loads or spills to match.

use std::collections::BTreeSet;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, types};
use cranelift_frontend::Switch;
use rustc_hash::FxHashSet;
use unbar_runtime::abi::{Claim, Entry, TrapCode};

use super::Body;
use super::roots::{FrameRoots, MAX_IN_REGISTERS, RootState};
use crate::codegen::clif::machine_type;
use crate::ir::{Block, Edge, Exit, Function, Origin, Type, Value};

/// Cranelift gives even two neighbouring cases a jump table, which costs more than this many tests.
const MAX_COMPARED_CASES: usize = 4;

/// An edge whose CLIF block is still empty.
pub struct Arrival {
    block: clif::Block,
    roots: FrameRoots,
    args: Arguments,
    origin: Origin,
    cold: bool,
}

pub enum Arguments {
    Values(Vec<Value>),
    /// A call's result, which is the CLIF block's parameter.
    Returned,
    /// The result of a call to the host, or an exception.
    InContext,
    /// An exception or a `Trap`, with no safepoint on the way.
    Caught(clif::Value),
}

/// A block with several edges. Its CLIF parameters are its own, then the references in registers.
#[derive(Clone)]
pub struct Merge {
    block: clif::Block,
    in_registers: Vec<Value>,
    /// Every other live reference is in its slot.
    unspilled: BTreeSet<Value>,
}

impl Body<'_, '_> {
    pub(super) fn start_block(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        let values = if block == Function::ENTRY {
            self.begin(self.function.origin, std::iter::empty());
            self.clif.current_params()
        } else {
            let arrivals =
                self.arrivals.remove(&block).expect("a forward edge leads to each block");
            let cold = self.branches.is_cold(block) || arrivals.iter().all(|arrival| arrival.cold);
            let wanted = self.lifetimes.wanted_by_loop(block, |it| self.branches.is_cold(it));
            match (<[_; 1]>::try_from(arrivals), wanted) {
                (Ok([only]), None) => {
                    let values = self.arrive(only, block, cold);
                    self.narrow_roots(block);
                    values
                }
                (arrivals, wanted) => {
                    let arrivals = arrivals.map_or_else(|all| all, Vec::from);
                    self.merge(block, arrivals, wanted, cold)
                }
            }
        };
        for (&param, value) in data.params.iter().zip(values) {
            self.define(param, value);
        }
    }

    /// Opens an edge's block, and gives its arguments.
    fn arrive(&mut self, arrival: Arrival, target: Block, cold: bool) -> Vec<clif::Value> {
        self.clif.enter(arrival.block, cold || arrival.cold);
        self.roots = arrival.roots;
        self.begin(arrival.origin, std::iter::empty());
        let function = self.function;
        match arrival.args {
            Arguments::Values(args) => args.into_iter().map(|arg| self.get(arg)).collect(),
            Arguments::Returned => self.clif.current_params(),
            Arguments::Caught(object) => vec![object],
            Arguments::InContext => {
                let params = function.blocks[target].params.iter();
                params.map(|&param| self.runtime_result(function.ty(param))).collect()
            }
        }
    }

    /// Opens a block that several edges lead to, and gives its parameters.
    fn merge(
        &mut self,
        block: Block,
        arrivals: Vec<Arrival>,
        wanted_by_loop: Option<FxHashSet<Value>>,
        cold: bool,
    ) -> Vec<clif::Value> {
        let target = self.clif.create_block();
        let params = self.function.blocks[block].params.iter();
        let params = params
            .map(|&param| {
                self.clif.append_block_param(target, machine_type(self.function.ty(param)))
            })
            .collect();
        let merge = self.agree(block, target, &arrivals, wanted_by_loop.as_ref());
        let mut roots = FrameRoots::default();
        for &value in &merge.unspilled {
            roots.set(value, RootState { spilled: false, register: None });
        }
        for &value in &merge.in_registers {
            let register = Some(self.clif.append_block_param(target, types::I64));
            roots.set(value, RootState { register, ..roots.get(value) });
        }
        for arrival in arrivals {
            self.join(arrival, block, &merge, cold);
        }
        if wanted_by_loop.is_some() {
            self.merges.insert(block, merge);
        }
        self.clif.enter(target, cold);
        self.roots = roots;
        self.narrow_roots(block);
        params
    }

    /// Chooses where the references are at the start of `block`.
    fn agree(
        &self,
        block: Block,
        target: clif::Block,
        arrivals: &[Arrival],
        wanted_by_loop: Option<&FxHashSet<Value>>,
    ) -> Merge {
        let is_live = |&value: &Value| self.lifetimes.is_live_in(block, value);
        let has_address = |value: &Value| self.stack_objects.contains_key(value);
        let active_where = |test: fn(RootState) -> bool| {
            let all = arrivals.iter().flat_map(move |Arrival { roots, .. }| {
                roots.active().filter(move |&value| test(roots.get(value)))
            });
            all.filter(is_live)
        };
        // An edge that lacks it in a register has just made a call, beside which a load is cheap.
        let wanted: BTreeSet<_> = match wanted_by_loop {
            Some(read) => read.iter().copied().filter(|v| is_live(v) && !has_address(v)).collect(),
            None => active_where(|root| root.register.is_some()).collect(),
        };
        let surplus = wanted.len().saturating_sub(MAX_IN_REGISTERS);
        let in_registers: Vec<_> = wanted.into_iter().skip(surplus).collect();
        let unspilled = active_where(|root| !root.spilled)
            .filter(|value| in_registers.contains(value) || has_address(value))
            .collect();
        Merge { block: target, in_registers, unspilled }
    }

    fn join(&mut self, arrival: Arrival, target: Block, merge: &Merge, cold: bool) {
        let args = self.arrive(arrival, target, cold);
        let args = self.run_in_vectors(target, args);
        let args = self.conform(target, merge, args);
        self.clif.ins().jump(merge.block, &args);
    }

    /// Puts the references where `merge` expects them, and gives all its CLIF arguments.
    fn conform(&mut self, target: Block, merge: &Merge, args: Vec<clif::Value>) -> Vec<BlockArg> {
        let due = self.roots.active().filter(|&value| {
            self.lifetimes.is_live_in(target, value) && !merge.unspilled.contains(&value)
        });
        for value in Vec::from_iter(due) {
            self.spill(value);
        }
        let held = merge.in_registers.iter().map(|&value| self.reference(value));
        args.into_iter().chain(held).map(BlockArg::from).collect()
    }

    /// A back edge gets no block of its own, which would cost each turn of the loop a second jump.
    pub(super) fn branch_target(&mut self, edge: &Edge) -> (clif::Block, Vec<BlockArg>) {
        let Some(merge) = self.merges.get(&edge.block).cloned() else {
            return (self.edge(edge), Vec::new());
        };
        let args = edge.args.iter().map(|&arg| self.get(arg)).collect();
        (merge.block, self.conform(edge.block, &merge, args))
    }

    /// Makes the CLIF block of an edge that leaves the current block.
    pub(super) fn depart(&mut self, target: Block, args: Arguments, cold: bool) -> clif::Block {
        let block = self.clif.create_block();
        let cold = cold || self.clif.is_cold();
        let arrival = Arrival { block, roots: self.roots.clone(), args, origin: self.origin, cold };
        self.arrivals.entry(target).or_default().push(arrival);
        block
    }

    fn edge(&mut self, edge: &Edge) -> clif::Block {
        self.depart(edge.block, Arguments::Values(edge.args.clone()), false)
    }

    pub(super) fn terminator(&mut self, block: Block) {
        let terminator = &self.function.blocks[block].terminator;
        let args = terminator.exit.call().into_iter().flat_map(|call| call.args.iter().copied());
        self.effects = terminator.exit.effects();
        self.begin(terminator.origin, args);
        match terminator.exit {
            Exit::Jump(ref edge) => {
                let (block, args) = self.branch_target(edge);
                self.clif.ins().jump(block, &args);
            }
            Exit::Branch { condition, ref yes, ref no } => self.branch(block, condition, yes, no),
            Exit::Switch { value, ref default, ref cases } => {
                self.switch(value, default, cases);
                self.close_back_edges(&terminator.exit);
            }
            Exit::Return(value) => {
                let result = value.map(|value| self.get(value));
                self.leave_frame(value.as_slice());
                self.clif.ins().return_(result.as_slice());
            }
            Exit::TryCall { ref call, returned, thrown, catches_traps } => {
                let args = call.args.iter().map(|&arg| self.lifetimes.first_name(arg));
                self.dying = args.filter(|&arg| !self.lifetimes.is_live_out(block, arg)).collect();
                self.try_call(call, terminator.checks, [returned, thrown], catches_traps);
            }
            Exit::TailCall(ref call) => self.tail_call(call, terminator.checks),
            Exit::Throw(exception) => {
                let exception = self.target(exception, terminator.checks);
                self.claim(Claim::StaysInFrame, |body| body.is_outside_heap(exception));
                self.leave_through(Entry::Throw, exception);
            }
            Exit::Trap(text) => {
                self.trap(TrapCode::Explicit(self.lowering.layout.string(text).number))
            }
        }
    }

    fn close_back_edges(&mut self, exit: &Exit) {
        for target in exit.successors() {
            let Some(merge) = self.merges.get(&target).cloned() else { continue };
            for arrival in self.arrivals.remove(&target).unwrap_or_default() {
                self.join(arrival, target, &merge, false);
            }
        }
    }

    fn switch(&mut self, value: Value, default: &Edge, cases: &[(i64, Edge)]) {
        let unused_bits = u64::BITS - u8::BITS * Type::size(self.function.ty(value));
        let (value, default) = (self.get(value), self.edge(default));
        if cases.len() <= MAX_COMPARED_CASES {
            for (case, edge) in cases {
                let block = self.edge(edge);
                let matches = self.clif.ins().icmp_imm_s(IntCC::Equal, value, *case);
                self.clif.leave_if(matches, block);
            }
            self.clif.ins().jump(default, &[]);
            return;
        }
        let mut switch = Switch::new();
        for (case, edge) in cases {
            // Cranelift reads cases as unsigned.
            let case = (*case as u64) << unused_bits >> unused_bits;
            switch.set_entry(case.into(), self.edge(edge));
        }
        switch.emit(self.clif, value, default);
    }
}
