//! A module as it is written, with names that are not resolved yet.
//!
//! The parser and the builder make this tree, and `resolve` reads it. The printer makes one to display.

mod diagnostics;
mod display;
mod lines;
mod mentions;
mod packed;
mod problem;
mod tree;
mod unique;

pub use diagnostics::{Diagnostic, Diagnostics};
pub use mentions::{Mentioned, Mentions};
pub use packed::Packed;
pub use problem::{Problem, Problems};
pub use tree::*;
pub use unique::UniqueNames;
