//! Which functions can run, and who calls whom.
//!
//! A dispatch reaches the methods of the classes that reachable code, or the embedder, can
//! instantiate. It is a node of its own between the calls and the methods, so that many calls with
//! many targets make a sum of edges and not a product.
//!
//! Of other modules it assumes only that they extend nothing but open types, and call nothing but
//! entries. So a dispatch on an open-ended type leaves the unit, and what leaves may come back.

use std::sync::Arc;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap, entity_impl};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::control_flow::components;
use super::instances::{allocated_types, host_has_access};
use super::{Point, Use, World};
use crate::ir::{
    Call, Callee, ClassId, ClassKind, FuncId, Function, Module, ObjectSizes, Runner, SelectorId,
};

/// What a call enters: a function, or a dispatch that passes its arguments on to one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Routine(u32);
entity_impl!(Routine, "routine");

impl From<FuncId> for Routine {
    fn from(function: FuncId) -> Self {
        Self::new(function.index())
    }
}

/// A call of any form: plain, catching or tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub caller: FuncId,
    pub point: Point,
}

impl CallSite {
    /// Every call in `function`.
    pub fn all(function: &Function) -> impl Iterator<Item = (Point, &Call)> {
        let terminators = function.blocks.keys().map(|block| Point::terminator(function, block));
        let points = Point::all(function).map(|(point, _)| point).chain(terminators);
        points.filter_map(|point| Some((point, call_at(function, point)?)))
    }

    pub fn call(self, module: &Module) -> &Call {
        call_at(&module.functions[self.caller], self.point).expect("a call site holds a call")
    }

    /// The argument with that index, as the call passes it.
    pub fn argument(self, module: &Module, index: usize) -> Use {
        Use { function: self.caller, point: self.point, value: self.call(module).args[index] }
    }
}

fn call_at(function: &Function, point: Point) -> Option<&Call> {
    match point.inst(function) {
        Some(inst) => inst.op.effects().calls,
        None => function.blocks[point.block].terminator.exit.call(),
    }
}

/// A method, and the declared class of the receivers that it is called on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Dispatch {
    selector: SelectorId,
    receiver: ClassId,
}

impl Dispatch {
    fn of(function: &Function, selector: SelectorId, call: &Call) -> Self {
        let receiver = function.ty(call.args[0]).as_class().unwrap_or(ClassId::OBJECT);
        Self { selector, receiver }
    }
}

/// What makes a unit only a part of its module. Its functions are those that have bodies.
///
/// A dispatch goes to whatever code each method has by then, so it always leaves such a unit.
#[derive(Clone)]
pub struct Part {
    pub world: Arc<World>,
    /// Whether dispatches may yet become direct calls. Until then they keep their targets reachable.
    /// Afterwards each function that is left is an entry, since all its callers will get its code.
    pub is_inlining: bool,
    /// The functions from this one on were added by a pass, and have no callers outside.
    pub first_added: FuncId,
}

/// The graph covers reachable code only. A `spawn` or a `fiber` makes its function reachable, but
/// is no call.
#[derive(Default)]
pub struct CallGraph {
    /// The routines from this index on are dispatches.
    function_count: usize,
    dispatches: IndexSet<Dispatch, FxBuildHasher>,
    reachable: Vec<FuncId>,
    part: Option<Part>,
    is_threaded: bool,
    outside: EntitySet<FuncId>,
    /// The methods that have a dispatch which may enter another module.
    open_selectors: EntitySet<SelectorId>,
    entries: EntitySet<FuncId>,
    spawned: EntitySet<FuncId>,
    instances: SecondaryMap<ClassId, Vec<ClassId>>,
    callees: SecondaryMap<Routine, Vec<Routine>>,
    callers: SecondaryMap<Routine, Vec<Routine>>,
    sites: SecondaryMap<Routine, Vec<CallSite>>,
    components: Vec<Vec<Routine>>,
    recursive: EntitySet<Routine>,
}

