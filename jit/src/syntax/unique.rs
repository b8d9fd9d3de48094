//! Makes names distinct.

use rustc_hash::FxHashMap;

/// The names given out so far, each with the last suffix that was tried on it.
#[derive(Debug, Default)]
pub struct UniqueNames(FxHashMap<String, u32>);

impl UniqueNames {
    /// `wanted` itself the first time, then `wanted_2`, `wanted_3` and so on.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let suffix = self.0.entry(wanted.into()).or_insert(1);
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
