//! Makes a [`Module`](crate::Module) without writing text.
//!
//! Classes, fields, methods, statics and functions are referred to by name, and may be declared in
//! any order. Any string is a name. Variables may be assigned many times, so a front end needs no
//! SSA construction. Nothing is checked until [`ModuleBuilder::finish`], which applies the rules of
//! the text form and gives the same errors, each with the line of Rust that built the faulty part.
//!
//! ```
//! use unbar::builder::{BinaryOp, CompareOp, ModuleBuilder, Type};
//!
//! let mut module = ModuleBuilder::new("countdown.ir");
//! let mut f = module.function("main", None);
//! let n = f.parameter("n", Type::I64);
//! let (again, done) = (f.block("again"), f.block("done"));
//! f.jump(again);
//!
//! f.switch_to(again);
//! f.at("countdown.src", 2);
//! f.print([n.into()]);
//! let lower = f.binary(BinaryOp::Sub, n, 1);
//! f.assign(n, lower);
//! let more = f.compare(CompareOp::Gt, n, 0);
//! f.branch(more, again, done);
//!
//! f.switch_to(done);
//! f.ret(None);
//! module.define(f);
//!
//! let mut output = Vec::new();
//! module.finish()?.interpret(&[unbar::Value::I64(3)], &mut output)?;
//! assert_eq!(output, b"3\n2\n1\n");
//! # Ok::<(), unbar::Error>(())
//! ```

mod built_ins;
mod errors;
mod function;
mod instructions;
mod module;
mod operands;
#[cfg(test)]
mod tests;

pub use function::FunctionBuilder;
pub use module::{ClassBuilder, ModuleBuilder};
pub use operands::{Callee, Edge, Label, Operand, Place, Type, Variable};

pub use crate::ir::{BinaryOp, CompareOp, Conversion, OverflowOp, Query, UnaryOp};
