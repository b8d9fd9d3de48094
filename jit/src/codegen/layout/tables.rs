//! The words behind `ThreadContext::tables`, which make dispatch and class tests constant-time.
//!
//! - A class set has a bit for each class number. There is one for each type that is tested, or
//!   that is the element of a reference array.
//! - The element row holds, for each reference array's class, where its element's class set starts.
//! - A selector's row holds a code address for each class, from the first that has the method to
//!   the last. Verified code never looks outside that range.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use unbar_runtime::abi::WORD;

use super::{Classes, MAX_DISPLACEMENT};
use crate::Error;
use crate::ir::{FuncId, Function, Module, Op, SelectorId, Type};

/// Where a row that is indexed by class number would start if it began at class 0, in words.
type RowOrigin = i64;

pub struct Tables {
    length: u64,
    class_sets: BTreeMap<Type, u32>,
    element_row: RowOrigin,
    method_rows: SecondaryMap<SelectorId, RowOrigin>,
}

impl Tables {
    pub(super) fn new(module: &Module, classes: &Classes) -> Result<Self, Error> {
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
        if length * u64::from(WORD) > MAX_DISPLACEMENT {
            return Err(Error::Unsupported("the class and method tables exceed 2 GiB".into()));
        }
        Ok(Self { length, class_sets, element_row, method_rows })
    }

    /// The word at which the set of `ty`'s subtypes starts.
    pub fn class_set(&self, ty: Type) -> u32 {
        self.class_sets[&ty]
    }

    pub fn element_row(&self) -> RowOrigin {
        self.element_row
    }

    pub fn method_row(&self, selector: SelectorId) -> RowOrigin {
        self.method_rows[selector]
    }

    /// The words themselves, and which of them are addresses. `address` gives `None` for a function
    /// that no call can reach.
    pub fn fill(
        &self,
        module: &Module,
        classes: &Classes,
        address: impl Fn(FuncId) -> Option<usize>,
    ) -> (Box<[u64]>, Vec<u32>) {
        let mut is_address = FixedBitSet::with_capacity(self.length as usize);
        let mut words = vec![0; self.length as usize].into_boxed_slice();
        for (id, ty) in classes.types() {
            for (_, &set) in self.class_sets.iter().filter(|(sup, _)| module.is_subtype(ty, **sup))
            {
                words[(set + id.0 / u64::BITS) as usize] |= 1 << (id.0 % u64::BITS);
            }
            let at = |row: RowOrigin| (row + RowOrigin::from(id.0)) as usize;
            if let Some(element) = ty.element().filter(|element| element.is_reference()) {
                words[at(self.element_row)] = self.class_set(element).into();
            }
            let Some(class) = ty.as_class() else { continue };
            // Superclasses first, so that an override has the last word.
            let chain: Vec<_> = module.ancestors(class).collect();
            for (&selector, &function) in
                chain.iter().rev().flat_map(|&c| &module.classes[c].methods)
            {
                let (word, code) = (at(self.method_row(selector)), function.and_then(&address));
                words[word] = code.unwrap_or(0) as u64;
                is_address.set(word, code.is_some());
            }
        }
        (words, is_address.ones().map(|word| word as u32).collect())
    }
}

fn types_with_sets(module: &Module, classes: &Classes) -> BTreeSet<Type> {
    let tested_in = |function: &Function| -> Vec<Type> {
        let tested = function.insts().filter_map(|inst| match inst.op {
            Op::Is(_, ty) => Some(ty),
            Op::Cast { .. } => inst.result.map(|result| function.ty(result)),
            _ => None,
        });
        tested.filter(|&ty| classes.family(ty).is_none()).collect()
    };
    let elements = classes.types().filter_map(|(_, ty)| ty.element());
    let tested = module.functions.values().flat_map(tested_in);
    elements.filter(|element| element.is_reference()).chain(tested).collect()
}

/// For each selector, the smallest range of class numbers that covers every class that has it.
fn selector_ranges(module: &Module, classes: &Classes) -> BTreeMap<SelectorId, Range<u32>> {
    let mut ranges = BTreeMap::<_, Range<u32>>::new();
    for (class, declared) in module.classes.iter() {
        let Some(family) = classes.family(Type::class(class)) else { continue };
        for &selector in declared.methods.keys() {
            let range = ranges.entry(selector).or_insert(family.clone());
            *range = range.start.min(family.start)..range.end.max(family.end);
        }
    }
    ranges
}
