//! What the runtime is told about a compiled program.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::{BuiltIn, CallSites, RowChanges, Tables, WORD, header};

/// An index into [`Image::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassId(pub u32);

/// The compiler's number for an allocation site. The runtime only hands it back in statistics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SiteId(pub u32);

/// A class of instances or of arrays.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassInfo {
    /// Only messages use it.
    pub name: String,
    pub shape: Shape,
}

/// Where an object's references are, and how large it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    Instance {
        /// The size in bytes includes the header, and is a whole number of words.
        size: u32,
        /// The offset of each reference field, in rising order.
        references: Box<[u32]>,
    },
    PrimitiveArray {
        element_size: u32,
    },
    ReferenceArray {
        /// Where, in [`Image::tables`], the set of classes that it may hold starts: class `c` is
        /// bit `c % 64` of the word `accepts + c / 64`. An image with rows uses those instead.
        accepts: u32,
    },
}

/// Which of a function's spill slots hold a reference during a call: null, or a heap or stack
/// object. Two slots may hold the same one.
#[derive(Clone, Debug, Default)]
pub struct LiveSlots {
    pub live: FixedBitSet,
    /// A later store relies on the objects in these slots being young or remembered.
    pub keep_remembered: FixedBitSet,
}

/// A return address in generated code. Every generated frame starts with the caller's frame pointer
/// and the return address, and the frame pointer points at that pair.
#[derive(Clone, Debug)]
pub struct CallSite {
    pub return_address: usize,
    /// Where each of the function's spill slots is, from the frame pointer.
    pub slot_offsets: Arc<[i32]>,
    pub slots: LiveSlots,
    /// Where to resume when the callee throws, with the exception in `ThreadContext::result`. It
    /// needs only the frame pointer, the stack pointer and the pinned register.
    pub handler: Option<usize>,
    /// Whether a trap resumes at `handler` too, with a result of 0. That calls `Entry::TakeTrap`.
    pub catches_traps: bool,
    /// The frame pointer less the stack pointer that `handler` expects.
    pub frame_size: u32,
}

/// A generated `extern "C" fn(*mut u64)` that calls one function with the arguments in that buffer,
/// and leaves the result in its first word. It needs the pinned register set. Its frame holds no
/// references, and its return addresses are no `CallSite`s.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adapter {
    pub address: usize,
    /// For each parameter, whether it is a reference.
    pub references: Box<[bool]>,
    pub returns_reference: bool,
}

/// A function of the host.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extern {
    /// For each parameter, whether it is a reference.
    pub references: Box<[bool]>,
    pub returns_reference: bool,
}

/// The objects that exist from the start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Immortals {
    /// The class of the object whose fields are the statics. It is at offset 0.
    pub statics: ClassId,
    /// The class of the strings.
    pub byte_array: ClassId,
    pub strings: Vec<Box<[u8]>>,
}

impl Immortals {
    /// Each string's offset from `ThreadContext::immortals`, and then the offset of their end.
    pub fn string_offsets(&self, statics_size: u32) -> Vec<u64> {
        let mut offsets = vec![u64::from(statics_size)];
        let mut next = offsets[0];
        for string in &self.strings {
            next += Self::string_size(string);
            offsets.push(next);
        }
        offsets
    }

    /// The bytes that a string takes, with its header.
    pub fn string_size(string: &[u8]) -> u64 {
        (u64::from(header::ELEMENTS_OFFSET) + string.len() as u64).next_multiple_of(WORD.into())
    }
}

/// A compiled program. Any number of heaps can share one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Image {
    pub classes: Vec<ClassInfo>,
    /// The numbers of [`BuiltIn::ALL`].
    pub built_in: [ClassId; BuiltIn::ALL.len()],
    pub immortals: Immortals,
    pub tables: Tables,
    #[serde(skip)]
    pub call_sites: CallSites,
    pub adapters: Vec<Adapter>,
    pub externs: Vec<Extern>,
    /// No frame has more bytes than this.
    pub largest_frame: usize,
    /// The most that a stack gets beyond its size, since frames are larger until they are optimised.
    pub extra_stack: usize,
    /// How many counters each thread needs.
    pub counters: usize,
    /// Whether any call site can catch traps.
    pub catches_traps: bool,
    /// Whether the code polls, and has stack maps wherever
    /// [`Entry::needs_stack_maps`](super::Entry::needs_stack_maps) asks for them in a program that
    /// spawns.
    pub is_threaded: bool,
    /// Whether its stores have barriers. If not, each pause has to trace the heap.
    pub has_barriers: bool,
    /// What each heap's rows start as. `None` unless it takes [additions](super::Addition).
    pub rows: Option<RowChanges>,
}

impl Image {
    pub fn class(&self, class: BuiltIn) -> ClassId {
        self.built_in[class as usize]
    }
}
