//! Objects, fields, arrays and type tests.

use unbar::builder::{self as ir, BinaryOp, CompareOp, Conversion, Operand, Place, Variable};

use super::{Form, Translator, Value};
use crate::bytecode::{Field, FieldRef, Instruction, OBJECT, THROWABLE, Text, Type};
use crate::emit::helpers::Helper;
use crate::emit::types::elements;
use crate::program::{Guards, Link, Linked, Progress, Support};

impl Translator<'_, '_> {
    /// Initialises `class`, unless it is known to be ready.
    pub fn initialize(&mut self, class: &Linked) {
        if self.frame.initialized.contains(&class.name)
            || self.program.is_ready_in(self.method, class)
        {
            return;
        }
        let (first_use, ready) = (self.f.block("first_use"), self.f.block("ready"));
        let is_ready = self.emitter.is_initialized(&mut self.f, class);
        self.f.branch(is_ready, ready, first_use);
        self.f.switch_to(first_use);
        self.call(&*class.initialize_symbol(), []);
        self.f.jump(ready);
        self.f.switch_to(ready);
    }

    pub fn new_object(&mut self, class: &Linked) -> Form {
        let name = self.emitter.class_name(&class.name);
        // An initialiser that runs early makes few objects, and most are for its statics.
        let is_constant = &*self.method.name == "<clinit>"
            && (class.supertypes.contains("java.lang.Enum") || !self.program.is_lazy(&self.class));
        let object = if is_constant {
            self.f.new_immortal(&name)
        } else if self.catches_exhaustion() {
            let allocate = self.emitter.helper(Helper::Allocate(class.ty()));
            self.call(&*allocate, [])
        } else {
            self.f.new_object(&name)
        };
        if class.supertypes.contains(THROWABLE) && !self.class.is_library() {
            self.record_origin(object);
        }
        self.never_null(object)
    }

    /// Whether the program can go on after the current instruction runs out of memory, and a handler here
    /// must then run.
    pub fn catches_exhaustion(&self) -> bool {
        let here = Guards::within(&self.program.classes, self.method, self.at).passed_down;
        here.contains(Guards::EXHAUSTION)
            || self.catches_traps() && self.program.outlasts_exhaustion(self.method)
    }

    pub fn allocate_array(&mut self, element: &Type, length: Operand) -> Variable {
        if !self.catches_exhaustion() {
            return self.emitter.new_array(&mut self.f, element, length);
        }
        let allocate = self.emitter.helper(Helper::Allocate(element.clone().array()));
        self.call(&*allocate, [length])
    }

    /// Tells an exception where it was made. On the built-in library, that is its whole stack trace.
    fn record_origin(&mut self, exception: Variable) {
        let field =
            FieldRef { class: THROWABLE.into(), name: "origin".into(), ty: Type::Byte.array() };
        if self.program.reach.fields.contains_key(&*field.to_string()) {
            let line =
                self.code.line_at(self.at).map(|line| format!(":{line}")).unwrap_or_default();
            let (class, method) = (&self.class, &self.method.name);
            let origin = format!("{}.{method}({}{line})", class.name, class.source_file);
            self.f.store(exception.field(&field.name), &*Text::from(&*origin).0);
        }
    }

    pub fn closure(&mut self, class: &Linked, captured: &[Value]) -> Form {
        if captured.is_empty() {
            let instance = self.f.load(self.emitter.singleton(&class.name));
            return self.never_null(instance);
        }
        let closure = Value { ty: class.ty(), form: self.new_object(class) };
        for (field, value) in class.fields.iter().zip(captured) {
            self.store_field(field, Some(&closure), value);
        }
        if self.program.reach.has_threads {
            let object = self.variable(&closure);
            self.f.fence(object);
        }
        closure.form
    }

