//! What the code generator makes and the loader takes: plain data, with no address of any process.
//!
//! It names the IR's types and classes, but holds no instruction. So a process can run one without
//! a parser, a pass or Cranelift.

mod declarations;
mod file;
mod lines;
mod processor;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unbar_runtime::abi::{CallSite, Entry, Image, saved_calls};

pub use declarations::{Declarations, EntryPoint, Field};
pub use file::{BUILD, Recipe, SavedProgram};
pub use lines::{BacktraceFrame, FrameId, Lines, NamedLines};
pub use processor::{Processor, Target};

use crate::Location;
use crate::ir::{Site, Type};

/// A program as it starts.
#[derive(Serialize, Deserialize)]
pub struct Artifact {
    pub code: Code,
    /// Each of its addresses is an offset into the program's code.
    pub image: Image,
    /// The words of the image's tables that are such offsets.
    pub address_words: Vec<u32>,
    pub declarations: Declarations,
}

/// Some functions. Their offsets count from the start of all the program's code, and their calls of
/// generated code are relative, and already filled in.
#[derive(Serialize, Deserialize)]
pub struct Code {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// The call sites are in rising order of return address.
    #[serde(with = "saved_calls")]
    pub call_sites: Vec<CallSite>,
    pub description: Description,
}

/// What is kept of some code once it is loaded.
#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    pub range: Range<usize>,
    /// Where in these bytes each word is that must hold the address of something in the process.
    pub imports: Vec<(u32, Import)>,
    /// Where each function is, and what a profiler is to call it.
    pub symbols: Vec<(Range<u32>, String)>,
    pub lines: Lines,
    /// Where each call returns to, with its innermost frame.
    pub call_frames: Vec<(u32, FrameId)>,
    /// The allocations are in the order of their probes.
    pub allocations: Vec<Allocation>,
}

impl Description {
    /// The innermost frame of the call that returns to this offset.
    pub fn call_frame(&self, offset: usize) -> Option<FrameId> {
        let index =
            self.call_frames.binary_search_by_key(&offset, |&(end, _)| end as usize).ok()?;
        Some(self.call_frames[index].1)
    }

    /// The allocation with this probe, and then those that are folded into it. Each comes with its
    /// line, and the calls that it was inlined through.
    pub fn allocation_group(
        &self,
        probe: u32,
        lines: NamedLines,
    ) -> Option<Vec<(Allocation, Vec<Location>)>> {
        let first = self.allocations.binary_search_by_key(&probe, |it| it.probe).ok()?;
        let group = self.allocations[first..].iter().take_while(|it| it.head == probe);
        let frames = |first| lines.outwards(first).map(|id| lines.location(id)).collect();
        Some(group.map(|&it| (it, frames(it.frame))).collect())
    }
}

/// A function of the process that generated code calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Import {
    Runtime(Entry),
    FirstCall,
    Resume,
    Suspend,
    Math(Math),
}

/// A float operation for which there is no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Math {
    pub function: MathFunction,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MathFunction {
    Sin,
    Cos,
    Exp,
    Log,
    Pow,
    Rem,
    /// Only an x86-64 processor without SSE4.1 needs these four.
    Floor,
    Ceil,
    Trunc,
    Nearest,
    /// Only an x86-64 processor without FMA3 needs this.
    Fma,
}

/// A `new` in the heap. The runtime's statistics name one by its probe.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Allocation {
    pub probe: u32,
    /// The probe whose test of the TLAB's limit covers this one: its own, unless it is folded.
    pub head: u32,
    /// The instruction as it was written, which all its inlined copies share.
    pub site: Site,
    pub frame: FrameId,
    pub ty: Type,
    /// The object's size in bytes, or 0 if that is not a constant.
    pub size: u64,
}
