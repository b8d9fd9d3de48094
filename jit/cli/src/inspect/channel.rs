//! How `unbar inspect` talks to a process: a line of JSON each way over a Unix socket, and then any snapshot.
//!
//! The socket's name is abstract, so it goes with the process however that ends. Such a name has
//! no permissions, so each side asks the kernel who the other is before it says anything.

#![allow(unsafe_code)]

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::time::Duration;
use std::{process, thread};

use serde::Serialize;
use serde::de::DeserializeOwned;
use unbar::memory::{self, Category};

use super::namespaces::Identity;
use super::server::{Reply, Request, Server};
use crate::reading;

/// A client that stalls holds up the others for no longer than this.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(5);
/// Reading the symbols for a detailed report can be slow, and so can walking a large heap.
const SERVER_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_REQUEST: usize = 256;
/// Enough for a detailed report and its baseline, with tens of thousands of sites in each.
const MAX_REPLY: usize = 256 << 20;
/// The rest after a failed `accept`, as when the process is out of file descriptors.
const RETRY_DELAY: Duration = Duration::from_millis(100);

/// Containers can share abstract names, while each numbers its own processes.
fn address(Identity { namespace, pid }: Identity) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("unbar-memory-{namespace}-{pid}"))
}

/// Answers requests on a thread of its own, for as long as the process lives.
pub fn listen() -> io::Result<()> {
    let _scope = memory::scope(Category::NativeMemoryTracking);
    let listener = UnixListener::bind_addr(&address(Identity::beside_us(process::id()))?)?;
    let serve = move || {
        let _scope = memory::scope(Category::NativeMemoryTracking);
        let mut server = Server::default();
        for client in listener.incoming() {
            match client {
                // A client's failure is its own to report.
                Ok(client) => drop(converse(&client, own_user(), &mut server)),
                Err(_) => thread::sleep(RETRY_DELAY),
            }
        }
    };
    thread::Builder::new().name("unbar-inspect".into()).spawn(serve).map(drop)
}

fn converse(client: &UnixStream, user: u32, server: &mut Server) -> io::Result<()> {
    admit(client, user, None)?;
    set_timeout(client, CLIENT_TIMEOUT)?;
    let (reply, snapshot) = server.answer(receive(BufReader::new(client), MAX_REQUEST)?);
    send(client, &reply)?;
    snapshot.map_or(Ok(()), |snapshot| snapshot.write(client))
}

/// Gives the reply, and what follows it.
pub fn ask(pid: u32, request: Request) -> io::Result<(Reply, impl BufRead)> {
    let connect = |process| UnixStream::connect_addr(&address(process)?);
    // The first try needs nothing of `/proc`, which may be that of another pid namespace.
    let server = connect(Identity::beside_us(pid))
        .or_else(|refusal| Identity::of(pid).map_or(Err(refusal), connect))?;
    // The kernel gives the peer's ids as this process's namespaces have them.
    admit(&server, own_user(), Some(pid))?;
    set_timeout(&server, SERVER_TIMEOUT)?;
    send(&server, &request)?;
    let mut rest = BufReader::new(server);
    Ok((receive(&mut rest, MAX_REPLY)?, rest))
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

fn receive<T: DeserializeOwned>(stream: impl BufRead, limit: usize) -> io::Result<T> {
    let line = reading::line(stream, limit)?;
    Ok(serde_json::from_slice(&line.unwrap_or_default())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_user_is_told_nothing() {
        let said_to = |user| {
            let (client, server) = UnixStream::pair().unwrap();
            send(&client, &Request::Memory(super::super::server::Query::Summary)).unwrap();
            let served =
                converse(&server, user, &mut Server::default()).map_err(|error| error.kind());
            drop(server);
            (served, receive::<Reply>(BufReader::new(&client), MAX_REPLY).is_ok())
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
