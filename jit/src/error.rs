//! Everything that can go wrong, as one type.

use crate::{Diagnostics, Trap};

/// Why an operation failed. After any of these but [`Error::Fault`], a VM is still usable.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A module with syntax or type errors.
    #[error(transparent)]
    Invalid(#[from] Diagnostics),
    /// A wrong argument, option or handle.
    #[error("{0}")]
    Usage(String),
    /// A valid module that cannot be run this way, or that is past a limit.
    #[error("{0}")]
    Unsupported(String),
    /// The program trapped.
    #[error(transparent)]
    Trap(#[from] Trap),
    /// The program's output could not be written.
    #[error("cannot write the program's output: {0}")]
    Output(std::io::Error),
    /// The operating system refused memory, a thread or a file.
    #[error("{0}")]
    System(String),
    /// The interpreter found every thread waiting for another.
    #[error("deadlock: every thread is waiting for another")]
    Deadlock,
    /// A fault of Unbar's own, such as a heap that fails verification.
    #[error("internal fault: {0}")]
    Fault(String),
}
