//! Reads what baseline code has counted, while it goes on counting.

use unbar_runtime::abi::{ClassId, Tables};

use super::Shared;
use crate::codegen::layout::{CLASSES_PER_ROW, Classes, TierWords};
use crate::ir::{self, Counted, FuncId, Function, Module};

pub struct Counts<'a> {
    module: &'a Module,
    classes: &'a Classes,
    pub words: &'a TierWords,
    tables: &'a Tables,
}

impl Shared {
    pub(super) fn counts(&self) -> Counts<'_> {
        let layout = &*self.baseline.layout;
        let words = layout.tables.tier_words().expect("the layout is for tiers");
        Counts {
            module: &self.module,
            classes: &layout.classes,
            words,
            tables: &self.loaded.image.tables,
        }
    }
}

impl Counts<'_> {
    pub fn calls(&self, id: FuncId) -> u64 {
        self.tables.get(self.words.counter(id, Function::ENTRY))
    }

    pub fn of(&self, id: FuncId) -> Counted {
        let function = &self.module.functions[id];
        let blocks =
            function.blocks.keys().map(|block| self.tables.get(self.words.counter(id, block)));
        let rows = function.class_sites().filter_map(|site| self.words.class_row(site));
        Counted {
            blocks: blocks.collect(),
            classes: rows.map(|row| self.classes_in(row)).collect(),
        }
    }

    fn classes_in(&self, row: usize) -> ir::Classes {
        let word = |index| self.tables.get(row + index);
        let mut met = ir::Classes { named: Vec::new(), others: word(2 * CLASSES_PER_ROW) };
        for pair in 0..CLASSES_PER_ROW {
            let (number, count) = (word(2 * pair).checked_sub(1), word(2 * pair + 1));
            match number.and_then(|number| self.classes.type_of(ClassId(number as u32))?.as_class())
            {
                Some(class) => met.named.push((class, count)),
                None => met.others += count,
            }
        }
        met
    }
}
