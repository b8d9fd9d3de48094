//! How values are represented, and the primitives on them.
//!
//! Every value is an `Object`: a `Number`, a `Pair`, a closure, or null, which is both the empty list
//! and false. A primitive casts its operands, so one of the wrong kind is a `bad cast` trap.

use unbar::builder::{
    BinaryOp, CompareOp, FunctionBuilder, ModuleBuilder, Operand, Type, Variable,
};

pub fn declare(module: &mut ModuleBuilder) {
    module.class("Number").field("value", Type::I64);
    module.class("Pair").field("car", Type::OBJECT).field("cdr", Type::OBJECT);
    define_show(module);
}

pub fn number(f: &mut FunctionBuilder, value: impl Into<Operand>) -> Variable {
    let number = f.new_object("Number");
    f.store(number.field("value"), value);
    number
}

/// `None` if there is no such primitive for so many arguments.
pub fn primitive(f: &mut FunctionBuilder, name: &str, args: &[Variable]) -> Option<Variable> {
    Some(match (name, args) {
        ("+", &[a, b]) => arithmetic(f, BinaryOp::Add, a, b),
        ("-", &[a, b]) => arithmetic(f, BinaryOp::Sub, a, b),
        ("*", &[a, b]) => arithmetic(f, BinaryOp::Mul, a, b),
        ("/", &[a, b]) => arithmetic(f, BinaryOp::Div, a, b),
        ("<", &[a, b]) => comparison(f, CompareOp::Lt, a, b),
        ("=", &[a, b]) => comparison(f, CompareOp::Eq, a, b),
        ("cons", &[car, cdr]) => pair(f, car, cdr),
        ("car" | "cdr", &[pair]) => field(f, pair, "Pair", name),
        ("list", _) => {
            let empty = f.copy(Type::OBJECT, Operand::NULL);
            args.iter().rfold(empty, |rest, &item| pair(f, item, rest))
        }
        ("print", &[value]) => {
            f.call("lisp show", [value.into()]);
            f.print([]);
            value
        }
        _ => return None,
    })
}

fn field(f: &mut FunctionBuilder, value: Variable, class: &str, name: &str) -> Variable {
    let object = f.cast(value, Type::class(class));
    f.load(object.field(name))
}

fn pair(f: &mut FunctionBuilder, car: Variable, cdr: Variable) -> Variable {
    let pair = f.new_object("Pair");
    f.store(pair.field("car"), car);
    f.store(pair.field("cdr"), cdr);
    pair
}

fn arithmetic(f: &mut FunctionBuilder, op: BinaryOp, a: Variable, b: Variable) -> Variable {
    let [a, b] = [a, b].map(|value| field(f, value, "Number", "value"));
    let result = f.binary(op, a, b);
    number(f, result)
}

/// Anything but null is true, so the first operand serves, and nothing is allocated.
fn comparison(f: &mut FunctionBuilder, op: CompareOp, a: Variable, b: Variable) -> Variable {
    let [left, right] = [a, b].map(|value| field(f, value, "Number", "value"));
    let holds = f.compare(op, left, right);
    f.select(Type::OBJECT, holds, a, Operand::NULL)
}

/// The space keeps this function's name apart from those of the program.
fn define_show(module: &mut ModuleBuilder) {
    let mut f = module.function("lisp show", None);
    let value = f.parameter("value", Type::OBJECT);
    for (class, show) in [("Number", show_number as fn(&mut _, _)), ("Pair", show_list)] {
        let (matches, other) = (f.block(class), f.block("other"));
        let is = f.is(value, Type::class(class));
        f.branch(is, matches, other);
        f.switch_to(matches);
        show(&mut f, value);
        f.ret(None);
        f.switch_to(other);
    }
    let is_empty = f.compare(CompareOp::Eq, value, Operand::NULL);
    let text = f.select(Type::I8.array(), is_empty, "()", "<function>");
    f.write([text.into()]);
    f.ret(None);
    module.define(f);
}

fn show_number(f: &mut FunctionBuilder, value: Variable) {
    let number = field(f, value, "Number", "value");
    f.write([number.into()]);
}

fn show_list(f: &mut FunctionBuilder, rest: Variable) {
    let [item, last, dotted, done] = ["item", "last", "dotted", "done"].map(|name| f.block(name));
    let before = f.block_parameter(item, "before", Type::I8.array());
    f.jump(item.with(["(".into()]));

    f.switch_to(item);
    f.write([before.into()]);
    let [car, cdr] = ["car", "cdr"].map(|name| field(f, rest, "Pair", name));
    f.call("lisp show", [car.into()]);
    f.assign(rest, cdr);
    let more = f.is(rest, Type::class("Pair"));
    f.branch(more, item.with([" ".into()]), last);

    f.switch_to(last);
    let is_proper = f.compare(CompareOp::Eq, rest, Operand::NULL);
    f.branch(is_proper, done, dotted);

    f.switch_to(dotted);
    f.write([" . ".into()]);
    f.call("lisp show", [rest.into()]);
    f.jump(done);

    f.switch_to(done);
    f.write([")".into()]);
}
