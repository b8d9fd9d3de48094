//! Picks the files of the class path that a module carries, and notes those that it must not call absent.

use super::{ClassPath, Root};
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
        for root in &self.roots {
            let own: IndexSet<_> = match root {
                Root::Jar(jar) => jar.resources().into_iter().collect(),
                Root::Folder(folder) => {
                    let beside = |package| names.iter().map(move |name| format!("{package}{name}"));
                    let paths = self.packages.iter().flat_map(beside);
                    let mut own: IndexSet<_> = paths.filter(|path| folder.has_file(path)).collect();
                    for file in folder.resources() {
                        if is_of_bundle(&file, &bundles) {
                            own.insert(file);
                        } else if !own.contains(&file) {
                            notes.push(left_out(&file));
                        }
                    }
                    own
                }
            };
            let later = own.into_iter().filter(|entry| !taken.insert(entry.clone()));
            notes.extend(later.map(|entry| left_out(&entry)));
        }
        for name in &bundles {
            notes.extend(self.read(&format!("{name}.class"))?.map(|_| bundle_class(name)));
        }
        taken.extend(names.into_iter().filter(|name| name.ends_with(".class")).map(String::from));
        let read = |entry: String| {
            Ok(self.read(&entry)?.map_or_else(|| absent(&entry), |it| (entry.clone(), it.bytes)))
        };
        taken.into_iter().map(read).chain(notes.into_iter().map(Ok)).collect()
    }
}

/// Whether `file` has the properties of one of `bundles`, for any locale.
fn is_of_bundle(file: &str, bundles: &IndexSet<String>) -> bool {
    file.strip_suffix(".properties").is_some_and(|stem| {
        let ends = stem.match_indices('_').map(|(at, _)| at);
        ends.chain([stem.len()]).any(|end| bundles.contains(&stem[..end]))
    })
}

/// The resource that stands for a class, or a class file, which is not there. No file's name has a zero in it.
pub fn absent(name: &str) -> Resource {
    (format!("\0{name}"), Vec::new())
}

/// The same for a file that is there, but not in the module.
fn left_out(name: &str) -> Resource {
    (format!("\0\0{name}"), Vec::new())
}

/// The same for a class that the name of a bundle would find.
fn bundle_class(name: &str) -> Resource {
    (format!("\0\0\0{name}"), Vec::new())
}
