//! Compiles expressions through the builder.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use unbar::builder::{
    Callee, CompareOp, FunctionBuilder, Label, ModuleBuilder, Operand, Place, Type, Variable,
};

use crate::reader::{Expr, Form};
use crate::{generators, symbols, values};

/// What some modules have declared for later ones.
#[derive(Default)]
pub struct Exports {
    /// The numbers of arguments that have an interface.
    arities: BTreeSet<usize>,
    /// The names that have a static, which holds their latest definition.
    cells: BTreeSet<String>,
    /// Those of them that have been defined, and so hide any primitive of that name.
    pub defined: BTreeSet<String>,
}

impl Exports {
    pub fn add(&mut self, more: Self) {
        self.arities.extend(more.arities);
        self.cells.extend(more.cells);
        self.defined.extend(more.defined);
    }
}

pub struct Compiler<'p> {
    file: &'p str,
    pub module: ModuleBuilder,
    /// The parameters of each top-level function.
    pub globals: BTreeMap<&'p str, &'p [Expr]>,
    pub exports: Exports,
    /// Only in a REPL.
    earlier: Option<&'p Exports>,
    closures: usize,
}

/// A function that is being compiled.
pub struct Frame {
    pub f: FunctionBuilder,
    locals: BTreeMap<String, Variable>,
    /// Of the innermost `try`.
    handler: Option<Label>,
}

impl Frame {
    pub fn new(f: FunctionBuilder) -> Self {
        Self { f, locals: BTreeMap::new(), handler: None }
    }

    fn call(&mut self, callee: Callee, args: Vec<Variable>, next: Next) {
        let args = args.into_iter().map(Operand::from);
        let result = match (self.handler, next) {
            (Some(handler), _) => self.f.try_call(callee, args, handler),
            (None, Next::Return) => return self.f.tail_call(callee, args),
            (None, Next::Jump(_)) => self.f.call(callee, args),
        };
        self.deliver(result, next);
    }

    /// `throw` leaves the function, so a handler in this one is reached by a jump.
    fn raise(&mut self, value: Variable) {
        // Only an object can be thrown.
        let exception = self.f.new_object("Raised");
        self.f.store(exception.field("value"), value);
        match self.handler {
            Some(handler) => self.f.jump(handler.with([exception.into()])),
            None => self.f.throw(exception),
        }
    }

    fn deliver(&mut self, value: Variable, next: Next) {
        match next {
            Next::Return => self.f.ret(Some(value.into())),
            Next::Jump(block) => self.f.jump(block.with([value.into()])),
        }
    }
}

/// Where the value of an expression goes.
#[derive(Clone, Copy)]
enum Next {
    Return,
    /// To the one parameter of this block.
    Jump(Label),
}

impl<'p> Compiler<'p> {
    pub fn new(file: &'p str, module_name: &str, earlier: Option<&'p Exports>) -> Self {
        let (module, globals) = (ModuleBuilder::new(module_name), BTreeMap::new());
        Self { file, module, globals, exports: Exports::default(), earlier, closures: 0 }
    }

    pub fn declare_library(&mut self) {
        values::declare(&mut self.module);
        let thunk = self.interface(0);
        generators::declare(&mut self.module, &thunk);
    }

    pub fn function(&mut self, mut frame: Frame, params: &[Expr], body: &Expr) -> Result<()> {
        for param in params {
            let name = param.symbol()?;
            frame.locals.insert(name.into(), frame.f.parameter(name, Type::ANY));
        }
        self.expression(&mut frame, body, Next::Return)?;
        self.module.define(frame.f);
        Ok(())
    }

    /// Compiles `expr`, and goes on in a block that has its value.
    pub fn value(&mut self, frame: &mut Frame, expr: &Expr) -> Result<Variable> {
        frame.f.at(self.file, expr.line);
        match &expr.form {
            Form::Number(number) => Ok(frame.f.pack(*number)),
            Form::Symbol(name) => self.variable(frame, name, expr),
            Form::List(_) => {
                let after = frame.f.block("after");
                let value = frame.f.block_parameter(after, "value", Type::ANY);
                self.expression(frame, expr, Next::Jump(after))?;
                frame.f.switch_to(after);
                Ok(value)
            }
        }
    }

