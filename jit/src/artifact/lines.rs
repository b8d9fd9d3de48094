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
pub struct Frame {
    pub function: FuncId,
    /// In the IR text.
    pub line: u32,
    /// The front end's own position: an index into the files, and a line.
    pub position: Option<(u32, u32)>,
    /// The call that this frame's function was inlined at.
    pub caller: Option<FrameId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lines {
    pub files: Vec<String>,
    pub frames: Vec<Frame>,
}

impl Lines {
    /// `functions` has the name of each.
    pub fn location(&self, id: FrameId, functions: &[String]) -> Location {
        let Frame { function, line, position, .. } = self.frames[id.index()];
        let position =
            position.map(|(file, line)| Position { file: self.files[file as usize].clone(), line });
        Location { function: functions[function.index()].clone(), line, position }
    }

    /// That frame, and then those that it was inlined into.
    pub fn backtrace(
        &self,
        innermost: FrameId,
        functions: &[String],
    ) -> impl Iterator<Item = Location> {
        let frames = std::iter::successors(Some(innermost), |id| self.frames[id.index()].caller);
        frames.map(|id| self.location(id, functions))
    }
}
