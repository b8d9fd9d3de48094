//! Decides which allocations can live in their function's frame.
//!
//! Three things must stay true of a stack object:
//!
//! 1. nothing that outlives the frame points to it: no heap object, and no object of an older frame;
//! 2. it is not returned, thrown, locked, or given to a tail call, a thread, the host or `blackhole`;
//! 3. when its `new` runs again, no live value leads to it, because the slot is reused.
//!
//! Each function gets a points-to graph that tells fields apart and ignores the order of
//! instructions. Whatever goes to the heap, for any reason, takes its contents with it. A function's
//! [`EscapeSummary`] says what it does with what it is given, *after* its own allocations are placed.
//! Callees come first, and the functions of a cycle are analysed again until their summaries settle.

mod constraints;
mod frame;
mod graph;
mod summary;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::summary::EscapeSummary;
use super::{Body, Chain, Fact, Overview, Point, Routine, Step};
use crate::ir::{FieldId, FuncId, ObjectSizes, Op};

/// How often one function of a cycle is analysed before all that it touches is taken to escape.
const MAX_VISITS: u32 = 16;

/// One abstract object stands for many real ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Object {
    /// Any heap object. All that it leads to is in the heap too.
    Heap,
    /// What the `new` at this point of the function makes.
    Local(Point),
    /// What the caller passed for the parameter with this index.
    Argument(usize),
    /// What is ever in this slot of that argument, or of any object that it leads to.
    Inner(usize, AbstractSlot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum AbstractSlot {
    Field(FieldId),
    Elements,
}

/// Where one `new` can put its object.
pub struct Fate {
    pub point: Point,
    /// Why it must be in the heap, if it must.
    pub escape: Option<Chain>,
}

/// The fate of every reachable allocation.
pub fn fates(overview: &Overview) -> BTreeMap<FuncId, Vec<Fate>> {
    let mut analysis = Analysis {
        overview,
        sizes: overview.calls.object_sizes(overview.module),
        summaries: SecondaryMap::new(),
        heights: SecondaryMap::new(),
        fates: BTreeMap::new(),
    };
    for component in overview.calls.components() {
        analysis.settle(component);
    }
    analysis.fates
}

struct Analysis<'a> {
    overview: &'a Overview<'a>,
    sizes: Arc<ObjectSizes>,
    summaries: SecondaryMap<Routine, EscapeSummary>,
    /// The length of the longest chain of calls that starts at each routine, where a cycle counts
    /// once.
    heights: SecondaryMap<Routine, u32>,
    fates: BTreeMap<FuncId, Vec<Fate>>,
}

/// A routine of the component that is being settled.
struct Member {
    visits: u32,
    queued: bool,
}

impl Analysis<'_> {
    /// Summaries only grow, and a routine is visited again whenever that of a callee has. So each
    /// function's last fates rest on the final summaries, and its own covers them.
    fn settle(&mut self, component: &[Routine]) {
        let calls = &self.overview.calls;
        let callees = component.iter().flat_map(|&member| calls.callees(member));
        let height = 1 + callees.map(|&callee| self.heights[callee]).max().unwrap_or(0);
        component.iter().for_each(|&member| self.heights[member] = height);
        let mut members: FxHashMap<_, _> = component
            .iter()
            .map(|&routine| (routine, Member { visits: 0, queued: true }))
            .collect();
        let mut queue: VecDeque<_> = component.iter().copied().collect();
        while let Some(routine) = queue.pop_front() {
            let member = members.get_mut(&routine).expect("only members are queued");
            *member = Member { visits: member.visits + 1, queued: false };
            let found = match calls.function(routine).map(|id| self.overview.body(id)) {
                Some(body) if member.visits > MAX_VISITS => {
                    // Nothing can change its summary now, so it is never queued again.
                    member.queued = true;
                    self.give_up(body)
                }
                Some(body) => self.analyse(body),
                None => EscapeSummary::of_any(
                    calls.callees(routine).iter().map(|&m| &self.summaries[m]),
                ),
            };
            if self.summaries[routine].absorb(&found) {
                for caller in calls.callers(routine) {
                    if let Some(member) = members.get_mut(caller).filter(|member| !member.queued) {
                        member.queued = true;
                        queue.push_back(*caller);
                    }
                }
            }
        }
    }

    fn analyse(&mut self, body: &Body) -> EscapeSummary {
        let mut graph = constraints::collect(self.overview, body, &self.summaries);
        let recursive = self.overview.calls.is_recursive(body.id);
        let is_low = frame::is_low(self.heights[body.id.into()], self.overview.module);
        frame::fit(&mut graph, body, &self.sizes, recursive, is_low);
        self.record(body, |point| graph.escape_of(Object::Local(point)).cloned());
        graph.summary()
    }

    fn give_up(&mut self, body: &Body) -> EscapeSummary {
        let reason = vec![Step::new(body.function.origin, Fact::OutOfBudget)];
        self.record(body, |_| Some(reason.clone()));
        EscapeSummary::opaque(body.function.params().len(), &reason)
    }

    fn record(&mut self, body: &Body, escape: impl Fn(Point) -> Option<Chain>) {
        let allocations = Point::all(body.function).filter(|(_, i)| matches!(i.op, Op::New { .. }));
        let fates = allocations.map(|(point, _)| Fate { point, escape: escape(point) });
        self.fates.insert(body.id, fates.collect());
    }
}

/// `step`, and then `rest`, less the first of it if that makes the chain too long.
fn prepend(step: Step, rest: &[Step]) -> Chain {
    let excess = (rest.len() + 1).saturating_sub(Step::MAX_CHAIN);
    std::iter::once(step).chain(rest[excess..].iter().cloned()).collect()
}
