//! Resolves all of a module's bodies, on as many cores as they are worth.

use cranelift_entity::EntityRef;
use unbar_runtime::nmt::{self, Category};

use super::{Pools, Scope, body};
use crate::front::syntax::{self, Problems};
use crate::ir::verify::typing::Rules;
use crate::ir::{self, FuncId};
use crate::parallel;

/// Each chunk may find its own fill of problems, and each of those may cost a search.
const MOST_CHUNKS: usize = 16;

/// Some neighbouring functions.
struct Chunk<'t> {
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
    let chunks = trees.chunks(trees.len().div_ceil(MOST_CHUNKS).max(1)).map(|trees| {
        let statements = trees.iter().map(syntax::Function::statement_count).sum();
        let chunk = Chunk { first: FuncId::new(first), trees, earlier_sites, statements };
        (first, earlier_sites) = (first + trees.len(), earlier_sites + statements);
        chunk
    });
    let rules = Rules::new(&scope.module);
    let work = |chunk: Chunk, (): &mut ()| chunk.resolve(scope, &rules);
    let (chunks, found): (Vec<_>, Vec<_>) =
        parallel::map(chunks.collect(), |chunk| chunk.statements, work).into_iter().unzip();

    let mut problems = Problems::default();
    found.into_iter().for_each(|more| problems.append(more));
    problems.checkpoint()?;
    let mut all = Vec::with_capacity(trees.len());
    for (mut functions, chunk) in chunks {
        pools.append(chunk, &mut functions);
        all.extend(functions);
    }
    Ok(all)
}

impl Chunk<'_> {
    fn resolve(self, scope: &Scope, rules: &Rules) -> ((Vec<ir::Function>, Pools), Problems) {
        let _scope = nmt::scope(Category::Module);
        let mut pools = Pools::for_chunk(self.earlier_sites, self.statements);
        let mut problems = Problems::default();
        let functions = (self.first.index()..).map(FuncId::new).zip(self.trees);
        let functions = functions.filter_map(|(id, tree)| {
            body::resolve(scope, rules, id, &tree.unpacked(), &mut pools, &mut problems)
        });
        ((functions.collect(), pools), problems)
    }
}
