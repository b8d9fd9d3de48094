//! Which reference variables of a function may still be read. Only those keep their objects.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::ir::{Block, BlockData, Function, Value};

type LiveSet = FxHashSet<Value>;

pub struct Liveness<'m> {
    function: &'m Function,
    /// What each block needs from those before it, which its own parameters are not.
    needs: SecondaryMap<Block, LiveSet>,
}

impl<'m> Liveness<'m> {
    pub fn new(function: &'m Function) -> Self {
        let mut predecessors = SecondaryMap::<Block, Vec<Block>>::new();
        for (block, data) in function.blocks.iter() {
            for successor in data.terminator.exit.successors() {
                predecessors[successor].push(block);
            }
        }
        let mut this = Self { function, needs: SecondaryMap::new() };
        let mut pending: indexmap::IndexSet<Block> = function.blocks.keys().collect();
        while let Some(block) = pending.pop() {
            let data = &function.blocks[block];
            let mut needs = this.before(data, 0);
            for param in &data.params {
                needs.remove(param);
            }
            // The sets only grow.
            if needs.len() > this.needs[block].len() {
                this.needs[block] = needs;
                pending.extend(&predecessors[block]);
            }
        }
        this
    }

    /// The variables that are live before the instruction at `position`, or before the terminator
    /// if that is past them all.
    pub fn before(&self, block: &BlockData, position: usize) -> LiveSet {
        let mut live = self.after_exit(block);
        live.extend(self.references(block.terminator.exit.operands()));
        for inst in block.insts[position..].iter().rev() {
            if let Some(result) = inst.result {
                live.remove(&result);
            }
            live.extend(self.references(inst.op.operands()));
        }
        live
    }

    /// The variables that are live while the call at `position` runs. Its arguments are the
    /// callee's to keep.
    pub fn during_call(&self, block: &BlockData, position: usize) -> LiveSet {
        let Some(call) = block.insts.get(position) else { return self.after_exit(block) };
        let mut live = self.before(block, position + 1);
        live.retain(|&variable| Some(variable) != call.result);
        live
    }

    fn after_exit(&self, block: &BlockData) -> LiveSet {
        let successors = block.terminator.exit.successors();
        successors.into_iter().flat_map(|next| &self.needs[next]).copied().collect()
    }

    fn references(&self, values: impl Iterator<Item = Value>) -> impl Iterator<Item = Value> {
        let function = self.function;
        values.filter(|&it| function.ty(it).is_reference() && function.constant(it).is_none())
    }
}
