//! How a call ends when it does not return.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::abi::TrapCode;
use crate::{Calls, Root};

/// Why a call into generated code did not return.
#[derive(Debug)]
pub enum Exit {
    Trap {
        code: TrapCode,
        backtrace: Calls,
    },
    /// Nothing caught this object.
    Exception {
        object: Root,
        /// What a host function that threw it knows of its past, such as the frames that it left.
        carried: Option<Box<dyn Any + Send>>,
        backtrace: Calls,
    },
    /// The program asked to end, with this status.
    Status(i32),
    /// The program's output could not be written.
    Output(io::Error),
    /// The operating system refused memory, a thread or the event log.
    System(String),
    /// A fault of the runtime or of the compiler. The runtime refuses further calls.
    Fault {
        message: String,
        backtrace: Calls,
    },
    /// Whatever the host wants carried across generated frames.
    Host {
        carried: Box<dyn Any + Send>,
        backtrace: Calls,
    },
    /// The thread was told to stop. The embedder's outermost call gives the reason instead.
    Halted,
}

/// Ranks exits. If one call could report several, it reports the first of those that rank highest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gravity {
    Halt,
    Interrupt,
    Failure,
}

impl Exit {
    /// The longest backtrace.
    pub const MAX_BACKTRACE: usize = 1024;

    pub(crate) fn trap(code: TrapCode) -> Self {
        Self::Trap { code, backtrace: Calls::default() }
    }

    pub(crate) fn fault(message: impl Into<String>) -> Self {
        Self::Fault { message: message.into(), backtrace: Calls::default() }
    }

    pub(crate) fn gravity(&self) -> Gravity {
        match self {
            Self::Halted => Gravity::Halt,
            Self::Trap { code: TrapCode::Interrupted, .. } => Gravity::Interrupt,
            _ => Gravity::Failure,
        }
    }

    /// Chooses between a call's own result and the way in which its threads then ended.
    pub(crate) fn gravest<T>(
        own: Result<T, Box<Self>>,
        threads: Result<(), Self>,
    ) -> Result<T, Box<Self>> {
        match (own, threads) {
            (Err(own), Err(other)) if own.gravity() >= other.gravity() => Err(own),
            (own, threads) => threads.map_err(Box::new).and(own),
        }
    }

    pub(crate) fn backtrace_mut(&mut self) -> Option<&mut Calls> {
        match self {
            Self::Trap { backtrace, .. }
            | Self::Exception { backtrace, .. }
            | Self::Host { backtrace, .. }
            | Self::Fault { backtrace, .. } => Some(backtrace),
            Self::Status(_) | Self::Output(_) | Self::System(_) | Self::Halted => None,
        }
    }
}

/// Turns a panic into a fault, since nothing may unwind into generated frames or out of a pause.
#[inline(always)]
pub(crate) fn catch_panic<T, E: From<Exit>>(body: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(fault_from(panic).into()))
}

#[cold]
fn fault_from(panic: Box<dyn Any + Send>) -> Exit {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let text = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
    Exit::fault(format!("the runtime panicked: {}", text.unwrap_or("no message")))
}
