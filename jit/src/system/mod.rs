//! `@unbar.system`: the one host function that every VM and the interpreter supply themselves.
//!
//! It takes an operation, two numbers and some bytes, and gives a number, or minus an `errno`. An answer
//! of any length is a *handle*, which is read and closed as a file is. `docs/ir.md` lists the operations.

mod grants;

use std::ffi::{CString, OsStr};
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use parking_lot::Mutex;
use unbar_runtime::Blocking;

pub use grants::Grants;
use grants::Input;

/// The numbers of the operations, which programs depend on.
mod op {
    pub const CLOSE: i32 = 0;
    pub const READ: i32 = 1;
    pub const WRITE: i32 = 2;
    pub const SEEK: i32 = 3;
    pub const SIZE: i32 = 4;
    pub const SET_SIZE: i32 = 5;
    pub const SYNC: i32 = 6;
    pub const AVAILABLE: i32 = 7;
    pub const OPEN: i32 = 8;
    pub const METADATA: i32 = 9;
    pub const LIST: i32 = 10;
    pub const REAL_PATH: i32 = 11;
    pub const MAKE_FOLDER: i32 = 12;
    pub const REMOVE: i32 = 13;
    pub const RENAME: i32 = 14;
    pub const ACCESS: i32 = 15;
    pub const SET_MODIFIED: i32 = 16;
    pub const ENVIRONMENT: i32 = 17;
    pub const CURRENT_FOLDER: i32 = 18;
    pub const ERROR_TEXT: i32 = 19;
    pub const SET_PERMISSIONS: i32 = 20;
    pub const ARCHITECTURE: i32 = 21;
}

/// The flags of `op::OPEN`.
const READ: i64 = 1;
const WRITE: i64 = 2;
const CREATE: i64 = 4;
const EXCLUSIVE: i64 = 8;
const TRUNCATE: i64 = 16;
const APPEND: i64 = 32;

enum Stream {
    File(File),
    Answer(Cursor<Vec<u8>>),
    Reader(Box<dyn Read + Send>),
}

pub struct System {
    /// It is held from the test of a path until its use, so that no other thread moves a link in between.
    grants: Mutex<Grants>,
    /// A handle is an index here. The first stream is standard input, and is made at its first use.
    streams: Mutex<Vec<Option<Arc<Mutex<Stream>>>>>,
}

fn error(number: i32) -> io::Error {
    io::Error::from_raw_os_error(number)
}

impl System {
    pub fn new(grants: Grants) -> Self {
        Self { grants: grants.into(), streams: vec![None].into() }
    }

    /// Whether the operation writes to its bytes.
    pub fn fills_bytes(operation: i32) -> bool {
        operation == op::READ
    }

    pub fn call(&self, operation: i32, [first, second]: [i64; 2], bytes: &mut [u8]) -> i64 {
        let outcome = match operation {
            op::CLOSE => self.close(first),
            op::READ..=op::AVAILABLE => {
                self.stream(first).and_then(|it| it.lock().act(operation, second, bytes))
            }
            op::OPEN..=op::SET_MODIFIED | op::SET_PERMISSIONS => {
                self.on_path(operation, [first, second], bytes)
            }
            _ => self.tell(operation, first),
        };
        outcome.unwrap_or_else(|cause| {
            let otherwise =
                if cause.kind() == ErrorKind::InvalidInput { libc::EINVAL } else { libc::EIO };
            -i64::from(cause.raw_os_error().unwrap_or(otherwise))
        })
    }

    fn add(&self, stream: Stream) -> i64 {
        let mut streams = self.streams.lock();
        let free = (1..streams.len()).find(|&handle| streams[handle].is_none());
        let handle = free.unwrap_or(streams.len());
        let length = streams.len().max(handle + 1);
        streams.resize(length, None);
        streams[handle] = Some(Arc::new(stream.into()));
        handle as i64
    }

    fn answer(&self, bytes: impl Into<Vec<u8>>) -> io::Result<i64> {
        Ok(self.add(Stream::Answer(Cursor::new(bytes.into()))))
    }

