//! A stream that is buffered when it is busy, yet never long out of date.
//!
//! The first pieces are written straight through. A program that writes more gets a buffer, and a
//! thread that empties it shortly after each write, since the program may never call in again.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::mapping::check_room_for_thread;
use crate::memory::KIB;
use crate::nmt::{Category, OwnThread};
use crate::owner::Owner;

const UNBUFFERED_PIECES: u64 = 256;
const CAPACITY: usize = 32 * KIB;
const DELAY: Duration = Duration::from_millis(20);

pub struct Output(Arc<Shared>);

struct Shared {
    stream: Mutex<Stream>,
    wake_flusher: Condvar,
    owner: Owner,
}

struct Stream {
    writer: Box<dyn Write + Send>,
    buffer: Vec<u8>,
    pieces: u64,
    flusher: Option<JoinHandle<()>>,
    flusher_is_idle: bool,
    /// A failure that nobody has been told of yet.
    error: Option<io::Error>,
    closed: bool,
}

impl Stream {
    fn drain(&mut self) {
        if !self.buffer.is_empty() {
            // The writer is the host's, and this may be in a destructor or under generated frames.
            let write = || self.writer.write_all(&self.buffer).and_then(|()| self.writer.flush());
            let written = catch_unwind(AssertUnwindSafe(write))
                .unwrap_or_else(|_| Err(io::Error::other("the writer panicked")));
            self.error = self.error.take().or(written.err());
            self.buffer.clear();
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.drain();
        self.error.take().map_or(Ok(()), Err)
    }
}

impl Output {
    pub fn new(writer: Box<dyn Write + Send>, owner: Owner) -> Self {
        let stream = Stream {
            writer,
            buffer: Vec::new(),
            pieces: 0,
            flusher: None,
            flusher_is_idle: false,
            error: None,
            closed: false,
        };
        Self(Arc::new(Shared { stream: Mutex::new(stream), wake_flusher: Condvar::new(), owner }))
    }

    /// Takes the piece only if that needs no waiting.
    pub fn try_write(&self, piece: &[u8]) -> bool {
        self.0.stream.try_lock().is_some_and(|mut stream| self.buffer(&mut stream, piece))
    }

    /// Writes the piece whole. This can block.
    pub fn write(&self, piece: &[u8]) -> io::Result<()> {
        let mut stream = self.0.stream.lock();
        stream.pieces += 1;
        if stream.pieces == UNBUFFERED_PIECES && check_room_for_thread().is_ok() {
            // If the thread cannot start, writing straight through still works.
            let shared = self.0.clone();
            let builder = thread::Builder::new().name("unbar-output".into());
            stream.flusher = builder.spawn(move || shared.flush_until_closed()).ok();
        }
        if self.buffer(&mut stream, piece) {
            return Ok(());
        }
        stream.buffer.extend_from_slice(piece);
        stream.flush()
    }

    pub fn flush(&self) -> io::Result<()> {
        self.0.stream.lock().flush()
    }

    fn buffer(&self, stream: &mut Stream, piece: &[u8]) -> bool {
        let has_room = stream.buffer.len() + piece.len() <= CAPACITY;
        if stream.flusher.is_none() || stream.error.is_some() || !has_room {
            return false;
        }
        stream.buffer.extend_from_slice(piece);
        if std::mem::take(&mut stream.flusher_is_idle) {
            self.0.wake_flusher.notify_one();
        }
        true
    }
}

impl Shared {
    fn flush_until_closed(&self) {
        let _thread = OwnThread::new(Category::Internal, "an output thread's stack");
        self.owner.adopt_this_thread();
        let mut stream = self.stream.lock();
        while !stream.closed {
            self.wake_flusher.wait_for(&mut stream, DELAY);
            stream.flusher_is_idle = stream.buffer.is_empty();
            stream.drain();
            if stream.flusher_is_idle && !stream.closed {
                self.wake_flusher.wait(&mut stream);
            }
        }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let flusher = {
            let mut stream = self.0.stream.lock();
            stream.drain();
            stream.closed = true;
            stream.flusher.take()
        };
        self.0.wake_flusher.notify_one();
        drop(flusher.map(JoinHandle::join));
    }
}
