//! From text, or from a front end's calls, to a verified module.

pub mod builder;
pub mod resolve;
pub mod syntax;
pub mod text;
