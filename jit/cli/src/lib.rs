//! The parts of the `unbar` command that other tools share.

pub mod timing;
