//! The words behind `ThreadContext::tables`, which make dispatch and class tests constant-time.
//!
//! - A class set has a bit for each class number. There is one for each type that is tested, or
//!   that is the element of a reference array.
//! - The element row holds, for each reference array's class, where its element's class set starts.
//! - A selector's row holds a code address for each class, from the first that has the method to
//!   the last. Verified code never looks outside that range.
//!
//! A module that shares its VM has only the selectors' rows here, and a later module has nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use unbar_runtime::abi::WORD;

use super::{Classes, MAX_DISPLACEMENT, TierWords};
use crate::Error;
use crate::ir::{FuncId, Module, SelectorId, Type};

/// Where a row that is indexed by class number would start if it began at class 0, in words.
type RowOrigin = i64;

#[derive(Default)]
pub struct Tables {
    length: u64,
    class_sets: BTreeMap<Type, u32>,
    element_row: RowOrigin,
    method_rows: SecondaryMap<SelectorId, RowOrigin>,
    tier_words: Option<TierWords>,
}

impl Tables {
    pub(super) fn new(module: &Module, classes: &Classes, has_tiers: bool) -> Result<Self, Error> {
        let mut length = 0;
        let mut reserve = |words: u32| {
            length += u64::from(words);
            length - u64::from(words)
        };
        let element_row = reserve(classes.count()) as RowOrigin;
        let class_sets = types_with_sets(module, classes)
            .into_iter()
            .map(|ty| (ty, reserve(classes.count().div_ceil(u64::BITS)) as u32))
            .collect();
        let mut method_rows = SecondaryMap::new();
        for (selector, range) in selector_ranges(module, classes) {
            let start = reserve(range.end - range.start) as RowOrigin;
            method_rows[selector] = start - RowOrigin::from(range.start);
        }
        let tier_words =
            has_tiers.then(|| TierWords::new(module, |words| reserve(words as u32) as usize));
        if length * u64::from(WORD) > MAX_DISPLACEMENT {
            return Err(Error::Unsupported("the class and method tables exceed 2 GiB".into()));
        }
        Ok(Self { length, class_sets, element_row, method_rows, tier_words })
    }

    /// The word at which the set of `ty`'s subtypes starts.
    pub fn class_set(&self, ty: Type) -> u32 {
        self.class_sets[&ty]
    }

    pub fn tier_words(&self) -> Option<&TierWords> {
        self.tier_words.as_ref()
    }

    pub fn element_row(&self) -> RowOrigin {
        self.element_row
    }

    pub fn method_row(&self, selector: SelectorId) -> RowOrigin {
        self.method_rows[selector]
    }

    /// The words themselves, and which of them lead to each function. `address` gives `None` for one
    /// that no call can reach.
    pub fn fill(
        &self,
        module: &Module,
        classes: &Classes,
        address: impl Fn(FuncId) -> Option<usize>,
    ) -> (Vec<u64>, Vec<(FuncId, u32)>) {
        let (mut targets, of_arrays) = (Vec::new(), module.classes.of_arrays());
        let mut words = vec![0; self.length as usize];
        for (id, ty) in classes.types() {
            let supertypes = module.classes.all_supertypes(&of_arrays, ty);
            for set in supertypes.filter_map(|supertype| self.class_sets.get(&supertype)) {
                words[(set + id.0 / u64::BITS) as usize] |= 1 << (id.0 % u64::BITS);
            }
            let at = |row: RowOrigin| (row + RowOrigin::from(id.0)) as usize;
            if let Some(&set) = ty.element().and_then(|element| self.class_sets.get(&element)) {
                words[at(self.element_row)] = set.into();
            }
            let Some(class) = ty.as_class() else { continue };
            let methods = module.methods_of(class).into_iter();
            targets
                .extend(methods.map(|(selector, id)| (id, at(self.method_row(selector)) as u32)));
        }
        if let Some(tier_words) = &self.tier_words {
            targets.extend(module.functions.keys().map(|id| (id, tier_words.slot(id) as u32)));
        }
        targets.retain(|&(function, word)| {
            address(function).map(|code| words[word as usize] = code as u64).is_some()
        });
        (words, targets)
    }
}

fn types_with_sets(module: &Module, classes: &Classes) -> BTreeSet<Type> {
    if module.shares_vm {
        return BTreeSet::new();
    }
    let elements = classes.types().filter_map(|(_, ty)| ty.element());
    let tested = module.tested_types().filter(|&ty| classes.family(ty).is_none());
    elements.filter(|element| element.is_reference()).chain(tested).collect()
}

/// For each selector, the smallest range of class numbers that covers every class that has it.
fn selector_ranges(module: &Module, classes: &Classes) -> BTreeMap<SelectorId, Range<u32>> {
    let mut ranges = BTreeMap::<_, Range<u32>>::new();
    for (class, declared) in module.classes.iter() {
        let Some(family) = classes.numbers(Type::class(class)) else { continue };
        for &selector in declared.methods.keys() {
            let range = ranges.entry(selector).or_insert(family.clone());
            *range = range.start.min(family.start)..range.end.max(family.end);
        }
    }
    ranges
}
