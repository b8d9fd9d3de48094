//! How many stores, barriers, checks and allocations there are: in the code, and as executed.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Serialize, Serializer};

use crate::codegen::probes::{Counter, Probe, ProbeKind};
use crate::ir::{self, Checks, Placement, Site};
use crate::{Location, Optimization, Program, Vm};

/// Either places in the reachable code, or how often those places ran.
///
/// An operation counts as executed before any of its tests, so the figures do not depend on when
/// collections fall. It serialises as [`Counts::entries`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Stores of a reference or null, atomic ones too, and copies between reference arrays.
    pub stores: u64,
    /// Stores that may still remember their target, and barriers that a pass moved or added.
    pub barriers: u64,
    /// Those that test for a null target.
    pub null_target: u64,
    /// Those that test for a null value.
    pub null_value: u64,
    /// Those that test for a target on the stack.
    pub heap: u64,
    /// Those that test for a young value in a tenured target.
    pub generational: u64,
    /// Those that test whether marking is running.
    pub concurrent: u64,
    /// Objects made in the heap.
    pub heap_allocations: u64,
    /// Objects made in a frame.
    pub stack_allocations: u64,
    /// Tests of the TLAB's limit. Allocations that were folded together share one.
    pub tlab_checks: u64,
    /// Executed only: the size of the heap allocations.
    pub heap_bytes: u64,
    /// Executed only: how often the `heap` check found a stack object.
    pub stack_hits: u64,
    executed: bool,
}

impl Counts {
    /// Each field's name and value. Static counts leave out what only a run can tell.
    pub fn entries(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let always = [
            ("stores", self.stores),
            ("barriers", self.barriers),
            ("null_target", self.null_target),
            ("null_value", self.null_value),
            ("heap", self.heap),
            ("generational", self.generational),
            ("concurrent", self.concurrent),
            ("heap_allocations", self.heap_allocations),
            ("stack_allocations", self.stack_allocations),
            ("tlab_checks", self.tlab_checks),
        ];
        let of_a_run = [("heap_bytes", self.heap_bytes), ("stack_hits", self.stack_hits)];
        always.into_iter().chain(self.executed.then_some(of_a_run).into_iter().flatten())
    }

    /// Zeros, with the same [`entries`](Self::entries).
    #[must_use]
    pub fn zeroed(self) -> Self {
        Self { executed: self.executed, ..Self::default() }
    }

    /// The sum over some probes, given with their indexes: as executed in `run`, or else static.
    pub(super) fn total(
        run: Option<&Counters>,
        probes: impl IntoIterator<Item = (usize, ProbeKind)>,
    ) -> Self {
        let mut total = Self { executed: run.is_some(), ..Self::default() };
        for (index, kind) in probes {
            total += match run {
                None => Self::of(kind, 1),
                Some(run) => Self {
                    heap_bytes: run.get(index, Counter::HeapBytes),
                    stack_hits: run.get(index, Counter::StackHits),
                    ..Self::of(kind, run.get(index, Counter::Executed))
                },
            };
        }
        total
    }

    /// What a probe amounts to when it is counted `times` times.
    fn of(kind: ProbeKind, times: u64) -> Self {
        let when = |condition: bool| if condition { times } else { 0 };
        match kind {
            ProbeKind::Store(checks) | ProbeKind::Barrier(checks) => {
                let is_store = matches!(kind, ProbeKind::Store(_));
                Self {
                    stores: when(is_store),
                    barriers: when(!is_store || checks.has_barrier()),
                    null_target: when(checks.contains(Checks::NULL_TARGET)),
                    null_value: when(checks.contains(Checks::NULL_VALUE)),
                    heap: when(checks.contains(Checks::HEAP)),
                    generational: when(checks.contains(Checks::GENERATIONAL)),
                    concurrent: when(checks.contains(Checks::CONCURRENT)),
                    ..Self::default()
                }
            }
            ProbeKind::Allocation(_, placement) => Self {
                heap_allocations: when(placement != Placement::Stack),
                stack_allocations: when(placement == Placement::Stack),
                tlab_checks: when(matches!(placement, Placement::Heap | Placement::Immortal)),
                ..Self::default()
            },
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.stores += other.stores;
        self.barriers += other.barriers;
        self.null_target += other.null_target;
        self.null_value += other.null_value;
        self.heap += other.heap;
        self.generational += other.generational;
        self.concurrent += other.concurrent;
        self.heap_allocations += other.heap_allocations;
        self.stack_allocations += other.stack_allocations;
        self.tlab_checks += other.tlab_checks;
        self.heap_bytes += other.heap_bytes;
        self.stack_hits += other.stack_hits;
        self.executed |= other.executed;
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries())
    }
}