    fn variable(&mut self, frame: &mut Frame, name: &str, expr: &Expr) -> Result<Variable> {
        if let Some(&local) = frame.locals.get(name) {
            return Ok(local);
        } else if self.earlier.is_some() {
            let value = frame.f.load(self.cell(name));
            let is_missing = frame.f.compare(CompareOp::Eq, value, Operand::NULL);
            values::when(&mut frame.f, is_missing, |f| f.trap(&format!("`{name}` is not defined")));
            return Ok(value);
        }
        let Some(&params) = self.globals.get(name) else {
            bail!("line {}: `{name}` is not defined", expr.line);
        };
        // As a value, `f` is `(lambda (x y) (f x y))`. The space keeps `x` from hiding `f`.
        let param = |index| Expr { form: Form::Symbol(format!("arg {index}")), line: expr.line };
        let call: Vec<_> = [expr.clone()].into_iter().chain((0..params.len()).map(param)).collect();
        let body = Expr { form: Form::List(call.clone()), line: expr.line };
        self.closure(frame, "lambda", &call[1..], &body)
    }

    /// The first module to mention a name declares its static, so a caller may come before its callee.
    pub fn cell(&mut self, name: &str) -> Place {
        let cell = format!("global {name}");
        let is_new = self.earlier.is_none_or(|earlier| !earlier.cells.contains(name));
        if is_new && self.exports.cells.insert(name.into()) {
            self.module.exported_static(&cell, Type::ANY);
        }
        Place::of_static(&cell)
    }

    /// Compiles `expr`, and ends the current block.
    fn expression(&mut self, frame: &mut Frame, expr: &Expr, next: Next) -> Result<()> {
        frame.f.at(self.file, expr.line);
        let Form::List(items) = &expr.form else {
            let value = self.value(frame, expr)?;
            frame.deliver(value, next);
            return Ok(());
        };
        let Some((head, rest)) = items.split_first() else {
            bail!("line {}: the empty list is written `(list)`", expr.line);
        };
        match (head.symbol().unwrap_or_default(), rest) {
            ("if", [condition, yes, no]) => self.conditional(frame, condition, [yes, no], next)?,
            ("let", [name, value, body]) => {
                let value = self.value(frame, value)?;
                self.scoped(frame, name, value, body, next)?;
            }
            ("lambda", [params, body]) => {
                let closure = self.closure(frame, "lambda", params.list()?, body)?;
                frame.deliver(closure, next);
            }
            ("quote", [name]) => {
                let symbol = symbols::intern(&mut frame.f, name.symbol()?);
                frame.deliver(symbol, next);
            }
            ("raise", [exception]) => {
                let exception = self.value(frame, exception)?;
                frame.f.at(self.file, expr.line);
                frame.raise(exception);
            }
            ("try", [body, name, recovery]) => {
                let handler = frame.f.block("handler");
                let exception = frame.f.block_parameter(handler, "exception", Type::OBJECT);
                let outer = frame.handler.replace(handler);
                self.expression(frame, body, next)?;
                frame.handler = outer;
                frame.f.switch_to(handler);
                let raised = values::field(&mut frame.f, exception, "Raised", "value");
                self.scoped(frame, name, raised, recovery, next)?;
            }
            (keyword @ ("if" | "let" | "lambda" | "quote" | "raise" | "try" | "define"), _) => {
                bail!("line {}: malformed or misplaced `{keyword}`", expr.line)
            }
            _ => self.application(frame, head, rest, next)?,
        }
        Ok(())
    }

