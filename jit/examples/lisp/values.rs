//! How values are represented, and the primitives on them.
//!
//! Every value is an `any`: an integer, `true`, a `Pair`, a `Symbol`, a closure, a generator, or null, which is both
//! the empty list and false. A primitive casts its operands, so one of the wrong kind is a `bad cast` trap.

use unbar::builder::{
    BinaryOp, CompareOp, FunctionBuilder, ModuleBuilder, Operand, OverflowOp, Type, Variable,
};

use crate::symbols;

pub fn declare(module: &mut ModuleBuilder) {
    module.class("Pair").export().field("car", Type::ANY).field("cdr", Type::ANY);
    module.class("Raised").export().field("value", Type::ANY);
    symbols::declare(module);
    define_show(module);
}

/// Goes on after `leave`, which runs only if the condition holds, and must end its block.
pub fn when(
    f: &mut FunctionBuilder,
    condition: Variable,
    leave: impl FnOnce(&mut FunctionBuilder),
) {
    let [yes, no] = ["yes", "no"].map(|name| f.block(name));
    f.branch(condition, yes, no);
    f.switch_to(yes);
    leave(f);
    f.switch_to(no);
}

/// `None` if there is no such primitive for so many arguments.
pub fn primitive(f: &mut FunctionBuilder, name: &str, args: &[Variable]) -> Option<Variable> {
    Some(match (name, args) {
        ("+", &[a, b]) => checked(f, (BinaryOp::Add, OverflowOp::Add), [a, b]),
        ("-", &[a, b]) => checked(f, (BinaryOp::Sub, OverflowOp::Sub), [a, b]),
        ("*", &[a, b]) => checked(f, (BinaryOp::Mul, OverflowOp::Mul), [a, b]),
        ("/", &[a, b]) => quotient(f, [a, b]),
        ("<", &[a, b]) => {
            let operands = [a, b].map(|value| f.cast(value, Type::I64));
            comparison(f, CompareOp::Lt, operands)
        }
        ("=", &[a, b]) => comparison(f, CompareOp::Eq, [a, b]),
        ("join", &[a, b]) => {
            let symbol = symbols::join(f, [a, b]);
            f.pack(symbol)
        }
        ("symbols", []) => {
            let count = symbols::count(f);
            f.pack(count)
        }
        ("cons", &[car, cdr]) => pair(f, car, cdr),
        ("car" | "cdr", &[pair]) => field(f, pair, "Pair", name),
        ("list", _) => {
            let empty = f.copy(Type::ANY, Operand::NULL);
            args.iter().rfold(empty, |rest, &item| pair(f, item, rest))
        }
        ("print", &[value]) => {
            print(f, value);
            value
        }
        _ => return None,
    })
}

pub fn print(f: &mut FunctionBuilder, value: Variable) {
    f.call("lisp show", [value.into()]);
    f.print([]);
}

pub fn field(f: &mut FunctionBuilder, value: Variable, class: &str, name: &str) -> Variable {
    let object = f.cast(value, Type::class(class));
    f.load(object.field(name))
}

fn pair(f: &mut FunctionBuilder, car: Variable, cdr: Variable) -> Variable {
    let pair = f.new_object("Pair");
    f.store(pair.field("car"), car);
    f.store(pair.field("cdr"), cdr);
    f.pack(pair)
}

fn checked(
    f: &mut FunctionBuilder,
    (op, test): (BinaryOp, OverflowOp),
    operands: [Variable; 2],
) -> Variable {
    let [a, b] = operands.map(|value| f.cast(value, Type::I64));
    let overflows = f.overflows(test, a, b);
    when(f, overflows, |f| f.trap("integer overflow"));
    let result = f.binary(op, a, b);
    f.pack(result)
}

fn quotient(f: &mut FunctionBuilder, operands: [Variable; 2]) -> Variable {
    let [a, b] = operands.map(|value| f.cast(value, Type::I64));
    let (negates, is_least) = (f.compare(CompareOp::Eq, b, -1), f.overflows(OverflowOp::Sub, 0, a));
    let overflows = f.binary(BinaryOp::And, negates, is_least);
    when(f, overflows, |f| f.trap("integer overflow"));
    let result = f.binary(BinaryOp::Div, a, b);
    f.pack(result)
}

fn comparison(f: &mut FunctionBuilder, op: CompareOp, [a, b]: [Variable; 2]) -> Variable {
    let (holds, truth) = (f.compare(op, a, b), f.pack(true));
    f.select(Type::ANY, holds, truth, Operand::NULL)
}

/// The space keeps this function's name apart from those of the program.
fn define_show(module: &mut ModuleBuilder) {
    let mut f = module.function("lisp show", None);
    f.export();
    let value = f.parameter("value", Type::ANY);
    for (ty, show) in [
        (Type::I64, show_number as fn(&mut _, _)),
        (Type::BOOL, |f: &mut FunctionBuilder, _| f.write(["true".into()])),
        (Type::FIBER, |f: &mut FunctionBuilder, _| f.write(["<generator>".into()])),
        (Type::class("Symbol"), show_symbol),
        (Type::class("Pair"), show_list),
    ] {
        let matches = f.is(value, ty);
        when(&mut f, matches, |f| {
            show(f, value);
            f.ret(None);
        });
    }
    let is_empty = f.compare(CompareOp::Eq, value, Operand::NULL);
    let text = f.select(Type::I8.array(), is_empty, "()", "<function>");
    f.write([text.into()]);
    f.ret(None);
    module.define(f);
}

fn show_number(f: &mut FunctionBuilder, value: Variable) {
    let number = f.cast(value, Type::I64);
    f.write([number.into()]);
}

fn show_symbol(f: &mut FunctionBuilder, value: Variable) {
    let name = symbols::name(f, value);
    f.write([name.into()]);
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
