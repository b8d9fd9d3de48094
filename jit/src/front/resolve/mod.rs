//! From a syntax tree to a verified module.
//!
//! Declarations are resolved first, then each body. What an instruction may take is decided by
//! `verify::typing`; this module finds what names mean and which types variables and literals have.

mod bodies;
mod body;
mod classes;
mod imports;
mod inference;
mod instructions;
mod limits;
mod literals;
mod pools;
mod scope;
mod signatures;

use crate::front::syntax::{self, Problem, Problems};
use crate::ir::{self, Library, LibraryIds};
use pools::Pools;
use scope::Scope;

type Resolved<T> = Result<T, Problem>;

/// With a library it is a later module, and the ids are those of its imports.
pub fn module(
    tree: &syntax::Module,
    library: Option<&Library>,
) -> Result<(ir::Module, LibraryIds), Problems> {
    let problems = &mut Problems::default();
    let mut pools = Pools::default();
    let mut scope = Scope::new();

    scope.module.shares_vm = library.is_some();
    let import = |library| imports::declare(&mut scope, tree, library, &mut pools, problems);
    let mut ids = library.map(import).unwrap_or_default();
    classes::declare(&mut scope, &tree.classes, problems);
    problems.checkpoint()?;
    let order = classes::link(&mut scope, &tree.classes, problems);
    signatures::declare(&mut scope, tree, &mut pools, problems);
    problems.checkpoint()?;
    if let Some(library) = library {
        imports::bind_externs(&scope.module, tree, (library, &mut ids), problems);
    }
    classes::add_members(&mut scope, &order, problems);
    problems.checkpoint()?;

    let imported = scope.module.functions.values().take(ids.functions.len()).cloned();
    let functions = imported.chain(bodies::resolve(&scope, &tree.functions, &mut pools)?).collect();
    let module = pools.complete(ir::Module { functions, ..scope.module });
    Ok((ir::Module { has_fibers: module.starts(ir::Runner::Fiber), ..module }, ids))
}
