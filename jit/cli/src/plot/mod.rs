//! `unbar plot`.

mod charts;
mod flames;
mod log;
mod timeline;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use maud::{Markup, html};

use crate::messages;
use crate::outcome::{Ending, Failure};
use crate::output::OutputOption;
use crate::{reading, text};
use flames::Flames;
use log::Log;
use timeline::Unit;

/// The longest event takes about a thousandth of this, and the deepest stack about a tenth.
const MAX_LINE: usize = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  unbar run trees.ir --nmt summary --event-log trees.jsonl -- 16 2000
  unbar plot trees.jsonl -o trees.html
  unbar run trees.ir --alloc-profile trees.folded -- 16 2000
  unbar plot trees.folded -o trees.html";

/// Draw an event log over time, or an allocation profile as a flame graph, on one HTML page
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Plot {
    /// A file from `unbar run --event-log` or `--alloc-profile`, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    log: PathBuf,
    #[command(flatten)]
    output: OutputOption,
}

impl Plot {
    pub fn execute(self) -> Result<Ending, Failure> {
        let name = reading::name_of(&self.log);
        let recording = match reading::is_dash(&self.log) {
            true => Recording::read(reading::standard_input()),
            false => File::open(&self.log).and_then(Recording::read),
        };
        let (warning, page) = match recording.map_err(|cause| Failure::unreadable(&name, cause))? {
            Recording::Log(log) if log.is_something_else() => {
                let advice = "make one with `unbar run --event-log FILE` or `--alloc-profile FILE`";
                let refusal =
                    format!("{name} is not an event log or an allocation profile: {advice}");
                return Err(Failure::Refused(refusal));
            }
            Recording::Log(log) => (damage(log.unreadable_lines), page(&name, &log)),
            Recording::Profile(flames) => (damage(flames.unreadable_lines), flames.page(&name)),
        };
        let destination = self.output.open(std::slice::from_ref(&self.log))?;
        warning.iter().for_each(|warning| messages::warning(format_args!("{name}: {warning}")));
        destination.write(page.into_string().as_bytes())?;
        Ok(Ending::SUCCESS)
    }
}

enum Recording {
    Log(Log),
    Profile(Flames),
}

impl Recording {
    /// The first line that is not empty tells which it is.
    fn read(from: impl Read) -> io::Result<Self> {
        let (mut rest, mut first) = (BufReader::new(from), Vec::new());
        while first.trim_ascii().is_empty()
            && let Some(line) = reading::line(&mut rest, MAX_LINE)?
        {
            first = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).to_vec();
        }
        let all = first.chain(rest);
        match flames::is_stack(&first) {
            true => Flames::read(all).map(Self::Profile),
            false => Log::read(all).map(Self::Log),
        }
    }
}

fn damage(unreadable_lines: u64) -> Option<String> {
    let lines = text::amount(unreadable_lines, "unreadable line");
    (unreadable_lines != 0).then(|| format!("{lines} left out; the file may have been cut short"))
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
        @if let Some(warning) = damage(log.unreadable_lines) { p.warning { (warning) "." } }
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
