//! A loop's fast copy while it is being made, and how it is joined to the function.
//!
//! The copy has variables of its own, each assigned once. Nothing leads to it until it is joined.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Context;
use super::choice::{Candidate, Detours};
use super::gate::Gate;
use crate::ir::{
    Block, BlockData, Edge, Exit, Function, Inst, Op, Origin, Place, Terminator, Value, Write,
};
use crate::opt::analysis::{Chain, ControlFlow, Fact, Incoming, Point, Step};
use crate::opt::passes::{Decisions, Pass, Verdict};

pub struct Fast<'a> {
    pub context: Context<'a>,
    pub candidate: &'a Candidate,
    pub gate: Gate<'a>,
    /// Where the header as written will go. It is empty until then.
    pub slow: Block,
    /// The copies of the candidate's blocks, and then the *latch*, which every turn ends in.
    pub blocks: Vec<Block>,
    /// The variables that the copy assigns. All others are invariant.
    pub varying: FxHashSet<Value>,
    pub carried: Vec<Carried>,
    /// The next turn starts only if all of these hold. The latch computes them.
    pub tests: Vec<Value>,
    /// For each block, the variables of the loop as written and what stands for them in the copy.
    pub renamed: Vec<(Block, Value, Value)>,
    /// Whether a stretch must be short, because the copy has no poll.
    pub replaces_poll: bool,
    /// Whether a stretch may end before the loop does, although nothing is wrong.
    pub has_stretches: bool,
    /// The empty block of the gate that follows what was moved there from the header.
    pub after_header: Block,
    pub notes: Vec<(Verdict, Step)>,
}

/// A value that passes from each turn to the next.
#[derive(Clone, Copy)]
pub struct Carried {
    /// The header's parameter.
    pub now: Value,
    /// What the gate gives it.
    pub first: Value,
    /// What it is in the latch.
    pub next: Value,
    /// The index of the parameter of the header as written that it stands for, and what the latch
    /// gives that.
    pub written: Option<(usize, Value)>,
}

