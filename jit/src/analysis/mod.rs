//! What can be known about a module without changing it. All but the control flow expects SSA form.

mod call_effects;
mod call_graph;
mod control_flow;
mod definitions;
mod dominators;
pub mod escape;
mod evidence;
mod instances;
mod liveness;
mod loops;
mod overview;
pub mod proof;
mod rarity;
#[cfg(test)]
mod tests;

pub use call_effects::CallEffects;
pub use call_graph::{CallGraph, CallSite, Routine};
pub use control_flow::{ControlFlow, Incoming, Point};
pub use definitions::{Definition, Definitions};
pub use dominators::Dominators;
pub use evidence::{Chain, Fact, Step};
pub use instances::{array_types, host_has_access};
pub use liveness::Liveness;
pub use loops::Loops;
pub use overview::{Body, Overview, Store, Use};
pub use rarity::{failing_blocks, rare_blocks};
