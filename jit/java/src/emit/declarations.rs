//! Declares the classes and statics that the functions have used, with only the members that they use.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use unbar::builder as ir;

use super::types::{SHORT_ARRAY, SHORT_ELEMENTS};
use super::{Emitter, singleton_static};
use crate::bytecode::{ARRAY_INTERFACES, Field, Name, OBJECT, Signature, Type};
use crate::ordered::IndexMap;
use crate::program::{Dispatch, Linked};

/// The virtual calls through each type.
type Dispatches<'p> = FxHashMap<&'p Name, Vec<&'p Dispatch>>;

enum MethodDeclaration {
    Abstract(Vec<ir::Type>, Option<ir::Type>),
    Function(Name),
}

impl Emitter<'_> {
    pub fn declare_all(&mut self) {
        let reach = &self.program.reach;
        for field in reach.fields.values().filter(|it| it.is_static() && it.constant.is_none()) {
            self.declare_static(&field.symbol, &self.storage(field));
        }
        for class in self.singletons.clone() {
            self.declare_static(&singleton_static(&class), &Type::Class(class));
        }
        let [first, second] = ARRAY_INTERFACES.map(|name| self.class_name(&name.into()));
        let mut short_array = self.module.class(SHORT_ARRAY);
        short_array
            .implements(&first)
            .implements(&second)
            .field(SHORT_ELEMENTS, ir::Type::I16.array());

        let mut dispatches = Dispatches::default();
        for dispatch in reach.dispatches.values() {
            dispatches.entry(&dispatch.receiver).or_default().push(dispatch);
        }
        // Declaring one class may mention more.
        let mut declared = 0;
        while let Some(name) = self.mentioned.get_index(declared) {
            self.declare_class(&self.program.classes.known(name), &dispatches);
            declared += 1;
        }
    }

    pub fn declare_static(&mut self, name: &str, ty: &Type) {
        let ty = self.stored_type(ty);
        self.module.static_field(name, ty);
    }

    /// The instance fields that `class` itself declares, and that the IR has.
    pub fn kept_fields(&self, class: &Linked) -> Vec<Rc<Field>> {
        let is_closure = class.host != class.name;
        let is_used = |it: &Field| is_closure || self.program.reach.fields.contains_key(&it.symbol);
        class.fields.iter().filter(|it| !it.is_static() && is_used(it)).cloned().collect()
    }

    fn declare_class(&mut self, class: &Linked, dispatches: &Dispatches) {
        let classes = &self.program.classes;
        let name = self.class_name(&class.name);
        let parent = class.parent.as_ref().map(|parent| self.class_name(parent));
        let interfaces = class.interfaces.iter().filter(|it| classes.get(it).is_some());
        let interfaces: Vec<_> = interfaces.map(|interface| self.class_name(interface)).collect();
        let fields: Vec<_> = (self.kept_fields(class).iter())
            .map(|field| (self.field_name(field), self.stored_type(&self.storage(field))))
            .collect();
        let methods = self.methods(class, dispatches);

        let mut declaration = match class.is_interface() {
            true if class.ty().admits_arrays() => self.module.array_interface(&name),
            true => self.module.interface(&name),
            false => self.module.class(&name),
        };
        if let Some(parent) = parent.filter(|_| !class.is_interface()) {
            declaration.extends(&parent);
        }
        for interface in interfaces {
            declaration.implements(&interface);
        }
        for (name, ty) in fields {
            declaration.field(&name, ty);
        }
        for (selector, method) in methods {
            match method {
                MethodDeclaration::Abstract(params, result) => {
                    declaration.abstract_method(selector, params, result)
                }
                MethodDeclaration::Function(function) => declaration.method(selector, &function),
            };
        }
    }

    /// A class with instances has a function for each call that can reach it. Any other only declares
    /// the methods that are called through it.
    fn methods<'d>(
        &mut self,
        class: &Linked,
        dispatches: &Dispatches<'d>,
    ) -> IndexMap<&'d str, MethodDeclaration> {
        let through = |ty| dispatches.get(ty).into_iter().flatten();
        let mut methods = IndexMap::default();
        if self.program.reach.instantiated.contains_key(&class.name) {
            let mut calls = IndexMap::<_, Vec<_>>::default();
            for &dispatch in class.supertypes.iter().flat_map(through) {
                calls.entry(&*dispatch.selector).or_default().push(dispatch);
            }
            for (selector, calls) in calls {
                methods.insert(
                    selector,
                    MethodDeclaration::Function(self.implementation(class, &calls)),
                );
            }
        } else {
            for &dispatch in through(&class.name) {
                let Signature { params, result } = &dispatch.method.signature;
                let params = params.iter().map(|ty| self.value_type(ty)).collect();
                methods.insert(
                    &*dispatch.selector,
                    MethodDeclaration::Abstract(params, self.result_type(result)),
                );
            }
        }
        for index in 0..self.helper_methods.len() {
            let Some((&selector, (result, functions))) = self.helper_methods.get_index(index)
            else {
                break;
            };
            let method = match functions.get(&class.name) {
                Some(function) => MethodDeclaration::Function(function.as_str().into()),
                None if &*class.name == OBJECT => {
                    MethodDeclaration::Abstract(Vec::new(), self.result_type(&result.clone()))
                }
                None => continue,
            };
            methods.insert(selector, method);
        }
        methods
    }

    /// The function that these calls of one selector run on `class`. Where no method can be selected
    /// it is one that fails.
    fn implementation(&mut self, class: &Linked, calls: &[&Dispatch]) -> Name {
        let program = self.program;
        let selections = calls.iter().map(|it| program.classes.select(class, &it.method));
        let failure = match selections.reduce(Result::or).expect("there is a call") {
            Ok(selected) => return selected.symbol.clone(),
            Err(failure) => failure,
        };
        let name = format!("{}.<missing {}>", class.name, calls[0].selector);
        let Signature { params, result } = &calls[0].method.signature;
        let params = [class.ty()].into_iter().chain(params.iter().cloned());
        let (mut f, _) = self.function(&name, params, result);
        let guards = calls.iter().map(|it| program.reach.inherited_guards(&it.symbol)).collect();
        if let Some(error) = self.fail(&mut f, &failure, guards) {
            f.throw(error);
        }
        self.module.define(f);
        name.into()
    }
}
