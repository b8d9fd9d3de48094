//! The analyses, and the passes that rewrite a unit with what those prove.

pub mod analysis;
pub mod passes;
mod unit;

pub use unit::Unit;
