//! Finds what `main` can reach, by rapid type analysis: a virtual call leads only to the methods of
//! classes that reachable code instantiates.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::guards::{CallGraph, Edge};
use super::{
    Call, ClassQuery, Classes, Dispatch, Guards, Initializers, Link, Linked, Native, Support,
};
use crate::bytecode::{Constant, Field, Instruction, Method, Name, STRING, Type};

#[derive(Default)]
pub struct Reach {
    /// Each map is keyed by symbol or by name.
    pub methods: IndexMap<Name, Rc<Method>>,
    pub dispatches: IndexMap<Name, Dispatch>,
    pub fields: IndexMap<String, Rc<Field>>,
    pub instantiated: IndexMap<Name, Rc<Linked>>,
    /// The classes whose initialisers can run.
    pub initialized: IndexMap<Name, Rc<Linked>>,
    /// The enums whose constants `Class` can be asked for.
    pub listed_enums: IndexMap<Name, Rc<Linked>>,
    /// The types of the arrays that are made, erased.
    pub arrays: IndexSet<Type>,
    /// What is missing, and the methods that use it.
    pub unresolved: BTreeMap<String, BTreeSet<String>>,
    pub has_threads: bool,
    calls: CallGraph,
}

impl Reach {
    pub fn from_main(
        classes: &Classes,
        initializers: &Initializers,
        main_class: &Linked,
        main: &Rc<Method>,
    ) -> Self {
        let mut search = Search {
            classes,
            initializers,
            reach: Self::default(),
            subtypes: HashMap::new(),
            class_literals: IndexSet::new(),
            enum_lister: None,
            guards: Guards::empty(),
        };
        search.reach.arrays.extend([Type::class(STRING).array(), Type::Byte.array()]);
        search.initialize(main_class, None);
        search.method(main, None);
        search.support(Support::LITERAL);
        search.support(Support::UNCAUGHT);
        search.run();
        search.reach
    }

    /// What the direct and indirect callers of `method` catch.
    pub fn inherited_guards(&self, method: &Method) -> Guards {
        self.calls.inherited(&method.symbol)
    }
}

/// A caller, and what its own handlers catch of the call.
type Site<'a> = (&'a Name, Guards);

struct Search<'p> {
    classes: &'p Classes,
    initializers: &'p Initializers,
    reach: Reach,
    subtypes: HashMap<Name, Subtypes>,
    class_literals: IndexSet<Name>,
    /// The native method that lists an enum's constants, once it is reached.
    enum_lister: Option<Name>,
    /// What any handler so far catches.
    guards: Guards,
}

/// Of one type: its instantiated subtypes, and the virtual calls through it.
#[derive(Clone, Default)]
struct Subtypes {
    classes: Vec<Rc<Linked>>,
    dispatches: Vec<Dispatch>,
}

