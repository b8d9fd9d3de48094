//! How a call ends when it does not return.

use std::any::Any;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Root;
use crate::abi::TrapCode;

/// Why a call into generated code did not return.
///
/// A backtrace holds the return addresses of call sites, innermost first, and at most
/// [`Exit::MAX_BACKTRACE`] of them.
#[derive(Debug)]
pub enum Exit {
    Trap {
        code: TrapCode,
        backtrace: Vec<usize>,
    },
    /// Nothing caught this object.
    Exception {
        object: Root,
        /// What a host function that threw it knows of its past, such as the frames that it left.
        carried: Option<Box<dyn Any + Send>>,
        backtrace: Vec<usize>,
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
        backtrace: Vec<usize>,
    },
    /// Whatever the host wants carried across generated frames.
    Host {
        carried: Box<dyn Any + Send>,
        backtrace: Vec<usize>,
    },
    /// The thread was told to stop. The embedder's outermost call gives the reason instead.
    Halted,
}

/// Of the exits that one call could report, it gives the first of the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gravity {
    Halt,
    Interrupt,
    Failure,
}

impl Exit {
    /// The longest backtrace.
    pub const MAX_BACKTRACE: usize = 65;

    pub(crate) fn trap(code: TrapCode) -> Self {
        Self::Trap { code, backtrace: Vec::new() }
    }

    pub(crate) fn fault(message: impl Into<String>) -> Self {
        Self::Fault { message: message.into(), backtrace: Vec::new() }
    }

    pub(crate) fn gravity(&self) -> Gravity {
        match self {
            Self::Halted => Gravity::Halt,
            Self::Trap { code: TrapCode::Interrupted, .. } => Gravity::Interrupt,
            _ => Gravity::Failure,
        }
    }

    /// What a call gives, if that was its own result and then its threads ended so.
    pub(crate) fn gravest<T>(
        own: Result<T, Box<Self>>,
        threads: Result<(), Self>,
    ) -> Result<T, Box<Self>> {
        match (own, threads) {
            (Err(own), Err(other)) if own.gravity() >= other.gravity() => Err(own),
            (own, threads) => threads.map_err(Box::new).and(own),
        }
    }

    /// Adds outer frames, if this kind of exit has a backtrace and there is room in it.
    pub(crate) fn extend_backtrace(&mut self, frames: impl Iterator<Item = usize>) {
        if let Self::Trap { backtrace, .. }
        | Self::Exception { backtrace, .. }
        | Self::Host { backtrace, .. }
        | Self::Fault { backtrace, .. } = self
        {
            backtrace.extend(frames.take(Self::MAX_BACKTRACE.saturating_sub(backtrace.len())));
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
