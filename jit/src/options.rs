//! How a module is compiled.

use crate::PassSet;

/// Where the common case of an allocation or a barrier runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FastPath {
    /// In the generated code.
    #[default]
    Inline,
    /// In the runtime, to measure what inlining is worth.
    Call,
}

/// How a module is compiled. The default is all passes, and the fastest code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// Any subset is correct.
    pub passes: PassSet,
    /// For the barriers of stores.
    pub barriers: FastPath,
    /// For allocation in the heap.
    pub allocation: FastPath,
    /// Tests at run time the claim behind every removed check and stack allocation.
    pub check_claims: bool,
    /// Adds the counters that [`Vm::counts`](crate::Vm::counts) reads.
    pub count: bool,
    /// Adds the generated functions' names to `/tmp/perf-PID.map`, where `perf` finds them.
    /// The first program of a process to do so replaces whatever has that name.
    pub perf_map: bool,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            passes: PassSet::all(),
            barriers: FastPath::Inline,
            allocation: FastPath::Inline,
            check_claims: false,
            count: false,
            perf_map: false,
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

setters!(passes: PassSet, barriers: FastPath, allocation: FastPath, check_claims: bool, count: bool, perf_map: bool);
