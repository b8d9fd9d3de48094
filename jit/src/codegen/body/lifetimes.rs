//! Which references are live where, and which of them a loop wants in registers.
//!
//! A copy or a cast of a reference is only another name for its object, and shares its slot.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::FastPath;
use crate::codegen::Lowering;
use crate::ir::{Block, Exit, Few, Function, Op, Value};
use crate::opt::analysis::{ControlFlow, Definitions, Liveness};

pub struct Lifetimes<'a> {
    function: &'a Function,
    definitions: Definitions,
    flow: ControlFlow,
    /// Of first names.
    liveness: Liveness,
    kept_remembered: BTreeSet<Value>,
    /// The blocks that call something that can collect, outside any slow path.
    collecting: EntitySet<Block>,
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
        let object = |value| definitions.root(value);
        let liveness = Liveness::of(function, &flow, &definitions, |value| {
            function.ty(value).is_reference().then(|| object(value))
        });
        let mut collecting = EntitySet::new();
        collecting
            .extend(flow.order().iter().copied().filter(|&b| collects(function, b, lowering)));
        Self {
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
        self.definitions.root(value)
    }

    /// The length of an array that this function makes, if that is a constant.
    pub fn constant_length(&self, array: Value) -> Option<i64> {
        match *self.definitions.op(self.function, self.first_name(array))? {
            Op::New { length, .. } => self.function.integer(self.first_name(length?)),
            _ => None,
        }
    }

    pub fn is_kept_remembered(&self, value: Value) -> bool {
        self.kept_remembered.contains(&value)
    }

    /// The references that are live into `block`, but not into `other`.
    pub fn only_live_in(&self, block: Block, other: Block) -> impl Iterator<Item = Value> {
        self.liveness.only_live_in(block, other)
    }

    /// A block's own parameters are not.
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
    pub fn wanted_by_loop(&self, header: Block) -> Option<FxHashSet<Value>> {
        let inside = |&block: &Block| self.flow.retreats(block, header);
        let predecessors = |block| self.flow.predecessors(block).filter(inside);
        let mut pending: Vec<_> = predecessors(header).collect();
        if pending.is_empty() {
            return None;
        }
        let mut seen = FxHashSet::default();
        let mut read = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if self.collecting.contains(block) {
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
        Op::New { .. } => lowering.options.allocation == FastPath::Inline,
        op => matches!(op, Op::Poll),
    };
    let effects = lowering.effects;
    matches!(data.terminator.exit, Exit::TryCall { .. })
        || data.insts.iter().any(|inst| effects.can_collect(&inst.op) && !in_slow_path(&inst.op))
}
