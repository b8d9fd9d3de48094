//! Two-way branches: which side comes next in the code, and class tests that need no `bool`.
//!
//! Cranelift lays out the second target of a `brif` first, and its register allocator takes all
//! that lies between a loop's first and last block for part of the loop.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, types};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::Body;
use crate::codegen::Lowering;
use crate::ir::{Block, Checks, Edge, Exit, Function, Inst, Op, Type, Value};
use crate::opt::analysis::{ControlFlow, Loops, Point, cold_blocks, failing_blocks, table};

pub struct Branches {
    loops: Loops,
    failing: EntitySet<Block>,
    cold: EntitySet<Block>,
    /// What is passed back to the header of a loop.
    carried: EntitySet<Value>,
    /// How often the profile says that each block began.
    runs: SecondaryMap<Block, u64>,
    /// The `is` that ends a block, if it has branches of its own and only the block's reads its answer.
    /// That object stays live into the branch, whose targets then drop it.
    class_tests: SecondaryMap<Block, Option<(Value, Type)>>,
}

/// Where a test leads: a block and its arguments for each outcome.
pub struct Answer {
    pub yes: BranchTarget,
    pub no: BranchTarget,
}

type BranchTarget = (clif::Block, Vec<BlockArg>);

fn test_with_branches(function: &Function, test: &Inst) -> Option<(Value, Type)> {
    let may_be_null = test.checks.contains(Checks::NULL_SOURCE);
    match test.op {
        Op::Is(value, ty) if may_be_null || function.ty(value) == Type::ANY => Some((value, ty)),
        Op::Holds(value, Type::I64) => Some((value, Type::I64)),
        _ => None,
    }
}

impl Branches {
    pub fn new(lowering: &Lowering, function: &Function, flow: &ControlFlow) -> Self {
        let mut reads = table::<Value, u32>(function.values.len());
        for data in function.blocks.values() {
            let operands = data.insts.iter().flat_map(|inst| inst.op.operands());
            operands.chain(data.terminator.exit.operands()).for_each(|value| reads[value] += 1);
        }
        let mut class_tests = SecondaryMap::new();
        for (block, data) in function.blocks.iter() {
            if let Exit::Branch { condition, .. } = data.terminator.exit
                && let Some(test) = data.insts.last().filter(|it| it.result == Some(condition))
                && reads[condition] == 1
                && lowering.profiling.is_none()
            {
                class_tests[block] = test_with_branches(function, test);
            }
        }
        let loops = Loops::find(function, flow);
        let (module, mut runs) = (lowering.module, SecondaryMap::new());
        for block in function.blocks.keys().filter(|_| !module.profile.is_empty()) {
            runs[block] =
                module.profile.runs(Point::start(block).origin(function).site).unwrap_or(0);
        }
        let (failing, cold) = (failing_blocks(function, flow), cold_blocks(module, function, flow));
        let mut carried = EntitySet::new();
        for &header in flow.order().iter().filter(|_| lowering.profiling.is_none()) {
            let back = flow.incoming(header).iter().filter(|it| flow.retreats(it.from, header));
            carried.extend(back.flat_map(|edge| edge.args(function)).copied());
        }
        Self { loops, failing, cold, carried, runs, class_tests }
    }

    pub fn is_failing(&self, block: Block) -> bool {
        self.failing.contains(block)
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.is_failing(block) || self.cold.contains(block)
    }

    pub fn is_carried(&self, value: Value) -> bool {
        self.carried.contains(value)
    }

    pub fn loop_depth(&self, block: Block) -> u32 {
        self.loops.depth(block)
    }

    pub fn tests_class(&self, block: Block) -> bool {
        self.class_tests[block].is_some()
    }

    /// Whether `block` more likely goes on to `one` than to `other`. Loops mostly go round.
    fn prefers(&self, block: Block, one: Block, other: Block) -> bool {
        let stays = |next| self.loops.depth(next).min(self.loops.depth(block));
        let likelihood = |next| (!self.is_cold(next), stays(next), self.runs[next]);
        likelihood(one) > likelihood(other)
    }
}

impl Body<'_, '_> {
    pub(super) fn branch(&mut self, block: Block, condition: Value, yes: &Edge, no: &Edge) {
        let favours_yes = self.branches.prefers(block, yes.block, no.block);
        let test = self.branches.class_tests[block].map(|(value, ty)| (value, self.get(value), ty));
        let answer = Answer { yes: self.branch_target(yes), no: self.branch_target(no) };
        let condition = match test {
            Some((_, word, Type::I64)) => self.holds_integer(word, &answer),
            Some((value, word, ty)) => self.is_instance((value, word), ty, &answer),
            None => self.get(condition),
        };
        if favours_yes {
            let opposite = self.clif.is_zero(condition);
            self.answer(opposite, &Answer { yes: answer.no, no: answer.yes });
        } else {
            self.answer(condition, &answer);
        }
    }

    /// Ends the CLIF block.
    pub(super) fn answer(&mut self, condition: clif::Value, Answer { yes, no }: &Answer) {
        self.clif.ins().brif(condition, yes.0, &yes.1, no.0, &no.1);
    }

    /// Goes on if the condition does not hold.
    pub(super) fn answer_if(&mut self, condition: clif::Value, (block, args): &BranchTarget) {
        self.clif.leave_with(condition, *block, args);
    }

    /// The outcome of a test that may answer early, and otherwise gives it.
    pub(super) fn as_bool(
        &mut self,
        test: impl FnOnce(&mut Self, &Answer) -> clif::Value,
    ) -> clif::Value {
        let (join, cold) = (self.clif.create_block(), self.clif.is_cold());
        let [no, yes] =
            [0, 1].map(|bit| (join, vec![self.clif.ins().iconst(types::I8, bit).into()]));
        let outcome = test(self, &Answer { yes, no });
        self.clif.ins().jump(join, &[outcome.into()]);
        self.clif.enter(join, cold);
        self.clif.append_block_param(join, types::I8)
    }
}
