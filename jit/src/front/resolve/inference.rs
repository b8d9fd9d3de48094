//! Finds the type of each variable, which is that of its first assignment in the text.
//!
//! That assignment may read variables whose own first assignments come later, so each one waits for
//! the variables that it lacks. Where first assignments wait for each other, as `%i = add %i, 1`
//! does for itself, a later assignment decides. Nothing is reported here: a variable stays without a
//! type, and the fault is found when its assignment is resolved.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Scope, literals};
use crate::front::syntax::{
    self, Action, Assignee, Call, Function, Name, Op, Operand, Place, Statement, Term, TypeName,
};
use crate::ir::verify::typing::{Kind, is_shift};
use crate::ir::{self, Base, Callee, Module, Type};

#[derive(Clone, Copy)]
pub struct InferredVariable<'t> {
    /// Where it is first assigned.
    pub name: &'t Name,
    pub ty: Option<Type>,
}

pub struct Variables<'t> {
    scope: &'t Scope<'t>,
    /// The variables are in the order of the text.
    pub all: IndexMap<&'t str, InferredVariable<'t>, FxBuildHasher>,
}

#[derive(Clone, Copy)]
struct Assignment<'t> {
    /// Its index in `all`.
    variable: usize,
    source: TypeSource<'t>,
}

