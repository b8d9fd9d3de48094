//! Adds modules to a VM while it lives.

#![allow(unsafe_code)]

use std::fmt;
use std::sync::Arc;

use unbar_runtime::Lease;

use super::arguments::no_main;
use super::{Context, Value, Vm};
use crate::Error;
use crate::artifact::EntryPoint;
use crate::builder::ModuleBuilder;
use crate::front::text;
use crate::ir::{Library, Type};

/// A module for [`Vm::load`]: IR text, or a [`ModuleBuilder`] that has not been finished. It can be
/// verified only against the VM, since it uses what earlier modules export.
#[derive(Debug)]
pub struct Source<'a>(SourceKind<'a>);

#[derive(Debug)]
enum SourceKind<'a> {
    Text { file_name: &'a str, text: &'a str },
    Built(ModuleBuilder),
}

impl<'a> Source<'a> {
    /// `file_name` is for messages and backtraces.
    pub fn text(file_name: &'a str, text: &'a str) -> Self {
        Self(SourceKind::Text { file_name, text })
    }
}

impl From<ModuleBuilder> for Source<'_> {
    fn from(builder: ModuleBuilder) -> Self {
        Self(SourceKind::Built(builder))
    }
}

/// A module in one VM. What it exports is called by name, as the program's exports are. Its `@main` is
/// its own, may take and return anything, and is called through this.
///
/// One that declares no class or static, and exports nothing, is freed once this has been dropped and
/// its threads and fibers have ended. Any other stays for as long as the VM.
#[derive(Clone)]
pub struct LoadedModule {
    file_name: String,
    /// Its `@main`, with the number of that function's adapter.
    main: Option<(EntryPoint, usize)>,
    vm: Arc<()>,
    _code: Lease,
}

impl Vm {
    /// Compiles one more module into this VM alone. Its program must have been compiled with
    /// [`loading`](field@crate::CompileOptions::loading).
    ///
    /// ```
    /// # use unbar::{CompileOptions, Error, Module, Source, Vm};
    /// let first = Module::parse("first.ir", "export static @total: i64")?;
    /// let mut vm = Vm::new(&first.compile(&CompileOptions::default().loading(true))?)?;
    /// let text = "
    ///     func @main(%more: i64): i64 {
    ///       %total = load @total
    ///       %total = add %total, %more
    ///       store @total, %total
    ///       ret %total
    ///     }";
    /// let line = vm.load(Source::text("line.ir", text))?;
    /// let total = line.call_main(&mut vm.context(), &[5_i64.into()])?;
    /// assert_eq!(total.map(i64::try_from).transpose()?, Some(5));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if it does not verify or link, and [`Error::Unsupported`] if it is past a
    /// limit. The VM is then as it was.
    pub fn load<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<LoadedModule, Error> {
        self.context().load(source)
    }
}

impl Context<'_> {
    /// As [`Vm::load`]. A host function may do it on any thread, while the others run.
    pub fn load<'a>(&mut self, source: impl Into<Source<'a>>) -> Result<LoadedModule, Error> {
        self.load_written(source.into().0)
    }

    fn load_written(&mut self, written: SourceKind) -> Result<LoadedModule, Error> {
        let file_name = match &written {
            SourceKind::Text { file_name, .. } => file_name.to_string(),
            SourceKind::Built(builder) => builder.file_name().into(),
        };
        let resolve = |library: &Library| match written {
            SourceKind::Text { file_name, text } => {
                Ok(text::parse_with(file_name, text, Some(library))?)
            }
            SourceKind::Built(mut builder) => builder.resolve(Some(library)),
        };
        let install = |addition| {
            // SAFETY: the program takes additions, or it would have no loader. That made this one to follow
            // the others, under its lock, and has tested the limits.
            unsafe { self.mutator.add(addition) }.map_err(|exit| self.modules.error(exit))
        };
        let later = self.modules.later()?;
        let mut loader = later.loader.lock();
        let mut linked = loader.load(&file_name, resolve, install)?;
        later.publish(&mut linked, loader.library());
        Ok(LoadedModule {
            file_name,
            main: linked.module.main().map(|id| linked.entry_point(id)),
            vm: self.modules.identity.clone(),
            _code: linked.lease,
        })
    }
}

impl LoadedModule {
    /// The name that messages use for it.
    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    /// Whether it has a `@main`.
    pub fn has_main(&self) -> bool {
        self.main.is_some()
    }

    /// Calls its `@main`, as [`Context::call`] does.
    pub fn call_main(&self, context: &mut Context, args: &[Value]) -> Result<Option<Value>, Error> {
        let main = self.main(context).map_err(|error| context.refuse(error))?;
        // SAFETY: it is of this context's VM, and `self` holds its code.
        unsafe { context.call_entry(main, args) }
    }

    /// Runs its `@main` as a whole program, as [`Vm::run_main`] does. That must return an `i32` or nothing.
    pub fn run_main(&self, vm: &mut Vm, args: &[Value]) -> Result<i32, Error> {
        let main = self.main(&vm.context())?;
        self.check_status(&main.0)?;
        // SAFETY: it is of this VM, and `self` holds its code.
        unsafe { vm.run_entry(main, args) }
    }

    /// Reads the words of a command line for [`run_main`](Self::run_main), as
    /// [`Module::main_arguments`](crate::Module::main_arguments) does.
    pub fn main_arguments(
        &self,
        context: &Context,
        words: &[impl AsRef<str>],
    ) -> Result<Vec<Value>, Error> {
        let (main, _) = self.main(context)?;
        self.check_status(main)?;
        let declared = context.modules.declarations();
        main.parse_words(&declared.classes, words, declared.reads_arguments)
    }

    fn check_status(&self, main: &EntryPoint) -> Result<(), Error> {
        match main.signature.result {
            None | Some(Type::I32) => Ok(()),
            Some(_) => Err(Error::Unsupported(format!(
                "the `@main` of {} must return `i32` or nothing, since that is the exit status",
                self.file_name
            ))),
        }
    }

    fn main(&self, context: &Context) -> Result<&(EntryPoint, usize), Error> {
        if !Arc::ptr_eq(&self.vm, &context.modules.identity) {
            return Err(Error::Usage(format!("{} was loaded into another VM", self.file_name)));
        }
        self.main.as_ref().ok_or_else(|| no_main(&self.file_name))
    }
}

impl fmt::Debug for LoadedModule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("LoadedModule").field("file_name", &self.file_name).finish_non_exhaustive()
    }
}
