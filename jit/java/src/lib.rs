//! Imports Java class files as an Unbar [`Module`].
//!
//! It takes what `main` can reach, from the program and from a class [`Library`]: its own, or
//! a JDK's. The modules `class_path` and `library` find class files, and `bytecode` reads them. Then
//! `program` links them and finds what is reachable, and `emit` writes IR through the public builder.
//!
//! ```no_run
//! let library = unbar_java::Library::Jdk(unbar_java::Jdk::find()?);
//! let import = unbar_java::Importer::new("app.jar").library(library).import()?;
//! let program = import.module.compile(&unbar::CompileOptions::default())?;
//! let builder = unbar::Vm::builder(&program).arguments(["10"]).grants(unbar::Grants::all());
//! let status = builder.build()?.run_main(&[])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod archive;
mod bytecode;
mod class_path;
mod emit;
mod error;
mod library;
mod ordered;
mod program;
mod sources;

use std::path::PathBuf;

pub use error::Error;
pub use library::{Jdk, Library};
pub use sources::Sources;
use unbar::Module;

use crate::class_path::ClassPath;
use crate::program::Program;

/// What to import.
#[derive(Clone, Debug)]
pub struct Importer {
    /// If there is no input, `main_class` is set.
    input: Option<PathBuf>,
    class_path: Vec<PathBuf>,
    main_class: Option<String>,
    arguments: Option<Vec<String>>,
    /// `None` stands for the [usual library](Self::usual_library).
    library: Option<Library>,
}

/// An imported program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// Its `@main` takes nothing, and returns the exit status.
    pub module: Module,
    /// The class library that it was made with.
    pub library: Library,
    /// Why the [usual library](Importer::usual_library) turned out to be the built-in one, if it did.
    pub why_no_jdk: Option<String>,
    /// What reachable code uses and could not be found, in the order of the names.
    pub unresolved: Vec<Unresolved>,
    /// A message for each file of the class path that is no readable jar. `java` skips those too.
    pub skipped: Vec<String>,
}

/// A class, a member or a feature that is missing. Reaching a use of it is a trap that names it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unresolved {
    /// Its name, as in `java.io.File.delete()`.
    pub name: String,
    /// The methods that use it.
    pub callers: Vec<String>,
}

impl Unresolved {
    /// The text of that trap starts with this.
    pub const TRAP_PREFIX: &str = "unresolved: ";
}

impl Importer {
    /// `input` is a `.jar`, a folder of classes, or a `.class` that has its neighbours beside it.
    pub fn new(input: impl Into<PathBuf>) -> Self {
        Self::with_input(Some(input.into()))
    }

    /// Starts from a class such as `app.Main`, as `java` does. It is found on the
    /// [`class_path`](Self::class_path), which is the current folder until it is set.
    pub fn for_class(name: impl Into<String>) -> Self {
        Self::with_input(None).class_path(["."]).main_class(name)
    }

    fn with_input(input: Option<PathBuf>) -> Self {
        let (class_path, main_class, arguments) = Default::default();
        Self { input, class_path, main_class, arguments, library: Some(Library::BuiltIn) }
    }

    /// Sets the jars and folders that are searched after the input. As for `java`, `lib/*` stands for
    /// the jars in `lib`, an empty entry is the current folder, and one that is not there is skipped.
    /// [`std::env::split_paths`] gives the entries of a list such as `lib/*:classes`.
    #[must_use]
    pub fn class_path(mut self, entries: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.class_path = entries.into_iter().map(Into::into).collect();
        self
    }

    /// Names the class to start from, as in `app.Main`. By default it is the `.class` itself, the
    /// `Main-Class` of a jar, or else the only class that has a `main`.
    #[must_use]
    pub fn main_class(mut self, name: impl Into<String>) -> Self {
        self.main_class = Some(name.into());
        self
    }

    /// Makes `main`'s `String[] args` part of the module. Otherwise they are read when it runs, and
    /// [`unbar::VmBuilder::arguments`] gives them.
    #[must_use]
    pub fn arguments(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments = Some(words.into_iter().map(Into::into).collect());
        self
    }

    /// Chooses the class library. The default is the built-in one, and [`Jdk::find`] finds another.
    #[must_use]
    pub fn library(mut self, library: Library) -> Self {
        self.library = Some(library);
        self
    }

    /// Chooses the library that `unbar` takes by default. It is that of [`Jdk::find`], unless there is none
    /// or the main class was compiled for a later release. Then it is the built-in one.
    #[must_use]
    pub fn usual_library(mut self) -> Self {
        self.library = None;
        self
    }

    /// Reads the classes and translates them.
    ///
    /// # Errors
    ///
    /// If a file that the program needs is unreadable, damaged or too new, or there is no one `main`.
    pub fn import(&self) -> Result<Import, Error> {
        let (mut class_path, main_class) = self.open()?;
        let mut why_no_jdk = None;
        if self.library.is_none() {
            match usual_jdk(&main_class, class_path.release_of(&main_class)?) {
                Ok(jdk) => class_path.library.use_jdk(&jdk)?,
                Err(cause) => why_no_jdk = Some(cause.to_string()),
            }
        }
        let skipped = class_path.skipped.iter().map(Error::to_string).collect();
        let name =
            self.input.as_ref().map_or(main_class.as_str().into(), |it| it.to_string_lossy());
        let library = class_path.library.chosen();
        let mut program = Program::link(class_path, &main_class, self.arguments.clone())?;
        let builder = emit::module(&program, &name)?;
        let unresolved = std::mem::take(&mut program.reach.unresolved).into_iter();
        let unresolved =
            unresolved.map(|(name, callers)| Unresolved { name, callers: Vec::from_iter(callers) });
        // The verifier can then reuse the memory of the linked program.
        drop(program);
        let module = builder.finish().map_err(|cause| {
            let cause = match cause {
                unbar::Error::Invalid(errors) => errors.without_callers().into(),
                other => other,
            };
            Error::Invalid { input: name.as_ref().into(), cause: Box::new(cause) }
        })?;
        Ok(Import { module, library, why_no_jdk, unresolved: unresolved.collect(), skipped })
    }

    /// The class that [`Self::import`] starts from.
    ///
    /// # Errors
    ///
    /// If the input is unreadable, or no class is named and there is no one `main`, or the class path
    /// lacks the class of [`Self::for_class`].
    pub fn find_main_class(&self) -> Result<String, Error> {
        Ok(self.open()?.1)
    }

    fn open(&self) -> Result<(ClassPath, String), Error> {
        let library = self.library.as_ref().unwrap_or(&Library::BuiltIn);
        let mut class_path = ClassPath::open(self.input.as_deref(), &self.class_path, library)?;
        let main_class = match &self.main_class {
            Some(name) => name.replace('/', "."),
            None => class_path.main_class()?,
        };
        if self.input.is_none() {
            class_path.require(&main_class)?;
        }
        Ok((class_path, main_class))
    }
}

/// The JDK that is installed, unless it is older than the release that `main_class` is compiled for.
fn usual_jdk(main_class: &str, release: Option<u16>) -> Result<Jdk, Error> {
    let jdk = Jdk::find()?;
    match release {
        Some(needed) if needed > jdk.release() => Err(Error::UnusableJdk {
            home: jdk.home().display().to_string(),
            cause: format!("it is Java {}, and {main_class} is for Java {needed}", jdk.version()),
        }),
        _ => Ok(jdk),
    }
}
