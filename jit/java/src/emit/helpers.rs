//! Writes the functions that need an object's exact type. The IR cannot name that, but the whole
//! program is known, so each tries the types that it makes.

use std::cmp::Reverse;
use std::rc::Rc;

use unbar::builder::{self as ir, Callee, FunctionBuilder, Operand, Variable};

use super::Emitter;
use crate::bytecode::{Method, OBJECT, Type};
use crate::ordered::IndexMap;
use crate::program::{ClassQuery, Dispatch, Linked};

#[derive(Clone)]
pub enum Helper {
    /// Calls a method of `Object` on what may be an array.
    ObjectMethod(Dispatch),
    /// Takes an array of this element type or of a subtype, and a length. Makes one of the same type.
    ArrayLike(Type),
    /// Takes an array of this element type or of a subtype, and an object. Tells whether that fits.
    Admits(Type),
    /// `Native.copy`.
    Copy,
    /// A native method about classes.
    Class(ClassQuery, Rc<Method>),
}

impl Emitter<'_> {
    /// The function's name. It is defined when all methods have been.
    pub fn helper(&mut self, helper: Helper) -> String {
        let name = match &helper {
            Helper::ObjectMethod(dispatch) => dispatch.symbol().to_string(),
            Helper::ArrayLike(element) => format!("{element}[].<new>"),
            Helper::Admits(element) => format!("{element}[].<admits>"),
            Helper::Copy => format!("{OBJECT}.<copy any>"),
            Helper::Class(_, method) => method.symbol.to_string(),
        };
        self.helpers.insert(name.clone(), helper);
        name
    }

    /// Records that a `from` is passed for a `to`.
    pub fn note_widening(&mut self, from: &Type, to: &Type) {
        if from != to && from.element().is_some() {
            let from = self.program.classes.erased(from);
            self.widened_arrays
                .extend(std::iter::successors(Some(&from), |it| it.element()).cloned());
        }
    }

    pub fn define_helpers(&mut self) {
        self.complete_class_table();
        for (name, helper) in std::mem::take(&mut self.helpers) {
            let function = match helper {
                Helper::ObjectMethod(dispatch) => self.object_method(&name, &dispatch),
                Helper::ArrayLike(element) => self.array_like(&name, &element),
                Helper::Admits(element) => self.admits(&name, &element),
                Helper::Copy => self.copy(&name),
                Helper::Class(query, method) => self.class_query(query, &method),
            };
            self.module.define(function);
        }
    }

    /// The element types of the arrays that the program makes, and that are at least as narrow as
    /// `widest`. Each comes before its supertypes, so the first that an array passes for is its own.
    pub fn element_types(&self, widest: Option<&Type>) -> Vec<Type> {
        let classes = &self.program.classes;
        let widest = widest.map(|ty| classes.erased(ty));
        let elements = self.program.reach.arrays.iter().filter_map(Type::element);
        let mut elements: Vec<_> = elements
            .filter(|ty| widest.as_ref().is_none_or(|it| classes.is_subtype(ty, it)))
            .cloned()
            .collect();
        elements.sort_by_cached_key(|ty| {
            let dimensions = std::iter::successors(Some(ty), |it| it.element()).count();
            Reverse((dimensions, ty.base_class().map(|it| classes.known(it).supertypes.len())))
        });
        elements
    }

    /// Ends a function by returning `answer` of the element type of `array`, which is among `elements`.
    pub fn by_element_type(
        &mut self,
        f: &mut FunctionBuilder,
        array: Variable,
        elements: &[Type],
        mut answer: impl FnMut(&mut Self, &mut FunctionBuilder, &Type) -> Operand,
    ) {
        let Some((last, others)) = elements.split_last() else {
            return f.trap("the program makes no such array");
        };
        for element in others {
            let is_it = self.is_instance(f, array, &element.clone().array());
            let (this, other) = (f.block("this"), f.block("other"));
            f.branch(is_it, this, other);
            f.switch_to(this);
            let value = answer(self, f, element);
            f.ret(Some(value));
            f.switch_to(other);
        }
        let value = answer(self, f, last);
        f.ret(Some(value));
    }

    fn array_like(&mut self, name: &str, element: &Type) -> FunctionBuilder {
        let ty = element.clone().array();
        let (mut f, params) = self.function(name, [ty.clone(), Type::Int], &ty);
        let elements = self.element_types(Some(element));
        self.by_element_type(&mut f, params[0], &elements, |this, f, element| {
            this.new_array(f, element, params[1].into()).into()
        });
        f
    }

    fn admits(&mut self, name: &str, element: &Type) -> FunctionBuilder {
        let mut f = self.module.function(name, Some(ir::Type::BOOL));
        let array = f.parameter("array", self.value_type(&element.clone().array()));
        let object = f.parameter("object", ir::Type::OBJECT);
        // An array of a narrower type gets here only if the program widens that type somewhere.
        let own = self.program.classes.erased(element);
        let mut elements = self.element_types(Some(element));
        elements.retain(|it| *it == own || self.widened_arrays.contains(&it.clone().array()));
        self.by_element_type(&mut f, array, &elements, |this, f, element| {
            this.is_instance(f, object, element).into()
        });
        f
    }

    fn object_method(&mut self, name: &str, dispatch: &Dispatch) -> FunctionBuilder {
        let method = &dispatch.method;
        let (mut f, params) = self.function(name, method.parameters(), &method.signature.result);
        let args = || params.iter().map(|&it| Operand::from(it));
        let result =
            |value: Variable| (method.signature.result != Type::Void).then(|| value.into());
        self.return_if_no_array(&mut f, params[0], &dispatch.selector(), args().skip(1), result);
        f.non_null(params[0]);
        let value = f.call(&*method.symbol, args());
        f.ret(result(value));
        f
    }

    /// Returns from the function with a virtual call, and goes on only if `object` is an array or null.
    pub fn return_if_no_array(
        &mut self,
        f: &mut FunctionBuilder,
        object: Variable,
        selector: &str,
        args: impl IntoIterator<Item = Operand>,
        result: impl Fn(Variable) -> Option<Operand>,
    ) {
        let (instance, array) = (f.block("instance"), f.block("array"));
        let is_instance = f.is(object, self.root_class());
        f.branch(is_instance, instance, array);
        f.switch_to(instance);
        let callee: Callee = f.cast(object, self.root_class()).method(selector);
        let value = f.call(callee, args);
        f.ret(result(value));
        f.switch_to(array);
    }

    /// Gives each class that has instances a method with no parameters. `body` gives its result, or
    /// None if the class's instances are never asked.
    pub fn add_method(
        &mut self,
        selector: &'static str,
        result: &Type,
        mut body: impl FnMut(&mut Self, &mut FunctionBuilder, &Linked, Variable) -> Option<Operand>,
    ) {
        let never = format!("{OBJECT}.<no {selector}>");
        let (mut f, _) = self.function(&never, [Type::class(OBJECT)], result);
        f.trap(&format!("this class has no {selector}"));
        self.module.define(f);

        let mut functions = IndexMap::default();
        for class in self.program.reach.instantiated.values() {
            let mut name = format!("{}.<{selector}>", class.name);
            let (mut f, params) = self.function(&name, [class.ty()], result);
            match body(self, &mut f, class, params[0]) {
                Some(value) => {
                    f.ret(Some(value));
                    self.module.define(f);
                }
                None => name.clone_from(&never),
            }
            functions.insert(class.name.clone(), name);
        }
        self.helper_methods.insert(selector, (result.clone(), functions));
    }

    fn copy(&mut self, name: &str) -> FunctionBuilder {
        let object = Type::class(OBJECT);
        self.add_method("copy", &object, |this, f, class, original| {
            class.supertypes.get("java.lang.Cloneable")?;
            let copy = f.new_object(&this.class_name(&class.name));
            for field in class.ancestors().flat_map(|class| this.kept_fields(class)) {
                let name = this.field_name(&field);
                let value = f.load(original.field(&name));
                f.store(copy.field(&name), value);
            }
            let has_final_fields =
                class.ancestors().flat_map(|class| this.kept_fields(class)).any(|it| it.is_final());
            if has_final_fields && this.program.reach.has_threads {
                f.fence(copy);
            }
            Some(copy.into())
        });
        let (mut f, params) = self.function(name, [object.clone()], &object);
        let callee = f.cast(params[0], self.root_class()).method("copy");
        let copy = f.call(callee, []);
        f.ret(Some(copy.into()));
        f
    }
}
