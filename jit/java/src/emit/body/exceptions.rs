//! Throwing and catching. The IR catches everything at a call, so a *catcher* block tries the method's
//! handlers in turn, and throws again if none fits.

use unbar::builder::{self as ir, Callee, CompareOp, Label, Operand, Variable};

use super::{Form, Translator, Value};
use crate::bytecode::{Handler, OBJECT, THROWABLE, Type};
use crate::emit::start::handler;
use crate::ordered::IndexMap;
use crate::program::{Failure, Guards, Support, drops_message, only_lets_go};

/// What a method does as it ends, and the blocks that its instructions share. Those are filled in last.
#[derive(Default)]
pub struct Unwinding {
    /// What a `synchronized` method has locked.
    pub monitor: Option<Variable>,
    /// The object whose final fields a constructor freezes as it ends.
    pub constructed: Option<Variable>,
    catchers: IndexMap<Vec<Handler>, (Label, Variable)>,
    /// For each catcher, the block that first makes an error of a trap.
    trap_catchers: IndexMap<Label, (Label, Variable)>,
    /// The blocks that make an error from their parameters, and throw it to a catcher or to the caller.
    raisers: IndexMap<Raised, (Label, Vec<Variable>)>,
}

/// Failed tests share a block if they agree in all this.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Raised {
    maker: Support,
    catcher: Option<Label>,
    /// The line that the error's stack trace shows. The built-in library's errors have no trace.
    line: Option<u32>,
}

impl Translator<'_, '_> {
    /// Where an exception of the current instruction goes, unless it simply leaves the method.
    fn catcher(&mut self) -> Option<Label> {
        let is_loaded = |name: &_| self.program.classes.get(name).is_some();
        let handlers = self.code.handlers_at(self.at);
        let handlers = handlers.filter(|it| it.class.as_deref().is_none_or(is_loaded));
        let handlers: Vec<_> = handlers.cloned().collect();
        if handlers.is_empty() && self.unwinding.monitor.is_none() {
            return None;
        }
        for handler in &handlers {
            self.widen_locals(handler.target);
            self.label(handler.target);
        }
        let catcher = self.unwinding.catchers.entry(handlers);
        Some(catcher.or_insert_with(|| handler(&mut self.f, "catch")).0)
    }

    /// A call under the handlers of the current instruction.
    pub fn call(
        &mut self,
        callee: impl Into<Callee>,
        args: impl IntoIterator<Item = Operand>,
    ) -> Variable {
        match self.catcher() {
            Some(catcher) if self.catches_traps() => {
                let entry = self.unwinding.trap_catchers.entry(catcher);
                let (block, _) = *entry.or_insert_with(|| handler(&mut self.f, "catch_all"));
                self.f.call_catching_all(callee, args, block)
            }
            Some(catcher) => self.f.try_call(callee, args, catcher),
            None => self.f.call(callee, args),
        }
    }

    /// A trap releases locks by itself, so a handler that only lets go of something need not see one.
    pub fn catches_traps(&self) -> bool {
        let is_seen = |handler: &Handler| {
            let is_above_all = |class: &str| class == THROWABLE || class.ends_with("Error");
            drops_message(&self.program.classes, self.method, handler)
                || !only_lets_go(self.code, handler)
                    && handler.class.as_deref().is_none_or(is_above_all)
        };
        self.guards.contains(Guards::EXHAUSTION) && self.code.handlers_at(self.at).any(is_seen)
    }

    /// Ends the block at an instruction whose receiver can only be null.
    pub fn fail_on_null(&mut self) {
        let null = Value { ty: Type::Null, form: Form::NULL };
        let null = self.dereferenced(&null, &Type::class(OBJECT));
        self.f.non_null(null);
        self.f.trap(super::UNREACHABLE);
    }

    pub fn throw(&mut self, exception: &Value) {
        let exception = self.dereferenced(exception, &Type::class(THROWABLE));
        let catcher = self.catcher();
        self.throw_to(catcher, exception);
    }

    fn throw_to(&mut self, catcher: Option<Label>, exception: Variable) {
        match catcher {
            Some(catcher) => self.f.jump(catcher.with([exception.into()])),
            None => {
                self.leave_method();
                self.f.throw(exception);
            }
        }
    }

