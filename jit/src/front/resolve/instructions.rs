//! Resolves the names in an instruction, and tells each literal which type its place needs.

use rustc_hash::FxHashSet;

use super::body::{Attempt, BodyResolver};
use super::literals;
use crate::front::syntax::{self, Case, Operand, Problem, Term, TypeName};
use crate::ir::verify::typing::{Kind, is_shift};
use crate::ir::{
    Accepts, Call, Callee, CompareOp, Conversion, Edge, Exit, Op, Place, Placement, Runner, Type,
    Value,
};

impl BodyResolver<'_> {
    /// `wanted` is the type of the variable that receives the result. Also returns the result's type
    /// where the operation does not imply it.
    pub fn op(&mut self, op: &syntax::Op, wanted: Option<Type>) -> Attempt<(Op, Option<Type>)> {
        use syntax::Op as Written;
        let mut gives = self.variables.result(op, wanted);
        let op = match op {
            Written::Copy(value) => {
                gives = widest(gives, wanted);
                Op::Copy(self.value(value, gives)?)
            }
            Written::Select { condition, yes, no } => {
                gives = widest(gives, wanted);
                let condition = self.typed(condition, Type::BOOL)?;
                let [yes, no] = self.pair(yes, no, gives)?;
                Op::Select { condition, yes, no }
            }
            Written::Unary(op, value) => Op::Unary(*op, self.value(value, gives)?),
            Written::Binary(op, value, count) if is_shift(*op) => {
                Op::Binary(*op, self.value(value, gives)?, self.integer(count)?)
            }
            Written::Binary(op, left, right) => {
                let [left, right] = self.pair(left, right, gives)?;
                Op::Binary(*op, left, right)
            }
            Written::Compare(op, left, right) => {
                let ty = self.variables.shared_type(&[left, right], Kind::Number, None);
                let [left, right] = self.pair(left, right, ty.or(Some(Type::OBJECT)))?;
                let is_open = |value| {
                    self.function.ty(value) == Type::ANY && self.function.constant(value).is_none()
                };
                match op {
                    CompareOp::Eq | CompareOp::Ne if is_open(left) && is_open(right) => {
                        Op::CompareAny(*op, left, right)
                    }
                    _ => Op::Compare(*op, left, right),
                }
            }
            Written::Overflows(op, left, right) => {
                let ty = self.variables.shared_type(&[left, right], Kind::Integer, None);
                let [left, right] = self.pair(left, right, ty)?;
                Op::Overflows(*op, left, right)
            }
            Written::Fma([x, y, z]) => {
                Op::Fma([self.value(x, gives)?, self.value(y, gives)?, self.value(z, gives)?])
            }
            Written::Pack(value) => match self.typed(value, Type::OBJECT)? {
                object if self.function.ty(object).is_object() => Op::Copy(object),
                number => Op::pack(number, &self.function),
            },
            Written::Convert(how, value, to) => {
                let from = literal_source(*how, &value.term, self.scope.ty(to)?);
                Op::Convert(*how, self.value(value, from)?)
            }
            Written::New { ty, length } => {
                self.scope.array_type(ty, length.iter().len())?;
                let length = length.as_ref().map(|length| self.integer(length)).transpose()?;
                Op::allocation(length, Placement::Heap)
            }
            Written::NewImmortal(ty) => {
                self.scope.ty(ty)?;
                Op::allocation(None, Placement::Immortal)
            }
            Written::Load { place, atomic } => {
                Op::Load { place: self.place(place)?.0, atomic: *atomic }
            }
            Written::Store { place, value, atomic } => {
                let (place, ty) = self.place(place)?;
                Op::Store { place, value: self.typed(value, ty)?, atomic: *atomic }
            }
            Written::Cas { place, expected, new } => {
                let (place, ty) = self.place(place)?;
                Op::Cas { place, expected: self.typed(expected, ty)?, new: self.typed(new, ty)? }
            }
            Written::ArrayCopy(operands) => {
                let [source, from, target, to, count] = &**operands;
                Op::ArrayCopy {
                    source: self.value(source, None)?,
                    from: self.integer(from)?,
                    target: self.value(target, None)?,
                    to: self.integer(to)?,
                    count: self.integer(count)?,
                }
            }
            Written::Is(value, ty) => match self.tested(value, ty)? {
                (value, ty, true) => Op::Holds(value, ty),
                (value, ty, false) => Op::Is(value, ty),
            },
            Written::Cast(value, ty) => match self.tested(value, ty)? {
                (value, _, true) => Op::Unpack { value, checked: true },
                (value, _, false) => Op::Cast { value, checked: true },
            },
            Written::Call(call) => {
                let call = self.call(call)?;
                self.leaf_call(&call).unwrap_or(Op::Call(call))
            }
            Written::Spawn(runner, call) => self.spawn(*runner, call)?,
            Written::Print { values, style } => {
                Op::Print { values: self.arguments(values, &[])?, style: *style }
            }
            Written::Query(query) => Op::Query(*query),
            Written::Intrinsic(intrinsic) => {
                Op::Intrinsic(intrinsic.try_map(|operand, accepts| match accepts {
                    Accepts::Anything | Accepts::Array => self.value(operand, None),
                    Accepts::Reference => self.typed(operand, Type::OBJECT),
                    Accepts::Integer => self.integer(operand),
                    Accepts::Type(ty) => self.typed(operand, ty),
                })?)
            }
        };
        Ok((op, gives))
    }

    /// The operand and the type of an `is` or a `cast`, and whether it looks for a number in an `any`.
    fn tested(&mut self, value: &Operand, ty: &TypeName) -> Attempt<(Value, Type, bool)> {
        let (value, ty) = (self.typed(value, Type::OBJECT)?, self.scope.ty(ty)?);
        Ok((value, ty, self.function.ty(value) == Type::ANY && !ty.is_reference()))
    }

    /// `None` unless the callee is a leaf function of the host.
    pub fn leaf_call(&self, call: &Call) -> Option<Op> {
        let Callee::Extern(leaf) = call.callee else { return None };
        self.scope.module.externs[leaf]
            .is_leaf
            .then(|| Op::CallLeaf { leaf, args: call.args.clone() })
    }

    /// Resolves a place, and gives it with the type of what it holds.
    fn place(&mut self, place: &syntax::Place) -> Attempt<(Place, Type)> {
        let module = &self.scope.module;
        Ok(match place {
            syntax::Place::Field(object, name) => {
                let object = self.value(object, None)?;
                let field = self.scope.fields.find(module, self.function.ty(object), name)?;
                (Place::Field(object, field), module.fields[field].ty)
            }
            syntax::Place::Element { array, index } => {
                let (array, index) = (self.value(array, None)?, self.integer(index)?);
                (Place::Element { array, index }, self.check(|typing| typing.element(array))?)
            }
            syntax::Place::Static(name) => {
                let id = self.scope.statics.find(&name.text, name.span)?;
                (Place::Static(id), module.statics[id].ty)
            }
        })
    }

    pub fn call(&mut self, syntax::Call { callee, args }: &syntax::Call) -> Attempt<Call> {
        let scope = self.scope;
        let (receiver, callee) = match callee {
            syntax::Callee::Function(name) => (None, scope.functions.find(&name.text, name.span)?),
            syntax::Callee::Method { receiver, name } => {
                let receiver = self.value(receiver, None)?;
                let ty = self.function.ty(receiver);
                (Some(receiver), Callee::Method(scope.methods.find(&scope.module, ty, name)?))
            }
            syntax::Callee::Switch(switch) => (None, Callee::Switch(*switch)),
        };
        let args = self.arguments(args, &scope.module.callee_signature(callee).params)?;
        Ok(Call { callee, args: receiver.into_iter().chain(args).collect() })
    }

    fn spawn(&mut self, runner: Runner, call: &syntax::Call) -> Attempt<Op> {
        let (role, hint) = match runner {
            Runner::Thread => ("what a thread runs", "spawn a function that calls the method"),
            Runner::Fiber => ("what a fiber runs", "give it a function that calls the method"),
        };
        let syntax::Callee::Function(name) = &call.callee else {
            let span = call.callee.receiver().map(|receiver| receiver.span).unwrap_or_default();
            let message = format!("expected a function after `{}`", runner.word());
            return Err(Problem::new(span, message).hint(hint).into());
        };
        let function = self.scope.own_function(name, role)?;
        Ok(Op::Spawn { runner, function, args: self.call(call)?.args })
    }

    pub fn exit(&mut self, exit: &syntax::Exit) -> Attempt<Exit> {
        use syntax::Exit as Written;
        Ok(match exit {
            Written::Jump(edge) => Exit::Jump(self.edge(edge, None)?),
            Written::Branch { condition, yes, no } => Exit::Branch {
                condition: self.typed(condition, Type::BOOL)?,
                yes: self.edge(yes, None)?,
                no: self.edge(no, None)?,
            },
            Written::Switch { value, default, cases } => {
                let value = self.integer(value)?;
                self.check(|typing| typing.is(value, Kind::Integer))?;
                let default = self.edge(default, None)?;
                Exit::Switch { value, default, cases: self.cases(cases, self.function.ty(value))? }
            }
            Written::Return(value) => {
                let wanted = self.function.signature.result.unwrap_or(Type::OBJECT);
                Exit::Return(value.as_ref().map(|value| self.typed(value, wanted)).transpose()?)
            }
            Written::TailCall(call) => Exit::TailCall(self.call(call)?),
            Written::Throw(exception) => Exit::Throw(self.typed(exception, Type::OBJECT)?),
            Written::Trap(text) => Exit::Trap(self.pools.string(text)),
        })
    }

    fn cases(&mut self, cases: &[Case], ty: Type) -> Attempt<Vec<(i64, Edge)>> {
        let mut seen = FxHashSet::default();
        let resolve = |Case { value, span, edge }: &Case| {
            let value = literals::integer(*value, ty, *span)?;
            if !seen.insert(value) {
                let problem = Problem::new(*span, format!("duplicate case {value}"));
                return Err(problem.hint("each case of a `switch` has its own value").into());
            }
            Ok((value, self.edge(edge, None)?))
        };
        cases.iter().map(resolve).collect()
    }

    pub fn handler_edge(&mut self, handler: &syntax::Edge, exception: Value) -> Attempt<Edge> {
        let edge = self.edge(handler, Some(exception))?;
        let first = self.function.blocks[edge.block].params.first();
        if first.is_some_and(|&param| self.function.ty(param) == Type::OBJECT) {
            return Ok(edge);
        }
        let label = &handler.label.text;
        let message = format!("expected the handler `{label}` to take an `Object` first");
        let hint = format!("anything may be thrown: write `{label}(%e: Object):`, and `cast` it");
        Err(Problem::new(handler.label.span, message).hint(hint).into())
    }

    /// `first` is an argument that comes before those in the text.
    fn edge(&mut self, edge: &syntax::Edge, first: Option<Value>) -> Attempt<Edge> {
        let block = self.labels.find(&edge.label.text, edge.label.span)?;
        let params = self.function.blocks[block].params.iter().skip(first.iter().len());
        let types: Vec<_> = params.map(|&param| self.function.ty(param)).collect();
        let args = self.arguments(&edge.args, &types)?;
        Ok(Edge { block, args: first.into_iter().chain(args).collect() })
    }

    /// A wrong number of them is left to the typing rules.
    fn arguments(&mut self, args: &[Operand], types: &[Type]) -> Attempt<Vec<Value>> {
        let types = types.iter().copied().map(Some).chain(std::iter::repeat(None));
        args.iter().zip(types).map(|(arg, ty)| self.value(arg, ty)).collect()
    }

    /// A variable comes first, so that a `null` is not blamed for a fault in the other operand.
    fn pair(
        &mut self,
        left: &Operand,
        right: &Operand,
        wanted: Option<Type>,
    ) -> Attempt<[Value; 2]> {
        if matches!((&left.term, &right.term), (Term::Null, Term::Variable(_))) {
            let right = self.value(right, wanted)?;
            return Ok([self.value(left, wanted)?, right]);
        }
        Ok([self.value(left, wanted)?, self.value(right, wanted)?])
    }

    fn typed(&mut self, operand: &Operand, wanted: Type) -> Attempt<Value> {
        self.value(operand, Some(wanted))
    }

    /// Resolves an operand that may have any integer type.
    fn integer(&mut self, operand: &Operand) -> Attempt<Value> {
        self.typed(operand, Type::I64)
    }
}

/// A copy or a `select` gives the variable's own type where that holds references.
fn widest(gives: Option<Type>, wanted: Option<Type>) -> Option<Type> {
    wanted.filter(|ty| ty.is_reference()).or(gives).or(wanted)
}

/// The type that a conversion to `to` needs of a literal, if it needs one.
fn literal_source(how: Conversion, literal: &Term, to: Type) -> Option<Type> {
    match (how, literal) {
        (Conversion::Zext, Term::Integer(0..)) if to.is_integer() => Some(to),
        (Conversion::Bitcast, Term::Integer(_)) if to.size() == 4 => Some(Type::I32),
        (Conversion::Bitcast, Term::Float { .. }) if to.size() == 4 => Some(Type::F32),
        _ => None,
    }
}
