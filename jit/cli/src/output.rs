//! Where reports go.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstream::adapter::strip_str;
use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::{Args, ValueEnum, ValueHint};
use serde::Serialize;
use unbar::Blocking;

use crate::outcome::Failure;
use crate::reading::is_dash;

/// The version of every JSON report. It rises only if a key goes or changes its meaning.
const SCHEMA: u32 = 1;

#[derive(Clone, Copy, ValueEnum)]
pub enum TextOrJson {
    #[value(alias = "table")]
    Text,
    Json,
}

#[derive(Args)]
pub struct OutputOption {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

impl OutputOption {
    /// `inputs` are the files that the command reads, which a report must not replace.
    pub fn open(&self, inputs: &[PathBuf]) -> Result<Destination, Failure> {
        match &self.output {
            Some(path) if !is_dash(path) => Destination::create(path, inputs),
            _ => Ok(Destination::Stdout),
        }
    }
}

/// Takes one report. It is opened before the work, so that a wrong path wastes no run.
pub enum Destination {
    Stdout,
    File(File, PathBuf),
}

impl Destination {
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self, Failure> {
        Ok(Self::File(create_file(path, inputs)?, path.into()))
    }

    pub fn write(self, report: &[u8]) -> Result<(), Failure> {
        self.write_with(|to| to.write_all(report))
    }

    /// Streams a report that is too large to hold.
    pub fn write_with(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let (mut writer, to): (Box<dyn Write>, _) = match self {
            Self::Stdout => {
                (Box::new(Blocking::new(io::stdout().lock())), "to standard output".into())
            }
            Self::File(file, path) => (Box::new(file), path.display().to_string()),
        };
        write(&mut writer)
            .and_then(|()| writer.flush())
            .map_err(|error| Failure::Write { to, error })
    }

    pub fn write_styled(self, report: &str) -> Result<(), Failure> {
        match self {
            Self::Stdout => self.write(styled_for(&io::stdout(), report).as_bytes()),
            Self::File(..) => self.write(strip_str(report).to_string().as_bytes()),
        }
    }

    /// `library` is the class library of a Java program.
    pub fn write_json(
        self,
        report: &impl Serialize,
        library: Option<String>,
    ) -> Result<(), Failure> {
        #[derive(Serialize)]
        struct Versioned<T> {
            schema: u32,
            #[serde(skip_serializing_if = "Option::is_none")]
            library: Option<String>,
            #[serde(flatten)]
            report: T,
        }
        let json = serde_json::to_string_pretty(&Versioned { schema: SCHEMA, library, report });
        self.write((json.expect("reports have only string keys") + "\n").as_bytes())
    }
}

/// Keeps the colours only for a terminal that wants them.
pub fn styled_for(stream: &impl RawStream, text: &str) -> String {
    match AutoStream::choice(stream) {
        ColorChoice::Never => strip_str(text).to_string(),
        _ => text.into(),
    }
}

pub fn create_file(path: &Path, inputs: &[PathBuf]) -> Result<File, Failure> {
    let name = path.display();
    if inputs.iter().any(|input| is_same_file(path, input)) {
        return Err(Failure::Usage(format!("a report in {name} would overwrite the input")));
    }
    File::create(path).map_err(|error| Failure::Refused(format!("cannot create {name}: {error}")))
}

/// Whether both exist and are one regular file. Reports may share a terminal or `/dev/null`.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}
