//! Translates one method, by running through its bytecode with IR operands on the stack.
//!
//! A local is one IR variable for each type that it has, so that every use sees the narrowest. An edge
//! copies a local to the variable for its type at the target, and passes the stack as block arguments.

mod calls;
mod exceptions;
mod natives;
mod numbers;
mod objects;
mod values;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use unbar::builder::{BinaryOp, Edge, FunctionBuilder, Label, Variable};

use self::exceptions::Unwinding;
use self::values::{Form, Value};
use super::Emitter;
use crate::bytecode::{Code, Damage, Instruction, Method, THROWABLE, Type, with_locals};
use crate::program::{Frame, Frames, Guards, Link, Linked, Links, Program, Progress, Support};

const UNREACHABLE: &str = "the importer took this code for unreachable";

pub fn translate(emitter: &mut Emitter, method: &Method) -> Result<(), Damage> {
    let program = emitter.program;
    let code = method.code.as_ref().ok_or("the code is missing")?;
    let class = program.classes.known(&method.owner);
    let params: Vec<_> = method.parameters().collect();

    let (frame, links) = (Frame::on_entry(&params), program.classes.links(method));
    let progress = program.reach.progress(method);
    let frames = Frames::infer(&program.classes, code, (&links, progress), &frame)?;

    let result = &method.signature.result;
    let (mut f, variables) = emitter.method_function(method);
    if &*class.name == Support::CLASS && program.classes.is_subtype(result, &Type::class(THROWABLE))
    {
        f.cold();
    }
    let keeps_receiver = !code.instructions.iter().any(|it| matches!(it, Instruction::Store(0)));
    let mut translator = Translator {
        program,
        emitter,
        f,
        class,
        method,
        code,
        links: &links,
        progress,
        frames: &frames,
        locals: with_locals(&params, 0)
            .map(|(local, ty)| (local, ty.widened()))
            .zip(variables.iter().copied())
            .collect(),
        receiver: variables.first().copied().filter(|_| !method.is_static() && keeps_receiver),
        blocks: FxHashMap::default(),
        reached: FxHashSet::default(),
        pending: BTreeSet::new(),
        unwinding: Unwinding::default(),
        new_arrays: FxHashMap::default(),
        inherited_guards: program.reach.inherited_guards(&method.symbol),
        at: 0,
        frame,
        stack: Vec::new(),
        non_null: FxHashSet::default(),
        string_table: None,
        guards: Guards::empty(),
        operands: Vec::new(),
    };
    translator.translate(variables.first().copied())?;
    let function = translator.f;
    emitter.module.define(function);
    Ok(())
}

struct Translator<'b, 'p> {
    program: &'p Program,
    emitter: &'b mut Emitter<'p>,
    f: FunctionBuilder,
    class: Rc<Linked>,
    method: &'b Method,
    code: &'b Code,
    links: &'b Links<'b>,
    progress: &'b [Progress],
    frames: &'b Frames,
    locals: FxHashMap<(usize, Type), Variable>,
    /// `this`, which is never null.
    receiver: Option<Variable>,
    /// The IR block for each of the bytecode's, with what its stack starts as.
    blocks: FxHashMap<usize, (Label, Vec<Form>)>,
    /// The blocks that an edge leads to, and those of them that are still empty.
    reached: FxHashSet<usize>,
    pending: BTreeSet<usize>,
    unwinding: Unwinding,
    inherited_guards: Guards,
    /// The results of `newarray`, whose types are exact, with the lengths that are constants.
    new_arrays: FxHashMap<Variable, Option<i32>>,

    /// The instruction that is being translated. The fields below are the state before it.
    at: usize,
    frame: Frame,
    stack: Vec<Form>,
    /// The variables that this block has shown not to be null.
    non_null: FxHashSet<Variable>,
    /// The array of literals, if this block has loaded it.
    string_table: Option<Variable>,
    guards: Guards,
    /// This buffer is kept so that taking operands does not allocate.
    operands: Vec<Value>,
}

