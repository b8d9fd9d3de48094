//! Which functions a dispatch can reach, and the class tests that tell them apart.
//!
//! It answers only for types that are not open-ended, since another module may override anything below
//! the others.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{ClassId, FuncId, Module, SelectorId, Site};
use crate::opt::analysis::CallGraph;
#[cfg(test)]
use crate::opt::passes::planted::{self, Flaw};

/// Beyond this, a chain of tests costs more than the dispatch.
const MAX_TARGETS: usize = 3;

/// Beyond this many classes, a dispatch is not searched for base cases.
const MAX_CLASSES: usize = 64;

/// A test for a receiver pays if at least one in so many passes it.
const MIN_SHARE: u64 = 5;

#[derive(Clone, Copy)]
pub struct DispatchTarget {
    pub function: FuncId,
    /// Every receiver that runs `function` is an instance of this class.
    pub class: ClassId,
}

pub struct Hierarchy<'a> {
    calls: &'a CallGraph,
    known: FxHashMap<(SelectorId, ClassId), Option<Vec<DispatchTarget>>>,
    /// The dispatches that stand behind tests for some of their targets already.
    pub peeled: FxHashSet<Site>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(calls: &'a CallGraph) -> Self {
        Self { calls, known: FxHashMap::default(), peeled: FxHashSet::default() }
    }

    /// The targets for any instance of `receiver`, ordered so that an object runs the first one
    /// whose class it has. `None` if there are none, too many, or no such order.
    pub fn targets(
        &mut self,
        module: &Module,
        selector: SelectorId,
        receiver: ClassId,
    ) -> Option<Vec<DispatchTarget>> {
        if module.is_open_ended(receiver) {
            return None;
        }
        let find = || ordered_targets(module, selector, self.calls.instances(receiver));
        self.known.entry((selector, receiver)).or_insert_with(find).clone()
    }

    /// The targets that most calls at `site` have run, the commonest first. Every instance of a
    /// target's class runs that target, whatever the profile says.
    pub fn commonest(
        &self,
        module: &Module,
        selector: SelectorId,
        receiver: ClassId,
        site: Site,
    ) -> Vec<DispatchTarget> {
        let Some(met) = module.profile.classes(site) else { return Vec::new() };
        let mut common = met.named.clone();
        common.retain(|&(class, runs)| {
            runs > met.total() / MIN_SHARE && self.calls.instances(receiver).contains(&class)
        });
        common.sort_by_key(|&(_, runs)| std::cmp::Reverse(runs));
        let targets = common.into_iter().filter_map(|(class, _)| {
            let function = module.implementation(class, selector)?;
            let inherits =
                |&below: &ClassId| module.implementation(below, selector) == Some(function);
            let is_sure =
                !module.is_open_ended(class) && self.calls.instances(class).iter().all(inherits);
            is_sure.then_some(DispatchTarget { function, class })
        });
        targets.take(MAX_TARGETS).collect()
    }

    /// The targets that end the recursion of a dispatch whose other targets `recurse`, if they are
    /// few. Every instance of a target's class runs that target, so they can be tested in any order.
    pub fn base_cases(
        &self,
        module: &Module,
        selector: SelectorId,
        receiver: ClassId,
        recurses: impl Fn(FuncId) -> bool,
    ) -> Option<Vec<DispatchTarget>> {
        let instances =
            Some(self.calls.instances(receiver)).filter(|all| all.len() <= MAX_CLASSES)?;
        let mut groups = BTreeMap::<FuncId, Vec<ClassId>>::new();
        for &class in instances {
            groups.entry(module.implementation(class, selector)?).or_default().push(class);
        }
        let ends: Vec<_> = groups.keys().copied().filter(|&function| !recurses(function)).collect();
        if ends.len() > MAX_TARGETS || ends.len() == groups.len() {
            return None;
        }
        let targets = ends.into_iter().map(|function| DispatchTarget {
            function,
            class: common_class(module, &groups[&function]),
        });
        let sealed = targets.filter(|target| !module.is_open_ended(target.class));
        Some(sealed.filter(|target| is_distinct(module, &groups, target)).collect())
    }
}

fn ordered_targets(
    module: &Module,
    selector: SelectorId,
    instances: &[ClassId],
) -> Option<Vec<DispatchTarget>> {
    let mut groups = BTreeMap::<FuncId, Vec<ClassId>>::new();
    for &class in instances {
        if let Some(function) = module.implementation(class, selector) {
            groups.entry(function).or_default().push(class);
        }
        if groups.len() > MAX_TARGETS {
            return None;
        }
    }
    let mut targets = Vec::new();
    while !groups.is_empty() {
        let mut remaining = (groups.iter()).map(|(&function, classes)| DispatchTarget {
            function,
            class: common_class(module, classes),
        });
        let next = remaining.find(|target| is_distinct(module, &groups, target))?;
        groups.remove(&next.function);
        targets.push(next);
        #[cfg(test)]
        if planted::is_active(Flaw::FirstTargetOnly) {
            break;
        }
    }
    (!targets.is_empty()).then_some(targets)
}

/// Whether the test for the target's class fails for the classes of every other function.
fn is_distinct(
    module: &Module,
    groups: &BTreeMap<FuncId, Vec<ClassId>>,
    target: &DispatchTarget,
) -> bool {
    let others = groups.iter().filter(|(function, _)| **function != target.function);
    others
        .flat_map(|(_, classes)| classes)
        .all(|&class| !module.classes.is_subclass(class, target.class))
}

/// The nearest superclass of all of `classes`.
fn common_class(module: &Module, classes: &[ClassId]) -> ClassId {
    let join = |common, class| {
        let found =
            module.ancestors(common).find(|&above| module.classes.is_subclass(class, above));
        found.unwrap_or(ClassId::OBJECT)
    };
    classes.iter().copied().reduce(join).unwrap_or(ClassId::OBJECT)
}