impl Search<'_> {
    fn run(&mut self) {
        let mut scanned = 0;
        while scanned < self.reach.methods.len() {
            while let Some((_, method)) = self.reach.methods.get_index(scanned) {
                self.scan(&method.clone());
                scanned += 1;
            }
            self.list_enums();
            for maker in (self.guards | self.reach.calls.all_inherited()).makers() {
                self.support(maker);
            }
        }
    }

    fn scan(&mut self, method: &Method) {
        let Some(code) = &method.code else { return };
        if method.is_static() && method.is_synchronized() {
            self.class_literal(&Type::Class(method.owner.clone()));
        }
        let host = self.classes.known(&self.classes.known(&method.owner).host);
        for (at, instruction) in code.instructions.iter().enumerate() {
            let site = (&method.symbol, Guards::within(self.classes, code, at));
            self.guards |= site.1;
            match self.classes.link(instruction) {
                Ok(link) => {
                    if let Some(class) = link.initializes().filter(|&it| *it != host.name) {
                        self.initialize(&self.classes.known(class), Some(site));
                    }
                    self.follow(instruction, link, site);
                }
                Err(missing) => {
                    let caller = method.as_member_of(&method.owner);
                    self.reach.unresolved.entry(missing).or_default().insert(caller);
                }
            }
        }
    }

    fn follow(&mut self, instruction: &Instruction, link: Link, site: Site) {
        match (link, instruction) {
            (Link::Field(field), _) => _ = self.reach.fields.insert(field.symbol(), field),
            (Link::Class(class), _) => self.instantiate(&class),
            (Link::Call(Call::Direct(method)), _) => self.method(&method, Some(site)),
            (Link::Call(Call::Virtual(dispatch)), _) => self.dispatch(dispatch, site),
            (Link::Call(Call::Native(Native::Spawn, _)), _) => {
                self.reach.has_threads = true;
                self.support(Support::RUN_THREAD);
                self.support(Support::END_MAIN_THREAD);
            }
            (Link::Call(Call::Native(Native::Class(ClassQuery::EnumValues), method)), _) => {
                self.add_edge(Some(site), &method.symbol, false);
                self.enum_lister = Some(method.symbol.clone());
            }
            (_, Instruction::NewArray(element)) => {
                self.reach.arrays.insert(self.classes.erased(element).array());
            }
            (_, Instruction::Push(Constant::Class(ty))) => self.class_literal(ty),
            _ => {}
        }
    }

    fn add_edge(&mut self, site: Option<Site>, callee: &Name, is_initializer: bool) {
        if let Some((caller, guards)) = site {
            self.reach.calls.add(caller, Edge { callee: callee.clone(), guards, is_initializer });
        }
    }

    fn method(&mut self, method: &Rc<Method>, site: Option<Site>) {
        self.add_edge(site, &method.symbol, false);
        self.reach.methods.entry(method.symbol.clone()).or_insert_with(|| method.clone());
    }

    fn support(&mut self, support: Support) {
        let class = self.classes.known(Support::CLASS);
        let method = class.methods.iter().find(|method| *method.name == *support.0);
        self.method(method.expect("the library has it"), None);
    }

    fn initialize(&mut self, class: &Linked, site: Option<Site>) {
        for class in self.classes.initialized_with(class) {
            let Some(initializer) = class.initializer() else { continue };
            self.method(initializer, None);
            if !self.initializers.is_early(self.classes, &class) {
                self.add_edge(site, &initializer.symbol, true);
                self.support(Support::INITIALIZER_FAILED);
                self.support(Support::ERRONEOUS_CLASS);
            }
            self.reach.initialized.insert(class.name.clone(), class.clone());
        }
    }

    fn instantiate(&mut self, class: &Rc<Linked>) {
        if self.reach.instantiated.insert(class.name.clone(), class.clone()).is_some() {
            return;
        }
        for supertype in &class.supertypes {
            let subtypes = self.subtypes.entry(supertype.clone()).or_default();
            subtypes.classes.push(class.clone());
            for dispatch in subtypes.dispatches.clone() {
                self.select(class, &dispatch);
            }
        }
    }

    fn dispatch(&mut self, dispatch: Dispatch, site: Site) {
        let symbol = dispatch.symbol();
        self.add_edge(Some(site), &symbol, false);
        if self.reach.dispatches.insert(symbol.clone(), dispatch.clone()).is_some() {
            return;
        }
        if dispatch.admits_arrays() {
            self.method(&dispatch.method, Some((&symbol, Guards::empty())));
        }
        let subtypes = self.subtypes.entry(dispatch.receiver.clone()).or_default();
        subtypes.dispatches.push(dispatch.clone());
        for class in subtypes.classes.clone() {
            self.select(&class, &dispatch);
        }
    }

    fn select(&mut self, class: &Linked, dispatch: &Dispatch) {
        let Dispatch { receiver, method } = dispatch;
        match self.classes.select(class, method) {
            Some(selected) => self.method(&selected, Some((&dispatch.symbol(), Guards::empty()))),
            None => {
                let callers = self.reach.unresolved.entry(method.as_member_of(&class.name));
                callers.or_default().insert(method.as_member_of(receiver));
            }
        }
    }

    fn class_literal(&mut self, ty: &Type) {
        self.class_literals.extend(ty.base_class().cloned());
        self.support(Support::CLASS_BY_ID);
    }

    /// Reaches `values()` of each enum that can have a `Class` object.
    fn list_enums(&mut self) {
        let Some(lister) = self.enum_lister.clone() else { return };
        let site = Some((&lister, Guards::empty()));
        let exposed = self.class_literals.iter().chain(self.reach.instantiated.keys());
        let exposed: Vec<_> = exposed.filter_map(|name| self.classes.get(name)).collect();
        for class in exposed.iter().flat_map(|class| self.classes.supertypes(class)) {
            if let Some(values) = class.enum_values()
                && self.reach.listed_enums.insert(class.name.clone(), class.clone()).is_none()
            {
                self.initialize(&class, site);
                self.method(values, site);
            }
        }
    }
}
