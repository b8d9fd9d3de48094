//! Narrows the candidates to those that can be replaced soundly, and with a gain.
//!
//! Candidates that pass an object to each other form a web, which gains or loses as a whole. Giving
//! up on one candidate makes others escape, so the analysis is repeated until nothing objects.

use std::collections::BTreeMap;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use petgraph::unionfind::UnionFind;

use super::flow::{Events, StartStates, VirtualFlow};
use super::report::ReplacementLog;
use super::shapes::{self, Candidates};
use super::transfer::{Action, Escape, Transfer};
use crate::ir::{Block, Function, Module, Origin, Value};
use crate::opt::analysis::{
    Chain, ControlFlow, Definitions, Fact, Liveness, Loops, Step, cold_blocks, table,
};

const MAX_ATTEMPTS: usize = 6;
/// After so many attempts, an object that cannot be built takes its whole web with it.
const PATIENT_ATTEMPTS: usize = 2;
/// Each build is a copy of the allocation and its stores.
const MAX_BUILDS_PER_ALLOCATION: usize = 4;
/// Builds in cold blocks cost little but their bytes.
const MAX_COLD_BUILDS_PER_ALLOCATION: usize = 16;

pub struct ReplacementPlan {
    /// Each candidate is virtual where it is defined.
    pub candidates: Candidates,
    pub definitions: Definitions,
    pub events: SecondaryMap<Block, Events>,
}

impl ReplacementPlan {
    /// `None` if there is nothing to replace.
    pub fn find(module: &Module, function: &Function, report: &mut ReplacementLog) -> Option<Self> {
        let mut candidates = Candidates::new();
        let mut origins = Vec::new();
        for (inst, object, shape) in shapes::allocations(module, function) {
            match shape {
                Ok(shape) => {
                    candidates.insert(object, shape);
                    origins.push((object, inst.origin));
                }
                Err(why) => report.explain(inst.origin, vec![Step::new(inst.origin, why)]),
            }
        }
        candidates.first_key_value()?;
        let control = ControlFlow::new(function);
        let definitions = Definitions::new(function, &control);
        shapes::spread(module, function, &control, &definitions, &mut candidates);
        let explain_all = |candidates: &Candidates,
                           kept: bool,
                           fact: Fact,
                           report: &mut ReplacementLog| {
            for &(_, origin) in origins.iter().filter(|(o, _)| candidates.contains_key(o) == kept) {
                report.explain(origin, vec![Step::new(origin, fact.clone())]);
            }
        };
        explain_all(&candidates, false, Fact::OtherType, report);

        let mut is_candidate = table(function.values.len());
        candidates.keys().for_each(|&name| is_candidate[name] = true);
        let liveness = Liveness::of(function, &control, &definitions, |value| {
            Some(definitions.original(value)).filter(|&name| is_candidate[name])
        });
        let loops = Loops::find(function, &control);
        let cold = cold_blocks(module, function, &control);
        for attempt in 0..MAX_ATTEMPTS {
            candidates.first_key_value()?;
            let transfer =
                Transfer { module, function, definitions: &definitions, candidates: &candidates };
            let flow = VirtualFlow { transfer, control: &control, liveness: &liveness };
            let Some(starts) = flow.solve() else { break };
            let mut events = table(function.blocks.len());
            control.order().iter().for_each(|&block| events[block] = flow.events(block, &starts));
            drop_ordinary_parameters(function, &starts, &mut candidates);

            let webs = webs(function, &events, &candidates, &loops, &cold);
            let refused: Vec<_> = webs.iter().flat_map(|web| web.judge(attempt, report)).collect();
            if refused.is_empty() {
                return (!candidates.is_empty()).then_some(Self {
                    candidates,
                    definitions,
                    events,
                });
            }
            refused.iter().for_each(|name| _ = candidates.remove(name));
        }
        explain_all(&candidates, true, Fact::OutOfBudget, report);
        None
    }
}

