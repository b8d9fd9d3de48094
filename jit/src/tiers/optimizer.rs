//! Optimises something hot, together with the functions that it has called.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use unbar_runtime::Tier;

use super::installer::NewCode;
use super::selection::Selection;
use super::{Start, TieredCompiler, lock};
use crate::codegen::Lowering;
use crate::codegen::probes::Probes;
use crate::ir::{FuncId, Function, Module, Site};
use crate::opt::analysis::Point;
use crate::opt::passes::tails;
use crate::opt::{Unit, passes};
use crate::{Error, parallel};

impl TieredCompiler {
    pub(super) fn optimize(&self, start: Start) -> Result<(), Error> {
        let mut declarations = lock(&self.optimizer);
        if lock(&self.installer).is_settled(start) {
            return Ok(());
        }
        // The other cores are the program's.
        match parallel::with_threads(1, || self.compile_unit(start, &mut declarations)) {
            Err(Error::Unsupported(_) | Error::System(_)) => {
                lock(&self.installer).refused.insert(start);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn compile_unit(&self, start: Start, kept: &mut Option<Module>) -> Result<(), Error> {
        let began = Instant::now();
        let world = self.world();
        let mut selection =
            Selection::new(self, world, kept.take().unwrap_or_else(|| self.module.declarations()));
        let from_loop = start.is_loop().then(|| self.starting_at_loop(start));
        let loop_site = from_loop.as_ref().map(|&(_, site)| site);
        let root = selection.add_root(start.function, from_loop.map(|(function, _)| function));
        let (module, guests) = selection.finish();
        let unit = Unit::part(module, root, guests, world.clone());
        let optimized = passes::run(unit, self.options().passes)?;

        let probes = Probes::new(&optimized.functions());
        let lowering = Lowering {
            first_probe: self.next_probe.fetch_add(probes.list.len(), Relaxed),
            ..Lowering::of_unit(&self.optimizing, &optimized, &probes)
        };
        let code = lowering.compile_functions()?;
        let start_of = |&id: &FuncId| (id, if id == root { start } else { Start::of(id) });
        let is_written = |&id: &&FuncId| *id == root || self.module.functions.is_valid(*id);
        let starts = optimized.reachable.iter().filter(is_written).map(start_of).collect();
        let new_code = NewCode { tier: Tier::Optimized, start, loop_site, starts, began };
        lock(&self.installer).install(self, &lowering, code, new_code)?;
        kept.insert(optimized.module).reset_to(&self.module);
        Ok(())
    }

    /// Makes a function that starts at the loop, and gives it with the loop's site.
    fn starting_at_loop(&self, start: Start) -> (Function, Site) {
        let function = self.in_ssa_form(start.function);
        let site = Point::start(start.block).origin(&function).site;
        let name = format!("{} from line {}", function.name, self.module.sites[site].line);
        let live = tails::live_into(&function, start.block);
        (Function { name, ..tails::starting_at(function, start.block, &live) }, site)
    }
}