    fn stream(&self, handle: i64) -> io::Result<Arc<Mutex<Stream>>> {
        if handle == 0 && self.streams.lock()[0].is_none() {
            let mut grants = self.grants.lock();
            let input = match std::mem::take(&mut grants.input) {
                Input::Empty => Stream::Reader(Box::new(io::empty())),
                Input::OfProcess => Stream::File(io::stdin().as_fd().try_clone_to_owned()?.into()),
                Input::Reader(reader) => Stream::Reader(reader),
            };
            self.streams.lock()[0].get_or_insert_with(|| Arc::new(input.into()));
        }
        self.streams.lock().get(handle as usize).cloned().flatten().ok_or(error(libc::EBADF))
    }

    fn close(&self, handle: i64) -> io::Result<i64> {
        let closed = self
            .streams
            .lock()
            .get_mut(handle as usize)
            .filter(|_| handle != 0)
            .and_then(Option::take);
        closed.map(|_| 0).ok_or(error(libc::EBADF))
    }

    #[allow(unsafe_code)]
    fn on_path(&self, operation: i32, [number, mode]: [i64; 2], bytes: &[u8]) -> io::Result<i64> {
        let mut paths =
            bytes.splitn(2, |&byte| byte == 0).map(|it| Path::new(OsStr::from_bytes(it)));
        let (path, other) = (paths.next().unwrap_or(Path::new("")), paths.next());
        if other.is_some() != (operation == op::RENAME) {
            return Err(error(libc::EINVAL));
        }
        let grants = self.grants.lock();
        let reading = |follows| grants.check(path, false, follows).map(|()| path);
        let changing = |follows| grants.check(path, true, follows).map(|()| path);
        let done = |()| 0;
        match operation {
            op::OPEN => {
                grants.check(path, number != READ, true)?;
                // Opening a pipe waits for its other end, which another thread may be about to open.
                let _held = grants.has_limits().then_some(grants);
                Ok(self.add(Stream::File(open(path, number, permissions(mode, 0o666))?)))
            }
            op::METADATA => {
                let path = reading(number != 0)?;
                let it = if number != 0 { path.metadata()? } else { path.symlink_metadata()? };
                let modified =
                    it.mtime().saturating_mul(1_000_000_000).saturating_add(it.mtime_nsec());
                let figures = [
                    it.mode().into(),
                    it.size() as i64,
                    modified,
                    it.dev() as i64,
                    it.ino() as i64,
                ];
                self.answer(figures.map(i64::to_le_bytes).as_flattened())
            }
            op::LIST => {
                let names = fs::read_dir(reading(true)?)?
                    .map(|it| Ok([it?.file_name().as_bytes(), b"\0"].concat()));
                self.answer(names.collect::<io::Result<Vec<_>>>()?.concat())
            }
            op::REAL_PATH => self.answer(reading(true)?.canonicalize()?.as_os_str().as_bytes()),
            op::MAKE_FOLDER => {
                DirBuilder::new().mode(permissions(mode, 0o777)).create(changing(false)?).map(done)
            }
            op::REMOVE if changing(false)?.symlink_metadata()?.is_dir() => {
                fs::remove_dir(path).map(done)
            }
            op::REMOVE => fs::remove_file(path).map(done),
            op::RENAME => {
                let other = other.expect("it was tested above");
                grants.check(other, true, false)?;
                fs::rename(changing(false)?, other).map(done)
            }
            op::ACCESS => {
                grants.check(path, number as i32 & libc::W_OK != 0, true)?;
                let path = CString::new(bytes)?;
                // SAFETY: the path ends in a zero.
                let is_allowed = unsafe { libc::access(path.as_ptr(), number as i32) } == 0;
                if is_allowed { Ok(0) } else { Err(io::Error::last_os_error()) }
            }
            op::SET_PERMISSIONS => {
                fs::set_permissions(changing(true)?, Permissions::from_mode(mode as u32 & 0o777))
                    .map(done)
            }
            // Only `op::SET_MODIFIED` is left.
            _ => {
                let time = UNIX_EPOCH
                    + Duration::from_nanos(number.try_into().or(Err(error(libc::EINVAL)))?);
                File::open(changing(true)?)?.set_modified(time).map(done)
            }
        }
    }

