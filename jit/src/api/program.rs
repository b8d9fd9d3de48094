//! A module as native code.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use unbar_runtime::nmt::{self, Category};

use super::{Module, Optimization};
use crate::ir::{self, FuncId};
use crate::layout::Layout;
use crate::link::Linked;
use crate::lower::Lowering;
use crate::{CompileOptions, Error, Target};

/// A compiled module. It is cheap to clone, and any number of VMs on any threads can share it.
#[derive(Clone)]
pub struct Program(Arc<Compiled>);

struct Compiled {
    optimization: Optimization,
    options: CompileOptions,
    layout: Layout,
    linked: Linked,
    entry_points: FxHashMap<String, EntryPoint>,
    /// Each class and array type, by the name that the IR gives it.
    types: FxHashMap<String, ir::Type>,
}

/// A function that the host may call.
#[derive(Clone, Copy)]
pub(super) struct EntryPoint {
    pub function: FuncId,
    pub adapter: usize,
}

impl Program {
    pub(super) fn new(optimization: Optimization, options: &CompileOptions) -> Result<Self, Error> {
        let _scope = nmt::scope(Category::Compiler);
        let module = optimization.source();
        let layout = nmt::within(Category::Class, || Layout::new(module))?;
        let (optimized, probes) = (optimization.optimized(), optimization.probes());
        let lowering = Lowering::new(optimized, &layout, probes, options, Target::host())?;
        let linked = Linked::new(&lowering, &lowering.compile_all()?)?;
        let _scope = nmt::scope(Category::Symbol);
        let entry_points = module.entry_points().map(|function| {
            let adapter =
                lowering.adapters.get_index_of(&function).expect("entry points have adapters");
            (module.functions[function].name.clone(), EntryPoint { function, adapter })
        });
        let entry_points = entry_points.collect();
        let types = layout.classes.types().map(|(_, ty)| (module.type_name(ty), ty)).collect();
        let options = options.clone();
        Ok(Self(Arc::new(Compiled { optimization, options, layout, linked, entry_points, types })))
    }

    /// The module that it was compiled from.
    pub fn module(&self) -> &Module {
        self.0.optimization.module()
    }

    /// What the passes made of that module.
    pub fn optimization(&self) -> &Optimization {
        &self.0.optimization
    }

    /// The options that it was compiled with.
    pub fn options(&self) -> &CompileOptions {
        &self.0.options
    }

    pub(crate) fn source(&self) -> &ir::Module {
        self.module().ir()
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    pub(super) fn linked(&self) -> &Linked {
        &self.0.linked
    }

    pub(super) fn entry_point(&self, name: &str) -> Result<EntryPoint, Error> {
        let name = name
            .strip_prefix('@')
            .filter(|_| !self.0.entry_points.contains_key(name))
            .unwrap_or(name);
        self.0.entry_points.get(name).copied().ok_or_else(|| {
            Error::Usage(
                if self.source().functions.values().any(|function| function.name == name) {
                    format!("@{name} is not exported: declare it with `export func`")
                } else {
                    format!("the module has no function @{name}")
                },
            )
        })
    }

    pub(super) fn type_named(&self, name: &str) -> Option<ir::Type> {
        self.0.types.get(name).copied()
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Program").field("module", self.module()).finish_non_exhaustive()
    }
}
