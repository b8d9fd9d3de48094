//! What `unbar inspect` can ask, and how a process answers.

use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use unbar::memory::{self, Level, Snapshot};
use unbar::report::{HeapCensus, HeapSnapshot, ThreadDump};
use unbar::{Error, Inspector};

use super::channel;
use crate::memory::snapshot;
use crate::messages;

pub const NOT_TRACKING: &str =
    "is not tracking native memory: start it with `unbar run --nmt summary`";

/// How long a request waits for a process that is still reading or compiling its program.
const STARTUP: Duration = Duration::from_secs(30);
const STARTUP_POLL: Duration = Duration::from_millis(10);

/// It holds `None` if the program runs in the interpreter.
static INSPECTOR: OnceLock<Option<Inspector>> = OnceLock::new();

/// Starts to answer requests.
pub fn serve() {
    // Only a tracked run was started to be inspected, so no other needs a warning.
    if let Err(cause) = channel::listen()
        && memory::level() != Level::Off
    {
        messages::warning(format_args!("`unbar inspect` cannot reach this process: {cause}"));
    }
}

/// Says which VM the requests are about.
pub fn offer(inspector: Option<Inspector>) {
    INSPECTOR.get_or_init(|| inspector);
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
pub enum Query {
    /// The totals of each category, or of each type
    Summary,
    /// Those of memory, with call sites and the virtual memory map. It needs --nmt detail
    Detail,
    /// Has the process remember its present figures
    Baseline,
    /// The summary, and how it has changed since the baseline
    #[value(name = "summary.diff", alias = "diff")]
    SummaryDiff,
    /// The same, with the call sites and ranges that changed. It needs --nmt detail
    #[value(name = "detail.diff")]
    DetailDiff,
}

impl Query {
    pub fn is_detailed(self) -> bool {
        matches!(self, Self::Detail | Self::DetailDiff)
    }

    /// `kept` is the process's baseline of that subject.
    fn with_baseline<T: Clone>(
        self,
        now: T,
        kept: &mut Option<T>,
        subject: &str,
    ) -> Result<Compared<T>, String> {
        if self == Self::Baseline {
            *kept = Some(now.clone());
        }
        let earlier =
            || kept.clone().ok_or(format!("has no baseline: ask for `{subject} baseline` first"));
        let is_diff = matches!(self, Self::SummaryDiff | Self::DetailDiff);
        Ok(Compared { now, baseline: is_diff.then(earlier).transpose()? })
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Request {
    Memory(Query),
    Heap { query: Query, with_snapshot: bool },
    Threads,
}

#[derive(Serialize, Deserialize)]
pub struct Compared<T> {
    pub now: T,
    /// It is there only if a diff was asked for.
    pub baseline: Option<T>,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Memory(Box<Compared<Snapshot>>),
    Heap(Compared<HeapCensus>),
    Threads(ThreadDump),
}

/// A refusal completes a sentence that starts with the process.
pub type Reply = Result<Answer, String>;

#[derive(Default)]
pub struct Server {
    memory_baseline: Option<Snapshot>,
    heap_baseline: Option<HeapCensus>,
}

impl Server {
    pub fn answer(&mut self, request: Request) -> (Reply, Option<HeapSnapshot>) {
        let mut snapshot = None;
        let reply = match request {
            Request::Memory(query) => self.memory(query),
            Request::Heap { query, with_snapshot } => {
                let census = look(|vm| match with_snapshot {
                    true => Ok(snapshot.insert(vm.snapshot()?).census().clone()),
                    false => vm.census(),
                });
                census
                    .and_then(|now| query.with_baseline(now, &mut self.heap_baseline, "heap"))
                    .map(Answer::Heap)
            }
            Request::Threads => look(Inspector::threads).map(Answer::Threads),
        };
        let snapshot = snapshot.filter(|_| reply.is_ok());
        (reply, snapshot)
    }

    fn memory(&mut self, query: Query) -> Reply {
        let snapshot = match query {
            _ if memory::level() == Level::Off => return Err(NOT_TRACKING.into()),
            Query::Summary | Query::SummaryDiff => snapshot(Level::Summary),
            Query::Detail | Query::DetailDiff => snapshot(Level::Detail),
            Query::Baseline => snapshot(memory::level()),
        };
        let now = snapshot.ok_or("tracks only a summary: start it with `--nmt detail`")?;
        Ok(Answer::Memory(query.with_baseline(now, &mut self.memory_baseline, "memory")?.into()))
    }
}

fn look<T>(at: impl FnOnce(&Inspector) -> Result<T, Error>) -> Result<T, String> {
    let asked = Instant::now();
    while INSPECTOR.get().is_none() && asked.elapsed() < STARTUP {
        thread::sleep(STARTUP_POLL);
    }
    let inspector = INSPECTOR.get().ok_or("is still reading or compiling its program")?;
    let inspector =
        inspector.as_ref().ok_or("runs in the interpreter, which cannot be looked into")?;
    at(inspector).map_err(|error| match error {
        Error::Usage(_) => "has finished its program".into(),
        Error::NotStopped(_) => format!(
            "cannot be inspected: {error}\n\
             a program has polls if it is run with --timeout, or built with --interruptible"
        ),
        error => format!("cannot be inspected: {error}"),
    })
}
