//! A *dry run* interprets a static initialiser at import, to see whether the time at which it runs can matter.
//!
//! It cannot if the initialiser ends without an error, writes only its own statics and the objects that
//! it makes, and reads nothing else that can change. Enums and tables of constants are like that. Only
//! `int`s and references are computed, and anything unknown or slow ends the dry run with a no. The
//! values are thrown away: the initialiser runs again in the compiled program.

use rustc_hash::FxHashMap;
use unbar::builder::{BinaryOp, CompareOp};

use super::budget::{Budget, Cost, Reserve};
use super::{Call, Classes, Initializers, Link, Linked, Native};
use crate::bytecode::{
    Constant, Field, Instruction, Method, Name, TABLES, Test, Type, with_locals,
};

const MOST_CALLS: usize = 16;

/// No header is larger than this.
const HEADER_BYTES: usize = 16;
/// No field or element is larger than this.
const WORD_BYTES: usize = 8;

/// What all dry runs so far have made, and the reserve that they share.
#[derive(Default)]
pub struct DryRunState {
    statics: FxHashMap<Name, AbstractValue>,
    objects: Vec<Object>,
    reserve: Reserve,
}

#[derive(Clone)]
struct Object {
    ty: Type,
    /// The class whose initialiser made it.
    maker: Name,
    /// An enum's private list of its constants, which `javac` only ever clones.
    is_frozen: bool,
    fields: FxHashMap<Name, AbstractValue>,
    elements: Vec<AbstractValue>,
}

#[derive(Clone, PartialEq)]
enum AbstractValue {
    Int(i32),
    Null,
    Object(usize),
    Class(Type),
    /// A value of exactly this type, and so not null.
    Opaque(Type),
}

impl AbstractValue {
    fn zero(ty: &Type) -> Self {
        match ty.widened() {
            Type::Int => Self::Int(0),
            ty if ty.is_reference() => Self::Null,
            ty => Self::Opaque(ty),
        }
    }

    fn of(constant: &Constant) -> Self {
        match constant {
            Constant::Null => Self::Null,
            Constant::Int(value) => Self::Int(*value),
            Constant::Class(ty) => Self::Class(ty.clone()),
            _ => Self::Opaque(constant.ty()),
        }
    }

    fn words(&self) -> usize {
        if let Self::Opaque(ty) = self { ty.words() } else { 1 }
    }
}

pub fn is_unobservable(classes: &Classes, initializers: &Initializers, class: &Linked) -> bool {
    let Some(initializer) = class.initializer() else { return true };
    let length = initializer.code.as_ref().map_or(0, |code| code.instructions.len());
    let budget = Budget::new(length, class.is_library());
    let mut dry_run = DryRun { classes, initializers, class, budget };
    let mut methods = class.constant_setter().into_iter().chain([initializer]);
    methods.all(|method| dry_run.run(method, Vec::new(), MOST_CALLS).is_some())
}

/// Its methods give None to give up, and `Some(None)` for an instruction with no result.
struct DryRun<'p> {
    classes: &'p Classes,
    initializers: &'p Initializers,
    class: &'p Linked,
    budget: Budget,
}

