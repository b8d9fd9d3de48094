//! What makes a module valid.

pub mod assignment;
pub mod typing;
