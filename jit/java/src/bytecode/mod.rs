//! Reads a class file into a form with few instructions and no constant pool.
//!
//! `invokedynamic` and `multianewarray` do not survive: each becomes a call of a method that is made
//! here, or an instance of a class that is.

mod assembler;
mod class;
mod decode;
mod dynamic;
mod fields;
mod instruction;
mod lambda;
mod layout;
mod opcodes;
mod pool;
mod reader;
mod screen;
mod types;

pub use assembler::with_locals;
pub use class::{Class, ClassFile, Code, Field, Handler, LazyCode, Method, Visibility};
pub use decode::decode;
pub use instruction::{Constant, FieldRef, Instruction, Invoke, MethodRef, Shuffle, Test, Text};
pub use types::{ARRAY_INTERFACES, Name, OBJECT, STRING, Signature, THROWABLE, Type};

/// What is wrong with a class file.
pub type Damage = String;
