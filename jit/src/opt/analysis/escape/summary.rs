//! What a call does with the objects that it is given.

use std::collections::{BTreeMap, BTreeSet};

use super::{AbstractSlot, Object, prepend};
use crate::opt::analysis::{Chain, Fact, Step};

/// Every call pays for each effect of its callee, so beyond this many whole arguments escape.
const MAX_EFFECTS: usize = 64;

/// The callee may put `value` in this slot of `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub target: Object,
    pub slot: AbstractSlot,
    pub value: Object,
}

/// What a callee does with its arguments. It never mentions an [`Object::Local`]: those that a
/// caller can see are in the heap.
#[derive(Clone, Debug, Default)]
pub struct EscapeSummary {
    /// What must be in the heap.
    pub escapes: BTreeMap<Object, Chain>,
    pub links: BTreeMap<Link, Step>,
    pub returns: BTreeMap<Object, Step>,
}

impl EscapeSummary {
    /// A summary that is true of any function.
    pub fn opaque(parameters: usize, reason: &Chain) -> Self {
        Self {
            escapes: (0..parameters).map(|i| (Object::Argument(i), reason.clone())).collect(),
            links: BTreeMap::new(),
            returns: BTreeMap::from([(Object::Heap, reason[0].clone())]),
        }
    }

    /// The summary of a dispatch that can choose any of `methods`.
    pub fn of_any<'s>(methods: impl Iterator<Item = &'s Self>) -> Self {
        let mut all = Self::default();
        methods.for_each(|method| all.extend(method));
        all
    }

    /// Makes this true of `other`'s function too, and says whether that changed it.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.extend(other);
        self.simplify();
        while let Some((index, step)) = self.argument_to_give_up() {
            let reason = vec![Step::new(step.origin, Fact::OutOfBudget)];
            self.escapes.insert(Object::Argument(index), reason);
            self.simplify();
        }
        !(self.escapes.keys().eq(before.escapes.keys())
            && self.links.keys().eq(before.links.keys())
            && self.returns.keys().eq(before.returns.keys()))
    }

    fn extend(&mut self, other: &Self) {
        fn add<K: Ord + Copy, V: Clone>(to: &mut BTreeMap<K, V>, from: &BTreeMap<K, V>) {
            for (&key, reason) in from {
                to.entry(key).or_insert_with(|| reason.clone());
            }
        }
        add(&mut self.escapes, &other.escapes);
        add(&mut self.links, &other.links);
        add(&mut self.returns, &other.returns);
    }

    fn escape_of(&self, object: Object) -> Option<&Chain> {
        let argument = argument_of(object).map(Object::Argument);
        self.escapes.get(&object).or_else(|| self.escapes.get(&argument?))
    }

    /// Whatever escapes is just a heap object to the caller, and needs no more said about it.
    fn simplify(&mut self) {
        let mut settled = false;
        while !settled {
            settled = true;
            for (link, step) in std::mem::take(&mut self.links) {
                let Some(reason) = self.escape_of(link.target) else {
                    let link = Link { value: self.as_seen(link.value), ..link };
                    self.links.entry(link).or_insert(step);
                    continue;
                };
                if self.as_seen(link.value) != Object::Heap {
                    self.escapes.insert(link.value, prepend(step, reason));
                    settled = false;
                }
            }
        }
        let returns = std::mem::take(&mut self.returns).into_iter();
        self.returns = returns.map(|(object, step)| (self.as_seen(object), step)).collect();
        let whole: BTreeSet<_> = self.escapes.keys().copied().collect();
        self.escapes.retain(|object, _| {
            !matches!(*object, Object::Inner(index, _) if whole.contains(&Object::Argument(index)))
        });
    }

    fn as_seen(&self, object: Object) -> Object {
        if self.escape_of(object).is_some() { Object::Heap } else { object }
    }

    /// If there are too many effects, the argument that has the most, with one of them.
    fn argument_to_give_up(&self) -> Option<(usize, &Step)> {
        let inner = self.escapes.iter().filter(|(object, _)| matches!(object, Object::Inner(..)));
        let effects = (inner.map(|(&object, chain)| (object, &chain[0])))
            .chain(self.links.iter().map(|(link, step)| (link.target, step)))
            .chain(self.returns.iter().map(|(&object, step)| (object, step)));
        let mut by_argument = BTreeMap::<usize, Vec<&Step>>::new();
        for (object, step) in effects {
            if let Some(index) = argument_of(object) {
                by_argument.entry(index).or_default().push(step);
            }
        }
        let too_many = by_argument.values().map(Vec::len).sum::<usize>() > MAX_EFFECTS;
        let (index, steps) = by_argument.into_iter().max_by_key(|(_, steps)| steps.len())?;
        too_many.then(|| (index, steps[0]))
    }
}

fn argument_of(object: Object) -> Option<usize> {
    match object {
        Object::Argument(index) | Object::Inner(index, _) => Some(index),
        Object::Heap | Object::Local(_) => None,
    }
}
