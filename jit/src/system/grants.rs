//! What an embedder lets a program reach.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

/// The files, environment and input that a program can reach through
/// [`@unbar.system`](crate::VmBuilder::grants). The default is none at all.
///
/// ```
/// let grants = unbar::Grants::default().read("data").write("/tmp/out").input(&b"12\n"[..]);
/// ```
#[derive(Default)]
pub struct Grants {
    /// Each granted file or folder comes with whether it may be changed.
    trees: Vec<(PathBuf, bool)>,
    pub(super) variables: Vec<(OsString, OsString)>,
    pub(super) input: Input,
}

#[derive(Default)]
pub(super) enum Input {
    #[default]
    Empty,
    OfProcess,
    Reader(Box<dyn Read + Send>),
}

impl Grants {
    /// All that this process has: every file, its standard input, and a copy of its environment as
    /// that is now.
    pub fn all() -> Self {
        Self {
            trees: vec![("/".into(), true)],
            variables: env::vars_os().collect(),
            input: Input::OfProcess,
        }
    }

    /// Lets it read a file, or a folder with all that is in it. A link counts as the place that it leads to.
    #[must_use]
    pub fn read(mut self, path: impl Into<PathBuf>) -> Self {
        self.trees.push((path.into(), false));
        self
    }

    /// As [`read`](Self::read), and lets it make, change and remove files there.
    #[must_use]
    pub fn write(mut self, path: impl Into<PathBuf>) -> Self {
        self.trees.push((path.into(), true));
        self
    }

    /// Adds a variable to its environment.
    #[must_use]
    pub fn variable(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Its standard input, which is otherwise empty.
    #[must_use]
    pub fn input(mut self, input: impl Read + Send + 'static) -> Self {
        self.input = Input::Reader(Box::new(input));
        self
    }

    /// Refuses a path that is not granted. Without `follows`, a link that ends it is the place itself.
    pub(super) fn check(&self, path: &Path, changes: bool, follows: bool) -> io::Result<()> {
        let mut trees = self.trees.iter().filter(|(_, is_writable)| *is_writable || !changes);
        let is_inside = |(tree, _): &(PathBuf, bool)| {
            let both = || real_place(path, follows).zip(real_place(tree, true));
            tree == Path::new("/") || both().is_some_and(|(place, tree)| place.starts_with(tree))
        };
        let is_granted = trees.any(is_inside);
        if is_granted { Ok(()) } else { Err(io::Error::from_raw_os_error(libc::EACCES)) }
    }

    pub(super) fn has_limits(&self) -> bool {
        !self.trees.contains(&("/".into(), true))
    }

    pub(super) fn has_files(&self) -> bool {
        !self.trees.is_empty()
    }
}

/// Where a path leads, though its end need not exist. `None` if that cannot be told, as for a link to nothing.
fn real_place(path: &Path, follows: bool) -> Option<PathBuf> {
    // This is asked first, since `absolute` drops a final `/.`.
    let has_slash = ends_in_slash(path);
    let path = std::path::absolute(path).ok()?;
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !(has_slash || follows && path.is_symlink()) => {
            Some(real_place(parent, true)?.join(name))
        }
        _ => path.canonicalize().ok(),
    }
}

/// The system follows a link that has a slash after it, though `Path` drops that slash.
fn ends_in_slash(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.ends_with(b"/") || bytes.ends_with(b"/.")
}

impl fmt::Debug for Grants {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Grants").field("trees", &self.trees).finish_non_exhaustive()
    }
}
