//! A dump of the threads, as text.

use unbar::report::{Lock, ThreadDump, ThreadReport, ThreadState};

use crate::sites::Language;
use crate::text::{heading, printable};

/// The text shows no more frames of one thread than this. The JSON has more.
const MOST_FRAMES: usize = 64;

pub fn render(dump: &ThreadDump) -> String {
    let deadlock = |ring: &Vec<u64>| {
        let others: Vec<_> =
            ring[1..].iter().chain(&ring[..1]).map(|id| format!("thread {id}")).collect();
        heading(&format!(
            "Deadlock: thread {} waits for {}",
            ring[0],
            others.join(", which waits for ")
        ))
    };
    let sections: Vec<_> =
        dump.threads.iter().map(thread).chain(dump.deadlocks.iter().map(deadlock)).collect();
    sections.join("\n")
}

fn lock(Lock { number, ty, .. }: &Lock) -> String {
    format!("{} #{number}", printable(ty))
}

fn thread(thread: &ThreadReport) -> String {
    let object = thread.lock.as_ref().map(lock).unwrap_or_default();
    let state = match (thread.state, thread.waits_for) {
        (ThreadState::Blocked, Some(holder)) => {
            format!("blocked on the lock of {object}, which thread {holder} holds")
        }
        (ThreadState::Blocked, None) => {
            format!("blocked on the lock of {object}, which was just let go")
        }
        (ThreadState::Waiting, _) => format!("waiting on {object}"),
        (ThreadState::Joining, Some(other)) => format!("joining thread {other}"),
        (ThreadState::Idle, _) => "idle".into(),
        _ => "running".into(),
    };
    let held = thread.holds.iter().map(|it| format!("holds the lock of {}", lock(it)));
    // Where a Java program starts, the importer's own code has no position.
    let language = Language::shown_by(&thread.backtrace);
    let frames =
        thread.backtrace.iter().filter(|at| language == Language::Ir || at.position.is_some());
    let is_cut = frames.clone().count() > MOST_FRAMES;
    let frames =
        frames.take(MOST_FRAMES).map(|at| format!("at {}", printable(&language.place(at))));
    let lines = held.chain(frames).chain(is_cut.then(|| "...".into()));
    heading(&format!("Thread {}: {state}", thread.id))
        + &lines.map(|line| format!("  {line}\n")).collect::<String>()
}
