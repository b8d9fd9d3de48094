//! Backtraces as the host holds them.

use std::fmt;
use std::sync::OnceLock;

use unbar_runtime::Trace;

use super::exits::HostFailure;
use super::{Context, Program};
use crate::ir::Type;
use crate::trap::write_frames;
use crate::{Error, Handle, Location};

/// The calls that a thread was in. It holds return addresses until its frames are asked for, and may
/// outlive its VM. It prints a line for each frame, as a [`Trap`](crate::Trap) does.
#[derive(Clone)]
pub struct Backtrace {
    program: Program,
    trace: Trace,
    resolved: OnceLock<(Vec<Location>, bool)>,
}

impl Backtrace {
    fn new(program: &Program, trace: Trace) -> Self {
        Self { program: program.clone(), trace, resolved: OnceLock::new() }
    }

    pub(super) fn of_failure(program: &Program, failure: &HostFailure) -> Self {
        Self::new(program, Trace { calls: failure.calls.clone(), ..Trace::default() })
    }

    /// Innermost first, with inlined calls, and at most [`Trap::MAX_FRAMES`](crate::Trap::MAX_FRAMES).
    /// Host functions have none.
    pub fn frames(&self) -> &[Location] {
        &self.resolved().0
    }

    /// Whether there were more frames than that.
    pub fn is_truncated(&self) -> bool {
        self.resolved().1
    }

    fn resolved(&self) -> &(Vec<Location>, bool) {
        self.resolved.get_or_init(|| self.program.resolve(&self.trace, crate::Trap::MAX_FRAMES))
    }
}

impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_frames(f, "", self.frames(), self.is_truncated())
    }
}

impl fmt::Debug for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (frames, truncated) = self.resolved();
        f.debug_struct("Backtrace").field("frames", frames).field("truncated", truncated).finish()
    }
}

impl Context<'_> {
    /// The calls that led to this host function, through any callbacks. Outside one it is empty.
    pub fn backtrace(&self) -> Backtrace {
        Backtrace::new(&self.modules.program, self.mutator.trace())
    }

    /// The frames in a program's `Backtrace` or `Trap` object.
    pub fn backtrace_of(&self, object: &Handle) -> Result<Backtrace, Error> {
        self.expect_type(object, Type::BACKTRACE)?;
        let trace = self.mutator.trace_in(&object.0);
        let trace = trace.ok_or_else(|| Error::Fault("a backtrace is unreadable".into()))?;
        Ok(Backtrace::new(&self.modules.program, trace))
    }

    /// Where the program was when a host function returned the error that the last failed call gave.
    /// It is `None` if that call failed otherwise, or with a trap or an exception, which have their own.
    ///
    /// An error that a host function passes on from its callback keeps the callback's frames. It is
    /// known by its text. A host function's context knows only the calls that were made through it.
    pub fn error_backtrace(&self) -> Option<Backtrace> {
        self.failure.as_ref().map(|failure| Backtrace::of_failure(&self.modules.program, failure))
    }
}
