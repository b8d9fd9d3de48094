//! Finds what `main` can reach, by rapid type analysis: a virtual call leads only to the methods of
//! classes that reachable code instantiates.

mod through_classes;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::call_graph::{CallEdge, CallGraph};
use super::flow::{self, Progress};
use super::lookups::Lookup;
use super::needs;
use super::{
    Call, ClassQuery, Classes, Dispatch, Failure, Guards, Initializers, Launch, Link, Linked,
    Native, Support,
};
use crate::bytecode::{Code, Constant, Field, Instruction, Method, Name, STRING, Type};
use crate::ordered::{IndexMap, IndexSet};

/// What `main` can reach. Members are keyed by their symbols, and classes by their names.
#[derive(Default)]
pub struct Reach {
    pub methods: IndexMap<Name, Rc<Method>>,
    pub dispatches: IndexMap<Name, Rc<Dispatch>>,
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
    /// For each method, how far each of its instructions gets.
    progress: FxHashMap<Name, Vec<Progress>>,
    /// A field is *exposed* if it can be looked up by name. Each one's index is its id.
    pub exposed_fields: IndexMap<Name, Rc<Field>>,
    /// The classes that can be looked up by name, or initialised through their `Class`.
    pub named_classes: IndexMap<Name, Rc<Linked>>,
    /// The constructors with no parameters that a `Class` can run, by the name of their class.
    pub constructors: IndexMap<Name, Rc<Method>>,
    /// The program's strings that may name a resource, if it reads any.
    pub resource_names: Option<IndexSet<String>>,
    /// The entries of the JDK's image that its own code may read as resources.
    pub library_resources: IndexSet<String>,
    /// The strings that may be given to `Class.forName`, and that name no class.
    pub absent_classes: IndexSet<String>,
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
            class_queries: FxHashMap::default(),
            guards: Guards::empty(),
            can_fail_to_link: false,
            pending: Vec::new(),
            program_lookups: Vec::new(),
            searched_for_names: 0,
            missing_signs: classes.signs(),
            held_back: Vec::new(),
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
        search.support(Support::LITERALS);
        search.support(Support::UNCAUGHT);
        if classes.has_jdk() {
            search.support(Support::OF_TRAP);
            search.support(Support::END_MAIN_THREAD);
        }
        search.run();
        search.find_incomplete();
        search.reach
    }

    pub fn progress(&self, method: &Method) -> &[Progress] {
        self.progress.get(&method.symbol).map_or(&[], Vec::as_slice)
    }

    /// What the direct and indirect callers of a method or a dispatch catch.
    pub fn inherited_guards(&self, symbol: &str) -> Guards {
        self.calls.inherited(symbol)
    }

    /// Whether a handler or another thread can outlast a failure of the initialiser of `class`.
    pub fn is_failure_seen(&self, class: &Linked) -> bool {
        self.inherited_guards(&class.initialize_symbol()).contains(Guards::ERROR)
    }
}

/// An instruction, by its method and its index.
type Position = (Rc<Method>, usize);

/// A caller, and what its own handlers catch of the call.
type Site<'a> = (&'a Name, Guards);

struct Search<'p> {
    classes: &'p Classes,
    initializers: &'p Initializers,
    reach: Reach,
    subtypes: FxHashMap<Name, Subtypes>,
    class_literals: IndexSet<Name>,
    /// The symbols of the native methods about classes that have been reached.
    class_queries: FxHashMap<ClassQuery, Name>,
    /// What any handler so far catches.
    guards: Guards,
    /// Whether the JVM would throw a `LinkageError` somewhere, other than for a failed initialiser.
    can_fail_to_link: bool,
    /// The instructions that control has got to, and that have yet to be followed.
    pending: Vec<Position>,
    /// The kinds of lookup that the program's own code makes.
    program_lookups: Vec<Lookup>,
    /// How many methods have had their strings tried as the names of classes.
    searched_for_names: usize,
    /// The signs that no code so far has shown. [`needs`] says what a sign is.
    missing_signs: Vec<&'static str>,
    /// Each method that lacks its sign, with an instruction that waits for that.
    held_back: Vec<(Rc<Method>, Position)>,
}

/// The instantiated subtypes of one type, and the virtual calls through that type.
#[derive(Clone, Default)]
struct Subtypes {
    classes: Vec<Rc<Linked>>,
    dispatches: Vec<Rc<Dispatch>>,
    /// The instructions that wait for its first instance.
    waiting: Vec<Position>,
}

