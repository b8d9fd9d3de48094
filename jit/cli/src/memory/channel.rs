//! How `unbar inspect` talks to a tracked process: a line of JSON each way, over a Unix socket.
//!
//! The socket's name is abstract, so it goes with the process however that ends. Such a name has
//! no permissions, so each side asks the kernel who the other is before it says anything.

use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::Duration;
use std::{process, thread};

use clap::ValueEnum;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use unbar::memory::{self, Category, Snapshot};

use super::namespaces::Identity;
use crate::reading;

/// A client that stalls holds up the others for no longer than this.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(5);
/// Reading the symbols for a detailed report can be slow.
const SERVER_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REQUEST: usize = 64;
/// Enough for a detailed report and its baseline, with tens of thousands of sites in each.
const MAX_REPLY: usize = 256 << 20;
/// The rest after a failed `accept`, as when the process is out of file descriptors.
const RETRY_DELAY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize, Deserialize)]
pub enum Request {
    /// The totals of each category
    Summary,
    /// Those, with call sites and the virtual memory map. It needs --nmt detail
    Detail,
    /// Has the process remember its present figures
    Baseline,
    /// The summary, and how it has changed since the baseline
    #[value(name = "summary.diff")]
    SummaryDiff,
    /// The same, with the call sites and ranges that changed. It needs --nmt detail
    #[value(name = "detail.diff")]
    DetailDiff,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub snapshot: Snapshot,
    /// For a diff.
    pub baseline: Option<Snapshot>,
}

/// A refusal completes a sentence that starts with the process.
pub type Reply = Result<Answer, String>;

/// Containers can share abstract names, while each numbers its own processes.
fn address(Identity { namespace, pid }: Identity) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("unbar-memory-{namespace}-{pid}"))
}

/// Answers requests on a thread of its own, for as long as the process lives.
pub fn serve() -> io::Result<()> {
    let _scope = memory::scope(Category::NativeMemoryTracking);
    let listener = UnixListener::bind_addr(&address(Identity::beside_us(process::id()))?)?;
    let listen = move || {
        let _scope = memory::scope(Category::NativeMemoryTracking);
        let mut baseline = None;
        for client in listener.incoming() {
            match client {
                // A client's failure is its own to report.
                Ok(client) => drop(converse(&client, own_user(), &mut baseline)),
                Err(_) => thread::sleep(RETRY_DELAY),
            }
        }
    };
    thread::Builder::new().name("unbar-inspect".into()).spawn(listen).map(drop)
}

fn converse(client: &UnixStream, user: u32, baseline: &mut Option<Snapshot>) -> io::Result<()> {
    admit(client, user, None)?;
    set_timeout(client, CLIENT_TIMEOUT)?;
    send(client, &answer(receive(client, MAX_REQUEST)?, baseline))
}

fn answer(request: Request, baseline: &mut Option<Snapshot>) -> Reply {
    let snapshot = match request {
        Request::Summary | Request::SummaryDiff => Snapshot::take(),
        Request::Detail | Request::DetailDiff => Snapshot::take_detailed(),
        Request::Baseline => super::fullest_snapshot(),
    };
    let snapshot = snapshot.ok_or("tracks only a summary: start it with `--nmt detail`")?;
    if request == Request::Baseline {
        *baseline = Some(snapshot.clone());
    }
    let is_diff = matches!(request, Request::SummaryDiff | Request::DetailDiff);
    let earlier = || baseline.clone().ok_or("has no baseline: ask for `memory baseline` first");
    Ok(Answer { snapshot, baseline: is_diff.then(earlier).transpose()? })
}

pub fn ask(pid: u32, request: Request) -> io::Result<Reply> {
    let connect = |process| UnixStream::connect_addr(&address(process)?);
    // The first try needs nothing of `/proc`, which may be that of another pid namespace.
    let server = connect(Identity::beside_us(pid))
        .or_else(|refusal| Identity::of(pid).map_or(Err(refusal), connect))?;
    // The kernel gives the peer's ids as this process's namespaces have them.
    admit(&server, own_user(), Some(pid))?;
    set_timeout(&server, SERVER_TIMEOUT)?;
    send(&server, &request)?;
    receive(&server, MAX_REPLY)
}

fn own_user() -> u32 {
    // SAFETY: it only reads a value.
    unsafe { libc::geteuid() }
}

/// Fails unless the other end is that user's, and that process if one is given.
fn admit(stream: &UnixStream, user: u32, pid: Option<u32>) -> io::Result<()> {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    let (socket, result) = (stream.as_raw_fd(), (&raw mut peer).cast());
    // SAFETY: the kernel writes at most `size` bytes to `peer`.
    if unsafe { libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, result, &mut size) }
        != 0
    {
        return Err(io::Error::last_os_error());
    }
    let refuse = |cause| Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
    match pid {
        _ if peer.uid != user => refuse("its socket belongs to another user"),
        Some(pid) if peer.pid.cast_unsigned() != pid => refuse("another process has its socket"),
        _ => Ok(()),
    }
}

fn set_timeout(stream: &UnixStream, timeout: Duration) -> io::Result<()> {
    stream.set_read_timeout(Some(timeout)).and(stream.set_write_timeout(Some(timeout)))
}

fn send(mut stream: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

fn receive<T: DeserializeOwned>(stream: impl Read, limit: usize) -> io::Result<T> {
    let line = reading::line(BufReader::new(stream), limit)?;
    Ok(serde_json::from_slice(&line.unwrap_or_default())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_user_is_told_nothing() {
        let said_to = |user| {
            let (client, server) = UnixStream::pair().unwrap();
            send(&client, &Request::Summary).unwrap();
            let served = converse(&server, user, &mut None).map_err(|error| error.kind());
            drop(server);
            (served, receive::<Reply>(&client, MAX_REPLY).is_ok())
        };
        assert_eq!(said_to(own_user()), (Ok(()), true));
        assert_eq!(said_to(own_user() ^ 1), (Err(io::ErrorKind::PermissionDenied), false));
    }

    #[test]
    fn another_process_is_not_believed() {
        let (end, _other) = UnixStream::pair().unwrap();
        assert!(admit(&end, own_user(), Some(process::id())).is_ok());
        assert!(admit(&end, own_user(), Some(process::id() + 1)).is_err());
    }
}
