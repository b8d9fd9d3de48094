//! Everything that can go wrong, as one type.

use unbar_runtime::Exit;

use crate::{Diagnostics, Handle, Trap, TrapKind};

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
    /// Nothing caught an exception. Only [`Context::call`](crate::Context::call) and
    /// [`Vm::call`](crate::Vm::call) hand the object over; a host function may pass it on.
    #[error("{trap}")]
    Exception {
        /// Where it was thrown.
        trap: Trap,
        /// What was thrown.
        object: Handle,
    },
    /// The program ran `exit` during a call. Running `@main` gives the status as its result instead.
    #[error("the program exited with status {0}")]
    Exited(i32),
    /// A host function's own error, which no `catch` sees.
    #[error(transparent)]
    Host(Box<dyn std::error::Error + Send + Sync>),
    /// The program's output could not be written.
    #[error("cannot write the program's output: {0}")]
    Output(std::io::Error),
    /// The operating system refused memory, a thread or a file.
    #[error("{0}")]
    System(String),
    /// A host function called back in while the VM's threads were being stopped. It should pass
    /// this on; the outermost call gives the reason.
    #[error("the VM is stopping its threads")]
    Halted,
    /// The interpreter found every thread waiting for another.
    #[error("deadlock: every thread is waiting for another")]
    Deadlock,
    /// A fault of Unbar's own, such as a heap that fails verification.
    #[error("internal fault: {0}")]
    Fault(String),
    /// Bytes that are no saved program or profile, or one that is damaged.
    #[error("{0}")]
    Unreadable(String),
    /// An [`Inspector`](crate::Inspector) waited this long for the program's threads.
    #[error(
        "the program did not stop within {0:?}: code with no polls stops only to allocate or to wait"
    )]
    NotStopped(std::time::Duration),
}

impl Error {
    /// What a host function returns to throw `object`.
    pub fn throw(object: Handle) -> Self {
        let trap =
            Trap { kind: TrapKind::UncaughtException, backtrace: Vec::new(), truncated: false };
        Self::Exception { trap, object }
    }

    /// It ends the host's call, which gives it back.
    pub(crate) fn into_exit(self) -> Exit {
        Exit::Host { carried: Box::new(self), backtrace: Default::default() }
    }
}