impl Search<'_> {
    fn run(&mut self) {
        let mut scanned = 0;
        while scanned < self.reach.methods.len() || !self.pending.is_empty() {
            loop {
                if let Some((method, at)) = self.pending.pop() {
                    self.walk(&method, at);
                } else if let Some((_, method)) = self.reach.methods.get_index(scanned) {
                    self.scan(&method.clone());
                    scanned += 1;
                } else {
                    break;
                }
            }
            self.follow_program_lookups();
            self.initialize_named();
            self.find_constructors();
            self.list_enums();
            self.reach_error_makers();
        }
    }

    fn reach_error_makers(&mut self) {
        let guards = self.guards | self.reach.calls.all_inherited();
        guards.makers().for_each(|maker| self.support(maker));
        if guards.intersects(Guards::EXHAUSTION) {
            self.support(Support::OF_TRAP);
        }
        if guards.contains(Guards::ERROR) && self.can_fail_to_link {
            self.support(Support::LINKAGE_ERROR);
        }
        if self.reach.initialized.values().any(|class| self.reach.is_failure_seen(class)) {
            self.support(Support::RECORD_FAILURE);
            self.support(Support::ERRONEOUS_CLASS);
        }
    }

    fn scan(&mut self, method: &Rc<Method>) {
        let Some(code) = &method.code else { return };
        if method.is_static() && method.is_synchronized() {
            self.class_literal(&Type::Class(method.owner.clone()));
        }
        let count = code.instructions.len();
        if self.classes.known(&method.owner).is_library() {
            self.reach.progress.insert(method.symbol.clone(), vec![Progress::Never; count]);
            return match self.is_needed(method) {
                true => self.walk(method, 0),
                false => self.held_back.push((method.clone(), (method.clone(), 0))),
            };
        }
        self.reach.progress.insert(method.symbol.clone(), vec![Progress::Runs; count]);
        let links = self.classes.links(method);
        (0..count).for_each(|at| self.visit(method, code, &links[at], at));
    }

    fn is_needed(&self, method: &Method) -> bool {
        self.classes
            .signs_of(method)
            .is_none_or(|mut it| it.any(|sign| !self.missing_signs.contains(&sign)))
    }

    fn note_signs(&mut self, method: &Method, instruction: &Instruction) {
        if !matches!(instruction, Instruction::Push(Constant::String(_)) | Instruction::Invoke(..))
        {
            return;
        }
        let (before, origin) = (self.missing_signs.len(), self.classes.known(&method.owner).origin);
        self.missing_signs.retain(|sign| !needs::shows(sign, instruction, origin));
        if self.missing_signs.len() < before {
            let (needed, others) = std::mem::take(&mut self.held_back)
                .into_iter()
                .partition(|it| self.is_needed(&it.0));
            self.held_back = others;
            self.pending.extend(Vec::into_iter(needed).map(|it| it.1));
        }
    }

    /// Follows the library's code from `start`, as far as [`flow`] lets it.
    fn walk(&mut self, method: &Rc<Method>, start: usize) {
        let (code, links) =
            (method.code.as_ref().expect("it was scanned"), self.classes.links(method));
        let mut progress = self.reach.progress.remove(&method.symbol).expect("it was scanned");
        let mut pending = vec![start];
        while let Some(at) = pending.pop() {
            if progress.get(at).is_none_or(|&it| it == Progress::Runs) {
                continue;
            } else if progress[at] == Progress::Never {
                let handlers = code.handlers_at(at);
                let live =
                    handlers.filter(|it| self.has_instance(it.class.as_ref(), method, it.target));
                pending.extend(live.map(|handler| handler.target));
            }
            if !self.has_instance(flow::receiver(&code.instructions[at]), method, at) {
                self.guards |= Guards::within(self.classes, method, at).own;
                progress[at] = Progress::OnNull;
                continue;
            }
            progress[at] = Progress::Runs;
            self.visit(method, code, &links[at], at);
            if let Link::Call(Call::Direct(callee)) = &links[at]
                && !self.is_needed(callee)
            {
                self.held_back.push((callee.clone(), (method.clone(), at + 1)));
            } else if !matches!(links[at], Link::Failed(_)) {
                flow::for_each_successor(code, &links, at, |to, class| {
                    if self.has_instance(class, method, to) {
                        pending.push(to);
                    }
                });
            }
        }
        self.reach.progress.insert(method.symbol.clone(), progress);
    }

    /// If `class` has no instance yet, the instruction is followed again once it has one.
    fn has_instance(&mut self, class: Option<&Name>, method: &Rc<Method>, at: usize) -> bool {
        let Some(class) = class else { return true };
        let subtypes = self.subtypes.entry(class.clone()).or_default();
        if subtypes.classes.is_empty() {
            subtypes.waiting.push((method.clone(), at));
        }
        !subtypes.classes.is_empty()
    }

    fn visit(&mut self, method: &Method, code: &Code, link: &Link, at: usize) {
        let caught = Guards::within(self.classes, method, at);
        let site = (&method.symbol, caught.passed_down);
        self.guards |= caught.own;
        let is_own = |class: &&Name| method.is_static() && **class == method.owner;
        if let Some(class) = link.initializes().filter(|class| !is_own(class)) {
            self.initialize(&self.classes.known(class), Some(site));
        }
        if let Some(failure) = link.failure() {
            self.unresolved(failure, method, &method.owner);
        }
        if let Some(callee) = link.callee()
            && let Some(lookup) =
                Lookup::of(callee).filter(|_| self.classes.known(&callee.owner).is_library())
        {
            self.look_up(lookup, method);
        }
        self.note_signs(method, &code.instructions[at]);
        self.follow(&code.instructions[at], link, site);
    }

    /// The JDK's code has many paths to what is out of scope, which few runs take. Those are not listed.
    fn unresolved(&mut self, failure: &Failure, caller: &Method, owner: &Name) {
        self.can_fail_to_link |= failure.error.is_some();
        if !(self.classes.has_jdk() && self.classes.known(owner).is_library()) {
            self.reach
                .unresolved
                .entry(failure.to_string())
                .or_default()
                .insert(caller.as_member_of(owner));
        }
    }

    fn follow(&mut self, instruction: &Instruction, link: &Link, site: Site) {
        match (link, instruction) {
            (Link::Failed(_), _) => {}
            (Link::Field(field), _) => self.field(field),
            (Link::Class(class), _) => self.allocate(class, site),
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
            (Link::Call(Call::Native(Native::Class(query), method)), _) => {
                self.add_edge(Some(site), &method.symbol, false);
                self.class_queries.insert(*query, method.symbol.clone());
            }
            (Link::Call(Call::Native(Native::Attempt, _)), _) => {
                self.support(Support::OF_TRAP);
                self.support(Support::RUN);
                self.add_edge(Some(site), &Support::RUN.symbol().into(), false);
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
            self.reach.calls.add(caller, callee, CallEdge { guards, is_initializer });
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

    fn allocate(&mut self, class: &Rc<Linked>, site: Site) {
        let host = self.classes.known(&class.host);
        if !host.initializers.is_empty() {
            self.add_edge(Some(site), &host.instance_symbol(), false);
        }
        self.instantiate(class);
    }

    fn instantiate(&mut self, class: &Rc<Linked>) {
        if self.reach.instantiated.insert(class.name.clone(), class.clone()).is_some() {
            return;
        }
        for supertype in &class.supertypes {
            let subtypes = self.subtypes.entry(supertype.clone()).or_default();
            subtypes.classes.push(class.clone());
            self.pending.append(&mut subtypes.waiting);
            for dispatch in subtypes.dispatches.clone() {
                self.select(class, &dispatch);
            }
        }
    }

    fn dispatch(&mut self, dispatch: &Rc<Dispatch>, site: Site) {
        let symbol = &dispatch.symbol;
        self.add_edge(Some(site), symbol, false);
        if self.reach.dispatches.insert(symbol.clone(), dispatch.clone()).is_some() {
            return;
        }
        if dispatch.admits_arrays() {
            self.method(&dispatch.method, Some((symbol, Guards::empty())));
        }
        let subtypes = self.subtypes.entry(dispatch.receiver.clone()).or_default();
        subtypes.dispatches.push(dispatch.clone());
        for class in subtypes.classes.clone() {
            self.select(&class, dispatch);
        }
    }

    fn select(&mut self, class: &Linked, dispatch: &Dispatch) {
        let Dispatch { receiver, method, symbol, .. } = dispatch;
        match self.classes.select(class, method) {
            Ok(selected) => self.method(&selected, Some((symbol, Guards::empty()))),
            Err(failure) => self.unresolved(&failure, method, receiver),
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
}
