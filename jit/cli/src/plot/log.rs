//! Reads an event log, as far as it can be read.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use serde::Deserialize;

use super::MAX_LINE;
use crate::reading;

const SCHEMA: u32 = 1;
/// Over thirty years. A later time is damage.
const MAX_TIME_MS: f64 = 1e12;

#[derive(Default)]
pub struct Log {
    /// These three are in order of time.
    pub samples: Vec<Timed<Sample>>,
    pub pauses: Vec<Timed<Pause>>,
    /// Each has the time at which it ended.
    pub compilations: Vec<Timed<Compilation>>,
    pub end_ms: f64,
    /// The lines that were read, including events that are not drawn.
    pub events: u64,
    pub unreadable_lines: u64,
    /// Those among them that are not even the start of a JSON value.
    foreign_lines: u64,
}

pub struct Timed<T> {
    pub time_ms: f64,
    pub event: T,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sample {
    pub eden_used: u64,
    pub survivor_used: u64,
    pub large_used: u64,
    pub tenured_used: u64,
    pub inside_bytes: u64,
    pub outside_bytes: u64,
    pub resident: u64,
    pub untracked: u64,
    /// The keys are names, so that a category from a later version is drawn too.
    pub categories: BTreeMap<String, u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pause {
    pub kind: String,
    pub pause_ms: f64,
    pub eden_bytes: u64,
    pub survived_bytes: u64,
    pub large_before: u64,
    pub large_after: u64,
    pub tenured_before: u64,
    pub tenured_after: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Compilation {
    pub tier: String,
    started_ms: f64,
    pub duration_ms: f64,
}

#[derive(Deserialize)]
struct LogLine {
    schema: u32,
    time_ms: f64,
    #[serde(flatten)]
    event: Event,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Memory(Sample),
    Collection(Pause),
    Compilation(Compilation),
    #[serde(other)]
    Other,
}

impl LogLine {
    fn is_sound(&self) -> bool {
        let is_time = |ms| (0.0..MAX_TIME_MS).contains(&ms);
        let has_times = match &self.event {
            Event::Collection(pause) => is_time(pause.pause_ms),
            Event::Compilation(it) => is_time(it.started_ms) && is_time(it.duration_ms),
            Event::Memory(_) | Event::Other => true,
        };
        self.schema == SCHEMA && is_time(self.time_ms) && has_times
    }
}

impl Log {
    pub fn read(mut text: impl BufRead) -> io::Result<Self> {
        let mut log = Self::default();
        while let Some(line) = reading::line(&mut text, MAX_LINE)? {
            let line = line.trim_ascii();
            match serde_json::from_slice(line) {
                Ok(line) if LogLine::is_sound(&line) => log.add(line),
                _ if line.is_empty() => {}
                unsound => {
                    log.unreadable_lines += 1;
                    log.foreign_lines += u64::from(!unsound.is_err_and(|error| error.is_eof()));
                }
            }
        }
        log.samples.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        log.pauses.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        log.compilations.sort_by(|a, b| a.time_ms.total_cmp(&b.time_ms));
        Ok(log)
    }

    /// A crash can leave a log with no whole line, but not with only wrong ones.
    pub fn is_something_else(&self) -> bool {
        self.events == 0 && self.foreign_lines != 0
    }

    fn add(&mut self, LogLine { time_ms, event, .. }: LogLine) {
        self.events += 1;
        self.end_ms = self.end_ms.max(time_ms);
        match event {
            Event::Memory(event) => self.samples.push(Timed { time_ms, event }),
            Event::Collection(event) => self.pauses.push(Timed { time_ms, event }),
            Event::Compilation(event) => {
                let time_ms = time_ms.min(event.started_ms + event.duration_ms);
                self.compilations.push(Timed { time_ms, event });
            }
            Event::Other => {}
        }
    }
}
