//! Tells callers apart: those that pass a kept object get a copy of the callee, which can rely on that.
//!
//! A parameter is kept only if every call makes it so. A copy has only such calls, so its barriers on
//! that parameter go, while the function as written keeps them for the other callers.

use std::collections::{BTreeMap, BTreeSet};

use super::Survey;
use crate::ir::{Callee, Exit, FuncId, Function, Heat, Op};
use crate::opt::Unit;
use crate::opt::analysis::{CallSite, Definition, Loops, Overview};

/// The largest function that is copied, and all the copies together, in instructions.
const MAX_SIZE: usize = 400;
const BUDGET: usize = 4000;

/// A function, and the index of one of its parameters.
type Parameter = (FuncId, usize);

/// The copies so far, each of which is for one parameter.
#[derive(Default)]
pub struct Copies {
    made: BTreeMap<Parameter, FuncId>,
    size: usize,
}

/// The calls that are to go to a copy.
pub type Redirections = Vec<(Parameter, Vec<CallSite>)>;

impl Copies {
    pub(super) fn plan(&mut self, overview: &Overview, survey: &Survey) -> Redirections {
        let mut plan = Vec::new();
        for (id, index) in wanting(overview, survey) {
            let sites = overview.calls.sites(id.into()).iter().copied();
            let kept: Vec<_> = sites
                .filter(|&site| survey.kept.holds(site.argument(overview.module, index)))
                .collect();
            let size = overview.body(id).size();
            if !self.made.contains_key(&(id, index)) {
                let fits = size <= MAX_SIZE && self.size + size <= BUDGET;
                if !fits || !kept.iter().any(|&site| is_hot(overview, site)) {
                    continue;
                }
                self.size += size;
            }
            // Each call is redirected once in a round.
            if !kept.is_empty() && plan.last().is_none_or(|&((last, _), _)| last != id) {
                plan.push(((id, index), kept));
            }
        }
        plan
    }

    pub fn apply(&mut self, unit: &mut Unit, plan: Redirections) {
        for (parameter @ (id, _), sites) in plan {
            let copy = *self.made.entry(parameter).or_insert_with(|| {
                unit.add_function(unit.module().functions[id].clone(), "for new objects")
            });
            for CallSite { caller, point } in sites {
                let data = &mut unit.function_mut(caller).blocks[point.block];
                match (
                    data.insts.get_mut(point.index).map(|it| &mut it.op),
                    &mut data.terminator.exit,
                ) {
                    (Some(Op::Call(call)), _)
                    | (None, Exit::TryCall { call, .. } | Exit::TailCall(call)) => {
                        call.callee = Callee::Function(copy);
                    }
                    _ => unreachable!("a call site holds a call"),
                }
            }
        }
    }
}

/// The parameters that are not kept, and that are the target of a barrier, or are passed on to one.
fn wanting(overview: &Overview, survey: &Survey) -> BTreeSet<Parameter> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<_> = survey.barriers.iter().map(|barrier| barrier.target).collect();
    while let Some(at) = pending.pop() {
        let definitions = overview.body(at.function).definitions;
        if let Some(Definition::Parameter(Function::ENTRY, index)) =
            definitions.of(definitions.original(at.value))
            && !survey.kept.holds(at)
            && found.insert((at.function, index))
        {
            let sites = overview.calls.sites(at.function.into()).iter();
            pending.extend(sites.map(|site| site.argument(overview.module, index)));
        }
    }
    found
}

fn is_hot(overview: &Overview, site: CallSite) -> bool {
    let body = overview.body(site.caller);
    match overview.module.heat(site.point.origin(body.function)) {
        Heat::Unknown => {
            overview.calls.is_recursive(site.caller)
                || Loops::find(body.function, body.flow).repeats(site.point.block)
        }
        heat => heat == Heat::Hot,
    }
}
