//! Finds class files: in the library first, then in the input.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::Error;
use crate::bytecode::{self, ClassFile};

const LIBRARY: &[u8] = include_bytes!("../library/library.jar");

/// A jar can expand a thousandfold, so these limit what is read from it, whatever it claims.
const MOST_FILE_BYTES: u64 = 16 << 20;
const MOST_TOTAL_BYTES: u64 = 512 << 20;

pub struct ClassPath {
    input: String,
    library: Jar<Cursor<&'static [u8]>>,
    source: Source,
    /// The class that the input names, if it is a single file.
    named_class: Option<String>,
    bytes_read: u64,
}

enum Source {
    Jar(Jar<BufReader<File>>),
    /// `root` holds the package whose path is `package`, which is empty or ends in a slash.
    Folder {
        root: PathBuf,
        package: String,
    },
}

/// The contents of a file, and what messages call it.
struct Found {
    file: String,
    bytes: Vec<u8>,
}

impl Found {
    fn read(file: String, reader: io::Result<impl Read>) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        match reader.and_then(|reader| reader.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)) {
            Err(cause) => Err(Error::Unreadable { file, cause }),
            Ok(length) if length as u64 > MOST_FILE_BYTES => {
                let limit = format!("a file may have {} MiB", MOST_FILE_BYTES >> 20);
                Err(Error::TooLarge { file, limit })
            }
            Ok(_) => Ok(Self { file, bytes }),
        }
    }

    fn at(path: &Path) -> Result<Self, Error> {
        Self::read(path.display().to_string(), File::open(path))
    }

    fn decode(&self) -> Result<ClassFile, Error> {
        bytecode::decode(&self.file, &self.bytes)
    }
}

struct Jar<R> {
    name: String,
    archive: ZipArchive<R>,
}

impl<R: Read + Seek> Jar<R> {
    fn open(name: &str, reader: io::Result<R>) -> Result<Self, Error> {
        match reader.and_then(|reader| Ok(ZipArchive::new(reader)?)) {
            Ok(archive) => Ok(Self { name: name.into(), archive }),
            Err(cause) => Err(Error::Unreadable { file: name.into(), cause }),
        }
    }

    fn read(&mut self, entry: &str) -> Result<Option<Found>, Error> {
        match self.archive.by_name(entry) {
            Err(ZipError::FileNotFound) => Ok(None),
            reader => {
                let file = format!("{entry} in {}", self.name);
                Found::read(file, reader.map_err(io::Error::from)).map(Some)
            }
        }
    }
}

impl ClassPath {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let input = path.display().to_string();
        let mut named_class = None;
        let source = if path.is_dir() {
            Source::Folder { root: path.into(), package: String::new() }
        } else if path.extension().is_some_and(|extension| extension == "class") {
            let class = named_class.insert(Found::at(path)?.decode()?.class.name.to_string());
            Source::around(path, class)
        } else {
            Source::Jar(Jar::open(&input, File::open(path).map(BufReader::new))?)
        };
        let library = Jar::open("the class library", Ok(Cursor::new(LIBRARY)))?;
        Ok(Self { input, library, source, named_class, bytes_read: 0 })
    }

    pub fn input(&self) -> &str {
        &self.input
    }

    pub fn find(&mut self, class: &str) -> Result<Option<ClassFile>, Error> {
        let entry = class.replace('.', "/") + ".class";
        let from_library = self.library.read(&entry)?;
        let is_library = from_library.is_some();
        let Some(found) = from_library.map_or_else(|| self.read(&entry), |it| Ok(Some(it)))? else {
            return Ok(None);
        };
        let mut decoded = found.decode()?;
        decoded.class.is_library = is_library;
        Ok((*decoded.class.name == *class).then_some(decoded))
    }

    /// The class to start from when the user names none.
    pub fn main_class(&mut self) -> Result<String, Error> {
        if let Some(class) = self.named_class.clone() {
            return Ok(class);
        }
        let manifest = self.read("META-INF/MANIFEST.MF")?;
        if let Some(class) = manifest.and_then(|it| manifest_main_class(&it.bytes)) {
            return Ok(class);
        }
        let mut classes = Vec::new();
        for entry in self.class_entries()? {
            let Some(found) = self.read(&entry)? else { continue };
            let class = found.decode()?.class;
            classes.extend(class.main().map(|_| class.name.to_string()));
        }
        match classes.len() {
            0 => Err(Error::NoMain { place: self.input.clone() }),
            1 => Ok(classes.remove(0)),
            _ => Err(Error::SeveralMains { input: self.input.clone(), classes }),
        }
    }

    fn read(&mut self, entry: &str) -> Result<Option<Found>, Error> {
        let found = match &mut self.source {
            Source::Jar(jar) => jar.read(entry)?,
            Source::Folder { root, package } => {
                let path = entry.strip_prefix(&**package).map(|rest| root.join(rest));
                path.filter(|path| path.is_file()).map(|path| Found::at(&path)).transpose()?
            }
        };
        self.bytes_read += found.as_ref().map_or(0, |it| it.bytes.len() as u64);
        if self.bytes_read > MOST_TOTAL_BYTES {
            let limit = format!("its classes may have {} MiB in all", MOST_TOTAL_BYTES >> 20);
            return Err(Error::TooLarge { file: self.input.clone(), limit });
        }
        Ok(found)
    }

    fn class_entries(&self) -> Result<Vec<String>, Error> {
        let mut entries = match &self.source {
            Source::Jar(jar) => jar.archive.file_names().map(String::from).collect(),
            Source::Folder { root, .. } => files_under(root)
                .map_err(|cause| Error::Unreadable { file: self.input.clone(), cause })?,
        };
        entries.retain(|entry| entry.ends_with(".class") && !entry.starts_with("META-INF/"));
        entries.sort();
        Ok(entries)
    }
}

impl Source {
    /// The folder that `file` was compiled into. If the file has left its package's folders, its own.
    fn around(file: &Path, class: &str) -> Self {
        let mut root = match file.parent() {
            Some(folder) if folder != Path::new("") => folder.to_path_buf(),
            _ => PathBuf::from("."),
        };
        let Some((package, _)) = class.rsplit_once('.') else {
            return Self::Folder { root, package: String::new() };
        };
        let package = package.replace('.', "/") + "/";
        if !root.canonicalize().is_ok_and(|folder| folder.ends_with(&package)) {
            return Self::Folder { root, package };
        }
        root.extend(package.matches('/').map(|_| ".."));
        Self::Folder { root, package: String::new() }
    }
}

/// Their paths from `root`. Links to folders are not followed, since they can form a cycle.
fn files_under(root: &Path) -> io::Result<Vec<String>> {
    let from_root = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    WalkDir::new(root).into_iter().map(|entry| Ok(from_root(entry?.path()))).collect()
}

fn manifest_main_class(manifest: &[u8]) -> Option<String> {
    // A line that starts with a space continues the one before it.
    let text = String::from_utf8_lossy(manifest).replace("\r\n", "\n").replace("\n ", "");
    let class = text.lines().find_map(|line| line.strip_prefix("Main-Class:"))?;
    Some(class.trim().replace('/', "."))
}

#[test]
fn a_manifest_may_wrap_its_main_class() {
    let manifest = b"Manifest-Version: 1.0\r\nMain-Class: a.very.lo\r\n ng.Main\r\n\r\n";
    assert_eq!(manifest_main_class(manifest).as_deref(), Some("a.very.long.Main"));
    assert_eq!(manifest_main_class(b"Manifest-Version: 1.0\n"), None);
}
