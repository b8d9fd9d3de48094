//! A verified module, and what can be done with it short of running native code.

use std::fmt;
use std::io::Write;
use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock};

use unbar_runtime::nmt::{self, Category};

use super::arguments::no_main;
use super::{Program, Value};
use crate::artifact::{Artifact, EntryPoint, Processor};
use crate::codegen::probes::Probes;
use crate::codegen::{Backend, Linker, Listing, Lowering};
use crate::front::text;
use crate::ir::{self, FuncId};
use crate::opt::Unit;
use crate::opt::passes::{self, Optimized};
use crate::{CompileMode, CompileOptions, Error, Grants, Limits, PassSet, Profile, Target, interp};

/// A verified module. It is cheap to clone, and prints as IR.
#[derive(Clone)]
pub struct Module {
    written: Arc<SourceText>,
    ir: Arc<ir::Module>,
}

struct SourceText {
    file_name: String,
    source: LazyLock<String, Box<dyn FnOnce() -> String + Send + UnwindSafe>>,
}

/// How far [`Module::emit`] takes the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// IR in SSA form, which reads back. What the passes decided is in comments.
    Ir,
    /// Cranelift's IR.
    Clif,
    /// Assembly. It needs this crate's `disassembly` feature.
    Asm,
}

impl Module {
    /// The longest text that [`Module::parse`] takes.
    pub const MAX_SOURCE_BYTES: usize = text::MAX_SOURCE_BYTES;

    /// Reads and verifies IR text. `file_name` is for messages alone.
    pub fn parse(file_name: &str, source: &str) -> Result<Self, Error> {
        let _scope = nmt::scope(Category::Module);
        let ir = text::parse(file_name, source).map_err(Error::Invalid)?;
        let source = source.strip_prefix('\u{feff}').unwrap_or(source).to_owned();
        Ok(Self::new(file_name, ir, || source))
    }

    /// `source` runs when the text is first asked for.
    pub(crate) fn new(
        file_name: &str,
        ir: ir::Module,
        source: impl FnOnce() -> String + Send + UnwindSafe + 'static,
    ) -> Self {
        let source = LazyLock::new(Box::new(source) as _);
        Self {
            written: Arc::new(SourceText { file_name: file_name.into(), source }),
            ir: Arc::new(ir),
        }
    }

    /// Gives the module marked as sharing its VM if the options allow loading, and unmarked otherwise.
    pub(super) fn for_options(&self, options: &CompileOptions) -> Self {
        if self.ir.shares_vm == options.loading {
            return self.clone();
        }
        let _scope = nmt::scope(Category::Module);
        let ir = ir::Module { shares_vm: options.loading, ..ir::Module::clone(&self.ir) };
        Self { written: self.written.clone(), ir: Arc::new(ir) }
    }

    /// The name that messages use for it.
    pub fn file_name(&self) -> &str {
        &self.written.file_name
    }

    /// The text that line numbers refer to. That of a built module is written at the first call.
    pub fn source(&self) -> &str {
        let _scope = nmt::scope(Category::Module);
        &self.written.source
    }

    /// The names of the functions that the host must supply.
    pub fn externs(&self) -> impl Iterator<Item = &str> {
        self.ir()
            .externs
            .values()
            .filter(|declared| !declared.is_system())
            .map(|declared| declared.name.as_str())
    }

    /// Whether it has a `@main`.
    pub fn has_main(&self) -> bool {
        self.ir().main().is_some()
    }

    pub(crate) fn ir(&self) -> &Arc<ir::Module> {
        &self.ir
    }

    pub(super) fn main(&self) -> Result<FuncId, Error> {
        self.ir().main().ok_or_else(|| no_main(self.file_name()))
    }

    /// Reads the words of a command line as the arguments of `@main`. If that has no parameters, and
    /// the module reads the words itself with `argument`, any will do.
    pub fn main_arguments(&self, words: &[impl AsRef<str>]) -> Result<Vec<Value>, Error> {
        let ir = self.ir();
        EntryPoint::of(ir, self.main()?).parse_words(&ir.classes, words, ir.reads_arguments())
    }

    /// Runs `@main` in the reference interpreter, and gives its exit status.
    pub fn interpret(&self, args: &[Value], output: &mut dyn Write) -> Result<i32, Error> {
        self.interpret_within(args, output, Limits::default())
    }

    /// As [`Module::interpret`], with other limits on memory.
    pub fn interpret_within(
        &self,
        args: &[Value],
        output: &mut dyn Write,
        limits: Limits,
    ) -> Result<i32, Error> {
        self.run_interpreter(args, &[], output, (limits, Grants::default()))
    }

    /// As [`Module::interpret_within`], with the words of a command line. They are the
    /// [arguments of `@main`](Self::main_arguments), and what `argument` reads.
    pub fn interpret_command(
        &self,
        words: &[impl AsRef<str>],
        output: &mut dyn Write,
        limits: Limits,
    ) -> Result<i32, Error> {
        self.interpret_granted(words, output, limits, Grants::default())
    }

