//! Makes names distinct.

use std::collections::hash_map::Entry;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::{SmolStr, format_smolstr};

/// The names given out so far, each with the last suffix that was tried on it.
#[derive(Debug, Default)]
pub struct UniqueNames(FxHashMap<SmolStr, u32>);

impl UniqueNames {
    pub fn with_capacity(names: usize) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(names, FxBuildHasher))
    }

    /// `wanted` itself the first time, then `wanted_2`, `wanted_3` and so on.
    pub fn fresh(&mut self, wanted: impl Into<SmolStr>) -> SmolStr {
        let wanted = wanted.into();
        let mut name = wanted.clone();
        loop {
            if let Entry::Vacant(free) = self.0.entry(name.clone()) {
                free.insert(1);
                return name;
            }
            let suffix = self.0.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            name = format_smolstr!("{wanted}_{suffix}");
        }
    }
}
