//! Direct and virtual calls, and the calls that copy arrays, which become the IR's own instruction.

use std::rc::Rc;

use unbar::builder::{self as ir, BinaryOp, CompareOp, Operand, Variable};

use super::{Form, Translator, Value};
use crate::bytecode::{Field, Instruction, Method, MethodRef, OBJECT, Type};
use crate::emit::array_copy::ARRAY_COPY;
use crate::emit::helpers::Helper;
use crate::program::{Call, Dispatch, Guards, Link, Support};

impl Translator<'_, '_> {
    pub fn invoke(&mut self, named: &MethodRef, call: &Call, args: &[Value]) -> Option<Form> {
        let result = match call {
            Call::Direct(method) if let Some(element) = copied_element(method, args) => {
                self.typed_array_copy(element, args);
                return None;
            }
            // A call that catches traps is never inlined, and each component of a record pattern is one.
            Call::Direct(method)
                if self.catches_traps()
                    && let Some(field) = self.field_given_by(method) =>
            {
                return Some(self.load_field(&field, args.first()));
            }
            Call::Direct(method) => self.direct_call(method, args)?,
            Call::Virtual(dispatch) => self.virtual_call(dispatch, args)?,
            Call::Native(native, method) => return self.native(*native, method, args),
            Call::CloneArray => return Some(self.clone_array(&named.owner, args.first()?)),
        };
        (named.signature.result != Type::Void).then(|| result.into())
    }

    /// The field of its receiver that `method` returns, if it does nothing else.
    fn field_given_by(&self, method: &Method) -> Option<Rc<Field>> {
        use Instruction::{GetField, Load, Return};
        let [Load(0), GetField(_), Return { has_value: true }] =
            method.code.as_ref()?.instructions[..]
        else {
            return None;
        };
        let Link::Field(field) = &self.program.classes.links(method)[1] else { return None };
        let is_plain = !method.is_static() && !method.is_synchronized();
        let is_taken = self.program.reach.fields.contains_key(&*field.symbol);
        (is_plain && is_taken && field.ty == method.signature.result).then(|| field.clone())
    }

    /// The operands for the declared parameters of `method`, which end `args`.
    fn arguments(&mut self, method: &Method, args: &[Value]) -> Vec<Operand> {
        let params = &method.signature.params;
        let args = args[args.len() - params.len()..].iter();
        args.zip(params).map(|(arg, ty)| self.operand(arg, ty)).collect()
    }

    fn direct_call(&mut self, method: &Method, args: &[Value]) -> Option<Variable> {
        let mut operands = self.arguments(method, args);
        if !method.is_static() {
            let receiver = self.dereferenced(&args[0], &Type::Class(method.owner.clone()));
            if !self.is_non_null(&args[0]) {
                self.f.non_null(receiver);
            }
            operands.insert(0, receiver.into());
        }
        // Every constructor ends in the empty one of `Object`.
        let instructions = &method.code.as_ref()?.instructions;
        let is_empty = matches!(instructions[..], [Instruction::Return { has_value: false }]);
        let does_nothing =
            is_empty && method.signature.result == Type::Void && !method.is_synchronized();
        (!does_nothing).then(|| self.call(&*method.symbol, operands))
    }

    fn virtual_call(&mut self, dispatch: &Dispatch, args: &[Value]) -> Option<Variable> {
        let operands = self.arguments(&dispatch.method, args);
        let ty = Type::Class(dispatch.receiver.clone());
        if self.guards.contains(Guards::ERROR) && !self.fits(&args[0].ty, &ty) {
            self.guard_interface(&args[0], &ty);
        }
        let receiver = self.dereferenced(&args[0], &ty);
        if dispatch.admits_arrays() && !self.extends_root_class(&args[0].ty) {
            return self.call_on_any_object(dispatch, receiver, operands);
        }
        Some(self.call(receiver.method(&dispatch.selector), operands))
    }