impl CallGraph {
    pub fn new(module: &Module, entries: &[FuncId], part: Option<Part>) -> Self {
        let mut graph = Reachability::run(module, entries, part);
        graph.reachable.sort_unstable();

        let components = graph.find_components();
        for members in &components {
            if members.len() > 1 || graph.callees[members[0]].contains(&members[0]) {
                graph.recursive.extend(members.iter().copied());
            }
        }
        graph.components = components;
        if module.shares_vm && graph.part.is_none() {
            graph.recursive.extend(graph.on_cycles_through_others(module));
        }
        if let Some(world) = graph.part.as_ref().map(|part| part.world.clone()) {
            let written_as = |id: FuncId| module.sites[module.functions[id].origin.site].function;
            let ids = graph.reachable.iter().copied();
            graph.recursive.extend(
                ids.filter(|&id| world.calls.is_recursive(written_as(id))).map(Routine::from),
            );
        }
        graph
    }

    /// A unit may be a few functions of thousands, so this numbers only the routines that can run.
    fn find_components(&self) -> Vec<Vec<Routine>> {
        let dispatches = (self.function_count..).map(Routine::new).take(self.dispatches.len());
        let routines: Vec<_> =
            self.reachable.iter().map(|&id| id.into()).chain(dispatches).collect();
        let number = |routine: &Routine| {
            Routine::new(routines.binary_search(routine).expect("a callee can run"))
        };
        let edges = routines.iter().enumerate().flat_map(|(caller, &routine)| {
            self.callees[routine].iter().map(move |callee| (Routine::new(caller), number(callee)))
        });
        let mut found = components(routines.len(), edges);
        found.iter_mut().flatten().for_each(|member| *member = routines[member.index()]);
        found
    }

    /// The routines that another module can call, directly or not, and that can call one.
    fn on_cycles_through_others(&self, module: &Module) -> Vec<Routine> {
        let others = Routine::new(self.function_count + self.dispatches.len());
        let mut edges = Vec::new();
        for (caller, callees) in self.callees.iter() {
            edges.extend(callees.iter().map(|&callee| (caller, callee)));
        }
        for &id in &self.reachable {
            let function = &module.functions[id];
            let enters_other = |callee| {
                matches!(callee, Callee::Function(_) | Callee::Method(_))
                    && self.leaves_unit(callee)
            };
            if CallSite::all(function).any(|(_, call)| enters_other(call.callee)) {
                edges.push((id.into(), others));
            }
            let may_be_method = function.signature.params.iter().any(|ty| ty.is_reference());
            if self.entries.contains(id) && (function.exported || may_be_method) {
                edges.push((others, id.into()));
            }
        }
        let mut all = components(others.index() + 1, edges.iter().copied()).into_iter();
        let cycle = all.find(|members| members.contains(&others)).unwrap_or_default();
        cycle.into_iter().filter(|&member| member != others).collect()
    }

    /// The functions that can run, in the module's order.
    pub fn reachable(&self) -> &[FuncId] {
        &self.reachable
    }

    /// Whether code outside the unit can call `function`.
    pub fn is_entry(&self, function: FuncId) -> bool {
        let is_written = |part: &Part| !part.is_inlining && function < part.first_added;
        self.entries.contains(function) || self.part.as_ref().is_some_and(is_written)
    }

    /// The facts of the whole module, if the unit is only a part of it.
    pub fn world(&self) -> Option<&World> {
        self.part.as_ref().map(|part| &*part.world)
    }

    /// The parts of a module share one table of sizes, which takes longer to find than a small part
    /// to compile.
    pub fn object_sizes(&self, module: &Module) -> Arc<ObjectSizes> {
        self.world().map_or_else(|| ObjectSizes::new(module).into(), |world| world.sizes.clone())
    }

    /// Whether the call may run code of which the unit knows nothing.
    pub fn leaves_unit(&self, callee: Callee) -> bool {
        match callee {
            Callee::Function(function) => self.outside.contains(function),
            Callee::Extern(_) | Callee::Switch(_) => true,
            Callee::Method(selector) => {
                self.part.is_some() || self.open_selectors.contains(selector)
            }
        }
    }

