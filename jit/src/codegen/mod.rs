//! From the optimised IR, through Cranelift, to machine code and stack maps for any target.
//!
//! Nothing here knows where the code will live, or which heap it will run on.

#[cfg(feature = "disassembly")]
mod assembly;
mod body;
mod clif;
mod code;
mod describe;
mod exits;
mod first_calls;
mod glue;
pub mod layout;
mod link;
mod listing;
pub mod probes;
mod symbol;
mod target;
mod templates;

use std::ops::Deref;
use std::sync::Arc;

use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_frontend::FunctionBuilderContext;
use indexmap::IndexSet;

pub use body::Profiling;
pub use code::MachineCode;
use code::RelocationTarget;
pub use link::{Linker, Placed};
pub use listing::Listing;
use symbol::Symbol;
pub use target::Effort;

use crate::artifact::Processor;
use crate::codegen::layout::Layout;
use crate::codegen::probes::Probes;
use crate::ir::{FuncId, Function, Module};
use crate::opt::analysis::CallEffects;
use crate::opt::passes::Optimized;
use crate::options::CompileOptions;
use crate::{Error, Target, parallel};

/// How one program's code is generated, and what all of it agrees on.
pub struct Backend {
    pub layout: Arc<Layout>,
    pub options: CompileOptions,
    target: Target,
    isa: OwnedTargetIsa,
    /// The functions that the host can call or a thread can start with. Their adapters' numbers
    /// are in this order.
    adapters: IndexSet<FuncId>,
}

impl Backend {
    pub fn new(
        layout: Arc<Layout>,
        options: CompileOptions,
        processor: &Processor,
        adapters: impl IntoIterator<Item = FuncId>,
        effort: Effort,
    ) -> Result<Self, Error> {
        let (isa, adapters) = (target::isa(processor, effort)?, adapters.into_iter().collect());
        Ok(Self { layout, options, target: processor.target, isa, adapters })
    }

    /// Makes the backend for a whole module, which was `source` before the passes.
    pub fn eager(
        source: &Module,
        optimized: &Optimized,
        options: &CompileOptions,
        processor: &Processor,
    ) -> Result<Self, Error> {
        Self::of_whole(Layout::new(source)?, optimized, options, processor)
    }

    /// As [`Self::eager`], for a module that has its layout already.
    pub fn of_whole(
        layout: Layout,
        Optimized { module, reachable, .. }: &Optimized,
        options: &CompileOptions,
        processor: &Processor,
    ) -> Result<Self, Error> {
        let adapters = module.entry_points().chain(spawned_by(module, reachable.iter().copied()));
        Self::new(Arc::new(layout), options.clone(), processor, adapters, Effort::Full)
    }

    /// The function must be an entry point, or one that something is started with.
    pub fn adapter_number(&self, function: FuncId) -> usize {
        let first = self.layout.later.as_ref().map_or(0, |later| later.first_adapter);
        first + self.adapters.get_index_of(&function).expect("the function has an adapter")
    }
}

/// The functions that these start threads and fibers with.
pub fn spawned_by(module: &Module, functions: impl Iterator<Item = FuncId>) -> Vec<FuncId> {
    let insts = functions.flat_map(|id| module.functions[id].insts());
    insts.filter_map(|inst| inst.op.effects().spawns).collect()
}

/// Some functions that are ready to be lowered together.
pub struct Lowering<'a> {
    pub backend: &'a Backend,
    /// Only the module's declarations and sites are read, since the bodies are in `functions`.
    pub module: &'a Module,
    pub effects: &'a CallEffects,
    /// The functions are in SSA form, and in the order of their ids.
    pub functions: Vec<(FuncId, &'a Function)>,
    pub probes: &'a Probes,
    /// What the runtime is to call the first of the probes.
    pub first_probe: usize,
    /// Only baseline code counts, and it is lowered one function at a time.
    pub profiling: Option<&'a Profiling>,
}

impl Deref for Lowering<'_> {
    type Target = Backend;

    fn deref(&self) -> &Backend {
        self.backend
    }
}

