//! One walk down the dominator tree, which simplifies each instruction and branch that can run.
//!
//! The walk meets a block after all its predecessors but its latches. So it knows by then which
//! edges are still taken, and what they pass.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::Cleaner;
use super::knowledge::{Expression, Knowledge};
use super::memory::{BlockWrites, History};
use super::merges::Offers;
use super::simplify::{Simplified, Simplifier};
use crate::ir::{
    Block, Checks, Edge, Exit, Few, Function, Inst, Module, Op, Origin, UnaryOp, Value,
};
use crate::opt::analysis::{ControlFlow, Dominators, Fact, FlowCache, Incoming, Step, table};
use crate::opt::passes::{Decisions, Verdict, ssa};

/// Returns whether it removed a branch or a parameter, after which another walk may find more.
pub fn run(
    cleaner: &Cleaner,
    module: &Module,
    function: &mut Function,
    cache: &mut FlowCache,
    decisions: &mut Decisions,
) -> bool {
    let (flow, dominators) = (cache.flow(function), cache.dominators(function));
    let blocks = function.blocks.len();
    let mut walk = Walk {
        cleaner,
        written: BlockWrites::new(&cleaner.writes, function, cleaner.awaits_polls),
        simplifier: Simplifier {
            module,
            writes: &cleaner.writes,
            known: Knowledge::new(function),
            function,
        },
        flow,
        dominators,
        arrivals: table(blocks),
        agreed: Vec::new(),
        offers: Offers::default(),
        visited: table(blocks),
        above: Vec::new(),
        decisions,
        reshaped: false,
        rerouted: false,
    };
    dominators.preorder(flow).into_iter().for_each(|block| walk.block(block));
    let Walk { reshaped, rerouted, .. } = walk;
    if rerouted {
        ssa::remove_unreachable_blocks(function);
        cache.forget();
    }
    reshaped
}

struct Walk<'a> {
    cleaner: &'a Cleaner,
    simplifier: Simplifier<'a>,
    flow: &'a ControlFlow,
    dominators: &'a Dominators,
    written: BlockWrites,
    /// Each block's part of `agreed`. `None` while no edge is known to be taken.
    arrivals: SecondaryMap<Block, Option<Range<usize>>>,
    /// For each parameter of those blocks, the value that all edges so far pass, if they agree.
    agreed: Vec<Option<Value>>,
    offers: Offers,
    /// The blocks that can run.
    visited: SecondaryMap<Block, bool>,
    /// Memory at the end of each dominator of the current block.
    above: Vec<(Block, History)>,
    decisions: &'a mut Decisions,
    reshaped: bool,
    /// Whether any edge has changed.
    rerouted: bool,
}

