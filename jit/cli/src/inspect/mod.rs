//! `unbar inspect`.

mod channel;
mod heap;
mod namespaces;
mod server;
mod threads;

use std::io::{self, BufRead, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum, ValueHint};
use unbar::memory::{Level, Snapshot};

pub use self::heap::render_exhaustion;
use self::server::{Answer, Compared, NOT_TRACKING, Query, Reply, Request};
pub use self::server::{offer, serve};
use crate::memory::{self, Scale};
use crate::outcome::{Ending, Failure};
use crate::output::{Destination, TextOrJson};
use crate::reading::is_dash;
use crate::text;

const EXAMPLES: &str = "\
Examples:
  unbar run server.ir --nmt summary &
  unbar inspect $! threads
  unbar inspect $! heap baseline
  unbar inspect $! heap summary.diff
  unbar inspect $! heap --snapshot server.heapsnapshot
  unbar inspect $! memory summary --scale MB";

/// How long a process may take to open its socket.
const STARTUP: Duration = Duration::from_secs(2);
const STARTUP_POLL: Duration = Duration::from_millis(10);

/// Show the heap, the threads or the native memory of a running process
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Inspect {
    /// The id of a process of your own: `unbar run`, or a built executable
    pid: u32,
    /// What to look at
    subject: Topic,
    /// What to ask of the heap or the memory [default: summary]
    #[arg(value_name = "REQUEST")]
    query: Option<Query>,
    /// Also write the heap as a .heapsnapshot, for Chrome's DevTools
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    snapshot: Option<PathBuf>,
    /// The unit of the text report of memory. JSON is always in bytes [default: KB]
    #[arg(long, ignore_case = true)]
    scale: Option<Scale>,
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Topic {
    /// Live objects by type, and what holds them
    Heap,
    /// Each thread's state, locks and backtrace
    Threads,
    /// Native memory. The process must have been started with --nmt
    Memory,
}

impl Inspect {
    pub fn execute(self) -> Result<Ending, Failure> {
        let refused = |cause| Failure::Refused(format!("process {} {cause}", self.pid));
        let (reply, rest) =
            self.ask(self.request()?).map_err(|error| refused(self.explain(&error)))?;
        let answer = reply.map_err(refused)?;
        if let Some(path) = &self.snapshot {
            Destination::create(path, &[])?.write_with(|to| copy_snapshot(rest, to))?;
        }
        let (out, is_json) = (Destination::Stdout, matches!(self.format, TextOrJson::Json));
        match answer {
            Answer::Memory(compared) => self.show_memory(*compared),
            Answer::Heap(Compared { now, baseline }) => {
                let report = heap::Report { diff: baseline.map(|it| now.since(&it)), census: now };
                match self.query {
                    _ if is_json => out.write_json(&report, None),
                    Some(Query::Baseline) => out.write_styled(&format!(
                        "Baseline taken, with {} alive.\n",
                        text::bytes(report.census.bytes)
                    )),
                    _ => out.write_styled(&report.render()),
                }
            }
            Answer::Threads(dump) if is_json => out.write_json(&dump, None),
            Answer::Threads(dump) => out.write_styled(&threads::render(&dump)),
        }?;
        Ok(Ending::SUCCESS)
    }

    fn request(&self) -> Result<Request, Failure> {
        let query = self.query.unwrap_or(Query::Summary);
        let mistake = match self.subject {
            _ if self.snapshot.as_deref().is_some_and(is_dash) => {
                "a snapshot cannot go to `-`, since the report does"
            }
            Topic::Threads | Topic::Memory if self.snapshot.is_some() => "--snapshot is for `heap`",
            Topic::Threads | Topic::Heap if self.scale.is_some() => "--scale is for `memory`",
            Topic::Threads if self.query.is_some() => "`threads` takes no request",
            Topic::Heap if query.is_detailed() => {
                "`heap` takes summary, baseline or summary.diff, and --snapshot FILE has every object"
            }
            Topic::Heap => {
                return Ok(Request::Heap { query, with_snapshot: self.snapshot.is_some() });
            }
            Topic::Threads => return Ok(Request::Threads),
            Topic::Memory => return Ok(Request::Memory(query)),
        };
        Err(Failure::Usage(mistake.into()))
    }

    fn show_memory(
        &self,
        Compared { mut now, baseline }: Compared<Snapshot>,
    ) -> Result<(), Failure> {
        let (diff, scale) =
            (baseline.map(|baseline| now.since(&baseline)), self.scale.unwrap_or_default());
        if !self.query.is_some_and(Query::is_detailed) {
            now.detail = None;
        }
        let report = memory::Report { snapshot: &now, diff };
        match self.format {
            TextOrJson::Json => Destination::Stdout.write_json(&report, None),
            TextOrJson::Text if self.query == Some(Query::Baseline) => {
                let committed = scale.show(now.total.committed);
                let note = format!("Baseline taken, with {committed} committed.\n");
                Destination::Stdout.write_styled(&note)
            }
            TextOrJson::Text => Destination::Stdout.write_styled(&report.render(scale)),
        }
    }

    fn ask(&self, request: Request) -> io::Result<(Reply, impl BufRead)> {
        let started = Instant::now();
        let is_in_reach = || namespaces::shares_our_network(self.pid) == Some(true);
        let may_be_starting =
            || started.elapsed() < STARTUP && self.could_answer() && is_in_reach();
        loop {
            match channel::ask(self.pid, request) {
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
            _ if !self.could_answer() => NOT_TRACKING.into(),
            None => "cannot be reached: it hides its namespaces, as another user's would".into(),
            Some(true) => "does not listen, as `unbar run` and built executables do\n\
                 if it only started `unbar`, as `time` and `unshare` do, give its child's id"
                .into(),
        }
    }

    fn could_answer(&self) -> bool {
        self.subject != Topic::Memory
            || memory::level_of(&format!("/proc/{}/cmdline", self.pid)) != Level::Off
    }
}

/// A snapshot's only newline is its last byte, which shows that all of it has come.
fn copy_snapshot(mut from: impl BufRead, to: &mut dyn io::Write) -> io::Result<()> {
    loop {
        let bytes = from.fill_buf()?;
        let (length, last) = (bytes.len(), bytes.last().copied());
        to.write_all(bytes)?;
        match last {
            Some(b'\n') => return Ok(()),
            Some(_) => from.consume(length),
            None => return Err(io::Error::other("the process ended before it had sent all of it")),
        }
    }
}
