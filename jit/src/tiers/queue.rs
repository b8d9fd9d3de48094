//! What waits to be optimised, and the thread that does it.
//!
//! Baseline code that still runs keeps asking. So the thread takes what ran longest during its last
//! piece of work, and forgets the rest: much of that has just been inlined, and never asks again.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use unbar_runtime::nmt::{self, Category, OwnThread};

use super::{Start, TieredCompiler, lock};
use crate::Error;

#[derive(Default)]
pub struct Queue {
    /// Each start is weighted by roughly how much code has run for it: its requests times its size.
    requests: BTreeMap<Start, u64>,
    has_thread: bool,
    /// What went wrong on that thread. The next thread that asks for anything reports it.
    failure: Option<Error>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.requests.clear();
    }

    /// The thread must end if there is nothing, since the next request starts another.
    fn next(&mut self) -> Option<Start> {
        let next = std::mem::take(&mut self.requests).into_iter().max_by_key(|&(_, weight)| weight);
        self.has_thread = next.is_some();
        next.map(|(start, _)| start)
    }
}

impl TieredCompiler {
    /// If the system refuses a thread, the caller does the work itself.
    pub(super) fn request(self: &Arc<Self>, start: Start) -> Result<(), Error> {
        let mut queue = lock(&self.queue);
        queue.failure.take().map_or(Ok(()), Err)?;
        if !queue.has_thread {
            let (compiler, builder) =
                (self.clone(), thread::Builder::new().name("unbar-compiler".into()));
            let spawn = || builder.spawn(move || compiler.work());
            queue.has_thread =
                unbar_runtime::check_room_for_thread().and_then(|()| spawn()).is_ok();
        }
        if !queue.has_thread {
            drop(queue);
            return self.optimize(start);
        }
        *queue.requests.entry(start).or_default() +=
            self.module.functions[start.function].inst_count() as u64 + 1;
        Ok(())
    }

    fn work(&self) {
        let _thread = OwnThread::new(Category::Compiler, "the optimiser's stack");
        let _scope = nmt::scope(Category::Compiler);
        for start in std::iter::from_fn(|| lock(&self.queue).next()) {
            let panicked = |_| Err(Error::Fault("the optimiser panicked".into()));
            let outcome = catch_unwind(AssertUnwindSafe(|| self.optimize(start)));
            if let Err(error) = outcome.unwrap_or_else(panicked) {
                lock(&self.queue).failure = Some(error);
            }
        }
    }
}
