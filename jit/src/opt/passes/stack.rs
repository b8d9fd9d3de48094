//! Puts objects that do not outlive their frame in it. `analysis::escape` has the argument.
//!
//! This pass changes no store: every barrier still has its `heap` check, which lets a stack target
//! through, until `heap-check` finds out where the targets are.
//!
//! ```text
//!   %pair = new Pair              // on the stack, if @sum keeps no reference to it
//!   %item = new Item              // on the stack too: only %pair holds it
//!   store %pair.first, %item
//!   %total = call @sum(%pair)
//!   ret %total
//! ```

use super::{Decisions, Pass, Verdict};
use crate::ir::{Op, Placement};
use crate::opt::Unit;
use crate::opt::analysis::escape::{self, Fate};
use crate::opt::analysis::{Fact, Step};

pub fn run(unit: &mut Unit, decisions: &mut Decisions) {
    for (id, fates) in escape::fates(&unit.overview(decisions.are_wanted())) {
        for Fate { point, escape } in fates {
            let origin = point.origin(&unit.module().functions[id]);
            #[cfg(test)]
            let escape = escape.filter(|reason| !super::planted::excuses(reason));
            if let Some(reason) = escape {
                decisions.record(origin, Pass::Stack, Verdict::StaysOnHeap, reason);
            } else if let Op::New { placement, .. } =
                &mut unit.function_mut(id).blocks[point.block].insts[point.index].op
            {
                *placement = Placement::Stack;
                let reason = vec![Step::new(origin, Fact::StaysInFrame)];
                decisions.record(origin, Pass::Stack, Verdict::OnStack, reason);
            }
        }
    }
}