    /// Whether this is a constructor that sets final fields, which a thread that gets the object by
    /// a race must see (JLS 17.5).
    pub fn freezes_fields(&self) -> bool {
        let sets_final_field = |(at, instruction): (usize, &Instruction)| {
            matches!((instruction, self.progress[at]), (Instruction::PutField(_), Progress::Runs))
                && matches!(&self.links[at], Link::Field(field) if field.is_final())
        };
        self.program.reach.has_threads
            && &*self.method.name == "<init>"
            && self.code.instructions.iter().enumerate().any(sets_final_field)
    }

    fn place(&mut self, field: &Field, object: Option<&Value>) -> Place {
        let Some(object) = object else { return Place::of_static(&field.symbol) };
        let object = self.dereferenced(object, &Type::Class(field.owner.clone()));
        object.field(&self.emitter.field_name(field))
    }

    pub fn load_field(&mut self, field: &Field, object: Option<&Value>) -> Form {
        if let Some(constant) = &field.constant {
            return self.constant(constant);
        }
        let place = self.place(field, object);
        let stored =
            if field.is_volatile() { self.f.atomic_load(place) } else { self.f.load(place) };
        match (self.emitter.storage(field), &field.ty) {
            (Type::Int | Type::Long, Type::Float | Type::Double) => {
                self.bitcast(stored, &field.ty).into()
            }
            (storage, _) => self.widened(stored, &storage),
        }
    }

    pub fn store_field(&mut self, field: &Field, object: Option<&Value>, value: &Value) {
        // The table of substitutions has given it a value for good.
        if field.constant.is_some() {
            return;
        }
        let (place, storage) = (self.place(field, object), self.emitter.storage(field));
        let stored = match (&storage, &field.ty) {
            (Type::Int | Type::Long, Type::Float | Type::Double) => {
                let float = self.variable(value);
                self.bitcast(float, &storage).into()
            }
            _ => self.narrowed(value, &storage),
        };
        if field.is_volatile() {
            self.f.atomic_store(place, stored)
        } else {
            self.f.store(place, stored)
        }
    }

    pub fn bitcast(&mut self, value: Variable, to: &Type) -> Variable {
        self.f.convert(Conversion::Bitcast, value, self.emitter.value_type(to))
    }

    pub fn new_array(&mut self, element: &Type, length: &Value) -> Form {
        if self.guards.contains(Guards::SIZE) && !matches!(length.form, Form::Int(0..)) {
            let length = self.variable(length);
            let is_fine = self.f.compare(CompareOp::Ge, length, 0);
            self.require(is_fine, Support::NEGATIVE_SIZE, [(length.into(), ir::Type::I32)]);
        }
        let known_length = if let Form::Int(length) = length.form { Some(length) } else { None };
        let length = self.own_operand(length);
        let array = self.allocate_array(element, length);
        self.new_arrays.insert(array, known_length);
        self.never_null(array)
    }

    /// The IR array of `array`, and the type of its elements. That is `kind` if `array` is a `null`.
    pub fn elements(&mut self, kind: &Type, array: &Value) -> (Variable, Type) {
        let element = array.ty.element().unwrap_or(kind).clone();
        let array = self.dereferenced(array, &element.clone().array());
        (elements(&mut self.f, array, &element), element)
    }

    pub fn length_of(&mut self, elements: Variable) -> Variable {
        let length = self.f.len(elements);
        self.f.convert(Conversion::Convert, length, ir::Type::I32)
    }

    pub fn length(&mut self, array: &Value) -> Form {
        let (elements, _) = self.elements(&Type::Int, array);
        self.length_of(elements).into()
    }

    /// `None` unless it is the result of a `newarray`, and then its length if that is a constant.
    fn as_new_array(&self, array: &Value) -> Option<Option<i32>> {
        let Form::Variable(array) = array.form else { return None };
        self.new_arrays.get(&array).copied()
    }

