//! The functions that are optimised together, with the analyses that are kept between passes.
//!
//! A unit is its *entries* and all that they can reach. An entry assumes nothing of its callers, but
//! that its arguments are in the heap. Inside the unit, facts travel along calls.
//!
//! What fields and statics can hold, which types are instantiated and whether anything spawns are
//! facts of a whole module and its host. The passes read them off the unit, so no other code of the
//! module may run beside it, and the only unit that can be made is the whole one.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::PrimaryMap;

use super::analysis::{CallEffects, CallGraph, Outline, Overview, Point};
use crate::ir::{Checks, FuncId, Function, Module};

/// Each analysis is made when it is first asked for. Code can change only through this type, which
/// forgets what the change may outdate.
pub struct Unit {
    /// The module's declarations, and this unit's own copy of the functions.
    module: Module,
    entries: Vec<FuncId>,
    calls: OnceCell<Rc<CallGraph>>,
    effects: OnceCell<CallEffects>,
    outlines: PrimaryMap<FuncId, OnceCell<Outline>>,
}

impl Unit {
    /// Its entries are the functions that the host can call.
    pub fn whole(module: &Module) -> Self {
        Self {
            module: module.clone(),
            entries: module.entry_points().collect(),
            calls: OnceCell::new(),
            effects: OnceCell::new(),
            outlines: module.functions.keys().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn entries(&self) -> &[FuncId] {
        &self.entries
    }

    /// A pass may hold on to it while it rewrites. It then tells of the code as it was.
    pub fn calls(&self) -> Rc<CallGraph> {
        self.kept_calls().clone()
    }

    fn kept_calls(&self) -> &Rc<CallGraph> {
        self.calls.get_or_init(|| Rc::new(CallGraph::new(&self.module, &self.entries)))
    }

    pub fn effects(&self) -> &CallEffects {
        self.effects.get_or_init(|| CallEffects::new(&self.module, self.kept_calls()))
    }

    pub fn outline(&self, id: FuncId) -> &Outline {
        self.outlines[id].get_or_init(|| Outline::new(&self.module.functions[id]))
    }

    /// `explains` says whether analyses keep the reasons for their answers.
    pub fn overview(&self, explains: bool) -> Overview<'_> {
        let (calls, effects) = (self.kept_calls(), self.effects());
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

    pub fn into_module(self) -> Module {
        self.module
    }

    fn forget_calls(&mut self) {
        self.calls.take();
        self.effects.take();
    }
}
