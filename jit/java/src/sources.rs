//! Finds the source files that the positions of an imported module name.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Library;
use crate::archive::Jar;
use crate::class_path::{Container, Folder};

/// Where projects keep their sources, from the folder of their classes or from one above it.
const USUAL_FOLDERS: [&str; 3] = ["", "src", "src/main/java"];
/// Gradle's `build/classes/java/main` is the deepest.
const MOST_LEVELS_UP: usize = 4;

/// Folders and archives that may have Java source, in the order in which they are searched.
#[derive(Default)]
pub struct Sources {
    /// Each comes with the prefix of its packages' paths.
    roots: Vec<(Container, &'static str)>,
}

impl Sources {
    /// Adds a folder, a jar or a zip whose top is the root of the packages. What cannot be read is left out.
    pub fn add(&mut self, path: &Path) {
        if path.is_dir() {
            self.roots.push((Container::Folder(Folder::new(path.into())), ""));
        } else {
            self.roots.extend(Jar::open(path).ok().map(|jar| (Container::Jar(jar), "")));
        }
    }

    /// Adds the usual places for the source of a class file, a jar or a folder of classes: itself, the
    /// `-sources.jar` beside it, and the folders above it with their `src` and `src/main/java`.
    pub fn add_near(&mut self, classes: &Path) {
        let Ok(classes) = fs::canonicalize(classes) else { return };
        if classes.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar")) {
            let mut beside = classes.with_extension("").into_os_string();
            beside.push("-sources.jar");
            [&classes, &PathBuf::from(beside)].into_iter().for_each(|jar| self.add(jar));
        }
        let is_class_file = classes.extension().is_some_and(|end| end == "class");
        // A class file is as many levels down as its package has parts.
        let levels = if is_class_file { usize::MAX } else { MOST_LEVELS_UP + 1 };
        for folder in classes.ancestors().filter(|it| it.is_dir()).take(levels) {
            let roots = USUAL_FOLDERS.map(|usual| folder.join(usual)).into_iter();
            roots.filter(|root| root.is_dir()).for_each(|root| self.add(&root));
        }
    }

    /// Adds the `lib/src.zip` of a JDK, if it has one.
    pub fn add_library(&mut self, library: &Library) {
        let Library::Jdk(jdk) = library else { return };
        let archive = Jar::open(&jdk.home().join("lib/src.zip"));
        self.roots.extend(archive.ok().map(|jar| (Container::Jar(jar), "java.base/")));
    }

    /// The path from a root to the file of a position in `function`, as in `java/util/HashMap.java`.
    pub fn path_of(function: &str, file: &str) -> String {
        let member = function.split(['(', '<']).next().unwrap_or_default();
        let package = member.rsplitn(3, '.').nth(2);
        package
            .map_or_else(|| file.into(), |package| format!("{}/{file}", package.replace('.', "/")))
    }

    /// The lines of the file at such a path, from the first root that has it.
    pub fn lines(&mut self, path: &str) -> Option<Vec<String>> {
        // A class file can name anything as its source, and the lines may go into a report.
        let is_plain = path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
        if !is_plain || !path.ends_with(".java") {
            return None;
        }
        let read =
            |(root, prefix): &mut (Container, &str)| root.read(&format!("{prefix}{path}")).ok()?;
        let bytes = self.roots.iter_mut().find_map(read)?.bytes;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let lines = text.trim_start_matches('\u{feff}').split_terminator(['\n', '\r']);
        Some(lines.map(String::from).collect())
    }
}

#[test]
fn a_functions_name_gives_the_folder_of_its_file() {
    for (function, path) in [
        ("Main.main", "Main.java"),
        ("app.Main.<init>(Ljava/lang/String;)V", "app/Main.java"),
        ("a.b.Main$Inner.run", "a/b/Main.java"),
        ("main", "Main.java"),
    ] {
        assert_eq!(Sources::path_of(function, "Main.java"), path);
    }
}

#[test]
fn a_file_has_the_same_lines_however_it_was_saved_and_none_outside_its_root() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("src");
    fs::create_dir(&root).unwrap();
    fs::write(folder.path().join("Secret.java"), "secret").unwrap();
    let mut sources = Sources::default();
    sources.add(&root);
    for text in ["a\n\nb\n", "\u{feff}a\r\n\r\nb", "a\r\rb\r"] {
        fs::write(root.join("A.java"), text).unwrap();
        assert_eq!(sources.lines("A.java").unwrap(), ["a", "", "b"]);
    }
    assert_eq!(sources.lines("../Secret.java"), None);
    assert_eq!(sources.lines(folder.path().join("Secret.java").to_str().unwrap()), None);
}
