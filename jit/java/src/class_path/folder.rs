//! A folder of classes.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::contents::Contents;
use crate::Error;

pub struct Folder {
    root: PathBuf,
    /// The path of the package that `root` holds. It is empty or ends in a slash.
    package: String,
}

impl Folder {
    pub fn new(root: PathBuf) -> Self {
        Self { root, package: String::new() }
    }

    /// The folder that `file` was compiled into. If the file has left its package's folders, its own.
    pub fn around(file: &Path, class: &str) -> Self {
        let mut root = match file.parent() {
            Some(folder) if folder != Path::new("") => folder.to_path_buf(),
            _ => PathBuf::from("."),
        };
        let Some((package, _)) = class.rsplit_once('.') else { return Self::new(root) };
        let package = package.replace('.', "/") + "/";
        if !root.canonicalize().is_ok_and(|folder| folder.ends_with(&package)) {
            return Self { root, package };
        }
        root.extend(package.matches('/').map(|_| ".."));
        Self::new(root)
    }

    fn file(&self, entry: &str) -> Option<PathBuf> {
        let path = entry.strip_prefix(&self.package).map(|rest| self.root.join(rest));
        path.filter(|path| path.is_file())
    }

    pub fn has_file(&self, entry: &str) -> bool {
        self.file(entry).is_some()
    }

    pub fn read(&self, entry: &str) -> Result<Option<Contents>, Error> {
        self.file(entry).map(|path| Contents::of(&path)).transpose()
    }

    /// Links to folders are not followed, since they can form a cycle.
    pub fn entries(&self) -> Result<Vec<String>, Error> {
        let from_root =
            |path: &Path| path.strip_prefix(&self.root).unwrap_or(path).display().to_string();
        let files = WalkDir::new(&self.root).into_iter().map(|file| Ok(from_root(file?.path())));
        let unreadable = |cause| Error::Unreadable { file: self.root.display().to_string(), cause };
        files.collect::<Result<_, _>>().map_err(unreadable)
    }
}
