//! A module as native code.

#![allow(unsafe_code)]

use std::io::{Read, Write};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, OnceLock};

use unbar_runtime::nmt::{self, Category};

use super::arguments::no_main;
use super::{Module, Optimization, Value};
use crate::artifact::{Artifact, Declarations, EntryPoint, Processor, Recipe, SavedProgram};
use crate::ir::Type;
use crate::load::Loaded;
use crate::tiers::{Profiler, Tiers};
use crate::{CompileMode, CompileOptions, Error, Profile};

/// A compiled module. It is cheap to clone, and any number of VMs on any threads can share it.
#[derive(Clone)]
pub struct Program(Arc<Compiled>);

// Its locks guard only the compiler's own state, and no code of the embedder runs under them.
impl UnwindSafe for Program {}
impl RefUnwindSafe for Program {}

struct Compiled {
    loaded: Arc<Loaded>,
    options: CompileOptions,
    processor: Processor,
    provenance: Provenance,
}

/// Where a program's IR is. Running it needs none.
pub(super) enum Provenance {
    Compiled(Optimization),
    /// The text is read, and then optimised, if anything asks.
    Saved {
        source: String,
        module: OnceLock<Module>,
        optimization: OnceLock<Optimization>,
    },
    /// The whole module is optimised only if a report asks what the passes would make of it.
    Tiered {
        module: Module,
        tiers: Arc<dyn Profiler>,
        optimization: OnceLock<Optimization>,
    },
    Executable,
}

impl Program {
    pub(super) fn compile(
        optimization: Optimization,
        options: &CompileOptions,
    ) -> Result<Self, Error> {
        let processor = Processor::host();
        let artifact = optimization.artifact(options, &processor)?;
        Self::new(artifact, options.clone(), processor, Provenance::Compiled(optimization))
    }

    pub(super) fn new(
        artifact: Artifact,
        options: CompileOptions,
        processor: Processor,
        provenance: Provenance,
    ) -> Result<Self, Error> {
        let capacity = artifact.code.bytes.len();
        let loaded = Loaded::new(artifact, capacity, options.perf_map)?;
        let _scope = nmt::scope(Category::Symbol);
        Ok(Self(Arc::new(Compiled { loaded: Arc::new(loaded), options, processor, provenance })))
    }

    pub(super) fn with_tiers(module: &Module, options: &CompileOptions) -> Result<Self, Error> {
        if options.count {
            return Err(Error::Usage("only code that is compiled eagerly can count".into()));
        } else if options.tier_stress.is_some_and(|count| count == 0 || count > i64::MAX as u64) {
            return Err(Error::Usage(format!("the tiers' stress must be from 1 to {}", i64::MAX)));
        }
        let tiers = Arc::new(Tiers::new(module.ir().clone(), module.file_name(), options)?);
        let (loaded, processor) = (tiers.loaded().clone(), Processor::host());
        let (module, options, optimization) = (module.clone(), options.clone(), OnceLock::new());
        let provenance = Provenance::Tiered { module, tiers, optimization };
        Ok(Self(Arc::new(Compiled { loaded, options, processor, provenance })))
    }

    /// What its baseline code has counted so far, in all its VMs. `None` if it was compiled eagerly.
    pub fn profile(&self) -> Option<Profile> {
        self.tiers().map(|tiers| tiers.profile())
    }

    pub(crate) fn tiers(&self) -> Option<&Arc<dyn Profiler>> {
        match &self.0.provenance {
            Provenance::Tiered { tiers, .. } => Some(tiers),
            Provenance::Compiled(_) | Provenance::Saved { .. } | Provenance::Executable => None,
        }
    }

    /// Writes the machine code, with its options and its IR, for [`Program::load`]. One that is
    /// compiled as it runs is first compiled eagerly.
    pub fn save(&self, to: impl Write) -> Result<(), Error> {
        if self.tiers().is_some() {
            let eager = self.options().clone().compile(CompileMode::Eager).tier_stress(None);
            return self.module().compile(&eager)?.save(to);
        }
        let source = match &self.0.provenance {
            Provenance::Saved { source, .. } => source,
            _ => self.module().source(),
        };
        let module = (&*self.declarations().file_name, Some(source));
        let recipe = Recipe::new(module, self.options(), self.0.processor.clone());
        SavedProgram::write(&recipe, &self.0.loaded.artifact(), to)
            .map_err(|cause| Error::System(format!("cannot save the program: {cause}")))
    }

