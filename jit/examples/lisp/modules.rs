//! Makes modules: one of a whole program, or one of each form that a REPL reads.

use anyhow::{Result, bail};
use unbar::Module;
use unbar::builder::{ModuleBuilder, Type};

use crate::compiler::{Compiler, Exports, Frame};
use crate::reader::Expr;
use crate::{symbols, values};

/// A whole program, as one module.
pub fn compile(file: &str, program: &[Expr]) -> Result<Module> {
    let mut compiler = Compiler::new(file, &format!("{file}.ir"), None);
    compiler.declare_library();
    let (definitions, expressions): (Vec<_>, Vec<_>) =
        program.iter().partition(|it| is_definition(it));
    let definitions = definitions.into_iter().map(definition).collect::<Result<Vec<_>>>()?;
    for &(name, params, body) in &definitions {
        if name == "main" || compiler.globals.insert(name, params).is_some() {
            bail!("line {}: the name `{name}` is taken", body.line);
        }
    }
    for (name, params, body) in definitions {
        let frame = Frame::new(compiler.module.function(name, Some(Type::ANY)));
        compiler.function(frame, params, body)?;
    }

    let mut main = Frame::new(compiler.module.function("main", None));
    symbols::make_table(&mut main.f);
    for expression in expressions {
        compiler.value(&mut main, expression)?;
    }
    main.f.ret(None);
    compiler.module.define(main.f);
    Ok(compiler.module.finish()?)
}

/// The first module of a REPL: what every program has, and no more.
pub fn compile_library() -> Result<(Module, Exports)> {
    let mut compiler = Compiler::new("", "library.ir", None);
    compiler.declare_library();
    let mut main = compiler.module.function("main", None);
    symbols::make_table(&mut main);
    main.ret(None);
    compiler.module.define(main);
    Ok((compiler.module.finish()?, compiler.exports))
}

/// One form of a REPL, as a module whose `@main` runs it and prints its value. It gives what that
/// module exports too.
pub fn compile_form(form: &Expr, earlier: &Exports) -> Result<(ModuleBuilder, Exports)> {
    let mut compiler = Compiler::new("input", "input.ir", Some(earlier));
    let mut main = Frame::new(compiler.module.function("main", None));
    if is_definition(form) {
        let (name, params, body) = definition(form)?;
        compiler.exports.defined.insert(name.into());
        let closure = compiler.closure(&mut main, name, params, body)?;
        main.f.store(compiler.cell(name), closure);
        main.f.print([name.into()]);
    } else {
        let value = compiler.value(&mut main, form)?;
        values::print(&mut main.f, value);
    }
    main.f.ret(None);
    compiler.module.define(main.f);
    Ok((compiler.module, compiler.exports))
}

fn is_definition(expr: &Expr) -> bool {
    matches!(expr.list(), Ok([head, ..]) if head.symbol().is_ok_and(|head| head == "define"))
}

/// The name, the parameters and the body.
fn definition(expr: &Expr) -> Result<(&str, &[Expr], &Expr)> {
    if let [_, head, body] = expr.list()?
        && let [name, params @ ..] = head.list()?
    {
        return Ok((name.symbol()?, params, body));
    }
    bail!("line {}: expected `(define (name parameters...) body)`", expr.line)
}
