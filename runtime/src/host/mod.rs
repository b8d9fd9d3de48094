//! The embedder's side: a runtime to own, a way into its heap, and functions to supply.

mod data;
mod mutator;
mod runtime;
mod sampler;

use std::sync::Arc;

pub use mutator::{Mutator, Width};
pub use runtime::Runtime;

use crate::thread::{Externs, Symbols, Thread};
use crate::{Exit, Word};

/// The functions that a program declares `extern`.
pub trait Host: Send + Sync {
    /// Runs the host function `index`. While it does, the thread holds up no pause.
    ///
    /// [`Exit::Exception`] is thrown into the calling frames. Any other error ends the enclosing
    /// [`Mutator::call`].
    ///
    /// It is an [`Exit::Fault`] to return bits for a reference or the reverse, or to return or
    /// throw an object of another heap. The runtime knows no types, so the caller of
    /// [`Runtime::new`] answers for the rest.
    fn call(&self, mutator: &mut Mutator, index: usize, args: Vec<Word>) -> Result<Word, Exit>;

    /// Without them it is a fault to read a backtrace.
    fn symbols(&self) -> Option<&dyn Symbols> {
        None
    }
}

impl<H: Host> Externs for H {
    fn call(&self, thread: &mut Arc<Thread>, index: usize, args: Vec<Word>) -> Result<Word, Exit> {
        Host::call(self, Mutator::of(thread), index, args)
    }

    fn symbols(&self) -> Option<&dyn Symbols> {
        Host::symbols(self)
    }
}
