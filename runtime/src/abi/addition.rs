//! What a module adds to one heap while its threads run.
//!
//! An [`Image`](super::Image) is shared and complete. If it takes additions, each heap also has *rows*
//! of its own, which are indexed by class and grow with the classes. Only a pause changes them.

use std::any::Any;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Adapter, CallSite, ClassId, ClassInfo};

/// How many classes a heap that takes additions can have.
pub const MAX_CLASSES_WITH_ADDITIONS: u32 = 1 << 20;

/// How many bytes all additions may put after the image's immortals.
pub const MAX_ADDED_BYTES: usize = 256 << 20;

/// The row that holds a [`RowWord::Accepts`] for each reference array's class.
pub const ELEMENT_ROW: u32 = 0;

/// The words of the classes from `first` to `first + length`, and then a zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Row {
    pub start: usize,
    /// Where the word of class 0 would be.
    pub origin: usize,
    pub first: usize,
    pub length: usize,
}

/// What a row says of a class. Every other word is zero.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum RowWord {
    /// The row stands for a type, and the class converts to it.
    Instance,
    /// The number of the row of the elements' type.
    Accepts(u32),
    /// The row stands for a method, and this is the address of the class's code for it.
    Code(usize),
}

/// The words for some new classes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RowChanges {
    /// How many rows there are afterwards.
    pub count: usize,
    /// Each word comes with its row and its class. Within a row, the classes rise.
    pub words: Vec<(u32, ClassId, RowWord)>,
}

/// One more module. All but its code stays for as long as the heap.
pub struct Addition {
    /// They take the next numbers.
    pub classes: Vec<ClassInfo>,
    pub rows: RowChanges,
    /// Byte arrays that follow the immortals so far. Statics lie inside one that nothing refers to.
    pub strings: Vec<Box<[u8]>>,
    /// The new statics that are references, as offsets from the object of the image's statics. They
    /// count as its fields.
    pub static_references: Vec<u32>,
    pub code: AddedCode,
}

/// Executable code, with what a thread needs in order to enter and leave it.
pub struct AddedCode {
    pub addresses: Range<usize>,
    /// They are in rising order of address.
    pub call_sites: Vec<CallSite>,
    /// The number of the first of `adapters`. It is above all that the heap has had.
    pub first_adapter: usize,
    pub adapters: Vec<Adapter>,
    /// No other code and no row leads into it. It can then go once no thread or fiber that entered
    /// it through an adapter is left.
    pub is_transient: bool,
    /// It keeps the code mapped.
    pub owner: Box<dyn Any + Send + Sync>,
}
