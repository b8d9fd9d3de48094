//! The file in which `perf` looks up the addresses that it meets in anonymous memory.
//!
//! Its path is fixed, in a folder that every user can write to. So nothing that is already there is
//! opened: it may be a link to another file, a pipe, or the map of an earlier process of this id.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::Error;

/// All the programs of a process share one map.
static MAP: Mutex<Option<File>> = Mutex::new(None);

pub fn append(lines: &str) -> Result<(), Error> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let mut map = MAP.lock().unwrap_or_else(PoisonError::into_inner);
    append_to(&mut map, path.as_ref(), lines)
        .map_err(|cause| Error::System(format!("cannot write the perf map {path}: {cause}")))
}

fn append_to(map: &mut Option<File>, path: &Path, lines: &str) -> io::Result<()> {
    // The file may have been deleted since, or this process forked from the one that made it.
    let file = match map.take().filter(|file| is_at(file, path)) {
        Some(file) => file,
        None => replace(path)?,
    };
    map.insert(file).write_all(lines.as_bytes())
}

fn is_at(file: &File, path: &Path) -> bool {
    let identity = |found: fs::Metadata| (found.dev(), found.ino());
    matches!((file.metadata().map(identity), path.symlink_metadata().map(identity)),
        (Ok(open), Ok(named)) if open == named)
}

fn replace(path: &Path) -> io::Result<File> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        // If something has taken the name again, this fails. It follows no link.
        _ => File::options().create_new(true).append(true).mode(0o644).open(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_has_the_name_is_replaced_and_never_written() {
        let plants: [fn(&Path, &Path) -> io::Result<()>; 4] = [
            |_, map| fs::write(map, "stale\n"),
            |other, map| fs::hard_link(other, map),
            |other, map| std::os::unix::fs::symlink(other, map),
            |other, map| std::os::unix::fs::symlink(other.with_extension("absent"), map),
        ];
        let folder = tempfile::tempdir().unwrap();
        let (other, path) = (folder.path().join("other"), folder.path().join("map"));
        fs::write(&other, "precious").unwrap();
        // From the second round on, the name is taken from under a map that is open.
        let mut map = None;
        for plant in plants {
            plant(&other, &path).unwrap();
            append_to(&mut map, &path, "first\n").unwrap();
            append_to(&mut map, &path, "second\n").unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), "first\nsecond\n");
            fs::remove_file(&path).unwrap();
        }
        assert_eq!(fs::read_to_string(&other).unwrap(), "precious");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
