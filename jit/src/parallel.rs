//! Shares independent pieces of a compilation among the cores.
//!
//! The results come back in the order of the pieces, so nothing that follows can tell how many
//! threads there were.

use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use unbar_runtime::nmt::{Category, OwnThread};

/// Below this many instructions for each thread, starting one costs more than it saves.
const INSTRUCTIONS_PER_THREAD: usize = 400;

/// Does `work` for each piece, on as many cores as the pieces' `instructions` are worth. Each thread
/// has a workspace of its own, on whose past the results must not depend.
pub fn map<P: Send, W: Default, R: Send>(
    pieces: Vec<P>,
    instructions: impl Fn(&P) -> usize,
    work: impl Fn(P, &mut W) -> R + Sync,
) -> Vec<R> {
    let threads = threads_for(pieces.iter().map(instructions).sum()).min(pieces.len());
    let queue = Mutex::new(pieces.into_iter().enumerate());
    let take_share = || {
        let mut workspace = W::default();
        std::iter::from_fn(|| queue.lock().unwrap_or_else(PoisonError::into_inner).next())
            .map(|(index, piece)| (index, work(piece, &mut workspace)))
            .collect::<Vec<_>>()
    };
    let help = || {
        let _thread = OwnThread::new(Category::Compiler, "a compiler thread's stack");
        take_share()
    };
    std::thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        let helpers: Vec<_> = (1..threads)
            .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, help).ok())
            .collect();
        let mut results = take_share();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results.sort_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    })
}

fn threads_for(instructions: usize) -> usize {
    if let Some(threads) = FORCED_THREADS.get() {
        return threads;
    }
    match instructions / INSTRUCTIONS_PER_THREAD {
        0 | 1 => 1,
        worth => worth.min(std::thread::available_parallelism().map_or(1, NonZero::get)),
    }
}

thread_local! {
    static FORCED_THREADS: std::cell::Cell<Option<usize>> = const { std::cell::Cell::new(None) };
}

/// Runs `compile` with so many threads, whatever the work and the machine.
pub fn with_threads<T>(threads: usize, compile: impl FnOnce() -> T) -> T {
    let before = FORCED_THREADS.replace(Some(threads));
    let result = compile();
    FORCED_THREADS.set(before);
    result
}
