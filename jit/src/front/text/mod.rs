//! Between text and modules.

mod cursor;
mod declarations;
mod instructions;
mod lexer;
mod positions;
mod printer;
#[cfg(test)]
mod tests;

pub use declarations::{MAX_SOURCE_BYTES, parse as parse_tree};
pub use printer::{print, print_annotated};

use crate::front::resolve;
use crate::front::syntax::Diagnostics;
use crate::ir;

/// Reads and verifies a first module. `file_name` is for messages alone.
pub fn parse(file_name: &str, source: &str) -> Result<ir::Module, Diagnostics> {
    parse_with(file_name, source, None).map(|(module, _)| module)
}

/// As [`resolve::module`].
pub fn parse_with(
    file_name: &str,
    source: &str,
    library: Option<&ir::Library>,
) -> Result<(ir::Module, ir::LibraryIds), Diagnostics> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    parse_tree(source)
        .and_then(|tree| resolve::module(&tree, library))
        .map_err(|problems| Diagnostics::new(file_name, source, problems))
}
