//! The names in a tree that may stand for something of another module.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{
    Action, Binding, Call, Callee, Exit, Method, Module, Name, Op, Place, Prototype, Span,
    Statement, TypeName,
};

/// Each name with one place that has it, in a repeatable order.
pub type Mentioned<'t> = IndexMap<&'t str, Span, FxBuildHasher>;

#[derive(Default)]
pub struct Mentions<'t> {
    pub types: Mentioned<'t>,
    pub statics: Mentioned<'t>,
    pub functions: Mentioned<'t>,
    /// The fields and methods that instructions use.
    pub members: FxHashSet<&'t str>,
}

fn note<'t>(mentioned: &mut Mentioned<'t>, name: &'t Name) {
    mentioned.entry(&name.text).or_insert(name.span);
}

impl<'t> Mentions<'t> {
    pub fn of(module: &'t Module) -> Self {
        let mut all = Self::default();
        for class in &module.classes {
            class.parent.iter().chain(&class.interfaces).for_each(|it| note(&mut all.types, it));
            all.bindings(&class.fields);
            for method in &class.methods {
                match method {
                    Method::Abstract(prototype) => all.prototype(prototype),
                    Method::Concrete { function, .. } => note(&mut all.functions, function),
                }
            }
        }
        module.statics.iter().for_each(|declared| all.ty(&declared.binding.ty));
        module.externs.iter().for_each(|declared| all.prototype(&declared.prototype));
        for function in &module.functions {
            all.bindings(&function.params);
            function.result.iter().for_each(|ty| all.ty(ty));
            for block in &function.blocks {
                all.bindings(&block.params);
                block.statements.iter().for_each(|statement| all.statement(statement));
            }
        }
        all
    }

    fn ty(&mut self, ty: &'t TypeName) {
        self.types.entry(&ty.base).or_insert(ty.span);
    }

    fn bindings(&mut self, bindings: &'t [Binding]) {
        bindings.iter().for_each(|binding| self.ty(&binding.ty));
    }

    fn prototype(&mut self, Prototype { params, result, .. }: &'t Prototype) {
        params.iter().chain(result).for_each(|ty| self.ty(ty));
    }

    fn statement(&mut self, statement: &'t Statement) {
        statement.target.iter().flat_map(|target| &target.ty).for_each(|ty| self.ty(ty));
        match &statement.action {
            Action::Op(op) => self.op(op),
            Action::TryCall { call, .. } | Action::Exit(Exit::TailCall(call)) => self.call(call),
            Action::Exit(_) => {}
        }
    }

    fn op(&mut self, op: &'t Op) {
        match op {
            Op::Convert(_, _, ty)
            | Op::New { ty, .. }
            | Op::NewImmortal(ty)
            | Op::Is(_, ty)
            | Op::Cast(_, ty) => self.ty(ty),
            Op::Load { place, .. } | Op::Store { place, .. } | Op::Cas { place, .. } => match place
            {
                Place::Field(_, name) => _ = self.members.insert(&name.text),
                Place::Static(name) => note(&mut self.statics, name),
                Place::Element { .. } => {}
            },
            Op::Call(call) | Op::Spawn(_, call) => self.call(call),
            Op::Copy(_)
            | Op::Unary(..)
            | Op::Binary(..)
            | Op::Compare(..)
            | Op::Overflows(..)
            | Op::Fma(_)
            | Op::Pack(_)
            | Op::Select { .. }
            | Op::ArrayCopy(_)
            | Op::Print { .. }
            | Op::Query(_)
            | Op::Intrinsic(_) => {}
        }
    }

    fn call(&mut self, call: &'t Call) {
        match &call.callee {
            Callee::Function(name) => note(&mut self.functions, name),
            Callee::Method { name, .. } => _ = self.members.insert(&name.text),
            Callee::Switch(_) => {}
        }
    }
}
