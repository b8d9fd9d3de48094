//! Sorts the targets of stores into heap, stack and either, across calls.
//!
//! A stack target needs no barrier, since the collector reads stack objects as roots in every pause.
//! A heap target needs no test for being on the stack. Where an object is never changes, and null
//! counts as both, because a store into it traps before its barrier. No heap object refers to a
//! stack object, so a load gives one only if its holder may be one, and one is stored in that field.
//! It assumes that no stack object of another module comes here, which `stack` ensures there.
//!
//! ```text
//!   %local = new Node                       // on the stack
//!   %shared = load @shared
//!   %either = select %flag, %local, %shared
//!   store %local.next, %item                // drops its barrier
//!   store %shared.next, %item               // drops heap
//!   store %either.next, %item               // keeps heap
//! ```

use cranelift_entity::{EntitySet, SecondaryMap};

use super::elisions::Elisions;
use super::{Decisions, Pass, Verdict};
use crate::ir::{Constant, FuncId, Function, Gives, Op, Placement, Value};
use crate::opt::Unit;
use crate::opt::analysis::proof::{Input, Proofs, Property, Rule, UntracedSource, defined_with};
use crate::opt::analysis::{Fact, Overview, Use};

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    let overview = unit.overview(decisions.are_wanted());
    let barriers = overview.barriers();
    let targets = || barriers.iter().filter_map(|store| store.target);
    let in_heap = Proofs::new(&overview, &InHeap, targets());
    let on_stack = Proofs::new(&overview, &OnStack, targets().filter(|&at| !in_heap.holds(at)));

    let mut elisions = Elisions::new(Pass::HeapCheck, decisions);
    for store in &barriers {
        match store.target {
            Some(target) if in_heap.holds(target) => {
                elisions.decide(store, Verdict::TargetInHeap, || in_heap.reason(target));
            }
            Some(target) if on_stack.holds(target) => {
                elisions.decide(store, Verdict::TargetOnStack, || on_stack.reason(target));
            }
            Some(target) => {
                elisions.decide(store, Verdict::TargetAnywhere, || in_heap.reason(target))
            }
            None => elisions.decide_by(store, Verdict::TargetInHeap, Fact::Static),
        }
    }
    elisions.apply(unit);
}

/// The reference is null, or its object is in the heap.
struct InHeap;

impl Property for InHeap {
    fn of_constant(&self, _: Constant) -> bool {
        true
    }

    fn of_untraced(&self, _: UntracedSource) -> bool {
        true
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        match *op {
            #[cfg(test)]
            Op::Load { .. } if super::planted::is_active(super::planted::Flaw::LoadsAreInHeap) => {
                Rule::Holds
            }
            Op::New { placement: Placement::Stack, .. } => Rule::Fails,
            Op::New { .. } => Rule::Holds,
            _ if op.effects().gives == Gives::HeapObject => Rule::Holds,
            Op::Load { place, .. } => place.object().map_or(Rule::Holds, |holder| {
                Rule::FollowsEither(Input::Operand(holder), Input::Contents(place))
            }),
            _ => Rule::Fails,
        }
    }
}

/// The reference is null, or its object is on the stack.
struct OnStack;

impl Property for OnStack {
    fn of_constant(&self, constant: Constant) -> bool {
        constant == Constant::Null
    }

    fn of_result(&self, _: &Function, op: &Op) -> Rule {
        match *op {
            Op::New { placement: Placement::Stack, .. } => Rule::Holds,
            Op::Load { place, .. } => Rule::Follows(Input::Contents(place)),
            _ => Rule::Fails,
        }
    }
}

/// The variables that never refer to a heap object. Later passes use this where such a variable
/// merges with a fresh or a remembered one: a store needs no barrier for either.
#[derive(Default)]
pub struct StackValues(SecondaryMap<FuncId, EntitySet<Value>>);

impl StackValues {
    /// It covers the variables that `targets` may get their objects from.
    pub fn new(overview: &Overview, targets: impl Iterator<Item = Use>) -> Self {
        let on_stack = |op: &Op| matches!(op, Op::New { placement: Placement::Stack, .. });
        if !overview.insts().any(|(_, _, inst)| on_stack(&inst.op)) {
            return Self::default();
        }
        let variables = targets.filter_map(|at| {
            let definitions = &overview.body(at.function).definitions;
            let original = definitions.original(at.value);
            definitions.of(original).map(|_| (at.function, original))
        });
        let mut found = Self::default();
        for (id, value) in defined_with(overview, &OnStack, variables) {
            found.0[id].insert(value);
        }
        found
    }

    /// Says whether `value` is one of them, in the form of [`Property::given`].
    pub fn given(&self, function: FuncId, value: Value) -> Option<Fact> {
        self.0[function].contains(value).then_some(Fact::NeverInHeap)
    }
}
