//! Finds class files as `java` does: in the library, then in the input, then in each entry of the class
//! path. What a jar's `Class-Path` names comes straight after that jar.

mod container;
mod folder;
mod location;
mod resources;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use self::container::Container;
pub use self::folder::Folder;
use self::location::Location;
pub use self::resources::Note;
use crate::Error;
use crate::archive::{Contents, Jar, MANIFEST, Manifest, entry_of};
use crate::bytecode::{self, ClassFile};
use crate::library::{Library, LibraryReader};
use crate::ordered::IndexSet;

const MOST_TOTAL_BYTES: usize = 512 << 20;
const MOST_MANIFEST_URLS: usize = 65_536;
/// A process may usually have only 1,024 files open.
const MOST_OPEN_JARS: usize = 128;

pub struct ClassPath {
    /// What messages call the class path.
    name: String,
    pub library: LibraryReader,
    /// They are in the order of the search. The input, if there is one, is the first.
    containers: Vec<Container>,
    /// The class that the input is, or that its manifest names.
    named_class: Option<String>,
    /// Why each file that is there, but is no readable jar, was left out.
    pub skipped: Vec<Error>,
    /// The folders of the classes that were read, each with its last slash, and the top one.
    packages: IndexSet<String>,
    bytes_read: usize,
    urls_read: usize,
}

