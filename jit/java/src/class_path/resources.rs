//! Picks the files of the class path that a module carries as resources. It notes those that it leaves
//! out, so that the program is not told that they do not exist.

use super::{ClassPath, Container};
use crate::Error;
use crate::ordered::IndexSet;

type Resource = (String, Vec<u8>);

impl ClassPath {
    /// A jar gives all its files that are no classes. A folder may hold anything, so it gives only those
    /// whose path ends in one of `names`, beside a class that was read or at its top. A name may also be
    /// that of a resource bundle.
    pub fn resources(&mut self, names: &IndexSet<String>) -> Result<Vec<Resource>, Error> {
        let is_plain = |name: &&str| {
            name.split('/').all(|part| !["", ".", ".."].contains(&part)) && !name.contains('\0')
        };
        let names: Vec<_> =
            names.iter().map(|name| name.trim_start_matches('/')).filter(is_plain).collect();
        let bundles = names.iter().filter(|name| !name.contains(' '));
        let bundles: IndexSet<_> = bundles.map(|name| name.replace('.', "/")).collect();
        let (mut taken, mut notes) = (IndexSet::default(), Vec::new());
        for container in &self.containers {
            let own: IndexSet<_> = match container {
                Container::Jar(jar) => jar.resources().into_iter().collect(),
                Container::Folder(folder) => {
                    let beside = |package| names.iter().map(move |name| format!("{package}{name}"));
                    let paths = self.packages.iter().flat_map(beside);
                    let mut own: IndexSet<_> = paths.filter(|path| folder.has_file(path)).collect();
                    for file in folder.resources() {
                        if is_of_bundle(&file, &bundles) {
                            own.insert(file);
                        } else if !own.contains(&file) {
                            notes.push(Note::LeftOut.about(&file));
                        }
                    }
                    own
                }
            };
            let later = own.into_iter().filter(|entry| !taken.insert(entry.clone()));
            notes.extend(later.map(|entry| Note::LeftOut.about(&entry)));
        }
        let classes = bundles.iter().filter(|name| self.has_file(&format!("{name}.class")));
        notes.extend(classes.map(|name| Note::BundleClass.about(name)));
        taken.extend(names.into_iter().filter(|name| name.ends_with(".class")).map(String::from));
        let read = |entry: String| {
            Ok(self
                .read(&entry)?
                .map_or_else(|| Note::Absent.about(&entry), |it| (entry.clone(), it.bytes)))
        };
        taken.into_iter().map(read).chain(notes.into_iter().map(Ok)).collect()
    }

    fn has_file(&self, entry: &str) -> bool {
        self.containers.iter().any(|container| container.has_file(entry))
    }
}

/// Whether `file` has the properties of one of `bundles`, for any locale.
fn is_of_bundle(file: &str, bundles: &IndexSet<String>) -> bool {
    file.strip_suffix(".properties").is_some_and(|stem| {
        let ends = stem.match_indices('_').map(|(at, _)| at);
        ends.chain([stem.len()]).any(|end| bundles.contains(&stem[..end]))
    })
}

/// What a module knows of a name that it has no file for. `Resources.java` looks these up.
#[derive(Clone, Copy, Debug)]
pub enum Note {
    /// No class, or no class file, has that name.
    Absent,
    /// The file is on the class path, but not in the module.
    LeftOut,
    /// The name of a bundle would find a class.
    BundleClass,
}

impl Note {
    /// A note is an empty resource. No file's name has a zero in it.
    pub fn about(self, name: &str) -> Resource {
        (format!("{self:?}\0{name}"), Vec::new())
    }
}
