//! What can be known about a module without changing it. All but the control flow expects SSA form.

mod call_effects;
mod call_graph;
mod conditions;
mod control_flow;
mod counted;
mod definitions;
mod dominators;
pub mod escape;
mod evidence;
mod flow_cache;
mod instances;
pub mod lanes;
mod liveness;
mod loops;
mod overview;
pub mod proof;
mod rarity;
mod tables;
#[cfg(test)]
mod tests;
mod world;
mod writes;

pub use call_effects::CallEffects;
pub use call_graph::{CallGraph, CallSite, Part, Routine};
pub use conditions::implied_tests;
pub use control_flow::{ControlFlow, Incoming, Point};
pub use counted::CountedLoop;
pub use definitions::{Definition, Definitions};
pub use dominators::Dominators;
pub use evidence::{Chain, Fact, Step};
pub use flow_cache::FlowCache;
pub use instances::{array_types, host_has_access, mortal_classes};
pub use liveness::Liveness;
pub use loops::Loops;
pub use overview::{Body, Outline, Overview, Store, Use};
pub use rarity::{cold_blocks, failing_blocks, rare_blocks};
pub use tables::{Lists, table};
pub use world::World;
pub use writes::{Region, Regions, Writes};