impl DryRun<'_> {
    fn run(
        &mut self,
        method: &Method,
        args: Vec<AbstractValue>,
        calls: usize,
    ) -> Option<Option<AbstractValue>> {
        use Instruction as I;
        let (code, calls) = (method.code.as_ref()?, calls.checked_sub(1)?);
        // Another thread could hold the lock of anything else at the first use.
        if method.is_synchronized() {
            let receiver = args.first().filter(|_| !method.is_static())?;
            self.with_object(receiver, |it| self.is_own(it).then_some(()))?;
        }
        let links = self.classes.links(method);
        let params: Vec<_> = method.parameters().collect();
        let mut locals: FxHashMap<_, _> =
            with_locals(&params, 0).map(|it| it.0).zip(args).collect();
        let (mut stack, mut next) = (Vec::<AbstractValue>::new(), 0);
        loop {
            let (instruction, link) = (code.instructions.get(next)?, &links[next]);
            self.spend(1, 0)?;
            next += 1;
            let operands = stack.split_off(stack.len().checked_sub(instruction.operand_count())?);
            match (instruction, &operands[..]) {
                (I::Nop, _) => {}
                (I::Load(local), _) => stack.push(locals.get(local)?.clone()),
                (I::Store(local), [value]) => _ = locals.insert(*local, value.clone()),
                (I::Increment(local, step), _) => {
                    let sum =
                        arithmetic(BinaryOp::Add, locals.get(local)?, &AbstractValue::Int(*step))?;
                    locals.insert(*local, sum);
                }
                (I::Shuffle(shuffle), _) => shuffle.apply(&mut stack, AbstractValue::words)?,
                (I::Jump(target), _) => next = *target,
                (I::Branch { test, yes, no }, _) => {
                    next = if holds(*test, &operands)? { *yes } else { *no };
                }
                (I::Return { .. }, _) => return Some(operands.into_iter().next()),
                _ => match self.usable(link)? {
                    Link::Call(call) => stack.extend(self.call(call, operands, calls)?),
                    Link::Field(field) => {
                        stack.extend(self.access(instruction, field, &operands)?)
                    }
                    Link::Class(class) => stack.push(self.instance(class, operands)?),
                    Link::Nothing => stack.extend(self.compute(instruction, &operands)?),
                    Link::Failed(_) | Link::FailsUnlessNull(_) => return None,
                },
            }
        }
    }

    fn spend(&mut self, steps: usize, bytes: usize) -> Option<()> {
        self.budget
            .spend(Cost { steps, bytes }, &mut self.initializers.dry_runs.borrow_mut().reserve)
    }

    fn spend_on_array(&mut self, element: &Type, length: usize) -> Option<()> {
        let is_wide = element.is_reference() || element.words() == 2;
        self.spend(
            length,
            HEADER_BYTES + length * if is_wide { WORD_BYTES } else { WORD_BYTES / 2 },
        )
    }

    fn usable<'l>(&self, link: &'l Link) -> Option<&'l Link> {
        let is_ready = |class: &Name| {
            self.initializers.is_ready(self.classes, &self.classes.known(class), &self.class.name)
        };
        link.initializes().is_none_or(is_ready).then_some(link)
    }

    fn call(
        &mut self,
        call: &Call,
        args: Vec<AbstractValue>,
        calls: usize,
    ) -> Option<Option<AbstractValue>> {
        match call {
            // It reads only the table of classes, and cannot return unless it finds the field.
            Call::Direct(method) if &*method.symbol == "unbar.Fields.offsetOf" => {
                Some(Some(AbstractValue::Opaque(Type::Long)))
            }
            // It fills an array that has just been made, with numbers that are then unknown.
            Call::Direct(method) if &*method.owner == TABLES => self.with_object(&args[0], |it| {
                it.elements.fill(AbstractValue::Opaque(it.ty.element()?.widened()));
                Some(None)
            }),
            Call::Direct(method) if method.is_static() || args[0] != AbstractValue::Null => {
                self.run(method, args, calls)
            }
            Call::Virtual(dispatch) => {
                let Type::Class(class) = self.type_of(&args[0]) else { return None };
                let method =
                    self.classes.select(&*self.classes.get(&class)?, &dispatch.method).ok()?;
                self.run(&method, args, calls)
            }
            Call::CloneArray => {
                let copy = |it: &mut Object| self.can_read(it).then(|| it.clone());
                let Object { ty, elements, .. } = self.with_object(args.first()?, copy)?;
                self.spend_on_array(ty.element()?, elements.len())?;
                Some(Some(self.allocate(ty, elements)))
            }
            Call::Native(Native::Unary(_) | Native::Binary(_) | Native::Bitcast, method) => {
                Some(Some(AbstractValue::Opaque(method.signature.result.clone())))
            }
            Call::Direct(_) | Call::Native(..) => None,
        }
    }

    fn access(
        &self,
        how: &Instruction,
        field: &Field,
        operands: &[AbstractValue],
    ) -> Option<Option<AbstractValue>> {
        let (key, zero) = (field.symbol.clone(), AbstractValue::zero(&field.ty));
        let is_own = field.owner == self.class.name;
        match (how, operands) {
            (Instruction::GetStatic(_), []) => match &field.constant {
                Some(constant) => Some(Some(AbstractValue::of(constant))),
                None if is_own || field.is_final() => Some(Some(
                    self.initializers.dry_runs.borrow().statics.get(&key).cloned().unwrap_or(zero),
                )),
                None => None,
            },
            (Instruction::PutStatic(_), [value]) if is_own => {
                if &*field.name == "$VALUES"
                    && field.is_synthetic()
                    && self.class.enum_values().is_some()
                {
                    self.with_object(value, |it| {
                        it.is_frozen = true;
                        Some(())
                    })?;
                }
                self.initializers.dry_runs.borrow_mut().statics.insert(key, value.clone());
                Some(None)
            }
            (Instruction::GetField(_), [object]) => self.with_object(object, |it| {
                let value = it.fields.get(&key).cloned().unwrap_or(zero);
                (field.is_final() || self.can_read(it)).then_some(Some(value))
            }),
            (Instruction::PutField(_), [object, value]) => self.with_object(object, |it| {
                self.is_own(it).then(|| it.fields.insert(key, value.clone())).map(|_| None)
            }),
            _ => None,
        }
    }

    /// `captured` is empty but for a closure.
    fn instance(&mut self, class: &Linked, captured: Vec<AbstractValue>) -> Option<AbstractValue> {
        let fields = class.ancestors().flat_map(|it| &it.fields).filter(|it| !it.is_static());
        self.spend(0, HEADER_BYTES + WORD_BYTES * fields.count())?;
        let instance = self.allocate(class.ty(), Vec::new());
        self.with_object(&instance, |it| {
            it.fields.extend(class.fields.iter().map(|field| field.symbol.clone()).zip(captured));
            Some(())
        });
        Some(instance)
    }

    fn compute(
        &mut self,
        instruction: &Instruction,
        operands: &[AbstractValue],
    ) -> Option<Option<AbstractValue>> {
        use {AbstractValue::Int, Instruction as I};
        Some(Some(match (instruction, operands) {
            (I::Push(constant), []) => AbstractValue::of(constant),
            (I::Binary(op), [left, right]) => arithmetic(*op, left, right)?,
            (I::Negate, [Int(value)]) => Int(value.wrapping_neg()),
            (I::Negate, [value]) => value.clone(),
            (I::Convert(Type::Byte), [Int(value)]) => Int((*value as i8).into()),
            (I::Convert(Type::Char), [Int(value)]) => Int((*value as u16).into()),
            (I::Convert(Type::Short), [Int(value)]) => Int((*value as i16).into()),
            (I::Convert(ty), [_]) => AbstractValue::Opaque(ty.widened()),
            (I::Cast(ty), [value]) if self.classes.is_subtype(&self.type_of(value), ty) => {
                value.clone()
            }
            (I::NewArray(element), [Int(length)]) => {
                let length = usize::try_from(*length).ok()?;
                self.spend_on_array(element, length)?;
                self.allocate(element.clone().array(), vec![AbstractValue::zero(element); length])
            }
            (I::Length, [array]) => {
                Int(self.with_object(array, |it| it.elements.len().try_into().ok())?)
            }
            (I::LoadElement(_), [array, Int(index)]) => self.with_object(array, |it| {
                it.elements.get(*index as usize).filter(|_| self.can_read(it)).cloned()
            })?,
            (I::StoreElement(_), [array, Int(index), value]) => {
                let (ty, element) = (self.type_of(value), self.type_of(array).element()?.widened());
                return self.with_object(array, |it| {
                    let is_allowed = self.is_own(it) && self.classes.is_subtype(&ty, &element);
                    *it.elements.get_mut(*index as usize).filter(|_| is_allowed)? = value.clone();
                    Some(None)
                });
            }
            _ => return None,
        }))
    }

    fn allocate(&self, ty: Type, elements: Vec<AbstractValue>) -> AbstractValue {
        let (maker, fields) = (self.class.name.clone(), FxHashMap::default());
        let objects = &mut self.initializers.dry_runs.borrow_mut().objects;
        objects.push(Object { ty, maker, is_frozen: false, fields, elements });
        AbstractValue::Object(objects.len() - 1)
    }

    fn with_object<T>(
        &self,
        value: &AbstractValue,
        act: impl FnOnce(&mut Object) -> Option<T>,
    ) -> Option<T> {
        let AbstractValue::Object(index) = value else { return None };
        act(&mut self.initializers.dry_runs.borrow_mut().objects[*index])
    }

    fn is_own(&self, object: &Object) -> bool {
        object.maker == self.class.name
    }

    fn can_read(&self, object: &Object) -> bool {
        self.is_own(object) || object.is_frozen
    }

    fn type_of(&self, value: &AbstractValue) -> Type {
        match value {
            AbstractValue::Int(_) => Type::Int,
            AbstractValue::Null => Type::Null,
            AbstractValue::Object(index) => {
                self.initializers.dry_runs.borrow().objects[*index].ty.clone()
            }
            AbstractValue::Class(_) => Type::class("java.lang.Class"),
            AbstractValue::Opaque(ty) => ty.clone(),
        }
    }
}

