//! Between the runtime's exits and the host's errors and panics, in both directions.

use std::any::Any;
use std::panic::resume_unwind;

use unbar_runtime::abi::TrapCode;
use unbar_runtime::{Calls, Exit};

use super::Modules;
use crate::{Error, Handle, Trap, TrapKind};

// A trap learns that it is truncated from a frame beyond those that it shows.
const _: () = assert!(Exit::MAX_BACKTRACE > Trap::MAX_FRAMES);

/// A host function's panic, on its way across generated frames.
struct Panic(Box<dyn Any + Send>);

pub(super) fn carry_panic(payload: Box<dyn Any + Send>) -> Exit {
    Exit::Host { carried: Box::new(Panic(payload)), backtrace: Calls::default() }
}

/// `trap` has the frames that the exception has already left, if it comes from a callback.
pub(super) fn carry_exception(object: Handle, trap: Trap) -> Exit {
    Exit::Exception { object: object.0, carried: Some(Box::new(trap)), backtrace: Calls::default() }
}

/// Where a host function returned an error that has no backtrace of its own.
pub(super) struct HostFailure {
    /// Errors have no identity, so one with the same text counts as this one, passed on.
    text: String,
    pub calls: Calls,
}

impl HostFailure {
    pub fn of(exit: &Exit) -> Option<Self> {
        let Exit::Host { carried, backtrace } = exit else { return None };
        let error = carried.downcast_ref().filter(|error| !matches!(error, Error::Trap(_)))?;
        Some(Self { text: error.to_string(), calls: backtrace.clone() })
    }
}

/// `callback` is the last failure of a call that the host function made.
pub(super) fn carry_error(error: Error, callback: Option<HostFailure>) -> Exit {
    let passed_on = callback.filter(|failure| failure.text == error.to_string());
    let backtrace = passed_on.map(|failure| failure.calls).unwrap_or_default();
    Exit::Host { carried: Box::new(error), backtrace }
}

impl Modules {
    /// A host function's panic goes on from here, now that no generated frame is in its way.
    pub(super) fn error(&self, exit: Exit) -> Error {
        match exit {
            Exit::Trap { code, backtrace } => self.trap(self.kind(code), &backtrace).into(),
            Exit::Exception { object, carried, backtrace } => {
                let inner = carried.and_then(|carried| carried.downcast::<Trap>().ok());
                let inner = inner.map_or_else(
                    || self.trap(TrapKind::UncaughtException, &Calls::default()),
                    |trap| *trap,
                );
                let trap = inner.called_from(self.program.loaded().backtrace(&backtrace));
                let trap = Trap { kind: TrapKind::UncaughtException, ..trap };
                Error::Exception { trap, object: Handle(object) }
            }
            Exit::Status(status) => Error::Exited(status),
            Exit::Output(cause) => Error::Output(cause),
            Exit::System(cause) => Error::System(cause),
            Exit::Fault { message, backtrace } => {
                let locations = self.program.loaded().backtrace(&backtrace);
                Error::Fault(locations.fold(message, |text, at| format!("{text}\n  at {at}")))
            }
            Exit::Host { carried, backtrace } => match carried.downcast().map(|carried| *carried) {
                Ok(Error::Trap(trap)) => {
                    trap.called_from(self.program.loaded().backtrace(&backtrace)).into()
                }
                Ok(error) => error,
                Err(other) => {
                    resume_unwind(other.downcast::<Panic>().map_or_else(|it| it, |it| it.0))
                }
            },
            Exit::Halted => Error::Halted,
        }
    }

    fn trap(&self, kind: TrapKind, backtrace: &Calls) -> Trap {
        Trap::new(kind, self.program.loaded().backtrace(backtrace))
    }

    pub(super) fn kind(&self, code: TrapCode) -> TrapKind {
        match code {
            TrapCode::NullReference => TrapKind::NullReference,
            TrapCode::IndexOutOfBounds => TrapKind::IndexOutOfBounds,
            TrapCode::NegativeArrayLength => TrapKind::NegativeArrayLength,
            TrapCode::DivisionByZero => TrapKind::DivisionByZero,
            TrapCode::BadCast => TrapKind::BadCast,
            TrapCode::BadArrayStore => TrapKind::BadArrayStore,
            TrapCode::AssertionFailed => TrapKind::AssertionFailed,
            TrapCode::UnlockWithoutLock => TrapKind::UnlockWithoutLock,
            TrapCode::LockNotHeld => TrapKind::LockNotHeld,
            TrapCode::StackOverflow => TrapKind::StackOverflow,
            TrapCode::OutOfMemory => TrapKind::OutOfMemory,
            TrapCode::Interrupted => TrapKind::Interrupted,
            TrapCode::BadResume => TrapKind::BadResume,
            TrapCode::BadSuspend => TrapKind::BadSuspend,
            TrapCode::Explicit(text) => {
                TrapKind::Explicit(String::from_utf8_lossy(&self.string(text)).into_owned())
            }
        }
    }
}

/// An uncaught exception as a plain trap, for a caller that is not to have the object.
pub(super) fn without_object(error: Error) -> Error {
    match error {
        Error::Exception { trap, .. } => Error::Trap(trap),
        other => other,
    }
}
