//! String literals. They are made before `main`, by a loop, and kept in one array: a static for each
//! would take code for each, and so time to compile.

use unbar::builder::{self as ir, BinaryOp, CompareOp, FunctionBuilder, Place, Variable};

use super::Emitter;
use crate::bytecode::{STRING, Text, Type};
use crate::program::Support;

const TABLE: &str = "<strings>";
const SPLIT: &str = "<split strings>";

/// Modified UTF-8 has no such byte.
const TERMINATOR: u8 = 0;

impl Emitter<'_> {
    pub fn string(&mut self, f: &mut FunctionBuilder, text: &Text) -> Variable {
        let table = f.load(Place::of_static(TABLE));
        f.load(table.element(self.strings.insert_full(text.clone()).0 as u64))
    }

    /// Makes the literals that have been asked for.
    pub fn make_literals(&mut self, f: &mut FunctionBuilder) {
        self.define_split();
        self.declare_static(TABLE, &Type::class(STRING).array());
        let table = make_strings(f, self.strings.iter().cloned());
        f.store(Place::of_static(TABLE), table);
    }

    /// Defines the function that takes texts, each with its terminator, and their number.
    fn define_split(&mut self) {
        let string = Type::class(STRING);
        let (mut f, params) =
            self.function(SPLIT, [Type::Byte.array(), Type::Long], &string.clone().array());
        let (bytes, count) = (params[0], params[1]);
        let [next, scan, cut, done] = ["next", "scan", "cut", "done"].map(|name| f.block(name));
        let [index, start] =
            ["index", "start"].map(|name| f.block_parameter(next, name, ir::Type::I64));
        let at = f.block_parameter(scan, "at", ir::Type::I64);
        let strings = self.new_array(&mut f, &string, count.into());
        f.jump(next.with([0.into(), 0.into()]));

        f.switch_to(next);
        let has_more = f.compare(CompareOp::Lt, index, count);
        f.branch(has_more, scan.with([start.into()]), done);

        f.switch_to(scan);
        let (byte, after) = (f.load(bytes.element(at)), f.binary(BinaryOp::Add, at, 1));
        let is_end = f.compare(CompareOp::Eq, byte, TERMINATOR);
        f.branch(is_end, cut, scan.with([after.into()]));

        f.switch_to(cut);
        let length = f.binary(BinaryOp::Sub, at, start);
        let text = f.new_array(ir::Type::I8, length);
        f.array_copy(bytes, start, text, 0, length);
        let made = f.call(&*Support::LITERAL.symbol(), [text.into()]);
        f.store(strings.element(index), made);
        let following = f.binary(BinaryOp::Add, index, 1);
        f.jump(next.with([following.into(), after.into()]));

        f.switch_to(done);
        f.ret(Some(strings.into()));
        self.module.define(f);
    }
}

/// Gives a `String[]`.
pub fn make_strings(
    f: &mut FunctionBuilder,
    texts: impl ExactSizeIterator<Item = Text>,
) -> Variable {
    let count = texts.len() as u64;
    let bytes: Vec<_> = texts.flat_map(|text| [&text.0[..], &[TERMINATOR]].concat()).collect();
    f.call(SPLIT, [bytes[..].into(), count.into()])
}
