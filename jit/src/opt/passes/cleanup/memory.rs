//! Which places may have been written between two points.

use std::ops::BitOr;

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Function};
use crate::opt::analysis::{ControlFlow, Region, Regions, Writes, table};

/// How many edges are followed back from a merge before everything counts as written.
const MAX_SEARCH: usize = 128;

/// What the blocks of one function may write.
pub struct BlockWrites {
    /// What each block writes, and the block whose search last came through it.
    blocks: SecondaryMap<Block, (Regions, Option<Block>)>,
    awaits_polls: bool,
    pending: Vec<Block>,
}

impl BlockWrites {
    /// `awaits_polls` says that each loop is yet to get a poll.
    pub fn new(writes: &Writes, function: &Function, awaits_polls: bool) -> Self {
        let mut blocks = table(function.blocks.len());
        for (block, data) in function.blocks.iter() {
            let last = data.terminator.exit.call().map(|call| writes.of_call(call.callee));
            let each = data.insts.iter().map(|inst| writes.of_op(&inst.op, function));
            blocks[block] = (each.chain(last).fold(Regions::NONE, BitOr::bitor), None);
        }
        Self { blocks, awaits_polls, pending: Vec::new() }
    }

    /// What may be written after `dominator` ends and before `block` starts. It answers only once for
    /// each block.
    pub fn between(&mut self, dominator: Block, block: Block, flow: &ControlFlow) -> Regions {
        if self.awaits_polls && flow.latches(block).next().is_some() {
            return Regions::ALL;
        }
        let mut written = Regions::NONE;
        let mut edges = 0;
        self.pending.clear();
        self.pending.push(block);
        while let Some(next) = self.pending.pop() {
            edges += flow.incoming(next).len();
            if edges > MAX_SEARCH {
                return Regions::ALL;
            }
            for from in flow.predecessors(next).filter(|&from| from != dominator) {
                let (regions, searched_for) = &mut self.blocks[from];
                if searched_for.replace(block) != Some(block) {
                    written = written | *regions;
                    self.pending.push(from);
                }
            }
        }
        written
    }
}

/// A count of the writes that the walk has passed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(u32);

/// When each region was last written, on the way from the entry to one point.
#[derive(Clone)]
pub struct History {
    now: Time,
    written: [Time; Region::COUNT],
}

impl Default for History {
    fn default() -> Self {
        Self { now: Time(0), written: [Time(0); Region::COUNT] }
    }
}

impl History {
    pub fn now(&self) -> Time {
        self.now
    }

    /// Goes back to an earlier point. Time does not, so that no two writes are confused.
    pub fn resume(&mut self, earlier: &Self) {
        self.written = earlier.written;
    }

    pub fn write(&mut self, regions: Regions) {
        self.now.0 += 1;
        if regions == Regions::ALL {
            return self.written.fill(self.now);
        }
        regions.iter().for_each(|region| self.written[region.index()] = self.now);
    }

    pub fn unchanged_since(&self, time: Time, region: Region) -> bool {
        self.written[region.index()] <= time
    }
}
