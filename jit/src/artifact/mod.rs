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
use unbar_runtime::abi::{Entry, Image};

pub use declarations::{Declarations, EntryPoint, Field};
pub use file::{BUILD, Recipe, SavedProgram};
pub use lines::{Frame, FrameId, Lines};
pub use processor::{Processor, Target};

use crate::ir::{Site, Type};

#[derive(Serialize, Deserialize)]
pub struct Artifact {
    /// Every function. The calls between them are relative, and already filled in.
    #[serde(with = "serde_bytes")]
    pub code: Vec<u8>,
    /// Each of its addresses is an offset into `code`.
    pub image: Image,
    pub metadata: Metadata,
}

/// The part of an artifact that stays the same wherever its code is put.
#[derive(Clone, Serialize, Deserialize)]
pub struct Metadata {
    /// Where in the code each word is that must hold the address of something outside it.
    pub imports: Vec<(u32, Import)>,
    /// The words of the image's tables that are addresses in the code.
    pub method_words: Vec<u32>,
    /// Where each function is, and what a profiler is to call it.
    pub symbols: Vec<(Range<u32>, String)>,
    pub lines: Lines,
    /// The innermost frame of each of the image's call sites.
    pub call_frames: Vec<FrameId>,
    /// In the order of their probes.
    pub allocations: Vec<Allocation>,
    pub declarations: Declarations,
}

/// A function of the process that generated code calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Import {
    Runtime(Entry),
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
    /// Only an x86-64 processor without SSE4.1 needs these two.
    Floor,
    Ceil,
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
    /// It is 0 unless it is a constant.
    pub size: u64,
}
