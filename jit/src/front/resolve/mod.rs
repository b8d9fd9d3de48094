//! From a syntax tree to a verified module.
//!
//! Declarations are resolved first, then each body. What an instruction may take is decided by
//! `verify::typing`; this module finds what names mean and which types variables and literals have.

mod body;
mod classes;
mod imports;
mod inference;
mod instructions;
mod limits;
mod literals;
mod scope;
mod signatures;

use cranelift_entity::PrimaryMap;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::front::syntax::{self, Problem, Problems};
use crate::ir::verify::typing::Rules;
use crate::ir::{self, Library, LibraryIds, Site, SiteData};
use scope::Scope;

type Resolved<T> = Result<T, Problem>;

/// The parts of a module that its bodies add to.
#[derive(Default)]
struct Pools {
    strings: IndexSet<Box<[u8]>, FxBuildHasher>,
    sites: PrimaryMap<Site, SiteData>,
}

impl Pools {
    fn string(&mut self, bytes: &[u8]) -> ir::StringId {
        let known = self.strings.get_index_of(bytes);
        let index = known.unwrap_or_else(|| self.strings.insert_full(bytes.into()).0);
        ir::StringId::from_u32(index as u32)
    }
}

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

    let rules = Rules::new(&scope.module);
    let imported = scope.module.functions.values().take(ids.functions.len()).cloned();
    let own = (scope.module.functions.keys().skip(ids.functions.len()).zip(&tree.functions))
        .filter_map(|(id, tree)| body::resolve(&scope, &rules, id, tree, &mut pools, problems));
    let functions = imported.chain(own).collect();
    problems.checkpoint()?;
    let strings = pools.strings.into_iter().collect();
    let module = ir::Module { functions, strings, sites: pools.sites, ..scope.module };
    Ok((ir::Module { has_fibers: module.starts(ir::Runner::Fiber), ..module }, ids))
}
