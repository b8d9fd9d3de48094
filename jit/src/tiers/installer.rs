//! Adds code to the running program, and knows the best that there is for each start.

use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use unbar_runtime::{Compilation, Tier};

use super::bounds::Bounds;
use super::{Start, TieredCompiler};
use crate::Error;
use crate::codegen::probes::Probes;
use crate::codegen::{Backend, Linker, Lowering, MachineCode, Workspace};
use crate::ir::{FuncId, Module, Site};
use crate::load::Loaded;
use crate::opt::analysis::{CallEffects, Lists};

/// Stacks get this much more, for the baseline frames that a recursion leaves before it is optimised.
const EXTRA_STACK: usize = 1 << 20;

pub struct Installer {
    linker: Linker,
    /// The bytes that optimised code may still take. A first call must never find the space full.
    room_to_optimize: usize,
    /// The words of the tables that lead to each function: its slot, and its places in dispatches.
    words: Lists<FuncId, u32>,
    best: FxHashMap<Start, (Tier, usize)>,
    /// These starts stay in baseline code, because optimising them is past a limit.
    pub refused: FxHashSet<Start>,
    reports: FxHashMap<Start, u64>,
    pub history: Vec<Compilation>,
    pub workspace: Workspace,
}

/// What one compilation made.
pub struct NewCode {
    pub tier: Tier,
    /// The entry or loop whose first call, or whose heat, asked for this code.
    pub start: Start,
    /// Where the loop is, if `start` is one.
    pub loop_site: Option<Site>,
    /// The start that each of its functions is the code of.
    pub starts: Vec<(FuncId, Start)>,
    pub began: Instant,
}

impl Installer {
    /// Loads a program in which no function has code yet.
    pub fn start(
        module: &Module,
        file_name: &str,
        backend: &Backend,
        effects: &CallEffects,
    ) -> Result<(Self, Loaded), Error> {
        let (mut linker, probes) = (Linker::default(), Probes::new(&[]));
        let lowering = Lowering::new(backend, module, effects, Vec::new(), &probes);
        let (mut artifact, words) = lowering.artifact(&mut linker, module, file_name)?;
        let bounds = Bounds::of(module);
        let image = &mut artifact.image;
        (image.largest_frame, image.extra_stack) =
            (image.largest_frame.max(bounds.frame), EXTRA_STACK);
        let installer = Self {
            linker,
            room_to_optimize: bounds.code / 2,
            words: Lists::new(module.functions.len(), &words),
            best: FxHashMap::default(),
            refused: FxHashSet::default(),
            reports: FxHashMap::default(),
            history: Vec::new(),
            workspace: Workspace::default(),
        };
        Ok((installer, Loaded::new(artifact, bounds.code, backend.options.perf_map)?))
    }

    /// Gives the address of the start's code, if that is at least as good as `tier`.
    pub fn address(&self, start: Start, tier: Tier) -> Option<usize> {
        self.best.get(&start).filter(|best| best.0 >= tier).map(|best| best.1)
    }

    /// Whether the start will never have better code.
    pub fn is_settled(&self, start: Start) -> bool {
        self.address(start, Tier::Optimized).is_some() || self.refused.contains(&start)
    }

    /// Counts one report of heat, and gives how many the start has now made.
    pub fn note_report(&mut self, start: Start) -> u64 {
        *self.reports.entry(start).and_modify(|reports| *reports += 1).or_insert(1)
    }

    pub fn install(
        &mut self,
        compiler: &TieredCompiler,
        lowering: &Lowering,
        functions: Vec<MachineCode>,
        NewCode { tier, start, loop_site, starts, began }: NewCode,
    ) -> Result<(), Error> {
        let function = compiler.module.functions[start.function].name.clone();
        let (code, placed) = lowering.link(functions, &self.linker)?;
        let limit = compiler.loaded.image.largest_frame;
        if placed.largest_frame > limit {
            return Err(Error::Unsupported(format!(
                "@{function} needs a frame of over {limit} bytes, so it must be compiled eagerly"
            )));
        }
        let (functions, code_bytes) = (starts.len(), code.bytes.len());
        if tier == Tier::Optimized {
            let full = || Error::Unsupported("there is no room for more optimised code".into());
            self.room_to_optimize =
                self.room_to_optimize.checked_sub(code_bytes).ok_or_else(full)?;
        }
        let better = starts.into_iter().filter(|&(_, start)| self.address(start, tier).is_none());
        let better: Vec<_> = better.map(|(id, start)| (start, placed.function(id))).collect();
        let entries = better.iter().filter(|(start, _)| !start.is_loop());
        let words = entries.flat_map(|&(start, offset)| {
            self.words[start.function].iter().map(move |&word| (word as usize, offset))
        });
        let base = compiler.loaded.add(code, words)?;
        self.linker.extend(&placed);
        self.best.extend(better.into_iter().map(|(start, offset)| (start, (tier, base + offset))));
        let duration = began.elapsed();
        let site = loop_site.map(|site| &compiler.module.sites[site]);
        self.history.push(Compilation {
            tier,
            function,
            loop_line: site.map(|site| site.line),
            loop_source_line: site.and_then(|site| Some(site.position.as_ref()?.line)),
            functions,
            code_bytes,
            started: began,
            duration,
        });
        Ok(())
    }
}
