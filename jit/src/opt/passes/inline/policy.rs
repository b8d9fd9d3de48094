//! Which calls are worth inlining, and how much code that may add.
//!
//! A size is a count of instructions and terminators. Where no profile tells, the shape of the code
//! stands in for one: loops are hot, and what leads to a trap or a throw, or follows a catch, is cold.

use std::cmp::Reverse;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::heat::warm_routines;
use super::surroundings::Surroundings;
use crate::ir::{Call, Callee, FuncId, Function, Heat, Hint, Intrinsic, Module, Op, Origin, Site};
use crate::opt::analysis::{CallGraph, CallSite, Fact, Point, Routine};

/// The largest callee that is inlined ...
mod limit {
    /// ... anywhere, since it is hardly larger than a call.
    pub const TRIVIAL: usize = 10;
    /// ... in code that is not cold.
    pub const SMALL: usize = 40;
    /// ... within a cycle of calls, or into itself at the first and at the second level.
    pub const RECURSIVE: [usize; 2] = [60, 24];
    /// ... in a loop, or where the profile says that the call is hot.
    pub const IN_LOOP: usize = 120;
    /// ... if it returns or receives a new object, which later passes can then see whole.
    pub const HIDES_ALLOCATION: usize = 240;
    /// ... at its only call, unless that would enlarge a recursive frame.
    pub const ONLY_CALL: usize = 400;
    /// ... in a loop or at a hot call, if it returns a new object that the caller only reads.
    pub const RETURNS_TEMPORARY: usize = 600;
}

const ITEMS_PER_INSTRUCTION: usize = 8;
/// How deeply inlined calls nest. It also bounds how often a chain of calls is copied.
const MAX_DEPTH: usize = 16;
/// A function grows by its own size, or by this if that is more.
const MAX_GROWTH: usize = 2000;
/// A recursive function gets this instead, since its frame is multiplied by the depth of the
/// recursion.
const MAX_RECURSIVE_GROWTH: usize = 600;
/// The most calls to itself that one level of unrolling replaces.
const MAX_UNROLLED_CALLS: usize = 4;
/// The module's budget starts at this, and each function adds a multiple of its size.
const INITIAL_BUDGET: usize = 10_000;
const BUDGET_PER_INSTRUCTION: usize = 3;

/// What callers need to know of a function's current body.
#[derive(Clone, Default)]
pub struct CalleeSummary {
    pub size: usize,
    depth: usize,
    calls_itself: bool,
    /// An allocation whose object it may return.
    pub returned_allocation: Option<Origin>,
}

/// What makes a call worth inlining.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    Shape,
    Profile,
}

pub struct Policy<'a> {
    calls: &'a CallGraph,
    summaries: SecondaryMap<FuncId, CalleeSummary>,
    /// Functions with the same number are on one cycle of calls.
    components: SecondaryMap<FuncId, usize>,
    called_once: EntitySet<FuncId>,
    warm: EntitySet<Routine>,
    /// What the module, and the current function, may still grow by.
    budget: usize,
    room: usize,
    /// Why each direct call was last left alone, by its origin and callee.
    refusals: FxHashMap<(Origin, FuncId), Fact>,
    /// The calls that only the profile made worth inlining, or worth a test for their receivers.
    pub hot_calls: FxHashSet<Site>,
}

impl<'a> Policy<'a> {
    pub fn new(module: &Module, calls: &'a CallGraph) -> Self {
        let mut policy = Self {
            calls,
            summaries: SecondaryMap::new(),
            components: SecondaryMap::new(),
            called_once: EntitySet::new(),
            warm: warm_routines(module, calls),
            budget: INITIAL_BUDGET,
            room: 0,
            refusals: FxHashMap::default(),
            hot_calls: FxHashSet::default(),
        };
        for (number, members) in calls.components().iter().enumerate() {
            for id in members.iter().filter_map(|&member| calls.function(member)) {
                policy.components[id] = number + 1;
                policy.summarize(module, id, &module.functions[id]);
                if is_called_once(calls, id) {
                    policy.called_once.insert(id);
                }
            }
        }
        policy
    }

    pub fn summary(&self, id: FuncId) -> &CalleeSummary {
        &self.summaries[id]
    }

    /// Whether each of the two can lead to a call of the other.
    pub fn share_cycle(&self, one: FuncId, other: FuncId) -> bool {
        self.components[one] == self.components[other]
    }

    pub fn refusal(&self, call: Origin, callee: FuncId) -> Option<&Fact> {
        self.refusals.get(&(call, callee))
    }

    pub fn summarize(&mut self, module: &Module, id: FuncId, function: &Function) {
        let terminators = function.blocks.values().map(|data| data.terminator.origin);
        let origins = function.insts().map(|inst| inst.origin).chain(terminators);
        let returns_object = function.signature.result.is_some_and(|ty| ty.is_reference())
            && function.insts().any(|inst| matches!(inst.op, Op::New { .. }));
        self.summaries[id] = CalleeSummary {
            size: size(function),
            depth: origins.map(|origin| module.inlined_through(origin).count()).max().unwrap_or(0),
            calls_itself: CallSite::all(function).any(|(_, c)| c.callee == Callee::Function(id)),
            returned_allocation: (returns_object.then(|| Surroundings::new(module, function)))
                .and_then(|around| around.returned_allocation()),
        };
    }

    /// Starts on the function `id`.
    pub fn begin(&mut self, id: FuncId) {
        let size = self.summaries[id].size;
        let growth = if self.calls.is_recursive(id) { MAX_RECURSIVE_GROWTH } else { MAX_GROWTH };
        self.budget += size * BUDGET_PER_INSTRUCTION;
        self.room = size.max(growth);
    }