    fn tell(&self, operation: i32, number: i64) -> io::Result<i64> {
        let grants = self.grants.lock();
        match operation {
            op::ENVIRONMENT => {
                let pairs = grants
                    .variables
                    .iter()
                    .map(|(name, value)| [name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat());
                self.answer(pairs.collect::<Vec<_>>().concat())
            }
            op::CURRENT_FOLDER if grants.has_files() => {
                self.answer(std::env::current_dir()?.as_os_str().as_bytes())
            }
            op::CURRENT_FOLDER => self.answer("/"),
            op::ERROR_TEXT => {
                let text = error(number as i32).to_string();
                self.answer(text.split(" (os error").next().unwrap_or_default())
            }
            op::ARCHITECTURE => self.answer(std::env::consts::ARCH),
            _ => Err(error(libc::ENOSYS)),
        }
    }
}

/// Gives the permissions that `mode` asks for. A `mode` of 0 asks for the `usual` ones.
fn permissions(mode: i64, usual: u32) -> u32 {
    if mode == 0 { usual } else { mode as u32 & 0o777 }
}

fn open(path: &Path, flags: i64, mode: u32) -> io::Result<File> {
    let has = |flag| flags & flag != 0;
    let more = [
        (CREATE, libc::O_CREAT),
        (EXCLUSIVE, libc::O_EXCL),
        (TRUNCATE, libc::O_TRUNC),
        (APPEND, libc::O_APPEND),
    ];
    let more = more.into_iter().filter(|&(flag, _)| has(flag)).map(|(_, bits)| bits).sum();
    let file = OpenOptions::new()
        .read(has(READ))
        .write(has(WRITE))
        .custom_flags(more)
        .mode(mode)
        .open(path)?;
    if file.metadata()?.is_dir() { Err(error(libc::EISDIR)) } else { Ok(file) }
}

impl Stream {
    fn act(&mut self, operation: i32, number: i64, bytes: &mut [u8]) -> io::Result<i64> {
        let size = u64::try_from(number).or(Err(error(libc::EINVAL)));
        let count = match (operation, self) {
            (op::READ, Self::File(file)) => {
                uninterrupted(|| Blocking::new(&*file).read(bytes))? as u64
            }
            (op::READ, Self::Answer(answer)) => answer.read(bytes)? as u64,
            (op::READ, Self::Reader(reader)) => uninterrupted(|| reader.read(bytes))? as u64,
            (op::WRITE, Self::File(file)) => file.write_all(bytes).map(|()| bytes.len() as u64)?,
            (op::SEEK, Self::File(file)) => {
                file.seek(size.map_or(SeekFrom::Current(0), SeekFrom::Start))?
            }
            (op::SIZE, Self::File(file)) => file.metadata()?.len(),
            (op::SIZE, Self::Answer(answer)) => answer.get_ref().len() as u64,
            (op::SET_SIZE, Self::File(file)) => file.set_len(size?).map(|()| 0)?,
            (op::SYNC, Self::File(file)) => file.sync_all().map(|()| 0)?,
            (op::AVAILABLE, Self::File(file)) => available(file)?,
            (op::AVAILABLE, _) => 0,
            _ => return Err(error(libc::ESPIPE)),
        };
        Ok(count as i64)
    }
}

fn uninterrupted(mut read: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match read() {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

/// How many bytes a read could have without waiting.
#[allow(unsafe_code)]
fn available(file: &mut File) -> io::Result<u64> {
    let (metadata, mut count) = (file.metadata()?, 0 as libc::c_int);
    if metadata.is_file() {
        return Ok(metadata.len().saturating_sub(file.stream_position()?));
    }
    // SAFETY: the request writes one `int`, or nothing if it fails.
    unsafe { libc::ioctl(file.as_raw_fd(), libc::FIONREAD, &raw mut count) };
    Ok(count as u64)
}
