//! The analyses of a function's edges, kept from one rewrite to the next until an edge changes.

use std::cell::OnceCell;

use super::{ControlFlow, Dominators};
use crate::ir::Function;

/// Each analysis is worked out when it is first asked for. A rewrite that adds, removes, redirects
/// or swaps an edge must call [`Self::forget`]. One that changes only instructions and arguments
/// need not.
#[derive(Default)]
pub struct FlowCache {
    flow: OnceCell<ControlFlow>,
    dominators: OnceCell<Dominators>,
}

impl FlowCache {
    pub fn flow(&self, function: &Function) -> &ControlFlow {
        if let Some(cached) = self.flow.get() {
            debug_assert!(*cached == ControlFlow::new(function), "@{} has changed", function.name);
        }
        self.flow.get_or_init(|| ControlFlow::new(function))
    }

    pub fn dominators(&self, function: &Function) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(function, self.flow(function)))
    }

    pub fn forget(&mut self) {
        *self = Self::default();
    }
}
