//! Native memory tracking: `--nmt` and `--nmt-json`.

mod allocator;
mod command_line;
mod report;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use unbar::memory::{self, Level, Snapshot};

pub use allocator::{Allocator, give_back_since, try_reserve};
pub use command_line::level_of;
pub use report::{Report, Scale};

use crate::messages;
use crate::outcome::Failure;
use crate::output::Destination;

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

    /// Fails if tracking was asked for and is off.
    pub fn check(&self) -> Result<(), Failure> {
        let asked = self.nmt.or(self.nmt_json.as_ref().map(|_| Level::Summary));
        if asked.is_some_and(|asked| memory::level() < asked) {
            let cause = "cannot track native memory, since /proc/self/cmdline is unreadable";
            return Err(Failure::Refused(cause.into()));
        }
        if memory::is_preloaded() && asked.is_none() {
            messages::line("note: the preload library is loaded, which implies --nmt summary");
        }
        Ok(())
    }

    /// It must be called at the end of a run, while the VM still exists.
    pub fn report(
        &self,
        json: Option<Destination>,
        library: Option<String>,
    ) -> Result<(), Failure> {
        let Some(snapshot) = snapshot(memory::level()) else { return Ok(()) };
        let report = Report { snapshot: &snapshot, diff: None };
        if self.nmt.is_some() || json.is_none() {
            messages::line(report.render(Scale::default()));
        }
        json.map_or(Ok(()), |destination| destination.write_json(&report, library))
    }
}

/// It is `None` if the process tracks less than that.
pub fn snapshot(level: Level) -> Option<Snapshot> {
    let summary = Snapshot::take()?.with_allocator();
    if level == Level::Detail { summary.with_detail() } else { Some(summary) }
}
