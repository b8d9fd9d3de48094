//! Writes the functions that methods call for what no one instruction does.

use std::rc::Rc;

use unbar::builder::{self as ir, FunctionBuilder, Operand, Variable};

use super::Emitter;
use super::start::handler;
use crate::bytecode::{Method, OBJECT, Type};
use crate::ordered::IndexMap;
use crate::program::{ClassQuery, FieldAccess, Linked, Support};

#[derive(Clone)]
pub enum Helper {
    /// Takes an array of this element type or of a subtype, and a length. Makes one of the same type.
    ArrayLike(Type),
    /// Takes an array of this element type or of a subtype, and an object. Tells whether that fits.
    Admits(Type),
    /// `System.arraycopy` for arrays of this element type.
    GuardedCopy(Type),
    /// Clones an instance, for `Native.copy`.
    Copy,
    /// A native method about classes.
    Class(ClassQuery, Rc<Method>),
    /// A native method that accesses an exposed field.
    Field(FieldAccess, Rc<Method>),
    /// Runs something and gives what it throws, for `Native.attempt`.
    Attempt(Rc<Method>),
    /// Makes an object of this type, or an array of the length that it takes, so that a call can catch the trap.
    Allocate(Type),
    /// Overflows the stack if it is still nearly full.
    ProbeStack,
    /// The host function behind `Native.system`.
    System,
}

impl Emitter<'_> {
    /// Gives the name of the helper's function, which is defined after all methods.
    pub fn helper(&mut self, helper: Helper) -> String {
        let name = match &helper {
            Helper::ArrayLike(element) => format!("{element}[].<new>"),
            Helper::Admits(element) => format!("{element}[].<admits>"),
            Helper::GuardedCopy(element) => format!("{element}[].<copy>"),
            Helper::Copy => format!("{OBJECT}.<copy any>"),
            Helper::Class(_, method) | Helper::Field(_, method) | Helper::Attempt(method) => {
                method.symbol.to_string()
            }
            Helper::Allocate(ty) => format!("{ty}.<allocate>"),
            Helper::ProbeStack => "<probe stack>".into(),
            Helper::System => "unbar.system".into(),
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
                Helper::ArrayLike(element) => self.array_like(&name, &element),
                Helper::Admits(element) => self.admits(&name, &element),
                Helper::GuardedCopy(element) => self.guarded_copy(&name, &element),
                Helper::Copy => self.copy(&name),
                Helper::Class(query, method) => self.class_query(query, &method),
                Helper::Field(access, method) => self.field_access(access, &method),
                Helper::Attempt(method) => self.attempt(&method),
                Helper::Allocate(ty) => self.allocate(&name, &ty),
                Helper::ProbeStack => self.probe_stack(&name),
                Helper::System => {
                    let params =
                        [ir::Type::I32, ir::Type::I64, ir::Type::I64, ir::Type::I8.array()];
                    self.module.extern_function(&name, params, Some(ir::Type::I64));
                    continue;
                }
            };
            self.module.define(function);
        }
    }

    fn allocate(&mut self, name: &str, ty: &Type) -> FunctionBuilder {
        let (mut f, params) = self.function(name, ty.element().map(|_| Type::Int), ty);
        let made = match (ty, ty.base_class()) {
            (Type::Array(element), _) => self.new_array(&mut f, element, params[0].into()),
            (_, class) => f.new_object(&self.class_name(class.expect("it is no primitive"))),
        };
        f.ret(Some(made.into()));
        f
    }

    fn attempt(&mut self, method: &Method) -> FunctionBuilder {
        let (mut f, params) = self.method_function(method);
        let (failed, thrown) = handler(&mut f, "failed");
        f.call_catching_all(&*Support::RUN.symbol(), [params[0].into()], failed);
        f.ret(Some(Operand::NULL));
        f.switch_to(failed);
        let throwable = self.as_throwable(&mut f, thrown);
        f.ret(Some(throwable.into()));
        f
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
            let fields: Vec<_> = class.ancestors().flat_map(|it| this.kept_fields(it)).collect();
            for field in &fields {
                let name = this.field_name(field);
                let value = f.load(original.field(&name));
                f.store(copy.field(&name), value);
            }
            if fields.iter().any(|it| it.is_final()) && this.program.reach.has_threads {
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
