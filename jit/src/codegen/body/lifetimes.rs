//! Which references are live where, and which of them a loop wants in registers.
//!
//! A copy or a cast of a reference is only another name for its object, and shares its slot.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::codegen::Lowering;
use crate::ir::{BinaryOp, Block, Exit, Few, Function, Op, Placement, Type, Value};
use crate::opt::analysis::lanes::Lanes;
use crate::opt::analysis::{ControlFlow, CountedLoop, Definition, Definitions, Liveness};
use crate::{FastPath, Pass};

/// Any access can add so many elements to its address for nothing.
const MAX_INDEX_OFFSET: i64 = 16;

pub struct Lifetimes<'a> {
    function: &'a Function,
    definitions: Definitions,
    flow: ControlFlow,
    /// Liveness is tracked only for [first names](Self::first_name).
    liveness: Liveness,
    kept_remembered: BTreeSet<Value>,
    /// The blocks that call something that can collect, outside any slow path.
    collecting: EntitySet<Block>,
    /// The loops that have a vector form, by their headers.
    lanes: FxHashMap<Block, (CountedLoop, Lanes)>,
}

/// Where the references of one block stop being live.
pub struct Deaths {
    /// For each instruction, the references that nothing reads after it.
    pub last_reads: Vec<Few<Value>>,
    /// The references that it defines, its parameters included, and that nothing reads.
    pub unread: FxHashSet<Value>,
}

impl<'a> Lifetimes<'a> {
    pub fn new(function: &'a Function, lowering: &Lowering) -> Self {
        let flow = ControlFlow::new(function);
        let definitions = Definitions::new(function, &flow);
        let object = |value| definitions.original(value);
        let liveness = Liveness::of(function, &flow, &definitions, |value| {
            function.ty(value).is_reference().then(|| object(value))
        });
        let mut collecting = EntitySet::new();
        collecting
            .extend(flow.order().iter().copied().filter(|&b| collects(function, b, lowering)));
        let has_vectors =
            lowering.options.passes.contains(Pass::Loops) && lowering.profiling.is_none();
        let lanes = flow.order().iter().filter(|_| has_vectors).filter_map(|&header| {
            let counted = CountedLoop::at(function, &flow, &definitions, header)?;
            let lanes = Lanes::of(function, &definitions, &counted)?;
            Some((header, (counted, lanes)))
        });
        Self {
            lanes: lanes.collect(),
            liveness,
            kept_remembered: function.kept_remembered.iter().copied().map(object).collect(),
            function,
            definitions,
            flow,
            collecting,
        }
    }

    pub fn flow(&self) -> &ControlFlow {
        &self.flow
    }

    /// The reachable blocks, in reverse postorder.
    pub fn order(&self) -> &[Block] {
        self.flow.order()
    }

    /// The value that `value` is a copy or a cast of, or else itself.
    pub fn first_name(&self, value: Value) -> Value {
        self.definitions.original(value)
    }

    /// The length of an array that this function makes, if that is a constant.
    pub fn constant_length(&self, array: Value) -> Option<i64> {
        match *self.definitions.op(self.function, self.first_name(array))? {
            Op::New { length, .. } => self.function.integer(self.first_name(length?)),
            _ => None,
        }
    }

    /// `index` as a variable plus a constant.
    pub fn split_index(&self, mut index: Value) -> (Value, i64) {
        let mut offset = 0;
        while let Some(&Op::Binary(BinaryOp::Add, rest, addend)) =
            self.definitions.op(self.function, index)
            && let Some(addend) = self.function.integer(addend)
            && (-MAX_INDEX_OFFSET - offset..=MAX_INDEX_OFFSET - offset).contains(&addend)
            && self.function.ty(index) == Type::I64
        {
            (index, offset) = (rest, offset + addend);
        }
        (index, offset)
    }

