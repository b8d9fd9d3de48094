//! Finds what `main` can reach, by rapid type analysis: a virtual call leads only to the methods of
//! classes that reachable code instantiates.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::guards::{CallGraph, Edge};
use super::{
    Call, ClassQuery, Classes, Dispatch, Failure, Guards, Initializers, Launch, Link, Linked,
    Native, Support,
};
use crate::bytecode::{Constant, Field, Instruction, Method, Name, STRING, Type};
use crate::ordered::{IndexMap, IndexSet};

#[derive(Default)]
pub struct Reach {
    /// Each map is keyed by symbol or by name.
    pub methods: IndexMap<Name, Rc<Method>>,
    pub dispatches: IndexMap<Name, Dispatch>,
    pub fields: IndexMap<Name, Rc<Field>>,
    pub instantiated: IndexMap<Name, Rc<Linked>>,
    /// The classes whose initialisation runs any code.
    pub initialized: IndexMap<Name, Rc<Linked>>,
    /// The enums whose constants `Class` can be asked for.
    pub listed_enums: IndexMap<Name, Rc<Linked>>,
    /// The types of the arrays that are made, erased.
    pub arrays: IndexSet<Type>,
    /// The supertypes of what is made that name an interface which the library lacks.
    pub incomplete: IndexMap<Name, Rc<Linked>>,
    /// What is missing, and the methods that use it.
    pub unresolved: BTreeMap<String, BTreeSet<String>>,
    pub has_threads: bool,
    pub(super) calls: CallGraph,
}

impl Reach {
    pub fn from_main(classes: &Classes, initializers: &Initializers, launch: &Launch) -> Self {
        let mut search = Search {
            classes,
            initializers,
            reach: Self::default(),
            subtypes: FxHashMap::default(),
            class_literals: IndexSet::default(),
            enum_lister: None,
            guards: Guards::empty(),
            can_fail_to_link: false,
        };
        search.reach.arrays.extend([Type::class(STRING).array(), Type::Byte.array()]);
        search.initialize(&launch.class, None);
        if let Some(constructor) = &launch.constructor {
            search.instantiate(&launch.class);
            search.method(constructor, None);
        }
        search.method(&launch.main, None);
        if launch.reads_command_line() {
            search.support(Support::ARGUMENTS);
        }
        search.support(Support::LITERAL);
        search.support(Support::UNCAUGHT);
        search.run();
        search.find_incomplete();
        search.reach
    }

    /// What the direct and indirect callers of a method or a dispatch catch.
    pub fn inherited_guards(&self, symbol: &str) -> Guards {
        self.calls.inherited(symbol)
    }
}

/// A caller, and what its own handlers catch of the call.
type Site<'a> = (&'a Name, Guards);

