//! The event log: one JSON object a line.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use crate::HeapStats;
use crate::gc::{Cause, Collection};
use crate::output::Output;

const SCHEMA: u32 = 1;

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
        tenured_before: usize,
        tenured_after: usize,
    },
    TlabResize {
        thread: u64,
        from: usize,
        to: usize,
    },
    Memory(HeapStats),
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
    recorded: Mutex<Vec<Line>>,
    /// Held while writing, which keeps the lines in order. It holds the first failure: a broken
    /// log does not stop the program.
    writing: Mutex<Option<io::Error>>,
}

impl EventLog {
    pub fn new(writer: Option<Box<dyn Write + Send>>, started: Instant) -> Self {
        let output = writer.map(Output::new);
        Self { output, started, recorded: Mutex::default(), writing: Mutex::default() }
    }

    pub fn is_on(&self) -> bool {
        self.output.is_some()
    }

    pub fn record(&self, event: Event) {
        if self.is_on() {
            let time_ms = milliseconds(self.started.elapsed());
            self.recorded.lock().push(Line { schema: SCHEMA, time_ms, event });
        }
    }

    /// Writes what has been recorded. This can block.
    pub fn write(&self) {
        let Some(output) = &self.output else { return };
        let mut error = self.writing.lock();
        let lines = std::mem::take(&mut *self.recorded.lock());
        let mut text = Vec::new();
        for line in lines {
            serde_json::to_writer(&mut text, &line).expect("an event is plain data");
            text.push(b'\n');
        }
        *error = error.take().or(output.write(&text).err());
    }

    pub fn flush(&self) -> io::Result<()> {
        let Some(output) = &self.output else { return Ok(()) };
        self.writing.lock().take().map_or_else(|| output.flush(), Err)
    }
}

pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}
