//! How Java's types and fields look in the IR.

use unbar::builder::{self as ir, FunctionBuilder, Label, Operand, Variable};

use super::Emitter;
use crate::bytecode::{Field, Method, Name, OBJECT, Type};

/// The IR has one array of 16-bit integers, and `char[]` takes it. A program can tell `short[]` from
/// that, so each of those is an instance of this class, with the real array in its field.
pub const SHORT_ARRAY: &str = "short[]";
pub const SHORT_ELEMENTS: &str = "elements";

const RESERVED: [&str; 14] = [
    "Object",
    "Thread",
    "any",
    "Trap",
    "Backtrace",
    "Weak",
    "WeakQueue",
    "bool",
    "i8",
    "i16",
    "i32",
    "i64",
    "f32",
    "f64",
];

impl Emitter<'_> {
    /// The IR's name for a class that exists.
    pub fn class_name(&mut self, name: &Name) -> String {
        self.mentioned.insert(name.clone());
        if RESERVED.contains(&&**name) { format!(".{name}") } else { name.to_string() }
    }

    /// The class of which all objects are instances, and no array.
    pub fn root_class(&mut self) -> ir::Type {
        ir::Type::class(&self.class_name(&OBJECT.into()))
    }

    /// Goes on with `object` as an instance of the root class. Gives that, and the block for an array or null.
    pub fn split_off_arrays(
        &mut self,
        f: &mut FunctionBuilder,
        object: Variable,
    ) -> (Variable, Label) {
        let (instance, array) = (f.block("instance"), f.block("array"));
        let is_instance = f.is(object, self.root_class());
        f.branch(is_instance, instance, array);
        f.switch_to(instance);
        (f.cast(object, self.root_class()), array)
    }

    /// The type of a field or an element.
    pub fn stored_type(&mut self, ty: &Type) -> ir::Type {
        match ty {
            Type::Boolean => ir::Type::BOOL,
            Type::Byte => ir::Type::I8,
            Type::Char | Type::Short => ir::Type::I16,
            Type::Int => ir::Type::I32,
            Type::Long => ir::Type::I64,
            Type::Float => ir::Type::F32,
            Type::Double => ir::Type::F64,
            Type::Array(element) if **element == Type::Short => ir::Type::class(SHORT_ARRAY),
            Type::Array(element) => self.stored_type(element).array(),
            Type::Class(name) => self.class_type(name),
            Type::Null | Type::Void => ir::Type::OBJECT,
        }
    }

    fn class_type(&mut self, name: &Name) -> ir::Type {
        if let Some(known) = self.class_types.get(name) {
            return known.clone();
        }
        let is_named = &**name != OBJECT && self.program.classes.get(name).is_some();
        let ty = if is_named { ir::Type::class(&self.class_name(name)) } else { ir::Type::OBJECT };
        self.class_types.entry(name.clone()).or_insert(ty).clone()
    }

    /// The type of a variable or a parameter.
    pub fn value_type(&mut self, ty: &Type) -> ir::Type {
        self.stored_type(&ty.widened())
    }

    pub fn result_type(&mut self, ty: &Type) -> Option<ir::Type> {
        (*ty != Type::Void).then(|| self.value_type(ty))
    }

    /// Starts the function `name`, and gives its parameters.
    pub fn function(
        &mut self,
        name: &str,
        params: impl IntoIterator<Item = Type>,
        result: &Type,
    ) -> (FunctionBuilder, Vec<Variable>) {
        let result = self.result_type(result);
        let mut f = self.module.function(name, result);
        let parameter = |(index, ty)| f.parameter(&format!("p{index}"), self.value_type(&ty));
        let params = params.into_iter().enumerate().map(parameter).collect();
        (f, params)
    }

    /// Starts the function of `method`, and gives its parameters.
    pub fn method_function(&mut self, method: &Method) -> (FunctionBuilder, Vec<Variable>) {
        self.function(&method.symbol, method.parameters(), &method.signature.result)
    }

    /// A field that hides another, or shares its name with one, goes by its symbol.
    pub fn field_name(&self, field: &Field) -> String {
        let owner = self.program.classes.known(&field.owner);
        let mut fields = owner.ancestors().flat_map(|class| &class.fields);
        if fields.any(|it| it.name == field.name && it.symbol != field.symbol) {
            field.symbol.to_string()
        } else {
            field.name.to_string()
        }
    }

    /// The type in which a field is kept. Only references and two integer types have atomic access.
    pub fn storage(&self, field: &Field) -> Type {
        match field.ty.widened() {
            _ if !field.is_volatile()
                && !self.program.reach.exposed_fields.contains_key(&field.symbol) =>
            {
                field.ty.clone()
            }
            Type::Float => Type::Int,
            Type::Double => Type::Long,
            ty => ty,
        }
    }

    pub fn new_array(
        &mut self,
        f: &mut FunctionBuilder,
        element: &Type,
        length: Operand,
    ) -> Variable {
        let elements = f.new_array(self.stored_type(element), length);
        if *element != Type::Short {
            return elements;
        }
        let array = f.new_object(SHORT_ARRAY);
        f.store(array.field(SHORT_ELEMENTS), elements);
        array
    }

    /// Java's `instanceof`.
    pub fn is_instance(
        &mut self,
        f: &mut FunctionBuilder,
        object: Variable,
        ty: &Type,
    ) -> Variable {
        if let Some(base) = ty.base_class()
            && let Err(failure) = self.program.classes.resolve(base)
        {
            return self.is_instance_of_missing(f, object, (ty, base), &failure);
        }
        f.is(object, self.stored_type(ty))
    }
}

/// The IR array that has the elements of a Java array.
pub fn elements(f: &mut FunctionBuilder, array: Variable, element: &Type) -> Variable {
    if *element == Type::Short { f.load(array.field(SHORT_ELEMENTS)) } else { array }
}
