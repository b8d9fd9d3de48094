//! `unbar inspect`.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use unbar::memory::Level;

use super::channel::{self, Answer, Reply, Request};
use super::report::{Report, Scale};
use super::{command_line, namespaces};
use crate::outcome::{Ending, Failure};
use crate::output::{Destination, TextOrJson};

const EXAMPLES: &str = "\
Examples:
  unbar run server.ir --nmt summary &
  unbar inspect $! memory summary --scale MB
  unbar inspect $! memory baseline
  unbar inspect $! memory summary.diff";

/// How long a process that was started with `--nmt` may take to open its socket.
const STARTUP: Duration = Duration::from_secs(2);
const STARTUP_POLL: Duration = Duration::from_millis(10);

/// Show the native memory of a running process, which was started with --nmt
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Inspect {
    /// The id of an `unbar run` process of your own
    pid: u32,
    /// What to look at
    #[arg(value_name = "SUBJECT")]
    _subject: Subject,
    /// What to ask for
    #[arg(default_value = "summary")]
    request: Request,
    /// The unit of the text report. JSON is always in bytes
    #[arg(long, default_value = "KB", ignore_case = true)]
    scale: Scale,
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

#[derive(Clone, ValueEnum)]
enum Subject {
    Memory,
}

impl Inspect {
    pub fn execute(self) -> Result<Ending, Failure> {
        let reply = self.ask().unwrap_or_else(|error| Err(self.explain(&error)));
        let refused = |cause| Failure::Refused(format!("process {} {cause}", self.pid));
        let Answer { mut snapshot, baseline } = reply.map_err(refused)?;
        let diff = baseline.map(|baseline| snapshot.since(&baseline));
        if !matches!(self.request, Request::Detail | Request::DetailDiff) {
            snapshot.detail = None;
        }
        let report = Report { snapshot: &snapshot, diff };
        match self.format {
            TextOrJson::Json => Destination::Stdout.write_json(&report, None),
            TextOrJson::Text if self.request == Request::Baseline => {
                let committed = self.scale.show(snapshot.total.committed);
                let note = format!("Baseline taken, with {committed} committed.\n");
                Destination::Stdout.write_styled(&note)
            }
            TextOrJson::Text => Destination::Stdout.write_styled(&report.render(self.scale)),
        }?;
        Ok(Ending::SUCCESS)
    }

    fn ask(&self) -> io::Result<Reply> {
        let started = Instant::now();
        let is_in_reach = || namespaces::shares_our_network(self.pid) != Some(false);
        let may_be_starting =
            || started.elapsed() < STARTUP && self.asks_to_track() && is_in_reach();
        loop {
            match channel::ask(self.pid, self.request) {
                Err(error) if error.kind() == ErrorKind::ConnectionRefused && may_be_starting() => {
                    thread::sleep(STARTUP_POLL);
                }
                reply => return reply,
            }
        }
    }

    fn explain(&self, error: &io::Error) -> String {
        match error.kind() {
            _ if !Path::new(&format!("/proc/{}", self.pid)).exists() => "does not exist".into(),
            ErrorKind::ConnectionRefused => self.explain_silence(),
            ErrorKind::WouldBlock => "does not answer: it may be stopped".into(),
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
                "ended before it answered".into()
            }
            _ => format!("cannot be inspected: {error}"),
        }
    }

    /// Why nothing listens where the process would.
    fn explain_silence(&self) -> String {
        match namespaces::shares_our_network(self.pid) {
            Some(false) => format!(
                "is in another network namespace, whose sockets cannot be reached from here\n\
                 run this command in there, as with `nsenter --target {} --net`",
                self.pid
            ),
            _ if !self.asks_to_track() => {
                "is not tracking native memory: start it with `unbar run --nmt summary`".into()
            }
            None => "cannot be reached: it hides its namespaces, as another user's would".into(),
            Some(true) => "has --nmt in its command line, but does not listen\n\
                 if it only started `unbar`, as `time` and `unshare` do, give its child's id"
                .into(),
        }
    }

    fn asks_to_track(&self) -> bool {
        command_line::level_of(&format!("/proc/{}/cmdline", self.pid)) != Level::Off
    }
}
