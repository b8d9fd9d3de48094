//! What was compiled while a program ran, when, and at what cost.

use serde::Serialize;
pub use unbar_runtime::Tier;

/// One piece of work of a program's compiler. All the program's VMs share it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Compilation {
    /// How well it compiled.
    pub tier: Tier,
    /// The function that was called for the first time, or was hot.
    pub function: String,
    /// The IR line of the loop that the code starts at, unless it starts at the function's entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_line: Option<u32>,
    /// That loop's line in the front end's own source, if it gave a position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_source_line: Option<u32>,
    /// How many functions got code. Those that were only inlined do not count.
    pub functions: u64,
    /// The size of that code.
    pub code_bytes: u64,
    /// The VM's age then, or 0 if it was not built yet.
    pub started_ms: f64,
    /// How long it took.
    pub duration_ms: f64,
}

impl Compilation {
    pub(super) fn new(found: unbar_runtime::Compilation, vm_started: std::time::Instant) -> Self {
        Self {
            tier: found.tier,
            function: found.function,
            loop_line: found.loop_line,
            loop_source_line: found.loop_source_line,
            functions: found.functions as u64,
            code_bytes: found.code_bytes as u64,
            started_ms: super::stats::milliseconds(
                found.started.saturating_duration_since(vm_started),
            ),
            duration_ms: super::stats::milliseconds(found.duration),
        }
    }
}
