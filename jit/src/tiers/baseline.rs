//! The first code of a function: no passes, every check, and counters.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rustc_hash::FxHashMap;
use unbar_runtime::Tier;

use super::installer::NewCode;
use super::{Start, TieredCompiler, lock};
use crate::Error;
use crate::codegen::probes::Probes;
use crate::codegen::{Lowering, Profiling};
use crate::ir::{Block, Callee, FuncId, Function, Module, Value};
use crate::opt::analysis::{ControlFlow, Definitions, Liveness};
use crate::opt::passes::{polls, ssa};

/// Passing its variables may take this many moves for each instruction of a function. Only many loops
/// that each have many live variables use it up, and those that come last then stay in baseline code.
const MOVES_PER_INSTRUCTION: usize = 16;

/// So many functions at most are compiled at one first call.
const MOST_TOGETHER: usize = 64;

impl TieredCompiler {
    /// Gives the address of the function's code, which another thread may have made meanwhile.
    pub(super) fn compile_baseline(&self, id: FuncId) -> Result<usize, Error> {
        let (mut installer, start) = (lock(&self.installer), Start::of(id));
        if let Some(address) = installer.address(start, Tier::Baseline) {
            return Ok(address);
        }
        let began = Instant::now();
        let is_new = |id| installer.address(Start::of(id), Tier::Baseline).is_none();
        let mut ids = first_callees(&self.module, id, is_new);
        ids.sort_unstable();
        let prepared: Vec<_> = ids.iter().map(|&id| self.prepared(id)).collect();
        let functions: Vec<_> = ids.iter().copied().zip(prepared.iter().map(|it| &it.0)).collect();
        let probes = Probes::new(&functions);
        let mut lowering = Lowering {
            first_probe: self.next_probe.fetch_add(probes.list.len(), Relaxed),
            ..Lowering::new(&self.baseline, &self.module, &self.any_effects, functions, &probes)
        };
        let mut code = Vec::with_capacity(ids.len());
        for (&id, (_, profiling)) in ids.iter().zip(&prepared) {
            lowering.profiling = Some(profiling);
            code.push(lowering.compile_function(id, &mut installer.workspace)?);
        }
        let starts = ids.iter().map(|&id| (id, Start::of(id))).collect();
        let new_code = NewCode { tier: Tier::Baseline, start, starts, began, loop_site: None };
        installer.install(self, &lowering, code, new_code)?;
        Ok(installer.address(start, Tier::Baseline).expect("it was just installed"))
    }

    fn prepared(&self, id: FuncId) -> (Function, Profiling) {
        let mut function = self.in_ssa_form(id);
        let profiling = self.profiling(id, &function);
        if self.any_effects.threaded() {
            polls::insert(&mut function, true);
        }
        (function, profiling)
    }

    /// It is the same each time, so both tiers mean the same by a block or a variable.
    pub(super) fn in_ssa_form(&self, id: FuncId) -> Function {
        let mut function = self.module.functions[id].clone();
        ssa::construct(&mut function);
        function
    }

    fn profiling(&self, id: FuncId, function: &Function) -> Profiling {
        // SSA form keeps the reachable blocks, in their order.
        let mut written = self.module.functions[id].reverse_postorder();
        written.sort_unstable();
        let counters = written.into_iter().map(|block| self.counts().words.counter(id, block));
        let period = self.period();
        let loops = period.map(|_| live_variables(function)).unwrap_or_default();
        let most_bytes = super::bounds::baseline_share(&self.module.functions[id]);
        Profiling { counters: counters.collect(), period, loops, most_bytes }
    }
}

/// `id`, and the new functions that it is sure to call, directly or not, before it first branches. Installing
/// code takes the kernel longer than a small function takes to compile, so they are installed as one.
fn first_callees(module: &Module, id: FuncId, is_new: impl Fn(FuncId) -> bool) -> Vec<FuncId> {
    let (mut ids, mut scanned) = (vec![id], 0);
    while let Some(&caller) = ids.get(scanned) {
        let entry = &module.functions[caller].blocks[Function::ENTRY];
        let calls = entry.insts.iter().filter_map(|inst| inst.op.effects().calls);
        for call in calls.chain(entry.terminator.exit.call()) {
            if let Callee::Function(callee) = call.callee
                && ids.len() < MOST_TOGETHER
                && module.functions[callee].has_body()
                && is_new(callee)
                && !ids.contains(&callee)
            {
                ids.push(callee);
            }
        }
        scanned += 1;
    }
    ids
}

/// The loops at which a running frame can go on in better code. Each header comes with its
/// parameters, and then the variables that are live into it.
fn live_variables(function: &Function) -> FxHashMap<Block, Vec<Value>> {
    let flow = ControlFlow::new(function);
    if !flow.has_cycles() {
        return FxHashMap::default();
    }
    let liveness = Liveness::of(function, &flow, &Definitions::new(function, &flow), Some);
    let headers = flow.order().iter().filter(|&&block| flow.latches(block).next().is_some());
    let mut budget = MOVES_PER_INSTRUCTION * (function.inst_count() + function.blocks.len());
    let live_into = |&header: &Block| {
        let params = function.blocks[header].params.iter().copied();
        let live: Vec<_> = params.chain(liveness.only_live_in(header, Function::ENTRY)).collect();
        budget = budget.checked_sub(live.len())?;
        Some((header, live))
    };
    headers.map_while(live_into).collect()
}