impl Translator<'_, '_> {
    fn translate(&mut self, first_parameter: Option<Variable>) -> Result<(), Damage> {
        // Made in order, so that the IR reads as the source does.
        for start in self.frames.starts() {
            self.add_block(start);
        }
        self.move_to(0);
        if self.method.is_synchronized() {
            let monitor = match first_parameter.filter(|_| !self.method.is_static()) {
                Some(receiver) => self.f.copy(self.emitter.value_type(&self.class.ty()), receiver),
                None => self.emitter.class_object(&mut self.f, &self.class.ty()),
            };
            self.f.lock(monitor);
            self.unwinding.monitor = Some(monitor);
        }
        if let Some(receiver) = first_parameter.filter(|_| self.freezes_fields()) {
            let ty = self.emitter.value_type(&self.class.ty());
            self.unwinding.constructed = Some(self.f.copy(ty, receiver));
        }
        if self.code.is_target(0) {
            self.jump(0);
        } else {
            self.block(0)?;
        }
        while let Some(start) = self.pending.pop_first() {
            let (label, stack) = self.blocks[&start].clone();
            self.f.switch_to(label);
            (self.frame, self.stack) = (self.frames.at(start).clone(), stack);
            self.non_null.clear();
            self.string_table = None;
            self.block(start)?;
        }
        self.finish_unwinding();
        Ok(())
    }

    fn move_to(&mut self, at: usize) {
        self.at = at;
        self.move_to_line(self.code.line_at(at));
    }

    fn move_to_line(&mut self, line: Option<u32>) {
        if let Some(line) = line {
            self.f.at(self.method.source_file.as_ref().unwrap_or(&self.class.source_file), line);
        }
    }

    fn block(&mut self, start: usize) -> Result<(), Damage> {
        for (at, instruction) in self.code.instructions.iter().enumerate().skip(start) {
            if at > start && self.code.is_target(at) {
                self.jump(at);
            } else {
                self.move_to(at);
                self.step(instruction)?;
            }
            if self.f.is_terminated() {
                break;
            }
        }
        Ok(())
    }

    fn step(&mut self, instruction: &Instruction) -> Result<(), Damage> {
        let (classes, links) = (&self.program.classes, self.links);
        if self.progress[self.at] == Progress::Never {
            let signs = classes.signs_of(self.method).filter(|_| self.at == 0);
            let left_out = |signs: Vec<_>| {
                format!(
                    "{}{}, which is left out unless the program uses {}",
                    crate::Unresolved::TRAP_PREFIX,
                    self.method.as_member_of(&self.method.owner),
                    signs.join(" or ")
                )
            };
            self.f.trap(&signs.map_or(UNREACHABLE.into(), |it| left_out(it.collect())));
            return Ok(());
        }
        self.guards = self.inherited_guards | Guards::within(classes, self.method, self.at).own;
        if self.progress[self.at] == Progress::OnNull {
            self.fail_on_null();
            return Ok(());
        }
        let link = &links[self.at];
        if let Link::Failed(failure) = link {
            self.fail(failure);
            return Ok(());
        }
        if let Some(class) = link.initializes() {
            self.initialize(&classes.known(class));
        }
        let step = self.frame.plan(classes, instruction)?;
        let mut operands = std::mem::take(&mut self.operands);
        let taken = self.frame.stack.drain(step.kept..).zip(self.stack.drain(step.kept..));
        operands.extend(taken.map(|(ty, form)| Value { ty, form }));
        if let Instruction::Shuffle(shuffle) = instruction {
            let mut stack = self.values();
            shuffle.apply(&mut stack, |value| value.ty.words());
            self.stack = stack.into_iter().map(|value| value.form).collect();
        }

        let result = self.instruction(instruction, link, &operands)?;
        self.stack.extend(result);
        self.frame.advance(classes, (instruction, link), step)?;
        if self.stack.len() != self.frame.stack.len() {
            return Err("a call does not give the result that its type promises".into());
        }
        operands.clear();
        self.operands = operands;
        Ok(())
    }

    /// Translates `instruction`, and gives its result if it has one.
    fn instruction(
        &mut self,
        instruction: &Instruction,
        link: &Link,
        operands: &[Value],
    ) -> Result<Option<Form>, Damage> {
        use Instruction as I;
        let result = match (instruction, link, operands) {
            (I::Push(constant), ..) => self.constant(constant),
            (I::Load(local), ..) => self.load_local(*local)?,
            (I::Binary(op), _, [left, right]) => self.binary(*op, left, right),
            (I::Negate, _, [value]) => self.negate(value),
            (I::Convert(to), _, [value]) => self.convert(value, to),
            (I::Order { unordered }, _, [left, right]) => self.order(left, right, *unordered),
            (I::GetField(_) | I::GetStatic(_), Link::Field(field), _) => {
                self.load_field(field, operands.first())
            }
            (I::Invoke(_, named), Link::Call(call), _) => {
                return Ok(self.invoke(named, call, operands));
            }
            (I::New(_), Link::Class(class), _) => self.new_object(class),
            (I::Closure { .. }, Link::Class(class), _) => self.closure(class, operands),
            (I::NewArray(element), _, [length]) => self.new_array(element, length),
            (I::LoadElement(kind), _, [array, index]) => self.load_element(kind, array, index),
            (I::Length, _, [array]) => self.length(array),
            (I::Cast(ty), Link::FailsUnlessNull(failure), [object]) => {
                self.fail_unless_null(object, failure);
                self.cast(object, ty)
            }
            (I::InstanceOf(_), Link::FailsUnlessNull(failure), [object]) => {
                self.fail_unless_null(object, failure);
                Form::Int(0)
            }
            (I::Cast(ty), _, [object]) => self.cast(object, ty),
            (I::InstanceOf(ty), _, [object]) => self.instance_of(object, ty),
            _ => return self.effect(instruction, link, operands).map(|()| None),
        };
        Ok(Some(result))
    }

