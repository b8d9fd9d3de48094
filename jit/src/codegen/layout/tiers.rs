//! The words that a program has in its tables if it is compiled while it runs.
//!
//! - A function's *slot* holds the address of its best code so far.
//! - Each block has a counter. Threads may lose each other's counts, which does no harm.
//! - Each dispatch and `is` has a row of the first classes that it met, each as its number plus one
//!   and a count, and then a count of all others.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use crate::ir::{Block, FuncId, Module, Site};

pub const CLASSES_PER_ROW: usize = 4;

pub struct TierWords {
    first_slot: usize,
    first_counters: PrimaryMap<FuncId, usize>,
    class_rows: FxHashMap<Site, usize>,
}

impl TierWords {
    /// `reserve` gives the first of so many new words.
    pub(super) fn new(module: &Module, mut reserve: impl FnMut(usize) -> usize) -> Self {
        let first_slot = reserve(module.functions.len());
        let (mut first_counters, mut class_rows) = (PrimaryMap::new(), FxHashMap::default());
        for function in module.functions.values() {
            first_counters.push(reserve(function.blocks.len()));
            class_rows.extend(
                function.class_sites().map(|site| (site, reserve(2 * CLASSES_PER_ROW + 1))),
            );
        }
        Self { first_slot, first_counters, class_rows }
    }

    pub fn slot(&self, function: FuncId) -> usize {
        self.first_slot + function.index()
    }

    /// `block` is numbered as in the module that was written.
    pub fn counter(&self, function: FuncId, block: Block) -> usize {
        self.first_counters[function] + block.index()
    }

    pub fn class_row(&self, site: Site) -> Option<usize> {
        self.class_rows.get(&site).copied()
    }
}