    /// As [`Module::interpret_command`], for a program that may reach files, an environment or input.
    pub fn interpret_granted(
        &self,
        words: &[impl AsRef<str>],
        output: &mut dyn Write,
        limits: Limits,
        grants: Grants,
    ) -> Result<i32, Error> {
        let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
        self.run_interpreter(&self.main_arguments(&words)?, &words, output, (limits, grants))
    }

    fn run_interpreter(
        &self,
        args: &[Value],
        words: &[&str],
        output: &mut dyn Write,
        bounds: (Limits, Grants),
    ) -> Result<i32, Error> {
        let main = self.main()?;
        let constant = |arg: &Value, ty| arg.constant(ty).ok_or_else(|| arg.kind().into());
        let constants =
            EntryPoint::of(self.ir(), main).arguments(&self.ir().classes, args, constant)?;
        let _scope = nmt::scope(Category::Heap);
        interp::run(self.ir(), main, &constants, words, output, bounds)
    }

    /// Runs the passes, and generates no code.
    pub fn optimize(&self, passes: PassSet) -> Result<Optimization, Error> {
        self.optimize_with(&CompileOptions::default().passes(passes))
    }

    /// As [`Module::optimize`], with the passes and the profile of `options`.
    pub fn optimize_with(&self, options: &CompileOptions) -> Result<Optimization, Error> {
        let _scope = nmt::scope(Category::Compiler);
        let profile = options.profile.as_ref().map(|it| it.applied_to(self.ir()));
        let module = self.for_options(options);
        let unit = Unit::whole(module.ir(), profile.unwrap_or_default());
        let optimized = passes::run(unit.interruptible(options.interruptible), options.passes)?;
        let probes = Probes::new(&optimized.functions());
        Ok(Optimization { module, optimized, probes })
    }

    /// Compiles to native code for this machine, now or as the program runs.
    pub fn compile(&self, options: &CompileOptions) -> Result<Program, Error> {
        match (options.compile, options.tier_stress) {
            (CompileMode::Eager, None) => Program::compile(self.optimize_with(options)?, options),
            _ => Program::with_tiers(&self.for_options(options), options),
        }
    }

    /// The functions whose counts in `profile` are skipped, since this module lacks them or has
    /// changed them.
    pub fn stale_functions<'p>(&self, profile: &'p Profile) -> Vec<&'p str> {
        profile.stale_in(self.ir())
    }

    /// The code after the passes, as text, as it would be compiled eagerly. Any target works on any machine.
    pub fn emit(
        &self,
        options: &CompileOptions,
        stage: Stage,
        target: Target,
    ) -> Result<String, Error> {
        let _scope = nmt::scope(Category::Compiler);
        let optimization = self.optimize_with(options)?;
        let list = |write: &dyn Fn(Listing) -> Result<String, Error>| {
            let Optimization { optimized, probes, .. } = &optimization;
            let is_host = target == Target::host();
            let processor = if is_host { Processor::host() } else { Processor::baseline(target) };
            let backend = Backend::eager(optimization.source(), optimized, options, &processor)?;
            write(Listing::new(&Lowering::of_unit(&backend, optimized, probes), self.source()))
        };
        match stage {
            Stage::Ir => Ok(text::print_annotated(&optimization.optimized.module)),
            Stage::Clif => list(&|listing| listing.clif()),
            #[cfg(feature = "disassembly")]
            Stage::Asm => list(&|listing| listing.assembly(target)),
            #[cfg(not(feature = "disassembly"))]
            Stage::Asm => Err(Error::Usage("assembly needs unbar's `disassembly` feature".into())),
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&text::print(self.ir()))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Module").field("file_name", &self.file_name()).finish_non_exhaustive()
    }
}

/// A module after some passes: what they left, and why.
pub struct Optimization {
    module: Module,
    optimized: Optimized,
    probes: Probes,
}

impl Optimization {
    /// The module as it was before the passes.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Generates the code.
    pub(super) fn artifact(
        &self,
        options: &CompileOptions,
        processor: &Processor,
    ) -> Result<Artifact, Error> {
        if options.count && options.without_barriers {
            return Err(Error::Usage("code that has no barriers cannot count them".into()));
        }
        let _scope = nmt::scope(Category::Compiler);
        let backend = Backend::eager(self.source(), &self.optimized, options, processor)?;
        let lowering = Lowering::of_unit(&backend, &self.optimized, &self.probes);
        Ok(lowering.artifact(&mut Linker::default(), self.source(), self.module.file_name())?.0)
    }

    pub(crate) fn source(&self) -> &ir::Module {
        self.module.ir()
    }

    pub(crate) fn optimized(&self) -> &Optimized {
        &self.optimized
    }

    pub(crate) fn probes(&self) -> &Probes {
        &self.probes
    }
}