    /// The calls to inline now, last first, so that replacing one does not move the others.
    pub fn choose(
        &mut self,
        module: &Module,
        id: FuncId,
        function: &Function,
    ) -> Vec<(Point, FuncId)> {
        if !CallSite::all(function).any(|(_, call)| matches!(call.callee, Callee::Function(_))) {
            return Vec::new();
        }
        let around = Surroundings::new(module, function);
        let mut wanted = Vec::new();
        for (point, call) in CallSite::all(function) {
            let Callee::Function(callee) = call.callee else { continue };
            match self.judge(module, id, &around, point, call, callee) {
                Ok(ground) => {
                    wanted.push((point, callee));
                    self.hot_calls
                        .extend((ground == Ground::Profile).then(|| point.origin(function).site));
                }
                Err(why) => _ = self.refusals.insert((point.origin(function), callee), why),
            }
        }
        wanted.sort_by_key(|&(point, callee)| {
            let runs = module.profile.runs(point.origin(function).site).unwrap_or(0);
            (
                Reverse((runs.checked_ilog2(), around.loop_depth(point.block))),
                self.summaries[callee].size,
            )
        });
        wanted.retain(|&(point, callee)| {
            let fits = self.spend(self.summaries[callee].size.saturating_sub(limit::TRIVIAL));
            if !fits {
                self.refusals.insert((point.origin(function), callee), Fact::OutOfBudget);
            }
            fits
        });
        wanted.sort_unstable_by_key(|&(point, _)| Reverse(point));
        wanted
    }

    /// Whether `callee` is worth inlining at `call`, in the function `id`, if the budget allows.
    pub fn judge(
        &self,
        module: &Module,
        id: FuncId,
        around: &Surroundings,
        point: Point,
        call: &Call,
        callee: FuncId,
    ) -> Result<Ground, Fact> {
        if self.calls.leaves_unit(Callee::Function(callee)) {
            return Err(Fact::CalleeOutsideUnit);
        } else if point.catches_traps(around.function) {
            return Err(Fact::CatchesTraps);
        }
        let summary = &self.summaries[callee];
        if callee == id || summary.calls_itself {
            return Err(Fact::CalleeRecursive);
        }
        let depth = module.inlined_through(point.origin(around.function)).count();
        if depth + summary.depth >= MAX_DEPTH {
            return Err(Fact::OutOfBudget);
        }
        let heat = module.heat(point.origin(around.function));
        let hint = module.functions[callee].hint;
        if hint == Some(Hint::Cold) {
            return Err(Fact::CalleeCold);
        } else if hint == Some(Hint::Inline) && !self.share_cycle(callee, id) {
            return Ok(Ground::Shape);
        } else if summary.size > limit::TRIVIAL && around.is_cold(point.block) {
            return Err(Fact::ColdBlock);
        } else if summary.size > limit::TRIVIAL && heat == Heat::Seldom {
            return Err(Fact::SeldomRan);
        }
        let is_warm = self.warm.contains(id.into()) || around.repeats(point.block);
        let limit = if !is_warm || around.is_rare(point.block) {
            limit::TRIVIAL
        } else if self.share_cycle(callee, id) {
            if depth == 0 { limit::RECURSIVE[0] } else { limit::RECURSIVE[1] }
        } else if summary.returned_allocation.is_some()
            && summary.size > limit::HIDES_ALLOCATION
            && (heat == Heat::Hot || around.repeats(point.block))
            && around.only_reads_result(point)
        {
            limit::RETURNS_TEMPORARY
        } else if depth == 0 && self.called_once.contains(callee) && !self.calls.is_recursive(id) {
            limit::ONLY_CALL
        } else if summary.returned_allocation.is_some()
            || call.args.iter().any(|&arg| around.allocation(arg).is_some())
        {
            limit::HIDES_ALLOCATION
        } else if around.repeats(point.block) {
            limit::IN_LOOP
        } else {
            limit::SMALL
        };
        let is_hot = heat == Heat::Hot && !self.share_cycle(callee, id);
        match summary.size {
            size if size <= limit => Ok(Ground::Shape),
            ..=limit::IN_LOOP if is_hot => Ok(Ground::Profile),
            size => Err(Fact::CalleeTooLarge { size, limit }),
        }
    }

    /// Whether the function `id` may replace its `count` calls to itself, at `level` from 0.
    pub fn allows_unrolling(&mut self, id: FuncId, level: usize, count: usize) -> bool {
        let size = self.summaries[id].size;
        limit::RECURSIVE.get(level).is_some_and(|&limit| size <= limit)
            && (1..=MAX_UNROLLED_CALLS).contains(&count)
            && self.spend(size * count)
    }

    fn spend(&mut self, growth: usize) -> bool {
        let fits = growth <= self.budget.min(self.room);
        if fits {
            self.budget -= growth;
            self.room -= growth;
        }
        fits
    }
}

/// A long list of operands or of cases counts as several instructions.
fn size(function: &Function) -> usize {
    let weight = |items: usize| 1 + items / ITEMS_PER_INSTRUCTION;
    let insts = function
        .insts()
        .filter(|inst| !matches!(inst.op, Op::Copy(_) | Op::Intrinsic(Intrinsic::NonNull { .. })));
    let exits = function.blocks.values().map(|data| &data.terminator.exit);
    (insts.map(|inst| weight(inst.op.operands().count())))
        .chain(exits.map(|exit| weight(exit.operands().count() + exit.successor_count())))
        .sum()
}

/// Whether the function's own code is dead once its one call is inlined.
fn is_called_once(calls: &CallGraph, id: FuncId) -> bool {
    let entries = calls.dispatches_to(id.into()).chain([id.into()]);
    let sites: usize = entries.map(|routine| calls.sites(routine).len()).sum();
    sites == 1 && !calls.is_entry(id) && !calls.is_spawned(id)
}
