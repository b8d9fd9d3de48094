//! The places that reports count: reference stores, moved barriers and allocations.
//!
//! Static counts are read off this list. Code that counts keeps [`Counter`]s for each entry.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Checks, FuncId, Function, Inst, Op, Origin, Placement, Type};

#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub origin: Origin,
    pub kind: ProbeKind,
    /// The length of a new array, if that is a constant.
    pub constant_length: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProbeKind {
    Store(Checks),
    /// A barrier that a pass moved or added.
    Barrier(Checks),
    Allocation(Type, Placement),
}

impl ProbeKind {
    pub fn of(inst: &Inst, function: &Function) -> Option<Self> {
        match inst.op {
            Op::New { placement, .. } => {
                Some(Self::Allocation(function.ty(inst.result?), placement))
            }
            Op::Remember(_) => Some(Self::Barrier(inst.checks)),
            Op::RememberRange { .. } => {
                inst.checks.has_barrier().then_some(Self::Barrier(inst.checks))
            }
            ref op => op.stores_references(function).then_some(Self::Store(inst.checks)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Counter {
    /// How often the operation began.
    Executed,
    /// The bytes that an allocation took from the heap.
    HeapBytes,
    /// How often a barrier that keeps its `heap` check had a stack object as its target.
    StackHits,
    /// How often a barrier's target was tenured.
    TenuredTarget,
    /// How often it also stored an object.
    HasValue,
    /// How often the target then had to be remembered, whether or not it already was.
    Work,
    /// How often that called the runtime.
    SlowPath,
}

impl Counter {
    const PER_PROBE: usize = Self::SlowPath as usize + 1;

    /// Where this counter of the probe with that index is, among a thread's counters.
    pub fn index(self, probe: usize) -> usize {
        probe * Self::PER_PROBE + self as usize
    }
}

/// Every probe in the reachable code, in a repeatable order.
pub struct Probes {
    pub list: Vec<Probe>,
    first_in_block: FxHashMap<(FuncId, Block), usize>,
}

impl Probes {
    pub fn new(functions: &[(FuncId, &Function)]) -> Self {
        let mut list = Vec::new();
        let mut first_in_block = FxHashMap::default();
        for &(id, function) in functions {
            for block in function.reverse_postorder() {
                first_in_block.insert((id, block), list.len());
                list.extend(function.blocks[block].insts.iter().filter_map(|inst| {
                    let kind = ProbeKind::of(inst, function)?;
                    let length = if let Op::New { length, .. } = inst.op { length } else { None };
                    let constant_length = length.and_then(|length| function.integer(length));
                    Some(Probe { origin: inst.origin, kind, constant_length })
                }));
            }
        }
        Self { list, first_in_block }
    }

    /// The index of a reachable block's first probe. Its others follow in order.
    pub fn first_in(&self, function: FuncId, block: Block) -> usize {
        self.first_in_block[&(function, block)]
    }

    /// How many counters a thread needs.
    pub fn counters(&self) -> usize {
        self.list.len() * Counter::PER_PROBE
    }
}