    /// Calls a method of `Object` on what may be an array. Each such call has a dispatch of its own, so
    /// that a profile tells their receivers apart.
    fn call_on_any_object(
        &mut self,
        dispatch: &Dispatch,
        receiver: Variable,
        operands: Vec<Operand>,
    ) -> Option<Variable> {
        let (instance, array) = self.emitter.split_off_arrays(&mut self.f, receiver);
        let (done, ty) = (self.f.block("called"), &dispatch.method.signature.result);
        let result =
            self.emitter.result_type(ty).map(|ty| self.f.block_parameter(done, "result", ty));
        let value = self.call(instance.method(&dispatch.selector), operands.clone());
        self.f.jump(done.with(result.map(|_| value.into())));

        self.f.switch_to(array);
        self.f.non_null(receiver);
        let value =
            self.call(&*dispatch.method.symbol, [receiver.into()].into_iter().chain(operands));
        self.f.jump(done.with(result.map(|_| value.into())));
        self.f.switch_to(done);
        result
    }

    /// The JVM's verifier lets any object pass for an interface, so a call is what tests it.
    fn guard_interface(&mut self, receiver: &Value, interface: &Type) {
        let object = self.variable(receiver);
        let implements = self.emitter.is_instance(&mut self.f, object, interface);
        let is_null = self.f.compare(CompareOp::Eq, object, Operand::NULL);
        let is_fine = self.f.binary(BinaryOp::Or, implements, is_null);
        let id = self.emitter.class_id(interface).into();
        let causes = [(object.into(), ir::Type::OBJECT), (id, ir::Type::I32)];
        self.require(is_fine, Support::NOT_IMPLEMENTED, causes);
    }

    fn extends_root_class(&self, ty: &Type) -> bool {
        let Type::Class(name) = ty else { return false };
        &**name != OBJECT && self.program.classes.get(name).is_some_and(|it| !it.is_interface())
    }

    /// A `System.arraycopy` between arrays whose elements are at least `element`s.
    fn typed_array_copy(&mut self, element: Type, args: &[Value]) {
        if !self.guards.intersects(Guards::NULL | Guards::INDEX | Guards::STORE) {
            return self.array_copy(args);
        }
        let operands: Vec<_> = args.iter().map(|arg| self.operand(arg, &arg.ty)).collect();
        for array in [&args[0], &args[2]] {
            self.emitter.note_widening(&array.ty, &Type::class(OBJECT));
        }
        let helper = self.emitter.helper(Helper::GuardedCopy(element));
        self.call(&*helper, operands);
    }

    pub fn array_copy(&mut self, args: &[Value]) {
        if let (Some(from), Some(to)) = (args[0].ty.element(), args[2].ty.element()) {
            self.emitter.note_widening(from, to);
        }
        let [source, target] = [0, 2].map(|it| self.elements(&Type::Int, &args[it]).0);
        let [from, to, count] = [1, 3, 4].map(|it| self.own_operand(&args[it]));
        self.f.array_copy(source, from, target, to, count);
    }

    fn clone_array(&mut self, ty: &Type, array: &Value) -> Form {
        let (elements, element) = self.elements(ty.element().unwrap_or(ty), array);
        let length = self.length_of(elements);
        let form = self.array_like(elements, &element, length.into());
        let copy = Value { ty: element.array(), form };
        let (target, _) = self.elements(&copy.ty, &copy);
        self.f.array_copy(elements, 0, target, 0, length);
        copy.form
    }

    /// A new array of the same real type as `array`, whose elements are at least `element`s.
    pub fn array_like(&mut self, array: Variable, element: &Type, length: Operand) -> Form {
        let like = match &self.emitter.element_types(Some(element))[..] {
            [] => self.allocate_array(element, length),
            [only] => self.allocate_array(only, length),
            _ => {
                let helper = self.emitter.helper(Helper::ArrayLike(element.clone()));
                let args = [array.into(), length];
                if self.catches_exhaustion() {
                    self.call(&*helper, args)
                } else {
                    self.f.call(&*helper, args)
                }
            }
        };
        self.never_null(like)
    }
}

/// `None` unless this is a `System.arraycopy` that the IR's instruction can stand for.
fn copied_element(method: &Method, args: &[Value]) -> Option<Type> {
    let (ARRAY_COPY, [source, _, target, ..]) = (&*method.symbol, args) else { return None };
    match (source.ty.element()?, target.ty.element()?) {
        (from, to) if from.is_reference() && to.is_reference() => Some(Type::class(OBJECT)),
        (from, to) => (from == to).then(|| from.clone()),
    }
}
