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
mod glue;
pub mod layout;
mod link;
mod listing;
pub mod probes;
mod symbol;
mod target;

use std::collections::BTreeSet;

use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_frontend::FunctionBuilderContext;
use indexmap::IndexSet;

use code::{MachineCode, RelocationTarget};
pub use listing::Listing;
use symbol::Symbol;

use crate::Error;
use crate::artifact::Processor;
use crate::codegen::layout::Layout;
use crate::codegen::probes::Probes;
use crate::ir::{FuncId, Module};
use crate::opt::passes::Optimized;
use crate::options::CompileOptions;
use crate::parallel;

/// A module that is ready to be lowered, and how.
pub struct Lowering<'a> {
    pub optimized: &'a Optimized,
    pub layout: &'a Layout,
    pub probes: &'a Probes,
    pub options: &'a CompileOptions,
    pub processor: &'a Processor,
    pub isa: OwnedTargetIsa,
    /// The functions that the host can call or a thread can start with. Its index here is an
    /// adapter's number.
    pub adapters: IndexSet<FuncId>,
}

/// The functions that need an adapter.
fn adapted_functions(optimized: &Optimized) -> IndexSet<FuncId> {
    let module = &optimized.module;
    let insts = optimized.reachable.iter().flat_map(|&id| module.functions[id].insts());
    let spawned = insts.filter_map(|inst| inst.op.effects().spawns);
    optimized.entries.iter().copied().chain(spawned).collect()
}

/// What Cranelift reuses from one function to the next.
struct Workspace {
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
        optimized: &'a Optimized,
        layout: &'a Layout,
        probes: &'a Probes,
        options: &'a CompileOptions,
        processor: &'a Processor,
    ) -> Result<Self, Error> {
        let adapters = adapted_functions(optimized);
        Ok(Self {
            optimized,
            layout,
            probes,
            options,
            processor,
            isa: target::isa(processor)?,
            adapters,
        })
    }

    pub fn module(&self) -> &Module {
        &self.optimized.module
    }

    /// Every reachable function, the adapters, and the stubs that those call.
    fn compile_all(&self) -> Result<Vec<MachineCode>, Error> {
        let mut code = self.compile_functions()?;
        let called = code.iter().flat_map(MachineCode::callees);
        let stubs: BTreeSet<_> = called
            .filter(|s| matches!(s, Symbol::Stub(..) | Symbol::Failure(_) | Symbol::Zero))
            .collect();
        let mut workspace = Workspace::default();
        for symbol in self.adapters.iter().map(|&id| Symbol::Adapter(id)).chain(stubs) {
            code.push(self.compile(symbol, &mut workspace)?);
        }
        Ok(code)
    }

    /// The reachable functions in their order, on as many cores as the work is worth.
    fn compile_functions(&self) -> Result<Vec<MachineCode>, Error> {
        let size = |&id: &FuncId| self.module().functions[id].inst_count();
        let compile = |id, workspace: &mut Workspace| self.compile(Symbol::Function(id), workspace);
        parallel::map(self.optimized.reachable.clone(), size, compile).into_iter().collect()
    }

    /// Leaves the optimised CLIF in the workspace.
    fn compile(&self, symbol: Symbol, workspace: &mut Workspace) -> Result<MachineCode, Error> {
        workspace.context.clear();
        let mut clif =
            clif::Clif::new(&mut workspace.context.func, &mut workspace.builder, self, symbol);
        let mut marks = code::Marks::default();
        match symbol {
            Symbol::Function(id) => body::lower(&mut clif, &mut marks, self, id),
            Symbol::Adapter(id) => glue::adapter(&mut clif, self.module(), id),
            Symbol::Stub(entry, _) => glue::stub(&mut clif, entry, None),
            Symbol::Failure(failure) => {
                let (entry, argument) = failure.entry();
                glue::stub(&mut clif, entry, Some(argument));
            }
            Symbol::Zero => glue::zero(&mut clif),
            Symbol::Runtime(_) | Symbol::Math(_) => unreachable!("the runtime defines {symbol:?}"),
        }
        let imports = clif.finish();
        let compiled = workspace.context.compile(&*self.isa, &mut Default::default());
        if let Err(error) = compiled {
            let name = symbol.name(self.module());
            return Err(match error.inner {
                cranelift_codegen::CodegenError::ImplLimitExceeded
                | cranelift_codegen::CodegenError::CodeTooLarge => {
                    Error::Unsupported(format!("{name} is too large to compile"))
                }
                inner => Error::Fault(format!("Cranelift refused {name}: {inner:?}")),
            });
        }
        let code =
            MachineCode::new(symbol, &workspace.context, imports, marks, self.processor.target);
        code.ok_or_else(|| {
            Error::Fault(format!("cannot find a check's jump in {}", symbol.name(self.module())))
        })
    }
}
