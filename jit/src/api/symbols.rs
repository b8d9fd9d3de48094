//! Resolves the backtraces and traps that a program holds.

use std::any::Any;

use serde::{Deserialize, Serialize};
use unbar_runtime::abi::TrapCode;
use unbar_runtime::{SourceFrame, Symbols, Trace};

use super::Program;
use crate::{Error, Location, Position, Trap, TrapKind};

/// A trap that a host function returned. It may be from any program, so it has names, and no addresses.
#[derive(Default, Serialize, Deserialize)]
struct HostTrap<'a> {
    text: &'a str,
    frames: Vec<HostFrame<'a>>,
    truncated: bool,
}

#[derive(Serialize, Deserialize)]
struct HostFrame<'a> {
    function: &'a str,
    line: u32,
    position: Option<(&'a str, u32)>,
}

impl<'a> HostTrap<'a> {
    /// It is empty unless the trace is of such a trap.
    fn of(trace: &'a Trace) -> Self {
        postcard::from_bytes(&trace.encoded).unwrap_or_default()
    }
}

impl<'a> HostFrame<'a> {
    fn of(Location { function, line, position }: &'a Location) -> Self {
        Self { function, line: *line, position: position.as_ref().map(|at| (&*at.file, at.line)) }
    }

    fn location(&self) -> Location {
        let position = self.position.map(|(file, line)| Position { file: file.into(), line });
        Location { function: self.function.into(), line: self.line, position }
    }
}

impl Program {
    /// All the frames that a program could read one by one, and whether there were more.
    pub(super) fn resolve(&self, trace: &Trace) -> (Vec<Location>, bool) {
        let inner = HostTrap::of(trace);
        let outer = self.loaded().backtrace(&trace.return_addresses);
        let mut all = inner.frames.iter().map(HostFrame::location).chain(outer);
        (all.by_ref().take(Trap::MAX_FRAMES).collect(), inner.truncated || all.next().is_some())
    }
}

/// Keeps the runtime's trait out of the public interface of [`Program`].
pub(super) struct ProgramSymbols(pub Program);

impl Symbols for ProgramSymbols {
    fn encode_trap(&self, carried: &(dyn Any + Send)) -> Option<Vec<u8>> {
        let Error::Trap(trap) = carried.downcast_ref()? else { return None };
        if trap.kind == TrapKind::Interrupted {
            return None;
        }
        let frames = trap.backtrace.iter().take(Trap::MAX_FRAMES).map(HostFrame::of).collect();
        let (text, truncated) = (&trap.kind.to_string(), trap.truncated);
        postcard::to_allocvec(&HostTrap { text, frames, truncated }).ok()
    }

    fn trap_text(&self, trace: &Trace) -> Vec<u8> {
        match trace.code {
            // These bytes need not be UTF-8, as a `TrapKind` must.
            Some(TrapCode::Explicit(text)) => {
                self.0.loaded().image.immortals.strings[text as usize].to_vec()
            }
            Some(code) => self.0.kind(code).to_string().into(),
            None => HostTrap::of(trace).text.into(),
        }
    }

    fn frame_count(&self, trace: &Trace) -> usize {
        let outer = self.0.loaded().frame_count(&trace.return_addresses);
        Trap::MAX_FRAMES.min(HostTrap::of(trace).frames.len() + outer)
    }

    fn frame(&self, trace: &Trace, index: usize) -> Option<SourceFrame> {
        let inner = HostTrap::of(trace).frames;
        let Location { function, line, position } = match inner.get(index) {
            _ if index >= Trap::MAX_FRAMES => return None,
            Some(frame) => frame.location(),
            None => self.0.loaded().frame(&trace.return_addresses, index - inner.len())?,
        };
        let (file, line) = position.map_or((None, line), |at| (Some(at.file), at.line));
        Some(SourceFrame { function, file, line })
    }
}
