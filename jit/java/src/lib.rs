//! Imports Java class files as an Unbar [`Module`].
//!
//! It takes what `main` can reach, from the program and from a class library of its own, so it needs
//! no JDK. The work has three steps, each a module: `bytecode` reads class files, `program` links them
//! and finds what is reachable, and `emit` writes IR through the public builder.
//!
//! ```no_run
//! let import = unbar_java::Importer::new("app.jar").arguments(["10"]).import()?;
//! let status = import.module.interpret(&[], &mut std::io::stdout())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod bytecode;
mod class_path;
mod emit;
mod error;
mod program;

use std::path::PathBuf;

pub use error::Error;
use unbar::Module;

use crate::class_path::ClassPath;
use crate::program::Program;

/// What to import.
#[derive(Clone, Debug)]
pub struct Importer {
    input: PathBuf,
    main_class: Option<String>,
    arguments: Vec<String>,
}

/// An imported program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// Its `@main` takes nothing, and returns the exit status.
    pub module: Module,
    /// What reachable code uses and could not be found, in the order of the names.
    pub unresolved: Vec<Unresolved>,
}

/// A class, a member or a feature that is missing. Reaching a use of it is a trap that names it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unresolved {
    /// As in `java.io.File.delete()`.
    pub name: String,
    /// The methods that use it.
    pub callers: Vec<String>,
}

impl Importer {
    /// `input` is a `.jar`, a folder of classes, or a `.class` that has its neighbours beside it.
    pub fn new(input: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), main_class: None, arguments: Vec::new() }
    }

    /// Names the class to start from, as in `app.Main`. By default it is the `.class` itself, the
    /// `Main-Class` of a jar, or else the only class that has a `main`.
    #[must_use]
    pub fn main_class(mut self, name: impl Into<String>) -> Self {
        self.main_class = Some(name.into());
        self
    }

    /// Sets `main`'s `String[] args`. They become part of the module, whose `@main` could take only
    /// numbers.
    #[must_use]
    pub fn arguments(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments = words.into_iter().map(Into::into).collect();
        self
    }

    /// Reads the classes and translates them.
    ///
    /// # Errors
    ///
    /// If a file that the program needs is unreadable, damaged or too new, or there is no one `main`.
    pub fn import(&self) -> Result<Import, Error> {
        let mut class_path = ClassPath::open(&self.input)?;
        let main_class = self.main_class_in(&mut class_path)?;
        let program = Program::link(class_path, &main_class)?;
        emit::module(&program, &self.input.display().to_string(), &self.arguments)
    }

    /// The class that [`Self::import`] starts from.
    ///
    /// # Errors
    ///
    /// If the input is unreadable, or no class is named and there is no one `main`.
    pub fn find_main_class(&self) -> Result<String, Error> {
        self.main_class_in(&mut ClassPath::open(&self.input)?)
    }

    fn main_class_in(&self, class_path: &mut ClassPath) -> Result<String, Error> {
        match &self.main_class {
            Some(name) => Ok(name.replace('/', ".")),
            None => class_path.main_class(),
        }
    }
}
