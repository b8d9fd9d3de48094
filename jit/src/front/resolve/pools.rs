//! The parts of a module that its bodies add to: its strings and its sites.

use cranelift_entity::{EntityRef, PrimaryMap};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::ir::{Constant, Exit, Function, Module, Site, SiteData, StringId, ValueKind};

#[derive(Default)]
pub struct Pools {
    strings: IndexSet<Box<[u8]>, FxBuildHasher>,
    /// How many sites of the module come before these.
    earlier_sites: usize,
    sites: Vec<SiteData>,
}

impl Pools {
    /// Makes the pools of a chunk of functions that has so many sites, and is resolved by itself.
    pub fn for_chunk(earlier_sites: usize, sites: usize) -> Self {
        Self { strings: IndexSet::default(), earlier_sites, sites: Vec::with_capacity(sites) }
    }

    pub fn string(&mut self, bytes: &[u8]) -> StringId {
        let known = self.strings.get_index_of(bytes);
        StringId::new(known.unwrap_or_else(|| self.strings.insert_full(bytes.into()).0))
    }

    pub fn site(&mut self, data: SiteData) -> Site {
        self.sites.push(data);
        Site::new(self.site_count() - 1)
    }

    pub fn site_count(&self) -> usize {
        self.earlier_sites + self.sites.len()
    }

    /// Takes in the pools of the next chunk, and renumbers the strings in that chunk's functions.
    pub fn append(&mut self, chunk: Self, functions: &mut [Function]) {
        assert_eq!(chunk.earlier_sites, self.site_count(), "each statement is one site");
        self.sites.extend(chunk.sites);
        let numbers = chunk.strings.into_iter().map(|string| self.strings.insert_full(string).0);
        let renumbered: PrimaryMap<StringId, StringId> = numbers.map(StringId::new).collect();
        for Function { values, blocks, .. } in functions {
            for value in values.values_mut() {
                if let ValueKind::Constant(Constant::String(string)) = &mut value.kind {
                    *string = renumbered[*string];
                }
            }
            for block in blocks.values_mut() {
                if let Exit::Trap(string) = &mut block.terminator.exit {
                    *string = renumbered[*string];
                }
            }
        }
    }

    /// Gives the strings and the sites to the module.
    pub fn complete(self, module: Module) -> Module {
        Module { strings: self.strings.into_iter().collect(), sites: self.sites.into(), ..module }
    }
}
