//! How often the code ran, and on what. It steers guesses only, so a wrong one costs just time.

use rustc_hash::FxHashMap;

use super::{BlockData, Callee, ClassId, Function, Inlined, Module, Op, Origin, Site, Type};

/// What was counted in one function, as its author wrote that.
#[derive(Clone, Debug, Default)]
pub struct Counted {
    /// How often each block began.
    pub blocks: Vec<u64>,
    /// What each of [`Function::class_sites`] has met.
    pub classes: Vec<SeenClasses>,
}

/// What one dispatch, `is` or `cast` to a number has met.
#[derive(Clone, Debug, Default)]
pub struct SeenClasses {
    pub named: Vec<(ClassId, u64)>,
    /// How often a test for a number met each of [`Type::PACKED`]. A boxed integer is among the others.
    pub kinds: [u64; Type::PACKED.len()],
    /// How often it met an array, or a class that came after the named ones had filled its row.
    pub others: u64,
}

impl SeenClasses {
    pub fn total(&self) -> u64 {
        let counts = self.named.iter().map(|&(_, count)| count).chain(self.kinds);
        counts.fold(self.others, u64::saturating_add)
    }

    /// The kind of number that most were.
    pub fn usual_kind(&self) -> Option<Type> {
        let mut kinds = Type::PACKED.into_iter().zip(self.kinds);
        kinds.find(|&(_, count)| count > self.total() / 2).map(|(ty, _)| ty)
    }
}

/// Counts are kept by site, so that they hold for the copies that passes make. Only functions that
/// ran have any.
#[derive(Clone, Debug, Default)]
pub struct SiteCounts {
    runs: FxHashMap<Site, u64>,
    classes: FxHashMap<Site, SeenClasses>,
}

impl SiteCounts {
    /// `function` is as its author wrote it. Of two counts for one site, the greater stays.
    pub fn add(&mut self, function: &Function, counted: &Counted) {
        if counted.blocks.iter().all(|&count| count == 0) {
            return;
        }
        let mut note = |origin: Origin, count: u64| {
            let runs = self.runs.entry(origin.site).or_default();
            *runs = count.max(*runs);
        };
        note(function.origin, counted.blocks[0]);
        for (data, &count) in function.blocks.values().zip(&counted.blocks) {
            data.insts.iter().for_each(|inst| note(inst.origin, count));
            note(data.terminator.origin, count);
        }
        for (site, classes) in function.class_sites().zip(&counted.classes) {
            let known = self.classes.entry(site).or_default();
            if classes.total() > known.total() {
                *known = classes.clone();
            }
        }
    }

    /// Takes the sites of these blocks that never ran for unknown, if they are most of them. That is
    /// for a run that goes on, and may have only just begun.
    pub fn doubt<'f>(&mut self, blocks: impl Iterator<Item = &'f BlockData>) {
        let origins = blocks.flat_map(|data| {
            data.insts.iter().map(|inst| inst.origin).chain([data.terminator.origin])
        });
        let sites: Vec<_> = origins.map(|origin| origin.site).collect();
        let unrun: Vec<_> = sites.iter().filter(|&&site| self.runs(site) == Some(0)).collect();
        if unrun.len() > sites.len() / 2 {
            unrun.into_iter().for_each(|site| _ = self.runs.remove(site));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// `None` if nothing is known of its function.
    pub fn runs(&self, site: Site) -> Option<u64> {
        self.runs.get(&site).copied()
    }

    pub fn classes(&self, site: Site) -> Option<&SeenClasses> {
        self.classes.get(&site)
    }
}

impl Function {
    /// The dispatches and tests, at which a profile has classes or kinds.
    pub fn class_sites(&self) -> impl Iterator<Item = Site> {
        self.blocks.values().flat_map(|data| {
            let insts = data.insts.iter().filter(|inst| match &inst.op {
                Op::Call(call) => matches!(call.callee, Callee::Method(_)),
                op => matches!(op, Op::Is(..) | Op::Holds(..) | Op::Unpack { .. }),
            });
            let last =
                data.terminator.exit.call().filter(|it| matches!(it.callee, Callee::Method(_)));
            insts.map(|inst| inst.origin.site).chain(last.map(|_| data.terminator.origin.site))
        })
    }
}

/// How often an instruction ran, beside the calls of the function that it was written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heat {
    Unknown,
    Never,
    Seldom,
    Warm,
    Hot,
}

/// Below one run in so many calls is seldom.
const SELDOM: u64 = 100;
/// At least one run in so many calls is hot, if there are enough to tell.
const OFTEN: u64 = 4;
const ENOUGH_RUNS: u64 = 100;

impl Module {
    /// About how often this copy of an instruction ran. It gets each inlined call's share of the runs.
    pub fn frequency(&self, origin: Origin) -> Option<f64> {
        let mut frequency = self.profile.runs(origin.site)? as f64;
        let mut site = origin.site;
        for Inlined { call, .. } in self.inlined_through(origin) {
            let entry = self.functions[self.sites[site].function].origin.site;
            let share =
                self.profile.runs(call.site)? as f64 / self.profile.runs(entry)?.max(1) as f64;
            (frequency, site) = (frequency * share.min(1.0), call.site);
        }
        Some(frequency)
    }

    /// A copy never ran if a call that it was inlined at never did.
    pub fn heat(&self, origin: Origin) -> Heat {
        if self.profile.is_empty() {
            return Heat::Unknown;
        }
        let mut calls = self.inlined_through(origin).map(|inlined| inlined.call.site);
        if calls.any(|call| self.profile.runs(call) == Some(0)) {
            return Heat::Never;
        }
        let entry = self.functions[self.sites[origin.site].function].origin.site;
        match self.profile.runs(origin.site).zip(self.profile.runs(entry)) {
            None => Heat::Unknown,
            Some((0, _)) => Heat::Never,
            Some((runs, calls)) if runs < calls / SELDOM => Heat::Seldom,
            Some((runs, calls)) if runs >= ENOUGH_RUNS.max(calls / OFTEN) => Heat::Hot,
            Some(_) => Heat::Warm,
        }
    }
}
