//! The user's own source: the IR text, or the Java that it was imported from.

use std::cell::RefCell;
use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::rc::Rc;

use clap::{Args, ValueHint};
use unbar::{Location, Module};
use unbar_java::Sources;

use crate::input::Input;
use crate::outcome::Failure;
use crate::sites::Language;

#[derive(Args)]
pub struct SourceOption {
    /// Folders and jars of Java source, with : between them. Those near the classes are searched too
    #[arg(long, value_name = "LIST", value_hint = ValueHint::AnyPath)]
    source_path: Option<OsString>,
}

impl SourceOption {
    /// `module` is what `input` gave.
    pub fn open(&self, input: &Input, module: &Module) -> Result<Source, Failure> {
        let Some(library) = input.library() else {
            return match self.source_path {
                Some(_) => Err(Failure::Usage("--source-path is for Java, and not for IR".into())),
                None => Ok(Source::Ir(module.source().lines().map(String::from).collect())),
            };
        };
        let mut sources = Sources::default();
        for root in self.source_path.iter().flat_map(env::split_paths) {
            if !root.exists() {
                return Err(Failure::Refused(format!(
                    "--source-path: there is no {}",
                    root.display()
                )));
            }
            sources.add(&root);
        }
        input.files().iter().rev().for_each(|classes| sources.add_near(classes));
        sources.add_near(".".as_ref());
        sources.add_library(library);
        Ok(Source::Java { sources: sources.into(), files: RefCell::default() })
    }
}

pub type Lines = Rc<[String]>;

pub enum Source {
    Ir(Lines),
    Java { sources: RefCell<Sources>, files: RefCell<HashMap<String, Option<Lines>>> },
}

/// A line of the user's source.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    /// It is empty for IR. Code that the importer wrote has its function's name, and the line 0.
    pub file: String,
    pub number: u32,
}

impl Source {
    pub fn is_ir(&self) -> bool {
        matches!(self, Self::Ir(_))
    }

    pub fn line_of(&self, location: &Location) -> Line {
        let (file, number) = match &location.position {
            _ if self.is_ir() => (String::new(), location.line),
            Some(at) => (Sources::path_of(&location.function, &at.file), at.line),
            None => (format!("@{}", location.function), 0),
        };
        Line { file, number }
    }

    /// `None` if the file was not found.
    pub fn lines(&self, file: &str) -> Option<Lines> {
        let (sources, files) = match self {
            Self::Ir(lines) => return Some(lines.clone()),
            Self::Java { sources, files } => (sources, files),
        };
        let read = || sources.borrow_mut().lines(file).map(Lines::from);
        files.borrow_mut().entry(file.into()).or_insert_with(read).clone()
    }

    /// What is written there, without its indentation.
    pub fn code(&self, location: &Location) -> Option<String> {
        let Line { file, number } = self.line_of(location);
        Some(self.lines(&file)?.get((number as usize).checked_sub(1)?)?.trim().into())
    }

    pub fn place(&self, location: &Location) -> String {
        if self.is_ir() { Language::Ir } else { Language::Java }.place(location)
    }

    /// The place, with its code if that was found.
    pub fn quote(&self, location: &Location) -> String {
        self.place(location)
            + &self.code(location).map_or_else(String::new, |code| format!(": {code}"))
    }

    /// Which copy it is, if it was inlined.
    pub fn inlining(&self, calls: &[Location]) -> Option<String> {
        let calls: Vec<_> = calls.iter().map(|call| self.place(call)).collect();
        (!calls.is_empty()).then(|| format!("inlined into {}", calls.join(", and that into ")))
    }
}
