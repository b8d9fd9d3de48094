//! Turns one function back into a syntax tree.
//!
//! Blocks come in reverse postorder, so each variable is assigned in the text before it is used, and
//! needs a declared type only where its first assignment would give another.

use std::mem::take;

use cranelift_entity::{EntitySet, SecondaryMap};
use smol_str::SmolStr;

use super::{binding, remarks, type_name};
use crate::front::syntax::{
    self, Action, Assignee, Binding, Case, Comments, Name, Operand, Span, Statement, Term,
    UniqueNames,
};
use crate::ir::verify::typing::is_shift;
use crate::ir::{
    Accepts, Block, Call, Callee, Checks, Constant, Conversion, Edge, Exit, Function, Inst, Module,
    Op, Origin, Place, Placement, Type, Value,
};

pub fn tree(module: &Module, function: &Function, annotated: bool) -> syntax::Function {
    let order = function.reverse_postorder();
    let mut printer = Printer::new(module, function, &order, annotated);
    let params = printer.parameters(Function::ENTRY);
    let mut blocks = Vec::new();
    for block in order {
        if !printer.absorbed.contains(block) {
            blocks.push(printer.block(block));
        }
    }
    syntax::Function {
        packed: None,
        name: Name::new(&function.name),
        exported: function.exported,
        hint: function.hint,
        params,
        result: function.signature.result.map(|ty| type_name(module, ty)),
        position: module.sites[function.origin.site].position.clone(),
        blocks,
    }
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    annotated: bool,
    variable_names: UniqueNames,
    /// The variables that the text has assigned so far.
    variables: SecondaryMap<Value, Option<SmolStr>>,
    label_names: UniqueNames,
    labels: SecondaryMap<Block, Option<SmolStr>>,
    use_counts: SecondaryMap<Value, u32>,
    /// Blocks that have become part of a `call ... catch`.
    absorbed: EntitySet<Block>,
    /// The statements of the current block so far.
    statements: Vec<Statement>,
    /// The comments that wait for the next statement.
    comments: Comments,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, function: &'a Function, order: &[Block], annotated: bool) -> Self {
        let mut use_counts = SecondaryMap::new();
        for block in order.iter().map(|&block| &function.blocks[block]) {
            let operands = block.insts.iter().flat_map(|inst| inst.op.operands());
            operands.chain(block.terminator.exit.operands()).for_each(|it| use_counts[it] += 1);
        }
        Self {
            module,
            function,
            annotated,
            variable_names: UniqueNames::default(),
            variables: SecondaryMap::new(),
            label_names: UniqueNames::default(),
            labels: SecondaryMap::new(),
            use_counts,
            absorbed: EntitySet::new(),
            statements: Vec::new(),
            comments: Comments::default(),
        }
    }

    fn block(&mut self, first: Block) -> syntax::Block {
        let label = Some(self.label(first));
        let params = if first == Function::ENTRY { Vec::new() } else { self.parameters(first) };
        let mut next = Some(first);
        while let Some(block) = next {
            let block = &self.function.blocks[block];
            block.params.iter().for_each(|&param| self.note_if_kept(param));
            block.insts.iter().for_each(|inst| self.inst(inst));
            let terminator = &block.terminator;
            let (action, returned) = self.exit(&terminator.exit);
            let result = returned.and_then(|block| self.function.blocks[block].params.first());
            let target = result.map(|&result| Assignee { name: self.variable(result), ty: None });
            self.emit(target, action, terminator.origin, terminator.checks);
            next = returned.inspect(|&block| _ = self.absorbed.insert(block));
        }
        syntax::Block { label, params, statements: take(&mut self.statements) }
    }

    fn parameters(&mut self, block: Block) -> Vec<Binding> {
        let (module, function) = (self.module, self.function);
        let declare =
            |&param: &Value| binding(module, &self.variable(param).text, function.ty(param));
        function.blocks[block].params.iter().map(declare).collect()
    }

    fn inst(&mut self, inst: &Inst) {
        let ty = inst.result.map(|result| self.function.ty(result));
        let Some(op) = self.op(&inst.op, ty) else { return self.note_hidden(inst) };
        let target = inst.result.map(|result| {
            let ty = self.function.ty(result);
            let declare = self.variables[result].is_none() && !self.implies(&inst.op, ty);
            Assignee {
                name: self.variable(result),
                ty: declare.then(|| type_name(self.module, ty)),
            }
        });
        if self.annotated {
            self.comments.beside.extend(remarks::on_inst(inst, self.function).map(String::from));
        }
        self.emit(target, Action::Op(op), inst.origin, inst.checks);
        inst.result.iter().for_each(|&result| self.note_if_kept(result));
    }

    /// Whether `op`, as a first assignment, makes a variable of the type `ty`.
    fn implies(&self, op: &Op, ty: Type) -> bool {
        let gives = |value| self.type_alone(value) == Some(ty);
        match *op {
            Op::Copy(value) | Op::Unary(_, value) => gives(value),
            Op::Binary(op, left, right) => gives(left) || !is_shift(op) && gives(right),
            Op::Select { yes, no, .. } => gives(yes) && gives(no),
            Op::Fma(operands) => operands.into_iter().any(gives),
            _ => true,
        }
    }

    fn emit(&mut self, target: Option<Assignee>, action: Action, origin: Origin, checks: Checks) {
        if self.annotated {
            self.comments.beside.extend(remarks::on_checks(checks));
            self.comments.beside.extend(remarks::on_origin(origin, self.module));
        }
        self.statements.push(Statement {
            position: self.module.sites[origin.site].position.clone(),
            comments: self.annotated.then(|| Box::new(take(&mut self.comments))),
            ..Statement::new(target, action)
        });
    }

    /// Shows an instruction that has no syntax as a comment.
    fn note_hidden(&mut self, inst: &Inst) {
        if !self.annotated {
            return;
        }
        let comment = match inst.op {
            Op::Remember(object) => {
                let checks = remarks::on_checks(inst.checks).unwrap_or_default();
                format!("remember {}: {checks}", self.operand(object))
            }
            Op::RememberRange { .. } if !inst.checks.has_barrier() => return,
            Op::RememberRange { array, from, count } => {
                let checks = remarks::on_checks(inst.checks).unwrap_or_default();
                let [array, from, count] = [array, from, count].map(|value| self.operand(value));
                format!("remember {count} elements of {array} from {from}: {checks}")
            }
            _ => "poll".into(),
        };
        self.comments.above.push(comment);
    }

    fn note_if_kept(&mut self, value: Value) {
        if self.annotated && self.function.kept_remembered.contains(&value) {
            let comment = format!("every pause leaves {} young or remembered", self.operand(value));
            self.comments.above.push(comment);
        }
    }

    /// `None` if it has no syntax. `result` is the type that it gives.
    fn op(&mut self, op: &Op, result: Option<Type>) -> Option<syntax::Op> {
        use syntax::Op as Written;
        let module = self.module;
        let name = |ty: Option<Type>| ty.map(|ty| type_name(module, ty));
        Some(match *op {
            Op::Copy(value) => Written::Copy(self.operand(value)),
            Op::Unary(op, value) => Written::Unary(op, self.operand(value)),
            Op::Binary(op, left, right) => {
                Written::Binary(op, self.operand(left), self.operand(right))
            }
            Op::Overflows(op, left, right) => {
                Written::Overflows(op, self.standalone(left), self.operand(right))
            }
            Op::Fma(operands) => Written::Fma(operands.map(|value| self.operand(value))),
            Op::Pack { value, .. } => Written::Pack(self.operand(value)),
            Op::Holds(value, ty) => Written::Is(self.as_any(value), type_name(module, ty)),
            Op::Unpack { value, .. } => Written::Cast(self.as_any(value), name(result)?),
            Op::CallLeaf { leaf, ref args } => Written::Call(self.call(Callee::Extern(leaf), args)),
            Op::Compare(op, left, right) | Op::CompareAny(op, left, right)
                if self.function.constant(right).is_some() =>
            {
                Written::Compare(op, self.standalone(left), self.operand(right))
            }
            Op::Compare(op, left, right) | Op::CompareAny(op, left, right) => {
                Written::Compare(op, self.operand(left), self.operand(right))
            }
            Op::Select { condition, yes, no } => {
                let [condition, yes, no] = [condition, yes, no].map(|value| self.operand(value));
                Written::Select { condition, yes, no }
            }
            Op::Convert(how, value) => Written::Convert(how, self.standalone(value), name(result)?),
            Op::New { placement: Placement::Immortal, .. } => Written::NewImmortal(name(result)?),
            Op::New { length: None, .. } => Written::New { ty: name(result)?, length: None },
            Op::New { length: Some(length), .. } => {
                Written::New { ty: name(result?.element())?, length: Some(self.operand(length)) }
            }
            Op::Load { place, atomic } => Written::Load { place: self.place(place), atomic },
            Op::Store { place, value, atomic } => {
                Written::Store { place: self.place(place), value: self.operand(value), atomic }
            }
            Op::Cas { place, expected, new } => {
                let [expected, new] = [expected, new].map(|value| self.operand(value));
                Written::Cas { place: self.place(place), expected, new }
            }
            Op::ArrayCopy { source, from, target, to, count } => {
                let operands = [source, from, target, to, count];
                Written::ArrayCopy(Box::new(
                    operands.map(|value| self.standalone_or_integer(value)),
                ))
            }
            Op::Is(value, ty) => Written::Is(self.operand(value), type_name(module, ty)),
            Op::Cast { value, .. } => Written::Cast(self.operand(value), name(result)?),
            Op::Call(Call { callee, ref args }) => Written::Call(self.call(callee, args)),
            Op::Spawn { runner, function, ref args } => {
                Written::Spawn(runner, self.call(Callee::Function(function), args))
            }
            Op::Print { ref values, style } => {
                let values =
                    values.iter().map(|&value| self.standalone_or_integer(value)).collect();
                Written::Print { values, style }
            }
            Op::Query(query) => Written::Query(query),
            Op::Intrinsic(intrinsic) => {
                Written::Intrinsic(intrinsic.map(|&value, accepts| match accepts {
                    Accepts::Anything | Accepts::Array => self.standalone_or_integer(value),
                    Accepts::Reference | Accepts::Integer | Accepts::Type(_) => self.operand(value),
                }))
            }
            Op::Poll | Op::Remember(_) | Op::RememberRange { .. } => return None,
        })
    }

    /// Gives the action, and after a `call ... catch` the block that the text goes on with.
    fn exit(&mut self, exit: &Exit) -> (Action, Option<Block>) {
        use syntax::Exit as Written;
        let exit = match *exit {
            Exit::TryCall { ref call, returned, thrown, catches_traps } => {
                let (call, handler) = (self.call(call.callee, &call.args), self.handler(thrown));
                return (Action::TryCall { call, handler, catches_traps }, Some(returned));
            }
            Exit::Jump(ref edge) => Written::Jump(self.edge(edge)),
            Exit::Branch { condition, ref yes, ref no } => Written::Branch {
                condition: self.operand(condition),
                yes: self.edge(yes),
                no: self.edge(no),
            },
            Exit::Switch { value, ref default, ref cases } => {
                let (value, default) = (self.operand(value), self.edge(default));
                let case = |&(value, ref edge): &(i64, Edge)| Case {
                    value: value.into(),
                    span: Span::default(),
                    edge: self.edge(edge),
                };
                Written::Switch { value, default, cases: cases.iter().map(case).collect() }
            }
            Exit::Return(value) => Written::Return(value.map(|value| self.operand(value))),
            Exit::TailCall(ref call) => Written::TailCall(self.call(call.callee, &call.args)),
            Exit::Throw(exception) => Written::Throw(self.operand(exception)),
            Exit::Trap(text) => Written::Trap(self.module.strings[text].clone()),
        };
        (Action::Exit(exit), None)
    }

    /// A block that only hands the exception on is skipped. Any other is the handler itself.
    fn handler(&mut self, thrown: Block) -> syntax::Edge {
        let block = &self.function.blocks[thrown];
        match (&block.insts[..], &block.terminator.exit, &block.params[..]) {
            ([], Exit::Jump(edge), &[exception])
                if edge.args.first() == Some(&exception) && self.use_counts[exception] == 1 =>
            {
                self.absorbed.insert(thrown);
                syntax::Edge { label: self.label(edge.block), args: self.operands(&edge.args[1..]) }
            }
            _ => syntax::Edge { label: self.label(thrown), args: Vec::new() },
        }
    }

    fn edge(&mut self, edge: &Edge) -> syntax::Edge {
        syntax::Edge { label: self.label(edge.block), args: self.operands(&edge.args) }
    }

    fn call(&mut self, callee: Callee, args: &[Value]) -> syntax::Call {
        let name = Name::new(self.module.callee_name(callee));
        let (callee, args) = match callee {
            Callee::Function(_) | Callee::Extern(_) => (syntax::Callee::Function(name), args),
            Callee::Method(_) => {
                (syntax::Callee::Method { receiver: self.standalone(args[0]), name }, &args[1..])
            }
            Callee::Switch(switch) => (syntax::Callee::Switch(switch), args),
        };
        syntax::Call { callee, args: self.operands(args) }
    }

    fn place(&mut self, place: Place) -> syntax::Place {
        match place {
            Place::Field(object, field) => syntax::Place::Field(
                self.standalone(object),
                Name::new(&self.module.fields[field].name),
            ),
            Place::Element { array, index } => {
                syntax::Place::Element { array: self.standalone(array), index: self.operand(index) }
            }
            Place::Static(id) => syntax::Place::Static(Name::new(&self.module.statics[id].name)),
        }
    }

    fn operands(&mut self, values: &[Value]) -> Vec<Operand> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    /// Writes an operand for a place that gives a literal its type, or where that type changes nothing.
    fn operand(&mut self, value: Value) -> Operand {
        let ty = self.function.ty(value);
        Operand::new(match self.function.constant(value) {
            None => Term::Variable(self.variable(value).text),
            Some(Constant::Integer(bit)) if ty == Type::BOOL => Term::Bool(bit != 0),
            Some(Constant::Integer(integer)) => Term::Integer(integer.into()),
            Some(Constant::Float(bits)) => return self.float(bits, ty),
            Some(Constant::Null) => Term::Null,
            Some(Constant::String(id)) => Term::String(self.module.strings[id].clone()),
        })
    }

    /// `nan` is one NaN of many, so the others are made from their bits.
    fn float(&mut self, bits: u64, ty: Type) -> Operand {
        let (term, is_nan, usual_nan) = if ty == Type::F32 {
            let float = f32::from_bits(bits as u32);
            (Term::from(float), float.is_nan(), f32::NAN.to_bits().into())
        } else {
            let float = f64::from_bits(bits);
            (Term::from(float), float.is_nan(), f64::NAN.to_bits())
        };
        if !is_nan || bits == usual_nan {
            return Operand::new(term);
        }
        let bits = Operand::new(Term::Integer(bits.into()));
        let op = syntax::Op::Convert(Conversion::Bitcast, bits, type_name(self.module, ty));
        self.temporary(op, ty)
    }

    /// Writes an operand for a place that gives a literal no type.
    fn standalone(&mut self, value: Value) -> Operand {
        let (operand, ty) = (self.operand(value), self.function.ty(value));
        match self.type_alone(value) == Some(ty) {
            true => operand,
            false => self.temporary(syntax::Op::Copy(operand), ty),
        }
    }

    /// Writes an operand for a place that takes only an `any`, where a pass may have put a reference.
    fn as_any(&mut self, value: Value) -> Operand {
        let operand = self.operand(value);
        match self.type_alone(value) == Some(Type::ANY) {
            true => operand,
            false => self.temporary(syntax::Op::Pack(operand), Type::ANY),
        }
    }

    /// As [`Self::standalone`], where the width of an integer changes nothing.
    fn standalone_or_integer(&mut self, value: Value) -> Operand {
        if self.function.ty(value).is_integer() {
            self.operand(value)
        } else {
            self.standalone(value)
        }
    }

    /// The type that the text of `value` has where nothing else decides.
    fn type_alone(&self, value: Value) -> Option<Type> {
        let ty = self.function.ty(value);
        match self.function.constant(value) {
            Some(Constant::Integer(_)) if ty != Type::BOOL => Some(Type::I64),
            Some(Constant::Float(_)) => Some(Type::F64),
            Some(Constant::Null) => None,
            Some(Constant::String(_)) => Some(Type::STRING),
            Some(Constant::Integer(_)) | None => Some(ty),
        }
    }

    fn temporary(&mut self, op: syntax::Op, ty: Type) -> Operand {
        let name = self.variable_names.fresh("constant");
        let target =
            Assignee { name: Name::new(name.clone()), ty: Some(type_name(self.module, ty)) };
        self.statements.push(Statement::new(Some(target), Action::Op(op)));
        Operand::new(Term::Variable(name))
    }

    fn variable(&mut self, value: Value) -> Name {
        let wanted = self.function.variable_name(value).unwrap_or_default();
        Name::new(
            self.variables[value].get_or_insert_with(|| self.variable_names.fresh(wanted)).clone(),
        )
    }

    fn label(&mut self, block: Block) -> Name {
        let wanted = self.function.blocks[block].label.as_str();
        Name::new(self.labels[block].get_or_insert_with(|| self.label_names.fresh(wanted)).clone())
    }
}
