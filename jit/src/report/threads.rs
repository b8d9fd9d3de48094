//! What each thread of a VM is doing, and whom it waits for.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unbar_runtime::Exit;
use unbar_runtime::findings::{self, Activity, LockName};

use crate::Location;
use crate::api::Modules;

/// All the threads at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ThreadDump {
    /// The threads, in order of id.
    pub threads: Vec<ThreadReport>,
    /// Each is a ring of ids, in which every thread waits for the next one's lock or end.
    pub deadlocks: Vec<Vec<u64>>,
}

/// One thread of a [`ThreadDump`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ThreadReport {
    /// 0 for the embedder's thread; the others count up as they are spawned.
    pub id: u64,
    /// What it is doing.
    pub state: ThreadState,
    /// The object that it waits to lock, or to be notified on.
    pub lock: Option<Lock>,
    /// The thread that holds the lock which it waits to take, or whose end it waits for.
    pub waits_for: Option<u64>,
    /// The locks that it holds, in the order in which it took them.
    pub holds: Vec<Lock>,
    /// Its frames, innermost first and with inlined calls. There are at most 1,024.
    pub backtrace: Vec<Location>,
    /// Whether there may be more frames than that.
    pub truncated: bool,
}

/// What a thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ThreadState {
    /// It is in no call of the program.
    Idle,
    /// It is in the program's code, in a host function, or writing output.
    Running,
    /// It waits to take a lock.
    Blocked,
    /// It is in `wait`, for a notification or a time.
    Waiting,
    /// It waits for another thread to end.
    Joining,
}

/// An object that serves as a lock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lock {
    /// Tells it from the others in the same dump.
    pub number: usize,
    /// The object's type.
    #[serde(rename = "type")]
    pub ty: String,
}

impl ThreadDump {
    pub(crate) fn new(modules: &Modules, states: &[findings::ThreadState]) -> Self {
        let held = states.iter().flat_map(|it| it.held.iter().map(|lock| (lock.number, it.id)));
        let holders: FxHashMap<_, _> = held.collect();
        let lock = |&LockName { number, class }: &_| Lock { number, ty: modules.class_name(class) };
        let report = |thread: &findings::ThreadState| {
            let (state, wanted, waits_for) = match &thread.activity {
                Activity::Idle => (ThreadState::Idle, None, None),
                Activity::Running => (ThreadState::Running, None, None),
                Activity::Locking(it) => (ThreadState::Blocked, Some(it), holders.get(&it.number)),
                Activity::Waiting(it) => (ThreadState::Waiting, Some(it), None),
                Activity::Joining(other) => (ThreadState::Joining, None, Some(other)),
            };
            let frames = modules.program.loaded().backtrace(&thread.calls);
            let backtrace: Vec<_> = frames.take(Exit::MAX_BACKTRACE).collect();
            ThreadReport {
                id: thread.id,
                state,
                lock: wanted.map(lock),
                waits_for: waits_for.copied(),
                holds: thread.held.iter().map(lock).collect(),
                truncated: backtrace.len() == Exit::MAX_BACKTRACE,
                backtrace,
            }
        };
        let threads: Vec<_> = states.iter().map(report).collect();
        Self { deadlocks: rings(&threads), threads }
    }
}

/// A thread waits for at most one other, so each is followed once.
fn rings(threads: &[ThreadReport]) -> Vec<Vec<u64>> {
    let mut next: FxHashMap<_, _> =
        threads.iter().filter_map(|it| Some((it.id, it.waits_for?))).collect();
    let ring_from = |thread: &ThreadReport| {
        let mut chain: Vec<_> =
            std::iter::successors(Some(thread.id), |id| next.remove(id)).collect();
        let last = chain.pop()?;
        chain.iter().position(|&id| id == last).map(|start| chain.split_off(start))
    };
    threads.iter().filter_map(ring_from).collect()
}
