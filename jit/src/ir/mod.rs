//! The typed object IR, as every stage after name resolution sees it.
//!
//! One representation serves before and after SSA construction: in SSA form each variable is simply
//! assigned once. What the passes prove is recorded on the instructions ([`Checks`], [`Placement`]),
//! and has no syntax, so that no text can claim it.

mod access;
mod checks;
mod effects;
mod function;
mod hierarchy;
mod inst;
mod intrinsic;
pub mod library;
mod module;
mod operands;
mod origin;
mod profile;
mod sizes;
mod types;
pub mod verify;
pub mod words;

pub use access::Access;
pub use checks::Checks;
pub use effects::{CapturedBy, Effects, Gives, Traps, Write};
pub use function::{
    Block, BlockData, Constant, Function, Hint, Signature, Value, ValueData, ValueKind,
};
pub use hierarchy::Hierarchy;
pub use inst::{
    BinaryOp, Call, Callee, CompareOp, Conversion, Edge, Exit, Inst, Op, OverflowOp, Place,
    Placement, PrintStyle, Query, Runner, Switch, Terminator, UnaryOp,
};
pub use intrinsic::{Accepts, Intrinsic};
pub use library::{Library, LibraryIds};
pub use module::{
    Class, ClassId, ClassKind, Extern, ExternId, Field, FieldId, FuncId, Module, Selector,
    SelectorId, Static, StaticId, StringId,
};
pub use operands::Few;
pub use origin::{Inlined, InlinedCall, Origin, Position, SharedPosition, Site, SiteData};
pub use profile::{Counted, Heat, SeenClasses, SiteCounts};
pub use sizes::ObjectSizes;
pub use types::{Base, Type};
