//! Generators, each of which is a fiber that calls a closure.

use unbar::builder::{FunctionBuilder, Label, ModuleBuilder, Operand, Type, Variable};

const START: &str = "lisp generate";

/// `thunk` is the interface of the closures that take no arguments.
pub fn declare(module: &mut ModuleBuilder, thunk: &str) {
    let mut f = module.function(START, Some(Type::ANY));
    f.export();
    let body = f.parameter("body", Type::ANY);
    let body = f.cast(body, Type::class(thunk));
    f.tail_call(body.method("apply"), []);
    module.define(f);
}

/// `None` if there is no such primitive. What a generator raises goes to the `handler` of its `next`.
pub fn primitive(
    f: &mut FunctionBuilder,
    name: &str,
    args: &[Variable],
    handler: Option<Label>,
) -> Option<Variable> {
    Some(match (name, args) {
        ("generator", &[body]) => {
            let fiber = f.fiber(START, [body.into()]);
            f.pack(fiber)
        }
        ("next", &[generator]) => {
            let fiber = f.cast(generator, Type::FIBER);
            match handler {
                Some(handler) => f.try_resume(fiber, Operand::NULL, handler),
                None => f.resume(fiber, Operand::NULL),
            }
        }
        ("yield", &[value]) => f.suspend(value),
        ("done", &[generator]) => {
            let fiber = f.cast(generator, Type::FIBER);
            let (is_over, truth) = (f.finished(fiber), f.pack(true));
            f.select(Type::ANY, is_over, truth, Operand::NULL)
        }
        _ => return None,
    })
}