    /// The methods whose dispatches may enter another module.
    pub fn open_selectors(&self) -> impl Iterator<Item = SelectorId> {
        self.open_selectors.iter()
    }

    fn follows_dispatches(&self) -> bool {
        self.part.as_ref().is_none_or(|part| part.is_inlining)
    }

    /// Whether a second thread can exist, or can interrupt the first.
    pub fn is_threaded(&self) -> bool {
        self.world().map_or(self.is_threaded, |world| world.is_threaded)
    }

    /// Whether a thread or a fiber starts with `function`.
    pub fn is_spawned(&self, function: FuncId) -> bool {
        self.spawned.contains(function)
    }

    /// The instantiated classes that convert to the class or interface `class`. If that is
    /// open-ended, other modules may have more.
    pub fn instances(&self, class: ClassId) -> &[ClassId] {
        &self.world().map_or(self, |world| &world.calls).instances[class]
    }

    /// What `call`, which is in the reachable `function`, enters. `None` if it leaves the unit.
    pub fn routine(&self, function: &Function, call: &Call) -> Option<Routine> {
        self.possible_routine(function, call).filter(|_| !self.leaves_unit(call.callee))
    }

    /// As [`Self::routine`], but also for a dispatch that inlining may yet keep within the unit.
    pub fn possible_routine(&self, function: &Function, call: &Call) -> Option<Routine> {
        match call.callee {
            Callee::Function(callee) => (!self.outside.contains(callee)).then(|| callee.into()),
            Callee::Extern(_) | Callee::Switch(_) => None,
            Callee::Method(_) if !self.follows_dispatches() => None,
            Callee::Method(selector) => {
                let index = self.dispatches.get_index_of(&Dispatch::of(function, selector, call));
                Some(Routine::new(self.function_count + index.expect("the call is reachable")))
            }
        }
    }

    /// The function that `routine` is, unless it is a dispatch.
    pub fn function(&self, routine: Routine) -> Option<FuncId> {
        (routine.index() < self.function_count).then(|| FuncId::new(routine.index()))
    }

    /// The method that `routine` dispatches on, unless it is a function.
    pub fn selector(&self, routine: Routine) -> Option<SelectorId> {
        Some(self.dispatches[routine.index().checked_sub(self.function_count)?].selector)
    }

    /// What a function calls, or the functions that a dispatch can choose. Each comes once.
    pub fn callees(&self, routine: Routine) -> &[Routine] {
        &self.callees[routine]
    }

    /// The functions that call `routine`, and the dispatches that can choose it. Each comes once.
    pub fn callers(&self, routine: Routine) -> &[Routine] {
        &self.callers[routine]
    }

    /// The dispatches that can choose `routine`.
    pub fn dispatches_to(&self, routine: Routine) -> impl Iterator<Item = Routine> {
        self.callers[routine].iter().copied().filter(|&caller| self.function(caller).is_none())
    }

    /// Whether nothing enters `function` but its [`Self::sites`].
    pub fn has_only_direct_callers(&self, function: FuncId) -> bool {
        !self.is_entry(function)
            && !self.is_spawned(function)
            && self.dispatches_to(function.into()).next().is_none()
    }

    /// The calls that enter `routine` itself, and not through a dispatch.
    pub fn sites(&self, routine: Routine) -> &[CallSite] {
        &self.sites[routine]
    }

    /// The strongly connected components, callees before their callers.
    pub fn components(&self) -> &[Vec<Routine>] {
        &self.components
    }

    /// Whether `function` is on a cycle of calls, tail calls included, which may leave the unit.
    pub fn is_recursive(&self, function: FuncId) -> bool {
        self.recursive.contains(function.into())
    }
}

/// Rapid type analysis: functions, classes and dispatches each make more of the others reachable.
struct Reachability<'m> {
    module: &'m Module,
    graph: CallGraph,
    reached: EntitySet<FuncId>,
    edges: FxHashSet<(Routine, Routine)>,
    instantiated: EntitySet<ClassId>,
    /// For each class or interface, the dispatches that have it as their receiver.
    dispatches: SecondaryMap<ClassId, Vec<(Routine, SelectorId)>>,
}

