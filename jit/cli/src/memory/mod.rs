//! Native memory tracking: `--nmt`, `--nmt-json` and `unbar inspect`.

mod allocator;
mod channel;
mod command_line;
mod inspect;
mod namespaces;
mod report;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use unbar::memory::{self, Level, Snapshot};

pub use allocator::{Allocator, try_reserve};
pub use inspect::Inspect;

use crate::messages;
use crate::outcome::Failure;
use crate::output::Destination;
use report::{Report, Scale};

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct Tracking {
    /// Track native memory, for `unbar inspect` and for a report on standard error at exit
    #[arg(long, value_name = "LEVEL", value_parser = level())]
    nmt: Option<Level>,
    /// Write that report as JSON. Alone, it tracks as --nmt summary does
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    nmt_json: Option<PathBuf>,
}

fn level() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(["summary", "detail"]).map(|word| Level::from_word(word.as_bytes()))
}

impl Tracking {
    pub fn json_path(&self) -> Option<&Path> {
        self.nmt_json.as_deref()
    }

    /// Starts to answer `unbar inspect`, if tracking is on.
    pub fn start(&self) -> Result<(), Failure> {
        let asked = self.nmt.or(self.nmt_json.as_ref().map(|_| Level::Summary));
        if asked.is_some_and(|asked| memory::level() < asked) {
            let cause = "cannot track native memory, since /proc/self/cmdline is unreadable";
            return Err(Failure::Refused(cause.into()));
        }
        if memory::is_preloaded() && asked.is_none() {
            messages::line("note: the preload library is loaded, which implies --nmt summary");
        }
        if memory::level() != Level::Off
            && let Err(cause) = channel::serve()
        {
            messages::warning(format_args!("`unbar inspect` cannot reach this process: {cause}"));
        }
        Ok(())
    }

    /// For the end of a run, while its VM still exists.
    pub fn report(
        &self,
        json: Option<Destination>,
        library: Option<String>,
    ) -> Result<(), Failure> {
        let Some(snapshot) = fullest_snapshot() else { return Ok(()) };
        let report = Report { snapshot: &snapshot, diff: None };
        if self.nmt.is_some() || json.is_none() {
            messages::line(report.render(Scale::default()));
        }
        json.map_or(Ok(()), |destination| destination.write_json(&report, library))
    }
}

fn fullest_snapshot() -> Option<Snapshot> {
    if memory::level() == Level::Detail { Snapshot::take_detailed() } else { Snapshot::take() }
}