/// What Cranelift reuses from one function to the next.
pub struct Workspace {
    context: Context,
    builder: FunctionBuilderContext,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { context: Context::new(), builder: FunctionBuilderContext::new() }
    }
}

impl<'a> Lowering<'a> {
    pub fn new(
        backend: &'a Backend,
        module: &'a Module,
        effects: &'a CallEffects,
        functions: Vec<(FuncId, &'a Function)>,
        probes: &'a Probes,
    ) -> Self {
        Self { backend, module, effects, functions, probes, first_probe: 0, profiling: None }
    }

    pub fn of_unit(backend: &'a Backend, unit: &'a Optimized, probes: &'a Probes) -> Self {
        Self::new(backend, &unit.module, &unit.effects, unit.functions(), probes)
    }

    fn find(&self, id: FuncId) -> Option<&'a Function> {
        let index = self.functions.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        Some(self.functions[index].1)
    }

    fn function(&self, id: FuncId) -> &'a Function {
        self.find(id).expect("it is one of those to lower")
    }

    /// Baseline code calls even itself through its slot, since it is to be replaced.
    fn calls_directly(&self, callee: FuncId) -> bool {
        self.profiling.is_none() && self.find(callee).is_some()
    }

    /// The functions in their order, on as many cores as the work is worth.
    pub fn compile_functions(&self) -> Result<Vec<MachineCode>, Error> {
        let size = |(_, function): &(FuncId, &Function)| function.inst_count();
        let compile = |(id, _), workspace: &mut Workspace| self.compile_function(id, workspace);
        parallel::map(self.functions.clone(), size, compile).into_iter().collect()
    }

    pub fn compile_function(
        &self,
        id: FuncId,
        workspace: &mut Workspace,
    ) -> Result<MachineCode, Error> {
        self.compile(Symbol::Function(id), workspace)
    }

    /// Leaves the optimised CLIF in the workspace.
    fn compile(&self, symbol: Symbol, workspace: &mut Workspace) -> Result<MachineCode, Error> {
        workspace.context.clear();
        let mut clif =
            clif::Clif::new(&mut workspace.context.func, &mut workspace.builder, self, symbol);
        let mut marks = code::Marks::default();
        match symbol {
            Symbol::Function(id) => body::lower(&mut clif, &mut marks, self, id),
            Symbol::Adapter(id) => glue::adapter(&mut clif, self.module, id),
            Symbol::Forward(id) => glue::forward(&mut clif, id),
            Symbol::Stub(entry, _) => glue::stub(&mut clif, entry, None),
            Symbol::Failure(failure) => {
                let (entry, argument) = failure.entry();
                glue::stub(&mut clif, entry, Some(argument));
            }
            Symbol::Zero => glue::zero(&mut clif),
            Symbol::CountClass => glue::count_class(&mut clif),
            Symbol::Uncompiled
            | Symbol::FirstCall
            | Symbol::Runtime(_)
            | Symbol::Switch(_)
            | Symbol::Math(_) => {
                unreachable!("{symbol:?} has no CLIF")
            }
        }
        let imports = clif.finish();
        if let Some(&Profiling { most_bytes, .. }) = self.profiling
            && self.target == Target::X86_64
            && !symbol.is_helper()
        {
            let function = &workspace.context.func;
            debug_assert_eq!(cranelift_codegen::verify_function(function, &*self.isa), Ok(()));
            if let Ok(code) = templates::compile(symbol, function, &imports, &marks, most_bytes) {
                return Ok(code);
            }
        }
        let compiled = workspace.context.compile(&*self.isa, &mut Default::default());
        if let Err(error) = compiled {
            let name = symbol.name(self.module);
            return Err(match error.inner {
                cranelift_codegen::CodegenError::ImplLimitExceeded
                | cranelift_codegen::CodegenError::CodeTooLarge => {
                    Error::Unsupported(format!("{name} is too large to compile"))
                }
                inner => Error::Fault(format!("Cranelift refused {name}: {inner:?}")),
            });
        }
        let code = MachineCode::new(symbol, &workspace.context, imports, marks, self.target);
        code.ok_or_else(|| {
            Error::Fault(format!("cannot find a check's jump in {}", symbol.name(self.module)))
        })
    }
}
