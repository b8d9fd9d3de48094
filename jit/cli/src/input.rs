//! Reads the program that a command works on.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, ValueHint};
use unbar::{Module, Value};

use crate::outcome::Failure;

#[derive(Args)]
pub struct Input {
    /// The IR file, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
}

impl From<PathBuf> for Input {
    fn from(file: PathBuf) -> Self {
        Self { file }
    }
}

impl Input {
    pub fn path(&self) -> &Path {
        &self.file
    }

    pub fn load(&self) -> Result<Module, Failure> {
        let (name, text) = if self.file == Path::new("-") {
            ("<stdin>".into(), io::read_to_string(io::stdin()))
        } else {
            (self.file.display().to_string(), fs::read_to_string(&self.file))
        };
        let java = self.file.extension().is_some_and(|end| end == "class" || end == "jar");
        let cause = match text {
            Ok(text) if !java => return Ok(Module::parse(&name, &text)?),
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => {
                "it is a folder; name an IR file".into()
            }
            Err(error) if error.kind() != io::ErrorKind::InvalidData => error.to_string(),
            _ if java => "this version cannot import Java class files yet".into(),
            _ => "it is not UTF-8 text; save it as UTF-8".into(),
        };
        Err(Failure::Refused(format!("cannot read {name}: {cause}")))
    }
}

#[derive(Args)]
pub struct Arguments {
    /// The arguments of @main
    #[arg(last = true, value_name = "ARGS")]
    pub words: Vec<String>,
}

impl Arguments {
    /// The values for `@main`, if the command can run `module` at all.
    pub fn for_main(&self, module: &Module) -> Result<Vec<Value>, Failure> {
        if let Some(name) = module.externs().next() {
            return Err(Failure::Refused(format!(
                "cannot run {}: `extern func @{name}` must come from a program that embeds Unbar\n\
                 `check`, `emit`, `explain` and `compare --static` work without it",
                module.file_name()
            )));
        }
        Ok(module.main_arguments(&self.words)?)
    }

    /// The file and the arguments, as a heading for a report.
    pub fn title(&self, module: &Module) -> String {
        match self.words.as_slice() {
            [] => module.file_name().into(),
            words => format!("{} -- {}", module.file_name(), words.join(" ")),
        }
    }
}

/// A module's text, by line number.
pub struct Source<'a> {
    lines: Vec<&'a str>,
}

impl<'a> Source<'a> {
    pub fn of(module: &'a Module) -> Self {
        Self { lines: module.source().lines().collect() }
    }

    pub fn lines(&self) -> impl Iterator<Item = (u32, &'a str)> {
        (1..).zip(self.lines.iter().copied())
    }

    /// That line without its indentation.
    pub fn line(&self, number: u32) -> &'a str {
        let index = (number as usize).checked_sub(1);
        index.and_then(|index| self.lines.get(index)).map_or("", |line| line.trim())
    }
}
