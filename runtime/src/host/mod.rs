//! The embedder's side: a runtime to own, a way into its heap, and functions to supply.

mod call;
mod data;
mod memory_sampler;
mod mutator;
mod remote;
mod runtime;

pub use crate::thread::Unreached;
pub use call::HostCall;
pub use mutator::{Mutator, Width};
pub use remote::{Inspector, Interrupter};
pub use runtime::Runtime;

use crate::Exit;
use crate::abi::Leaf;
use crate::thread::{Externs, Running, Symbols};

/// The functions that a program declares `extern`.
pub trait Host: Send + Sync {
    /// Reads the arguments that it needs, and gives what [`HostCall::run`] then gives.
    fn serve(&self, call: HostCall) -> Result<u64, Box<Exit>>;

    /// Gives one for each of `Image::externs`, if any of those is a leaf.
    fn leaves(&self) -> &[Leaf] {
        &[]
    }

    /// Without symbols it is a fault to read a backtrace.
    fn symbols(&self) -> Option<&dyn Symbols> {
        None
    }
}

impl<H: Host> Externs for H {
    #[allow(unsafe_code)]
    unsafe fn call(
        &self,
        thread: &mut Running,
        index: usize,
        words: *const u64,
    ) -> Result<u64, Box<Exit>> {
        // SAFETY: as the caller promises.
        self.serve(unsafe { HostCall::new(thread, index, words) })
    }

    fn leaves(&self) -> &[Leaf] {
        Host::leaves(self)
    }

    fn symbols(&self) -> Option<&dyn Symbols> {
        Host::symbols(self)
    }
}
