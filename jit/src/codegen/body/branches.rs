//! Two-way branches: which side comes next in the code, and class tests that need no `bool`.
//!
//! Cranelift lays out the second target of a `brif` first, and its register allocator takes all
//! that lies between a loop's first and last block for part of the loop.

use cranelift_codegen::ir::InstBuilder;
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
    /// The `is` that ends a block, if its object may be null and only the branch reads its answer.
    /// That object stays live into the branch, whose targets then drop it.
    class_tests: SecondaryMap<Block, Option<(Value, Type)>>,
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
                && let Some(Inst { op: Op::Is(object, ty), result, checks, .. }) = data.insts.last()
                && checks.contains(Checks::NULL_SOURCE)
                && *result == Some(condition)
                && reads[condition] == 1
                && lowering.profiling.is_none()
            {
                class_tests[block] = Some((*object, *ty));
            }
        }
        let loops = Loops::find(function, flow);
        let (module, mut runs) = (lowering.module(), SecondaryMap::new());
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
        let class_test = self.branches.class_tests[block].map(|(value, ty)| (self.get(value), ty));
        let [(yes, if_yes), (no, if_no)] = [yes, no].map(|edge| self.branch_target(edge));
        let condition = match class_test {
            Some((object, ty)) => {
                let (test, null) = (self.clif.create_block(), self.clif.is_zero(object));
                self.clif.ins().brif(null, no, &if_no, test, &[]);
                let cold = self.clif.is_cold();
                self.clif.enter(test, cold);
                self.has_type(object, ty)
            }
            None => self.get(condition),
        };
        if favours_yes {
            let opposite = self.clif.is_zero(condition);
            self.clif.ins().brif(opposite, no, &if_no, yes, &if_yes);
        } else {
            self.clif.ins().brif(condition, yes, &if_yes, no, &if_no);
        }
    }
}
