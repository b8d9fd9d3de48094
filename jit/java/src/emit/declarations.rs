//! Declares the classes and statics that the functions have used, with only the members that they use.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;
use unbar::builder as ir;

use super::types::{SHORT_ARRAY, SHORT_ELEMENTS, storage};
use super::{Emitter, singleton_static};
use crate::bytecode::{Field, Name, OBJECT, Signature, Type};
use crate::program::{Dispatch, Linked};

/// The virtual calls through each type.
type Dispatches<'p> = HashMap<&'p Name, Vec<&'p Dispatch>>;

enum Slot {
    Abstract(Vec<ir::Type>, Option<ir::Type>),
    Function(String),
}

impl Emitter<'_> {
    pub fn declare_all(&mut self) {
        let reach = &self.program.reach;
        for field in reach.fields.values().filter(|it| it.is_static() && it.constant.is_none()) {
            self.declare_static(&field.symbol(), &storage(field));
        }
        for class in self.singletons.clone() {
            self.declare_static(&singleton_static(&class), &Type::Class(class));
        }
        self.module.class(SHORT_ARRAY).field(SHORT_ELEMENTS, ir::Type::I16.array());

        let mut dispatches = Dispatches::new();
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
        let is_used =
            |it: &Field| is_closure || self.program.reach.fields.contains_key(&it.symbol());
        class.fields.iter().filter(|it| !it.is_static() && is_used(it)).cloned().collect()
    }

    fn declare_class(&mut self, class: &Linked, dispatches: &Dispatches) {
        let classes = &self.program.classes;
        let name = self.class_name(&class.name);
        let parent = class.parent.as_ref().map(|parent| self.class_name(parent));
        let interfaces = class.interfaces.iter().filter(|it| classes.get(it).is_some());
        let interfaces: Vec<_> = interfaces.map(|interface| self.class_name(interface)).collect();
        let fields: Vec<_> = (self.kept_fields(class).iter())
            .map(|field| (self.field_name(field), self.stored_type(&storage(field))))
            .collect();
        let methods = self.methods(class, dispatches);

        let mut declaration = match class.is_interface() {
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
        for (selector, slot) in methods {
            match slot {
                Slot::Abstract(params, result) => {
                    declaration.abstract_method(&selector, params, result)
                }
                Slot::Function(function) => declaration.method(&selector, &function),
            };
        }
    }

    /// A class with instances has a function for each call that can reach it. Any other only declares
    /// the methods that are called through it.
    fn methods(&mut self, class: &Linked, dispatches: &Dispatches) -> IndexMap<String, Slot> {
        let through = |ty| dispatches.get(ty).into_iter().flatten();
        let mut methods = IndexMap::new();
        if self.program.reach.instantiated.contains_key(&class.name) {
            for dispatch in class.supertypes.iter().flat_map(through) {
                let function = || Slot::Function(self.implementation(class, dispatch));
                methods.entry(dispatch.selector()).or_insert_with(function);
            }
        } else {
            for dispatch in through(&class.name) {
                let Signature { params, result } = &dispatch.method.signature;
                let params = params.iter().map(|ty| self.value_type(ty)).collect();
                methods
                    .insert(dispatch.selector(), Slot::Abstract(params, self.result_type(result)));
            }
        }
        for index in 0..self.helper_methods.len() {
            let Some((&selector, (result, functions))) = self.helper_methods.get_index(index)
            else {
                break;
            };
            let slot = match functions.get(&class.name) {
                Some(function) => Slot::Function(function.clone()),
                None if &*class.name == OBJECT => {
                    Slot::Abstract(Vec::new(), self.result_type(&result.clone()))
                }
                None => continue,
            };
            methods.insert(selector.into(), slot);
        }
        methods
    }

    /// The function that `dispatch` runs on `class`. For a method with no code it is one that traps.
    fn implementation(&mut self, class: &Linked, dispatch: &Dispatch) -> String {
        let method = &dispatch.method;
        if let Some(selected) = self.program.classes.select(class, method) {
            return selected.symbol.to_string();
        }
        let name = format!("{}.<missing {}>", class.name, dispatch.selector());
        let params = [class.ty()].into_iter().chain(method.signature.params.iter().cloned());
        let (mut f, _) = self.function(&name, params, &method.signature.result);
        f.trap(&unresolved(&method.as_member_of(&class.name)));
        self.module.define(f);
        name
    }
}

/// The text of the trap for reaching what is missing.
pub fn unresolved(name: &str) -> String {
    format!("unresolved: {name}")
}