    /// Ends the block for a reference that does not resolve.
    pub fn fail(&mut self, failure: &Failure) {
        if let Some(error) = self.emitter.fail(&mut self.f, failure, self.guards) {
            let catcher = self.catcher();
            self.throw_to(catcher, error);
        }
    }

    pub fn fail_unless_null(&mut self, object: &Value, failure: &Failure) {
        let object = self.variable(object);
        let is_null = self.f.compare(CompareOp::Eq, object, Operand::NULL);
        self.fail_unless(is_null, failure);
    }

    pub fn fail_unless(&mut self, condition: Variable, failure: &Failure) {
        let (fine, unresolved) = (self.f.block("fine"), self.f.block("unresolved"));
        self.f.branch(condition, fine, unresolved);
        self.f.switch_to(unresolved);
        self.fail(failure);
        self.f.switch_to(fine);
    }

    /// Throws what `maker` makes of `args`, unless `condition` holds.
    pub fn require<const N: usize>(
        &mut self,
        condition: Variable,
        maker: Support,
        args: [(Operand, ir::Type); N],
    ) {
        let line = self.code.line_at(self.at).filter(|_| self.program.classes.has_jdk());
        let raised = Raised { maker, catcher: self.catcher(), line };
        let (raiser, _) = self.unwinding.raisers.entry(raised).or_insert_with(|| {
            let block = self.f.block(maker.0);
            let params =
                args.iter().map(|(_, ty)| self.f.block_parameter(block, "cause", ty.clone()));
            (block, params.collect())
        });
        let next = self.f.block("fine");
        self.f.branch(condition, next, raiser.with(args.map(|(arg, _)| arg)));
        self.f.switch_to(next);
    }

    /// `object` as a `ty`, for an instruction that fails on null.
    pub fn dereferenced(&mut self, object: &Value, ty: &Type) -> Variable {
        let variable = self.variable_as(object, ty);
        if self.guards.contains(Guards::NULL) && !self.is_non_null(object) {
            let is_non_null = self.f.compare(CompareOp::Ne, variable, Operand::NULL);
            self.require(is_non_null, Support::NULL_POINTER, []);
            if let Form::Variable(own) | Form::Local(_, own) = object.form {
                self.non_null.insert(own);
            }
        }
        variable
    }

    pub fn leave_method(&mut self) {
        if let Some(object) = self.unwinding.constructed {
            self.f.fence(object);
        }
        if let Some(monitor) = self.unwinding.monitor {
            self.f.unlock(monitor);
        }
    }

    pub fn finish_unwinding(&mut self) {
        for (raised, (block, params)) in std::mem::take(&mut self.unwinding.raisers) {
            let Raised { maker, catcher, line } = raised;
            self.f.switch_to(block);
            self.move_to_line(line);
            let error = self.f.call(&*maker.symbol(), params.into_iter().map(Operand::from));
            self.throw_to(catcher, error);
        }
        for (catcher, (block, thrown)) in std::mem::take(&mut self.unwinding.trap_catchers) {
            self.f.switch_to(block);
            let throwable = self.emitter.as_throwable(&mut self.f, thrown);
            self.f.jump(catcher.with([throwable.into()]));
        }
        for (handlers, (block, thrown)) in std::mem::take(&mut self.unwinding.catchers) {
            self.f.switch_to(block);
            self.try_handlers(&handlers, thrown);
        }
    }

    fn try_handlers(&mut self, handlers: &[Handler], thrown: Variable) {
        for handler in handlers {
            let class = handler.class.as_deref().filter(|&class| class != THROWABLE);
            let next = class.map(|class| {
                let is_caught = self.emitter.is_instance(&mut self.f, thrown, &Type::class(class));
                let (caught, next) = (self.f.block("caught"), self.f.block("not_caught"));
                self.f.branch(is_caught, caught, next);
                self.f.switch_to(caught);
                next
            });
            let ty = self.emitter.value_type(&self.frames.at(handler.target).stack[0]);
            let (exception, target) = (self.f.cast(thrown, ty), self.label(handler.target));
            self.f.jump(target.with([exception.into()]));
            let Some(next) = next else { return };
            self.f.switch_to(next);
        }
        self.leave_method();
        self.f.throw(thrown);
    }
}
