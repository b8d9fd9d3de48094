//! Chooses the functions of a unit: a hot one, and those that may be worth inlining into it.
//!
//! The others stay outside, and are called through their slots. Each has a unit of its own once it is
//! hot. The likeliest callees come first, until the unit has had its share of instructions.
//!
//! A callee that has optimised code already, or that has hardly run, is a *guest*: it is there only to
//! be inlined, and the unit makes no code for it.

use std::collections::BinaryHeap;

use super::{Start, TieredCompiler, lock};
use crate::ir::{Call, Callee, FuncId, Function, Heat, Hint, Module, Origin};
use crate::opt::analysis::{
    CallSite, ControlFlow, Loops, World, cold_blocks, failing_blocks, rare_blocks,
};

/// A unit may have this many instructions besides those of the hot function.
const BUDGET: usize = 3000;

/// The sizes of the largest callees that join a unit.
mod limit {
    /// This limit is for a call in code that is cold or that fails. The callee must call nothing itself.
    pub const COLD: usize = 12;
    /// This limit is for a callee that has optimised code already.
    pub const OPTIMIZED: usize = 150;
    /// This limit is for a call that has not run, in a function that may only just have begun.
    pub const UNRUN: usize = 30;
    /// This limit is for what a loop calls before it has run, since that may be the program's next phase.
    pub const NEXT_PHASE: usize = 250;
    pub const ANY: usize = 500;
}

/// A dispatch that has met nothing is followed only if it has at most so many targets.
const MAX_UNSEEN_TARGETS: usize = 3;

pub struct Selection<'a> {
    compiler: &'a TieredCompiler,
    world: &'a World,
    /// Only the chosen functions have bodies in it.
    module: Module,
    /// How often a call ran, the largest callee that it is worth, and its callee.
    candidates: BinaryHeap<(u64, usize, FuncId)>,
}

impl<'a> Selection<'a> {
    pub fn new(compiler: &'a TieredCompiler, world: &'a World, declarations: Module) -> Self {
        Self { compiler, world, module: declarations, candidates: BinaryHeap::new() }
    }

    /// Starts from the function `id`, or from a new one that is made of a part of it.
    pub fn add_root(&mut self, id: FuncId, part: Option<Function>) -> FuncId {
        let Some(part) = part else {
            self.add(id, false);
            return id;
        };
        self.add_counts(id);
        let root = self.module.functions.push(part);
        self.follow_calls(root, false);
        root
    }

    /// Gives the unit's module, and its guests.
    pub fn finish(mut self) -> (Module, Vec<FuncId>) {
        let (mut budget, mut guests) = (BUDGET, Vec::new());
        while let Some((_, limit, id)) = self.candidates.pop() {
            let written = &self.compiler.module.functions[id];
            let size = written.inst_count() + written.blocks.len();
            let is_settled = || lock(&self.compiler.installer).is_settled(Start::of(id));
            let is_worth_it = match written.hint {
                Some(hint) => hint == Hint::Inline,
                None if limit == limit::COLD => {
                    size <= limit && CallSite::all(written).next().is_none()
                }
                None => size <= limit && (size <= limit::OPTIMIZED || !is_settled()),
            };
            if !self.module.functions[id].has_body() && size <= budget && is_worth_it {
                budget -= size;
                guests.extend((is_settled() || !self.compiler.is_warm(id)).then_some(id));
                self.add(id, limit == limit::NEXT_PHASE);
            }
        }
        (self.module, guests)
    }

    fn add(&mut self, id: FuncId, is_next_phase: bool) {
        self.module.functions[id] = self.compiler.module.functions[id].clone();
        self.add_counts(id);
        self.follow_calls(id, is_next_phase);
    }

    fn add_counts(&mut self, id: FuncId) {
        let (written, counted) =
            (&self.compiler.module.functions[id], self.compiler.counts().of(id));
        for counted in self.compiler.saved_counts.get(&id).into_iter().chain([&counted]) {
            self.module.profile.add(written, counted);
        }
        if !self.compiler.saved_counts.contains_key(&id) {
            let failing = failing_blocks(written, &ControlFlow::new(written));
            let usual = written.blocks.iter().filter(|&(block, _)| !failing.contains(block));
            self.module.profile.doubt(usual.map(|(_, data)| data));
        }
    }

    fn follow_calls(&mut self, id: FuncId, is_next_phase: bool) {
        let function = &self.module.functions[id];
        let flow = ControlFlow::new(function);
        let rare = rare_blocks(function, &flow, &cold_blocks(&self.module, function, &flow));
        let (loops, mut found) = (Loops::find(function, &flow), Vec::new());
        for (point, call) in CallSite::all(function) {
            let origin = point.origin(function);
            let is_cold = rare.contains(point.block) || self.module.heat(origin) == Heat::Seldom;
            let limit = |runs| match runs {
                _ if is_cold => limit::COLD,
                1.. => limit::ANY,
                0 if is_next_phase || loops.repeats(point.block) => limit::NEXT_PHASE,
                0 => limit::UNRUN,
            };
            let callees = self.callees(function, call, origin).into_iter();
            found.extend(callees.map(|(runs, callee)| (runs, limit(runs), callee)));
        }
        self.candidates.extend(found);
    }

    /// Gives each callee with about how often this call has entered it.
    fn callees(&self, function: &Function, call: &Call, origin: Origin) -> Vec<(u64, FuncId)> {
        let selector = match call.callee {
            Callee::Function(id) => {
                return vec![(self.module.profile.runs(origin.site).unwrap_or(0), id)];
            }
            Callee::Extern(_) | Callee::Switch(_) => return Vec::new(),
            Callee::Method(selector) => selector,
        };
        let target = |class| self.module.implementation(class, selector);
        let met = self.module.profile.classes(origin.site).cloned().unwrap_or_default();
        let named = met.named.iter().filter_map(|&(class, runs)| Some((runs, target(class)?)));
        let mut callees: Vec<_> = named.collect();
        if met.others > 0 || callees.is_empty() {
            // Inlining may yet tell which of them it is.
            let receiver = function.ty(call.args[0]).as_class();
            let instances = receiver.map_or(&[][..], |class| self.world.calls.instances(class));
            let mut targets: Vec<_> = instances.iter().copied().filter_map(target).collect();
            targets.sort_unstable();
            targets.dedup();
            if targets.len() > MAX_UNSEEN_TARGETS {
                targets.retain(|&id| met.others > 0 && self.compiler.counts().calls(id) > 0);
            }
            callees.extend(targets.iter().map(|&id| (met.others / targets.len() as u64, id)));
        }
        callees
    }
}
