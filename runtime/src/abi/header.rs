//! The first word of every object, and the length that follows it in an array.
//!
//! `Header` in `heap/object.rs` lists its bits. The constants here are those that generated code needs.
//!
//! A new object's header is its class alone, which fits a 32-bit immediate. Outside pauses a header
//! changes only by atomic operations, once there is a second thread. Stack objects have the same layout as heap objects.

use super::ClassId;

/// Where an instance's fields may start.
pub const FIELDS_OFFSET: u32 = 8;

/// Where an array's 64-bit length is.
pub const LENGTH_OFFSET: u32 = 8;

/// Where an array's elements start. Its size is rounded up to a whole word.
pub const ELEMENTS_OFFSET: u32 = 16;

/// The object is tenured and in the remembered set.
pub const REMEMBERED: u8 = 1 << 1;

/// The class is the header's low 32 bits, shifted right by this.
pub const CLASS_SHIFT: u32 = 8;

/// The identity hash is the header shifted right by this, and masked by [`MAX_HASH`]. It is 0 until its
/// first use, and then never changes.
pub const HASH_SHIFT: u32 = 32;

/// All the bits of a hash.
pub const MAX_HASH: u32 = (1 << 30) - 1;

/// How many classes a header can tell apart.
pub const MAX_CLASSES: u32 = 1 << 23;

/// The header of a new object. Class 0 must have no fields, so that zeroed words pass for objects:
/// a thread that is halted may leave a part of its TLAB taken and unwritten.
pub const fn fresh(class: ClassId) -> u64 {
    (class.0 as u64) << CLASS_SHIFT
}

/// What generated code leaves in the header of a stack object that has died, when it checks claims.
pub const DEAD_STACK_OBJECT: u64 = 0xdead_57ac_dead_5700;
