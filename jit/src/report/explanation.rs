//! What became of each allocation and reference store, and why.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::counts::Counters;
use super::reason::remedy;
use super::{BarrierExits, Counts, Reason};
use crate::codegen::probes::ProbeKind;
use crate::ir::{self, Origin, Placement, Site};
use crate::opt::passes::{self, Verdict};
use crate::{Location, Optimization, Pass, Vm};

/// The story of one allocation or reference store. Each inlined copy has its own.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Where it was written.
    #[serde(flatten)]
    pub location: Location,
    /// The inlined calls that this copy came through, innermost first.
    pub inlined_at: Vec<Location>,
    /// What was written there.
    #[serde(flatten)]
    pub subject: Subject,
    /// What is left of it.
    pub outcome: Outcome,
    /// Whether the barrier that is left runs apart from the store, as before its loop.
    pub barrier_moved: bool,
    /// What it adds to the static counts.
    #[serde(rename = "static")]
    pub in_code: Counts,
    /// What it added to the executed counts, if there was a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executed: Option<Counts>,
    /// How often, in that run, its barrier got past every check to a target that had to be
    /// remembered. Unlike the counts, this depends on when collections fell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barrier_work: Option<u64>,
    /// How its barrier ended in that run, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barrier_exits: Option<BarrierExits>,
    /// Why it is left, if it is a barrier or a heap allocation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// A change to the program that would remove its barrier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    /// What each pass made of it, in pipeline order.
    pub decisions: Vec<Decision>,
}

/// The story of one loop. Each inlined copy has its own.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LoopExplanation {
    /// Where the first block of the loop ends, which is mostly its test.
    #[serde(flatten)]
    pub location: Location,
    /// The inlined calls that this copy came through, innermost first.
    pub inlined_at: Vec<Location>,
    /// What [`Pass::Loops`] made of it.
    pub decisions: Vec<Decision>,
}

/// The kind of instruction that is explained.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// A `new`.
    Allocation {
        /// The type that it makes.
        #[serde(rename = "type")]
        ty: String,
    },
    /// A store, `cas` or `arraycopy` of references.
    Store,
    /// Another instruction, at which a pass put a barrier.
    Barrier,
}

/// What the passes left of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// A heap allocation with a limit check.
    Heap,
    /// A heap allocation that shares another's limit check.
    Folded,
    /// An allocation in the frame.
    Stack,
    /// A barrier, at the store or moved away from it.
    Barrier,
    /// A store with no barrier.
    Elided,
    /// Nothing: a pass removed it, or nothing reaches it.
    Removed,
}

impl Outcome {
    /// The costliest thing in one site's static counts.
    pub fn of(counts: &Counts) -> Self {
        let costliest_first = [
            (counts.tlab_checks, Self::Heap),
            (counts.heap_allocations, Self::Folded),
            (counts.stack_allocations, Self::Stack),
            (counts.barriers, Self::Barrier),
            (counts.stores, Self::Elided),
        ];
        let found = costliest_first.into_iter().find(|&(count, _)| count > 0);
        found.map_or(Self::Removed, |(_, outcome)| outcome)
    }
}

/// One pass's conclusion about one instruction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The pass that decided.
    pub pass: Pass,
    verdict: Verdict,
    /// Whether the pass changed the instruction. If not, the chain is what stopped it.
    pub changed: bool,
    /// The conclusion and its chain, as a sentence.
    pub text: String,
    /// The lines that led to it.
    pub chain: Vec<Step>,
}

/// A link in the chain behind a [`Decision`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The instruction that it is about.
    #[serde(flatten)]
    pub location: Location,
    /// What happens there.
    pub text: String,
}

impl Decision {
    fn new(decision: &passes::Decision, module: &ir::Module) -> Self {
        let chain = decision.reason.iter().map(|step| Step {
            location: Location::of(module, step.origin.site),
            text: step.words(module),
        });
        Self {
            pass: decision.pass,
            verdict: decision.verdict,
            changed: decision.verdict.is_change(),
            text: decision.sentence(module),
            chain: chain.collect(),
        }
    }
}

/// Every allocation and reference store as it was written, reachable or not.
fn subjects(source: &ir::Module) -> BTreeMap<Site, Subject> {
    let subject = |kind| match kind {
        ProbeKind::Allocation(ty, _) => Subject::Allocation { ty: source.type_name(ty) },
        ProbeKind::Store(_) => Subject::Store,
        ProbeKind::Barrier(_) => Subject::Barrier,
    };
    let insts = source.functions.values().flat_map(|f| f.insts().map(move |inst| (inst, f)));
    insts
        .filter_map(|(inst, f)| Some((inst.origin.site, subject(ProbeKind::of(inst, f)?))))
        .collect()
}