fn arithmetic(op: BinaryOp, left: &AbstractValue, right: &AbstractValue) -> Option<AbstractValue> {
    let (&AbstractValue::Int(x), &AbstractValue::Int(y)) = (left, right) else {
        let ty = if let AbstractValue::Opaque(ty) = left { ty.clone() } else { Type::Int };
        let can_fail = matches!((op, &ty), (BinaryOp::Div | BinaryOp::Rem, Type::Int | Type::Long));
        return (!can_fail).then_some(AbstractValue::Opaque(ty));
    };
    Some(AbstractValue::Int(match op {
        BinaryOp::Add => x.wrapping_add(y),
        BinaryOp::Sub => x.wrapping_sub(y),
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div => x.checked_div(y)?,
        BinaryOp::Rem => x.checked_rem(y)?,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl => x.wrapping_shl(y as u32),
        BinaryOp::Shr => x.wrapping_shr(y as u32),
        BinaryOp::Ushr => (x as u32).wrapping_shr(y as u32) as i32,
        _ => return None,
    }))
}

fn holds(test: Test, operands: &[AbstractValue]) -> Option<bool> {
    let (Test::Zero(op) | Test::Pair(op)) = test;
    let order = match operands {
        [AbstractValue::Int(value)] => value.cmp(&0),
        [AbstractValue::Int(left), AbstractValue::Int(right)] => left.cmp(right),
        [AbstractValue::Class(left), AbstractValue::Class(right)] => (left != right).cmp(&false),
        [AbstractValue::Opaque(ty)] if !ty.is_reference() => return None,
        [reference] => (*reference != AbstractValue::Null).cmp(&false),
        _ => return None,
    };
    match op {
        CompareOp::Eq => Some(order.is_eq()),
        CompareOp::Ne => Some(order.is_ne()),
        CompareOp::Lt => Some(order.is_lt()),
        CompareOp::Le => Some(order.is_le()),
        CompareOp::Gt => Some(order.is_gt()),
        CompareOp::Ge => Some(order.is_ge()),
        _ => None,
    }
}
