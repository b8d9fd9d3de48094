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
    /// The owner of a value of the host's.
    HostData,
    /// An array of words, which only the runtime reads.
    Backtrace,
    /// A `Backtrace` that also says why its call trapped.
    Trap,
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
}

impl BuiltIn {
    /// Every class, each at the index `class as usize`.
    pub const ALL: [Self; 7] = [
        Self::Thread,
        Self::Integer,
        Self::Weak,
        Self::WeakQueue,
        Self::HostData,
        Self::Backtrace,
        Self::Trap,
    ];

    pub fn shape(self) -> Shape {
        let instance = |words: u32, references: &[u32]| Shape::Instance {
            size: words * WORD,
            references: references.into(),
        };
        match self {
            Self::Thread | Self::Integer | Self::HostData | Self::WeakQueue => instance(2, &[]),
            Self::Weak => instance(4, &[weak::DATA]),
            Self::Backtrace | Self::Trap => Shape::PrimitiveArray { element_size: WORD },
        }
    }
}
