//! The heap, collectors and threads that code compiled by Unbar runs on.
//!
//! This crate knows no IR and no code generator. [`abi`] is the whole contract with generated code.

pub mod abi;
