//! A jar, as the newest release that can be imported sees it.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::contents::Contents;
use super::manifest::MANIFEST;
use crate::Error;
use crate::error::NEWEST_RELEASE;

const VERSIONS: &str = "META-INF/versions/";
/// The JAR specification starts at 9, but `java` takes the entries for 8 too.
const OLDEST_VERSION: u16 = 8;

trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

type Archive = ZipArchive<Box<dyn Source>>;

pub struct Jar {
    path: PathBuf,
    /// Where the archive has each file.
    entries: HashMap<String, usize>,
    /// `None` if the file is opened again for each entry.
    archive: Option<Archive>,
}

impl Jar {
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(path, open_archive(path)?))
    }

    pub fn in_memory(name: &str, bytes: &'static [u8]) -> Result<Self, Error> {
        let archive = Archive::new(Box::new(Cursor::new(bytes)));
        let unreadable = |cause| Error::Unreadable { file: name.into(), cause };
        Ok(Self::new(name.as_ref(), archive.map_err(io::Error::from).map_err(unreadable)?))
    }

    fn new(path: &Path, archive: Archive) -> Self {
        let entry = |index| match archive.name_for_index(index)? {
            name if name.eq_ignore_ascii_case(MANIFEST) => Some((MANIFEST.into(), index)),
            name => (!name.ends_with('/')).then(|| (name.into(), index)),
        };
        let entries = (0..archive.len()).filter_map(entry).collect();
        Self { path: path.into(), entries, archive: Some(archive) }
    }

    /// Lets the newest version of each class stand for it.
    pub fn use_versions(&mut self) {
        let versioned = |(entry, &index): (&String, _)| {
            let (digits, name) = entry.strip_prefix(VERSIONS)?.split_once('/')?;
            let version = (OLDEST_VERSION..=NEWEST_RELEASE).find(|it| it.to_string() == digits)?;
            Some((version, name.to_owned(), index))
        };
        let mut versions: Vec<_> = self.entries.iter().filter_map(versioned).collect();
        versions.sort();
        self.entries.extend(versions.into_iter().map(|(_, name, index)| (name, index)));
    }

    /// Gives up its file descriptor.
    pub fn close(&mut self) {
        self.archive = None;
    }

    pub fn has_file(&self, entry: &str) -> bool {
        self.entries.contains_key(entry)
    }

    pub fn read(&mut self, entry: &str) -> Result<Option<Contents>, Error> {
        let Some(&index) = self.entries.get(entry) else { return Ok(None) };
        let archive = match &mut self.archive {
            Some(archive) => archive,
            None => &mut open_archive(&self.path)?,
        };
        let name = archive.name_for_index(index).unwrap_or(entry);
        let file = format!("{name} in {}", self.path.display());
        Contents::read(file, archive.by_index(index).map_err(io::Error::from)).map(Some)
    }

    pub fn class_entries(&self) -> Vec<String> {
        self.entries.keys().filter(|name| name.ends_with(".class")).cloned().collect()
    }

    /// The files that are no classes, in the order of their names.
    pub fn resources(&self) -> BTreeSet<String> {
        self.entries.keys().filter(|name| !name.ends_with(".class")).cloned().collect()
    }
}

fn open_archive(path: &Path) -> Result<Archive, Error> {
    let open = || Ok(Archive::new(Box::new(BufReader::new(File::open(path)?)))?);
    open().map_err(|cause| Error::Unreadable { file: path.display().to_string(), cause })
}