    fn index(&mut self, (array, elements): (&Value, Variable), index: &Value) -> Operand {
        let (operand, length) = (self.own_operand(index), self.as_new_array(array).flatten());
        let is_inside = matches!(index.form, Form::Int(at @ 0..) if Some(at) < length);
        if self.guards.contains(Guards::INDEX) && !is_inside {
            // This is the IR's own test, in its width, so that the passes can drop that one.
            let wide: Operand = match index.form {
                Form::Int(at) => i64::from(at).into(),
                _ => self.f.convert(Conversion::Convert, operand.clone(), ir::Type::I64).into(),
            };
            let length = self.f.len(elements);
            let is_inside = self.f.compare(CompareOp::Ult, wide, length);
            let causes = [(operand.clone(), ir::Type::I32), (length.into(), ir::Type::I64)];
            self.require(is_inside, Support::BAD_INDEX, causes);
        }
        operand
    }

    pub fn load_element(&mut self, kind: &Type, array: &Value, index: &Value) -> Form {
        let (elements, element) = self.elements(kind, array);
        let index = self.index((array, elements), index);
        let stored = self.f.load(elements.element(index));
        self.widened(stored, &element)
    }

    pub fn store_element(&mut self, kind: &Type, array: &Value, index: &Value, value: &Value) {
        let (mut elements, mut element) = self.elements(kind, array);
        let index = self.index((array, elements), index);
        let is_safe = self.as_new_array(array).is_some() && self.fits(&value.ty, &element);
        if element.is_reference() && self.guards.contains(Guards::STORE) && !is_safe {
            self.guard_store(elements, &element, value);
        }
        if !self.fits(&value.ty, &element) {
            // Whether it fits after all is for the array's real type to say.
            element = Type::class(OBJECT);
            elements = self.f.copy(ir::Type::OBJECT.array(), elements);
        }
        let stored = self.narrowed(value, &element);
        self.f.store(elements.element(index), stored);
    }

    fn guard_store(&mut self, array: Variable, element: &Type, value: &Value) {
        if self.emitter.element_types(Some(element)).iter().all(|it| self.fits(&value.ty, it)) {
            return;
        }
        let (value, admits) =
            (self.variable(value), self.emitter.helper(Helper::Admits(element.clone())));
        let is_admitted = self.f.call(&*admits, [array.into(), value.into()]);
        let is_null = self.f.compare(CompareOp::Eq, value, Operand::NULL);
        let is_fine = self.f.binary(BinaryOp::Or, is_admitted, is_null);
        self.require(is_fine, Support::BAD_STORE, [(value.into(), ir::Type::OBJECT)]);
    }

    pub fn cast(&mut self, object: &Value, ty: &Type) -> Form {
        if self.program.classes.is_subtype(&object.ty, ty) {
            return object.form.clone();
        }
        self.emitter.note_widening(&object.ty, ty);
        let object = self.variable(object);
        let ir_type = self.emitter.value_type(ty);
        // The IR's own cast would pass anything for a class that is missing.
        if !self.guards.contains(Guards::CAST) && self.program.classes.erased(ty) == *ty {
            return self.f.cast(object, ir_type).into();
        }
        let [fits, other, done] = ["fits", "other", "cast"].map(|name| self.f.block(name));
        let result = self.f.block_parameter(done, "cast", ir_type.clone());
        let is_instance = self.emitter.is_instance(&mut self.f, object, ty);
        self.f.branch(is_instance, fits, other);

        self.f.switch_to(fits);
        let instance = self.f.cast(object, ir_type);
        self.f.jump(done.with([instance.into()]));

        self.f.switch_to(other);
        let is_null = self.f.compare(CompareOp::Eq, object, Operand::NULL);
        if self.guards.contains(Guards::CAST) {
            let id = self.emitter.class_id(ty).into();
            self.require(
                is_null,
                Support::BAD_CAST,
                [(object.into(), ir::Type::OBJECT), (id, ir::Type::I32)],
            );
        } else {
            // This traps as a bad cast unless it is given null, since no Java object has this type.
            self.f.cast(object, ir::Type::THREAD);
        }
        self.f.jump(done.with([Operand::NULL]));
        self.f.switch_to(done);
        result.into()
    }

    pub fn instance_of(&mut self, object: &Value, ty: &Type) -> Form {
        let object = self.variable(object);
        Form::Truth(self.emitter.is_instance(&mut self.f, object, ty))
    }
}
