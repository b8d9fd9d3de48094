//! How a run ends early, and where.

use std::fmt;

use crate::ir::{self, Position};

/// Why a run trapped. It prints as the manual names it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each kind is its message")]
pub enum TrapKind {
    #[error("null reference")]
    NullReference,
    #[error("index out of bounds")]
    IndexOutOfBounds,
    #[error("negative array length")]
    NegativeArrayLength,
    #[error("division by zero")]
    DivisionByZero,
    #[error("bad cast")]
    BadCast,
    #[error("bad array store")]
    BadArrayStore,
    #[error("assertion failed")]
    AssertionFailed,
    #[error("uncaught exception")]
    UncaughtException,
    #[error("unlock without lock")]
    UnlockWithoutLock,
    #[error("stack overflow")]
    StackOverflow,
    #[error("out of memory")]
    OutOfMemory,
    /// A `trap` instruction, with its text.
    #[error("{0}")]
    Explicit(String),
    #[error("wait or notify without lock")]
    LockNotHeld,
    /// An [`Interrupter`](crate::Interrupter) stopped the call. No program can catch this.
    #[error("interrupted")]
    Interrupted,
    /// The fiber is running or finished, or another thread started it.
    #[error("bad resume")]
    BadResume,
    /// There is no fiber, or none since the host was called, or the fiber holds a lock that it took.
    #[error("bad suspend")]
    BadSuspend,
}

/// An instruction of the module as its author wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The function's name, without its `@`.
    pub function: String,
    /// The line of the IR text.
    pub line: u32,
    /// The front end's own position, if it gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// The file name of its module, if that was [loaded](crate::Vm::load) into the VM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
}

impl Location {
    pub(crate) fn of(module: &ir::Module, site: ir::Site) -> Self {
        let site = &module.sites[site];
        Self {
            function: module.functions[site.function].name.clone(),
            line: site.line,
            position: site.position.as_ref().map(ir::SharedPosition::owned),
            module: None,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "@{}, line {}", self.function, self.line)?;
        self.module.iter().try_for_each(|module| write!(f, " of {module}"))?;
        match &self.position {
            Some(position) => write!(f, " ({}:{})", position.file, position.line),
            None => Ok(()),
        }
    }
}

/// A trap, with the calls that led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap {
    /// Why the run ended.
    pub kind: TrapKind,
    /// Innermost first, with inlined calls, and at most [`Trap::MAX_FRAMES`] long.
    pub backtrace: Vec<Location>,
    /// Whether there were more frames than that.
    pub truncated: bool,
}

impl Trap {
    /// The longest backtrace.
    pub const MAX_FRAMES: usize = 64;

    pub(crate) fn new(kind: TrapKind, frames: impl Iterator<Item = Location>) -> Self {
        Self { kind, backtrace: Vec::new(), truncated: false }.called_from(frames)
    }

    /// Adds outer frames.
    pub(crate) fn called_from(mut self, mut frames: impl Iterator<Item = Location>) -> Self {
        let room = Self::MAX_FRAMES.saturating_sub(self.backtrace.len());
        self.backtrace.extend(frames.by_ref().take(room));
        self.truncated |= frames.next().is_some();
        self
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "trap: {}", self.kind)?;
        write_frames(f, "\n", &self.backtrace, self.truncated)
    }
}

/// Writes a line for each frame. `opening` goes before the first line, if there is one.
pub(crate) fn write_frames(
    f: &mut fmt::Formatter,
    mut opening: &str,
    frames: &[Location],
    truncated: bool,
) -> fmt::Result {
    for location in frames {
        write!(f, "{}  at {location}", std::mem::replace(&mut opening, "\n"))?;
    }
    if truncated { write!(f, "{opening}  ...") } else { Ok(()) }
}

impl std::error::Error for Trap {}