    /// The block that computes `value`, if that adds or subtracts an integer constant.
    pub fn sum_with_constant(&self, value: Value) -> Option<Block> {
        let &Op::Binary(BinaryOp::Add | BinaryOp::Sub, _, addend) =
            self.definitions.op(self.function, value)?
        else {
            return None;
        };
        self.function.integer(addend).and(self.definitions.of(value)).map(Definition::block)
    }

    pub fn lanes(&self, header: Block) -> Option<&(CountedLoop, Lanes)> {
        self.lanes.get(&header)
    }

    pub fn is_kept_remembered(&self, value: Value) -> bool {
        self.kept_remembered.contains(&value)
    }

    /// The references that are live into `block`, but not into `other`.
    pub fn only_live_in(&self, block: Block, other: Block) -> impl Iterator<Item = Value> {
        self.liveness.only_live_in(block, other)
    }

    /// A block's own parameters are not live into it.
    pub fn is_live_in(&self, block: Block, value: Value) -> bool {
        self.liveness.is_live_in(block, value)
    }

    pub fn is_live_out(&self, block: Block, value: Value) -> bool {
        self.liveness.is_live_out(block, value)
    }

    pub fn deaths(&self, block: Block) -> Deaths {
        let (function, first_name) = (self.function, |value| self.first_name(value));
        let data = &function.blocks[block];
        let dies_here = |&value: &Value| {
            function.ty(value).is_reference()
                && function.constant(value).is_none()
                && !self.is_live_out(block, value)
        };
        let mut read: FxHashSet<_> =
            data.terminator.exit.operands().map(first_name).filter(dies_here).collect();
        let mut last_reads = vec![Few::new(); data.insts.len()];
        for (inst, last_reads) in data.insts.iter().zip(&mut last_reads).rev() {
            last_reads.extend(
                inst.op
                    .operands()
                    .map(first_name)
                    .filter(|value| dies_here(value) && read.insert(*value)),
            );
        }
        let results = data.insts.iter().filter_map(|inst| inst.result);
        let defined = data.params.iter().copied().chain(results);
        let unread = defined.filter(|value| dies_here(value) && !read.contains(value)).collect();
        Deaths { last_reads, unread }
    }

    /// `None` unless a later block jumps back to `header`. Otherwise the references that are worth
    /// a register all round the loop: those that it reads, unless it has a call that would spill them.
    /// Its cold blocks count for neither.
    pub fn wanted_by_loop(
        &self,
        header: Block,
        is_cold: impl Fn(Block) -> bool,
    ) -> Option<FxHashSet<Value>> {
        let inside = |&block: &Block| self.flow.retreats(block, header);
        let predecessors = |block| self.flow.predecessors(block).filter(inside);
        let mut pending: Vec<_> = predecessors(header).collect();
        if pending.is_empty() {
            return None;
        }
        let mut seen = FxHashSet::default();
        let mut read = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if is_cold(block) {
                continue;
            } else if self.collecting.contains(block) {
                return Some(FxHashSet::default());
            }
            if seen.insert(block) {
                let data = &self.function.blocks[block];
                let operands = data.insts.iter().flat_map(|inst| inst.op.operands());
                let operands = operands.chain(data.terminator.exit.operands());
                read.extend(
                    operands
                        .filter(|&value| self.function.ty(value).is_reference())
                        .map(|value| self.first_name(value)),
                );
                pending.extend(predecessors(block).filter(|_| block != header));
            }
        }
        Some(read)
    }
}

fn collects(function: &Function, block: Block, lowering: &Lowering) -> bool {
    let data = &function.blocks[block];
    let in_slow_path = |op: &Op| match op {
        Op::New { placement: Placement::Immortal, .. } => false,
        Op::New { .. } => lowering.options.allocation == FastPath::Inline,
        op => matches!(op, Op::Poll | Op::Pack { .. }),
    };
    let effects = lowering.effects;
    matches!(data.terminator.exit, Exit::TryCall { .. })
        || data.insts.iter().any(|inst| effects.can_collect(&inst.op) && !in_slow_path(&inst.op))
}
