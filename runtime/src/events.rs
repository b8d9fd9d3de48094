//! The event log: one JSON object a line.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use crate::compiler::{Compilation, Tier};
use crate::nmt::{self, Category, Snapshot};
use crate::output::Output;
use crate::stats::{Allocated, HeapStats};

const SCHEMA: u32 = 1;

/// Native memory is measured again only after this many times as long as that last took.
const NATIVE_REST: u32 = 20;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Collection {
        kind: Collection,
        cause: Cause,
        pause_ms: f64,
        eden_bytes: usize,
        survived_bytes: usize,
        promoted_bytes: usize,
        pretenured_bytes: usize,
        remembered_objects: usize,
        dirty_cards: usize,
        gc_threads: usize,
        large_before: usize,
        large_after: usize,
        tenured_before: usize,
        tenured_after: usize,
    },
    TlabResize {
        thread: u64,
        from: usize,
        to: usize,
    },
    Compilation {
        tier: Tier,
        function: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        loop_line: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        loop_source_line: Option<u32>,
        functions: usize,
        code_bytes: usize,
        started_ms: f64,
        duration_ms: f64,
    },
    Memory {
        #[serde(flatten)]
        heap: HeapStats,
        inside_bytes: u64,
        outside_bytes: u64,
        /// It is added when the line is written, which keeps measuring out of pauses.
        #[serde(flatten)]
        native: Option<Native>,
    },
}

impl Event {
    /// What was compiled before the VM `began` counts as started at 0.
    pub fn compilation(compilation: Compilation, began: Instant) -> Self {
        let Compilation { tier, function, loop_line, functions, code_bytes, .. } = compilation;
        let started_ms = milliseconds(compilation.started.saturating_duration_since(began));
        let duration_ms = milliseconds(compilation.duration);
        Self::Compilation {
            tier,
            function,
            loop_line,
            loop_source_line: compilation.loop_source_line,
            functions,
            code_bytes,
            started_ms,
            duration_ms,
        }
    }
}

/// Why a pause happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    EdenFull,
    LargeObject,
    HostData,
    Requested,
    Stress,
}

/// What a pause turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Collection {
    Minor,
    MarkStart,
    MarkEnd,
    Full,
}

/// What a sample says of the whole process, if it is tracked.
#[derive(Clone, Serialize)]
pub struct Native {
    resident: u64,
    untracked: u64,
    /// The committed bytes of each category.
    categories: BTreeMap<Category, u64>,
    #[serde(skip)]
    expires: Instant,
}

impl Native {
    fn measure() -> Option<Self> {
        let started = Instant::now();
        let Snapshot { process, categories, .. } = Snapshot::take()?.with_allocator();
        Some(Self {
            resident: process.resident,
            untracked: process.untracked,
            categories: categories.iter().map(|(&name, has)| (name, has.usage.committed)).collect(),
            expires: Instant::now() + NATIVE_REST * started.elapsed(),
        })
    }
}

#[derive(Serialize)]
struct Line {
    schema: u32,
    time_ms: f64,
    #[serde(flatten)]
    event: Event,
}

/// Events are recorded during a pause, and written once it is over.
pub struct EventLog {
    output: Option<Output>,
    started: Instant,
    allocated: Arc<Allocated>,
    recorded: Mutex<Vec<Line>>,
    last_native: Mutex<Option<Native>>,
    /// A writer holds this lock, which keeps the lines in order. It holds the first failure: a
    /// broken log does not stop the program.
    writing: Mutex<Option<io::Error>>,
}

impl EventLog {
    pub fn new(output: Option<Output>, started: Instant) -> Self {
        Self {
            output,
            started,
            allocated: Arc::default(),
            recorded: Mutex::default(),
            last_native: Mutex::default(),
            writing: Mutex::default(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.output.is_some()
    }

    pub fn record(&self, event: Event) {
        if self.is_on() {
            let _scope = nmt::scope(Category::Logging);
            // The time is read under the lock, so that it never falls from one line to the next.
            let mut recorded = self.recorded.lock();
            let time_ms = milliseconds(self.started.elapsed());
            recorded.push(Line { schema: SCHEMA, time_ms, event });
        }
    }

    pub fn record_memory(&self, heap: HeapStats) {
        let inside_bytes = self.allocated.inside_bytes.load(Relaxed);
        let outside_bytes = self.allocated.outside_bytes.load(Relaxed);
        self.record(Event::Memory { heap, inside_bytes, outside_bytes, native: None });
    }

    /// The totals for TLABs to add to, if the log is on.
    pub fn allocated(&self) -> Option<Arc<Allocated>> {
        self.is_on().then(|| self.allocated.clone())
    }

    /// Makes the next sample measure native memory, however lately that was done.
    pub fn expire_native(&self) {
        *self.last_native.lock() = None;
    }

    fn native(&self) -> Option<Native> {
        let mut last = self.last_native.lock();
        *last = last.take().filter(|last| last.expires > Instant::now()).or_else(Native::measure);
        last.clone()
    }

    /// Writes what has been recorded. This can block.
    pub fn write(&self) {
        let Some(output) = &self.output else { return };
        let _scope = nmt::scope(Category::Logging);
        let mut error = self.writing.lock();
        let lines = std::mem::take(&mut *self.recorded.lock());
        let mut text = Vec::new();
        for mut line in lines {
            if let Event::Memory { native, .. } = &mut line.event {
                *native = self.native();
            }
            serde_json::to_writer(&mut text, &line).expect("an event is plain data");
            text.push(b'\n');
        }
        *error = error.take().or(output.write(&text).err());
    }

    /// Empties the buffer, and keeps any failure for [`EventLog::flush`].
    pub fn drain(&self) {
        if let Some(output) = &self.output {
            let mut error = self.writing.lock();
            *error = error.take().or(output.flush().err());
        }
    }

    pub fn flush(&self) -> io::Result<()> {
        let Some(output) = &self.output else { return Ok(()) };
        self.writing.lock().take().map_or_else(|| output.flush(), Err)
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
