//! What inlining reads off the function that holds a call: its loops, its rare blocks and its new objects.

use std::cell::OnceCell;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::ir::{Block, Exit, Function, Gives, Inst, Module, Op, Origin, Value};
use crate::opt::analysis::{
    ControlFlow, Definition, Definitions, Lists, Loops, Point, cold_blocks, rare_blocks,
};

/// The analyses of one function as it is now. Any rewrite outdates them.
pub struct Surroundings<'f> {
    pub function: &'f Function,
    flow: ControlFlow,
    definitions: Definitions,
    loops: Loops,
    cold: EntitySet<Block>,
    rare: EntitySet<Block>,
    /// The values that something other than a load or a test uses.
    used_otherwise: OnceCell<FxHashSet<Value>>,
}

impl<'f> Surroundings<'f> {
    pub fn new(module: &Module, function: &'f Function) -> Self {
        let flow = ControlFlow::new(function);
        let definitions = Definitions::new(function, &flow);
        let loops = Loops::find(function, &flow);
        let cold = cold_blocks(module, function, &flow);
        let rare = rare_blocks(function, &flow, &cold);
        Self { function, flow, definitions, loops, cold, rare, used_otherwise: OnceCell::new() }
    }

    pub fn is_rare(&self, block: Block) -> bool {
        self.rare.contains(block)
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.cold.contains(block)
    }

    pub fn loop_depth(&self, block: Block) -> u32 {
        self.loops.depth(block)
    }

    pub fn repeats(&self, block: Block) -> bool {
        self.loops.repeats(block)
    }

    /// The `new` that gives `value`.
    pub fn allocation(&self, value: Value) -> Option<&'f Inst> {
        let Definition::Result(point) = self.definitions.of(self.definitions.original(value))?
        else {
            return None;
        };
        point.inst(self.function).filter(|inst| matches!(inst.op, Op::New { .. }))
    }

    /// Whether nothing but loads and tests use the result of the call there.
    pub fn only_reads_result(&self, call: Point) -> bool {
        let Some(result) = call.inst(self.function).and_then(|inst| inst.result) else {
            return false;
        };
        let used = self.used_otherwise.get_or_init(|| {
            let reads = |op: &Op| {
                let effects = op.effects();
                effects.is_removable && !matches!(effects.gives, Gives::Either(..))
            };
            let insts = self.function.insts().filter(|inst| !reads(&inst.op));
            let exits =
                self.function.blocks.values().flat_map(|data| data.terminator.exit.operands());
            let operands = insts.flat_map(|inst| inst.op.operands()).chain(exits);
            operands.map(|value| self.definitions.original(value)).collect()
        });
        !used.contains(&result)
    }

    /// A `new` whose object the function may return.
    pub fn returned_allocation(&self) -> Option<Origin> {
        let mut passed = Vec::new();
        let mut pending = Vec::new();
        for &block in self.flow.order() {
            let exit = &self.function.blocks[block].terminator.exit;
            if let Exit::Return(value) = *exit {
                pending.extend(value);
            }
            for edge in exit.edges() {
                let params = &self.function.blocks[edge.block].params;
                passed.extend(params.iter().copied().zip(edge.args.iter().copied()));
            }
        }
        let sources = Lists::new(self.function.values.len(), &passed);
        let mut seen = EntitySet::new();
        while let Some(value) = pending.pop() {
            if let Some(inst) = self.allocation(value) {
                return Some(inst.origin);
            }
            pending.extend(
                sources[self.definitions.original(value)].iter().filter(|&&v| seen.insert(v)),
            );
        }
        None
    }
}
