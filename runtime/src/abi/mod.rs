//! The contract between generated code and the runtime.
//!
//! # Addresses
//!
//! A reference is a 64-bit address, and null is 0. A heap is one range, tenured space first:
//! `heap_start <= tenured < context < young < heap_end`, where `context` is the address of any
//! thread's [`ThreadContext`]. Stack objects lie outside that range, on either side.
//! No heap object ever refers to a stack object. Wherever a reference can be, an
//! [immediate](any) can be instead, and counts as null does.
//!
//! # Pauses
//!
//! Only a mutator starts a pause, and only inside an [`Entry`] that [`Entry::can_collect`]. The
//! marker never does. A program with one thread therefore needs no polls. An inspector may also
//! stop the threads and read their frames, but it moves nothing.
//!
//! # The barrier
//!
//! One remembered set serves both collectors. After `target.slot = value`, and before the thread's
//! next safepoint, a tenured target must be remembered if the value is young (`generational`), or
//! if marking is running and the value is neither null nor immortal (`concurrent`). To remember it:
//!
//! 1. for an element store, set the byte at `cards + (slot >> CARD_SHIFT)` to [`CARD_DIRTY`];
//! 2. likewise set the byte at `bundles + (slot >> BUNDLE_SHIFT)` to [`BUNDLE_DIRTY`], unless it is;
//! 3. unless the header has [`header::REMEMBERED`], call [`Entry::Remember`].
//!
//! Only pauses clear that state, and only pauses rescan, so the barrier needs no fence. It never
//! reads a mark bit: that test would race with the marker.
//!
//! # Promises that the passes rest on
//!
//! - **Fresh.** Until its thread's next safepoint, a new object is young, or else the next pause
//!   scans all of it: it is remembered with all its cards dirty, or lies in a tenured eden.
//! - **Kept.** When a pause ends, a tenured object in a slot of [`LiveSlots::keep_remembered`]
//!   is remembered. Its cards are not, so this says nothing of an array that has more than
//!   [`MAX_UNCARDED_LENGTH`] references.
//! - **Immortal.** The statics and the strings are tenured, never move and are always marked. So is
//!   what [`Entry::AllocateImmortal`] gives, as far as a barrier can tell: it is born tenured, and each
//!   concurrent cycle shades it in its first pause. It may move, and a pause that traces the whole
//!   heap frees it if nothing leads to it.
//! - **Traced.** A stack object is scanned only if a live reference leads to it, once in a pause.

mod addition;
pub mod any;
mod built_in;
mod context;
mod entry;
pub mod fiber;
pub mod header;
mod image;
mod installed;
pub mod saved_calls;

pub use addition::{
    AddedCode, Addition, ELEMENT_ROW, MAX_ADDED_BYTES, MAX_CLASSES_WITH_ADDITIONS, Row, RowChanges,
    RowWord,
};
pub use built_in::{BuiltIn, INTEGER_OFFSET, weak};
pub use context::{Leaf, ThreadContext, ZEROING_STEP};
pub use entry::{Claim, Entry, PrintKind, Query, TrapCode};
pub use image::{
    Adapter, CallSite, ClassId, ClassInfo, Extern, Image, Immortals, LiveSlots, Shape, SiteId,
};
pub use installed::{CallSites, Tables};

/// The size of a reference, and the alignment of every object.
pub const WORD: u32 = 8;

/// A card covers `1 << CARD_SHIFT` bytes of tenured space.
pub const CARD_SHIFT: u32 = 7;

/// What the barrier writes into a card.
pub const CARD_DIRTY: u8 = 1;

/// A bundle of cards covers `1 << BUNDLE_SHIFT` bytes.
pub const BUNDLE_SHIFT: u32 = 15;

/// What the barrier writes into a bundle. It is the header's flag, so that one test serves both.
pub const BUNDLE_DIRTY: u8 = header::REMEMBERED;

/// A remembered array of at most this many references is scanned whole, whatever its cards say.
pub const MAX_UNCARDED_LENGTH: u64 = 128;

/// Generated code hands longer or negative lengths to [`Entry::Allocate`], so its size arithmetic
/// cannot wrap.
pub const MAX_INLINE_LENGTH: u64 = 1 << 28;

/// The most that [`Entry::Reserve`] is asked for.
pub const MAX_GROUP_BYTES: u32 = 512;

/// Differs between two builds of this crate if their source does.
pub const SOURCE_HASH: u64 = include!(concat!(env!("OUT_DIR"), "/source_hash.rs"));
