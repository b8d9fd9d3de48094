//! Reads what baseline code has counted, while it goes on counting.

use unbar_runtime::abi::{ClassId, Tables, header};

use super::TieredCompiler;
use crate::codegen::layout::{CLASSES_PER_ROW, Classes, TierWords};
use crate::ir::{self, Counted, FuncId, Function, Module};

pub struct BaselineCounts<'a> {
    module: &'a Module,
    classes: &'a Classes,
    pub words: &'a TierWords,
    tables: &'a Tables,
}

impl TieredCompiler {
    pub(super) fn counts(&self) -> BaselineCounts<'_> {
        let layout = &*self.baseline.layout;
        let words = layout.tables.tier_words().expect("the layout is for tiers");
        BaselineCounts {
            module: &self.module,
            classes: &layout.classes,
            words,
            tables: &self.loaded.image.tables,
        }
    }
}

impl BaselineCounts<'_> {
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

    fn classes_in(&self, row: usize) -> ir::SeenClasses {
        let word = |index| self.tables.get(row + index);
        let mut met = ir::SeenClasses { others: word(2 * CLASSES_PER_ROW), ..Default::default() };
        for pair in 0..CLASSES_PER_ROW {
            let (number, count) = (word(2 * pair).checked_sub(1), word(2 * pair + 1));
            let class = number.and_then(|it| self.classes.type_of(ClassId(it as u32))?.as_class());
            let kind = number.and_then(|it| it.checked_sub(header::MAX_CLASSES.into()));
            match (class, kind.and_then(|kind| met.kinds.get_mut(kind as usize))) {
                (Some(class), _) => met.named.push((class, count)),
                (None, Some(of_kind)) => *of_kind += count,
                (None, None) => met.others += count,
            }
        }
        met
    }
}