impl Walk<'_> {
    fn block(&mut self, block: Block) {
        self.simplifier.known.scope = self.dominators.subtree(block);
        if let Some(parent) = self.dominators.parent(block) {
            if !self.visited[parent] || !self.is_entered(block) {
                return self.report_unreachable(block, parent);
            }
            while self.above.last().is_some_and(|&(dominator, _)| dominator != parent) {
                self.above.pop();
            }
            let (_, history) = self.above.last().expect("the parent was visited");
            self.simplifier.known.history.resume(history);
            let written = self.written.between(parent, block, self.flow);
            self.simplifier.known.history.write(written);
            self.replace_parameters(block);
            self.learn_from_branch(block);
            self.offers.take(&mut self.simplifier, self.flow, block);
        }
        let mut insts = std::mem::take(&mut self.simplifier.function.blocks[block].insts);
        insts.retain_mut(|inst| self.inst(inst));
        self.simplifier.function.blocks[block].insts = insts;
        self.terminator(block);
        self.visited[block] = true;
        if self.simplifier.known.scope.len() > 1 {
            self.above.push((block, self.simplifier.known.history.clone()));
        }
    }

    /// A loop with several entries can also be entered by an edge that the walk has yet to see.
    fn is_entered(&self, block: Block) -> bool {
        self.arrivals[block].is_some()
            || self.flow.latches(block).any(|latch| !self.dominators.dominates(block, latch))
    }

    fn report_unreachable(&mut self, block: Block, parent: Block) {
        let function = &*self.simplifier.function;
        let bypass = Step::new(function.blocks[parent].terminator.origin, Fact::NeverLeadsHere);
        for inst in &function.blocks[block].insts {
            if matches!(inst.op, Op::New { .. }) || inst.op.stores_references(function) {
                let (pass, reason) = (self.cleaner.pass, vec![bypass.clone()]);
                self.decisions.record(inst.origin, pass, Verdict::NeverRuns, reason);
            }
        }
    }

    /// A parameter that only ever receives one value, or itself, is that value.
    fn replace_parameters(&mut self, block: Block) {
        let function = &*self.simplifier.function;
        let params = &function.blocks[block].params;
        if params.is_empty() {
            return;
        }
        let mut arguments =
            Few::from(&self.agreed[self.arrivals[block].clone().unwrap_or_default()]);
        for incoming in self.flow.incoming(block) {
            if self.flow.retreats(incoming.from, block)
                && !self.visited[incoming.from]
                && let Some(edge) =
                    function.blocks[incoming.from].terminator.exit.edge(incoming.edge)
            {
                let passed = edge.args.iter().zip(params);
                for (agreed, (&arg, &param)) in arguments.iter_mut().zip(passed) {
                    agreed.take_if(|agreed| arg != param && arg != *agreed);
                }
            }
        }
        for (param, agreed) in Few::from_slice(params).into_iter().zip(arguments) {
            self.reshaped |= agreed.is_some_and(|value| self.replace(param, value));
        }
    }

    /// A subtype serves for every use, except that an array's type decides that of its elements.
    fn replace(&mut self, old: Value, new: Value) -> bool {
        let (wanted, found) = (self.simplifier.function.ty(old), self.simplifier.function.ty(new));
        let serves = wanted == found || wanted.element().is_none();
        self.simplifier.known.replacements[old] = serves.then_some(new);
        serves
    }

    fn learn_from_branch(&mut self, block: Block) {
        let Simplifier { function, known, .. } = &mut self.simplifier;
        if let [only] = self.flow.incoming(block)
            && let Exit::Branch { condition, yes, .. } = &function.blocks[only.from].terminator.exit
        {
            known.learn(function, *condition, yes.block == block);
        }
    }

    /// Returns whether the instruction stays.
    fn inst(&mut self, inst: &mut Inst) -> bool {
        let Simplifier { function, known, .. } = &mut self.simplifier;
        inst.op
            .operands_mut()
            .into_iter()
            .for_each(|value| *value = known.resolve(function, *value));
        let simplified = self.simplifier.simplify(inst);
        let Simplifier { function, known, .. } = &mut self.simplifier;
        let same = match (simplified, inst.result) {
            (Simplified::Needless, _) => {
                if inst.op.stores_references(function) {
                    self.report_needless_store(inst.origin);
                }
                return false;
            }
            (Simplified::Value(value), Some(result)) => Some((result, value)),
            (Simplified::Constant(constant), Some(result)) => {
                Some((result, known.constant(function, constant, function.ty(result))))
            }
            _ => None,
        };
        if let Some((result, value)) = same {
            if self.replace(result, value) {
                return false;
            }
            (inst.op, inst.checks) = (Op::Copy(value), Checks::empty());
        }
        let written = self.cleaner.writes.of_op(&inst.op, self.simplifier.function);
        self.simplifier.known.history.write(written);
        self.simplifier.learn_from(inst);
        true
    }

    fn report_needless_store(&mut self, origin: Origin) {
        let reason = vec![Step::new(origin, Fact::AlreadyNull)];
        self.decisions.record(origin, self.cleaner.pass, Verdict::StoreRemoved, reason);
    }

    fn terminator(&mut self, block: Block) {
        let Simplifier { function, known, .. } = &mut self.simplifier;
        let mut exit =
            std::mem::replace(&mut function.blocks[block].terminator.exit, Exit::Return(None));
        exit.operands_mut().into_iter().for_each(|value| *value = known.resolve(function, *value));
        let mut keeps_edges = true;
        if let Exit::Branch { condition, yes, no } = &mut exit
            && let Some(Expression::Unary(UnaryOp::Not, opposite)) = known.expressions[*condition]
        {
            *condition = known.resolve(function, opposite);
            std::mem::swap(yes, no);
            (self.rerouted, keeps_edges) = (true, false);
        }
        if let Some(edge) = only_edge(&exit, function) {
            exit = Exit::Jump(edge.clone());
            (self.reshaped, self.rerouted, keeps_edges) = (true, true, false);
        }
        if let Exit::TryCall { ref call, returned, thrown, .. } = exit {
            known.history.write(self.cleaner.writes.of_call(call.callee));
            (self.arrivals[returned], self.arrivals[thrown]) = (Some(0..0), Some(0..0));
        }
        for edge in (0..).map_while(|index| exit.edge(index)) {
            let part = self.arrivals[edge.block].get_or_insert_with(|| {
                let start = self.agreed.len();
                self.agreed.extend(edge.args.iter().copied().map(Some));
                start..self.agreed.len()
            });
            for (agreed, arg) in self.agreed[part.clone()].iter_mut().zip(&edge.args) {
                agreed.take_if(|agreed| agreed != arg);
            }
        }
        // The flow numbers the edges as they were.
        for index in (0..).take_while(|_| keeps_edges) {
            let Some(edge) = exit.edge(index) else { break };
            let way = Incoming { from: block, edge: index };
            self.offers.make(&mut self.simplifier, self.flow, way, edge.block);
        }
        self.simplifier.function.blocks[block].terminator.exit = exit;
    }
}

/// The edge that a branch or a `switch` always takes.
fn only_edge<'e>(exit: &'e Exit, function: &Function) -> Option<&'e Edge> {
    match exit {
        Exit::Branch { yes, no, .. } if yes.block == no.block && yes.args == no.args => Some(yes),
        Exit::Branch { condition, yes, no } => {
            Some(if function.integer(*condition)? == 0 { no } else { yes })
        }
        Exit::Switch { value, default, cases } => {
            let value = function.integer(*value)?;
            Some(cases.iter().find(|&&(case, _)| case == value).map_or(default, |(_, edge)| edge))
        }
        _ => None,
    }
}
