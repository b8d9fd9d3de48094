//! Reaches what a program gets at through a `Class`, or by a name.

use std::rc::Rc;

use super::Search;
use crate::bytecode::{Method, Name, Signature, Type};
use crate::program::lookups::{self, Lookup};
use crate::program::{ClassQuery, Guards, Linked};

impl Search<'_> {
    pub(super) fn look_up(&mut self, lookup: Lookup, caller: &Method) {
        let classes = self.classes;
        if !classes.known(&caller.owner).is_library() && !self.program_lookups.contains(&lookup) {
            self.program_lookups.push(lookup);
        }
        let mut owners = lookups::classes_in(classes, caller);
        match lookup {
            Lookup::Field => {
                owners.extend(self.name_classes(caller));
                for field in lookups::fields_in(&owners, caller) {
                    self.field(&field);
                    if field.is_static() {
                        self.name_class(classes.known(&field.owner));
                    }
                    self.reach.exposed_fields.insert(field.symbol.clone(), field);
                }
            }
            Lookup::ClassByName => _ = self.name_classes(caller),
            Lookup::Initialization => {
                owners.pop();
                owners.into_iter().for_each(|class| self.name_class(class));
            }
            Lookup::Resource if classes.known(&caller.owner).is_library() => {
                self.reach.library_resources.extend(lookups::resources_in(caller));
            }
            Lookup::Array | Lookup::Resource | Lookup::Construction => {}
        }
    }

    /// The classes that the method's strings name.
    fn name_classes(&mut self, method: &Method) -> Vec<Rc<Linked>> {
        let names = lookups::texts(method).filter(|text| lookups::may_name_class(text));
        let mut found = Vec::new();
        for name in names {
            match self.classes.get(name) {
                Some(class) => found.push(class),
                None => _ = self.reach.absent_classes.insert(name.into()),
            }
        }
        found.iter().for_each(|class| self.name_class(class.clone()));
        found
    }

    fn name_class(&mut self, class: Rc<Linked>) {
        self.class_literal(&class.ty());
        self.reach.named_classes.insert(class.name.clone(), class);
    }

    /// A program often passes the name or the class to a method of its own, which looks it up.
    pub(super) fn follow_program_lookups(&mut self) {
        let is_own = |class: &Name| self.classes.get(class).is_some_and(|it| !it.is_library());
        let has = |lookup| self.program_lookups.contains(&lookup);
        let [by_name, arrays, resources] =
            [Lookup::ClassByName, Lookup::Array, Lookup::Resource].map(has);
        if arrays {
            let primitives = Type::primitives().filter(|ty| *ty != Type::Void);
            let own = self.reach.instantiated.keys().filter(|it| is_own(it));
            let classes = self.class_literals.iter().chain(own).map(|it| Type::Class(it.clone()));
            let all: Vec<_> =
                primitives.chain(classes).map(|it| self.classes.erased(&it).array()).collect();
            self.reach.arrays.extend(all.into_iter().flat_map(|ty| [ty.clone().array(), ty]));
        }
        let methods = self.reach.methods.values().filter(|_| by_name || resources);
        let methods: Vec<_> = methods.filter(|method| is_own(&method.owner)).cloned().collect();
        if resources {
            let texts = methods.iter().flat_map(|method| lookups::texts(method)).map(String::from);
            self.reach.resource_names = Some(texts.collect());
        }
        if by_name {
            let searched = std::mem::replace(&mut self.searched_for_names, methods.len());
            methods[searched..].iter().for_each(|method| _ = self.name_classes(method));
        }
    }

    pub(super) fn initialize_named(&mut self) {
        let Some(initializer) = self.class_queries.get(&ClassQuery::Initialize).cloned() else {
            return;
        };
        for class in Vec::from_iter(self.reach.named_classes.values().cloned()) {
            if !self.reach.calls.calls(&initializer, &class.initialize_symbol()) {
                self.initialize(&class, Some((&initializer, Guards::empty())));
            }
        }
    }

    /// If the program constructs anything through a `Class`, this reaches the constructor of each of its
    /// classes that can have one. Of the library it takes the collections, which factories often get by class.
    pub(super) fn find_constructors(&mut self) {
        let maker = self.class_queries.get(&ClassQuery::Construct).cloned();
        let Some(maker) = maker.filter(|_| self.program_lookups.contains(&Lookup::Construction))
        else {
            return;
        };
        let (site, signature) = (Some((&maker, Guards::empty())), Signature::new([], Type::Void));
        let known = self.class_literals.iter().chain(self.reach.instantiated.keys());
        let classes: Vec<_> = known.filter_map(|name| self.classes.get(name)).collect();
        let is_collection = |class: &Linked| {
            ["java.util.Collection", "java.util.Map"]
                .iter()
                .any(|it| class.supertypes.contains(*it))
                && self.class_literals.contains(&class.name)
        };
        let is_wanted =
            |it: &Rc<Linked>| !it.is_abstract() && (!it.is_library() || is_collection(it));
        for class in Vec::from_iter(classes.into_iter().filter(is_wanted)) {
            if let Some(constructor) = class.method("<init>", &signature).cloned()
                && self.reach.constructors.insert(class.name.clone(), constructor.clone()).is_none()
            {
                self.initialize(&class, site);
                self.allocate(&class, (&maker, Guards::empty()));
                self.method(&constructor, site);
            }
        }
    }

    /// Reaches `values()` of each enum that can have a `Class` object.
    pub(super) fn list_enums(&mut self) {
        let Some(lister) = self.class_queries.get(&ClassQuery::EnumValues).cloned() else { return };
        let site = Some((&lister, Guards::empty()));
        let known = self.class_literals.iter().chain(self.reach.instantiated.keys());
        let known = known.chain(self.reach.arrays.iter().filter_map(Type::base_class));
        let known: Vec<_> = known.filter_map(|name| self.classes.get(name)).collect();
        for class in known.iter().flat_map(|class| self.classes.supertypes(class)) {
            if let Some(values) = class.enum_values()
                && self.reach.listed_enums.insert(class.name.clone(), class.clone()).is_none()
            {
                self.initialize(&class, site);
                self.method(values, site);
            }
        }
    }
}
