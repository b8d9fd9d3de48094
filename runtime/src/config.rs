//! A runtime's settings, and the limits that follow from them.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::time::Duration;

use unbar_ledger::Blocking;

use crate::findings::Depth;
use crate::machine;
use crate::memory::{GIB, KIB, MIB, WORD, show_size};

const DEFAULT_HEAPS: RangeInclusive<usize> = 16 * MIB..=4 * GIB;
/// A default heap leaves the rest of the process at least this much, or a quarter of the memory.
const MIN_SPARE_MEMORY: usize = 48 * MIB;
const DEFAULT_PAUSE_GOAL: Duration = Duration::from_millis(10);
const GC_THREADS: RangeInclusive<usize> = 1..=256;
const MAX_DEFAULT_YOUNG: usize = 96 * MIB;
const HEAP_SIZES: RangeInclusive<usize> = 128 * KIB..=4096 * GIB;
const STACK_SIZES: RangeInclusive<usize> = 4 * KIB..=64 * GIB;
const MIN_YOUNG: usize = 4 * KIB;

/// How to set up a [`Runtime`](crate::Runtime). Sizes are in bytes.
pub struct Config {
    /// The limit for all spaces together: by default 4 GiB or what the machine allows, committed
    /// only as needed.
    pub heap: Option<u64>,
    /// The limit for eden and the survivor spaces: by default a third of `heap`, at most 96 MiB.
    pub young: Option<u64>,
    /// The size of each thread's stack.
    pub stack: u64,
    /// The size of each fiber's stack.
    pub fiber_stack: u64,
    /// The size that each thread's TLAB starts with.
    pub tlab_size: Option<u64>,
    /// Whether a TLAB's size follows its thread's share of eden.
    pub tlab_resize: bool,
    /// Without TLABs, everything is allocated in shared eden.
    pub tlab: bool,
    /// How many threads may share a collection: by default one for each core, at most 16.
    pub gc_threads: Option<usize>,
    /// How long a minor collection should take at most: by default 10 ms.
    pub pause_goal: Option<Duration>,
    /// Collects at every so many allocations of each thread.
    pub gc_stress: Option<u64>,
    /// Checks the heap around each collection, and poisons freed memory.
    pub verify: bool,
    /// Each pause first finds by tracing what the barriers remember. An image with none implies it.
    pub trace_all: bool,
    /// Samples allocation by call stack.
    pub sample_allocation: bool,
    /// What to record when memory first runs out.
    pub survey_on_exhaustion: Option<Depth>,
    /// The words of the command line.
    pub arguments: Vec<String>,
    /// Where the program prints.
    pub output: Box<dyn Write + Send>,
    /// Where it writes errors, if not to standard error.
    pub error_output: Option<Box<dyn Write + Send>>,
    /// Where collections, TLAB resizes and memory samples go, as JSON Lines.
    pub event_log: Option<Box<dyn Write + Send>>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            heap: None,
            young: None,
            stack: 64 * MIB as u64,
            fiber_stack: MIB as u64,
            tlab_size: None,
            tlab_resize: true,
            tlab: true,
            gc_threads: None,
            pause_goal: None,
            gc_stress: None,
            verify: false,
            trace_all: false,
            sample_allocation: false,
            survey_on_exhaustion: None,
            arguments: Vec::new(),
            output: Box::new(Blocking::new(io::stdout())),
            error_output: None,
            event_log: None,
        }
    }
}

/// Why a runtime could not be made.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// A setting makes no sense.
    #[error("{0}")]
    BadOption(String),
    /// The operating system refused.
    #[error(transparent)]
    System(#[from] io::Error),
}

/// A [`Config`] that has been checked, with its defaults filled in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub heap: usize,
    pub young: usize,
    pub stack: usize,
    pub fiber_stack: usize,
    pub tlab_size: Option<usize>,
    pub tlab_resize: bool,
    pub tlab: bool,
    pub gc_threads: Option<usize>,
    pub pause_goal: Duration,
    pub stress: Option<u64>,
    pub verify: bool,
    pub trace_all: bool,
    pub survey_on_exhaustion: Option<Depth>,
}

impl Settings {
    pub fn new(config: &Config, default_heap: usize) -> Result<Self, SetupError> {
        let heap = config.heap.map_or(Ok(default_heap), |size| within("heap", size, HEAP_SIZES))?;
        let young = match config.young {
            Some(size) => within("young generation", size, MIN_YOUNG..=heap)?,
            None => (heap / 3).min(MAX_DEFAULT_YOUNG),
        };
        let tlab_size = config.tlab_size.map(|size| within("TLAB", size, WORD..=young));
        if config.gc_stress == Some(0) {
            let message = "the number of allocations between stress collections must be at least 1";
            return Err(SetupError::BadOption(message.into()));
        }
        if config.gc_threads.is_some_and(|threads| !GC_THREADS.contains(&threads)) {
            let (least, most) = GC_THREADS.into_inner();
            let message =
                format!("the number of collecting threads must be from {least} to {most}");
            return Err(SetupError::BadOption(message));
        } else if config.pause_goal == Some(Duration::ZERO) {
            return Err(SetupError::BadOption("the pause goal must be longer than 0".into()));
        }
        Ok(Self {
            heap,
            young,
            stack: within("stack", config.stack, STACK_SIZES)?,
            fiber_stack: within("fiber's stack", config.fiber_stack, STACK_SIZES)?,
            tlab_size: tlab_size.transpose()?,
            tlab_resize: config.tlab_resize,
            tlab: config.tlab,
            gc_threads: config.gc_threads,
            pause_goal: config.pause_goal.unwrap_or(DEFAULT_PAUSE_GOAL),
            stress: config.gc_stress,
            verify: config.verify,
            trace_all: config.trace_all,
            survey_on_exhaustion: config.survey_on_exhaustion,
        })
    }

    /// The part of the heap that tenured space may not take. With less than this to allocate in,
    /// a program would do little but collect, and is better told that it is out of memory.
    pub fn young_reserve(&self) -> usize {
        (self.heap / 32).min(self.young)
    }
}

/// The heaps to try if none is asked for, largest first, since a process's addresses may be capped.
pub(crate) fn default_heaps() -> impl Iterator<Item = usize> {
    let smaller = |&size: &usize| Some(size / 8 * 7 / MIB * MIB);
    let heaps = std::iter::successors(Some(default_heap_within(*machine::MEMORY)), smaller);
    heaps.take_while(|size| DEFAULT_HEAPS.contains(size))
}

fn default_heap_within(memory: usize) -> usize {
    let heap = memory.saturating_sub(MIN_SPARE_MEMORY.max(memory / 4)) / MIB * MIB;
    heap.clamp(*DEFAULT_HEAPS.start(), *DEFAULT_HEAPS.end())
}

fn within(what: &str, size: u64, allowed: RangeInclusive<usize>) -> Result<usize, SetupError> {
    let size = size as usize;
    if allowed.contains(&size) {
        return Ok(size.next_multiple_of(WORD));
    }
    let (problem, bound, limit) = match size < *allowed.start() {
        true => ("small", "least", *allowed.start()),
        false => ("large", "most", *allowed.end()),
    };
    let (size, limit) = (show_size(size), show_size(limit));
    Err(SetupError::BadOption(format!(
        "a {what} of {size} is too {problem}: it must be at {bound} {limit}"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_heap_leaves_memory_for_the_rest_of_the_process() {
        let heaps = [32, 128, 400, 4096, 65_536].map(|size| default_heap_within(size * MIB) / MIB);
        assert_eq!(heaps, [16, 80, 300, 3072, 4096]);
    }
}
