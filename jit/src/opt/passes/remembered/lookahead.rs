//! Whether a barrier is certain to run, so that running it earlier adds none.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Barrier;
use crate::ir::{Block, Exit, Value};
use crate::opt::analysis::{Body, CallEffects, CallSite, Dominators, Loops};

/// How many edges one search follows.
const MAX_EDGES: usize = 128;

/// Looks ahead in one function.
pub struct Lookahead<'b> {
    pub body: &'b Body<'b>,
    pub dominators: Dominators,
    pub loops: Loops,
    /// The first barrier of each original value in each block.
    first: FxHashMap<(Value, Block), Barrier>,
    /// The index of each block's first call that may unwind the frame.
    unwinds: SecondaryMap<Block, usize>,
}

impl<'b> Lookahead<'b> {
    pub fn new(body: &'b Body, barriers: &[Barrier], effects: &CallEffects) -> Self {
        let mut first = FxHashMap::<_, Barrier>::default();
        for &barrier in barriers {
            let point = barrier.target.point;
            let key = (body.definitions.original(barrier.target.value), point.block);
            if first.get(&key).is_none_or(|other| point < other.target.point) {
                first.insert(key, barrier);
            }
        }
        let mut unwinds = SecondaryMap::with_default(usize::MAX);
        for (point, call) in CallSite::all(body.function) {
            if point.inst(body.function).is_some() && effects.call_can_throw(call.callee) {
                unwinds[point.block] = point.index.min(unwinds[point.block]);
            }
        }
        let dominators = Dominators::new(body.function, body.flow);
        let loops = Loops::new(body.function, body.flow, &dominators);
        Self { body, dominators, loops, first, unwinds }
    }

    /// One of the barriers of `value`, if every path from the start of `start` meets one before it
    /// returns to `start` or leaves the blocks that `start` dominates. Those barriers all go once
    /// `value` is kept at `start`. A path that traps does not count: it ends the run.
    pub fn certain_barrier(&self, value: Value, start: Block) -> Option<Barrier> {
        let mut found = None;
        let mut blocks = vec![start];
        let mut visited = 0;
        let mut edges = 0;
        while let Some(&block) = blocks.get(visited) {
            visited += 1;
            let barrier = self.first.get(&(value, block));
            if self.unwinds[block] < barrier.map_or(usize::MAX, |b| b.target.point.index) {
                return None;
            }
            if let Some(&barrier) = barrier {
                found.get_or_insert(barrier);
                continue;
            }
            let exit = &self.body.function.blocks[block].terminator.exit;
            if matches!(exit, Exit::Return(_) | Exit::TailCall(_) | Exit::Throw(_)) {
                return None;
            }
            for next in exit.successors() {
                edges += 1;
                if edges > MAX_EDGES || next == start || !self.dominators.dominates(start, next) {
                    return None;
                }
                if !blocks.contains(&next) {
                    blocks.push(next);
                }
            }
        }
        found
    }
}
