//! The classes whose instances only the runtime makes.

use super::{Shape, WORD};

/// A class whose layout is the runtime's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// Its second word is the thread's id.
    Thread,
    /// An integer that is too wide for [a word](super::any), at [`INTEGER_OFFSET`].
    Integer,
    /// An ephemeron. See [`weak`].
    Weak,
    /// Where cleared `Weak`s wait.
    WeakQueue,
    /// The owner of a value of the host's. Its second word is that value's place in a table.
    HostData,
    /// An array of words, which only the runtime reads.
    Backtrace,
    /// A `Backtrace` that also says why its call trapped.
    Trap,
    /// Its second word is a place in the table that `HostData` uses. See [`fiber`](super::fiber)
    /// for its other words.
    Fiber,
}

pub const INTEGER_OFFSET: u32 = 8;

/// The offsets in a [`BuiltIn::Weak`] that generated code uses. The other words are the runtime's.
pub mod weak {
    /// An ordinary field, of type `any`.
    pub const DATA: u32 = 8;
    /// A heap object, or null once it has been cleared. Only a pause changes it.
    pub const KEY: u32 = 16;
    /// An `any`, which lives as long as both the key and the `Weak` do. It is cleared with the key.
    pub const VALUE: u32 = 24;

    pub(crate) const QUEUE: u32 = 32;
    /// The next `Weak` on the queue.
    pub(crate) const NEXT: u32 = 40;
    /// How many `Weak`s were made before this one.
    pub(crate) const SERIAL: u32 = 48;

    /// In a `WeakQueue`, the ends of its list.
    pub(crate) const FIRST: u32 = 8;
    pub(crate) const LAST: u32 = 16;
}

impl BuiltIn {
    /// Every class, each at the index `class as usize`.
    pub const ALL: [Self; 8] = [
        Self::Thread,
        Self::Integer,
        Self::Weak,
        Self::WeakQueue,
        Self::HostData,
        Self::Backtrace,
        Self::Trap,
        Self::Fiber,
    ];

    pub fn shape(self) -> Shape {
        let instance = |words: u32, references: &[u32]| Shape::Instance {
            size: words * WORD,
            references: references.into(),
        };
        match self {
            Self::Thread | Self::Integer | Self::HostData => instance(2, &[]),
            Self::Fiber => instance(4, &[]),
            Self::Weak => instance(7, &[weak::DATA, weak::QUEUE, weak::NEXT]),
            Self::WeakQueue => instance(3, &[weak::FIRST, weak::LAST]),
            Self::Backtrace | Self::Trap => Shape::PrimitiveArray { element_size: WORD },
        }
    }
}
