//! A runtime's settings, and the limits that follow from them.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use unbar_ledger::Blocking;

use crate::memory::{GIB, KIB, MIB, WORD, show_size};

/// The first of these that can be reserved is the default. A process's addresses may be capped.
pub(crate) const DEFAULT_HEAPS: [usize; 4] = [4 * GIB, GIB, 256 * MIB, 64 * MIB];
const MAX_DEFAULT_YOUNG: usize = 96 * MIB;
const HEAP_SIZES: RangeInclusive<usize> = 128 * KIB..=4096 * GIB;
const STACK_SIZES: RangeInclusive<usize> = 4 * KIB..=64 * GIB;
const MIN_YOUNG: usize = 4 * KIB;

/// How to set up a [`Runtime`](crate::Runtime). Sizes are in bytes.
pub struct Config {
    /// The limit for all spaces together: by default 4 GiB, committed only as needed.
    pub heap: Option<u64>,
    /// The limit for eden and the survivor spaces: by default a third of `heap`, at most 96 MiB.
    pub young: Option<u64>,
    /// Each thread's stack.
    pub stack: u64,
    /// The size that each thread's TLAB starts with.
    pub tlab_size: Option<u64>,
    /// Whether a TLAB's size follows its thread's share of eden.
    pub tlab_resize: bool,
    /// Without TLABs, everything is allocated in shared eden.
    pub tlab: bool,
    /// Collects at every so many allocations of each thread.
    pub gc_stress: Option<u64>,
    /// Checks the heap around each collection, and poisons freed memory.
    pub verify: bool,
    /// The words of the command line.
    pub arguments: Vec<String>,
    /// Where the program prints.
    pub output: Box<dyn Write + Send>,
    /// Where collections, TLAB resizes and memory samples go, as JSON Lines.
    pub event_log: Option<Box<dyn Write + Send>>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            heap: None,
            young: None,
            stack: 64 * MIB as u64,
            tlab_size: None,
            tlab_resize: true,
            tlab: true,
            gc_stress: None,
            verify: false,
            arguments: Vec::new(),
            output: Box::new(Blocking::new(io::stdout())),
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
    pub tlab_size: Option<usize>,
    pub tlab_resize: bool,
    pub tlab: bool,
    pub stress: Option<u64>,
    pub verify: bool,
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
        Ok(Self {
            heap,
            young,
            stack: within("stack", config.stack, STACK_SIZES)?,
            tlab_size: tlab_size.transpose()?,
            tlab_resize: config.tlab_resize,
            tlab: config.tlab,
            stress: config.gc_stress,
            verify: config.verify,
        })
    }

    /// The part of the heap that tenured space may not take. With less than this to allocate in,
    /// a program would do little but collect, and is better told that it is out of memory.
    pub fn young_reserve(&self) -> usize {
        (self.heap / 32).min(self.young)
    }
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