impl<'m> Reachability<'m> {
    fn run(module: &'m Module, entries: &[FuncId], part: Option<Part>) -> CallGraph {
        let mut search = Self {
            module,
            graph: CallGraph {
                function_count: module.functions.len(),
                part,
                is_threaded: module.is_interruptible || module.shares_vm,
                ..CallGraph::default()
            },
            reached: EntitySet::new(),
            edges: FxHashSet::default(),
            instantiated: EntitySet::new(),
            dispatches: SecondaryMap::new(),
        };
        let outside = module.functions.iter().filter(|(_, function)| !function.has_body());
        search.graph.outside.extend(outside.map(|(id, _)| id));
        search.graph.entries.extend(entries.iter().copied());
        entries.iter().for_each(|&function| search.reach(function));
        if search.graph.part.is_none() && host_has_access(module) {
            let classes = module.classes.iter().filter(|(_, class)| class.kind == ClassKind::Class);
            classes.for_each(|(class, _)| search.instantiate(class));
        }
        let mut scanned = 0;
        while let Some(&function) = search.graph.reachable.get(scanned) {
            search.scan(function);
            scanned += 1;
        }
        search.graph
    }

    fn reach(&mut self, function: FuncId) {
        if self.reached.insert(function) {
            self.graph.reachable.push(function);
        }
    }

    fn scan(&mut self, caller: FuncId) {
        let function = &self.module.functions[caller];
        // A part takes its classes from the world, and its threads start through slots.
        if self.graph.part.is_none() {
            for class in allocated_types(function).filter_map(|ty| ty.as_class()) {
                self.instantiate(class);
            }
            self.graph.is_threaded |= function.starts(Runner::Thread);
            for function in function.insts().filter_map(|inst| inst.op.effects().spawns) {
                if !self.graph.outside.contains(function) {
                    self.graph.spawned.insert(function);
                    self.reach(function);
                }
            }
        }
        for (point, call) in CallSite::all(function) {
            if let Callee::Method(selector) = call.callee
                && self.graph.follows_dispatches()
            {
                self.add_dispatch(Dispatch::of(function, selector, call));
            }
            if let Some(callee) = self.graph.possible_routine(function, call) {
                self.graph.sites[callee].push(CallSite { caller, point });
                self.connect(caller.into(), callee);
            }
        }
    }

    fn connect(&mut self, caller: Routine, callee: Routine) {
        if self.edges.insert((caller, callee)) {
            self.graph.callees[caller].push(callee);
            self.graph.callers[callee].push(caller);
        }
        if let Some(function) = self.graph.function(callee) {
            self.reach(function);
        }
    }

    fn instantiate(&mut self, class: ClassId) {
        if !self.instantiated.insert(class) {
            return;
        }
        let module = self.module;
        for above in module.classes.supertypes(class) {
            self.graph.instances[above].push(class);
            for (routine, selector) in self.dispatches[above].clone() {
                self.add_target(routine, selector, class);
            }
        }
    }

    fn add_dispatch(&mut self, dispatch: Dispatch) {
        let (index, is_new) = self.graph.dispatches.insert_full(dispatch);
        if is_new {
            if self.module.is_open_ended(dispatch.receiver) {
                self.graph.open_selectors.insert(dispatch.selector);
            }
            let routine = Routine::new(self.graph.function_count + index);
            self.dispatches[dispatch.receiver].push((routine, dispatch.selector));
            for class in self.graph.instances(dispatch.receiver).to_vec() {
                self.add_target(routine, dispatch.selector, class);
            }
        }
    }

    fn add_target(&mut self, dispatch: Routine, selector: SelectorId, class: ClassId) {
        match self.module.implementation(class, selector) {
            Some(method) if self.graph.outside.contains(method) => {
                self.graph.open_selectors.insert(selector);
            }
            Some(method) => self.connect(dispatch, method.into()),
            None => {}
        }
    }
}
