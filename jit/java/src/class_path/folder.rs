//! A folder of classes.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::Error;
use crate::archive::Contents;

/// A class path may name a folder that holds far more than a program.
const MOST_LISTED: usize = 10_000;

pub struct Folder {
    root: PathBuf,
    /// The path of the package that `root` holds. It is empty or ends in a slash.
    package: String,
}

impl Folder {
    pub fn new(root: PathBuf) -> Self {
        Self { root, package: String::new() }
    }

    /// The folder that `file` was compiled into. If the file has left its package's folders, this is
    /// the folder that it is in.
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

    /// The files that are no classes, without hidden ones and what cannot be read.
    pub fn resources(&self) -> Vec<String> {
        let walk = WalkDir::new(&self.root).min_depth(1).sort_by_file_name().into_iter();
        let visible = walk.filter_entry(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
        let files = visible.take(MOST_LISTED).flatten().filter(|it| it.path().is_file());
        let entry = |path: &Path| {
            Some(self.package.clone() + path.strip_prefix(&self.root).ok()?.to_str()?)
        };
        files.filter_map(|it| entry(it.path())).filter(|it| !it.ends_with(".class")).collect()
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
