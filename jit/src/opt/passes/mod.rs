//! The pipeline from a verified module to what is lowered.

mod bodies;
mod cleanup;
mod decisions;
mod element_class;
mod elisions;
mod fold;
mod generational;
mod heap_check;
mod immortals;
mod inline;
pub mod locks;
mod loops;
mod narrow;
mod nullness;
mod obstacles;
#[cfg(test)]
pub mod planted;
pub mod polls;
mod remembered;
mod scalar;
mod selection;
mod selects;
pub mod ssa;
mod stack;
pub mod tails;
#[cfg(test)]
mod tests;
mod wording;

use std::time::{Duration, Instant};

pub use decisions::{Decision, Decisions, Verdict};
pub use obstacles::{Birth, Obstacle};
pub use selection::{Pass, PassSet};

use crate::Error;
use crate::ir::{FuncId, Function, Module};
use crate::opt::Unit;
use crate::opt::analysis::CallEffects;

/// One step of the pipeline. It leaves the module in SSA form, with no unreachable blocks.
enum Stage {
    EndOfInlining,
    /// Lowering needs it, so it runs whatever passes are chosen.
    Always(&'static str, fn(&mut Unit)),
    Chosen(Pass, fn(&mut Unit, &mut Decisions)),
    /// A chosen pass that has less to do if certain others have run.
    Informed(Pass, fn(&mut Unit, &mut Decisions, PassSet)),
    /// A step that comes with a chosen pass, but has its own place.
    With(Pass, &'static str, fn(&mut Unit)),
}

const PIPELINE: &[Stage] = &[
    Stage::Always("ssa", ssa::run),
    Stage::Always("element-class", element_class::run),
    Stage::Always("narrow", narrow::run),
    Stage::With(Pass::Inline, "locks", locks::run),
    Stage::Chosen(Pass::Inline, inline::run),
    Stage::EndOfInlining,
    // Polls are safepoints: they come after inlining, and before anything asks what can collect.
    Stage::Always("polls", polls::run),
    Stage::Chosen(Pass::Nullness, nullness::run),
    Stage::Chosen(Pass::Scalar, scalar::run),
    Stage::Chosen(Pass::Loops, loops::run),
    Stage::Chosen(Pass::Stack, stack::run),
    Stage::Chosen(Pass::HeapCheck, heap_check::run),
    Stage::Chosen(Pass::Generational, generational::run),
    Stage::Informed(Pass::Fold, fold::run),
    Stage::Chosen(Pass::Remembered, remembered::run),
    Stage::With(Pass::Inline, "selects", selects::run),
];

/// A unit that is ready for lowering.
#[derive(Clone, Debug)]
pub struct Optimized {
    /// In SSA form. The passes leave functions that cannot run as they are.
    pub module: Module,
    /// The functions that can run, in the module's order.
    pub reachable: Vec<FuncId>,
    /// The effects of calls, as the lowering must see them.
    pub effects: CallEffects,
    pub passes: PassSet,
    /// The record is empty unless the unit comes from [`run_explained`].
    pub decisions: Decisions,
    /// How long each stage took, in the order that they ran.
    pub timings: Vec<(&'static str, Duration)>,
}

impl Optimized {
    pub fn functions(&self) -> Vec<(FuncId, &Function)> {
        self.reachable.iter().map(|&id| (id, &self.module.functions[id])).collect()
    }
}

/// Runs the mandatory stages and the chosen passes on a unit of a verified module.
pub fn run(unit: Unit, passes: PassSet) -> Result<Optimized, Error> {
    run_with(unit, passes, Decisions::ignored())
}

/// [`run`], with the record of its decisions. The passes are repeatable, so the code is the same.
pub fn run_explained(unit: Unit, passes: PassSet) -> Result<Optimized, Error> {
    run_with(unit, passes, Decisions::recorded())
}

fn run_with(mut unit: Unit, passes: PassSet, mut decisions: Decisions) -> Result<Optimized, Error> {
    let mut timings = Vec::new();
    for stage in PIPELINE {
        let started = Instant::now();
        let name = match *stage {
            Stage::EndOfInlining => {
                unit.end_inlining();
                continue;
            }
            Stage::Always(name, run) => {
                run(&mut unit);
                name
            }
            Stage::Chosen(pass, run) if passes.contains(pass) => {
                run(&mut unit, &mut decisions);
                pass.name()
            }
            Stage::Informed(pass, run) if passes.contains(pass) => {
                run(&mut unit, &mut decisions, passes);
                pass.name()
            }
            Stage::With(pass, name, run) if passes.contains(pass) => {
                run(&mut unit);
                name
            }
            Stage::Chosen(..) | Stage::Informed(..) | Stage::With(..) => continue,
        };
        timings.push((name, started.elapsed()));
        if cfg!(debug_assertions) {
            crate::ir::verify::ssa(unit.module())
                .map_err(|error| Error::Fault(format!("invalid IR after `{name}`: {error}")))?;
        }
    }
    #[cfg(test)]
    planted::change_checks(unit.module_mut());
    Ok(Optimized {
        reachable: unit.calls().reachable().to_vec(),
        effects: CallEffects::for_lowering(unit.module(), &unit.calls()),
        module: unit.into_module(),
        passes,
        decisions,
        timings,
    })
}