    fn conditional(
        &mut self,
        frame: &mut Frame,
        condition: &Expr,
        arms: [&Expr; 2],
        next: Next,
    ) -> Result<()> {
        let condition = self.value(frame, condition)?;
        let holds = frame.f.compare(CompareOp::Ne, condition, Operand::NULL);
        let [yes, no] = ["yes", "no"].map(|name| frame.f.block(name));
        frame.f.branch(holds, yes, no);
        [yes, no].into_iter().zip(arms).try_for_each(|(block, arm)| {
            frame.f.switch_to(block);
            self.expression(frame, arm, next)
        })
    }

    /// Compiles `body` with `name` standing for `value`.
    fn scoped(
        &mut self,
        frame: &mut Frame,
        name: &Expr,
        value: Variable,
        body: &Expr,
        next: Next,
    ) -> Result<()> {
        let outer = frame.locals.clone();
        frame.locals.insert(name.symbol()?.into(), value);
        self.expression(frame, body, next)?;
        frame.locals = outer;
        Ok(())
    }

    fn application(
        &mut self,
        frame: &mut Frame,
        head: &Expr,
        args: &[Expr],
        next: Next,
    ) -> Result<()> {
        let is_defined = |name| {
            [Some(&self.exports), self.earlier].iter().flatten().any(|it| it.defined.contains(name))
        };
        let global = head
            .symbol()
            .ok()
            .filter(|&name| !frame.locals.contains_key(name) && !is_defined(name));
        let closure = global.is_none().then(|| self.value(frame, head)).transpose()?;
        let args = args.iter().map(|arg| self.value(frame, arg)).collect::<Result<Vec<_>>>()?;
        frame.f.at(self.file, head.line);
        let (name, count) = (global.unwrap_or_default(), args.len());
        if let Some(closure) = closure {
            self.apply(frame, closure, args, next);
        } else if self.globals.get(name).is_some_and(|params| params.len() == count) {
            frame.call(name.into(), args, next);
        } else if let Some(result) = values::primitive(&mut frame.f, name, &args)
            .or_else(|| generators::primitive(&mut frame.f, name, &args, frame.handler))
        {
            frame.deliver(result, next);
        } else if self.earlier.is_some() {
            let closure = self.variable(frame, name, head)?;
            self.apply(frame, closure, args, next);
        } else {
            bail!("line {}: there is no function `{name}` of {count} arguments", head.line);
        }
        Ok(())
    }

    fn apply(&mut self, frame: &mut Frame, closure: Variable, args: Vec<Variable>, next: Next) {
        let function = frame.f.cast(closure, Type::class(&self.interface(args.len())));
        frame.call(function.method("apply"), args, next);
    }

    /// Each `lambda` is a class, with a field for each variable that it captures.
    pub fn closure(
        &mut self,
        frame: &mut Frame,
        title: &str,
        params: &[Expr],
        body: &Expr,
    ) -> Result<Variable> {
        self.closures += 1;
        let name = format!("{title} {}", self.closures);
        let interface = self.interface(params.len());
        let mut inner = Frame::new(self.module.function(&name, Some(Type::ANY)));
        inner.f.at(self.file, body.line);
        let this = inner.f.parameter("this", Type::class(&name));

        let mut class = self.module.class(&name);
        class.implements(&interface).method("apply", &name);
        let closure = frame.f.new_object(&name);
        for (local, &value) in frame.locals.iter().filter(|(local, _)| body.mentions(local)) {
            class.field(local, Type::ANY);
            frame.f.store(closure.field(local), value);
            inner.locals.insert(local.clone(), inner.f.load(this.field(local)));
        }
        self.function(inner, params, body)?;
        Ok(frame.f.pack(closure))
    }

    /// The interface of the closures that take `arity` arguments.
    fn interface(&mut self, arity: usize) -> String {
        let name = format!("Function{arity}");
        let is_new = self.earlier.is_none_or(|earlier| !earlier.arities.contains(&arity));
        if is_new && self.exports.arities.insert(arity) {
            let params = vec![Type::ANY; arity];
            self.module.interface(&name).open().abstract_method("apply", params, Some(Type::ANY));
        }
        name
    }
}
