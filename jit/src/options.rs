//! How a module is compiled.

use crate::{PassSet, Profile};

/// Where the common case of an allocation or a barrier runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FastPath {
    /// In the generated code.
    #[default]
    Inline,
    /// In the runtime, to measure what inlining is worth.
    Call,
}

/// When functions are compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompileMode {
    /// All of them at once, before anything runs. The code is the same every time.
    #[default]
    Eager,
    /// Each at its first call, with no passes. It counts for a [`Profile`], and never optimises.
    Baseline,
    /// As `Baseline`, and then again with the passes, on another thread, if it is hot.
    Tiered,
}

/// How a module is compiled. The default is all passes, and the fastest code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The passes to run. Any subset is correct.
    pub passes: PassSet,
    /// Where the common case of a store's barrier runs.
    pub barriers: FastPath,
    /// Leaves all barriers out, to measure what they cost. Its VMs then
    /// [trace everything](crate::VmBuilder::trace_all) at each pause.
    pub without_barriers: bool,
    /// Where the common case of an allocation in the heap runs.
    pub allocation: FastPath,
    /// Tests at run time the claim behind every removed check and stack allocation.
    pub check_claims: bool,
    /// Adds the counters that [`Vm::counts`](crate::Vm::counts) reads.
    pub count: bool,
    /// Adds the generated functions' names to `/tmp/perf-PID.map`, where `perf` finds them.
    /// The first program of a process to do so replaces whatever has that name.
    pub perf_map: bool,
    /// Only `Eager` can [`count`](field@Self::count).
    pub compile: CompileMode,
    /// Makes any mode `Tiered`, and optimises whatever has run so many times, on the thread that ran
    /// it. A run then repeats exactly.
    pub tier_stress: Option<u64>,
    /// What an earlier run counted. Its stale parts are skipped.
    pub profile: Option<Profile>,
    /// Lets another thread stop a running call. The code then has the polls, and the other costs, of
    /// a program that spawns.
    pub interruptible: bool,
    /// Lets its VMs [load](crate::Vm::load) more modules. The code then has the costs of a program
    /// that spawns and makes fibers, and allows for later subtypes of what is `open`.
    pub loading: bool,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            passes: PassSet::all(),
            barriers: FastPath::Inline,
            without_barriers: false,
            allocation: FastPath::Inline,
            check_claims: false,
            count: false,
            perf_map: false,
            compile: CompileMode::Eager,
            tier_stress: None,
            profile: None,
            interruptible: false,
            loading: false,
        }
    }
}

macro_rules! setters {
    ($($field:ident: $ty:ty),+) => {
        impl CompileOptions {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
            #[must_use]
            pub fn $field(self, $field: $ty) -> Self {
                Self { $field, ..self }
            }
        )+}
    };
}

setters!(
    passes: PassSet, barriers: FastPath, allocation: FastPath, check_claims: bool, count: bool,
    perf_map: bool, compile: CompileMode, tier_stress: Option<u64>, profile: Option<Profile>,
    interruptible: bool, loading: bool, without_barriers: bool
);