struct Search<'p> {
    classes: &'p Classes,
    initializers: &'p Initializers,
    reach: Reach,
    subtypes: FxHashMap<Name, Subtypes>,
    class_literals: IndexSet<Name>,
    /// The native method that lists an enum's constants, once it is reached.
    enum_lister: Option<Name>,
    /// What any handler so far catches.
    guards: Guards,
    /// Whether the JVM would throw a `LinkageError` somewhere, other than for a failed initialiser.
    can_fail_to_link: bool,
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
            self.reach_error_makers();
        }
    }

    fn reach_error_makers(&mut self) {
        let guards = self.guards | self.reach.calls.all_inherited();
        guards.makers().for_each(|maker| self.support(maker));
        if guards.contains(Guards::ERROR) && self.can_fail_to_link {
            self.support(Support::LINKAGE_ERROR);
        }
        let is_failure_seen = |class: &Rc<Linked>| {
            self.reach.inherited_guards(&class.initialize_symbol()).contains(Guards::ERROR)
        };
        if self.reach.initialized.values().any(is_failure_seen) {
            self.support(Support::RECORD_FAILURE);
            self.support(Support::ERRONEOUS_CLASS);
        }
    }

    fn scan(&mut self, method: &Method) {
        let Some(code) = &method.code else { return };
        if method.is_static() && method.is_synchronized() {
            self.class_literal(&Type::Class(method.owner.clone()));
        }
        let links = self.classes.links(method);
        for (at, (instruction, link)) in code.instructions.iter().zip(&*links).enumerate() {
            let site = (&method.symbol, Guards::within(self.classes, code, at));
            self.guards |= site.1;
            let is_own = |class: &&Name| method.is_static() && **class == method.owner;
            if let Some(class) = link.initializes().filter(|class| !is_own(class)) {
                self.initialize(&self.classes.known(class), Some(site));
            }
            if let Some(failure) = link.failure() {
                self.unresolved(failure, method.as_member_of(&method.owner));
            }
            self.follow(instruction, link, site);
        }
    }

    fn unresolved(&mut self, failure: &Failure, caller: String) {
        self.can_fail_to_link |= failure.error.is_some();
        self.reach.unresolved.entry(failure.to_string()).or_default().insert(caller);
    }

    fn follow(&mut self, instruction: &Instruction, link: &Link, site: Site) {
        match (link, instruction) {
            (Link::Failed(_), _) => {}
            (Link::Field(field), _) => self.field(field),
            (Link::Class(class), _) => {
                let host = self.classes.known(&class.host);
                if !host.initializers.is_empty() {
                    self.add_edge(Some(site), &host.instance_symbol(), false);
                }
                self.instantiate(class);
            }
            (Link::Call(Call::Direct(method)), _) => self.method(method, Some(site)),
            (Link::Call(Call::Virtual(dispatch)), _) => self.dispatch(dispatch, site),
            (Link::Call(Call::Native(Native::Spawn, _)), _) => {
                self.reach.has_threads = true;
                self.support(Support::RUN_THREAD);
                self.support(Support::END_MAIN_THREAD);
                // The other threads outlast any error of this one.
                let caller = Some((site.0, Guards::ERROR));
                self.add_edge(caller, &Support::RUN_THREAD.symbol().into(), false);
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

    fn field(&mut self, field: &Rc<Field>) {
        let is_new = self.reach.fields.insert(field.symbol.clone(), field.clone()).is_none();
        if is_new && let Some(setter) = self.classes.known(&field.owner).constant_setter() {
            self.method(setter, None);
        }
    }

    fn initialize(&mut self, class: &Rc<Linked>, site: Option<Site>) {
        if class.initializers.is_empty() {
            return;
        }
        let symbol = class.initialize_symbol();
        let is_lazy = self.initializers.is_lazy(self.classes, class);
        self.add_edge(site.filter(|_| is_lazy), &symbol, false);
        if self.reach.initialized.insert(class.name.clone(), class.clone()).is_some() {
            return;
        }
        let site = is_lazy.then_some((&symbol, Guards::empty()));
        class.predecessors.iter().for_each(|earlier| self.initialize(earlier, site));
        if let Some(initializer) = class.initializer() {
            self.method(initializer, None);
            self.add_edge(site, &initializer.symbol, true);
        }
        if is_lazy {
            self.support(Support::INITIALIZER_FAILED);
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

    fn dispatch(&mut self, dispatch: &Dispatch, site: Site) {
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
            self.select(&class, dispatch);
        }
    }

    fn select(&mut self, class: &Linked, dispatch: &Dispatch) {
        let Dispatch { receiver, method } = dispatch;
        match self.classes.select(class, method) {
            Ok(selected) => self.method(&selected, Some((&dispatch.symbol(), Guards::empty()))),
            Err(failure) => self.unresolved(&failure, method.as_member_of(receiver)),
        }
    }

    fn find_incomplete(&mut self) {
        let Reach { instantiated, arrays, incomplete, .. } = &mut self.reach;
        for made in instantiated.keys().chain(arrays.iter().filter_map(Type::base_class)) {
            let made = self.classes.known(made);
            let lacking =
                self.classes.supertypes(&made).filter(|it| self.classes.lacks_an_interface(it));
            incomplete.extend(lacking.map(|class| (class.name.clone(), class)));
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
