//! The places in the source that a backtrace or a report of a run can name.

use cranelift_entity::{EntityRef, entity_impl};
use serde::{Deserialize, Serialize};

use crate::ir::FuncId;
use crate::{Location, Position};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameId(u32);
entity_impl!(FrameId, "frame");

/// One line of a backtrace.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct BacktraceFrame {
    pub function: FuncId,
    /// The line of the IR text.
    pub line: u32,
    /// The front end's own position: an index into the files, and a line.
    pub position: Option<(u32, u32)>,
    /// The call that this frame's function was inlined at.
    pub caller: Option<FrameId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lines {
    pub files: Vec<String>,
    pub frames: Vec<BacktraceFrame>,
}

/// Some code's lines, with the names that they refer to.
#[derive(Clone, Copy)]
pub struct NamedLines<'a> {
    pub lines: &'a Lines,
    pub functions: &'a [String],
    /// The file name of a later module.
    pub module: Option<&'a str>,
}

impl<'a> NamedLines<'a> {
    pub fn location(self, id: FrameId) -> Location {
        let BacktraceFrame { function, line, position, .. } = self.lines.frames[id.index()];
        let file = |index: u32| self.lines.files[index as usize].clone();
        Location {
            function: self.functions[function.index()].clone(),
            line,
            position: position.map(|(index, line)| Position { file: file(index), line }),
            module: self.module.map(String::from),
        }
    }

    /// Gives the frame `innermost`, and then the frames that it was inlined into.
    pub fn outwards(self, innermost: FrameId) -> impl Iterator<Item = FrameId> + use<'a> {
        std::iter::successors(Some(innermost), |id| self.lines.frames[id.index()].caller)
    }
}
