//! Reads a class file into a form with few instructions and no constant pool.
//!
//! `invokedynamic` and `multianewarray` do not survive: each becomes a call of a method that is made
//! here, or an instance of a class that is.

mod assembler;
mod class;
mod decode;
mod dynamic;
mod fields;
mod format;
mod instruction;
mod lambda;
mod layout;
mod opcodes;
mod pool;
mod reader;
mod stand_ins;
mod tables;
mod types;

pub use assembler::{Assembler, with_locals};
pub use class::{
    Class, ClassFile, Code, Field, Handler, LazyCode, Method, Nesting, Origin, Visibility,
};
pub use decode::decode;
pub use format::release_of;
pub use instruction::{Constant, FieldRef, Instruction, Invoke, MethodRef, Shuffle, Test, Text};
pub use pool::with_patches_renamed;
pub use stand_ins::{plain_message, stand_in};
pub use tables::TABLES;
pub use types::{ARRAY_INTERFACES, Name, OBJECT, STRING, Signature, THROWABLE, Type};

/// What is wrong with a class file.
pub type Damage = String;
