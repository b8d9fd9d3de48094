//! What the runtime asks of a program that is compiled while it runs.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::Exit;

/// Any thread of any heap may call it, in the midst of generated code. Such a thread is not at a
/// safepoint, so a pause waits for it, and nothing here may wait for a pause.
pub trait Compiler: Send + Sync {
    /// Gives the address of a function that had no code when it was called.
    fn first_call(&self, function: usize) -> Result<usize, Exit>;

    /// Hears that a block of baseline code, the entry or a loop's header, has run many more times,
    /// or was entered when much of the stack was in use: `is_deep`. For a loop it may give the
    /// address of better code, which goes on from there.
    fn grew_hot(&self, function: usize, block: usize, is_deep: bool)
    -> Result<Option<usize>, Exit>;

    /// Lists its compilations, apart from the first `skipped`.
    fn compilations(&self, skipped: usize) -> Vec<Compilation>;
}

/// How well a piece of code was compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tier {
    /// With no passes, and with counters.
    Baseline,
    /// With the passes, and what the counters had found.
    Optimized,
}

#[derive(Clone, Debug)]
pub struct Compilation {
    pub tier: Tier,
    pub function: String,
    /// The IR line of the loop that the code starts at, unless it starts at the function's entry.
    pub loop_line: Option<u32>,
    /// That loop's line in the front end's own source, if it gave a position.
    pub loop_source_line: Option<u32>,
    /// How many functions got code.
    pub functions: usize,
    pub code_bytes: usize,
    pub started: Instant,
    pub duration: Duration,
}