fn drop_ordinary_parameters(
    function: &Function,
    starts: &StartStates,
    candidates: &mut Candidates,
) {
    for (block, data) in function.blocks.iter() {
        let is_virtual = |param| starts[block].as_ref().is_some_and(|s| s.contains_key(param));
        data.params
            .iter()
            .filter(|param| !is_virtual(param))
            .for_each(|p| _ = candidates.remove(p));
    }
}

#[derive(Default)]
struct Web {
    names: Vec<Value>,
    allocations: Vec<Origin>,
    builds: Vec<Step>,
    /// How many of those are in cold blocks.
    cold_builds: usize,
    /// The builds that are impossible.
    failures: Vec<(Value, Chain)>,
    /// Whether some path builds nothing.
    saves_allocation: bool,
    /// In how many loops the deepest virtual access is, and the deepest build.
    access_depth: u32,
    build_depth: u32,
}

impl Web {
    fn add_build(&mut self, escape: &Escape, candidates: &Candidates, depth: u32) {
        let Escape { name, object, cause } = escape;
        self.builds.push(cause.clone());
        self.build_depth = self.build_depth.max(depth);
        if let Some(obstacle) = object.obstacle(&candidates[name]) {
            self.failures.push((*name, vec![cause.clone(), Step::new(cause.origin, obstacle)]));
        }
    }

    /// The candidates to give up.
    fn judge(&self, attempt: usize, report: &mut ReplacementLog) -> Vec<Value> {
        let mut reason: Chain = self.builds.first().cloned().into_iter().collect();
        let mut refused = Vec::new();
        if let Some((_, chain)) = self.failures.first() {
            reason = chain.clone();
            refused = match attempt {
                ..PATIENT_ATTEMPTS => self.failures.iter().map(|&(name, _)| name).collect(),
                _ => self.names.clone(),
            };
        } else if !self.pays() && self.pays_if_cold() {
            reason.extend(reason.first().map(|build| Step::new(build.origin, Fact::ColdBlock)));
        } else if !self.pays() {
            refused = self.names.clone();
        }
        self.allocations.iter().for_each(|&origin| report.explain(origin, reason.clone()));
        refused
    }

    fn pays_if_cold(&self) -> bool {
        self.cold_builds == self.builds.len()
            && self.cold_builds <= self.allocations.len() * MAX_COLD_BUILDS_PER_ALLOCATION
            && self.saves_allocation
    }

    fn pays(&self) -> bool {
        let gains = self.saves_allocation || self.access_depth > self.build_depth;
        self.builds.is_empty()
            || (gains && self.builds.len() <= self.allocations.len() * MAX_BUILDS_PER_ALLOCATION)
    }
}

fn webs(
    function: &Function,
    events: &SecondaryMap<Block, Events>,
    candidates: &Candidates,
    loops: &Loops,
    cold: &EntitySet<Block>,
) -> Vec<Web> {
    let mut sets = UnionFind::new(function.values.len());
    for &(from, to) in events.values().flat_map(|events| &events.moves) {
        sets.union(from.index(), to.index());
    }
    let key = |name: Value| sets.find(name.index());
    let mut webs = BTreeMap::<usize, Web>::new();
    candidates.keys().for_each(|&name| webs.entry(key(name)).or_default().names.push(name));
    for (block, data) in function.blocks.iter() {
        let (events, depth) = (&events[block], loops.depth(block));
        for (&index, &(name, action)) in &events.actions {
            let web = webs.entry(key(name)).or_default();
            match action {
                Action::Allocate => web.allocations.push(data.insts[index].origin),
                Action::Read(_) | Action::Write(..) => {
                    web.access_depth = web.access_depth.max(depth)
                }
                Action::Answer(_) | Action::TestNull(_) | Action::DeferFence | Action::Drop => {}
            }
        }
        for (_, escape) in events.builds.iter().chain(&events.edge_builds) {
            let web = webs.entry(key(escape.name)).or_default();
            web.add_build(escape, candidates, depth);
            web.cold_builds += usize::from(cold.contains(block));
        }
        for &name in &events.discarded {
            webs.entry(key(name)).or_default().saves_allocation = true;
        }
    }
    webs.into_values().collect()
}
