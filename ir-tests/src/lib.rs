//! Tests of Unbar as a whole: IR files that carry their own expectations, and random programs.

mod case;
mod host;
mod inspection;
mod judge;
mod mode;
mod outcome;
mod profile;
pub mod random;
mod settings;
mod split;

pub use case::{Case, ExpectedEnding};
pub use mode::Mode;
pub use outcome::{Ending, Outcome};
pub use settings::{Compile, FastPath, Settings};
