//! What the entries of a class path and the URLs of a `Class-Path` header name.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

/// A jar or a folder that need not exist.
pub enum Location {
    /// `java` resolves the links in what the user lists, and leaves those in a manifest's URLs. So the
    /// URLs of this jar start from `base`, which is not always the folder of `path`.
    Jar {
        path: PathBuf,
        base: PathBuf,
    },
    Folder(PathBuf),
}

impl Location {
    pub fn of_path(path: PathBuf) -> Self {
        if path.is_dir() {
            return Self::Folder(path);
        }
        let mut base = path.canonicalize().unwrap_or_default();
        base.pop();
        Self::Jar { path, base }
    }

    /// An empty entry is the current folder, and `lib/*` stands for the jars in `lib`.
    pub fn of_entry(entry: &Path) -> Vec<Self> {
        let from_here = |path: &Path| match path.as_os_str().is_empty() {
            true => PathBuf::from("."),
            false => path.into(),
        };
        let is_wildcard = entry.file_name() == Some("*".as_ref()) && !entry.exists();
        let paths = match entry.parent() {
            Some(folder) if is_wildcard => jars_in(&from_here(folder)),
            _ => vec![from_here(entry)],
        };
        paths.into_iter().map(Self::of_path).collect()
    }

    /// `None` unless `url` names something on this machine. `base` is absolute.
    pub fn of_url(url: &str, base: &Path) -> Option<Self> {
        let url = local_path(url.split('#').next()?)?;
        let mut path = if url.starts_with('/') { PathBuf::from("/") } else { base.into() };
        for segment in url.split('/') {
            match segment {
                "" | "." => {}
                ".." => _ = path.pop(),
                name => path.push(OsStr::from_bytes(&Vec::from_iter(percent_decode_str(name)))),
            }
        }
        Some(match url.rsplit('/').next()? {
            "" | "." | ".." => Self::Folder(path),
            _ => Self::Jar { base: path.parent()?.into(), path },
        })
    }

    /// What two locations share if they give the same classes. `None` if it is not there.
    pub fn identity(&self) -> Option<(PathBuf, PathBuf)> {
        let real = |path: &Path| path.canonicalize().ok();
        match self {
            Self::Jar { path, base } if path.is_file() => real(path).zip(real(base)),
            Self::Folder(path) if path.is_dir() => Some((real(path)?, PathBuf::new())),
            _ => None,
        }
    }
}

/// `java` promises no order, so that of the names makes an import repeatable.
fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    let is_jar = |path: &PathBuf| {
        [b".jar", b".JAR"].iter().any(|end| path.as_os_str().as_bytes().ends_with(*end))
    };
    let mut jars: Vec<_> = files.filter(is_jar).collect();
    jars.sort();
    jars
}

/// The URL without its scheme and its host, if it has a path and those are this machine's.
fn local_path(url: &str) -> Option<&str> {
    let is_scheme = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let url = match url.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        Some((scheme, rest)) => scheme.eq_ignore_ascii_case("file").then_some(rest)?,
        None => url,
    };
    let Some(from_host) = url.strip_prefix("//") else {
        return (!url.is_empty()).then_some(url);
    };
    let (host, path) = from_host.split_at(from_host.find('/')?);
    (host.is_empty() || host.eq_ignore_ascii_case("localhost")).then_some(path)
}