#[derive(Clone, Copy)]
enum TypeSource<'t> {
    Declared(&'t TypeName),
    Action(&'t Action),
}

impl<'t> Variables<'t> {
    pub fn infer(scope: &'t Scope<'t>, function: &'t Function) -> Self {
        let mut variables = Self { scope, all: IndexMap::default() };
        let mut waiting = FxHashMap::<&str, Vec<Assignment>>::default();
        let mut settled = Vec::new();
        for assignment in variables.declare(function) {
            if !variables.settle(assignment) {
                for name in deciding_variables(assignment.source) {
                    waiting.entry(name).or_default().push(assignment);
                }
            } else if !waiting.is_empty() {
                settled.push(assignment.variable);
            }
            while let Some(variable) = settled.pop() {
                let name = variables.all[variable].name;
                let woken = waiting.remove(name.text.as_str()).unwrap_or_default().into_iter();
                settled.extend(woken.filter(|&it| variables.settle(it)).map(|it| it.variable));
            }
        }
        variables
    }

    /// Adds the variables, without types. Gives the first assignment of each, and then the others.
    fn declare(&mut self, function: &'t Function) -> Vec<Assignment<'t>> {
        let in_blocks = function.blocks.iter().map(|it| it.params.len() + it.statements.len());
        let most = function.params.len() + in_blocks.sum::<usize>();
        self.all.reserve(most);
        let (mut first, mut later) = (Vec::with_capacity(most), Vec::new());
        let mut add = |name: &'t Name, source| match self.all.entry(&name.text) {
            Entry::Occupied(known) => later.push(Assignment { variable: known.index(), source }),
            Entry::Vacant(new) => {
                first.push(Assignment { variable: new.index(), source });
                new.insert(InferredVariable { name, ty: None });
            }
        };
        function.params.iter().for_each(|it| add(&it.name, TypeSource::Declared(&it.ty)));
        for block in &function.blocks {
            block.params.iter().for_each(|it| add(&it.name, TypeSource::Declared(&it.ty)));
            for Statement { target, action, .. } in &block.statements {
                if let Some(Assignee { name, ty }) = target {
                    add(name, ty.as_ref().map_or(TypeSource::Action(action), TypeSource::Declared));
                }
            }
        }
        first.append(&mut later);
        first
    }

    /// Whether the assigned variable has a type now.
    fn settle(&mut self, Assignment { variable, source }: Assignment) -> bool {
        let ty = self.all[variable].ty.or_else(|| match source {
            TypeSource::Declared(ty) => self.scope.get_type(ty, 0),
            TypeSource::Action(Action::Op(op)) => self.result(op, None),
            TypeSource::Action(Action::TryCall { call, .. }) => self.call_result(call),
            TypeSource::Action(Action::Exit(_)) => None,
        });
        self.all[variable].ty = ty;
        ty.is_some()
    }

    /// What `op` gives if it is valid, when it is assigned to a variable of the type `wanted`.
    pub fn result(&self, op: &Op, wanted: Option<Type>) -> Option<Type> {
        let module = &self.scope.module;
        match op {
            Op::Copy(value) => self.shared_type(&[value], Kind::Number, wanted),
            Op::Unary(op, value) => self.shared_type(&[value], Kind::of_unary(*op), wanted),
            Op::Binary(op, left, right) => {
                let operands = if is_shift(*op) { &[left][..] } else { &[left, right] };
                self.shared_type(operands, Kind::of_binary(*op), wanted)
            }
            Op::Select { yes, no, .. } => match (self.own_type(yes), self.own_type(no)) {
                (Some(a), Some(b)) if a.is_reference() && b.is_reference() => {
                    Some(common_supertype(module, a, b))
                }
                (Some(ty), None) if ty.is_reference() && variable_name(no).is_some() => None,
                (None, Some(ty)) if ty.is_reference() && variable_name(yes).is_some() => None,
                _ => self.shared_type(&[yes, no], Kind::Number, wanted),
            },
            Op::Fma([x, y, z]) => self.shared_type(&[x, y, z], Kind::Float, wanted),
            Op::Pack(_) => Some(Type::ANY),
            Op::Compare(..) | Op::Overflows(..) | Op::Cas { .. } | Op::Is(..) => {
                Some(ir::Op::TEST_RESULT)
            }
            Op::Convert(_, _, ty) | Op::Cast(_, ty) => self.scope.get_type(ty, 0),
            Op::NewImmortal(ty) => self.scope.get_type(ty, 0),
            Op::New { ty, length } => self.scope.get_type(ty, length.iter().len()),
            Op::Load { place: Place::Field(object, name), .. } => {
                let field = self.scope.fields.get(module, self.own_type(object)?, &name.text)?;
                Some(module.fields[field].ty)
            }
            Op::Load { place: Place::Element { array, .. }, .. } => self.own_type(array)?.element(),
            Op::Load { place: Place::Static(name), .. } => {
                Some(module.statics[self.scope.statics.get(&name.text)?].ty)
            }
            Op::Call(call) => self.call_result(call),
            Op::Spawn(runner, _) => Some(runner.ty()),
            Op::Query(_) => Some(ir::Op::QUERY_RESULT),
            Op::Intrinsic(intrinsic) => intrinsic.result(),
            Op::Store { .. } | Op::ArrayCopy(_) | Op::Print { .. } => None,
        }
    }

    fn call_result(&self, call: &Call) -> Option<Type> {
        let Scope { module, methods, functions, .. } = self.scope;
        let callee = match &call.callee {
            syntax::Callee::Function(name) => functions.get(&name.text)?,
            syntax::Callee::Method { receiver, name } => {
                Callee::Method(methods.get(module, self.own_type(receiver)?, &name.text)?)
            }
            syntax::Callee::Switch(switch) => Callee::Switch(*switch),
        };
        module.callee_signature(callee).result
    }

    /// The one type of `operands`: that of a variable among them, or else what suits their literals.
    pub fn shared_type(
        &self,
        operands: &[&Operand],
        kind: Kind,
        wanted: Option<Type>,
    ) -> Option<Type> {
        if let Some(ty) = operands.iter().find_map(|operand| self.own_type(operand)) {
            return Some(ty);
        }
        let any = |test: fn(&Term) -> bool| operands.iter().any(|operand| test(&operand.term));
        if any(|term| matches!(term, Term::Variable(_) | Term::Null)) {
            return None;
        }
        let is_float = kind == Kind::Float || any(|term| matches!(term, Term::Float { .. }));
        let suits =
            |&ty: &Type| kind.contains(ty) && (ty.is_float() || ty.is_integer() && !is_float);
        Some(wanted.filter(suits).unwrap_or(if is_float { Type::F64 } else { Type::I64 }))
    }

    /// The type that an operand has wherever it stands.
    fn own_type(&self, operand: &Operand) -> Option<Type> {
        match variable_name(operand) {
            Some(name) => self.all.get(name)?.ty,
            None => literals::own_type(&operand.term),
        }
    }
}

fn variable_name(operand: &Operand) -> Option<&str> {
    match &operand.term {
        Term::Variable(name) => Some(name),
        _ => None,
    }
}

/// The variables whose types the type of `source` can depend on.
fn deciding_variables(source: TypeSource<'_>) -> impl Iterator<Item = &str> {
    let operands = match source {
        TypeSource::Action(Action::Op(Op::Fma(operands))) => operands.each_ref().map(Some),
        TypeSource::Action(Action::TryCall { call, .. } | Action::Op(Op::Call(call))) => {
            [call.callee.receiver(), None, None]
        }
        TypeSource::Action(Action::Op(
            Op::Copy(value)
            | Op::Unary(_, value)
            | Op::Load {
                place: Place::Field(value, _) | Place::Element { array: value, .. }, ..
            },
        )) => [Some(value), None, None],
        TypeSource::Action(Action::Op(Op::Binary(_, a, b) | Op::Select { yes: a, no: b, .. })) => {
            [Some(a), Some(b), None]
        }
        _ => [None; 3],
    };
    operands.into_iter().flatten().filter_map(variable_name)
}

/// Both types must be references. Arrays are covariant, so their supertype is an array too where it
/// can be.
fn common_supertype(module: &Module, a: Type, b: Type) -> Type {
    if let Some(wider) =
        [a, b].into_iter().find(|&it| module.is_subtype(a, it) && module.is_subtype(b, it))
    {
        return wider;
    }
    let ancestors = match a.base {
        Base::Class(class) => Some(module.ancestors(class)),
        _ => None,
    };
    let alike = ancestors.into_iter().flatten().map(|class| Type { base: Base::Class(class), ..a });
    let objects = (0..a.dimensions).rev().map(|dimensions| Type { dimensions, ..Type::OBJECT });
    alike.chain(objects).find(|&ty| module.is_subtype(b, ty)).unwrap_or(Type::OBJECT)
}
