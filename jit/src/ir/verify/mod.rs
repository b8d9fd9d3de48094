//! What makes a module valid.
//!
//! Resolution applies `typing` and `assignment` as it builds a module, and points their complaints at
//! the text. [`module`] and [`ssa`] apply them again to what the passes have made, along with the
//! invariants that no text can break.

pub mod assignment;
mod single_assignment;
mod structure;
#[cfg(test)]
mod tests;
pub mod typing;

use crate::ir::{Function, Module, Site};
use typing::{Rules, Violation};

/// A module that breaks the IR's rules. It is a fault of whatever made it.
#[derive(Debug, thiserror::Error)]
#[error("in @{function}, from line {line}: {message}")]
pub struct Invalid {
    function: String,
    line: u32,
    message: String,
}

/// A violation, and the instruction that has it.
type Finding = (Site, Violation);

/// Checks the types and the structure of every function, and that variables are assigned before use.
pub fn module(module: &Module) -> Result<(), Invalid> {
    let rules = Rules::new(module);
    each_function(module, |function| structure::check(module, &rules, function))
}

/// [`module`], and the invariants of SSA form.
pub fn ssa(module: &Module) -> Result<(), Invalid> {
    self::module(module)?;
    each_function(module, single_assignment::check)
}

fn each_function(
    module: &Module,
    check: impl Fn(&Function) -> Result<(), Finding>,
) -> Result<(), Invalid> {
    module.functions.values().filter(|function| function.has_body()).try_for_each(|function| {
        check(function).map_err(|(site, violation)| Invalid {
            function: function.name.clone(),
            line: module.sites[site].line,
            message: violation.message,
        })
    })
}

fn require(holds: bool, otherwise: &str) -> typing::Checked {
    if holds { Ok(()) } else { Err(Violation::new(otherwise)) }
}
