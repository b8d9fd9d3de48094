//! Resolves the backtraces and traps that a program holds.

use std::any::Any;

use serde::{Deserialize, Serialize};
use unbar_runtime::abi::TrapCode;
use unbar_runtime::{Exit, SourceFrame, Symbols, Trace};

use super::{Modules, Program};
use crate::{Error, Location, Position, Trap, TrapKind};

/// Frames by name, and not by address: those of a trap that a host function returned, which may be
/// from any program, or of a trace through code that may be freed.
#[derive(Default, Serialize, Deserialize)]
struct HostTrap<'a> {
    text: &'a str,
    frames: Vec<HostFrame<'a>>,
    /// The trace then ends with these frames, since its outer ones would follow a gap.
    truncated: bool,
}

#[derive(Serialize, Deserialize)]
struct HostFrame<'a> {
    function: &'a str,
    line: u32,
    position: Option<(&'a str, u32)>,
    module: Option<&'a str>,
}

impl<'a> HostTrap<'a> {
    /// It is empty unless the trace has such frames.
    fn of(trace: &'a Trace) -> Self {
        postcard::from_bytes(&trace.encoded).unwrap_or_default()
    }
}

impl<'a> HostFrame<'a> {
    fn of(Location { function, line, position, module }: &'a Location) -> Self {
        let position = position.as_ref().map(|at| (&*at.file, at.line));
        Self { function, line: *line, position, module: module.as_deref() }
    }

    fn location(&self) -> Location {
        let position = self.position.map(|(file, line)| Position { file: file.into(), line });
        Location {
            function: self.function.into(),
            line: self.line,
            position,
            module: self.module.map(String::from),
        }
    }
}

impl Program {
    /// The first frames that a program could read one by one, and whether there were more than `most`.
    pub(super) fn resolve(&self, trace: &Trace, most: usize) -> (Vec<Location>, bool) {
        let inner = HostTrap::of(trace);
        let outer = self.loaded().backtrace(&trace.calls).filter(|_| !inner.truncated);
        let mut all = inner.frames.iter().map(HostFrame::location).chain(outer);
        (all.by_ref().take(most).collect(), inner.truncated || all.next().is_some())
    }
}

impl Symbols for Modules {
    fn encode_trap(&self, carried: &(dyn Any + Send)) -> Option<Vec<u8>> {
        let Error::Trap(trap) = carried.downcast_ref()? else { return None };
        if trap.kind == TrapKind::Interrupted {
            return None;
        }
        let frames = trap.backtrace.iter().take(Trap::MAX_FRAMES).map(HostFrame::of).collect();
        let (text, truncated) = (&trap.kind.to_string(), trap.truncated);
        postcard::to_allocvec(&HostTrap { text, frames, truncated }).ok()
    }

    fn encode(&self, trace: &Trace) -> Vec<u8> {
        let (frames, truncated) = self.program.resolve(trace, Exit::MAX_BACKTRACE);
        let (text, frames) = (HostTrap::of(trace).text, frames.iter().map(HostFrame::of).collect());
        postcard::to_allocvec(&HostTrap { text, frames, truncated }).expect("it is plain data")
    }

    fn trap_text(&self, trace: &Trace) -> Vec<u8> {
        match trace.code {
            // These bytes need not be UTF-8, as a `TrapKind` must.
            Some(TrapCode::Explicit(text)) => self.string(text),
            Some(code) => self.kind(code).to_string().into(),
            None => HostTrap::of(trace).text.into(),
        }
    }

    fn frame_count(&self, trace: &Trace) -> usize {
        let inner = HostTrap::of(trace);
        let outer =
            if inner.truncated { 0 } else { self.program.loaded().frame_count(&trace.calls) };
        Exit::MAX_BACKTRACE.min(inner.frames.len() + outer)
    }

    fn frame(&self, trace: &Trace, index: usize) -> Option<SourceFrame> {
        let HostTrap { frames: inner, truncated, .. } = HostTrap::of(trace);
        let Location { function, line, position, .. } = match inner.get(index) {
            _ if index >= Exit::MAX_BACKTRACE => return None,
            Some(frame) => frame.location(),
            None if truncated => return None,
            None => self.program.loaded().frame(&trace.calls, index - inner.len())?,
        };
        let (file, line) = position.map_or((None, line), |at| (Some(at.file), at.line));
        Some(SourceFrame { function, file, line })
    }
}
