//! String literals. They are made before `main`, by a loop, and kept in one array: a static for each
//! would take code for each, and so time to compile.

use unbar::builder::{FunctionBuilder, Place, Variable};

use super::Emitter;
use crate::bytecode::{STRING, Text, Type};
use crate::program::Support;

const TABLE: &str = "<strings>";

impl Emitter<'_> {
    pub fn string(&mut self, f: &mut FunctionBuilder, table: Variable, text: &Text) -> Variable {
        f.load(table.element(self.strings.insert_full(text.clone()).0 as u64))
    }

    /// Makes the literals that have been asked for.
    pub fn make_literals(&mut self, f: &mut FunctionBuilder) {
        self.declare_static(TABLE, &Type::class(STRING).array());
        let table = make_strings(f, Support::LITERALS, self.strings.iter().cloned());
        f.store(Place::of_static(TABLE), table);
    }
}

pub fn load_table(f: &mut FunctionBuilder) -> Variable {
    f.load(Place::of_static(TABLE))
}

/// Gives a `String[]`. `maker` takes the texts as `Support.strings` says, and their number.
pub fn make_strings(
    f: &mut FunctionBuilder,
    maker: Support,
    texts: impl ExactSizeIterator<Item = Text>,
) -> Variable {
    let (count, mut bytes) = (texts.len() as i32, Vec::new());
    for units in texts.map(|text| text.units()) {
        let width = if units.iter().all(|&unit| u8::try_from(unit).is_ok()) { 1 } else { 2 };
        bytes.extend((((units.len() * width) << 1 | (width - 1)) as u32).to_le_bytes());
        bytes.extend(units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(width)));
    }
    f.call(&*maker.symbol(), [bytes[..].into(), count.into()])
}
