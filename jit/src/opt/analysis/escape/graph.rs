//! The points-to graph of one function: sets of objects, and constraints that apply to each member.
//!
//! What the function does to its caller's objects is only noted for the summary. The caller, which
//! knows how its arguments alias, works out what follows from it.

use std::collections::{BTreeMap, VecDeque};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::summary::{EscapeSummary, Link};
use super::{AbstractSlot, Object, prepend};
use crate::ir::{Origin, Value};
use crate::opt::analysis::{Chain, Fact, Point, Step};

/// Further members of a set escape, and count as [`Object::Heap`]. That bounds the work for each
/// instruction.
const MAX_MEMBERS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Set(u32);
entity_impl!(Set, "set");

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reason(u32);
entity_impl!(Reason, "reason");

/// Something that is true of every member of a set.
#[derive(Clone, Copy)]
pub enum Constraint {
    /// It is a member of that set too.
    FlowsInto(Set),
    /// What it holds in the slot is a member of that set.
    Loaded(AbstractSlot, Set),
    /// What it holds in any slot is a member of that set. That set serves only to load from, and
    /// for that an argument already stands for all that it leads to.
    Explored(Set),
    /// The members of that set are stored in its slot.
    Receives(AbstractSlot, Set, Reason),
    /// It must be in the heap.
    Escapes(Reason),
    /// It must outlive this frame, which the caller's objects do.
    Outlives(Reason),
}

#[derive(Default)]
struct SetData {
    members: Vec<Object>,
    constraints: Vec<Constraint>,
}

/// What one local object holds.
struct Holdings {
    all: Set,
    slots: BTreeMap<AbstractSlot, Set>,
    stores: Vec<(Set, Reason)>,
}

pub struct PointsToGraph {
    /// The function's origin, which an explanation names when a set overflows.
    origin: Origin,
    sets: PrimaryMap<Set, SetData>,
    values: SecondaryMap<Value, Option<Set>>,
    reasons: PrimaryMap<Reason, Chain>,
    holdings: FxHashMap<Point, Holdings>,
    escaped: BTreeMap<Object, Reason>,
    /// Stores into the caller's objects.
    outward: Vec<(Object, AbstractSlot, Set, Reason)>,
    returned: Vec<(Set, Reason)>,
    pending: VecDeque<(Object, Constraint)>,
}

