//! Streams that wait until they are ready. They are in the lowest crate because its reports of
//! damage need them too.

#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd};

/// Reads or writes a stream as if it were in blocking mode.
///
/// A process shares its standard streams with others, and any of them may set `O_NONBLOCK` at any
/// time. A full pipe or terminal then fails with [`io::ErrorKind::WouldBlock`]. This waits instead,
/// and leaves the flag as it is.
#[derive(Debug)]
pub struct Blocking<S>(S);

impl<S: AsFd> Blocking<S> {
    /// It allocates nothing, and has no buffer.
    pub fn new(stream: S) -> Self {
        Self(stream)
    }

    fn when_ready<T>(
        &mut self,
        events: libc::c_short,
        mut attempt: impl FnMut(&mut S) -> io::Result<T>,
    ) -> io::Result<T> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.wait(events)?,
                outcome => return outcome,
            }
        }
    }

    fn wait(&self, events: libc::c_short) -> io::Result<()> {
        let mut wanted = libc::pollfd { fd: self.0.as_fd().as_raw_fd(), events, revents: 0 };
        // SAFETY: the kernel is given one entry, and told so.
        if unsafe { libc::poll(&mut wanted, 1, -1) } >= 0 {
            return Ok(());
        }
        let error = io::Error::last_os_error();
        if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) }
    }
}

impl<S: AsFd + Read> Read for Blocking<S> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.when_ready(libc::POLLIN, |stream| stream.read(bytes))
    }
}

// The stream's own `write_all` is of no use: when it fails, it does not say how much it wrote.
impl<S: AsFd + Write> Write for Blocking<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(libc::POLLOUT, |stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.when_ready(libc::POLLOUT, S::flush)
    }
}

/// Standard error, locked so that what is written to it stays in one piece.
pub fn standard_error() -> Blocking<io::StderrLock<'static>> {
    Blocking(io::stderr().lock())
}