    /// Reads what [`Program::save`] wrote. If another version of Unbar made it, or it needs more than
    /// this processor has, it is compiled again from its IR.
    ///
    /// # Errors
    ///
    /// [`Error::Unreadable`] if the bytes are no saved program, or are damaged or cut short.
    ///
    /// # Safety
    ///
    /// Its machine code is run as it is, so trust the bytes as you would an executable. A checksum
    /// finds accidents, but not a file that was made to do harm.
    pub unsafe fn load(from: impl Read) -> Result<Self, Error> {
        let _scope = nmt::scope(Category::Module);
        let mut saved = SavedProgram::read(from)?;
        let lacks_source = || Error::Unreadable("cannot load the program: it carries no IR".into());
        let source = saved.recipe.source.take().ok_or_else(lacks_source)?.into_owned();
        let options = saved.recipe.options();
        if saved.recipe.mismatch().is_some() {
            return Module::parse(&saved.recipe.file_name, &source)?.compile(&options);
        }
        let artifact = nmt::within(Category::CompilerRuntime, || saved.artifact())?;
        let (module, optimization) = Default::default();
        let provenance = Provenance::Saved { source, module, optimization };
        Self::new(artifact, options, saved.recipe.processor, provenance)
    }

    /// Whether this process generated the code. If that is so of one that was [loaded](Self::load),
    /// saving it again makes the next load quick.
    pub fn was_compiled_here(&self) -> bool {
        matches!(self.0.provenance, Provenance::Compiled(_) | Provenance::Tiered { .. })
    }

    /// The module that it was compiled from. A program that was loaded reads it at the first call.
    pub fn module(&self) -> &Module {
        match &self.0.provenance {
            Provenance::Compiled(optimization) => optimization.module(),
            Provenance::Tiered { module, .. } => module,
            Provenance::Saved { source, module, .. } => module.get_or_init(|| {
                Module::parse(&self.declarations().file_name, source)
                    .expect("this build compiled it")
                    .for_options(self.options())
            }),
            Provenance::Executable => unreachable!("a runner never asks for IR"),
        }
    }

    /// What the passes made of that module. A program that was loaded, or that is compiled as it
    /// runs, runs them on the whole module at the first call.
    pub fn optimization(&self) -> &Optimization {
        match &self.0.provenance {
            Provenance::Compiled(optimization) => optimization,
            Provenance::Saved { optimization, .. } | Provenance::Tiered { optimization, .. } => {
                optimization.get_or_init(|| {
                    self.module()
                        .optimize_with(self.options())
                        .expect("the passes take any valid module")
                })
            }
            Provenance::Executable => unreachable!("a runner never asks for IR"),
        }
    }

    /// The options that it was compiled with.
    pub fn options(&self) -> &CompileOptions {
        &self.0.options
    }

    /// As [`Module::main_arguments`].
    pub fn main_arguments(&self, words: &[impl AsRef<str>]) -> Result<Vec<Value>, Error> {
        let Declarations { classes, reads_arguments, .. } = self.declarations();
        self.main()?.0.parse_words(classes, words, *reads_arguments)
    }

    /// Whether the two are clones of one program.
    #[inline]
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub(crate) fn loaded(&self) -> &Loaded {
        &self.0.loaded
    }

    #[inline]
    pub(crate) fn declarations(&self) -> &Declarations {
        &self.0.loaded.declarations
    }

    pub(super) fn main(&self) -> Result<&(EntryPoint, usize), Error> {
        let Declarations { entry_points, file_name, .. } = self.declarations();
        entry_points.get("main").ok_or_else(|| no_main(file_name))
    }

    pub(crate) fn type_name(&self, ty: Type) -> String {
        self.declarations().classes.type_name(ty)
    }
}

impl Declarations {
    /// A function that the host may call, with the number of its adapter.
    pub(super) fn entry_point(&self, name: &str) -> Result<&(EntryPoint, usize), Error> {
        let name = name
            .strip_prefix('@')
            .filter(|_| !self.entry_points.contains_key(name))
            .unwrap_or(name);
        self.entry_points.get(name).ok_or_else(|| {
            Error::Usage(match self.functions.iter().any(|it| it == name) {
                true => format!("@{name} is not exported: declare it with `export func`"),
                false => format!("the module has no function @{name}"),
            })
        })
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let file_name = &self.declarations().file_name;
        f.debug_struct("Program").field("file_name", file_name).finish_non_exhaustive()
    }
}
