//! Guarded and counted malloc blocks.
//!
//! A process has one [`Ledger`]: the preload library's if that is loaded, and otherwise the
//! executable's. Both link this crate, so its shared types are `repr(C)`. It runs inside `malloc`,
//! so it neither allocates, locks nor uses thread-local storage, except to report damage.

mod account;
mod block;
mod blocking;
mod category;
mod ledger;

pub use account::Account;
pub use block::SiteId;
pub use blocking::{Blocking, standard_error};
pub use category::Category;
pub use ledger::{Ledger, Malloc, SiteHooks};

/// What the preload library exports its ledger as. The number rises when a shared type changes.
pub const LEDGER_SYMBOL: &std::ffi::CStr = c"UNBAR_LEDGER_2";

/// Every block has at least this alignment, as the C library's own do.
pub const MIN_ALIGN: usize = 16;
