//! Which places may have been written between two points.
//!
//! Places fall into a fixed number of regions by field, static or kind of element, so that a set of
//! them is one word. Two places that can be the same are always in one region.

use std::ops::BitOr;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::ir::{
    Base, Block, Callee, FuncId, Function, Module, Op, Place, SelectorId, Type, Write,
};
use crate::opt::analysis::{CallGraph, CallSite, ControlFlow, Routine, table};

const REGIONS: usize = u64::BITS as usize;
const ELEMENT_REGIONS: usize = 8;
const STATIC_REGIONS: usize = 12;
const FIELD_REGIONS: usize = REGIONS - ELEMENT_REGIONS - STATIC_REGIONS;

/// How many edges are followed back from a merge before everything counts as written.
const MAX_SEARCH: usize = 128;

#[derive(Clone, Copy)]
pub struct Region(usize);

impl Region {
    pub fn of(place: Place, function: &Function) -> Self {
        match place {
            Place::Element { array, .. } => Self::of_elements(function.ty(array)),
            Place::Static(id) => Self(ELEMENT_REGIONS + id.index() % STATIC_REGIONS),
            Place::Field(_, id) => Self(REGIONS - 1 - id.index() % FIELD_REGIONS),
        }
    }

    /// Reference arrays are covariant, so they all share one.
    fn of_elements(array: Type) -> Self {
        Self(match (array.base, array.dimensions) {
            (Base::Bool, 1) => 0,
            (Base::I8, 1) => 1,
            (Base::I16, 1) => 2,
            (Base::I32, 1) => 3,
            (Base::I64, 1) => 4,
            (Base::F32, 1) => 5,
            (Base::F64, 1) => 6,
            _ => 7,
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Regions(u64);

impl Regions {
    const NONE: Self = Self(0);
    const ALL: Self = Self(u64::MAX);
}

impl From<Region> for Regions {
    fn from(region: Region) -> Self {
        Self(1 << region.0)
    }
}

impl BitOr for Regions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What each call may write. No rewrite adds to that, so it stays true throughout a pass.
#[derive(Default)]
pub struct Writes {
    functions: SecondaryMap<FuncId, Regions>,
    methods: SecondaryMap<SelectorId, Regions>,
    threaded: bool,
}

impl Writes {
    pub fn new(module: &Module, calls: &CallGraph) -> Self {
        // It knows no callees, so it finds what a function writes itself.
        let local = Self::default();
        let mut writes = Self { threaded: calls.is_threaded(), ..Self::default() };
        if calls.world().is_some() {
            writes.functions = SecondaryMap::with_default(Regions::ALL);
            writes.methods = SecondaryMap::with_default(Regions::ALL);
        }
        let mut routines = SecondaryMap::<Routine, Regions>::new();
        for members in calls.components() {
            let bodies = members.iter().filter_map(|&member| calls.function(member));
            let own = bodies.map(|id| &module.functions[id]).flat_map(|function| {
                let leaving =
                    CallSite::all(function).filter(|(_, call)| calls.leaves_unit(call.callee));
                let blocks = function.blocks.keys().map(|block| local.of_block(function, block));
                blocks.chain(leaving.map(|_| Regions::ALL))
            });
            let callees = members.iter().flat_map(|&member| calls.callees(member));
            let all = own.chain(callees.map(|&c| routines[c])).fold(Regions::NONE, BitOr::bitor);
            for &member in members {
                routines[member] = all;
                if let Some(id) = calls.function(member) {
                    writes.functions[id] = all;
                }
                if let Some(selector) = calls.selector(member) {
                    writes.methods[selector] = writes.methods[selector] | all;
                }
            }
        }
        writes
    }

    pub fn of_call(&self, callee: Callee) -> Regions {
        match callee {
            #[cfg(test)]
            _ if crate::opt::passes::planted::is_active(
                crate::opt::passes::planted::Flaw::CallsWriteNothing,
            ) =>
            {
                Regions::NONE
            }
            Callee::Function(id) => self.functions[id],
            Callee::Method(selector) => self.methods[selector],
            Callee::Extern(_) => Regions::ALL,
        }
    }

    /// Whatever synchronises lets the writes of other threads in.
    pub fn of_op(&self, op: &Op, function: &Function) -> Regions {
        let effects = op.effects();
        let own = match effects.writes {
            _ if effects.synchronizes => Regions::ALL,
            Some(Write::One { place, .. }) => Region::of(place, function).into(),
            Some(Write::Range { target, .. }) => Region::of_elements(function.ty(target)).into(),
            None => Regions::NONE,
        };
        effects.calls.map_or(own, |call| own | self.of_call(call.callee))
    }

    pub fn of_block(&self, function: &Function, block: Block) -> Regions {
        let data = &function.blocks[block];
        let last = data.terminator.exit.call().map(|call| self.of_call(call.callee));
        let each = data.insts.iter().map(|inst| self.of_op(&inst.op, function));
        each.chain(last).fold(Regions::NONE, BitOr::bitor)
    }

    pub fn by_block(&self, function: &Function) -> BlockWrites {
        let mut blocks = table(function.blocks.len());
        function
            .blocks
            .keys()
            .for_each(|block| blocks[block] = (self.of_block(function, block), None));
        BlockWrites { blocks, threaded: self.threaded, pending: Vec::new() }
    }
}

/// What the blocks of one function may write.
pub struct BlockWrites {
    /// Each with the block whose search last came through it.
    blocks: SecondaryMap<Block, (Regions, Option<Block>)>,
    threaded: bool,
    pending: Vec<Block>,
}

impl BlockWrites {
    /// What may be written after `dominator` ends and before `block` starts. It answers only once for
    /// each block.
    pub fn between(&mut self, dominator: Block, block: Block, flow: &ControlFlow) -> Regions {
        // A loop that waits for another thread with plain loads should still see its store.
        if self.threaded && flow.latches(block).next().is_some() {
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
    written: [Time; REGIONS],
}

impl Default for History {
    fn default() -> Self {
        Self { now: Time(0), written: [Time(0); REGIONS] }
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

    pub fn write(&mut self, Regions(mut regions): Regions) {
        self.now.0 += 1;
        if regions == Regions::ALL.0 {
            return self.written.fill(self.now);
        }
        while regions != 0 {
            self.written[regions.trailing_zeros() as usize] = self.now;
            regions &= regions - 1;
        }
    }

    pub fn unchanged_since(&self, time: Time, region: Region) -> bool {
        self.written[region.0] <= time
    }
}