    fn effect(
        &mut self,
        instruction: &Instruction,
        link: &Link,
        operands: &[Value],
    ) -> Result<(), Damage> {
        use Instruction as I;
        match (instruction, link, operands) {
            (I::Nop | I::Shuffle(_), ..) => {}
            (I::Store(local), _, [value]) => self.store_local(*local, value),
            (I::Increment(local, step), ..) => {
                let old = self.local(*local, &Type::Int);
                let form = self.f.binary(BinaryOp::Add, old, *step).into();
                self.store_local(*local, &Value { ty: Type::Int, form });
            }
            (I::PutField(_), Link::Field(field), [object, value]) => {
                self.store_field(field, Some(object), value)
            }
            (I::PutStatic(_), Link::Field(field), [value]) => self.store_field(field, None, value),
            (I::StoreElement(kind), _, [array, index, value]) => {
                self.store_element(kind, array, index, value)
            }
            (I::Lock, _, [object]) => {
                let object = self.dereferenced(object, &object.ty);
                self.f.lock(object);
            }
            (I::Unlock, _, [object]) => {
                let object = self.variable(object);
                self.f.unlock(object);
            }
            (I::Jump(target), ..) => self.jump(*target),
            (I::Branch { test, yes, no }, ..) => {
                let (condition, is_negated) = self.condition(*test, operands);
                let (yes, no) = if is_negated { (no, yes) } else { (yes, no) };
                let (yes, no) = (self.edge(*yes), self.edge(*no));
                self.f.branch(condition, yes, no);
            }
            (I::Switch { cases, default }, _, [key]) => {
                let (key, others) = (self.variable(key), self.edge(*default));
                let cases = cases.iter().filter(|(_, target)| target != default);
                let cases: Vec<_> = cases.map(|&(case, to)| (case.into(), self.edge(to))).collect();
                self.f.switch(key, others, cases);
            }
            (I::Return { .. }, ..) => {
                let result =
                    operands.first().map(|it| self.operand(it, &self.method.signature.result));
                self.leave_method();
                self.f.ret(result);
            }
            (I::Throw, _, [exception]) => self.throw(exception),
            _ => return Err("an instruction does not fit its operands".into()),
        }
        Ok(())
    }

    fn jump(&mut self, target: usize) {
        let edge = self.edge(target);
        self.f.jump(edge);
    }

    fn edge(&mut self, target: usize) -> Edge {
        self.widen_locals(target);
        let passed = self.values().into_iter().zip(&self.frames.at(target).stack);
        let passed = passed.filter(|(_, ty)| **ty != Type::Null);
        let args: Vec<_> = passed.map(|(value, ty)| self.operand(&value, ty)).collect();
        self.label(target).with(args)
    }

    /// Sets the variables in which the block at `target` expects the locals. They are not the ones in
    /// use here, so this does no harm if control goes elsewhere.
    fn widen_locals(&mut self, target: usize) {
        for (local, wanted) in self.frames.at(target).locals.iter().enumerate() {
            if let (Some(wanted), Ok(ty)) = (wanted, self.frame.local(local))
                && wanted != ty
            {
                let ty = ty.clone();
                let value = Value { form: self.local_form(local, &ty), ty };
                let (variable, value) = (self.local(local, wanted), self.operand(&value, wanted));
                self.f.assign(variable, value);
            }
        }
    }

    /// The block at `start`, which is translated later if this is the first edge to it.
    fn label(&mut self, start: usize) -> Label {
        if self.reached.insert(start) {
            self.pending.insert(start);
        }
        self.blocks[&start].0
    }

    fn add_block(&mut self, start: usize) {
        let label = self.f.block(&format!("b{start}"));
        let stack = self.frames.at(start).stack.iter().map(|ty| match ty {
            Type::Null => Form::NULL,
            _ => self.f.block_parameter(label, "stack", self.emitter.value_type(ty)).into(),
        });
        let stack = stack.collect();
        self.blocks.insert(start, (label, stack));
    }
}
