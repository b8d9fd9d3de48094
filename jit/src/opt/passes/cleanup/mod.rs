//! The ordinary clean-ups, which `inline`, `scalar` and `loops` run around their own work.
//!
//! They keep every effect and every possible trap, in order and with its origin. They leave
//! allocations to `scalar`, and the null checks of accesses to `nullness`.
//!
//! ```text
//!   %o = new Circle               %o = new Circle
//!   store %o.radius, 2.0          store %o.radius, 2.0
//!   %round = is %o, Circle        ret 4.0
//!   br %round, yes, no
//! yes:
//!   %r = load %o.radius
//!   %d = add %r, %r
//!   ret %d
//! ```

mod arithmetic;
mod blocks;
mod bounds;
mod dead_code;
mod kinds;
mod knowledge;
mod memory;
mod merges;
mod packing;
mod simplify;
mod sinking;
mod walk;

use std::sync::Arc;

use super::{Decisions, Pass, narrow};
use crate::ir::{Function, Module};
use crate::opt::Unit;
use crate::opt::analysis::{FlowCache, Writes};

/// Each round feeds the next, and later ones seldom find anything.
const MAX_ROUNDS: usize = 4;

/// Cleans up functions on behalf of one pass.
pub struct Cleaner {
    pass: Pass,
    writes: Arc<Writes>,
    /// Whether each loop is yet to get a poll.
    awaits_polls: bool,
}

impl Cleaner {
    pub fn new(pass: Pass, unit: &Unit) -> Self {
        let awaits_polls = pass == Pass::Inline && unit.calls().is_threaded();
        Self { pass, writes: unit.writes(), awaits_polls }
    }

    pub fn writes(&self) -> &Writes {
        &self.writes
    }

    /// `function` is in SSA form, with no unreachable blocks, before and after.
    pub fn clean(&self, module: &Module, function: &mut Function, decisions: &mut Decisions) {
        let mut cache = FlowCache::default();
        for round in 1..=MAX_ROUNDS {
            blocks::merge(function, &mut cache);
            let reshaped = walk::run(self, module, function, &mut cache, decisions);
            dead_code::remove(function);
            let decided = narrow::apply(function);
            let is_due = round < MAX_ROUNDS
                && kinds::unpack_parameters(function, &cache)
                    | blocks::thread_tests(function, &mut cache);
            if !reshaped && !decided && !is_due {
                break;
            }
        }
        sinking::sink_packs(function, &mut cache);
        bounds::remove_checks(function, &cache);
    }
}
