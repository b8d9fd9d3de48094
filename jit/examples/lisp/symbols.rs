//! Symbols: one object for each name, in a table that does not keep them alive.
//!
//! Each bucket is a chain of `Weak`s, linked through their `data`. The collector clears those whose
//! symbol nothing else holds, and a search drops them from its chain.

use unbar::builder::{
    BinaryOp, CompareOp, Conversion, FunctionBuilder, ModuleBuilder, Operand, Place, Type, Variable,
};

use crate::values::when;

/// One for each value of a byte.
const BUCKETS: i64 = 256;
const TABLE: &str = "lisp symbols";

pub fn declare(module: &mut ModuleBuilder) {
    module.class("Symbol").export().field("name", Type::I8.array());
    module.exported_static(TABLE, Type::ANY.array());
    define_intern(module);
    define_same_name(module);
}

pub fn make_table(f: &mut FunctionBuilder) {
    let table = f.new_array(Type::ANY, BUCKETS);
    f.store(Place::of_static(TABLE), table);
}

pub fn intern(f: &mut FunctionBuilder, name: impl Into<Operand>) -> Variable {
    f.call("lisp intern", [name.into()])
}

pub fn name(f: &mut FunctionBuilder, value: Variable) -> Variable {
    let symbol = f.cast(value, Type::class("Symbol"));
    f.load(symbol.field("name"))
}

pub fn join(f: &mut FunctionBuilder, symbols: [Variable; 2]) -> Variable {
    let [first, second] = symbols.map(|symbol| name(f, symbol));
    let [middle, rest] = [first, second].map(|name| f.len(name));
    let length = f.binary(BinaryOp::Add, middle, rest);
    let joined = f.new_array(Type::I8, length);
    f.array_copy(first, 0, joined, 0, middle);
    f.array_copy(second, 0, joined, middle, rest);
    intern(f, joined)
}

/// How many symbols a full collection leaves.
pub fn count(f: &mut FunctionBuilder) -> Variable {
    f.gc_full();
    let (table, count) = (f.load(Place::of_static(TABLE)), f.copy(Type::I64, 0));
    for_each_index(f, table, |f, slot| {
        sweep(f, table, slot, |f, _| {
            let more = f.binary(BinaryOp::Add, count, 1);
            f.assign(count, more);
        });
    });
    count
}

fn define_intern(module: &mut ModuleBuilder) {
    let mut function = module.function("lisp intern", Some(Type::class("Symbol")));
    let f = &mut function;
    f.export();
    let wanted = f.parameter("name", Type::I8.array());
    let (table, slot) = (f.load(Place::of_static(TABLE)), bucket_of(f, wanted));
    let found = f.copy(Type::class("Symbol"), Operand::NULL);
    sweep(f, table, slot, |f, symbol| {
        let own = f.load(symbol.field("name"));
        let matches = f.call("lisp same name", [own.into(), wanted.into()]);
        let better = f.select(Type::class("Symbol"), matches, symbol, found);
        f.assign(found, better);
    });
    let is_known = f.compare(CompareOp::Ne, found, Operand::NULL);
    when(f, is_known, |f| f.ret(Some(found.into())));

    let symbol = f.new_object("Symbol");
    f.store(symbol.field("name"), wanted);
    let entry = f.weak(symbol, Operand::NULL, Operand::NULL);
    push(f, table, slot, entry);
    f.ret(Some(symbol.into()));
    module.define(function);
}

/// Links the bucket's chain again without its cleared entries, and visits the others' symbols.
fn sweep(
    f: &mut FunctionBuilder,
    table: Variable,
    slot: Variable,
    visit: impl FnOnce(&mut FunctionBuilder, Variable),
) {
    let [next, done] = ["next", "done"].map(|name| f.block(name));
    let rest = f.load(table.element(slot));
    f.store(table.element(slot), Operand::NULL);
    f.jump(next);

    f.switch_to(next);
    let is_end = f.compare(CompareOp::Eq, rest, Operand::NULL);
    when(f, is_end, |f| f.jump(done));
    let entry = f.cast(rest, Type::WEAK);
    let after = f.load(entry.field("data"));
    f.assign(rest, after);
    let key = f.weak_key(entry);
    let is_cleared = f.compare(CompareOp::Eq, key, Operand::NULL);
    when(f, is_cleared, |f| f.jump(next));
    push(f, table, slot, entry);
    let symbol = f.cast(key, Type::class("Symbol"));
    visit(f, symbol);
    f.jump(next);
    f.switch_to(done);
}

fn push(f: &mut FunctionBuilder, table: Variable, slot: Variable, entry: Variable) {
    let first = f.load(table.element(slot));
    f.store(entry.field("data"), first);
    f.store(table.element(slot), entry);
}

fn bucket_of(f: &mut FunctionBuilder, name: Variable) -> Variable {
    let hash = f.copy(Type::I8, 0);
    for_each_index(f, name, |f, index| {
        let (byte, turned) = (f.load(name.element(index)), f.binary(BinaryOp::Rotl, hash, 3));
        let mixed = f.binary(BinaryOp::Add, turned, byte);
        f.assign(hash, mixed);
    });
    f.convert(Conversion::Zext, hash, Type::I64)
}

fn define_same_name(module: &mut ModuleBuilder) {
    let mut f = module.function("lisp same name", Some(Type::BOOL));
    let names = ["one", "other"].map(|name| f.parameter(name, Type::I8.array()));
    let unless_equal = |f: &mut FunctionBuilder, [x, y]: [Variable; 2]| {
        let differ = f.compare(CompareOp::Ne, x, y);
        when(f, differ, |f| f.ret(Some(false.into())));
    };
    let lengths = names.map(|name| f.len(name));
    unless_equal(&mut f, lengths);
    for_each_index(&mut f, names[0], |f, index| {
        let bytes = names.map(|name| f.load(name.element(index)));
        unless_equal(f, bytes);
    });
    f.ret(Some(true.into()));
    module.define(f);
}

fn for_each_index(
    f: &mut FunctionBuilder,
    array: Variable,
    body: impl FnOnce(&mut FunctionBuilder, Variable),
) {
    let [test, done] = ["test", "done"].map(|name| f.block(name));
    let (index, length) = (f.block_parameter(test, "index", Type::I64), f.len(array));
    f.jump(test.with([0.into()]));
    f.switch_to(test);
    let is_end = f.compare(CompareOp::Ge, index, length);
    when(f, is_end, |f| f.jump(done));
    body(f, index);
    let next = f.binary(BinaryOp::Add, index, 1);
    f.jump(test.with([next.into()]));
    f.switch_to(done);
}