impl Fast<'_> {
    pub fn function(&self) -> &Function {
        self.gate.function
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn latch(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.varying.contains(&value)
    }

    pub fn runs_every_turn(&self, block: Block) -> bool {
        let mut pairs = self.blocks.iter().zip(&self.candidate.blocks);
        pairs.any(|(&copy, written)| copy == block && self.candidate.every_turn.contains(written))
    }

    /// Whether the gate should prepare for what `block` does.
    pub fn prepares_for(&self, block: Block) -> bool {
        self.candidate.detours != Detours::Usual || self.runs_every_turn(block)
    }

    pub fn insts(&self) -> impl Iterator<Item = (Point, &Inst)> {
        self.blocks.iter().flat_map(|&block| {
            let insts = self.function().blocks[block].insts.iter().enumerate();
            insts.map(move |(index, inst)| (Point { block, index }, inst))
        })
    }

    pub fn inst_mut(&mut self, Point { block, index }: Point) -> &mut Inst {
        &mut self.gate.function.blocks[block].insts[index]
    }

    pub fn exit(&self, block: Block) -> &Exit {
        &self.function().blocks[block].terminator.exit
    }

    /// The edges from within the copy to `block`. The header has none yet.
    pub fn incoming(&self, block: Block) -> Vec<Incoming> {
        let edges = self.blocks.iter().flat_map(|&from| {
            (0..self.exit(from).successor_count()).map(move |edge| Incoming { from, edge })
        });
        edges.filter(|it| self.exit(it.from).successor(it.edge) == block).collect()
    }

    /// The blocks of the loop as written, and after it, that the copy leads to.
    pub fn side_exits(&self) -> impl Iterator<Item = Block> {
        let successors = self.blocks.iter().flat_map(|&block| self.exit(block).successors());
        successors.filter(|block| !self.blocks.contains(block))
    }

    /// If just one side of a branch leaves the copy, gives its condition, the outcome that stays,
    /// and that edge.
    pub fn staying(&self, exit: &Exit) -> Option<(Value, bool, Edge)> {
        let Exit::Branch { condition, yes, no } = exit else { return None };
        match [yes, no].map(|edge| self.blocks.contains(&edge.block)) {
            [true, false] => Some((*condition, true, yes.clone())),
            [false, true] => Some((*condition, false, no.clone())),
            _ => None,
        }
    }

    pub fn variable_like(&mut self, value: Value) -> Value {
        let variable = self.gate.function.add_variable_like(value);
        self.varying.insert(variable);
        variable
    }

    pub fn note(&mut self, verdict: Verdict, origin: Origin, fact: Fact) {
        self.notes.push((verdict, Step::new(origin, fact)));
    }

    /// How many things each turn no longer does. A null check alone is not worth a copy, and neither
    /// is the loop's own test, which rotation moves as well.
    pub fn gains(&self) -> usize {
        let count = |wanted: fn(&Fact) -> bool| {
            self.notes
                .iter()
                .filter(|(verdict, step)| verdict.is_change() && wanted(&step.fact))
                .count()
        };
        let others = count(|fact| !matches!(fact, Fact::NullCheck | Fact::CounterTest));
        others + count(|fact| *fact == Fact::CounterTest).saturating_sub(1)
    }

    pub fn record(&self, decisions: &mut Decisions) {
        let mut chains = BTreeMap::<Verdict, Chain>::new();
        for (verdict, step) in self.notes.iter().filter(|_| decisions.are_wanted()) {
            let chain = chains.entry(*verdict).or_default();
            if chain.len() < Step::MAX_CHAIN && !chain.contains(step) {
                chain.push(step.clone());
            }
        }
        let origin = self.candidate.origin;
        super::record(decisions, origin, Verdict::LoopCopied, Fact::TestsAtBottom);
        for (verdict, chain) in chains {
            decisions.record(origin, Pass::Loops, verdict, chain);
        }
        for (_, step) in self.notes.iter().filter(|(it, _)| *it == Verdict::BarriersJoined) {
            super::record(decisions, step.origin, Verdict::RangeRemembered, Fact::StoredEachTurn);
        }
    }

    /// Makes the loop's entries lead to the gate. The function then needs its SSA form made again.
    pub fn join(mut self) {
        self.close_loop();
        let (header, origin) = (self.candidate.header(), self.candidate.origin);
        let Self { gate: Gate { function, first, .. }, renamed, slow, candidate, .. } = self;
        if !self.has_stretches {
            for &block in &candidate.blocks {
                let edges = function.blocks[block].terminator.exit.edges_mut();
                edges.into_iter().filter(|it| it.block == header).for_each(|it| it.block = slow);
            }
        }
        for (block, written, copy) in renamed {
            let inst = Inst::new(Some(written), Op::Copy(copy), origin, function);
            function.blocks[block].insts.push(inst);
        }
        let insts = &mut function.blocks[header].insts;
        let polls = insts.first().is_some_and(|inst| matches!(inst.op, Op::Poll));
        let entrance = BlockData {
            label: "gate".into(),
            insts: insts.drain(..usize::from(polls)).collect(),
            params: function.blocks[header].params.clone(),
            terminator: Terminator::new(Exit::Jump(Edge::to(first)), origin),
        };
        function.blocks[slow] = std::mem::replace(&mut function.blocks[header], entrance);
    }

    fn close_loop(&mut self) {
        let (header, latch, origin) = (self.header(), self.latch(), self.candidate.origin);
        let values =
            |part: fn(&Carried) -> Value| self.carried.iter().map(part).collect::<Vec<_>>();
        self.gate.function.blocks[header].params = values(|it| it.now);
        let round = Edge { block: header, args: values(|it| it.next) };
        self.gate.open_on(Edge { block: header, args: values(|it| it.first) });

        let function = &mut *self.gate.function;
        let mut args = function.blocks[self.candidate.header()].params.clone();
        for (index, value) in self.carried.iter().filter_map(|it| it.written) {
            args[index] = value;
        }
        let out = function.add_block("stop", Exit::Jump(Edge { block: self.slow, args }), origin);
        let mut exit = Exit::Jump(round);
        for &condition in self.tests.iter().rev() {
            let yes = match exit {
                Exit::Jump(round) => round,
                later_test => Edge::to(function.add_block("again", later_test, origin)),
            };
            exit = Exit::Branch { condition, yes, no: Edge::to(out) };
        }
        function.blocks[latch].terminator = Terminator::new(exit, origin);
    }
}

/// Moves the poll of a gate to the ways back to it, so that a loop which ends with its first stretch
/// has none.
pub fn poll_on_way_back(function: &mut Function, flow: &ControlFlow, gate: Block) {
    let Some(poll) = function.blocks[gate].insts.pop() else { return };
    let params = function.blocks[gate].params.clone();
    let back = Exit::Jump(Edge { block: gate, args: params.clone() });
    let again = function.add_block("poll", back, poll.origin);
    (function.blocks[again].params, function.blocks[again].insts) = (params, vec![poll]);
    for incoming in flow.back_edges(gate) {
        incoming.edge_mut(function).block = again;
    }
}

/// Whether `inst` may change what `place` holds. The objects in `new` are younger than the place's.
pub fn may_write(
    context: Context,
    function: &Function,
    inst: &Inst,
    place: Place,
    new: &FxHashSet<Value>,
) -> bool {
    let region = context.writes.region(place, function);
    let effects = inst.op.effects();
    match (effects.writes.filter(|_| !effects.synchronizes), place) {
        (Some(write), _) if write.object().is_some_and(|object| new.contains(&object)) => false,
        (Some(Write::One { place: Place::Field(_, stored), .. }), Place::Field(_, field)) => {
            stored == field
        }
        (Some(Write::One { place: stored @ Place::Static(_), .. }), _) => stored == place,
        _ => context.writes.of_op(&inst.op, function).contains(region),
    }
}

/// The objects that these instructions make.
pub fn made_by<'f>(insts: impl Iterator<Item = &'f Inst>) -> FxHashSet<Value> {
    insts.filter(|inst| matches!(inst.op, Op::New { .. })).filter_map(|inst| inst.result).collect()
}