impl ClassPath {
    pub fn open(
        input: Option<&Path>,
        entries: &[PathBuf],
        library: &Library,
    ) -> Result<Self, Error> {
        let mut class_path = Self {
            name: describe(input, entries),
            library: LibraryReader::open(library)?,
            containers: Vec::new(),
            named_class: None,
            skipped: Vec::new(),
            packages: [String::new()].into_iter().collect(),
            bytes_read: 0,
            urls_read: 0,
        };
        let mut locations = input.map_or(Ok(Vec::new()), |input| class_path.add_input(input))?;
        locations.extend(entries.iter().flat_map(|entry| Location::of_entry(entry)));
        class_path.add_all(locations)?;
        Ok(class_path)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn find(&mut self, class: &str) -> Result<Option<ClassFile>, Error> {
        let entry = entry_of(class);
        let decoded = match self.library.find(class)? {
            Some(found) => Some(found),
            None => {
                let found = self.read(&entry)?;
                let package = &entry[..entry.rfind('/').map_or(0, |slash| slash + 1)];
                self.packages.extend(found.as_ref().map(|_| package.to_owned()));
                found.map(Contents::decode).transpose()?
            }
        };
        Ok(decoded.filter(|it| *it.class.name == *class))
    }

    /// The release of Java that a class of the program was compiled for.
    pub fn release_of(&mut self, class: &str) -> Result<Option<u16>, Error> {
        Ok(self.read(&entry_of(class))?.and_then(|file| bytecode::release_of(&file.bytes)))
    }

    /// Fails unless `class` is there. A jar that was left out is then the likely cause.
    pub fn require(&mut self, class: &str) -> Result<(), Error> {
        match self.find(class)? {
            Some(_) => Ok(()),
            None if !self.skipped.is_empty() => Err(self.skipped.remove(0)),
            None => Err(Error::NoClass { input: self.name.clone(), class: class.into() }),
        }
    }

    /// The class of the input to start from when the user names none.
    pub fn main_class(&mut self) -> Result<String, Error> {
        if let Some(class) = self.named_class.clone() {
            return Ok(class);
        }
        // `java` ignores a folder's manifest, but that of an unpacked jar still tells where to start.
        if let Some(Container::Folder(folder)) = self.containers.first()
            && let Some(manifest) = folder.read(MANIFEST)?
            && let Some(class) = Manifest::parse(&manifest.bytes).main_class
        {
            return Ok(class);
        }
        let (mut classes, mut others) = (Vec::new(), Vec::new());
        for entry in self.classes_of_input()? {
            let Some(found) = self.read(&entry)? else { continue };
            let class = found.decode()?.class;
            match class.main() {
                Some(main) if main.is_static() && !main.signature.params.is_empty() => {
                    classes.push(class.name.to_string());
                }
                Some(_) => others.push(class.name.to_string()),
                None => {}
            }
        }
        // Beside a `static main(String[])`, a `main` of the newer kinds is likely an ordinary method.
        if classes.is_empty() {
            classes = others;
        }
        match classes.len() {
            0 => Err(Error::NoMain { place: self.name.clone() }),
            1 => Ok(classes.remove(0)),
            _ => Err(Error::SeveralMains { input: self.name.clone(), classes }),
        }
    }

    /// Gives what the input's manifest names. Unlike an entry of the class path, the input must be readable.
    fn add_input(&mut self, input: &Path) -> Result<Vec<Location>, Error> {
        match Location::of_path(input.into()) {
            Location::Folder(path) => self.containers.push(Container::Folder(Folder::new(path))),
            _ if input.extension().is_some_and(|extension| extension == "class") => {
                let class = Contents::of(input)?.decode()?.class.name.to_string();
                self.containers.push(Container::Folder(Folder::around(input, &class)));
                self.named_class = Some(class);
            }
            Location::Jar { path, base } => {
                let manifest = self.add_jar(Jar::open(&path)?)?;
                self.named_class.clone_from(&manifest.main_class);
                return self.named_by(&manifest, &base);
            }
        }
        Ok(Vec::new())
    }

    fn add_all(&mut self, mut pending: Vec<Location>) -> Result<(), Error> {
        let mut seen = HashSet::new();
        pending.reverse();
        while let Some(location) = pending.pop() {
            if !location.identity().is_some_and(|identity| seen.insert(identity)) {
                continue;
            }
            match location {
                Location::Folder(path) => {
                    self.containers.push(Container::Folder(Folder::new(path)))
                }
                Location::Jar { path, base } => match Jar::open(&path) {
                    Ok(jar) => {
                        let manifest = self.add_jar(jar)?;
                        pending.extend(self.named_by(&manifest, &base)?.into_iter().rev());
                    }
                    Err(error) => self.skipped.push(error),
                },
            }
        }
        Ok(())
    }

    fn add_jar(&mut self, mut jar: Jar) -> Result<Manifest, Error> {
        let bytes = jar.read(MANIFEST)?.map(|contents| contents.bytes).unwrap_or_default();
        self.count(&bytes)?;
        let manifest = Manifest::parse(&bytes);
        if manifest.is_multi_release {
            jar.use_versions();
        }
        if self.containers.len() >= MOST_OPEN_JARS {
            jar.close();
        }
        self.containers.push(Container::Jar(jar));
        Ok(manifest)
    }

    fn named_by(&mut self, manifest: &Manifest, base: &Path) -> Result<Vec<Location>, Error> {
        let urls = manifest.class_path.split_ascii_whitespace();
        self.urls_read += urls.clone().count();
        if self.urls_read > MOST_MANIFEST_URLS {
            let limit = format!("manifests may name {MOST_MANIFEST_URLS} jars and folders in all");
            return Err(Error::TooLarge { file: self.name.clone(), limit });
        }
        Ok(urls.filter_map(|url| Location::of_url(url, base)).collect())
    }

    fn read(&mut self, entry: &str) -> Result<Option<Contents>, Error> {
        let read = |container: &mut Container| container.read(entry).transpose();
        let Some(found) = self.containers.iter_mut().find_map(read).transpose()? else {
            return Ok(None);
        };
        self.count(&found.bytes)?;
        Ok(Some(found))
    }

    fn count(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.bytes_read += bytes.len();
        if self.bytes_read > MOST_TOTAL_BYTES {
            let limit = format!("its classes may have {} MiB in all", MOST_TOTAL_BYTES >> 20);
            return Err(Error::TooLarge { file: self.name.clone(), limit });
        }
        Ok(())
    }

    fn classes_of_input(&self) -> Result<Vec<String>, Error> {
        let mut entries = match self.containers.first() {
            Some(Container::Jar(jar)) => jar.class_entries(),
            Some(Container::Folder(folder)) => folder.entries()?,
            None => Vec::new(),
        };
        entries.retain(|entry| {
            entry.ends_with(".class")
                && !entry.starts_with("META-INF/")
                && !Path::new(entry).ends_with("module-info.class")
        });
        entries.sort();
        Ok(entries)
    }
}

fn describe(input: Option<&Path>, entries: &[PathBuf]) -> String {
    let list: Vec<_> = entries.iter().map(|entry| entry.to_string_lossy()).collect();
    match input {
        Some(input) if list.is_empty() => input.display().to_string(),
        Some(input) => format!("{} with the class path `{}`", input.display(), list.join(":")),
        None => format!("the class path `{}`", list.join(":")),
    }
}

/// An import trusts the library, and decodes its methods late. That rests on this test.
#[test]
fn the_library_passes_every_check_and_decodes_the_same_without_them() {
    let describe = |file: ClassFile| {
        let mut lines = Vec::new();
        for class in file.lambdas.iter().chain([&file.class]) {
            for it in &class.fields {
                lines.push(format!("{} {:?} {:?}", it.symbol, it.flags, it.constant));
            }
            for it in &class.methods {
                let code = it.code.as_ref().map(|code| (&code.instructions, &code.lines));
                lines.push(format!("{} {code:?}", it.symbol));
            }
        }
        lines
    };
    let mut library = crate::library::built_in_jar().unwrap();
    assert!(library.class_entries().len() > 100);
    for entry in library.class_entries() {
        let [checked, trusted] = [(); 2].map(|()| library.read(&entry).unwrap().unwrap());
        let (checked, trusted) =
            (checked.decode(), trusted.decode_as(crate::bytecode::Origin::Unbar));
        assert_eq!(describe(checked.unwrap()), describe(trusted.unwrap()), "{entry}");
    }
}