impl PointsToGraph {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            sets: PrimaryMap::new(),
            values: SecondaryMap::new(),
            reasons: PrimaryMap::new(),
            holdings: FxHashMap::default(),
            escaped: BTreeMap::new(),
            outward: Vec::new(),
            returned: Vec::new(),
            pending: VecDeque::new(),
        }
    }

    pub fn new_set(&mut self) -> Set {
        self.sets.push(SetData::default())
    }

    /// The objects that `value` may refer to.
    pub fn set_of(&mut self, value: Value) -> Set {
        *self.values[value].get_or_insert_with(|| self.sets.push(SetData::default()))
    }

    pub fn reason(&mut self, chain: Chain) -> Reason {
        self.reasons.push(chain)
    }

    pub fn insert(&mut self, set: Set, object: Object) {
        self.pending.push_back((object, Constraint::FlowsInto(set)));
    }

    pub fn require(&mut self, set: Set, constraint: Constraint) {
        self.sets[set].constraints.push(constraint);
        self.pending.extend(self.sets[set].members.iter().map(|&member| (member, constraint)));
    }

    pub fn mark_returned(&mut self, set: Set, reason: Reason) {
        self.require(set, Constraint::Outlives(reason));
        self.returned.push((set, reason));
    }

    /// Sends a local object to the heap, with all that follows from that.
    pub fn evict(&mut self, local: Point, step: Step) {
        let reason = self.reason(vec![step]);
        self.escape(Object::Local(local), reason);
        self.solve();
    }

    pub fn solve(&mut self) {
        while let Some((object, constraint)) = self.pending.pop_front() {
            self.apply(object, constraint);
        }
    }

    fn apply(&mut self, object: Object, constraint: Constraint) {
        match (constraint, object) {
            (Constraint::FlowsInto(set), _) => self.add_member(set, object),

            (Constraint::Loaded(_, into), Object::Heap) => self.insert(into, Object::Heap),
            (Constraint::Loaded(slot, into), Object::Argument(index) | Object::Inner(index, _)) => {
                self.insert(into, Object::Inner(index, slot));
            }
            (Constraint::Loaded(slot, into), Object::Local(local)) => {
                let contents = self.contents(local, slot);
                self.require(contents, Constraint::FlowsInto(into));
            }
            (Constraint::Explored(into), Object::Local(local)) => {
                let all = self.holdings(local).all;
                self.require(all, Constraint::FlowsInto(into));
            }

            (Constraint::Receives(_, values, store), Object::Heap) => {
                let reason = self.continued(store, Fact::PossiblyInHeap);
                self.require(values, Constraint::Escapes(reason));
            }
            (
                Constraint::Receives(slot, values, store),
                Object::Argument(_) | Object::Inner(..),
            ) => {
                let reason = self.continued(store, Fact::FromCaller);
                self.require(values, Constraint::Outlives(reason));
                self.outward.push((object, slot, values, store));
            }
            (Constraint::Receives(slot, values, store), Object::Local(local)) => {
                let contents = self.contents(local, slot);
                self.require(values, Constraint::FlowsInto(contents));
                match self.escaped.get(&object) {
                    Some(&holder) => self.escape_with_holder(values, store, holder),
                    None => self.holdings(local).stores.push((values, store)),
                }
            }

            (Constraint::Escapes(reason), _) | (Constraint::Outlives(reason), Object::Local(_)) => {
                self.escape(object, reason);
            }
            (Constraint::Explored(_) | Constraint::Outlives(_), _) => {}
        }
    }

    fn add_member(&mut self, set: Set, object: Object) {
        let data = &mut self.sets[set];
        if data.members.contains(&object) {
            return;
        }
        if data.members.len() < MAX_MEMBERS || object == Object::Heap {
            data.members.push(object);
            self.pending.extend(data.constraints.iter().map(|&constraint| (object, constraint)));
        } else {
            let reason = self.reason(vec![Step::new(self.origin, Fact::OutOfBudget)]);
            self.escape(object, reason);
            self.insert(set, Object::Heap);
        }
    }

    fn escape(&mut self, object: Object, reason: Reason) {
        if object == Object::Heap || self.escaped.contains_key(&object) {
            return;
        }
        self.escaped.insert(object, reason);
        let Object::Local(local) = object else { return };
        let holdings = self.holdings(local);
        let slots: Vec<_> = holdings.slots.values().copied().collect();
        for (values, store) in std::mem::take(&mut holdings.stores) {
            self.escape_with_holder(values, store, reason);
        }
        // Other code can now store into it.
        slots.into_iter().for_each(|contents| self.insert(contents, Object::Heap));
    }

    fn escape_with_holder(&mut self, values: Set, store: Reason, holder: Reason) {
        let reason = self.reason(prepend(self.step(store), &self.reasons[holder]));
        self.require(values, Constraint::Escapes(reason));
    }

    /// The step of a reason that has only one.
    fn step(&self, reason: Reason) -> Step {
        self.reasons[reason][0].clone()
    }

    fn continued(&mut self, store: Reason, fact: Fact) -> Reason {
        let step = self.step(store);
        let next = Step::new(step.origin, fact);
        self.reason(vec![step, next])
    }

    fn holdings(&mut self, local: Point) -> &mut Holdings {
        self.holdings.entry(local).or_insert_with(|| Holdings {
            all: self.sets.push(SetData::default()),
            slots: BTreeMap::new(),
            stores: Vec::new(),
        })
    }

    fn contents(&mut self, local: Point, slot: AbstractSlot) -> Set {
        if let Some(&contents) = self.holdings(local).slots.get(&slot) {
            return contents;
        }
        let contents = self.new_set();
        let holdings = self.holdings(local);
        holdings.slots.insert(slot, contents);
        let all = holdings.all;
        self.require(contents, Constraint::FlowsInto(all));
        if self.escaped.contains_key(&Object::Local(local)) {
            self.insert(contents, Object::Heap);
        }
        contents
    }

    pub fn escape_of(&self, object: Object) -> Option<&Chain> {
        self.escaped.get(&object).map(|&reason| &self.reasons[reason])
    }

    /// The local objects that `value` may refer to, of those that have not escaped.
    pub fn locals_of(&self, value: Value) -> impl Iterator<Item = Point> {
        self.locals_in(self.values[value])
    }

    /// The local objects that `holder` may hold, of those that have not escaped.
    pub fn locals_held_by(&self, holder: Point) -> impl Iterator<Item = Point> {
        self.locals_in(self.holdings.get(&holder).map(|holdings| holdings.all))
    }

    fn locals_in(&self, set: Option<Set>) -> impl Iterator<Item = Point> {
        set.into_iter().flat_map(|set| &self.sets[set].members).filter_map(|member| match member {
            Object::Local(local) if !self.escaped.contains_key(member) => Some(*local),
            _ => None,
        })
    }

    pub fn summary(&self) -> EscapeSummary {
        // These sets outlive the frame, so the locals in them are in the heap.
        let as_seen = |set: Set| {
            let members = self.sets[set].members.iter();
            members.map(|&member| if let Object::Local(_) = member { Object::Heap } else { member })
        };
        let mut summary = EscapeSummary::default();
        for (&object, &reason) in &self.escaped {
            if !matches!(object, Object::Local(_)) {
                summary.escapes.insert(object, self.reasons[reason].clone());
            }
        }
        for &(target, slot, values, store) in &self.outward {
            let links =
                as_seen(values).map(|value| (Link { target, slot, value }, self.step(store)));
            summary.links.extend(links);
        }
        for &(values, reason) in &self.returned {
            summary.returns.extend(as_seen(values).map(|value| (value, self.step(reason))));
        }
        summary
    }
}
