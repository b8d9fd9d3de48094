//! A stream that is buffered when it is busy, yet never long out of date.
//!
//! The first pieces are written straight through. A program that writes more gets a buffer, and a
//! thread that empties it shortly after each write, since the program may never call in again.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use unbar_ledger::standard_error;

use crate::mapping::check_room_for_thread;
use crate::memory::KIB;
use crate::nmt::{Category, OwnThread};
use crate::owner::Owner;

const UNBUFFERED_PIECES: u64 = 256;
const CAPACITY: usize = 32 * KIB;
const DELAY: Duration = Duration::from_millis(20);

pub struct Output(Arc<SharedStream>);

struct SharedStream {
    stream: Mutex<Stream>,
    /// Whether a flush may have work, or a failure to report. It changes under the lock. Each call to
    /// or from the host reads it.
    is_pending: AtomicBool,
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
            let written = write_through(&mut *self.writer, &self.buffer);
            self.error = self.error.take().or(written.err());
            self.buffer.clear();
        }
    }
}

/// The writer is the host's, and this may be in a destructor or under generated frames.
fn write_through(writer: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    catch_unwind(AssertUnwindSafe(|| writer.write_all(bytes).and_then(|()| writer.flush())))
        .unwrap_or_else(|_| Err(io::Error::other("the writer panicked")))
}

/// The stream for errors, which has no buffer.
pub struct ErrorOutput(Option<Mutex<Box<dyn Write + Send>>>);

impl ErrorOutput {
    /// Without a writer it is standard error.
    pub fn new(writer: Option<Box<dyn Write + Send>>) -> Self {
        Self(writer.map(Mutex::new))
    }

    /// Writes the piece whole. This can block.
    pub fn write(&self, piece: &[u8]) -> io::Result<()> {
        match &self.0 {
            Some(writer) => write_through(&mut **writer.lock(), piece),
            None => write_through(&mut standard_error(), piece),
        }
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
        let (stream, wake_flusher) = (Mutex::new(stream), Condvar::new());
        Self(Arc::new(SharedStream { stream, is_pending: false.into(), wake_flusher, owner }))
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
        self.flush_locked(&mut stream)
    }

    #[inline]
    pub fn is_pending(&self) -> bool {
        // Acquire: if another thread wrote this one's pieces out, that must be seen as done.
        self.0.is_pending.load(Acquire)
    }

    #[inline]
    pub fn flush(&self) -> io::Result<()> {
        if self.is_pending() { self.flush_pending() } else { Ok(()) }
    }

    #[cold]
    fn flush_pending(&self) -> io::Result<()> {
        self.flush_locked(&mut self.0.stream.lock())
    }

    fn flush_locked(&self, stream: &mut Stream) -> io::Result<()> {
        stream.drain();
        self.0.is_pending.store(false, Release);
        stream.error.take().map_or(Ok(()), Err)
    }

    fn buffer(&self, stream: &mut Stream, piece: &[u8]) -> bool {
        let has_room = stream.buffer.len() + piece.len() <= CAPACITY;
        if stream.flusher.is_none() || stream.error.is_some() || !has_room {
            return false;
        }
        stream.buffer.extend_from_slice(piece);
        // Relaxed: a flush that must cover this piece is ordered after it by something else.
        self.0.is_pending.store(true, Relaxed);
        if std::mem::take(&mut stream.flusher_is_idle) {
            self.0.wake_flusher.notify_one();
        }
        true
    }
}

impl SharedStream {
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
