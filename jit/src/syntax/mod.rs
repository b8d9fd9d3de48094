//! A module as it is written, with names that are not resolved yet.
//!
//! The parser makes this tree and `resolve` reads it.

mod diagnostics;
mod problem;
mod tree;
pub mod words;

pub use diagnostics::{Diagnostic, Diagnostics};
pub use problem::{Problem, Problems};
pub use tree::*;