/// Everything that has a story, with the indexes of the probes that are left of it.
fn copies(
    optimization: &Optimization,
    decisions: &passes::Decisions,
    subjects: &BTreeMap<Site, Subject>,
) -> BTreeMap<Origin, Vec<usize>> {
    let mut copies = BTreeMap::<Origin, Vec<usize>>::new();
    for (index, probe) in optimization.probes().list.iter().enumerate() {
        copies.entry(probe.origin).or_default().push(index);
    }
    for (origin, _) in decisions.iter() {
        if subjects.contains_key(&origin.site) {
            copies.entry(origin).or_default();
        }
    }
    let told: BTreeSet<_> = copies.keys().map(|origin| origin.site).collect();
    let untold = subjects.keys().filter(|site| !told.contains(site));
    copies.extend(untold.map(|&site| (site.into(), Vec::new())));
    copies
}

/// Runs the passes again, with the record of their decisions.
fn rerun(optimization: &Optimization) -> passes::Optimized {
    let before = optimization.optimized();
    let unit = crate::opt::Unit::whole(optimization.source(), before.module.profile.clone())
        .interruptible(before.module.is_interruptible);
    passes::run_explained(unit, before.passes).expect("they have run before")
}

/// Converts the decisions about loops if `of_loop` is set, and otherwise all the others.
fn told(decisions: &[passes::Decision], of_loop: bool, module: &ir::Module) -> Vec<Decision> {
    let chosen = decisions.iter().filter(|decision| decision.verdict.is_of_loop() == of_loop);
    chosen.map(|decision| Decision::new(decision, module)).collect()
}

fn callers(module: &ir::Module, origin: Origin) -> Vec<Location> {
    module.frames(origin).skip(1).map(|site| Location::of(module, site)).collect()
}

fn explain(optimization: &Optimization, run: Option<&Counters>) -> Vec<Explanation> {
    let passes::Optimized { module, decisions, .. } = &rerun(optimization);
    let subjects = subjects(optimization.source());
    let explain_copy = |(origin, indexes): (Origin, Vec<usize>)| {
        let probes =
            || indexes.iter().map(|&index| (index, optimization.probes().list[index].kind));
        let in_code = Counts::total(None, probes());
        let exits = run.map(|run| BarrierExits::total(run, probes()));
        let barrier_moved = probes().any(|(_, kind)| matches!(kind, ProbeKind::Barrier(_)));
        let is_immortal =
            probes().any(|(_, kind)| matches!(kind, ProbeKind::Allocation(_, Placement::Immortal)));
        let outcome = Outcome::of(&in_code);
        let reason = match outcome {
            Outcome::Barrier => Some(Reason::of_barrier(origin, barrier_moved, decisions)),
            Outcome::Heap | Outcome::Folded => {
                Some(Reason::of_allocation(origin, is_immortal, decisions))
            }
            Outcome::Stack | Outcome::Elided | Outcome::Removed => None,
        };
        Explanation {
            location: Location::of(module, origin.site),
            inlined_at: callers(module, origin),
            subject: subjects.get(&origin.site).cloned().unwrap_or(Subject::Barrier),
            outcome,
            barrier_moved,
            in_code,
            executed: run.map(|run| Counts::total(Some(run), probes())),
            barrier_work: exits.map(|exits| exits.work()),
            barrier_exits: exits.filter(|_| outcome == Outcome::Barrier),
            reason,
            remedy: remedy(origin, decisions, module).filter(|_| outcome == Outcome::Barrier),
            decisions: told(decisions.at(origin), false, module),
        }
    };
    let mut all: Vec<_> =
        copies(optimization, decisions, &subjects).into_iter().map(explain_copy).collect();
    all.sort_by_cached_key(|copy| {
        (copy.location.line, copy.inlined_at.iter().map(|call| call.line).collect::<Vec<_>>())
    });
    all
}

impl Optimization {
    /// What became of each allocation and reference store, in the order of their lines.
    /// It runs the passes again, since they keep no reasons unless they are asked.
    pub fn explain(&self) -> Vec<Explanation> {
        explain(self, None)
    }

    /// What became of each loop, in the order of their lines. It too runs the passes again.
    pub fn explain_loops(&self) -> Vec<LoopExplanation> {
        let passes::Optimized { module, decisions, .. } = &rerun(self);
        let stories = decisions.iter().map(|(origin, decisions)| LoopExplanation {
            location: Location::of(module, origin.site),
            inlined_at: callers(module, origin),
            decisions: told(decisions, true, module),
        });
        let mut stories: Vec<_> = stories.filter(|story| !story.decisions.is_empty()).collect();
        stories.sort_by_key(|story| story.location.line);
        stories
    }
}

impl Vm {
    /// [`Optimization::explain`], with what this VM has counted as for [`Vm::counts`].
    pub fn explain(&self) -> Vec<Explanation> {
        explain(self.program().optimization(), Some(&Counters::of(self)))
    }
}