/// Adds up a module's probes in several ways.
struct Tally<'a> {
    source: &'a ir::Module,
    probes: &'a [Probe],
    run: Option<Counters>,
}

impl<'a> Tally<'a> {
    fn in_code(optimization: &'a Optimization) -> Self {
        Self { source: optimization.source(), probes: &optimization.probes().list, run: None }
    }

    fn executed(vm: &'a Vm) -> Self {
        Self { run: Some(Counters::of(vm)), ..Self::in_code(vm.program().optimization()) }
    }

    fn total(&self) -> Counts {
        Counts::total(self.run.as_ref(), self.probes.iter().map(|probe| probe.kind).enumerate())
    }

    fn grouped<K: Ord>(&self, key: impl Fn(Site) -> K) -> BTreeMap<K, Counts> {
        let mut groups = BTreeMap::<K, Counts>::new();
        for (index, probe) in self.probes.iter().enumerate() {
            let counts = Counts::total(self.run.as_ref(), [(index, probe.kind)]);
            *groups.entry(key(probe.origin.site)).or_default() += counts;
        }
        groups
    }

    fn by_function(&self) -> Vec<(String, Counts)> {
        let groups = self.grouped(|site| self.source.sites[site].function).into_iter();
        groups.map(|(id, counts)| (self.source.functions[id].name.clone(), counts)).collect()
    }

    fn by_site(&self) -> Vec<(Location, Counts)> {
        let groups = self.grouped(|site| (self.source.sites[site].line, site)).into_iter();
        groups.map(|((_, site), counts)| (Location::of(self.source, site), counts)).collect()
    }
}

/// What a VM's code has counted so far, over all its threads.
pub(super) struct Counters(Vec<u64>);

impl Counters {
    pub(super) fn of(vm: &Vm) -> Self {
        Self(vm.runtime().counters())
    }

    /// Code that does not count has no counters, and gives 0.
    pub(super) fn get(&self, probe: usize, counter: Counter) -> u64 {
        self.0.get(counter.index(probe)).copied().unwrap_or(0)
    }
}

impl Optimization {
    /// The places that the passes left in the reachable code.
    pub fn counts(&self) -> Counts {
        Tally::in_code(self).total()
    }

    /// [`Self::counts`] for each function that has any. Inlined code counts where it was written.
    pub fn counts_by_function(&self) -> Vec<(String, Counts)> {
        Tally::in_code(self).by_function()
    }

    /// [`Self::counts`] for each instruction as it was written, over all its inlined copies.
    pub fn counts_by_site(&self) -> Vec<(Location, Counts)> {
        Tally::in_code(self).by_site()
    }
}

impl Program {
    /// The places that the passes left in the reachable code.
    pub fn counts(&self) -> Counts {
        self.optimization().counts()
    }
}

impl Vm {
    /// How often the program's places have run in this VM. All are 0 unless it was compiled with
    /// [`CompileOptions::count`](crate::CompileOptions::count()).
    pub fn counts(&self) -> Counts {
        Tally::executed(self).total()
    }

    /// [`Self::counts`] for the functions of [`Optimization::counts_by_function`].
    pub fn counts_by_function(&self) -> Vec<(String, Counts)> {
        Tally::executed(self).by_function()
    }

    /// [`Self::counts`] for the sites of [`Optimization::counts_by_site`].
    pub fn counts_by_site(&self) -> Vec<(Location, Counts)> {
        Tally::executed(self).by_site()
    }
}
