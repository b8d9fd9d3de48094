//! `unbar plot`.

mod charts;
mod log;
mod timeline;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use maud::{Markup, html};

use crate::messages;
use crate::outcome::{Ending, Failure};
use crate::output::OutputOption;
use crate::{reading, text};
use log::Log;
use timeline::Unit;

const EXAMPLES: &str = "\
Example:
  unbar run trees.ir --nmt summary --event-log trees.jsonl -- 16 2000
  unbar plot trees.jsonl -o trees.html";

/// Draw an event log as one HTML page: memory, heap, pauses, allocation and compiling over time
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Plot {
    /// A file from `unbar run --event-log`, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    log: PathBuf,
    #[command(flatten)]
    output: OutputOption,
}

impl Plot {
    pub fn execute(self) -> Result<Ending, Failure> {
        let (name, log) = if self.log == Path::new("-") {
            ("<stdin>".into(), Log::read(BufReader::new(reading::standard_input())))
        } else {
            let log = File::open(&self.log).map(BufReader::new).and_then(Log::read);
            (self.log.display().to_string(), log)
        };
        let log = log.map_err(|cause| Failure::Refused(format!("cannot read {name}: {cause}")))?;
        if log.is_something_else() {
            let advice = "make one with `unbar run --event-log FILE`";
            return Err(Failure::Refused(format!("{name} is not an event log: {advice}")));
        }
        let destination = self.output.open(std::slice::from_ref(&self.log))?;
        if let Some(warning) = damage(&log) {
            messages::warning(format_args!("{name}: {warning}"));
        }
        destination.write(page(&name, &log).into_string().as_bytes())?;
        Ok(Ending::SUCCESS)
    }
}

fn damage(log: &Log) -> Option<String> {
    let lines = text::amount(log.unreadable_lines, "unreadable line");
    (log.unreadable_lines != 0)
        .then(|| format!("{lines} left out; the log may have been cut short"))
}

fn page(name: &str, log: &Log) -> Markup {
    let charts = [
        charts::resident_memory(log).ok_or("The log does not have the resident size."),
        charts::native_memory(log)
            .ok_or("For that and native memory by category, run with --nmt summary as well."),
        charts::heap_occupancy(log).ok_or("The log has nothing on the heap."),
        charts::pauses(log).ok_or("The log has no pauses."),
        charts::allocation(log).ok_or("The log has no allocation inside or outside TLABs."),
        charts::compilations(log).ok_or("Nothing was compiled while the program ran."),
    ];
    let body = html! {
        p.note {
            (text::amount(log.events, "event")) " over " (Unit::Milliseconds.show(log.end_ms)) "."
        }
        @if let Some(warning) = damage(log) { p.warning { (warning) "." } }
        div.timelines {
            @for chart in charts {
                @match chart {
                    Ok(chart) => (chart.render(log.end_ms)),
                    Err(absence) => p.note { (absence) },
                }
            }
        }
    };
    crate::html::page(name, "plot", body)
}
