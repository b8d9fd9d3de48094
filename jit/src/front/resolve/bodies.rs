//! Resolves all of a module's bodies, on as many cores as they are worth.

use cranelift_entity::EntityRef;
use unbar_runtime::nmt::{self, Category};

use super::{Pools, Scope, body};
use crate::front::syntax::{self, Problems};
use crate::ir::verify::typing::Rules;
use crate::ir::{self, FuncId};
use crate::parallel;

/// Each part may find its own fill of problems, and each of those may cost a search.
const MOST_PARTS: usize = 16;

/// Some neighbouring functions.
struct Part<'t> {
    first: FuncId,
    trees: &'t [syntax::Function],
    earlier_sites: usize,
    statements: usize,
}

/// `trees` are the last of the functions that `scope` declares.
pub fn resolve(
    scope: &Scope,
    trees: &[syntax::Function],
    pools: &mut Pools,
) -> Result<Vec<ir::Function>, Problems> {
    let (mut first, mut earlier_sites) =
        (scope.module.functions.len() - trees.len(), pools.site_count());
    let parts = trees.chunks(trees.len().div_ceil(MOST_PARTS).max(1)).map(|trees| {
        let statements = trees.iter().map(syntax::Function::statement_count).sum();
        let part = Part { first: FuncId::new(first), trees, earlier_sites, statements };
        (first, earlier_sites) = (first + trees.len(), earlier_sites + statements);
        part
    });
    let rules = Rules::new(&scope.module);
    let work = |part: Part, (): &mut ()| part.resolve(scope, &rules);
    let (parts, found): (Vec<_>, Vec<_>) =
        parallel::map(parts.collect(), |part| part.statements, work).into_iter().unzip();

    let mut problems = Problems::default();
    found.into_iter().for_each(|more| problems.append(more));
    problems.checkpoint()?;
    let mut all = Vec::with_capacity(trees.len());
    for (mut functions, part) in parts {
        pools.append(part, &mut functions);
        all.extend(functions);
    }
    Ok(all)
}

impl Part<'_> {
    fn resolve(self, scope: &Scope, rules: &Rules) -> ((Vec<ir::Function>, Pools), Problems) {
        let _scope = nmt::scope(Category::Module);
        let mut pools = Pools::for_part(self.earlier_sites, self.statements);
        let mut problems = Problems::default();
        let functions = (self.first.index()..).map(FuncId::new).zip(self.trees);
        let functions = functions.filter_map(|(id, tree)| {
            body::resolve(scope, rules, id, &tree.unpacked(), &mut pools, &mut problems)
        });
        ((functions.collect(), pools), problems)
    }
}
