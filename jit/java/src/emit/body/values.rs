//! What is on the stack and in the locals, and how it becomes an operand.

use unbar::builder::{self as ir, CompareOp, Conversion, Operand, Variable};

use super::Translator;
use crate::bytecode::{Constant, Damage, Type};
use crate::emit::strings::load_table;

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    Int(i32),
    /// Any other number, or null.
    Literal(Operand),
    /// A variable that does not change while this is on the stack.
    Variable(Variable),
    /// The variable of a local, which is copied if the local is set while this is on the stack.
    Local(usize, Variable),
    /// A `bool`. It becomes the JVM's 0 or 1 only if something needs that.
    Truth(Variable),
}

impl Form {
    pub const NULL: Self = Self::Literal(Operand::NULL);
}

impl From<Variable> for Form {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

impl Translator<'_, '_> {
    /// The stack, with its types.
    pub fn values(&self) -> Vec<Value> {
        let pairs = self.frame.stack.iter().cloned().zip(self.stack.iter().cloned());
        pairs.map(|(ty, form)| Value { ty, form }).collect()
    }

    pub fn constant(&mut self, constant: &Constant) -> Form {
        let object = match constant {
            Constant::Null => return Form::NULL,
            Constant::Int(value) => return Form::Int(*value),
            Constant::Long(value) => return Form::Literal((*value).into()),
            Constant::Float(value) => return Form::Literal((*value).into()),
            Constant::Double(value) => return Form::Literal((*value).into()),
            Constant::String(text) => {
                let table = *self.string_table.get_or_insert_with(|| load_table(&mut self.f));
                self.emitter.string(&mut self.f, table, text)
            }
            Constant::Bytes(bytes) => self.f.copy(ir::Type::I8.array(), &*bytes.0),
            Constant::Class(ty) => self.emitter.class_object(&mut self.f, ty),
        };
        self.never_null(object)
    }

    pub fn never_null(&mut self, object: Variable) -> Form {
        self.non_null.insert(object);
        object.into()
    }

    /// The variable of `local` while that has the type `ty`.
    pub fn local(&mut self, local: usize, ty: &Type) -> Variable {
        let declare = || self.f.variable(&format!("local{local}"), self.emitter.value_type(ty));
        *self.locals.entry((local, ty.clone())).or_insert_with(declare)
    }

    pub fn local_form(&mut self, local: usize, ty: &Type) -> Form {
        if *ty == Type::Null { Form::NULL } else { Form::Local(local, self.local(local, ty)) }
    }

    pub fn load_local(&mut self, local: usize) -> Result<Form, Damage> {
        let ty = self.frame.local(local)?.clone();
        Ok(self.local_form(local, &ty))
    }

    pub fn store_local(&mut self, local: usize, value: &Value) {
        for (form, ty) in self.stack.iter_mut().zip(&self.frame.stack) {
            if let Form::Local(held, variable) = *form
                && held == local
            {
                *form = self.f.copy(self.emitter.value_type(ty), variable).into();
            }
        }
        if value.ty != Type::Null {
            let (variable, operand) = (self.local(local, &value.ty), self.own_operand(value));
            self.f.assign(variable, operand);
            match self.is_non_null(value) {
                true => self.non_null.insert(variable),
                false => self.non_null.remove(&variable),
            };
        }
    }

    pub fn is_non_null(&self, value: &Value) -> bool {
        matches!(value.form, Form::Variable(it) | Form::Local(_, it)
            if self.receiver == Some(it) || self.non_null.contains(&it))
            || matches!(value.form, Form::Local(local, _) if self.frame.non_null.has_local(local))
    }

    /// `value`, for a place that decides the type of a literal.
    pub fn own_operand(&mut self, value: &Value) -> Operand {
        match &value.form {
            Form::Int(literal) => (*literal).into(),
            Form::Literal(literal) => literal.clone(),
            _ => self.variable(value).into(),
        }
    }

    /// `value`, for a place of the type `ty`.
    pub fn operand(&mut self, value: &Value, ty: &Type) -> Operand {
        self.emitter.note_widening(&value.ty, ty);
        if self.fits(&value.ty, ty) {
            self.own_operand(value)
        } else {
            self.variable_as(value, ty).into()
        }
    }

    pub fn variable(&mut self, value: &Value) -> Variable {
        match value.form {
            Form::Variable(variable) | Form::Local(_, variable) => variable,
            Form::Truth(truth) => self.f.convert(Conversion::Zext, truth, ir::Type::I32),
            Form::Int(_) | Form::Literal(_) => {
                let literal = self.own_operand(value);
                self.f.copy(self.emitter.value_type(&value.ty), literal)
            }
        }
    }

    /// A variable of the type `ty` or of a subtype. The JVM lets any reference pass for an interface,
    /// and that takes a cast here.
    pub fn variable_as(&mut self, value: &Value, ty: &Type) -> Variable {
        if value.ty == Type::Null {
            return self.f.copy(self.emitter.value_type(ty), Operand::NULL);
        }
        self.emitter.note_widening(&value.ty, ty);
        let variable = self.variable(value);
        if self.fits(&value.ty, ty) {
            variable
        } else {
            self.f.cast(variable, self.emitter.value_type(ty))
        }
    }

    /// Whether the IR takes a `from` for a `to`. Its verifier is left to judge the numbers.
    pub fn fits(&self, from: &Type, to: &Type) -> bool {
        let classes = &self.program.classes;
        !to.is_reference()
            || from == to
            || classes.is_subtype(&classes.erased(from), &classes.erased(to))
    }

    /// `value` as a field or an element of the type `ty` holds it.
    pub fn narrowed(&mut self, value: &Value, ty: &Type) -> Operand {
        match (ty, &value.form) {
            (Type::Boolean, Form::Truth(truth)) => (*truth).into(),
            (Type::Boolean, Form::Int(literal)) => (*literal != 0).into(),
            (Type::Byte, Form::Int(literal)) => (*literal as i8).into(),
            (Type::Char | Type::Short, Form::Int(literal)) => (*literal as i16).into(),
            (Type::Boolean, _) => {
                let int = self.variable(value);
                self.f.compare(CompareOp::Ne, int, 0).into()
            }
            (Type::Byte | Type::Char | Type::Short, _) => {
                let int = self.variable(value);
                self.f.convert(Conversion::Convert, int, self.emitter.stored_type(ty)).into()
            }
            _ => self.operand(value, ty),
        }
    }

    /// What the stack gets of a field or an element of the type `ty`.
    pub fn widened(&mut self, stored: Variable, ty: &Type) -> Form {
        match ty {
            Type::Boolean => Form::Truth(stored),
            Type::Char => self.f.convert(Conversion::Zext, stored, ir::Type::I32).into(),
            Type::Byte | Type::Short => {
                self.f.convert(Conversion::Convert, stored, ir::Type::I32).into()
            }
            _ => stored.into(),
        }
    }
}
