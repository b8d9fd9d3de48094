//! The functions that are optimised together, with the analyses that are kept between passes.
//!
//! A unit is its *entries* and all that they can reach. An entry assumes nothing of its callers, but
//! that its arguments are in the heap. Inside the unit, facts travel along calls.
//!
//! What fields and statics can hold, which types are instantiated and whether anything spawns are
//! facts of a whole module and its host. A unit that is only a [`Part`] of one takes the last two
//! from the [`World`], and assumes nothing of the first. No stack object leaves it, since all that
//! it passes to other code escapes.
//!
//! A module that shares its VM is whole too. The other modules are to it what the host is, but that
//! they also spawn, make fibers, call its exported classes' methods, and extend what is open.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;

use super::analysis::{CallEffects, CallGraph, Outline, Overview, Part, Point, World, Writes};
use crate::ir::{Checks, FuncId, Function, Module, SiteCounts};

/// Each analysis is made when it is first asked for. Code can change only through this type, which
/// forgets what the change may outdate.
pub struct Unit {
    /// The module's declarations, and this unit's own copy of the functions.
    module: Module,
    entries: Vec<FuncId>,
    part: Option<Part>,
    guests: Vec<FuncId>,
    calls: OnceCell<Rc<CallGraph>>,
    effects: OnceCell<CallEffects>,
    outlines: PrimaryMap<FuncId, OnceCell<Outline>>,
}

impl Unit {
    /// A unit of all of `module`. Its entries are the functions that the host or another module can
    /// call.
    pub fn whole(module: &Module, profile: SiteCounts) -> Self {
        Self::new(Module { profile, ..module.clone() }, module.entries(), None)
    }

    /// Says whether the host can interrupt a whole module. A part learns that from its world.
    pub fn interruptible(mut self, is_interruptible: bool) -> Self {
        self.module_mut().is_interruptible = is_interruptible;
        self
    }

    /// A unit of `entry` and the other functions that have bodies in `module`. The `guests` among those
    /// are there only to be inlined, and any call of one that is left goes outside the unit.
    pub fn part(module: Module, entry: FuncId, guests: Vec<FuncId>, world: Arc<World>) -> Self {
        let first_added = module.functions.next_key();
        let part = Part { world, is_inlining: true, first_added };
        Self { guests, ..Self::new(module, vec![entry], Some(part)) }
    }

    fn new(module: Module, entries: Vec<FuncId>, part: Option<Part>) -> Self {
        let outlines = module.functions.keys().map(|_| OnceCell::new()).collect();
        let (guests, calls, effects) = Default::default();
        Self { module, entries, part, guests, calls, effects, outlines }
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    /// A pass may hold on to the graph while it rewrites. It then tells of the code as it was.
    pub fn calls(&self) -> Rc<CallGraph> {
        self.cached_calls().clone()
    }

    fn cached_calls(&self) -> &Rc<CallGraph> {
        self.calls
            .get_or_init(|| Rc::new(CallGraph::new(&self.module, &self.entries, self.part.clone())))
    }

    pub fn effects(&self) -> &CallEffects {
        self.effects.get_or_init(|| CallEffects::new(&self.module, self.cached_calls()))
    }

    /// The answer stays true of the functions that are there now, however they are rewritten.
    pub fn writes(&self) -> Arc<Writes> {
        let calls = self.cached_calls();
        let own = || Arc::new(Writes::new(&self.module, calls));
        calls.world().map_or_else(own, |world| world.writes.clone())
    }

    pub fn outline(&self, id: FuncId) -> &Outline {
        self.outlines[id].get_or_init(|| Outline::new(&self.module.functions[id]))
    }

    /// `explains` says whether analyses keep the reasons for their answers.
    pub fn overview(&self, explains: bool) -> Overview<'_> {
        let (calls, effects) = (self.cached_calls(), self.effects());
        Overview::new(&self.module, calls, effects, |id| self.outline(id), explains)
    }

    /// No kept analysis looks at checks.
    pub fn checks_mut(&mut self, id: FuncId, point: Point) -> &mut Checks {
        let block = &mut self.module.functions[id].blocks[point.block];
        match block.insts.get_mut(point.index) {
            Some(inst) => &mut inst.checks,
            None => &mut block.terminator.checks,
        }
    }

    pub fn function_mut(&mut self, id: FuncId) -> &mut Function {
        self.forget_calls();
        self.outlines[id].take();
        &mut self.module.functions[id]
    }

    pub fn module_mut(&mut self) -> &mut Module {
        self.forget_calls();
        self.outlines.values_mut().for_each(|outline| _ = outline.take());
        &mut self.module
    }

    /// Adds a function that a pass has made of another. `purpose` goes into its name.
    pub fn add_function(&mut self, function: Function, purpose: &str) -> FuncId {
        let is_taken = |name: &String| self.module.functions.values().any(|it| it.name == *name);
        let first = format!("{}, {purpose}", function.name);
        let mut names = std::iter::successors(Some(first), |name| Some(format!("{name}'")));
        let name = names.find(|name| !is_taken(name)).expect("the names never end");
        self.forget_calls();
        self.outlines.push(OnceCell::new());
        self.module.functions.push(Function { name, exported: false, ..function })
    }

    /// No dispatch becomes a direct call after this.
    pub fn end_inlining(&mut self) {
        if let Some(part) = self.part.as_mut().filter(|part| part.is_inlining) {
            part.is_inlining = false;
            for id in std::mem::take(&mut self.guests) {
                let guest = self.function_mut(id);
                *guest = guest.declaration();
            }
            self.forget_calls();
        }
    }

    pub fn into_module(self) -> Module {
        self.module
    }

    fn forget_calls(&mut self) {
        self.calls.take();
        self.effects.take();
    }
}
